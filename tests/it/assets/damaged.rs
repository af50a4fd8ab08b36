//! Models that are cut short, that contradict themselves, or that ask for too much.

use std::path::Path;

use serde_json::{Value, json};

use super::samples::*;
use super::try_model;

#[track_caller]
fn assert_refused(name: &str, content: impl AsRef<[u8]>, message: &str) {
    let problem = try_model(&[(name, content.as_ref())]).map(|_| message).unwrap_err();
    assert!(problem.message.contains(message), "`{message}` is not in: {problem}");
    assert!(problem.file() == Some(Path::new(name)) && !problem.to_string().contains("secret"), "{problem}");
}

#[test]
fn a_file_cut_anywhere_is_an_error_that_names_it() {
    let files = [
        ("a.glb", Gltf::triangle().glb()),
        ("a.gltf", Gltf::triangle().embedded()),
        ("a.stl", binary_stl()),
        ("a.stl", text_stl().trim_end_matches(" tent\n").into()),
        ("a.ply", binary_ply("little", f32::to_le_bytes)),
        ("a.ply", text_ply().trim_end().into()),
        ("a.json", json_mesh().into()),
    ];
    for (name, whole) in files {
        (0..whole.len()).for_each(|length| assert_refused(name, &whole[..length], ""));
    }
}

#[test]
fn another_kind_of_file_is_refused_and_never_quoted() {
    for name in ["a.glb", "a.obj", "a.stl", "a.ply", "a.json"] {
        for content in ["secret = 1\n", "\"secret\"", "v secret 1 2\n", "{\"vertexPositions\": \"secret\"}"] {
            assert_refused(name, content, "");
        }
    }
}

#[test]
fn indices_and_numbers_are_checked() {
    assert_refused("a.obj", OBJ.replace("f 2/1", "f 5/1"), "not listed");
    assert_refused("a.obj", OBJ.replace("v 1 0 0", "v nan 0 0"), "not a finite number");
    assert_refused("a.ply", text_ply().replace("3 1 2 3", "3 1 2 -1"), "uses the index");
    assert_refused("a.ply", text_ply().replace("vertex 4", "vertex 4000000000"), "");
    assert_refused("a.json", json_mesh().replace("1,2,3]", "1,2,4]"), "uses the index 4");
}

#[test]
fn gltf_that_contradicts_itself() {
    let cases: [(&str, Value, &str); 10] = [
        ("/asset/version", json!("1.0"), "not glTF 2.0"),
        ("/nodes/0/mesh", json!(9), "mesh 9"),
        ("/nodes/1/children", json!([2, 1]), "inside itself"),
        ("/accessors/0/count", json!(4), "past the end"),
        ("/accessors/0/count", json!(1_u64 << 40), "limit of 1024 MiB"),
        ("/accessors/0/type", json!("VEC2"), "wrong type"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "past the end"),
        ("/skins/0/joints", json!([1]), "a joint that its skin does not have"),
        ("/animations/1/samplers/0/output", json!(0), "not as many as its times"),
        ("/meshes/0/primitives", json!("secret"), "wrong kind"),
    ];
    for (pointer, value, message) in cases {
        let mut gltf = Gltf::arm();
        *gltf.json.pointer_mut(pointer).unwrap() = value;
        assert_refused("a.glb", gltf.glb(), message);
    }
}

#[test]
fn a_model_reads_only_its_own_kinds_of_file() {
    let gltf = Gltf::triangle();
    let outside = try_model(&[("m/a.gltf", &gltf.naming(Some("../notes.txt"))), ("notes.txt", &gltf.buffer)]);
    assert!(outside.unwrap_err().message.contains("outside the model's folder"));
    assert_refused("a.gltf", gltf.naming(Some("https://models.invalid/a.bin")), "nothing is downloaded");
}
