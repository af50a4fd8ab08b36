//! Shapes and materials that scripts rewrite: when they are built, and what is shared.

use std::sync::Arc;

use glam::dvec3;
use pinwheel::internals::format::{Color, FieldPath, FieldValue, Shape};
use pinwheel::internals::world::{Frame, Part, Target, World};

use super::Studio;

fn frame(world: &World) -> Frame {
    world.frame(0.0, &Arc::default())
}

#[test]
fn a_seek_builds_nothing() {
    let fields = r#"camera: (position: (0, 0, 9)), nodes: [(name: "label", shape: Label()), (name: "line", shape: Line()),
        (name: "ring", shape: Disk()), (name: "pipe", shape: Tube()), (name: "land", shape: HeightField(subdivisions: 4))]"#;
    let script = r#"fn tick(t) {
        scene["label"].text = `${t}`;
        scene["label"].material.color = rgb(t / 9, 0, 0);
        scene["line"].shape.points = column([vec3(), vec3(t + 1)]);
        scene["ring"].shape.inner_radius = 0.01 + t / 9;
        scene["pipe"].shape = #{ Tube: #{ radius: t + 1 } };
        scene["land"].shape.heights = [[0, t], [1, 2]];
        scene["land"].height_at(0, 0);
    }"#;
    let mut studio = Studio::scripted(fields, script);
    let built = |studio: &Studio| {
        let drawing = |name| studio.player.world().content(studio.node(name)).drawing.clone().unwrap();
        ["label", "line", "ring", "pipe", "land"].map(|name| drawing(name).is_built())
    };
    for time in [0.5, 2.0, 1.0] {
        studio.player.seek(time);
        studio.assert_clean();
        assert_eq!(built(&studio), [false; 5]);
    }
    assert_eq!(studio.player.frame().batches.len(), 5);
    assert_eq!(built(&studio), [true; 5]);
}

#[test]
fn rewritten_shapes_that_are_alike_share_a_draw() {
    let fields = r#"nodes: [(name: "ball", shape: Sphere(), repeat: Line(count: 3)), (shape: Sphere()),
        (name: "tag", shape: Label(), repeat: Line(count: 3))]"#;
    let script = r#"for i in 0..3 { scene[`ball[${i}]`].shape.radius = i + 1; scene[`tag[${i}]`].text = "hit"; }"#;
    let frame = Studio::scripted(fields, script).player.frame();
    assert_eq!(Vec::from_iter(frame.batches.iter().map(|batch| batch.slots.len())), [4, 3]);
}

