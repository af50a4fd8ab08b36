//! The birds of `scenes/ocean`, with fewer of them.

use glam::{DVec3, Vec2, Vec3};
use pinwheel::internals::player::Player;
use pinwheel::internals::script::{Input, Pointer};
use pinwheel::{Options, Sources};

use crate::support::{on_deep_stack, repository};

/// Where each bird is after some seconds with the mouse held over a point.
fn flock_chasing(point: DVec3) -> Vec<DVec3> {
    let (mut sources, scene) = (Sources::default(), repository("scenes/ocean/ocean.ron"));
    sources.overlay(&scene, std::fs::read_to_string(&scene).unwrap().replace("count: 2000", "count: 150"));
    let mut player = Player::open(sources, &scene, &Options::default());
    let ray_origin = Vec3::new(0.0, 7.0, 95.0);
    let pointer = Pointer {
        aspect: 1.0,
        position: Vec2::ZERO,
        ray_origin: ray_origin.as_dvec3(),
        ray_direction: point.as_vec3() - ray_origin,
    };
    player.set_input(Input { pointer: Some(pointer), ..Input::default() });
    player.seek(12.0);
    assert_eq!(player.problems(), []);
    let world = player.world();
    world.find("bird", None).nodes().iter().map(|&bird| world.world_position(bird)).collect()
}

#[test]
fn the_birds_follow_the_mouse_and_keep_clear_of_each_other_and_the_sea() {
    for point in [DVec3::new(-60.0, 40.0, 0.0), DVec3::new(60.0, -20.0, 0.0)] {
        let birds = on_deep_stack(|| flock_chasing(point));
        let middle = birds.iter().sum::<DVec3>() / birds.len() as f64;
        assert!((middle.x - point.x).abs() < 35.0, "the flock is at {middle}, and the mouse at {point}");
        assert!(birds.iter().all(|bird| bird.y > 3.0));
        let is_crowded = |bird: &&DVec3| birds.iter().any(|other| other != *bird && other.distance(**bird) < 0.8);
        assert!(birds.iter().filter(is_crowded).count() < birds.len() / 20);
    }
}
