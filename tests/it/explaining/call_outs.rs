//! Labels that point at a node, keep their size on screen or stay on top, against a pinhole camera's arithmetic.

use std::sync::LazyLock;

use glam::{Affine3A, UVec2, Vec2, Vec3, uvec2, vec2, vec3};
use image::RgbaImage;
use pinwheel::internals::diagnostic::Place;
use pinwheel::internals::render::{Gpu, Offscreen, Quality};
use pinwheel::internals::world::{Frame, View};

use crate::playing::Studio;
use crate::support::{Project, color_at, greatest_difference};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

const SIZE: UVec2 = uvec2(720, 360);
/// The leader is red, the label green, and all else blue.
const LEADER: usize = 0;
const PANEL: usize = 1;
const LOOK: &str = "text: 'Part', color: 'lime', background: 'lime', leader_color: 'red'";
const BLUE: &str = "material: Unlit(color: 'blue')";
const EYE: Vec3 = vec3(0.0, 0.0, 5.0);

/// `'` stands for `"`.
fn scene(fields: &str) -> String {
    let camera = "camera: (position: (0, 0, 5), look_at: (0, 0, 0), fov: 90)";
    format!("Scene(background: 'black', {camera}, {fields})").replace('\'', "\"")
}

#[track_caller]
fn open(fields: &str) -> Studio {
    Studio::new(&[("scene.ron", &scene(fields))])
}

#[track_caller]
fn picture_of(frame: &Frame, size: UVec2) -> RgbaImage {
    thread_local!(static OFFSCREEN: std::cell::RefCell<Offscreen> = Offscreen::new(&GPU, Quality::default()).into());
    OFFSCREEN.with_borrow_mut(|offscreen| offscreen.picture(frame, size).unwrap())
}

#[track_caller]
fn draw(fields: &str) -> RgbaImage {
    picture_of(&open(fields).player.frame(), SIZE)
}

/// The pixel at which a camera on the Z axis, with 90 degrees from top to bottom, shows a point.
fn project(point: Vec3) -> Vec2 {
    SIZE.as_vec2() / 2.0 + point.truncate() * vec2(1.0, -1.0) / (EYE.z - point.z) * SIZE.y as f32 / 2.0
}

/// The centres of the pixels that have much of a channel.
fn pixels(picture: &RgbaImage, channel: usize) -> Vec<Vec2> {
    let lit = picture.enumerate_pixels().filter(|(.., pixel)| pixel[channel] > 100);
    lit.map(|(x, y, _)| uvec2(x, y).as_vec2() + 0.5).collect()
}

#[track_caller]
fn panel(picture: &RgbaImage) -> [Vec2; 2] {
    let corners = pixels(picture, PANEL).into_iter().map(|at| [at - 0.5, at + 0.5]);
    corners.reduce(|[min, max], [from, to]| [min.min(from), max.max(to)]).expect("the label shows")
}

/// The leader is one unbroken line from the panel's edge to `target`, and is nowhere else.
#[track_caller]
fn assert_leader(picture: &RgbaImage, target: Vec2) {
    let (line, edge) = (pixels(picture, LEADER), pixels(picture, PANEL));
    let nearest = |among: &[Vec2], to: Vec2| among.iter().map(|at| at.distance(to)).fold(f32::INFINITY, f32::min);
    let start = *line.iter().max_by(|a, b| a.distance(target).total_cmp(&b.distance(target))).expect("a leader");
    assert!(nearest(&edge, start) < 2.5, "it starts {} from the label", nearest(&edge, start));
    assert!((start.distance(target) - nearest(&edge, target)).abs() < 2.5, "it is not the shortest line");
    let straight = Vec::from_iter((0..=400).map(|step| start.lerp(target, step as f32 / 400.0)));
    assert!(straight.iter().all(|&at| nearest(&line, at) < 1.5), "it has a gap");
    assert!(line.iter().all(|&at| nearest(&straight, at) < 3.2), "it strays");
}

#[test]
fn a_leader_joins_the_labels_edge_to_a_moving_target() {
    let target = "(name: 'part', keys: {'position': [(at: 0, value: (3, -2, -1)), (at: 1, value: (-3, -1, 2), ease: 'linear')]})";
    for fields in ["size: 0.6", "pixels: 40", "size: 0.6, on_top: true", "pixels: 40, on_top: true"] {
        let label = format!("(shape: Label({LOOK}, points_at: 'part', {fields}), position: (-2, 3, -1))");
        let mut studio = open(&format!("nodes: [{label}, {target}]"));
        for time in [0.0, 1.0, 0.5] {
            studio.player.seek(time.into());
            let picture = picture_of(&studio.player.frame(), SIZE);
            assert_leader(&picture, project(vec3(3.0, -2.0, -1.0).lerp(vec3(-3.0, -1.0, 2.0), time)));
            let [min, max] = panel(&picture);
            assert!(min.midpoint(max).distance(project(vec3(-2.0, 3.0, -1.0))) < 1.0, "{fields}");
        }
    }
}