#[test]
fn a_shape_that_is_no_longer_drawn_is_freed() {
    let studio = Studio::of_nodes(r#"(name: "a", shape: Label())"#);
    let (mut world, shape) = (studio.player.world().clone(), Target::Node(studio.node("a"), Part::Shape));
    let geometries = ["one", "two", "three"].map(|text| {
        world.write_field(shape, &FieldPath::new(&["text"]), FieldValue::Text(text)).unwrap();
        Arc::downgrade(&frame(&world).batches[0].geometry)
    });
    assert_eq!(geometries.map(|geometry| geometry.strong_count() > 0), [false, false, true]);
}

#[test]
fn large_shapes_that_are_rewritten_each_tick_do_not_pile_up() {
    let fields = r#"nodes: [(name: "land", shape: HeightField(subdivisions: 16)), (name: "floor", shape: Plane())],
        prefabs: {"hill": (args: {"height": 1}, shape: HeightField(subdivisions: 160, octaves: 1, height: Arg("height")))}"#;
    let script = r#"let hill = scene.add("hill");
        fn tick(t) {
            scene["land"].shape.height = 1 + t;
            scene["floor"].shape.subdivisions = 160 + (t * 6).round().to_int();
            if (t * 60).round() % 10 == 0 { hill.remove(); hill = scene.add("hill", #{ args: #{ height: 2 + t } }); }
        }"#;
    let mut studio = Studio::scripted(fields, script);
    let (mut checkpoints, mut drawn) = (Vec::new(), Vec::new());
    for step in 0..24 {
        studio.player.seek(f64::from(step) / 6.0);
        drawn.push(Vec::from_iter(studio.player.frame().batches.iter().map(|batch| Arc::downgrade(&batch.geometry))));
        checkpoints.push(studio.player.world().content(studio.node("land")).drawing.clone().unwrap());
    }
    studio.assert_clean();
    let alive = |batch: usize| drawn.iter().filter(|meshes| meshes[batch].strong_count() > 0).count();
    assert!(alive(0) <= 2 && alive(1) < 12 && alive(2) < 12, "{:?}", [0, 1, 2].map(alive));
    let [first, later] = [0, 6].map(|step| checkpoints[step].geometry().bounds.max.y);
    assert!((later - 2.0 * first).abs() < 1e-5, "an old shape is built again when it is needed");
}

#[test]
fn writing_one_list_of_a_mesh_leaves_the_others_alone() {
    let studio = Studio::of_nodes(r#"(name: "a", shape: Mesh(positions: [(0, 0, 0), (1, 0, 0), (0, 1, 0)]))"#);
    let (before, node) = (studio.player.world(), studio.node("a"));
    let (mut world, first) = (before.clone(), frame(before).batches[0].geometry.id);
    let colors = FieldValue::Colors(&[Color::BLACK; 3]);
    world.write_field(Target::Node(node, Part::Shape), &FieldPath::new(&["colors"]), colors).unwrap();
    let [old, new] =
        [before, &world].map(|world| match world.content(node).drawing.as_ref().unwrap().shape.as_deref() {
            Some(Shape::Mesh(mesh)) => mesh.positions.as_ptr(),
            _ => panic!("a mesh"),
        });
    assert_eq!(old, new);
    let inheritance = frame(&world).batches[0].geometry.inheritance.unwrap();
    assert_eq!(
        (inheritance.from, inheritance.streams, inheritance.indices),
        (first, [true, true, true, true, false, true], true)
    );
}

#[test]
fn batches_that_are_patched_equal_those_grouped_afresh() {
    let nodes = r#"(name: "n", shape: Sphere(), repeat: Line(count: 3)),
        (name: "m", shape: Label(), material: Unlit(), repeat: Line(count: 2)),
        (name: "top", shape: Box(), material: Phong(), children: [(name: "low", shape: Cone())]),
        (name: "hidden", shape: Sphere(), visible: false)"#;
    let [studio, other] = [(); 2].map(|()| Studio::of_nodes(nodes));
    let (mut patched, mut afresh) = (studio.player.world().clone(), other.player.world().clone());
    let nodes = Vec::from_iter(patched.nodes());
    let describe = |frame: Frame| {
        let batches =
            frame.batches.iter().map(|batch| (batch.slots.clone(), batch.material.clone(), batch.geometry.bounds));
        (Vec::from_iter(batches), Vec::from_iter(frame.variations.iter().copied()))
    };
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let (node, number) = (nodes[random.usize(..nodes.len())], f64::from(random.u8(1..3)));
        let (part, name, value) = [
            (Part::Shape, "radius", FieldValue::Number(number)),
            (Part::Shape, "segments", FieldValue::Number(64.0 / number)),
            (Part::Shape, "text", FieldValue::Text(["a", "b"][random.usize(..2)])),
            (Part::Material, "color", FieldValue::Vector(dvec3(1.0, 1.0, 1.0 / number))),
            (Part::Material, "cutoff", FieldValue::Number(0.5 / number)),
        ][random.usize(..5)];
        let color = (random.u8(..5) == 0).then_some(Color::BLACK);
        for world in [&mut patched, &mut afresh] {
            world.write_field(Target::Node(node, part), &FieldPath::new(&[name]), value).ok();
            world.set_color(node, color);
        }
        // Any write to what is visible regroups everything.
        let is_visible = afresh.is_visible(node);
        afresh.set_visible(node, !is_visible);
        afresh.set_visible(node, is_visible);
        assert_eq!(describe(frame(&patched)), describe(frame(&afresh)));
    }
}
