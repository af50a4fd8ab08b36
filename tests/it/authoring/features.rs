//! What each feature scene claims, in numbers.

use std::collections::BTreeSet;

use glam::{DVec3, Vec2, Vec3, dvec3};
use pinwheel::internals::format::{Color, Shape};
use pinwheel::internals::player::Player;
use pinwheel::internals::script::{Input, Pointer};

use super::{assert_at, matrices, matrix, position, render, turn};
use crate::support::{greatest_difference, repository};

#[track_caller]
fn feature(name: &str, time: f64, params: &[(&str, &str)]) -> Player {
    super::play(&format!("features/{name}"), time, params)
}

fn positions(player: &Player, pattern: &str) -> Vec<DVec3> {
    matrices(player, pattern).iter().map(|matrix| matrix.w_axis.truncate()).collect()
}

fn color(player: &Player, pattern: &str) -> Color {
    player.world().color(player.world().find_one(pattern, None).unwrap())
}

fn shape<'a>(player: &'a Player, pattern: &str) -> &'a Shape {
    let node = player.world().find_one(pattern, None).unwrap();
    player.world().content(node).drawing.as_ref().unwrap().shape.as_ref().unwrap()
}

fn label<'a>(player: &'a Player, pattern: &str) -> &'a str {
    let Shape::Label(label) = shape(player, pattern) else { panic!("`{pattern}` is no label") };
    &label.text
}

#[test]
fn prefabs_take_arguments_overrides_and_children() {
    let village = feature("prefabs", 0.0, &[]);
    assert!(matches!(shape(&village, "plain/roof"), Shape::Cone(cone) if cone.segments.0 == 4));
    assert!(matches!(shape(&village, "hut/roof"), Shape::Cone(cone) if cone.segments.0 == 12));
    assert_eq!(["plain/roof", "hut/roof"].map(|roof| color(&village, roof).to_hex()), ["#ee6352", "#fac05e"]);
    assert_at(matrix(&village, "chapel/roof").y_axis.truncate(), [0.0, 2.0, 0.0]);
    assert_eq!(matrices(&village, "bakery/*").len(), 4);
}

#[test]
fn nested_rings_lie_on_a_torus() {
    let scene = feature("repeats", 0.0, &[]);
    let beads = positions(&scene, "bead");
    assert_eq!(beads.len(), 18 * 12);
    for bead in beads.into_iter().map(|bead| bead - position(&scene, "wreath")) {
        assert!(((bead.x.hypot(bead.z) - 1.4).hypot(bead.y) - 0.35).abs() < 1e-4);
    }
}

#[test]
fn each_camera_has_its_own_view_and_one_rides_along() {
    let [start, later] = [0.0, 3.0].map(|time| position(&feature("cameras", time, &[]), "chase"));
    assert_at(later, turn(90.0, DVec3::Y).transform_point3(start));
    let scene = repository("scenes/features/cameras.ron");
    let [map, side] = ["--camera=map", "--camera=side"].map(|camera| render(&scene, &[camera, "--size=80x50"]));
    assert!(greatest_difference(&map, &side) > 100);
}

#[test]
fn each_kind_of_parameter_changes_the_flower() {
    let params = [
        ("opening", "90"),
        ("petals", "4"),
        ("spin", "false"),
        ("heart", "blue"),
        ("tint", "lime"),
        ("place", "1,2,3"),
    ];
    let flower = feature("parameters", 1.0, &params);
    let world = flower.world();
    assert_eq!(world.find("petal", None).nodes().iter().filter(|&&petal| world.is_shown(petal)).count(), 4);
    assert_at(position(&flower, "stalk[1]/petal"), [2.1, 2.0, 3.0]);
    assert_eq!(["heart", "stalk[0]/petal"].map(|part| color(&flower, part).to_hex()), ["#3fa7d6", "#00ff00"]);
}

#[test]
fn neighbours_spread_out() {
    let least_gap = |time| {
        let beads = positions(&feature("neighbors", time, &[]), "bead");
        let gaps = beads.iter().enumerate().flat_map(|(index, a)| beads[..index].iter().map(|b| a.distance(*b)));
        gaps.fold(f64::MAX, f64::min)
    };
    assert!(least_gap(0.0) < 0.05 && least_gap(2.0) > 0.1);
}

#[test]
fn easings_and_sequences_are_where_their_curves_say() {
    let lanes = feature("easing", 0.75, &[]);
    let shares: Vec<_> = positions(&lanes, "ball").iter().map(|ball| (ball.x + 1.5) / 4.5).collect();
    assert_at(DVec3::from_slice(&shares), [0.25, 0.15625, 0.015625]);
    assert_eq!(label(&lanes, "lane[2]/name"), "cubic_in");
    assert_at(position(&feature("easing", 6.5, &[]), "box"), [3.0, 1.5, 2.1]);
}

#[test]
fn the_lamp_follows_the_dancer_and_the_label_reads_its_place() {
    let stage = feature("properties", 0.5, &[]);
    let beam = (position(&stage, "dancer") - position(&stage, "lamp")).normalize();
    assert_at(-matrix(&stage, "lamp").z_axis.truncate(), beam);
    assert_eq!(label(&stage, "readout"), "x = 0.80");
}

#[test]
fn planets_have_the_sizes_and_names_of_their_rows() {
    let planets = feature("data", 0.0, &[]);
    let [earth, mars] = ["Earth/globe", "Mars/globe"].map(|globe| matrix(&planets, globe).x_axis.x);
    assert!((earth / mars - 12756.0 / 6792.0).abs() < 1e-5);
    assert_eq!(label(&planets, "Neptune/label"), "Neptune");
}

#[test]
fn parcels_ride_the_table_and_never_pile_up() {
    let parcels = positions(&feature("adding", 20.0, &[]), "table/parcel*");
    assert_eq!(parcels.len(), 9);
    assert!(parcels.iter().all(|parcel| (parcel.x.hypot(parcel.z) - 2.0).abs() < 1e-3 && parcel.y > 0.4));
}

#[test]
fn keys_move_the_ball_and_a_click_paints_the_tile_under_the_pointer() {
    let mut board = feature("input", 0.0, &[]);
    let pointer =
        Pointer { aspect: 1.0, position: Vec2::ZERO, ray_origin: dvec3(-2.0, 5.0, -2.0), ray_direction: Vec3::NEG_Y };
    let keys = BTreeSet::from(["right".to_owned()]);
    board.set_input(Input { keys, buttons: [true, false, false], pointer: Some(pointer) });
    board.seek(1.0);
    assert_at(position(&board, "ball"), [3.0, 0.5, 0.0]);
    assert_at(position(&board, "tile[1]"), [-2.0, 0.3, -2.0]);
    assert_eq!(["tile[1]", "tile[2]"].map(|tile| color(&board, tile).to_hex()), ["#ee6352", "#3fa7d6"]);
}