#[test]
fn the_windows_own_view_lays_them_out_anew() {
    let turn = Affine3A::from_rotation_y(2.0);
    for on_top in [false, true] {
        let label = format!("shape: Label({LOOK}, points_at: 'part', pixels: 40, on_top: {on_top})");
        let nodes = format!("nodes: [({label}, position: (-1, 2, 1)), (name: 'part', position: (1, -1, -2))]");
        let frame = open(&nodes).player.frame();
        let view = View { world_from_camera: turn * frame.view.world_from_camera, ..frame.view };
        let picture = picture_of(&Frame { view, ..frame }, SIZE);
        assert_leader(&picture, project(turn.inverse().transform_point3(vec3(1.0, -1.0, -2.0))));
    }
}

#[test]
fn pixels_hold_at_any_distance_and_scale_and_grow_with_the_picture() {
    let label = format!("shape: Label({LOOK}, pixels: 40, size: 9");
    let scenes = [
        format!("nodes: [({label}), position: (0, 0, 4))]"),
        format!("nodes: [({label}), position: (0, 0, -500), scale: (3, 0.1, 1))]"),
        format!("nodes: [({label}, on_top: true), position: (0, 0, -20), scale: 7)]"),
        format!("overlay: [({label}), position: (0.5, 0.5, 0), scale: 7)]"),
    ];
    let flat = scene(&format!("nodes: [({label}))]")).replace("fov: 90", "orthographic: 0.01");
    for text in scenes.iter().map(|fields| scene(fields)).chain([flat]) {
        let frame = Studio::new(&[("scene.ron", &text)]).player.frame();
        for size in [SIZE, uvec2(200, 720)] {
            // A line and its panel's margins are 1.5 em high.
            let ([min, max], expected) = (panel(&picture_of(&frame, size)), 1.5 * 40.0 * size.y as f32 / 720.0);
            assert!((max.y - min.y - expected).abs() <= 1.0, "{text}: {}", max.y - min.y);
        }
    }
    let wrapped =
        "nodes: [(shape: Label(text: 'one two three four five', background: 'lime', pixels: 40, width: 200))]";
    let [min, max] = panel(&draw(wrapped));
    assert!((70.0..=100.0 + 0.8 * 20.0).contains(&(max.x - min.x)) && max.y - min.y > 50.0);
}

#[test]
fn only_what_is_on_top_shows_through_a_wall_fog_and_the_lens() {
    let nodes = |on_top: bool| {
        format!(
            "(shape: Label({LOOK}, points_at: 'part', pixels: 40, on_top: {on_top}), position: (-2, 2, -3)),
            (name: 'part', position: (2, -1, -3))"
        )
    };
    let wall = format!("(shape: Box(size: (40, 40, 0.1)), {BLUE})");
    let hidden = draw(&format!("nodes: [{}, {wall}]", nodes(false)));
    assert!(pixels(&hidden, PANEL).is_empty() && pixels(&hidden, LEADER).is_empty());
    assert_leader(&draw(&format!("nodes: [{}, {wall}]", nodes(true))), project(vec3(2.0, -1.0, -3.0)));

    let plain = format!("nodes: [{}]", nodes(true));
    let murky =
        scene(&format!("fog: (), exposure: 0.1, {plain}")).replace("fov: 90", "fov: 90, aperture: 0.3, focus: 1");
    let frame = Studio::new(&[("scene.ron", &murky)]).player.frame();
    let murky = Offscreen::new(&GPU, Quality { passes: Some(1), ..Quality::default() }).picture(&frame, SIZE).unwrap();
    assert!(greatest_difference(&murky, &draw(&plain)) <= 2);
}

