//! Sections and their caps, against areas and volumes.

use std::f64::consts::PI;

use glam::{DVec3, Vec3, dvec3};
use pinwheel::internals::geometry::Placement;
use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::render::Quality;
use pinwheel::internals::source::Sources;
use pinwheel::internals::world::Frame;
use serde_json::json;

use crate::assets::samples::{self, Gltf};
use crate::rendering::{Easel, FLAT_CAMERA, assert_color, share_apart};
use crate::support::{Project, color_at, fuzz_seeds, greatest_difference};

#[track_caller]
fn play_with(nodes: &str, files: &[(&str, &[u8])]) -> Player {
    let mut sources = Sources::default();
    sources.overlay("/cut/scene.ron", format!("Scene(nodes: [{nodes}])"));
    files.iter().for_each(|(name, bytes)| sources.overlay(format!("/cut/{name}"), *bytes));
    let player = Player::open(sources, "/cut/scene.ron".as_ref(), &Options::default());
    assert_eq!(String::from_iter(player.problems().iter().map(ToString::to_string)), "");
    player
}

#[track_caller]
fn play(nodes: &str) -> Player {
    play_with(nodes, &[])
}

/// Every solid triangle in the world, anticlockwise from outside, and whether it is a cap in its section's colour.
fn triangles(frame: &Frame) -> Vec<([DVec3; 3], bool)> {
    let mut all = Vec::new();
    for batch in frame.batches.iter().filter(|batch| batch.geometry.placement == Placement::Solid) {
        for instance in 0..batch.slots.len() {
            let (geometry, matrix) = frame.posed(batch, instance);
            for &corners in geometry.mesh(0).triangles() {
                let [a, b, c] = geometry.mesh(0).corners(corners).map(|it| matrix.transform_point3(it).as_dvec3());
                all.push((if matrix.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] }, geometry.is_cap));
            }
        }
    }
    all
}

/// It is measured from a point off every plane, so that a missing cap changes it.
fn volume(player: &mut Player) -> f64 {
    let cone = |(corners, _): ([DVec3; 3], bool)| {
        let [a, b, c] = corners.map(|corner| corner - dvec3(1.3, -2.1, 3.7));
        a.dot(b.cross(c)) / 6.0
    };
    triangles(&player.frame()).into_iter().map(cone).sum()
}

/// The caps' area, along their normal.
fn cap_area(player: &mut Player) -> DVec3 {
    triangles(&player.frame()).iter().filter(|it| it.1).map(|&([a, b, c], _)| (b - a).cross(c - a) / 2.0).sum()
}

#[track_caller]
fn assert_close(found: f64, expected: f64, share: f64) {
    assert!((found - expected).abs() <= share * expected.abs().max(1e-3), "{found} is not {expected}");
}

fn hit(player: &Player, from: DVec3) -> Option<(String, f32)> {
    player.world().pick(from, Vec3::NEG_Z).map(|(node, distance)| (player.world().path(node), distance))
}

#[test]
fn caps_have_the_areas_that_formulas_give() {
    let pipe = "Lathe(points: [(1, -1), (2, -1), (2, 1), (1, 1), (1, -1)], segments: 256)";
    let cases = [
        ("Sphere(radius: 2, segments: 256)", "point: (0, 0, 1)", DVec3::Z * 3.0 * PI),
        ("Box(size: (2, 2, 2))", "normal: (1, 1, 1)", DVec3::splat(3.0)),
        ("Box(size: (2, 2, 2))", "normal: (-1, 1, 0)", dvec3(-4.0, 4.0, 0.0)),
        ("Torus(radius: 2, tube_radius: 0.5, segments: 256)", "normal: (0, -1, 0)", DVec3::NEG_Y * 4.0 * PI),
        (pipe, "normal: (0, 1, 0)", DVec3::Y * 3.0 * PI),
        (pipe, "", DVec3::Z * 4.0),
        ("Cylinder(capped: false)", "normal: (0, 1, 0)", DVec3::ZERO),
        ("Hemisphere(capped: false)", "point: (0, 0.1, 0), normal: (0, 1, 0)", DVec3::ZERO),
        ("Plane()", "", DVec3::ZERO),
    ];
    for (shape, plane, expected) in cases {
        let found = cap_area(&mut play(&format!("(shape: {shape}, section: (color: \"red\", {plane}))")));
        assert!(found.distance(expected) <= 0.004 * expected.length(), "{shape}: {found} is not {expected}");
    }
}

