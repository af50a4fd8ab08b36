//! One shape turning into another.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::{Vec3, vec3};
use pinwheel::internals::geometry::{Geometry, Placement};

use super::booleans::volume;
use super::strokes::{built, geometry, length, segments};
use crate::playing::Studio;
use crate::support::{Project, greatest_difference};

/// The shape at each of some amounts, which one node goes through.
fn morphed<const N: usize>(from: &str, to: &str, amounts: [f64; N]) -> [Arc<Geometry>; N] {
    let keys = String::from_iter(amounts.iter().enumerate().map(|(at, value)| format!("(at: {at}, value: {value}),")));
    let node = format!("(name: \"a\", shape: {from}, morph: (to: {to}), keys: {{\"morph.amount\": [{keys}]}})");
    let mut studio = Studio::of_nodes(&node);
    std::array::from_fn(|time| {
        studio.player.seek(time as f64);
        geometry(&studio, "a")
    })
}

pub fn area(shape: &Geometry) -> f64 {
    let corners = shape.mesh(0).triangles().iter().map(|&triangle| shape.mesh(0).corners(triangle));
    corners.map(|[a, b, c]| f64::from((b - a).cross(c - a).length()) / 2.0).sum()
}

#[track_caller]
fn assert_within(share: f64, found: f64, expected: f64, what: &str) {
    assert!((found / expected - 1.0).abs() <= share, "{what}: {found} is not {expected}");
}

#[test]
fn both_ends_are_the_shapes_themselves() {
    for (from, to) in
        [("Sphere(radius: 2)", "Box(size: (1, 2, 3))"), ("Text()", "Torus()"), ("Line()", "Line(width: 9)")]
    {
        for (end, shape) in morphed(from, to, [0.0, 1.0]).iter().zip([from, to]) {
            let own = built(&format!("shape: {shape}"));
            assert!(end.mesh(0) == own.mesh(0) && end.placement == own.placement, "{shape}");
        }
    }
}

#[test]
fn solids_keep_their_volume_near_the_ends_and_have_no_holes_between() {
    let pairs = [
        ("Sphere()", "Box(size: (1, 2, 3))", 0.01),
        ("Cone()", "Polyhedron(kind: Tetrahedron)", 0.01),
        ("Cylinder()", "Capsule()", 0.01),
        ("Torus()", "Sphere()", 0.04),
        ("Text(text: \"ab\")", "Box()", 0.08),
        ("Tube(points: [(0, 0, 0), (1, 1, 0), (2, 0, 0)], curved: true)", "Tube(radius: 0.3)", 0.01),
    ];
    for (from, to, slack) in pairs {
        let [start, middle, end] = morphed(from, to, [0.0005, 0.5, 0.9995]);
        let volumes = [from, to].map(|shape| built(&format!("shape: {shape}")).mesh(0).volume());
        assert_within(slack, start.mesh(0).volume(), volumes[0], from);
        assert_within(slack, end.mesh(0).volume(), volumes[1], to);
        // The faces of a surface with no holes cancel out.
        let mesh = middle.mesh(0);
        let faces = mesh.triangles().iter().map(|&triangle| mesh.corners(triangle).map(Vec3::as_dvec3));
        let sum: glam::DVec3 = faces.map(|[a, b, c]| (b - a).cross(c - a)).sum();
        assert!(middle.closed && sum.length() < 1e-5 * area(&middle), "{from} to {to}: {sum}");
        assert!(mesh.volume() > 0.5 * volumes[0].min(volumes[1]), "{from} to {to}");
        assert!(mesh.normals.iter().all(|normal| normal.is_normalized()));
    }
}

#[test]
fn halfway_from_a_ball_to_a_cube_is_halfway_in_every_direction() {
    let [half] = morphed("Sphere(radius: 1)", "Box(size: (2, 2, 2))", [0.5]);
    for direction in [Vec3::X, Vec3::ONE, vec3(1.0, -2.0, 0.3), vec3(-1.0, 0.0, -1.0)].map(Vec3::normalize) {
        let expected = (1.0 + 1.0 / direction.abs().max_element()) / 2.0;
        assert_within(0.004, half.hit(Vec3::ZERO, direction).unwrap().into(), expected.into(), "the radius");
    }
}