#[test]
fn the_nearer_of_two_on_top_hides_the_other_and_the_overlay_hides_both() {
    let label = |color: &str, z: i32| {
        format!(
            "(shape: Label(color: '{color}', background: '{color}', pixels: 80, on_top: true), position: (0, 0, {z}))"
        )
    };
    for nodes in [[label("red", 1), label("lime", 0)], [label("lime", 0), label("red", 1)]] {
        let overlay = "overlay: [(shape: Circle(radius: 0.01, color: 'blue'), position: (0.5, 0.5, 0))]";
        let picture = draw(&format!("nodes: [{}], {overlay}", nodes.join(",")));
        assert_eq!([360, 380].map(|x| color_at(&picture, x, 180)), [[0, 0, 255], [255, 0, 0]]);
    }
}

#[test]
fn leaders_cross_between_the_overlay_and_the_scene() {
    let (label, part) = (format!("shape: Label({LOOK}, points_at: 'part', pixels: 40)"), "name: 'part'");
    let turned = format!("({label}, position: (0.2, 0.2, 0), rotation: (0, 0, 30))");
    assert_leader(
        &draw(&format!("nodes: [({part}, position: (2, -1, 1))], overlay: [{turned}]")),
        project(vec3(2.0, -1.0, 1.0)),
    );
    let flat_part = format!("({part}, position: (0.75, 0.9, 0))");
    assert_leader(&draw(&format!("overlay: [{turned}, {flat_part}]")), vec2(540.0, 324.0));
    assert_leader(&draw(&format!("nodes: [({label})], overlay: [{flat_part}]")), vec2(540.0, 324.0));
}

#[test]
fn a_leader_to_what_is_behind_the_camera_leaves_the_picture_on_its_side() {
    for on_top in [false, true] {
        let label = format!("(shape: Label({LOOK}, points_at: 'part', pixels: 40, on_top: {on_top}))");
        let line = pixels(&draw(&format!("nodes: [{label}, (name: 'part', position: (3, 0, 9))]")), LEADER);
        assert!(line.iter().all(|at| at.x > 360.0 && (at.y - 180.0).abs() < 2.0), "{on_top}");
        assert!(line.iter().any(|at| at.x > 719.0));
        let behind = format!("(shape: Label({LOOK}, points_at: 'part', on_top: {on_top}), position: (0, 0, 9))");
        assert!(pixels(&draw(&format!("nodes: [{behind}, (name: 'part')]")), PANEL).is_empty());
    }
}

#[test]
fn they_fade_and_hide_with_their_parents_and_their_targets() {
    let drawn = |on_top: bool, parent: &str, part: &str| {
        let label = format!("(shape: Label({LOOK}, points_at: 'part', pixels: 40, on_top: {on_top}))");
        draw(&format!("nodes: [({parent} children: [{label}]), ({part} name: 'part', position: (5, 0, 0))]"))
    };
    for on_top in [false, true] {
        let half = drawn(on_top, "opacity: 0.5,", "");
        // The scene mixes light, and what is over it mixes sRGB values.
        let expected = if on_top { 128 } else { 188 };
        assert!(color_at(&half, 540, 180)[LEADER].abs_diff(expected) <= 2, "{:?}", color_at(&half, 540, 180));
        assert!(color_at(&half, 360, 168)[PANEL].abs_diff(expected) <= 2);
        assert!(greatest_difference(&half, &drawn(on_top, "", "opacity: 0.5,")) <= 2);
        assert!(greatest_difference(&half, &drawn(on_top, "opacity: 0.5,", "opacity: 0.8,")) <= 2);
        for (parent, part) in [("visible: false,", ""), ("", "visible: false,"), ("", "opacity: 0,"), ("scale: 0,", "")]
        {
            assert!(drawn(on_top, parent, part).pixels().all(|pixel| pixel.0 == [0, 0, 0, 255]), "{parent}{part}");
        }
    }
}

#[test]
fn a_section_takes_a_call_out_only_with_all_of_its_target() {
    let cut_at = |x: f32| {
        draw(&format!(
            "nodes: [(section: (point: ({x}, 0, 0), normal: (1, 0, 0)), children: [
                (name: 'part', shape: Box(size: (2, 2, 2)), {BLUE}, children: [
                    (shape: Label({LOOK}, points_at: 'part', pixels: 40, on_top: true), position: (4, 3, 0)),
                ]),
                (shape: Label(color: 'lime', pixels: 40), position: (4, -3, 0)),
            ])]"
        ))
    };
    for (x, tip) in [(0.5, 0.0), (0.0, 0.0), (-0.5, -0.5)] {
        let picture = cut_at(x);
        assert_leader(&picture, project(vec3(tip, 0.0, 0.0)));
        assert!(panel(&picture)[1].y < 180.0, "a label with no target is cut as any other");
    }
    assert!(pixels(&cut_at(-1.5), PANEL).is_empty());
}