#[test]
fn the_two_sides_of_any_plane_add_up_to_the_whole() {
    let shapes = [
        "Sphere()",
        "Box(bevel: 0.1)",
        "Cone()",
        "Torus()",
        "Capsule()",
        "Polyhedron()",
        "Arrow()",
        "Text(text: \"8B\", depth: 0.3)",
        "Extrusion(points: [(-1, -1), (1, -1), (1, 0), (0, 0), (0, 1), (-1, 1)], bevel: 0.05)",
        "Tube(points: [(0, 0, 0), (1, 0, 0), (0, 1, 0.5)], curved: true)",
    ];
    fuzz_seeds(40, |rng| {
        let shape = shapes[rng.usize(..shapes.len())];
        // Whole numbers put vertices, edges and faces in the plane.
        let is_aligned = rng.bool();
        let mut vector =
            || DVec3::from([(); 3].map(|()| if is_aligned { rng.i8(-1..=1).into() } else { rng.f64() - 0.5 }));
        let (point, normal, turn) = (vector() * 0.5, vector(), vector() * 90.0);
        let (normal, scale) = (normal.try_normalize().unwrap_or(DVec3::Y), vector() * 0.4 + dvec3(-1.0, 2.0, 1.0));
        let color = if rng.bool() { "color: \"red\"" } else { "" };
        let [point, turn, scale] = [point, turn, scale].map(|it| format!("{:?}", <(f64, f64, f64)>::from(it)));
        let child = format!("children: [(shape: {shape}, rotation: {turn}, scale: {scale})]");
        let side = |normal: DVec3| {
            let normal: (f64, f64, f64) = normal.into();
            volume(&mut play(&format!("(section: (point: {point}, normal: {normal:?}, {color}), {child})")))
        };
        assert_close(side(normal) + side(-normal), volume(&mut play(&format!("({child})"))), 1e-3);
    });
}

#[test]
fn the_plane_is_in_its_nodes_space_and_sections_nest() {
    let mut player = play(
        r#"(position: (5, 0, 0), rotation: (0, 90, 0), scale: (1, 1, -3), section: (point: (0, 0, 0.5), color: "red"), children: [
            (section: (normal: (0, 1, 0), color: "blue"), children: [(name: "block", shape: Box(size: (2, 2, 2)))]),
        ])"#,
    );
    assert_close(volume(&mut player), 2.0 * 1.0 * 4.5, 1e-5);
    assert!(cap_area(&mut player).abs_diff_eq(dvec3(-2.0, 9.0, 0.0), 1e-4));
    let bounds = player.frame().bounds(|_| true);
    assert!(bounds.min.abs_diff_eq(Vec3::new(3.5, -1.0, -1.0), 1e-5), "{bounds:?}");
    assert!(bounds.max.abs_diff_eq(Vec3::new(8.0, 0.0, 1.0), 1e-5), "{bounds:?}");
}

#[test]
fn a_solid_that_only_touches_the_plane_stays_whole_or_goes() {
    let boxes = "(shape: Box(), position: (0, 0, -0.5)), (shape: Box(), position: (3, 0, 0.5))";
    let sheet = "(shape: Plane(), rotation: (90, 0, 0), position: (6, 0, 0))";
    let mut player = play(&format!("(section: (color: \"red\"), children: [{boxes}, {sheet}])"));
    let whole = triangles(&play(&format!("(shape: Box()), {sheet}")).frame());
    assert_eq!((triangles(&player.frame()).len(), cap_area(&mut player)), (whole.len(), DVec3::ZERO));
}