#[test]
fn flat_shapes_stay_flat_and_holes_open() {
    let [start, half, end] = morphed("Plane(size: (2, 2))", "Disk(radius: 1, inner_radius: 0.5)", [1e-4, 0.5, 0.9999]);
    assert_within(0.002, area(&start), 4.0, "the square");
    assert_within(0.005, area(&end), 0.75 * PI, "the ring");
    assert!(half.bounds.half_size().y < 1e-6 && half.mesh(0).normals[0].abs_diff_eq(Vec3::Y, 1e-6));
    assert!(half.hit(Vec3::Y, Vec3::NEG_Y).is_none() && half.hit(vec3(0.3, 1.0, 0.0), Vec3::NEG_Y).is_some());
    assert!((3.2..3.5).contains(&area(&half)), "it does not twist: {}", area(&half));

    let [start, end] = morphed("Label(text: \"i8\")", "Label(text: \"Q\")", [1e-4, 0.9999]);
    assert_within(0.01, area(&start), area(&built("shape: Label(text: \"i8\")")), "the letters");
    assert!(end.bounds.max.abs_diff_eq(built("shape: Label(text: \"Q\")").bounds.max, 0.01));
}

#[test]
fn drawings_morph_with_their_holes() {
    let svg =
        |path: &str| format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 4"><path d="{path}"/></svg>"#);
    let keys = r#"{"morph.amount": [(at: 0, value: 0), (at: 1, value: 1, ease: "linear")]}"#;
    let node = format!(r#"(name: "a", shape: Svg(file: "a.svg"), morph: (to: Svg(file: "b.svg")), keys: {keys})"#);
    let (scene, square, frame) = (format!("Scene(nodes: [{node}])"), svg("M0 0H4V4H0z"), svg("M0 0H4V4H0zM1 1V3H3V1z"));
    let mut studio = Studio::new(&[("scene.ron", &scene), ("a.svg", &square), ("b.svg", &frame)]);
    for time in [0.5, 1.0, 0.25] {
        studio.player.seek(time);
        assert_within(1e-3, area(&geometry(&studio, "a")), 1.0 - time * time / 4.0, "the frame");
    }
}

#[test]
fn booleans_and_sections_halve_a_shape_on_its_way() {
    for from in ["Sphere(segments: 16)", "Torus(segments: 16)"] {
        let volume_with = |fields: &str| {
            let mut studio = Studio::of_nodes(&format!("(shape: {from}, morph: (to: Box(), amount: 0.5), {fields})"));
            volume(&mut studio.player)
        };
        let cutter = "children: [(shape: Box(size: (8, 8, 8)), position: (4, 0, 0), combine: Subtract)]";
        let half = volume_with("") / 2.0;
        assert_within(0.02, volume_with(cutter), half, from);
        assert_within(0.02, volume_with("position: (3, 0, 0), section: (normal: (1, 0, 0))"), half, from);
    }
}

#[test]
fn lines_of_any_numbers_of_points_keep_their_corners() {
    let bent = "Line(points: [(0, 0, 0), (1, 1, 0), (2, 0, 0)], width: 2)";
    let [half] = morphed(bent, "Line(points: [(0, 4, 0), (2, 4, 0)], width: 6)", [0.5]);
    let corner = vec3(1.0, 2.5, 0.0);
    assert_eq!(segments(&half), [[vec3(0.0, 2.0, 0.0), corner], [corner, vec3(2.0, 2.0, 0.0)]]);
    assert_eq!(half.placement, Placement::Stroke { width: 4.0, marks: None });

    // The circle runs the other way round, from the other side.
    let square = "Line(points: [(1, 1, 0), (-1, 1, 0), (-1, -1, 0), (1, -1, 0)], closed: true)";
    let circle = "Line(points: [(-1, 0, 0), (0, 1, 0), (1, 0, 0), (0, -1, 0)], closed: true, curved: true)";
    let [half] = morphed(square, circle, [0.5]);
    assert_within(0.03, length(&half).into(), 4.0 + PI, "the loop");
    for other in ["Line(points: [])", "Line(points: [(1, 1, 1), (1, 1, 1)])"] {
        assert_within(1e-5, length(&morphed(square, other, [0.75])[0]).into(), 2.0, other);
    }
}

#[test]
fn scripts_and_saves_reach_both_shapes_and_a_tick_builds_nothing() {
    let nodes = r#"nodes: [(name: "a", shape: Box(), morph: (to: Box(size: (3, 1, 1))))]"#;
    let script = r#"fn tick(t, dt) {
        let a = scene["a"];
        a.morph.amount = 0.5;
        if t >= 1 { a.shape.size = [5, 1, 1]; }
        if t >= 2 { a.morph.to.size = [7, 1, 1]; }
    }"#;
    let mut studio = Studio::scripted(nodes, script);
    let width = |studio: &Studio| 2.0 * geometry(studio, "a").bounds.max.x;
    studio.player.seek(2.0);
    assert!(!studio.player.world().content(studio.node("a")).drawing.as_ref().unwrap().is_built());
    for (time, expected) in [(2.0, 6.0), (0.5, 2.0), (1.0, 4.0)] {
        studio.player.seek(time);
        assert_eq!(width(&studio), expected);
    }
    studio.save("scene.ron", "(3, 1, 1)", "(4, 1, 1)");
    assert_eq!(width(&studio), 4.5);
    studio.save("scene.ron", "Box(size: (4, 1, 1))", "Line()");
    studio.assert_error("a solid or a flat shape cannot morph into a `Line`");
    assert_eq!(width(&studio), 4.5);
}