#[test]
fn mirrors_leave_them_out_and_tiles_agree_with_the_whole() {
    let mirror =
        "(shape: Plane(size: (40, 40)), mirror: true, position: (0, -0.5, 0)), (name: 'part', position: (3, 1, 0))";
    let crowd = String::from_iter(
        (0..200).map(|at| format!("(shape: Label(text: 'Station {at} of 200'), position: (99, 0, 0)),")),
    );
    let is_reflected = |picture: &RgbaImage| {
        picture.enumerate_pixels().any(|(_, y, pixel)| y > 200 && pixel[LEADER].abs_diff(pixel[PANEL]) > 60)
    };
    assert!(is_reflected(&draw(&format!("nodes: [(shape: Label({LOOK}), position: (-2, 2, 0)), {mirror}]"))));
    for (on_top, crowd) in [(false, ""), (true, ""), (false, &crowd)] {
        let label =
            format!("(shape: Label({LOOK}, points_at: 'part', pixels: 60, on_top: {on_top}), position: (-2, 2, 0))");
        let frame = open(&format!("nodes: [{crowd} {label}, {mirror}]")).player.frame();
        let whole = picture_of(&frame, SIZE);
        assert!(!is_reflected(&whole));
        assert_eq!(color_at(&whole, 288, 108), [0, 255, 0]);
        let mut offscreen = Offscreen::new(&GPU, Quality::default());
        offscreen.max_texture_side = 300;
        let tiled = offscreen.picture(&frame, SIZE).unwrap();
        assert!(whole.iter().zip(tiled.iter()).filter(|(one, other)| one.abs_diff(**other) > 2).count() < 60);
    }
}

#[test]
fn each_copy_points_at_its_own_and_a_model_is_pointed_at_in_its_part() {
    let label = format!("(shape: Label({LOOK}, points_at: 'part', pixels: 20), position: (0, 2, 0))");
    let copies = format!("nodes: [(name: 'part', repeat: Line(count: 3, step: (3, 0, 0)), children: [{label}])]");
    let mut studio = open(&copies);
    let columns = Vec::from_iter((0..3).map(|copy| project(studio.position(&format!("part[{copy}]")).as_vec3()).x));
    let line = pixels(&picture_of(&studio.player.frame(), SIZE), LEADER);
    assert!(line.iter().all(|at| columns.iter().any(|x| (at.x - x).abs() < 3.0)));
    assert!(columns.iter().all(|x| line.iter().filter(|at| (at.x - x).abs() < 3.0).count() > 50));

    let model = "o other\nv 0 0 -9\nv 1 0 -9\nv 0 1 -9\nf 1 2 3\no part\nv 2 -2 0\nv 4 -2 0\nv 2 0 0\nf 4 5 6\n";
    let text = scene(&format!("nodes: [(model: 'toy.obj', {BLUE}), {}]", label.replace("pixels: 20", "on_top: true")));
    let frame = Studio::new(&[("scene.ron", &text), ("toy.obj", model)]).player.frame();
    assert_leader(&picture_of(&frame, SIZE), project(vec3(3.0, -1.0, 0.0)));
}

#[test]
fn a_leader_is_drawn_on_with_its_letters() {
    for on_top in [false, true] {
        let reach = |drawn: f32| {
            let label =
                format!("(shape: Label({LOOK}, points_at: 'part', pixels: 40, on_top: {on_top}, drawn: {drawn}))");
            let picture = draw(&format!("nodes: [{label}, (name: 'part', position: (0, -4, 0))]"));
            pixels(&picture, LEADER).into_iter().map(|at| at.y).reduce(f32::max)
        };
        assert_eq!(reach(0.0), None);
        // From the panel's lower edge halfway to the target, and the dot's radius.
        assert!((reach(0.5).unwrap() - ((195.0 + 324.0) / 2.0 + 2.0)).abs() < 1.5);
    }
}

const TWO_PARTS: &str = "(name: 'left', position: (-3, -2, 0)), (name: 'right', position: (3, -2, 0))";