#[test]
fn models_are_capped_even_in_several_materials() {
    let two_materials = samples::OBJ.replace("f 2/1 3/1 4/1", "usemtl blue\nf 2/1 3/1 4/1");
    let open = samples::OBJ.replace("f 1/1 3/1 2/1\n", "");
    let paint = b"newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n";
    let files: [(&str, &[u8]); 4] = [
        ("a.stl", &samples::binary_stl()),
        ("a.obj", two_materials.as_bytes()),
        ("open.obj", open.as_bytes()),
        ("paint.mtl", paint),
    ];
    let cut = |model, color| play_with(&format!("(model: {model:?}, section: (point: (0, 0, 1.5), {color}))"), &files);
    for model in ["a.stl", "a.obj"] {
        assert_close(cap_area(&mut cut(model, "color: \"red\"")).z, 0.25, 1e-5);
        assert_close(volume(&mut cut(model, "")), 0.875, 1e-5);
    }
    assert_eq!(cap_area(&mut cut("open.obj", "color: \"red\"")), DVec3::ZERO);
}

#[test]
fn a_skin_is_cut_as_it_is_posed() {
    let mut gltf = Gltf::arm();
    let corners = samples::FACES.as_flattened().iter().flat_map(|&corner| samples::CORNERS[usize::from(corner)]);
    let positions = gltf.floats("VEC3", &Vec::from_iter(corners));
    let (joints, weights) = (gltf.accessor("VEC4", 5121, 12, &[0; 48]), [1.0, 0.0, 0.0, 0.0].repeat(12));
    let weights = gltf.floats("VEC4", &weights);
    *gltf.primitive() = json!({"attributes": {"POSITION": positions, "JOINTS_0": joints, "WEIGHTS_0": weights}});
    gltf.json["animations"].as_array_mut().unwrap().pop();
    let node = r#"(model: "a.glb", animation: (clip: "lift"), section: (point: (0, 2, 0), normal: (0, 1, 0)))"#;
    let mut player = play_with(node, &[("a.glb", &gltf.glb())]);
    for (time, left) in [(0.0, 1.0), (0.5, 0.875), (1.5, 0.0)] {
        player.seek(time);
        assert_close(volume(&mut player), left, 1e-4);
    }
    player.seek(0.5);
    assert_eq!([1.5, 2.1].map(|y| hit(&player, dvec3(0.05, y, 9.0)).is_some()), [true, false]);
}

#[test]
fn lines_points_labels_and_trails_are_cut_and_captions_are_not() {
    let mut player = play(
        r#"(section: (normal: (1, 0, 0)), children: [
            (shape: Line(points: [(-1, 0, 0), (1, 2, 0), (2, 0, 0)])),
            (shape: Points(positions: [(-1, 0, 0), (0, 0, 0), (1, 0, 0)])),
            (shape: Label(text: "kept"), position: (0, 1, 0)),
            (shape: Label(text: "gone"), position: (0.1, 0, 0)),
            (trail: (), keys: {"position.x": [(at: 0, value: -1), (at: 1, value: 1)]}),
        ])"#,
    );
    player.seek(1.0);
    let frame = player.frame();
    let geometries = || frame.batches.iter().map(|batch| &batch.geometry);
    let ends = geometries().filter(|it| matches!(it.placement, Placement::Stroke { .. })).map(|it| it.bounds.max);
    let [line, trail] = ends.collect::<Vec<_>>()[..] else { panic!("there are two strokes") };
    assert!(line.abs_diff_eq(Vec3::Y, 1e-4) && trail.abs_diff_eq(Vec3::ZERO, 1e-4), "{line} {trail}");
    assert_eq!(geometries().map(|it| it.point_count()).sum::<usize>(), 2);
    assert_eq!(geometries().filter(|it| it.placement == Placement::Label).count(), 1);

    let caption = "(shape: Caption(text: \"stays\", size: 0.3), position: (0, 0, 1))";
    let mut easel = Easel::new(&format!("nodes: [{caption}]"), &[]);
    let (plain, cut) = (easel.picture(), easel.picture_of(&format!("nodes: [(section: (), children: [{caption}])]")));
    assert_eq!(greatest_difference(&plain, &cut), 0);
}

