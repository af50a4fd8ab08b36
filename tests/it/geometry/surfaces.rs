//! Winding, closedness, normals, UVs and colours.

use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use pinwheel::internals::geometry::{Bounds, Mesh, unit_shape};

use super::{area_vector, assert_at, build, faces, is_sealed, levels, mesh, shape, try_build, volume};

const SHAPES: &[&str] = &[
    "Box(size: (1, 2, 3))",
    "Plane(size: (2, 3), subdivisions: 3)",
    "Disk(radius: 2)",
    "Disk(radius: 2, inner_radius: 1)",
    "Sphere(radius: 2, segments: 20)",
    "Sphere(segments: 3)",
    "Sphere(segments: 7, faceted: true)",
    "Hemisphere(radius: 2, segments: 18)",
    "Hemisphere(capped: false, segments: 17)",
    "Cylinder(radius: 2, height: 0.1)",
    "Cylinder(capped: false)",
    "Cone(radius: 2, height: 3)",
    "Cone(radius: 0, top_radius: 2)",
    "Cone(radius: 2, top_radius: 3, segments: 5, faceted: true)",
    "Torus(radius: 2, tube_radius: 0.7, segments: 24, tube_segments: 12)",
    "Torus(radius: 1, tube_radius: 1, segments: 12, tube_segments: 8)",
    "Capsule(radius: 2, height: 7, segments: 20)",
    "Capsule(radius: 2, height: 4, segments: 12)",
    "Polyhedron(kind: Tetrahedron, radius: 2)",
    "Polyhedron(kind: Octahedron, radius: 2)",
    "Polyhedron(kind: Dodecahedron, radius: 2)",
    "Polyhedron(kind: Icosahedron, radius: 2)",
    "Arrow()",
    "Arrow(to: (0.1, -0.05, 0.1), segments: 12)",
    "Lathe(points: [(0, 0), (1, 0), (1, 0), (1.4, 1), (0.5, 2), (0.8, 3)], curved: true, segments: 12)",
    "Lathe(points: [(0, 3), (1, 2), (0.5, 1), (2, 0), (0, 0)], segments: 12)",
    "Tube(points: [(0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 1, 1)], segments: 12)",
    "Tube(points: [(0, 0, 0), (1, 0, 1), (0, 1, 2)], radii: [0, 0.2, 0.1], curved: true, capped: false, segments: 9)",
    "Tube(points: [(0, 0, 0), (2, 0, 0), (2, 2, 1), (0, 1, 2)], closed: true, segments: 12)",
    "Tube(points: [(0, 0, 0), (2, 0, 0), (2, 2, 1), (0, 1, 2)], closed: true, curved: true, segments: 8)",
    "Extrusion(points: [(0, 0), (4, 0), (4, 4), (2, 2), (0, 4)], holes: [[(1, 1), (2, 1), (1, 2)]])",
    "Rectangle(size: (3, 2), radius: 0.5)",
    "HeightField(subdivisions: 12)",
    "HeightField(subdivisions: 6, faceted: true)",
    r#"Text(text: "Q&g8")"#,
    r#"Text(text: "flat", depth: 0)"#,
];

#[test]
fn every_level_is_as_closed_as_its_shape_claims() {
    for text in SHAPES {
        let geometry = build(text);
        for (level, mesh) in levels(&geometry).enumerate() {
            assert_eq!(is_sealed(mesh), geometry.closed, "{text}, level {level}");
            assert!(!geometry.closed || volume(mesh) > 0.0, "{text}, level {level} is inside out");
        }
    }
}

#[test]
fn a_convex_shape_lies_behind_each_of_its_faces() {
    let convex: Vec<_> = SHAPES.iter().filter(|text| build(text).convex).collect();
    assert_eq!(convex.len(), 15);
    for text in convex {
        for mesh in levels(&build(text)) {
            for face in faces(mesh) {
                let outward = area_vector(face).normalize().as_vec3();
                let plane = face[0].as_vec3().dot(outward);
                assert!(mesh.positions.iter().all(|at| at.dot(outward) < plane + 1e-4), "{text}");
            }
        }
    }
}

