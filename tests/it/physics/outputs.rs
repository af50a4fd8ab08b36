//! Pictures and glTF files of simulations.

use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::source::Sources;

use super::soft::FLAG;
use super::*;
use crate::support::{Project, greatest_difference, repository};

#[test]
fn gltf_bakes_bodies_and_cloth_and_loses_nothing() {
    let project = Project::with_scene(&format!(
        r#"Scene(duration: 1, wind: (6, 0, 2), gravity: (0, -5, 0), nodes: [{FLOOR}, {FLAG},
            (shape: Box(), position: (5, 1.5, 0), rotation: (10, 20, 30), body: Dynamic(), joint: Spring(at: (5, 4, 0), stiffness: 1)),
            (shape: Tube(points: [(0, 3, 3), (2, 3, 3)]), body: Rope(pins: [(at: (0, 3, 3))])),
        ])"#
    ));
    let report = project.run(&["export", "scene.ron", "-o", "a.glb"]).succeeded().stderr;
    assert!(!report.contains("cannot hold"), "{report}");
    let [mut scene, mut copy] =
        ["scene.ron", "a.glb"].map(|name| Player::open(Sources::default(), &project.path(name), &Options::default()));
    for time in [0.0, 0.5, 0.95] {
        let [expected, actual] = [&mut scene, &mut copy].map(|player| {
            player.seek(time);
            crate::assets::drawn_corners(player)
        });
        assert_eq!(actual.len(), expected.len());
        assert!(actual.iter().zip(&expected).all(|(one, other)| one.distance(*other) < 1e-3), "at {time}");
    }
}

#[test]
fn a_cloth_casts_a_shadow_and_is_blurred_by_its_motion() {
    let text = |shadows: bool| {
        format!(
            r#"Scene(wind: (12, 0, 0), camera: (position: (2, 9, 9), look_at: (2, 3, 0)), nodes: [{FLOOR}, {FLAG},
                (light: Directional(shadows: {shadows}), position: (0, 3, 2), look_at: (0, 0, 0))])"#
        )
    };
    let picture = |shadows, more: &[&str]| {
        Project::with_scene(&text(shadows)).render(&[&["--time=1", "--size=160x100"], more].concat())
    };
    let plain = picture(false, &[]);
    assert!(greatest_difference(&plain, &picture(true, &[])) > 40);
    assert!(greatest_difference(&plain, &picture(false, &["--motion-blur", "--fps=6"])) > 20);
}

#[test]
fn a_shard_of_a_film_has_the_frames_of_the_whole() {
    let project = Project::with_scene(&format!(
        r#"Scene(duration: 1.5, camera: (position: (0, 4, 9), look_at: (0, 1, 0)), nodes: [{FLOOR},
            (shape: Box(), position: (0, 3, 0), rotation: (10, 20, 30), repeat: Grid(count: (2, 3, 2), spacing: (1.4, 1.4, 1.4)), body: Dynamic())])"#
    ));
    let render = |output, more: &[&str]| {
        project.run(&[&["render", "scene.ron", "--size=96x64", "--fps=4", "-o", output], more].concat()).succeeded()
    };
    render("whole/%d.png", &[]);
    render("shard/%d.png", &["--frames=3..6"]);
    let names = project.list("shard");
    assert_eq!(names.len(), 3);
    assert!(
        names.iter().all(|name| project.picture(&format!("shard/{name}")) == project.picture(&format!("whole/{name}")))
    );
}

#[test]
fn the_shipped_dominoes_tip_their_marbles_into_the_bowl() {
    let mut player = Player::open(Sources::default(), &repository("scenes/dominoes/dominoes.ron"), &Options::default());
    for (time, vessel, middle, reach) in [(5.0, "cup", DVec3::Y, 0.55), (12.0, "bowl", DVec3::ZERO, 1.6)] {
        player.seek(time);
        let world = player.world();
        let middle = world.world_position(world.find_one(vessel, None).unwrap()) + middle;
        let marbles = world.find("marble", None);
        let inside = marbles.nodes().iter().filter(|&&marble| world.world_position(marble).distance(middle) < reach);
        assert_eq!(inside.count(), 12, "in the {vessel}");
    }
}