#[test]
fn keys_scripts_and_saves_turn_a_leader_and_a_film_shows_the_same() {
    let label = format!("name: 'note', shape: Label({LOOK}, points_at: 'left', pixels: 40)");
    let keys = "keys: {'shape.points_at': [(at: 0, value: 'left'), (at: 1, value: 'right')], 'shape.on_top': [(at: 0, value: false), (at: 1, value: true)]}";
    let keyed = scene(&format!("nodes: [({label}, {keys}), {TWO_PARTS}]"));
    let scripted = scene(&format!("nodes: [({label}), {TWO_PARTS}], scripts: ['a.rhai']"));
    let script =
        r#"fn tick(t) { if t == 1.0 { scene.note.shape.points_at = "right"; scene.note.shape.on_top = true; } }"#;
    let [left, right] = [-3.0, 3.0].map(|x| project(vec3(x, -2.0, 0.0)));
    for text in [&keyed, &scripted] {
        let mut studio = Studio::new(&[("scene.ron", text), ("a.rhai", script)]);
        for (time, end) in [(1.5, right), (0.5, left)] {
            studio.player.seek(time);
            assert_leader(&picture_of(&studio.player.frame(), SIZE), end);
        }
    }
    let mut studio = open(&format!("nodes: [({label}), {TWO_PARTS}]"));
    for (old, new) in [("at: \"left\"", "at: \"right\""), ("at: \"right\"", "at: \"rihgt\"")] {
        studio.save("scene.ron", old, new);
        assert_leader(&picture_of(&studio.player.frame(), SIZE), right);
    }
    studio.assert_error("there is no node `rihgt` to point at");

    let project = Project::with_scene(&keyed);
    project
        .run(&["render", "scene.ron", "-o", "film/%04d.png", "--size", "720x360", "--duration", "2", "--fps", "1"])
        .succeeded();
    for (name, end) in project.list("film").iter().zip([left, right]) {
        assert_leader(&project.picture(&format!("film/{name}")), end);
    }
    assert_eq!(project.list("film").len(), 2);
}

#[test]
fn an_unknown_target_is_pointed_at_with_a_hint_wherever_it_is_written() {
    let cases = [
        "nodes: [(shape: Label(points_at: 'rihgt'), repeat: Line(count: 9)), PARTS]",
        "overlay: [(shape: Label(points_at: 'rihgt'))], nodes: [PARTS]",
        "nodes: [(shape: Label(), keys: {'shape.points_at': [(at: 0, value: ''), (at: 1, value: 'rihgt')]}), PARTS]",
        "prefabs: {'note': (args: {'of': 'left'}, shape: Label(points_at: Arg('of')))},
        nodes: [(prefab: 'note', args: {'of': 'rihgt'}), PARTS]",
        "nodes: [(name: 'note', shape: Label()), PARTS], scripts: ['a.rhai']",
    ];
    for fields in cases {
        let text = scene(&fields.replace("PARTS", TWO_PARTS));
        let studio =
            Studio::with_problems(&[("scene.ron", &text), ("a.rhai", r#"scene.note.shape.points_at = "rihgt";"#)]);
        let problems = studio.player.problems();
        let [problem] = &problems[..] else { panic!("{fields}: {problems:?}") };
        assert!(problem.message.contains("there is no node `rihgt` to point at"), "{problem}");
        assert!(problem.hint.as_ref().unwrap().contains("`right`"), "{problem}");
        let Place::Text(source, range) = &*problem.place else { panic!("{problem}") };
        assert!(source.path.ends_with("a.rhai") || &source.text[range.clone()] == "\"rihgt\"", "{problem}");
    }
}

#[test]
fn a_label_is_under_the_pointer_where_it_is_drawn() {
    let label = format!("(name: 'note', shape: Label({LOOK}, pixels: 40), position: (-2, 1, -3))");
    let mut studio = open(&format!("nodes: [{label}]"));
    let frame = studio.player.frame();
    let [min, max] = panel(&picture_of(&frame, SIZE));
    let [(label, ahead)] = &frame.call_outs_in_picture(&frame.view, 2.0)[..] else { panic!() };
    assert_eq!((label.node, *ahead), (studio.node("note"), Some(8.0)));
    let covers = |pixel: Vec2| label.covers(pixel / SIZE.as_vec2(), 2.0);
    assert!(covers(min + 1.5) && covers(max - 1.5) && !covers(min - 1.5) && !covers(max + 1.5));
}

#[test]
fn a_label_in_pixels_takes_no_room_and_a_scene_without_call_outs_is_drawn_as_it_is() {
    let tiny = "(name: 'part', shape: Box(size: (0.001, 0.001, 0.001)), children: [(shape: Label(pixels: 20))])";
    let studio = open(&format!("nodes: [{tiny}]"));
    assert!(studio.player.world().bounds(None).measured.half_size().max_element() < 0.00051);
    let frame = open("nodes: [(shape: Label())]").player.frame();
    assert!(frame.with_call_outs(&frame.view, 2.0).is_none() && frame.batches.len() == 1);
}