#[test]
fn normals_are_of_unit_length_and_on_the_front() {
    for text in SHAPES {
        let mesh = mesh(text);
        assert_eq!(mesh.normals.len(), mesh.positions.len(), "{text}");
        assert!(mesh.normals.iter().all(|normal| normal.is_normalized()), "{text}");
        for (triangle, face) in mesh.triangles().iter().zip(faces(&mesh)) {
            let front = area_vector(face).try_normalize().unwrap_or_else(|| panic!("{text} has a face of no area"));
            let least = if text.contains("faceted") || text.starts_with("Polyhedron") { 0.9999 } else { 0.1 };
            let agrees = |&vertex: &u32| mesh.normals[vertex as usize].dot(front.as_vec3()) > least;
            assert!(triangle.iter().all(agrees), "{text} at {face:?}");
        }
    }
}

#[test]
fn normals_are_those_of_the_ideal_surface() {
    type Outward = fn(Vec3) -> Vec3;
    let ring: Outward = |at| at - at.with_y(0.0).normalize() * 3.0;
    let ideals: [(&str, Outward, f32); 8] = [
        ("Sphere(radius: 3)", |at| at, 0.1),
        ("Cylinder(capped: false)", |at| at.with_y(0.0), 0.1),
        ("Cone(radius: 4, top_radius: 1, height: 4, capped: false)", |at| at.with_y(0.0).normalize().with_y(0.75), 0.1),
        ("Capsule(radius: 1, height: 6)", |at| at - Vec3::Y * at.y.clamp(-2.0, 2.0), 0.1),
        ("Torus(radius: 3, tube_radius: 1)", ring, 0.1),
        ("Tube(points: [(3, 0, 0), (0, 0, 3), (-3, 0, 0), (0, 0, -3)], curved: true, closed: true)", ring, 0.5),
        ("Lathe(points: [(0, -2), (2, 0), (0, 2)], curved: true)", |at| at, 0.5),
        ("HeightField(size: (4, 2), heights: [[0, 1, 2], [3, 4, 5]])", |_| vec3(-0.5, 1.0, -1.5), 0.1),
    ];
    for (text, outward, degrees) in ideals {
        let mesh = mesh(text);
        for (&position, normal) in mesh.positions.iter().zip(&mesh.normals) {
            assert!(normal.distance(outward(position).normalize()) < degrees.to_radians(), "{text} at {position}");
        }
    }
}

#[test]
fn a_written_mesh_is_smooth_at_gentle_bends_and_sharp_at_steep_ones() {
    let ridge_normals = |drop: f32| {
        let positions = format!("[(0, 0, 0), (0, 0, 1), (1, -{drop}, 0), (-1, -{drop}, 0)]");
        let roof = mesh(&format!("Mesh(positions: {positions}, indices: [0, 1, 2, 1, 0, 3])"));
        [0, 4].map(|corner| roof.normals[roof.indices[corner] as usize])
    };
    ridge_normals(0.2).into_iter().for_each(|normal| assert_at(normal, [0.0, 1.0, 0.0]));
    let [right, left] = ridge_normals(0.75);
    assert_at(right, [0.6, 0.8, 0.0]);
    assert_at(left, [-0.6, 0.8, 0.0]);
}

#[test]
fn a_written_mesh_keeps_what_is_written() {
    let triangle = mesh(
        r#"Mesh(positions: [(0, 0, 0), (1, 0, 0), (0, 1, 0)], normals: [(0, 0, 5), (3, 0, 4), (0, 0, 1)],
            uvs: [(0, 1), (2, 1), (0, 0)], colors: ["red", "lime", "blue"])"#,
    );
    assert_eq!(triangle.indices, [0, 1, 2]);
    assert_at(triangle.normals[1], [0.6, 0.0, 0.8]);
    assert_eq!(triangle.uvs[1], vec2(2.0, 1.0));
    assert_eq!(triangle.colors[2], Vec4::new(0.0, 0.0, 1.0, 1.0));
}

#[test]
fn bounds_and_triangle_counts_are_those_of_the_mesh() {
    for text in SHAPES {
        let geometry = build(text);
        let (mesh, claimed) = (geometry.mesh(0), geometry.bounds);
        assert_eq!(geometry.triangle_count(), mesh.triangles().len(), "{text}");
        let actual = Bounds::around(mesh.positions.iter().copied());
        for room in [actual.min - claimed.min, claimed.max - actual.max] {
            assert!(room.min_element() > -1e-5 && room.max_element() < 0.02 * claimed.half_size().length(), "{text}");
        }
    }
}