#[test]
fn rays_pass_through_what_is_removed_and_hit_caps() {
    let script = r#"fn tick(t, dt) { node.section.point.z = -t; if t > 0.75 { node.section = (); } }"#;
    let nodes = r#"(name: "cut", section: (), script: "a.rhai", children: [
        (name: "block", shape: Box(size: (4, 4, 4))),
        (name: "shaft", shape: Box(size: (1, 1, 6))),
        (name: "lid", shape: Box(), position: (1, 1, 3)),
    ])"#;
    let mut player = play_with(nodes, &[("a.rhai", script.as_bytes())]);
    for (time, x, name, distance) in [(0.0, 0.0, "shaft", 9.0), (0.5, 1.0, "block", 9.5), (1.0, 1.0, "lid", 5.5)] {
        player.seek(time);
        let (path, found) = hit(&player, dvec3(x, x, 9.0)).unwrap();
        assert_eq!(path, format!("cut/{name}"));
        assert_close(found.into(), distance, 1e-3);
    }
}

#[test]
fn copies_share_one_cut_which_is_kept_while_the_whole_moves() {
    let mut player = play(
        r#"(section: (color: "red"), keys: {"rotation": [(at: 0, value: (0, 0, 0)), (at: 1, value: (30, 70, 10))]}, children: [
            (shape: Sphere(), repeat: Grid(count: (20, 20, 3), spacing: (2, 2, 2))),
            (shape: Box(size: (0.3, 0.3, 3)), position: (1, 1, 0)),
        ])"#,
    );
    let mut batches = |time| {
        player.seek(time);
        Vec::from_iter(player.frame().batches.iter().map(|batch| (batch.geometry.id, batch.slots.clone())))
    };
    let (first, later) = (batches(0.0), batches(0.6));
    assert_eq!(Vec::from_iter(first.iter().map(|batch| batch.1.len())), [400, 399, 399, 1, 1, 1, 1]);
    let [first, later] = [&first, &later].map(|all| Vec::from_iter(all.iter().map(|(id, slots)| (id, slots.as_ptr()))));
    assert_eq!(first, later);
}

#[test]
fn a_keyed_section_can_be_revisited_and_a_bad_save_changes_nothing() {
    let scene = |normal: &str| {
        let keys = r#"{"section.point.x": [(at: 0, value: 1), (at: 2, value: -1)]}"#;
        format!("{FLAT_CAMERA}, nodes: [(shape: Box(size: (2, 1, 1)), section: (normal: {normal}), keys: {keys})]")
    };
    let mut easel = Easel::new(&scene("(1, 0, 0)"), &[]);
    let pictures = [1.0, 2.0, 0.0, 1.0].map(|time| {
        easel.player.seek(time);
        assert_close(volume(&mut easel.player), 2.0 - time, 1e-4);
        easel.picture()
    });
    assert_eq!(greatest_difference(&pictures[0], &pictures[3]), 0);
    easel.save_scene(&scene("(0, 0, 0)"));
    assert!(easel.problems().contains("`normal` cannot be zero"), "{}", easel.problems());
    assert_close(volume(&mut easel.player), 1.0, 1e-4);
    assert!(share_apart(&easel.picture_of(&scene("(-1, 0, 0)")), &pictures[0], 5) > 0.3);
}

#[test]
fn a_cut_box_looks_like_a_shorter_one_in_every_material() {
    let shader =
        b"fn surface(in: Fragment, base: Surface) -> Surface { var out = base; out.roughness = 0.4; return out; }";
    let mut easel = Easel::new("", &[("a.wgsl", shader)]).with_quality(Quality::default());
    let materials = [
        "Phong(color: \"teal\")",
        "Pbr(color: \"gold\", metallic: 1, roughness: 0.5)",
        "Pbr(transmission: 1, thickness: 0.5, color: \"pink\")",
        "Unlit(color: (1, 0, 0, 0.5))",
        "Shader(path: \"a.wgsl\")",
    ];
    for material in materials {
        let mut picture = |fields: &str| {
            easel.picture_of(&format!(
                r#"camera: (position: (2, 3, 4), look_at: (0, 0, 0)), ambient_occlusion: (), nodes: [
                    (light: Directional(shadows: true), position: (-1, 2, 1), look_at: (0, 0, 0)),
                    (shape: Plane(size: (9, 9)), position: (0, -1, 0)),
                    (shape: Plane(size: (5, 3)), position: (0, 0, -2), rotation: (90, 0, 0), mirror: true),
                    (material: {material}, {fields}),
                ]"#
            ))
        };
        let (cut, short) = (picture("shape: Box(size: (1, 2, 3)), section: (point: (0, 0, 0.5))"), {
            picture("shape: Box(size: (1, 2, 2)), position: (0, 0, -0.5)")
        });
        assert!(share_apart(&cut, &short, 4) < 0.003, "{material}: {}", share_apart(&cut, &short, 4));
    }
}

