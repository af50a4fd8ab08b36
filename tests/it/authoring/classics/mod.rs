//! Five WebGL tutorials rebuilt as scenes, against pictures that the tutorials' own code drew, and their formulas.

use std::path::Path;

use glam::{DMat4, DVec3, dvec3};
use serde_json::Value;

use super::likeness::Likeness;
use super::{assert_at, matrix, play, render, turn};
use crate::support::{Project, center_color, is_near, repository, shared};

const CLOSE: Likeness = Likeness { mean_error: 1.0, bad_share: 0.01, overlap: 0.995 };
/// Its round parts are drawn at the detail that their size on screen needs.
const ROUND: Likeness = Likeness { mean_error: 1.5, bad_share: 0.02, overlap: 0.99 };
/// Drivers differ in which mipmap they pick.
const TEXTURED: Likeness = Likeness { mean_error: 2.5, bad_share: 0.05, overlap: 0.995 };

/// Draws every case of a scene in the folder `scenes`, and holds it to its picture under `references`.
fn check_cases(name: &str, scenes: &Path, references: &Path, limits: Likeness) {
    let cases: Vec<Value> = serde_json::from_str(include_str!("cases.json")).unwrap();
    let cases: Vec<_> = cases.iter().filter(|case| case["scene"] == name).collect();
    assert!(cases.len() >= 3);
    let complaint = |case: &Value| {
        let size = format!("--size={}x{}", case["size"][0], case["size"][1]);
        let mut arguments = vec!["--samples=1".to_owned(), format!("--time={}", case["time"]), size];
        for (name, value) in case["set"].as_object().unwrap() {
            arguments.push(format!("--set={name}={}", value.to_string().trim_matches(['"', '[', ']'])));
        }
        let picture = render(&scenes.join(format!("{name}.ron")), &arguments);
        limits.complaint(&references.join(case["picture"].as_str().unwrap()), &picture)
    };
    let complaints: Vec<_> = cases.into_iter().filter_map(complaint).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

fn check_untextured(name: &str, limits: Likeness) {
    check_cases(name, &repository("scenes/classics"), &repository("tests/it/authoring/classics"), limits);
}

#[test]
fn the_windmill_matches_its_pictures() {
    check_untextured("windmill", ROUND);
}

#[test]
fn the_square_matches_its_pictures() {
    check_untextured("square", CLOSE);
}

#[test]
fn the_color_cube_matches_its_pictures() {
    check_untextured("color-cube", CLOSE);
}

#[test]
fn the_lit_cube_matches_its_pictures() {
    check_untextured("lit-cube", CLOSE);
}

/// A copy of the teapot scene, with the mesh and the textures of the folder `assets`.
fn teapot_with(assets: &Path) -> Project {
    let project = Project::new(&[]);
    for name in ["teapot.ron", "teapot.rhai"] {
        project.write(name, std::fs::read(repository("scenes/classics").join(name)).unwrap());
    }
    for name in ["Teapot.json", "galvanized.jpg", "earth.jpg"] {
        project.write(&format!("teapot/{name}"), std::fs::read(assets.join(name)).unwrap());
    }
    project
}

#[test]
#[ignore = "needs the tutorial's own mesh and textures, from PINWHEEL_SHARED"]
fn the_teapot_matches_its_pictures() {
    check_cases("teapot", teapot_with(&shared("classics/teapot")).root(), &shared("classics"), TEXTURED);
}

/// One triangle stands in for the mesh, so that the middle pixel has a known place and normal.
#[test]
fn the_teapot_is_lit_by_the_tutorials_formula() {
    let project = teapot_with(&repository("scenes/classics/teapot"));
    let mesh = r#"{"vertexPositions": [-9, -9, 0, 9, -9, 0, 0, 9, 0], "vertexNormals": [0, 0, 1, 0, 0, 1, 0, 0, 1]}"#;
    project.write("teapot/Teapot.json", mesh);
    let [ambient, diffuse, specular] = [dvec3(0.1, 0.2, 0.3), dvec3(0.5, 0.3, 0.1), dvec3(0.2, 0.4, 0.5)];
    // At the last time the triangle shows its back, whose normal is not flipped.
    for (time, light) in
        [(3.5, dvec3(6.0, -20.0, -9.0)), (4.31, dvec3(30.0, -9.0, -28.0)), (0.2, dvec3(0.0, 30.0, -45.0))]
    {
        let normal = teapot_matrix(time).transform_vector3(DVec3::Z);
        let to_light = (light - dvec3(0.0, 0.0, -40.0)).normalize();
        let facing = normal.dot(to_light);
        let highlight = (2.0 * facing * normal - to_light).z.max(0.0).powf(5.5);
        let expected = (ambient + diffuse * facing.max(0.0) + specular * highlight) * 255.0;

        let vectors = [
            ("ambient_color", ambient),
            ("diffuse_color", diffuse),
            ("specular_color", specular),
            ("light_position", light),
        ];
        let mut arguments = vectors.map(|(name, DVec3 { x, y, z })| format!("--set={name}={x},{y},{z}")).to_vec();
        arguments
            .extend(["--set=texture=none", "--set=shininess=5.5", "--size=65x65", "--samples=1"].map(String::from));
        arguments.push(format!("--time={time}"));
        let color = center_color(&render(&project.path("teapot.ron"), &arguments));
        assert!(is_near(color, expected.round().as_u8vec3().into(), 1), "at {time} s, {color:?} is not {expected}");
    }
}

fn teapot_matrix(time: f64) -> DMat4 {
    ahead(40.0) * turn(23.4, dvec3(1.0, 0.0, -1.0)) * turn(180.0 + 50.0 * time, DVec3::Y)
}

fn ahead(distance: f64) -> DMat4 {
    DMat4::from_translation(DVec3::NEG_Z * distance)
}

#[test]
fn each_classic_moves_by_its_formula_on_and_between_ticks() {
    for time in [0.0, 0.013, 1.5, 7.777, 31.41] {
        let head = DMat4::from_translation(dvec3(1.0, 3.0, -50.0)) * turn(-123.0, DVec3::Y);
        let blade = head * ahead(-11.0 / 3.0) * turn(-333.3 * time + 240.0, DVec3::Z);
        let poses = [
            ("square", "square", &[][..], ahead(8.0) * turn(75.0 * time + 90.0, DVec3::X)),
            ("color-cube", "cube", &[], ahead(2.0) * turn(75.0 * time, DVec3::Y)),
            ("lit-cube", "cube", &[], turn(60.0 * time, dvec3(-1.0, -1.0, 1.0))),
            ("teapot", "tilt/teapot", &[], teapot_matrix(time)),
            ("windmill", "blade[2]", &[("rotor_speed", "-333.3"), ("yaw", "-123")], blade),
        ];
        for (name, node, params, expected) in poses {
            let actual = matrix(&play(&format!("classics/{name}"), time, params), node);
            assert!(actual.abs_diff_eq(expected, 1e-5), "{name} at {time} s: {actual} is not {expected}");
        }
    }
}

#[test]
fn points_recorded_from_the_tutorials_are_in_place() {
    let tip = matrix(&play("classics/windmill", 1.25, &[("yaw", "40")]), "blade[0]/tip");
    assert_at(tip.transform_point3(DVec3::Y), [-6.6381, 10.5330, -38.8044]);
    let teapot = matrix(&play("classics/teapot", 0.0, &[]), "tilt/teapot");
    assert_at(teapot.transform_point3(dvec3(16.0703, 4.5117, 0.0)), [-14.1425, 8.6536, -38.0721]);
}

#[test]
fn our_teapot_has_the_size_of_the_tutorials() {
    let mesh: Value =
        serde_json::from_slice(&std::fs::read(repository("scenes/classics/teapot/Teapot.json")).unwrap()).unwrap();
    let numbers: Vec<f64> = serde_json::from_value(mesh["vertexPositions"].clone()).unwrap();
    let points = || numbers.as_chunks().0.iter().copied().map(DVec3::from_array);
    for corner in [points().reduce(DVec3::max).unwrap(), -points().reduce(DVec3::min).unwrap()] {
        assert!(corner.abs_diff_eq(dvec3(16.0703, 7.875, 10.0), 0.03), "{corner}");
    }
}
