//! Models at map coordinates.

use glam::DVec3;
use pinwheel::internals::asset::Model;
use serde_json::json;

use super::samples::Gltf;
use super::{drawn_corners, model, play, try_model, warnings};

const SITE: DVec3 = DVec3::new(512_345.678, 104.321, 5_412_345.987);
const TRIANGLE: [DVec3; 3] = [DVec3::ZERO, DVec3::new(0.31, 0.02, 0.0), DVec3::new(0.07, 0.23, 0.11)];

fn rows(start: &str, points: &[DVec3]) -> String {
    points.iter().map(|point| format!("{start}{} {} {}\n", point.x, point.y, point.z)).collect()
}

/// A triangle in each format that can hold all the digits of its corners.
fn files(corners: [DVec3; 3]) -> [(&'static str, Vec<u8>); 5] {
    let ply = |format| {
        format!(
            "ply\nformat {format} 1.0\nelement vertex 3\nproperty double x\nproperty double y\nproperty double z\n\
             element face 1\nproperty list uchar uchar vertex_indices\nend_header\n"
        )
    };
    let numbers = corners.map(<[f64; 3]>::from).concat();
    let binary = numbers.iter().flat_map(|number| number.to_le_bytes()).chain([3, 0, 1, 2]);
    [
        ("a.obj", (rows("v ", &corners) + "v 0 0 0\nf 1 2 3\n").into()),
        ("a.stl", format!("solid\nfacet\n{}endfacet\nendsolid\n", rows("vertex ", &corners)).into()),
        ("a.ply", (ply("ascii") + rows("", &corners).as_str() + "3 0 1 2\n").into()),
        ("a.ply", ply("binary_little_endian").bytes().chain(binary).collect()),
        ("a.json", json!({"vertexPositions": numbers}).to_string().into()),
    ]
}

fn vertices(model: &Model) -> Vec<DVec3> {
    let drawn = model.nodes.iter().filter_map(|node| Some((node.position, node.primitive.as_ref()?.geometry.mesh(0))));
    drawn.flat_map(|(origin, mesh)| mesh.positions.iter().map(move |own| origin + own.as_dvec3())).collect()
}

#[track_caller]
fn assert_same(actual: &[DVec3], expected: &[DVec3]) {
    let is_same = actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| a.abs_diff_eq(*b, 1e-3));
    assert!(is_same, "{actual:?} is not {expected:?}");
}

#[test]
fn vertices_keep_their_digits_and_near_ones_their_origin() {
    for (name, file) in files(TRIANGLE.map(|corner| SITE + corner)) {
        assert_same(&vertices(&model(&[(name, &file)])), &TRIANGLE.map(|corner| SITE + corner));
        let alone = drawn_corners(&mut play(&[(name, &file)]));
        assert_same(&Vec::from_iter(alone.iter().map(|corner| (*corner - alone[0]).as_dvec3())), &TRIANGLE);
    }
    for (name, file) in files(TRIANGLE.map(|corner| corner + 300.0)) {
        assert_eq!(model(&[(name, &file)]).nodes[0].position, DVec3::ZERO);
    }
}

#[test]
fn lines_points_and_objects_far_apart_keep_their_shape() {
    let corners = TRIANGLE.map(|corner| SITE + corner);
    let line = vertices(&model(&[("a.obj", (rows("v ", &corners) + "l 1 2\n").as_bytes())]));
    assert_same(&[line[0], line[2]], &corners[..2]);
    let dots = &model(&[("a.obj", rows("v ", &corners).as_bytes())]).nodes[0];
    let points = dots.primitive.as_ref().unwrap().geometry.cloud.as_ref().unwrap().points.iter();
    assert_same(&Vec::from_iter(points.map(|point| dots.position + point.position.as_dvec3())), &corners);

    let both = [TRIANGLE, corners].concat();
    assert_same(
        &vertices(&model(&[("a.obj", (rows("v ", &both) + "o a\nf 1 2 3\no b\nf 4 5 6\n").as_bytes())])),
        &both,
    );
    let joined = try_model(&[("a.obj", (rows("v ", &both) + "f 1 2 3\nf 4 5 6\n").as_bytes())]).unwrap();
    assert!(warnings(&joined).contains("so far apart"));
}

#[test]
fn tiles_line_up_wherever_they_are_placed() {
    let west = [SITE, SITE + DVec3::Y, SITE - DVec3::X * 900.0];
    let east = [SITE, SITE + DVec3::Y, SITE + DVec3::X * 0.3];
    let [[(_, west), ..], [_, (_, east), ..]] = [west, east].map(files);
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"][0]["translation"] = json!(SITE.to_array());
    let tiles = r#"(model: "a.obj"), (model: "a.stl"), (model: "a.glb")"#;
    let (home, DVec3 { x, y, z }) = (format!("({}, {}, {})", -SITE.x, -SITE.y, -SITE.z), SITE);
    for scene in [
        format!("Scene(nodes: [{tiles}], camera: (position: ({x}, {y}, {}), look_at: ({x}, {y}, {z})))", z + 5.0),
        format!("Scene(nodes: [{tiles}])"),
        format!(
            "Scene(nodes: [(rotation: (-90, 33, 0), scale: 0.3, children: [(position: {home}, children: [{tiles}])])])"
        ),
    ] {
        let mut player =
            play(&[("s.ron", scene.as_bytes()), ("a.obj", &west), ("a.stl", &east), ("a.glb", &gltf.glb())]);
        let firsts = Vec::from_iter(drawn_corners(&mut player).iter().step_by(3).map(|corner| corner.as_dvec3()));
        assert_same(&firsts, &[firsts[0]; 3]);
    }
}

#[test]
fn gltf_nodes_keep_their_distances() {
    let mut gltf = Gltf::triangle();
    let matrix = glam::DMat4::from_translation(SITE + TRIANGLE[2]).to_cols_array();
    gltf.json["nodes"] = json!([{"mesh": 0, "translation": SITE.to_array()}, {"mesh": 0, "matrix": matrix}]);
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    let corners = drawn_corners(&mut play(&[("a.glb", &gltf.glb())]));
    assert_same(&[(corners[3] - corners[0]).as_dvec3()], &TRIANGLE[2..]);
}