#[test]
fn a_cap_keeps_its_sections_colour_whatever_its_nodes() {
    let node = |section| {
        let keys = r#"{"color": [(at: 0, value: "blue")]}"#;
        format!(
            "{FLAT_CAMERA}, ambient: 1, nodes: [(light: Point(intensity: 0)), (shape: Sphere(), section: {section}, keys: {keys})]"
        )
    };
    let mut easel = Easel::new("", &[]);
    assert_color(&easel.picture_of(&node("(color: \"orange\")")), (80, 60), [255, 165, 0], 2);
    assert_color(&easel.picture_of(&node("()")), (80, 60), [0, 0, 255], 2);
}

#[test]
fn overlapping_caps_do_not_fight() {
    let part = |color: &str, fields: &str| format!("(material: Unlit(color: {color:?}), {fields}),");
    let parts = [
        part("lime", "shape: Box(size: (0.5, 0.5, 3))"),
        part("red", "shape: Box(size: (2, 2, 2)), position: (-0.3, 0, 0)"),
        part("blue", "shape: Box(size: (2, 2, 2)), position: (0.3, 0, 0), rotation: (0, 0, 10), section: ()"),
    ];
    let mut easel = Easel::new("", &[]);
    for camera in ["(0, 0, 6)", "(4, 2, 4)", "(-5, 1, 2)"] {
        let picture = easel.picture_of(&format!(
            "camera: (position: {camera}, look_at: (0, 0, 0), fov: 25), nodes: [(section: (), children: [{}])]",
            parts.concat()
        ));
        let view = easel.player.frame().view;
        let mut checked = [0, 0];
        for (x, y, _) in picture.enumerate_pixels() {
            let point = glam::vec2((x as f32 + 0.5) / 80.0 - 1.0, 1.0 - (y as f32 + 0.5) / 60.0);
            let (origin, direction) = view.ray(point, 4.0 / 3.0);
            let reach = (origin - direction * origin.z / direction.z).abs().max_element();
            let zone = if reach < 0.23 { 0 } else { 1 };
            if reach < 0.23 || (0.27..0.55).contains(&reach) {
                assert_eq!(color_at(&picture, x, y), [[0, 255, 0], [255, 0, 0]][zone], "{camera} at {x}, {y}");
                checked[zone] += 1;
            }
        }
        assert!(checked[0] > 100 && checked[1] > 300, "{checked:?}");
    }
}

#[test]
fn an_exported_half_is_closed_and_has_half_the_volume() {
    let project = Project::with_scene(
        r#"Scene(duration: 1, nodes: [(section: (normal: (1, 1, 0), color: "orange"), children: [
            (shape: Sphere(radius: 2, segments: 128)),
            (shape: Box(), position: (9, 9, 0)),
        ]), (shape: Box(size: (1, 2, 3)), position: (-9, 0, 0), section: ())])"#,
    );
    project.run(&["export", "scene.ron", "-o", "half.glb"]).succeeded();
    let file = std::fs::read(project.path("half.glb")).unwrap();
    let mut player = play_with("(model: \"half.glb\")", &[("half.glb", &file)]);
    assert_close(volume(&mut player), 16.0 * PI / 3.0 + 3.0, 0.003);
    let mut colors = player.frame().batches.into_iter().map(|batch| batch.material.color().0);
    assert!(colors.any(|[red, green, blue, _]| red > 0.99 && (green - 0.647).abs() < 0.01 && blue == 0.0));
}
