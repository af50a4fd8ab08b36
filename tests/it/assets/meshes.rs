//! OBJ, STL, PLY and JSON meshes.

use glam::{Vec2, Vec3, Vec4};
use image::ImageFormat;
use pinwheel::internals::asset::Model;
use pinwheel::internals::format::{Color, Material, Pair, Wrap};
use pinwheel::internals::geometry::{Mesh, Placement};

use super::samples::*;
use super::{assert_near, first_material, first_mesh, model, saved_forms, triangle_count, try_model, warnings};

fn names(model: &Model) -> Vec<&str> {
    model.nodes.iter().map(|node| node.name.as_deref().unwrap_or("")).collect()
}

fn facing(mesh: &Mesh, triangle: [u32; 3]) -> Vec3 {
    let [a, b, c] = mesh.corners(triangle);
    (b - a).cross(c - a) / 2.0
}

#[track_caller]
fn assert_is_the_tetrahedron(name: &str, content: &[u8]) {
    let model = model(&[(name, content), ("paint.mtl", MTL.as_bytes())]);
    let mesh = first_mesh(&model);
    assert!(mesh.is_watertight() && (mesh.volume() - 1.0).abs() < 1e-6, "{name}: {mesh:?}");
    for &triangle in mesh.triangles() {
        triangle
            .iter()
            .for_each(|&corner| assert_near(mesh.normals[corner as usize], facing(mesh, triangle).normalize()));
    }
}

#[test]
fn every_format_gives_the_same_solid_with_sharp_edges() {
    assert_is_the_tetrahedron("a.STL", &binary_stl());
    assert_is_the_tetrahedron("a.ply", &binary_ply("little", f32::to_le_bytes));
    assert_is_the_tetrahedron("a.Ply", &binary_ply("big", f32::to_be_bytes));
    for (name, text) in [("a.obj", OBJ.into()), ("a.stl", text_stl()), ("a.ply", text_ply()), ("a.json", json_mesh())] {
        assert_is_the_tetrahedron(name, text.as_bytes());
        saved_forms(&text).iter().for_each(|form| assert_is_the_tetrahedron(name, form));
    }
}

#[test]
fn a_gentle_bend_with_no_normals_is_shaded_smooth() {
    let roof = model(&[("a.obj", b"v -5 0 0\nv 0 1 1\nv 0 1 -1\nv 5 0 0\nf 1 2 3\nf 2 4 3\n")]);
    assert_near(first_mesh(&roof).normals[1], Vec3::Y);
}

#[test]
fn a_concave_face_is_cut_inside_its_outline() {
    // An L of area 3, listed from a corner that cannot see all the others.
    let ell = model(&[("a.obj", b"v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nf 1 2 3 4 5 6\n")]);
    let mesh = first_mesh(&ell);
    let areas: Vec<_> = mesh.triangles().iter().map(|&triangle| facing(mesh, triangle).z).collect();
    assert!(areas.iter().all(|&area| area >= 0.0) && areas.iter().sum::<f32>() == 3.0, "{areas:?}");
}

#[test]
fn obj_objects_become_nodes_with_a_child_for_each_material() {
    let text = "mtllib paint.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\no a/b\nf 1 2 3\no two\nf 1 2 3\nusemtl red\nf 1 2 3\n";
    let model = model(&[("a.obj", text.as_bytes()), ("paint.mtl", MTL.as_bytes())]);
    assert_eq!(names(&model), ["a_b", "two", "", ""]);
    assert_eq!(model.nodes[3].parent, Some(1));
    let Material::Phong(red) = first_material(&model) else { panic!() };
    assert_eq!((red.color, red.shininess.0), (Color([1.0, 0.0, 0.0, 0.5]), 80.0));
}

#[test]
fn obj_textures_start_at_the_bottom_and_take_options() {
    let library = b"newmtl red\nKd 0 0 0\nTr 1\nmap_Kd -s 2 4 1 -clamp on -bm 1 art\\the cloth.png\n";
    let png = picture(ImageFormat::Png);
    let model = model(&[("m/a.obj", OBJ.as_bytes()), ("m/paint.mtl", library), ("m/art/the cloth.png", &png)]);
    assert_eq!(first_mesh(&model).uvs[0], Vec2::new(0.25, 0.875));
    let texture = &first_material(&model).texture().unwrap().0;
    assert_eq!(
        (texture.tiling, texture.offset, texture.wrap),
        (Pair::new(2.0, 4.0), Pair::new(0.0, -3.0), Wrap::Clamp)
    );
    assert_eq!(model.images[&texture.file].width, 32);
    assert_eq!(first_material(&model).color(), Color::WHITE);
}

#[test]
fn a_missing_library_or_texture_is_a_warning_and_the_mesh_shows() {
    let bare = try_model(&[("a.obj", OBJ.as_bytes())]).unwrap();
    let untextured = try_model(&[("a.obj", OBJ.as_bytes()), ("paint.mtl", b"newmtl red\nmap_Kd gone.png")]).unwrap();
    for (model, file, place) in [(bare, "`paint.mtl`", "a.obj:2"), (untextured, "`gone.png`", "paint.mtl:2")] {
        assert_eq!((triangle_count(&model), model.warnings.len()), (4, 1));
        assert!(warnings(&model).contains(file) && warnings(&model).contains(place), "{}", warnings(&model));
    }
}

#[test]
fn vertex_colours_are_display_values() {
    let obj = model(&[("a.obj", b"v 0 0 0 1 0.7373 0\nv 1 0 0 1 1 1\nv 0 1 0 1 1 1\nf 1 2 3\n")]);
    for model in [obj, model(&[("a.ply", text_ply().as_bytes())])] {
        assert!(first_mesh(&model).colors[0].abs_diff_eq(Vec4::new(1.0, 0.503, 0.0, 1.0), 1e-3));
    }
}

#[test]
fn lines_stay_apart_and_points_are_seen() {
    let lines = model(&[("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 5 0\nv 1 5 0\nl 1 2\nl 3 4\n")]);
    let geometry = &lines.nodes[0].primitive.as_ref().unwrap().geometry;
    assert!(matches!(geometry.placement, Placement::Stroke { .. }));
    assert_eq!(geometry.triangle_count(), 2 * 2);

    let cloud = model(&[("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 5 0\n")]);
    assert_eq!(cloud.nodes[0].primitive.as_ref().unwrap().geometry.point_count(), 3);
}

#[test]
fn each_solid_of_an_stl_file_is_a_node() {
    let model = model(&[("a.stl", [text_stl(), text_stl().to_uppercase(), text_stl()].concat().as_bytes())]);
    assert_eq!((names(&model), triangle_count(&model)), (vec!["tent", "TENT", "tent_2"], 12));
}
