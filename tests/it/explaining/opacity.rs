//! Fading a subtree, against a mix of the pictures with it and without it.

use glam::{DVec3, Vec3};
use image::RgbaImage;
use pinwheel::internals::render::Quality;

use crate::assets::samples::Gltf;
use crate::rendering::{Easel, FLAT_CAMERA, assert_color, decode, encode, share_apart};
use crate::support::{Project, color_at, greatest_difference};

const CAMERA: &str = "camera: (position: (1.5, 1.5, 4), look_at: (0, 0, 0))";
/// Parts that cross and hide each other, one of them in the same place twice.
const PARTS: &str = r#"(shape: Torus(radius: 0.8, tube_radius: 0.3), rotation: (60, 0, 0)),
    (shape: Box(size: (1, 1, 1))), (shape: Box(size: (1, 1, 1))),
    (shape: Sphere(radius: 0.4), position: (0, 0, -1), material: Phong(color: "red"))"#;
const FLOOR: &str = "(shape: Plane(size: (9, 9)), position: (0, -1, 0), material: Phong(color: \"tan\"))";

fn mixed(without: &RgbaImage, with: &RgbaImage, share: f64) -> RgbaImage {
    let mix = |(&from, &to): (&u8, &u8)| encode(decode(from) + (decode(to) - decode(from)) * share);
    RgbaImage::from_vec(with.width(), with.height(), without.iter().zip(with.iter()).map(mix).collect()).unwrap()
}

/// `scene` has `OPACITY` in it. At most `share` of the pixels may be off by more than `levels`.
#[track_caller]
fn assert_cross_fades(easel: &mut Easel, scene: &str, opacities: &[f64], (levels, share): (u8, f64)) {
    let mut at = |opacity: f64| easel.picture_of(&scene.replace("OPACITY", &opacity.to_string()));
    let (without, with) = (at(0.0), at(1.0));
    assert!(share_apart(&without, &with, 20) > 0.01, "nothing fades in {scene}");
    for &opacity in opacities {
        let apart = share_apart(&at(opacity), &mixed(&without, &with, opacity), levels);
        assert!(apart <= share, "at {opacity}, {apart} of the pixels are off in {scene}");
    }
}

fn smooth_easel(files: &[(&str, &[u8])]) -> Easel {
    Easel::new("", files).with_quality(Quality::default())
}

#[test]
fn a_subtree_fades_as_one_picture_in_every_material() {
    let shader = b"fn shade(in: Fragment) -> vec4f { if in.uv.x < 0.2 { discard; } return vec4f(in.uv, 1.0, 1.0); }
        fn displace(in: Vertex) -> Vertex { var out = in; out.position *= 1.1; return out; }";
    let mut easel = smooth_easel(&[("a.wgsl", shader)]);
    for material in [
        "Phong(color: \"teal\", two_sided: true)",
        "Pbr(color: (1, 0.5, 0, 0.3), alpha: Opaque, metallic: 0.5)",
        "Shader(path: \"a.wgsl\")",
    ] {
        let scene =
            format!("{CAMERA}, nodes: [{FLOOR}, (opacity: OPACITY, material: {material}, children: [{PARTS}])]");
        assert_cross_fades(&mut easel, &scene, &[0.001, 0.4, 0.999], (4, 0.003));
    }
}

#[test]
fn lines_points_text_skins_and_glass_fade() {
    let mut easel = smooth_easel(&[("arm.glb", &Gltf::arm().glb())]);
    for fields in [
        "shape: Line(points: [(-1, 0, 0), (1, 1, 0), (1, 0, 0), (-1, 1, 0)], width: 40)",
        "shape: Points(positions: [(0, 0, 0), (0.2, 0, -0.5)], size: 1)",
        "shape: Label(text: \"Aa\", size: 1, background: \"navy\")",
        "shape: Text(text: \"Aa\", size: 2, depth: 0.5)",
        "model: \"arm.glb\", scale: 2",
        "shape: Sphere(radius: 1), material: Pbr(transmission: 1, color: \"red\")",
        "shape: Sphere(radius: 1), material: Pbr(color: (1, 0, 0, 0.5))",
        "shape: Sphere(radius: 1), material: Unlit(color: (0, 0, 0.6), alpha: Add)",
        "shape: Box(size: (2, 2, 2)), section: (color: \"red\")",
    ] {
        let scene = format!("{CAMERA}, nodes: [{FLOOR}, (opacity: OPACITY, children: [({fields})])]");
        assert_cross_fades(&mut easel, &scene, &[0.002, 0.5, 0.998], (4, 0.004));
    }
}

