//! `combine`, held to the formulas for volumes.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};
use std::path::Path;

use glam::{DVec3, Vec3, dvec3};
use pinwheel::internals::format::Color;
use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::source::Sources;
use pinwheel::internals::world::Frame;

use crate::playing::Studio;
use crate::support::{Project, center_color, color_at, fuzz_seeds, greatest_difference};

const BLOCK: &str = r#"name: "block", shape: Box(size: (2, 2, 2))"#;
const BORE: &str = r#"name: "bore", shape: Cylinder(radius: 0.5, height: 3, segments: 32), combine: Subtract"#;

/// Every triangle that is drawn, in the world, with its material's colour.
pub(super) fn triangles(frame: &Frame) -> Vec<([DVec3; 3], Color)> {
    let mut all = Vec::new();
    for batch in &frame.batches {
        for (instance, &slot) in batch.slots.iter().enumerate() {
            let (geometry, matrix) = frame.posed(batch, instance);
            let (mesh, color) = (geometry.mesh(0), frame.variations[slot as usize].color);
            let placed = |&corners| mesh.corners(corners).map(|corner| matrix.transform_point3(corner).as_dvec3());
            all.extend(mesh.triangles().iter().map(|it| (placed(it), color.unwrap_or(batch.material.color()))));
        }
    }
    all
}

pub(super) fn volume(player: &mut Player) -> f64 {
    triangles(&player.frame()).iter().map(|([a, b, c], _)| a.dot(b.cross(*c)) / 6.0).sum()
}

fn area(player: &mut Player, is_wanted: impl Fn(Color) -> bool) -> f64 {
    let wanted = triangles(&player.frame()).into_iter().filter(|&(_, color)| is_wanted(color));
    wanted.map(|([a, b, c], _)| (b - a).cross(c - a).length() / 2.0).sum()
}

/// Whether every edge is run as often one way as the other.
pub(super) fn is_sealed(player: &mut Player) -> bool {
    let mut balance = HashMap::<_, i32>::new();
    for (corners, _) in triangles(&player.frame()) {
        let [a, b, c] = corners.map(|corner| (corner + 0.0).to_array().map(f64::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
        }
    }
    balance.values().all(|&runs| runs == 0)
}

#[track_caller]
pub(super) fn assert_close(actual: f64, expected: f64, share: f64) {
    assert!((actual - expected).abs() <= share * expected.abs().max(1e-3), "{actual} is not {expected}");
}

/// The area of the polygon that stands for a circle.
fn disk(radius: f64, segments: f64) -> f64 {
    segments / 2.0 * radius * radius * (TAU / segments).sin()
}

fn block_with(children: &str) -> Studio {
    Studio::of_nodes(&format!("({BLOCK}, children: [{children}])"))
}

fn geometry_ids(player: &mut Player) -> Vec<u64> {
    player.frame().batches.iter().map(|batch| batch.geometry.id).collect()
}

#[test]
fn each_operation_gives_its_volume() {
    for (how, expected) in [("Subtract", 7.0), ("Intersect", 1.0), ("Union", 15.0)] {
        let mut studio = block_with(&format!("(shape: Box(size: (2, 2, 2)), position: (1, 1, 1), combine: {how})"));
        assert_close(volume(&mut studio.player), expected, 1e-6);
        assert!(is_sealed(&mut studio.player), "{how}");
        assert!(matches!(&studio.player.frame().batches[..], [only] if only.geometry.closed));
    }
    assert_close(volume(&mut block_with(&format!("({BORE})")).player), 8.0 - 2.0 * disk(0.5, 32.0), 1e-5);
    let lens = "(shape: Sphere(radius: 1, segments: 128), children: [
        (shape: Sphere(radius: 1, segments: 128), position: (1, 0, 0), combine: Intersect)])";
    assert_close(volume(&mut Studio::of_nodes(lens).player), 5.0 * PI / 12.0, 3e-3);
}

