//! Drawing on, dashes and arrowheads.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::{Vec3, vec3};
use image::RgbaImage;
use pinwheel::internals::geometry::Geometry;

use crate::playing::Studio;
use crate::support::{Project, color_at, greatest_difference};

pub fn geometry(studio: &Studio, node: &str) -> Arc<Geometry> {
    studio.player.world().content(studio.node(node)).drawing.as_ref().unwrap().true_to_size()
}

pub fn built(fields: &str) -> Arc<Geometry> {
    geometry(&Studio::of_nodes(&format!("(name: \"a\", {fields})")), "a")
}

/// The ends of a line's straight parts.
pub fn segments(line: &Geometry) -> Vec<[Vec3; 2]> {
    let quads = line.mesh(0).positions.as_chunks::<4>().0.iter();
    quads.map(|quad| [quad[0], quad[2]]).filter(|[from, to]| from != to).collect()
}

pub fn length(line: &Geometry) -> f32 {
    segments(line).iter().map(|[from, to]| from.distance(*to)).sum()
}

const CORNER: &str = "points: [(0, 0, 0), (1, 0, 0), (1, 3, 0)]";

#[test]
fn a_line_is_drawn_by_length_and_keeps_its_bounds() {
    let whole = built(&format!("shape: Line({CORNER})"));
    for (drawn, tip) in [(0.125, vec3(0.5, 0.0, 0.0)), (0.25, Vec3::X), (0.75, vec3(1.0, 2.0, 0.0))] {
        let part = built(&format!("shape: Line({CORNER}, drawn: {drawn})"));
        assert!(segments(&part).last().unwrap()[1].abs_diff_eq(tip, 1e-6), "{drawn}");
        assert_eq!(part.bounds, whole.bounds);
    }
    assert_eq!(built(&format!("shape: Line({CORNER}, drawn: 0, arrow: Both)")).triangle_count(), 0);
}

#[test]
fn breaks_split_a_line_into_pieces_that_are_drawn_in_turn() {
    let points = "points: [(0, 0, 0), (3, 0, 0), (3, 4, 0), (10, 0, 0), (13, 0, 0), (13, 4, 0)]";
    let length_of = |fields: &str| length(&built(&format!("shape: Line({points}, {fields})")));
    assert_eq!(length_of("breaks: [3]"), 14.0);
    assert_eq!(length_of("breaks: [99, 3, 0, 3]"), 14.0, "their order does not matter, nor do those past the end");
    assert_eq!(length_of("breaks: [3], closed: true"), 24.0);
    let part = built(&format!("shape: Line({points}, breaks: [3], drawn: 0.75)"));
    assert_eq!(segments(&part).last().unwrap()[1], vec3(13.0, 0.5, 0.0));
}

#[test]
fn a_part_of_a_tube_is_closed_and_has_its_share_of_the_volume() {
    let ring = "points: [(2, 0, 0), (0, 2, 0), (-2, 0, 0), (0, -2, 0)], curved: true, closed: true, radius: 0.2";
    for (path, whole) in [(ring, 4.0 * PI * PI * 0.04), ("points: [(0, 0, 0), (0, 0, 5)], radius: 1", 5.0 * PI)] {
        for drawn in [0.01, 0.3, 0.999] {
            let part = built(&format!("shape: Tube({path}, drawn: {drawn})"));
            assert!(part.closed && part.mesh(0).is_watertight());
            assert!((part.mesh(0).volume() / (whole * drawn) - 1.0).abs() < 0.01, "{path} at {drawn}");
        }
        assert_eq!(built(&format!("shape: Tube({path}, drawn: 0)")).triangle_count(), 0);
    }
}

#[test]
fn keys_draw_a_line_on_at_any_moment_and_a_save_shows() {
    let keys = r#"keys: {"shape.drawn": [(at: 0, value: 0), (at: 2, value: 1, ease: "linear")]}"#;
    let mut studio = Studio::of_nodes(&format!("(name: \"a\", shape: Line({CORNER}), {keys})"));
    for time in [1.5, 0.5, 2.0] {
        studio.player.seek(time);
        assert!((length(&geometry(&studio, "a")) - 2.0 * time as f32).abs() < 1e-5);
    }
    studio.save("scene.ron", "(1, 3, 0)", "(1, 7, 0)");
    assert_eq!(length(&geometry(&studio, "a")), 8.0);
}