#[test]
fn mistakes_are_pointed_at() {
    let cases = [
        ("morph: (to: Box())", "needs a `shape`", "morph"),
        ("shape: Points(), morph: (to: Points())", "cannot morph", "morph"),
        ("shape: Box(), morph: (to: Tube(points: []))", "has no length", "points"),
        ("shape: Circle(), morph: (to: Svg(file: \"lost.svg\"))", "lost.svg", "file"),
    ];
    for (fields, message, word) in cases {
        let scene = format!("Scene(nodes: [({fields})])");
        let studio = Studio::with_problems(&[("scene.ron", &scene)]);
        studio.assert_error(message);
        assert!(studio.player.problems()[0].line_and_column().1 > scene.find(word).unwrap(), "{fields}");
    }
}

#[test]
fn a_finished_morph_is_drawn_as_the_other_shape() {
    let picture = |fields: &str| {
        Project::with_scene(&format!("Scene(camera: (position: (1, 1, 3)), nodes: [({fields})])"))
            .render(&["--size", "96x96"])
    };
    let line = "Line(color: \"red\", width: 40)";
    for (from, to, nearly) in [("Sphere()", "Box()", 0.9999), ("Line(color: \"blue\")", line, 1.0)] {
        let morphed = picture(&format!("shape: {from}, morph: (to: {to}, amount: {nearly})"));
        let plain = picture(&format!("shape: {to}"));
        let differing = morphed.iter().zip(plain.iter()).filter(|(one, other)| one.abs_diff(**other) > 3).count();
        assert!(differing < 30, "{to}: {differing} differ, by up to {}", greatest_difference(&morphed, &plain));
    }
}

#[test]
fn in_the_overlay_each_end_keeps_its_own_units() {
    for (amount, width) in [(0.0, 0.1), (0.001, 0.1), (0.999, 0.4), (1.0, 0.4)] {
        let morph = format!("morph: (to: Rectangle(size: (0.4, 0.2), outline: \"red\"), amount: {amount})");
        let scene = format!("Scene(overlay: [(name: \"a\", shape: Circle(radius: 0.1), {morph})])");
        let studio = Studio::new(&[("scene.ron", &scene)]);
        let size = 2.0 * studio.player.world().overlay_bounds(studio.node("a"), 2.0).half_size();
        assert!(size.abs_diff_eq(vec3(width, 0.2, 0.0), 0.002), "{amount}: {size}");
    }
}