#[test]
fn captions_and_the_overlay_fade_as_css_does() {
    let mut easel = Easel::new("", &[("a.wgsl", b"fn shade(in: Fragment) -> vec4f { return vec4f(1.0); }")]);
    let caption = "nodes: [(opacity: 0.5, children: [(shape: Caption(text: \"I\", size: 2, at: (0.5, 0.5)))])]";
    let panel = "overlay: [(opacity: 0.5, position: (0.5, 0.5, 0), children: [(shape: Rectangle(), MATERIAL)])]";
    let panels = ["", "material: Shader(path: \"a.wgsl\")"].map(|material| panel.replace("MATERIAL", material));
    for fields in [caption, &panels[0], &panels[1]] {
        let picture = easel.picture_of(&format!("background: \"black\", {fields}"));
        let brightest = picture.pixels().map(|pixel| pixel[0]).max().unwrap();
        assert!(brightest.abs_diff(128) <= 1, "{brightest} in {fields}");
    }
}

#[test]
fn a_trail_and_a_light_fade_with_their_node() {
    let scene = |opacity: f64| {
        let keys = r#"{"position.x": [(at: 0, value: -1), (at: 1, value: 1)]}"#;
        let moving = format!("(trail: (width: 60, fade: false), keys: {keys}, light: Point(intensity: 2))");
        format!("{FLAT_CAMERA}, background: \"black\", nodes: [(opacity: {opacity}, children: [{moving}])]")
    };
    let mut easel = Easel::new(&scene(0.25), &[]);
    easel.player.seek(1.0);
    assert_color(&easel.picture(), (80, 60), [encode(0.25); 3], 1);
    assert_eq!(std::sync::Arc::make_mut(&mut easel.player.frame().lights[0].light).intensity_mut().0, 0.5);
}

#[test]
fn what_is_behind_inside_and_in_front_stays_as_it_is() {
    let mut easel = smooth_easel(&[]);
    for material in ["Phong(color: (1, 0, 0, 0.5))", "Pbr(transmission: 1, thickness: 0, color: \"red\")"] {
        let balls = format!(
            "(shape: Sphere(), material: {material}, position: (-1.3, 0, -1.5), repeat: Line(count: 3, step: (1.3, 0, 1.5)))"
        );
        let scene = format!("{CAMERA}, nodes: [{FLOOR}, {balls}, (opacity: OPACITY, shape: Box(size: (3, 1.5, 1.2)))]");
        assert_cross_fades(&mut easel, &scene, &[0.001, 0.5, 0.999], (5, 0.01));
    }
}

#[test]
fn two_fades_that_cross_show_through_each_other() {
    let mut easel = smooth_easel(&[]);
    for other in [0.1, 0.6] {
        let other = format!(
            "(opacity: {other}, shape: Box(size: (3, 0.8, 0.3)), rotation: (0, 50, 0), material: Phong(color: \"blue\"))"
        );
        let scene = format!("{CAMERA}, nodes: [{FLOOR}, {other}, (opacity: OPACITY, children: [{PARTS}])]");
        assert_cross_fades(&mut easel, &scene, &[0.001, 0.3, 0.999], (5, 0.01));
    }
    let twin = |opacity, color| format!("(opacity: {opacity}, shape: Box(), material: Unlit(color: {color:?})),");
    let twins = [twin(0.5, "red"), twin(0.5, "blue")].concat();
    let picture = easel.picture_of(&format!("{CAMERA}, background: \"black\", nodes: [{twins}]"));
    assert_color(&picture, (80, 60), [encode(0.25), 0, encode(0.5)], 2);
}

#[test]
fn fades_nest() {
    let mut easel = smooth_easel(&[]);
    let scene = |outer: &str, inner: &str| {
        let rod = "shape: Box(size: (3, 0.8, 0.3)), rotation: (0, 50, 0), material: Phong(color: \"blue\")";
        format!("{CAMERA}, nodes: [{FLOOR}, (opacity: {outer}, children: [{PARTS}, (opacity: {inner}, {rod})])]")
    };
    assert_cross_fades(&mut easel, &scene("OPACITY", "0.5"), &[0.001, 0.6, 0.999], (5, 0.02));
    assert_cross_fades(&mut easel, &scene("0.6", "OPACITY"), &[0.001, 0.999], (5, 0.004));
}

