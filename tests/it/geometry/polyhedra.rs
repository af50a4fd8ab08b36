//! Regular polyhedra, held to the textbook's formulas in the length of an edge.

use std::collections::HashSet;
use std::f64::consts::SQRT_2;

use glam::{Vec3, vec2};

use super::{area, assert_within, build, mesh, place, volume};

const KINDS: [&str; 4] = ["Tetrahedron", "Octahedron", "Dodecahedron", "Icosahedron"];

#[test]
fn polyhedra_have_the_corners_faces_area_and_volume_of_their_formulas() {
    let [root3, root5, root6] = [3.0, 5.0, 6.0].map(f64::sqrt);
    // Corners and faces; then the radius, area and volume for edges of length 1.
    let solids = [
        ([4, 4], [root6 / 4.0, root3, SQRT_2 / 12.0]),
        ([6, 8], [SQRT_2 / 2.0, 2.0 * root3, SQRT_2 / 3.0]),
        ([20, 12], [root3 * (1.0 + root5) / 4.0, 3.0 * (25.0 + 10.0 * root5).sqrt(), (15.0 + 7.0 * root5) / 4.0]),
        ([12, 20], [(10.0 + 2.0 * root5).sqrt() / 4.0, 5.0 * root3, 5.0 * (3.0 + root5) / 12.0]),
    ];
    let distinct = |points: &[Vec3]| points.iter().copied().map(place).collect::<HashSet<_>>().len();
    for (kind, (counts, [radius, expected_area, expected_volume])) in KINDS.into_iter().zip(solids) {
        let mesh = mesh(&format!("Polyhedron(kind: {kind}, radius: {radius})"));
        assert_eq!([distinct(&mesh.positions), distinct(&mesh.normals)], counts, "{kind}");
        mesh.positions.iter().for_each(|corner| assert_within(1e-6, corner.length().into(), radius, kind));
        assert_within(1e-6, area(&mesh), expected_area, kind);
        assert_within(1e-6, volume(&mesh), expected_volume, kind);
    }
}

#[test]
fn polyhedra_stand_as_the_reference_says() {
    // The tetrahedron's and the dodecahedron's inradius, over their circumradius.
    let (third, inner) = (1.0 / 3.0, ((5.0 + 2.0 * 5_f64.sqrt()) / 15.0).sqrt());
    for (kind, [below, above]) in KINDS.into_iter().zip([[third, 1.0], [1.0, 1.0], [inner, inner], [1.0, 1.0]]) {
        let bounds = build(&format!("Polyhedron(kind: {kind}, radius: 1)")).bounds;
        assert_within(1e-6, bounds.min.y.into(), -below, kind);
        assert_within(1e-6, bounds.max.y.into(), above, kind);
    }
}

#[test]
fn each_face_of_a_polyhedron_shows_a_texture_upright_and_unstretched() {
    for kind in KINDS {
        let mesh = mesh(&format!("Polyhedron(kind: {kind}, radius: 1)"));
        let face_radius = mesh.positions[0].reject_from(mesh.normals[0]).length();
        assert!(mesh.uvs.iter().all(|uv| (uv.distance(vec2(0.5, 0.5)) - 0.5).abs() < 1e-5), "{kind}");
        for &[a, b, c] in mesh.triangles() {
            for [from, to] in [[a, b], [b, c], [c, a]].map(|edge| edge.map(|vertex| vertex as usize)) {
                let (along, across) = (mesh.positions[to] - mesh.positions[from], mesh.uvs[to] - mesh.uvs[from]);
                assert!((along.length() - 2.0 * face_radius * across.length()).abs() < 1e-5, "{kind}");
                let slope = mesh.normals[from].with_y(0.0).length();
                assert!((along.y + 2.0 * face_radius * across.y * slope).abs() < 1e-5, "{kind}");
            }
        }
    }
}