const FLAT: &str = "position: (0, 0, 500), orthographic: 720";

/// With `FLAT`, one unit is one pixel, and the origin is at (400, 360).
fn picture(camera: &str, node: &str) -> RgbaImage {
    let scene = format!("Scene(background: \"black\", camera: ({camera}, look_at: (0, 0, 0)), nodes: [({node})])");
    Project::with_scene(&scene).render(&["--size", "800x720"])
}

fn is_lit(picture: &RgbaImage, x: f64, y: f64) -> bool {
    color_at(picture, x as u32, y as u32)[0] > 100
}

/// The lengths of the stretches that are lit and dark in turn, without the first and the last.
fn stretches(lit: impl Iterator<Item = bool>) -> Vec<(bool, usize)> {
    let lit = Vec::from_iter(lit);
    let all = Vec::from_iter(lit.chunk_by(PartialEq::eq).map(|run| (run[0], run.len())));
    all[1..all.len() - 1].to_vec()
}

#[track_caller]
fn assert_dashes(found: &[(bool, usize)], least: usize, slack: usize) {
    let fits = |&(is_dash, pixels): &(bool, usize)| pixels.abs_diff(if is_dash { 20 } else { 10 }) <= slack;
    assert!(found.len() >= least && found.iter().all(fits), "{found:?}");
}

#[test]
fn dashes_are_pixels_whatever_the_scale_and_the_perspective() {
    let scaled = "shape: Line(points: [(-3, 0, 0), (3, 0, 0)], width: 6, dashes: (20, 10)), scale: (100, 7, 1)";
    let receding = "shape: Line(points: [(-1, 0, 2), (6, 0, -12)], width: 6, dashes: (20, 10), color: \"#fffc\")";
    for (camera, node) in [(FLAT, scaled), ("position: (0, 0, 5), fov: 60", receding)] {
        let picture = picture(camera, node);
        assert_dashes(&stretches((250..550).map(|x| is_lit(&picture, x.into(), 360.0))), 17, 1);
    }
}

#[test]
fn dashes_run_evenly_round_a_curve() {
    let circle = "shape: Line(points: [(2, 0, 0), (0, 2, 0), (-2, 0, 0), (0, -2, 0)], curved: true, closed: true, \
                  width: 6, dashes: (20, 10), arrow: End), scale: 100";
    let whole = picture(FLAT, circle);
    let angles = (10..1200).map(|pixels| f64::from(pixels) / 200.0);
    assert_dashes(
        &stretches(angles.map(|at| is_lit(&whole, 400.0 + 200.0 * at.cos(), 360.0 - 200.0 * at.sin()))),
        70,
        2,
    );
}

#[test]
fn an_arrowhead_has_its_point_on_the_drawn_tip() {
    let many = String::from_iter((-100..=100).map(|x| format!("({}, 0, 0),", 2 * x)));
    let line =
        |points: &str| format!("shape: Line(points: [{points}], width: 6, arrow: Both, drawn: 0.75, color: \"#fff8\")");
    let pictures = ["(-200, 0, 0), (200, 0, 0)", &many].map(|points| picture(FLAT, &line(points)));
    let height = |x: u32| (300..420).filter(|&y| color_at(&pictures[0], x, y)[0] > 60).count();
    assert_eq!([height(198), height(350), height(502)], [0, 6, 0]);
    for (near_tip, near_base) in [(203, 226), (496, 473)] {
        assert!(height(near_tip) <= 4 && (20..=24).contains(&height(near_base)));
    }
    let shade = color_at(&pictures[0], 350, 360);
    assert!((210..490).all(|x| color_at(&pictures[0], x, 360)[0].abs_diff(shade[0]) <= 2), "it is blended once");
    assert!(greatest_difference(&pictures[0], &pictures[1]) <= 2, "short segments make the same arrow");
}