#[test]
fn shadows_occlusion_and_reflections_fade() {
    let mut easel = smooth_easel(&[]);
    let faded = format!("(opacity: OPACITY, position: (0, -0.2, 0), children: [{PARTS}])");
    let sun = "(light: Directional(shadows: true), position: (-1, 1, 0), look_at: (0, 0, 0))";
    for fields in [
        format!("nodes: [{FLOOR}, {sun}, {faded}]"),
        format!("ambient: 1, ambient_occlusion: (strength: 1), nodes: [{FLOOR}, {faded}]"),
        format!("nodes: [(shape: Plane(size: (9, 9)), position: (0, -1, 0), mirror: true), {faded}]"),
    ] {
        assert_cross_fades(&mut easel, &format!("{CAMERA}, {fields}"), &[0.001, 0.999], (6, 0.01));
    }

    // The caster is out of the picture, and its shadow fills it.
    let mut light_at = |opacity: f64| {
        let picture = easel.picture_of(&format!(
            r#"{FLAT_CAMERA}, ambient: 0, nodes: [
                (light: Directional(shadows: true), position: (0, 9, 9), look_at: (0, 0, 0)),
                (shape: Plane(size: (4, 4)), rotation: (90, 0, 0)),
                (opacity: {opacity}, shape: Box(size: (5, 5, 0.1)), position: (0, 4, 4), repeat: Line(count: 2, step: (0, 1, 1))),
            ]"#
        ));
        picture.enumerate_pixels().map(|(x, y, _)| decode(color_at(&picture, x, y)[0])).sum::<f64>()
    };
    let lit = light_at(0.0);
    for opacity in [0.1, 0.35, 0.4, 0.9] {
        let share = light_at(opacity) / lit;
        assert!((share - (1.0 - opacity)).abs() < 0.02, "{share} at {opacity}");
    }
}

#[test]
fn a_fade_keeps_its_pipelines_and_batches_and_can_be_revisited() {
    let keys = r#"{"opacity": [(at: 0, value: 1), (at: 1, value: 0)]}"#;
    let sun = "(light: Directional(shadows: true), rotation: (-60, 0, 0))";
    let mut easel = Easel::new(&format!("{CAMERA}, nodes: [{FLOOR}, {sun}, (keys: {keys}, children: [{PARTS}])]"), &[]);
    let mut at = |time: f64| {
        easel.player.seek(time);
        let lists = Vec::from_iter(easel.player.frame().batches.iter().map(|batch| batch.slots.as_ptr()));
        (easel.picture(), easel.stats(), lists)
    };
    // Redrawing a part of a shadow map takes a pipeline that a first frame does without.
    let [_, first, second, gone, again] = [0.1, 0.25, 0.6, 1.0, 0.25].map(&mut at);
    assert_eq!((first.1.pipelines, first.1.materials, &first.2), (second.1.pipelines, second.1.materials, &second.2));
    assert!(greatest_difference(&first.0, &second.0) > 20);
    assert_eq!((gone.1.instances, gone.2.len()), (1, 1));
    assert_eq!(greatest_difference(&first.0, &again.0), 0);
}

#[test]
fn scripts_fade_nodes_and_groups_and_nothing_is_hit_at_0() {
    let script = br#"
        let all = scene.all("dot");
        all.opacity = all.index - 0.5;
        all[2].opacity *= 0.25;
        print(`${all.opacity.sum()} ${scene["top"].opacity}`);
        fn tick(t, dt) { scene["top"].opacity = 1 - t; }"#;
    let scene = r#"scripts: ["a.rhai"], nodes: [(name: "top", opacity: 0.5, children: [
        (name: "dot", shape: Box(), repeat: Line(count: 3, step: (0, 0, -2))),
    ])]"#;
    let mut easel = Easel::new(scene, &[("a.rhai", script)]);
    assert_eq!(easel.problems(), "");
    assert_eq!(easel.player.take_prints().concat(), "0.75 0.5");
    let mut hit_at = |time: f64| {
        easel.player.seek(time);
        easel.player.world().pick(DVec3::Z * 9.0, Vec3::NEG_Z).map(|(node, _)| easel.player.world().path(node))
    };
    assert_eq!([hit_at(0.5), hit_at(2.0)], [Some("top/dot[1]".to_owned()), None]);
}

#[test]
fn gltf_has_the_opacity_as_alpha() {
    let project = Project::with_scene(
        r#"Scene(duration: 1, nodes: [(opacity: 0.5, children: [
            (name: "ball", opacity: 0.5, shape: Sphere(), material: Pbr(color: (1, 0, 0, 0.1), alpha: Opaque)),
            (name: "rising", shape: Box(), keys: {"opacity": [(at: 0, value: 0), (at: 1, value: 1)]}),
            (name: "gone", opacity: 0, shape: Torus()),
        ])])"#,
    );
    let finished = project.run(&["export", "scene.ron", "-o", "a.glb"]).succeeded();
    assert!(
        finished.stderr.contains("changes of `opacity`, other than to and from 0: `#0/rising`"),
        "{}",
        finished.stderr
    );
    let file = gltf::Gltf::from_slice(&std::fs::read(project.path("a.glb")).unwrap()).unwrap();
    let alphas = file.materials().map(|it| (it.pbr_metallic_roughness().base_color_factor()[3], it.alpha_mode()));
    assert_eq!(Vec::from_iter(alphas), [0.25, 0.5].map(|alpha| (alpha, gltf::material::AlphaMode::Blend)));
}
