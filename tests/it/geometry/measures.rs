//! Areas, volumes, extents and heights.

use std::f64::consts::{PI, SQRT_2};

use glam::{Vec3, vec3};

use super::{area, assert_at, assert_within, build, mesh, volume};

#[test]
fn solids_have_the_area_and_volume_of_their_formulas() {
    let cone_side = |bottom: f64, top: f64, height: f64| PI * (bottom + top) * height.hypot(bottom - top);
    let solids = [
        ("Box(size: (2, 3, 5))", 62.0, 30.0),
        ("Sphere(radius: 2)", 16.0 * PI, 32.0 / 3.0 * PI),
        ("Hemisphere(radius: 3)", 27.0 * PI, 18.0 * PI),
        ("Cylinder(radius: 2, height: 5)", 28.0 * PI, 20.0 * PI),
        ("Cone(radius: 3, height: 4)", 24.0 * PI, 12.0 * PI),
        ("Cone(radius: 0, top_radius: 3, height: 4)", 24.0 * PI, 12.0 * PI),
        ("Cone(radius: 2, top_radius: 1, height: 6)", 5.0 * PI + cone_side(2.0, 1.0, 6.0), 14.0 * PI),
        ("Torus(radius: 3, tube_radius: 1, tube_segments: 64)", 12.0 * PI * PI, 6.0 * PI * PI),
        ("Capsule(radius: 1, height: 5)", 10.0 * PI, 13.0 / 3.0 * PI),
        ("Capsule(radius: 1, height: 2)", 4.0 * PI, 4.0 / 3.0 * PI),
        ("Arrow(length: 10, radius: 1, head_radius: 3, head_length: 4)", 36.0 * PI, 18.0 * PI),
        ("Arrow(to: (6, 0, -8), radius: 1, head_radius: 3, head_length: 4)", 36.0 * PI, 18.0 * PI),
        ("Lathe(points: [(0, 0), (3, 0), (0, 4)])", 24.0 * PI, 12.0 * PI),
        ("Lathe(points: [(0, 4), (3, 0), (0, 0)])", 24.0 * PI, 12.0 * PI),
        // Pappus: a square of side 1 whose centre goes round at radius 2.5.
        ("Lathe(points: [(2, 0), (3, 0), (3, 1), (2, 1), (2, 0)])", 20.0 * PI, 5.0 * PI),
        ("Lathe(points: [(0, -2), (2, 0), (0, 2)], curved: true)", 16.0 * PI, 32.0 / 3.0 * PI),
        // A mitre takes from the inside of a bend what it adds to the outside.
        ("Tube(points: [(0, 0, 0), (4, 0, 0), (4, 3, 0), (4, 3, 5)], radius: 0.5)", 12.5 * PI, 3.0 * PI),
        ("Tube(points: [(0, 0, 0), (0, 0, 4)], radii: [3, 0])", 24.0 * PI, 12.0 * PI),
        (
            "Tube(points: [(3, 0, 0), (0, 3, 0), (-3, 0, 0), (0, -3, 0)], radius: 1, curved: true, closed: true)",
            12.0 * PI * PI,
            6.0 * PI * PI,
        ),
        ("Extrusion(points: [(0, 0), (4, 0), (0, 3)], height: 2)", 36.0, 12.0),
        ("Extrusion(points: [(0, 3), (4, 0), (0, 0)], height: 2)", 36.0, 12.0),
        (
            "Extrusion(points: [(0, 0), (5, 0), (5, 4), (0, 4)], holes: [[(1, 1), (2, 1), (2, 3), (1, 3)]], height: 3)",
            108.0,
            54.0,
        ),
        ("Extrusion(points: [(2, 0), (0, 2), (-2, 0), (0, -2)], curved: true, height: 5)", 28.0 * PI, 20.0 * PI),
        // A bow tie: two triangles that meet at a point.
        ("Extrusion(points: [(-1, -1), (1, 1), (1, -1), (-1, 1)])", 8.0 + 4.0 * SQRT_2, 2.0),
        (
            "Mesh(positions: [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)], indices: [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3])",
            1.5 + 0.75_f64.sqrt(),
            1.0 / 6.0,
        ),
    ];
    for (text, expected_area, expected_volume) in solids {
        let geometry = build(text);
        assert!(geometry.closed, "{text}");
        assert_within(0.005, area(geometry.mesh(0)), expected_area, text);
        assert_within(0.005, volume(geometry.mesh(0)), expected_volume, text);
    }
}