#[test]
fn every_closed_shape_is_parted_into_what_is_inside_and_outside_a_box() {
    for shape in [
        "Box(bevel: 0.2)",
        "Sphere()",
        "Sphere(segments: 7, faceted: true)",
        "Hemisphere()",
        "Cylinder(bevel: 0.1)",
        "Cone()",
        "Torus()",
        "Capsule()",
        "Polyhedron(kind: Dodecahedron)",
        "Arrow()",
        "Lathe(points: [(0, -1), (0.5, -0.5), (0.2, 0.5), (0, 1)])",
        "Tube(points: [(-1, 0, 0), (0, 0.5, 0), (1, 0, 0.5)], curved: true)",
        "Extrusion(points: [(-1, -1), (1, -1), (1, 1), (-1, 1)], holes: [[(-0.3, 0), (0.3, 0), (0, 0.4)]], bevel: 0.1)",
        "Mesh(positions: [(-1, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)], indices: [0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3])",
        r#"Text(text: "Bog8", bevel: 0.01)"#,
        r#"Text(text: "Ag")"#,
    ] {
        let whole = volume(&mut Studio::of_nodes(&format!("(shape: {shape})")).player);
        let halves = ["Subtract", "Intersect"].map(|how| {
            let half =
                format!("(shape: Box(size: (9, 9, 9)), position: (4.53, 0, 0), rotation: (0, 0, 1), combine: {how})");
            let mut studio = Studio::of_nodes(&format!("(shape: {shape}, children: [{half}])"));
            assert!(is_sealed(&mut studio.player), "{shape}");
            volume(&mut studio.player)
        });
        assert!(halves.iter().all(|&half| half > 0.01 * whole), "{shape}: {halves:?}");
        assert_close(halves[0] + halves[1], whole, 1e-4);
        let cavity = format!(
            "(shape: Box(size: (5, 5, 5)), children: [(shape: {shape}, scale: (-1, 1, 1), combine: Subtract)])"
        );
        assert_close(volume(&mut Studio::of_nodes(&cavity).player), 125.0 - whole, 1e-6);
    }
}

#[test]
fn a_tube_that_crosses_itself_cuts_no_place_twice() {
    let tube = "Tube(points: [(-2, 0, 0), (2, 0, 0), (2, 0, 2), (0, 0, 2), (0, 0, -2)], radius: 0.3, segments: 64)";
    let mut studio = block_with(&format!("(shape: {tube}, combine: Subtract)"));
    // Two cylinders share Steinmetz's solid.
    assert_close(8.0 - volume(&mut studio.player), 4.0 * PI * 0.09 - 16.0 / 3.0 * 0.027, 5e-3);
}

#[test]
fn a_flush_cut_leaves_no_skin_whatever_the_numbers() {
    fuzz_seeds(40, |random| {
        let (height, depth) = (f64::from(random.u32(30..300)) / 100.0, f64::from(random.u32(1..29)) / 100.0);
        let turn = ["(0, 0, 0)", "(180, 0, 0)", "(0, 37, 180)"][random.usize(..3)];
        let pocket = |tilt: &str| {
            format!(
                "(name: \"block\", shape: Box(size: (2, {height}, 2)), {tilt} children: [
                (shape: Box(size: (1, {depth}, 1)), position: (0, {}, 0), rotation: {turn}, combine: Subtract)])",
                (height - depth) / 2.0
            )
        };
        // The second is cut where it lies slanted, as an operand of a group.
        let slanted = format!(
            "(children: [(shape: Box(size: (2, {height}, 2)), rotation: (0, 0, 30), combine: Union),
            (rotation: (0, 0, 30), combine: Subtract, children: [
                (shape: Box(size: (1, {depth}, 1)), position: (0, {}, 0))])])",
            (height - depth) / 2.0
        );
        for nodes in [pocket(""), pocket("rotation: (10, 20, 30),"), slanted] {
            let surface = area(&mut Studio::of_nodes(&nodes).player, |_| true);
            assert_close(surface, 8.0 + 8.0 * height + 4.0 * depth, 1e-4);
        }
    });
    let stacked = "(shape: Box(size: (2, 0.3, 2)), position: (0, 1.15, 0), combine: Union)";
    assert_close(area(&mut block_with(stacked).player, |_| true), 8.0 + 8.0 * 2.3, 1e-6);
    let touching =
        r#"(shape: Box(size: (1, 0.3, 1)), position: (0, 1.15, 0), combine: Subtract, material: Phong(color: "red"))"#;
    assert_eq!(area(&mut block_with(touching).player, |color| color == Color::hex(0xff0000)), 0.0);
}

