//! Rounded edges, against the volumes that geometry gives.

use std::f64::consts::PI;

use super::{area_vector, assert_within, build, faces, is_sealed, levels, mesh, volume};

/// The area that a bevel of radius 1 takes from a square corner, and how far its centroid lies from either side.
const OFFCUT: f64 = 1.0 - PI / 4.0;
const OFFCUT_CENTROID: f64 = (10.0 - 3.0 * PI) / (12.0 - 3.0 * PI);

#[test]
fn a_box_is_its_core_grown_by_a_ball() {
    let ([a, b, c], r) = ([0.4, 1.4, 2.4], 0.3_f64);
    let expected =
        a * b * c + 2.0 * r * (a * b + b * c + c * a) + PI * r * r * (a + b + c) + 4.0 / 3.0 * PI * r.powi(3);
    assert_within(0.003, volume(&mesh("Box(size: (1, 2, 3), bevel: 0.3)")), expected, "box");
    assert_within(0.02, volume(&mesh("Box(size: (2, 2, 2), bevel: 5)")), 4.0 / 3.0 * PI, "ball");
}

#[test]
fn a_cylinder_loses_two_rings() {
    let lost = 2.0 * OFFCUT * 0.25 * 2.0 * PI * (2.0 - 0.5 * OFFCUT_CENTROID);
    let [sharp, round] =
        [0.0, 0.5].map(|bevel| volume(&mesh(&format!("Cylinder(radius: 2, height: 3, bevel: {bevel})"))));
    assert_within(0.07, sharp - round, lost, "rings");
}

#[test]
fn an_extrusion_loses_a_strip_along_each_edge() {
    // The mitres of the outline's outer corners and the hole's inner ones cancel.
    let frame = "points: [(0, 0), (4, 0), (4, 4), (0, 4)], holes: [[(1, 1), (3, 1), (3, 3), (1, 3)]]";
    let round = volume(&mesh(&format!("Extrusion({frame}, bevel: 0.25)")));
    assert_within(0.07, 12.0 - round, 2.0 * 24.0 * OFFCUT * 0.25 * 0.25, "strips");
}

#[test]
fn any_bevel_leaves_a_closed_shape_of_the_same_size_that_faces_outwards() {
    let shapes = [
        "Box(size: (1, 2, 3), colors: (top: \"red\"),",
        "Cylinder(radius: 0.3,",
        "Cylinder(radius: 3,",
        "Extrusion(",
        "Extrusion(points: [(0, 0), (4, 0), (4, 4), (2.1, 4), (2, 0.5), (1.9, 4), (0, 4)],",
        "Extrusion(points: [(0, 0), (3, 0), (3, 0), (2, 1), (3, 3), (0, 2)], curved: true,",
        "Text(text: \"ABCDEFGHIJKLMNOPQRSTUVWXYZ\",",
        "Text(text: \"abcdefghijklmnopqrstuvwxyz 0123456789&@%é,\",",
    ];
    for (start, bevel) in shapes.into_iter().flat_map(|start| [0.004, 0.02, 0.3, 100.0].map(|bevel| (start, bevel))) {
        let (text, sharp) = (format!("{start} bevel: {bevel})"), build(&format!("{start})")));
        let round = build(&text);
        assert_eq!((round.bounds, round.triangle_count()), (sharp.bounds, round.mesh(0).triangles().len()), "{text}");
        assert!((0.3..1.0).contains(&(volume(round.mesh(0)) / volume(sharp.mesh(0)))), "{text}");
        assert!(levels(&round).all(|mesh| is_sealed(mesh)), "{text}");
        let mesh = round.mesh(0);
        for (face, corners) in faces(mesh).zip(mesh.triangles()) {
            let normal = mesh.normals[corners[0] as usize];
            assert!(normal.is_normalized() && area_vector(face).dot(normal.as_dvec3()) > -1e-6, "{text}");
        }
    }
}