#[test]
fn textures_are_never_mirrored_and_fit_once() {
    for text in SHAPES {
        let mesh = mesh(text);
        assert_eq!(mesh.uvs.len(), mesh.positions.len(), "{text}");
        assert!(mesh.uvs.iter().all(|uv| (*uv - 0.5).abs().max_element() < 0.5001), "{text}");
        for triangle in mesh.triangles() {
            // V runs down, so a face that is anticlockwise has a negative area in UV. An arrow's neck has none.
            let [a, b, c] = triangle.map(|vertex| mesh.uvs[vertex as usize]);
            assert!((b - a).perp_dot(c - a) < 1e-7, "{text} at {:?}", mesh.corners(*triangle));
        }
    }
}

/// The UV of the vertex that is at `position` and faces most nearly along `normal`.
fn uv_at(mesh: &Mesh, position: Vec3, normal: Vec3) -> Vec2 {
    let there = (0..mesh.positions.len()).filter(|&vertex| mesh.positions[vertex].abs_diff_eq(position, 1e-5));
    mesh.uvs[there.max_by(|&a, &b| mesh.normals[a].dot(normal).total_cmp(&mesh.normals[b].dot(normal))).unwrap()]
}

#[test]
fn textures_stand_upright_with_their_middle_to_the_front() {
    let landmarks = [
        ("Box()", vec3(-0.5, 0.5, 0.5), Vec3::Z, vec2(0.0, 0.0)),
        ("Box()", vec3(0.5, -0.5, -0.5), Vec3::X, vec2(1.0, 1.0)),
        ("Plane()", vec3(0.5, 0.0, -0.5), Vec3::Y, vec2(1.0, 0.0)),
        ("Disk(radius: 2)", vec3(0.0, 0.0, -2.0), Vec3::Y, vec2(0.5, 0.0)),
        ("Sphere(radius: 1)", Vec3::Z, Vec3::Z, vec2(0.5, 0.5)),
        ("Sphere(radius: 1)", vec3(1.0, 1.0, 0.0).normalize(), Vec3::X, vec2(0.75, 0.25)),
        ("Cylinder(radius: 1)", vec3(-1.0, 0.5, 0.0), Vec3::NEG_X, vec2(0.25, 0.0)),
        ("Lathe(points: [(1, 0), (1, 3), (1, 4)])", vec3(0.0, 3.0, 1.0), Vec3::Z, vec2(0.5, 0.25)),
    ];
    for (text, position, normal, expected) in landmarks {
        let uv = uv_at(&mesh(text), position, normal);
        assert!(uv.abs_diff_eq(expected, 1e-5), "{text} has {uv} at {position}");
    }
}

#[test]
fn colours_follow_faces_and_heights() {
    let cube = mesh(r#"Box(colors: (right: "red", top: "lime", front: "blue"))"#);
    for (normal, color) in cube.normals.iter().zip(&cube.colors) {
        assert_eq!(color.truncate(), if normal.max_element() > 0.0 { *normal } else { Vec3::ONE });
    }
    let ramp = mesh(r#"HeightField(heights: [[2, 3, 6], [2, 3, 6]], colors: ["red", "lime", "blue"])"#);
    for (color, expected) in ramp.colors.iter().zip([[1.0, 0.0, 0.0], [0.5, 0.5, 0.0], [0.0, 0.0, 1.0]]) {
        assert_at(color.truncate(), expected);
    }
}

#[test]
fn a_scaled_unit_shape_is_the_shape() {
    let shared: Vec<_> = SHAPES.iter().filter_map(|text| Some((text, unit_shape(&shape(text))?))).collect();
    assert_eq!(shared.len(), 22);
    for (text, (unit, scale)) in shared {
        let (unit, direct) = (try_build(&unit).unwrap().mesh(0).clone(), mesh(text));
        assert_eq!(unit.indices, direct.indices, "{text}");
        for vertex in 0..direct.positions.len() {
            assert_at(unit.positions[vertex] * scale, direct.positions[vertex].into());
            assert_at((unit.normals[vertex] / scale).normalize(), direct.normals[vertex].into());
            assert!(unit.uvs[vertex].abs_diff_eq(direct.uvs[vertex], 1e-5), "{text}");
        }
    }
}