#[test]
fn operands_nest_repeat_and_come_from_prefabs() {
    let sleeve = "(shape: Box(size: (1, 3, 1)), combine: Subtract, children: [
        (shape: Box(size: (0.5, 4, 0.5)), combine: Subtract)])";
    assert_close(volume(&mut block_with(sleeve).player), 8.0 - 2.0 * 0.75, 1e-6);
    let refilled = "(shape: Box(size: (1, 3, 1)), combine: Subtract), (shape: Box(size: (1, 1, 1)), combine: Union)";
    assert_close(volume(&mut block_with(refilled).player), 7.0, 1e-6);

    let mut flanges = Studio::new(&[(
        "scene.ron",
        r#"Scene(
            prefabs: {
                "holes": (children: [(shape: Cylinder(radius: 0.1, height: 3, segments: 16), position: (0.7, 0, 0), repeat: Ring(count: 6))]),
                "flange": (shape: Box(size: (2, 2, 2)), children: [(prefab: "holes", combine: Subtract)]),
            },
            nodes: [(prefab: "flange", position: (5, 0, 0), repeat: Ring(count: 7))],
        )"#,
    )]);
    assert_close(volume(&mut flanges.player), 7.0 * (8.0 - 12.0 * disk(0.1, 16.0)), 1e-5);
    assert!(matches!(&flanges.player.frame().batches[..], [shared] if shared.slots.len() == 7));
}

#[test]
fn a_group_is_cut_part_by_part_and_other_children_are_left_alone() {
    let knife = "(shape: Box(size: (9, 9, 9)), position: (0, 4.5, 0), combine: Subtract)";
    let parts = r#"(shape: Box(), material: Phong(color: "red")), (shape: Label(text: "")),
        (position: (2, 0, 0), children: [(shape: Box(), scale: 2, rotation: (0, 45, 0))])"#;
    let mut group = Studio::of_nodes(&format!("(children: [{parts}, {knife}])"));
    assert_close(volume(&mut group.player), 4.5, 1e-5);
    assert_close(area(&mut group.player, |color| color == Color::hex(0xff0000)), 4.0, 1e-5);
    assert_close(volume(&mut block_with(&format!("(shape: Box(), position: (3, 0, 0)), {knife}")).player), 5.0, 1e-5);
}

