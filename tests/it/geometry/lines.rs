//! Lines, grids and axes.

use std::f64::consts::TAU;

use glam::{Vec3, vec3};
use pinwheel::internals::geometry::Placement;

use super::{assert_at, assert_within, build, mesh};

/// Each straight piece is a quad, whose vertices hold their own end and the other.
fn pieces(text: &str) -> Vec<[Vec3; 2]> {
    let mesh = mesh(text);
    mesh.positions.iter().zip(&mesh.normals).step_by(4).map(|(&from, &to)| [from, to]).collect()
}

fn length(text: &str) -> f64 {
    pieces(text).iter().map(|[from, to]| f64::from(from.distance(*to))).sum()
}

#[test]
fn a_line_joins_its_points_and_skips_repeats() {
    let points = "points: [(0, 0, 0), (3, 0, 0), (3, 0, 0), (3, 4, 0)]";
    let corner = vec3(3.0, 0.0, 0.0);
    assert_eq!(pieces(&format!("Line({points})")), [[Vec3::ZERO, corner], [corner, vec3(3.0, 4.0, 0.0)]]);
    assert_eq!(length(&format!("Line({points}, closed: true)")), 12.0);
    assert_eq!(length(&format!("Line({points}, curved: true)")), 7.0, "a point written twice stays a corner");
    assert_eq!(build("Line(width: 7)").placement, Placement::Stroke { width: 7.0, marks: None });
}

#[test]
fn a_line_too_short_to_see_draws_nothing() {
    for points in ["[]", "[(1, 2, 3)]", "[(1, 2, 3), (1, 2, 3)]"] {
        assert_eq!(build(&format!("Line(points: {points}, curved: true, closed: true)")).triangle_count(), 0);
    }
}

#[test]
fn a_curve_through_points_of_a_circle_is_that_circle() {
    let circle = "Line(points: [(2, 0, 0), (0, 2, 0), (-2, 0, 0), (0, -2, 0)], curved: true, closed: true)";
    assert_within(0.001, length(circle), 2.0 * TAU, "the circumference");
    pieces(circle).iter().for_each(|[from, _]| assert_within(0.001, from.length().into(), 2.0, "the radius"));
}

#[test]
fn colours_blend_along_a_line() {
    let line =
        mesh(r#"Line(points: [(0, 0, 0), (1, 1, 0), (2, 0, 0)], colors: ["red", "lime", "blue"], curved: true)"#);
    assert_at(line.colors[0].truncate(), [1.0, 0.0, 0.0]);
    assert_at(line.colors[line.colors.len() - 1].truncate(), [0.0, 0.0, 1.0]);
    assert!(line.colors.iter().step_by(4).is_sorted_by(|a, b| a.x > b.x || a.z < b.z));
}

#[test]
fn a_grid_has_lines_through_its_middle_and_keeps_its_outer_ones() {
    assert_eq!(length("Grid(size: (4, 2))"), 5.0 * 2.0 + 3.0 * 4.0);
    assert_eq!(pieces("Grid(size: (0.6, 0.6), spacing: 0.1)").len(), 14);
    assert_eq!(pieces("Grid(size: (1, 1), spacing: 5)").len(), 2);
}

#[test]
fn axes_are_red_green_and_blue() {
    assert_eq!(pieces("Axes(length: 2)"), Vec3::AXES.map(|axis| [Vec3::ZERO, axis * 2.0]));
    let strongest: Vec<_> =
        mesh("Axes()").colors.iter().step_by(4).map(|color| color.truncate().max_position()).collect();
    assert_eq!(strongest, [0, 1, 2]);
}