#[test]
fn open_surfaces_have_the_area_of_their_formulas() {
    let surfaces = [
        ("Plane(size: (3, 7), subdivisions: 5)", 21.0),
        ("Disk(radius: 3)", 9.0 * PI),
        ("Disk(radius: 3, inner_radius: 2)", 5.0 * PI),
        ("Hemisphere(radius: 3, capped: false)", 18.0 * PI),
        ("Cylinder(radius: 2, height: 5, capped: false)", 20.0 * PI),
        ("Cone(radius: 3, height: 4, capped: false)", 15.0 * PI),
        ("Lathe(points: [(2, 0), (2, 5)])", 20.0 * PI),
        ("Tube(points: [(1, 1, 1), (3, 4, 7)], radius: 1, capped: false)", 14.0 * PI),
        ("HeightField(size: (4, 2), heights: [[0, 1.5], [0, 1.5]], height: 2)", 10.0),
    ];
    for (text, expected) in surfaces {
        let geometry = build(text);
        assert!(!geometry.closed, "{text}");
        assert_within(0.003, area(geometry.mesh(0)), expected, text);
    }
}

#[test]
fn few_segments_make_exact_prisms_and_pyramids() {
    assert_within(1e-6, volume(&mesh("Cylinder(radius: 2, height: 3, segments: 6)")), 18.0 * 3.0_f64.sqrt(), "prism");
    assert_within(1e-6, volume(&mesh("Cone(radius: 1, height: 3, segments: 4)")), 2.0, "pyramid");
    assert_within(1e-6, volume(&mesh("Sphere(radius: 1, segments: 4)")), 4.0 / 3.0, "octahedron");
}

#[test]
fn shapes_lie_where_the_reference_says() {
    let extents = [
        ("Box(size: (2, 4, 6))", [-1.0, -2.0, -3.0], [1.0, 2.0, 3.0]),
        ("Plane(size: (2, 6))", [-1.0, 0.0, -3.0], [1.0, 0.0, 3.0]),
        ("Hemisphere(radius: 2)", [-2.0, 0.0, -2.0], [2.0, 2.0, 2.0]),
        ("Cone(radius: 2, height: 6)", [-2.0, -3.0, -2.0], [2.0, 3.0, 2.0]),
        ("Torus(radius: 4)", [-5.0, -1.0, -5.0], [5.0, 1.0, 5.0]),
        ("Capsule(radius: 1)", [-1.0, -2.0, -1.0], [1.0, 2.0, 1.0]),
        ("Arrow(length: 4, radius: 0.2)", [-0.5, -2.0, -0.5], [0.5, 2.0, 0.5]),
        ("Arrow(to: (4, 0, 0), radius: 0.2)", [0.0, -0.5, -0.5], [4.0, 0.5, 0.5]),
        ("Arrow(to: (0, -0.7, 0), radius: 0.2)", [-0.25, -0.7, -0.25], [0.25, 0.0, 0.25]),
        ("Extrusion(points: [(1, 2), (4, 2), (1, 7)], height: 6)", [1.0, -3.0, 2.0], [4.0, 3.0, 7.0]),
    ];
    for (text, min, max) in extents {
        let bounds = build(text).bounds;
        assert_at(bounds.min, min);
        assert_at(bounds.max, max);
    }
}

#[test]
fn an_arrow_of_no_length_draws_nothing() {
    let arrow = build("Arrow(to: (0, 0, 0))");
    assert_eq!(arrow.triangle_count(), 0);
    assert_eq!(arrow.hit(Vec3::Z, Vec3::NEG_Z), None);
}

#[test]
fn rays_meet_a_ball_where_the_quadratic_formula_says() {
    let ball = build("Sphere(radius: 2)");
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        let origin = vec3(6.0 * random.f32() - 3.0, 6.0 * random.f32() - 3.0, 9.0);
        let (aside, hit) = (origin.truncate().length(), ball.hit(origin, Vec3::NEG_Z * 2.0));
        if aside > 2.0 {
            assert_eq!(hit, None);
        } else if aside < 1.9 {
            assert!((2.0 * hit.unwrap() - (9.0 - (4.0 - aside * aside).sqrt())).abs() < 0.02, "from {origin}");
        }
    }
    assert_eq!(ball.hit(Vec3::Z * 9.0, Vec3::Z), None);
    assert_eq!(build("Torus()").hit(Vec3::Y, Vec3::NEG_Y), None);
}