#[test]
fn cut_faces_take_the_cutters_material_or_else_the_parents() {
    let (red, blue, side) = (Color::hex(0xff0000), Color::hex(0x0000ff), 64.0 * (PI / 32.0).sin());
    let scene = |material: &str| {
        format!(r#"Scene(nodes: [({BLOCK}, material: Phong(color: "blue"), children: [({BORE}, {material})])])"#)
    };
    let mut studio = Studio::new(&[("scene.ron", &scene(r#"material: Pbr(color: "red")"#))]);
    assert_close(area(&mut studio.player, |color| color == red), side, 1e-5);
    assert_close(area(&mut studio.player, |color| color == blue), 24.0 - 2.0 * disk(0.5, 32.0), 1e-5);
    assert!(is_sealed(&mut studio.player));
    studio.write("scene.ron", &scene(""));
    studio.player.resume();
    assert_eq!(area(&mut studio.player, |color| color != blue), 0.0);

    let script = r#"fn tick(t, dt) { if t > 1 { scene["bore"].color = "red"; } }"#;
    let mut studio = Studio::scripted(&format!("nodes: [({BLOCK}, children: [({BORE})])]"), script);
    assert_eq!(area(&mut studio.player, |color| color == red), 0.0);
    studio.player.seek(1.5);
    assert_close(area(&mut studio.player, |color| color == red), side, 1e-5);
}

#[test]
fn a_section_caps_the_whole_solid_in_its_own_material_as_it_fades_in() {
    let mut studio = Studio::of_nodes(&format!(
        r#"({BLOCK}, section: (normal: (0, 1, 0)), material: Phong(color: "blue"),
        keys: {{"opacity": [(at: 0, value: 0), (at: 1, value: 1)]}}, children: [
            (shape: Box(size: (1, 30, 30)), position: (1, 0, 0), combine: Subtract, material: Pbr(color: "red"))])"#
    ));
    assert_eq!(volume(&mut studio.player), 0.0);
    studio.player.seek(1.0);
    assert_close(volume(&mut studio.player), 3.0, 1e-5);
    assert_close(area(&mut studio.player, |color| color == Color::hex(0xff0000)), 2.0, 1e-5);
    assert_close(area(&mut studio.player, |color| color == Color::hex(0x0000ff)), 11.0, 1e-5);
}

#[test]
fn smooth_faces_stay_smooth_and_textures_stay_in_place() {
    let mut studio = block_with("(shape: Sphere(radius: 0.8), position: (0, 0, 1), combine: Subtract)");
    let frame = studio.player.frame();
    let (mesh, mut seen) = (frame.batches[0].geometry.mesh(0), [0, 0]);
    for ((&position, &normal), uv) in mesh.positions.iter().zip(&mesh.normals).zip(&mesh.uvs) {
        if normal == Vec3::Z && position.z == 1.0 {
            assert!(uv.abs_diff_eq(glam::vec2(1.0 + position.x, 1.0 - position.y) / 2.0, 1e-5), "{uv} at {position}");
            seen[0] += 1;
        } else if position.distance(Vec3::Z) < 0.81 {
            assert!(normal.dot((Vec3::Z - position).normalize()) > 0.9999, "{normal} at {position}");
            seen[1] += 1;
        }
    }
    assert!(seen.iter().all(|&count| count > 30), "{seen:?}");
}

#[test]
fn a_cut_is_redone_only_when_an_operand_changes_or_moves_against_its_parent() {
    let keys = r#"keys: {"position.x": [(at: 1, value: 0), (at: 2, value: 1)], "visible": [(at: 0, value: true), (at: 5, value: false)],
        "shape.radius": [(at: 3, value: 0.5), (at: 4, value: 0.25)]}"#;
    let fields =
        format!(r#"nodes: [({BLOCK}, children: [({BORE}, material: Pbr(), {keys})]), (name: "lamp", light: Point())]"#);
    let mut studio = Studio::scripted(&fields, r#"fn tick(t, dt) { scene["block"].rotation.y = 50 * t; }"#);
    let first = geometry_ids(&mut studio.player);
    studio.player.seek(0.5);
    assert_eq!(geometry_ids(&mut studio.player), first);
    studio.save("scene.ron", "light: Point())", "light: Point()), (light: Point())");
    assert_eq!(geometry_ids(&mut studio.player), first);

    let (whole, thin) = (2.0 * disk(0.5, 32.0), 2.0 * disk(0.25, 32.0));
    for (time, removed) in [(2.5, whole / 2.0), (4.5, thin / 2.0), (5.5, 0.0), (0.7, whole), (2.5, whole / 2.0)] {
        studio.player.seek(time);
        assert_close(volume(&mut studio.player), 8.0 - removed, 1e-5);
    }
    let mut cold = studio.reopened();
    cold.player.seek(2.5);
    assert_eq!(triangles(&cold.player.frame()), triangles(&studio.player.frame()));
    let (one, next) = (studio.player.frame(), studio.player.frame());
    assert!(one.matrices.is_same(&next.matrices) && one.variations.is_same(&next.variations));
}

#[test]
fn a_replay_that_draws_nothing_cuts_nothing() {
    let script = r#"fn tick(t, dt) { scene["bore"].position.x = t / 10; }"#;
    let mut studio = Studio::scripted(&format!("nodes: [({BLOCK}, children: [({BORE})])]"), script);
    let first = geometry_ids(&mut studio.player);
    studio.player.seek(5.0);
    studio.player.seek(0.0);
    // A few other cuts would have pushed the first one out of the cache.
    assert_eq!(geometry_ids(&mut studio.player), first);
}

#[test]
fn scripts_add_switch_and_shrink_operands() {
    let fields = format!(r#"prefabs: {{"bite": (shape: Box())}}, nodes: [({BLOCK})]"#);
    let script = r#"let bite = scene["block"].add("bite", #{ position: vec3(1, 0, 0) });
        fn tick(t, dt) {
            bite.combine = if t < 1 { () } else if t < 2 { "Subtract" } else if t < 3 { "Union" } else { "Intersect" };
            if t > 4 { bite.scale = 0; }
        }"#;
    let mut studio = Studio::scripted(&fields, script);
    for (time, expected) in [(0.5, 9.0), (1.5, 7.5), (2.5, 8.5), (3.5, 0.5), (4.5, 0.0), (0.5, 9.0)] {
        studio.player.seek(time);
        assert_close(volume(&mut studio.player), expected, 1e-6);
        studio.assert_clean();
    }
}

#[test]
fn rays_and_bounds_see_the_result() {
    let lid = "(shape: Box(size: (3, 1, 3)), position: (0, 1, 0), combine: Subtract, material: Pbr())";
    let studio = block_with(&format!("({BORE}), {lid}"));
    let (world, block) = (studio.player.world(), studio.node("block"));
    assert_eq!(world.pick(dvec3(0.1, 5.0, 0.0), Vec3::NEG_Y), None);
    assert!(matches!(world.hits(dvec3(0.8, 5.0, 0.1), Vec3::NEG_Y)[..], [(node, 4.5)] if node == block));
    for bounds in [world.bounds(None), world.bounds(Some(block))] {
        assert_eq!((bounds.measured.min, bounds.measured.max), (Vec3::NEG_ONE, Vec3::ONE.with_y(0.5)));
    }
}

/// A cube from -1 to 1, whose top and bottom are a part apart from its sides.
const CUBE: &str = "mtllib cube.mtl
v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1
usemtl sides\nf 1 4 3 2\nf 5 6 7 8\nf 1 5 8 4\nf 2 3 7 6\nusemtl ends\nf 1 2 6 5\nf 4 8 7 3\n";

fn with_cube(nodes: &str, cube: &str) -> Studio {
    let materials = "newmtl sides\nKd 1 0 0\nnewmtl ends\nKd 0 0 1\n";
    let scene = format!("Scene(nodes: [\n{nodes}])");
    Studio::with_problems(&[("scene.ron", &scene), ("cube.obj", cube), ("cube.mtl", materials)])
}

#[test]
fn a_model_is_cut_and_cuts_with_all_its_materials() {
    let mut cut = with_cube(&format!(r#"(model: "cube.obj", children: [({BORE})])"#), CUBE);
    cut.assert_clean();
    assert_close(volume(&mut cut.player), 8.0 - 2.0 * disk(0.5, 32.0), 1e-5);
    assert_close(area(&mut cut.player, |color| color == Color::hex(0x0000ff)), 8.0 - 2.0 * disk(0.5, 32.0), 1e-5);
    let cutter = format!(r#"({BLOCK}, children: [(model: "cube.obj", position: (1, 1, 1), combine: Subtract)])"#);
    let backwards = |line: &str| match line.strip_prefix("f ") {
        Some(corners) => format!("f {}\n", String::from_iter(corners.chars().rev())),
        None => format!("{line}\n"),
    };
    for cube in [CUBE.to_owned(), CUBE.lines().map(backwards).collect()] {
        let mut cutting = with_cube(&cutter, &cube);
        cutting.assert_clean();
        assert_close(volume(&mut cutting.player), 7.0, 1e-6);
        assert_close(area(&mut cutting.player, |color| color == Color::hex(0xff0000)), 2.0, 1e-6);
    }
    let open = with_cube(&cutter, &CUBE.replace("f 4 8 7 3\n", ""));
    open.assert_error("is not a closed solid");
    open.assert_error("scene.ron:2:");
}

#[test]
fn an_open_operand_is_named_once_and_its_save_changes_nothing() {
    let scene = format!("Scene(nodes: [({BLOCK}, children: [\n\n({BORE}, repeat: Line(count: 3))])])");
    for (old, new, name, line) in [
        ("segments: 32", "capped: false", "`block/bore[0]`", 3),
        ("Cylinder(radius: 0.5, height: 3, segments: 32)", "Line(), visible: false", "`block/bore[0]`", 3),
        ("Box(size: (2, 2, 2))", "Plane()", "`block`", 1),
    ] {
        let mut studio = Studio::new(&[("scene.ron", &scene)]);
        let before = volume(&mut studio.player);
        studio.save("scene.ron", old, new);
        for studio in [&studio, &studio.reopened()] {
            studio.assert_error(&format!("{name} is not a closed solid"));
            studio.assert_error(&format!("scene.ron:{line}:"));
            assert_eq!(studio.errors().len(), 1, "{:#?}", studio.errors());
        }
        assert_eq!(volume(&mut studio.player), before);
    }
    let orphan = Studio::with_problems(&[("scene.ron", &format!("Scene(nodes: [({BORE})])"))]);
    orphan.assert_error("`bore` has no parent");

    let script = r#"fn tick(t, dt) { scene["bore"].shape.capped = t < 1; }"#;
    let mut studio = Studio::scripted(&format!("nodes: [({BLOCK}, children: [({BORE})])]"), script);
    studio.player.seek(2.0);
    studio.assert_error("`block/bore` is not a closed solid");
}

#[test]
fn limits_of_size_and_nesting_are_refused() {
    let nested = (0..17).fold(String::new(), |inner, _| format!("(shape: Box(), combine: Union, children: [{inner}])"));
    for (children, limit) in [
        ("(shape: Box(), combine: Subtract, repeat: Line(count: 20000))", "1024 operands"),
        ("(shape: Sphere(segments: 512), combine: Subtract, repeat: Line(count: 9))", "1000000 triangles"),
        (&nested, "over 16 combined solids"),
    ] {
        let studio =
            Studio::with_problems(&[("scene.ron", &format!("Scene(nodes: [({BLOCK}, children: [{children}])])"))]);
        studio.assert_error(limit);
        assert_eq!(studio.errors().len(), 1);
    }
}

#[test]
fn pictures_shadows_and_gltf_have_the_hole() {
    let scene = |cutter: &str| {
        format!(
            r#"Scene(camera: (position: (0, 9, 0.001), look_at: (0, 0, 0), orthographic: 4), nodes: [
                (light: Directional(shadows: true), rotation: (-90, 0, 0)),
                (shape: Plane(size: (9, 9)), position: (0, -2, 0), material: Phong(color: "lime")),
                ({BLOCK}, material: Phong(color: "blue"), children: [({BORE}, {cutter})])])"#
        )
    };
    let project = Project::with_scene(&scene(r#"material: Pbr(color: "red")"#));
    let picture = project.render(&["--size", "120x120"]);
    assert!(center_color(&picture)[1] > 200 && color_at(&picture, 82, 60)[2] > 200, "{:?}", center_color(&picture));
    assert_eq!(greatest_difference(&picture, &project.render(&["--size", "120x120"])), 0);

    project.run(&["export", "scene.ron", "-o", "cut.glb"]).succeeded();
    let mut exported = Player::open(Sources::default(), Path::new(&project.path("cut.glb")), &Options::default());
    // The floor adds the pyramid between it and the origin, which faces inwards.
    assert_close(volume(&mut exported), 8.0 - 2.0 * disk(0.5, 32.0) - 54.0, 1e-5);
    assert_close(area(&mut exported, |color| color.0[0] > 0.99 && color.0[1] < 0.01), 64.0 * (PI / 32.0).sin(), 1e-5);
}
