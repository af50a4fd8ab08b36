//! What saves time changes no picture: caches, culling, levels of detail and tiles.

use pinwheel::internals::render::Quality;

use super::*;
use crate::support::greatest_difference;

/// One of nearly everything, in motion.
pub const BUSY: &str = "
    camera: (position: (3, 3, 6)), sky: Daylight(), fog: (end: 40), scripts: [\"a.rhai\"],
    nodes: [
        (name: \"sun\", light: Directional(shadows: true), rotation: (-50, 20, 0)),
        (light: Point(range: 3, color: \"orange\"), position: (1, 1, 1)),
        (shape: Plane(size: (60, 60))),
        (name: \"ball\", shape: Sphere(radius: 0.2), position: (0, 0.3, 0), repeat: Grid(count: (15, 1, 15))),
        (shape: Torus(), position: (0, 1.5, 0), rotation: (50, 0, 0), material: Phong(color: \"#20a0ff90\")),
        (shape: Caption()),
    ]";
pub const MOTION: &[u8] = b"fn tick(t, dt) {
    scene[\"sun\"].rotation.y = 40 * t;
    scene[\"ball[112]\"].position.y = 0.3 + t;
    scene[\"ball[113]\"].visible = t < 0.4;
    if t > 0.6 { scene[\"ball[114]\"].color = \"red\"; }
}";

#[test]
fn a_frame_is_the_same_bytes_whatever_was_drawn_before() {
    let mut easel = Easel::new(BUSY, &[("a.rhai", MOTION)]);
    for time in [0.0, 1.0, 0.5, 0.25, 0.75] {
        easel.player.seek(time);
        let fresh = Offscreen::new(&GPU, UNSMOOTHED).picture(&easel.player.frame(), SIZE).unwrap();
        assert_eq!(greatest_difference(&easel.picture(), &fresh), 0, "at {time}");
    }
}

#[test]
fn a_mesh_that_keeps_some_of_its_buffers_equals_one_sent_whole() {
    let scene = r#"camera: (position: (0, 0, 4)), scripts: ["a.rhai"],
        nodes: [(name: "a", shape: Mesh(positions: [(0, 0, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 1)], indices: [0, 1, 2]))]"#;
    let script = br#"fn tick(t) {
        let shape = scene["a"].shape;
        if t == 0.25 { shape.colors = ["red", "blue", "lime", "red"]; }
        if t == 0.5 { shape.positions = [vec3(), vec3(2, 0, 0), vec3(0, 1, -1), vec3(-1, 0, 1)]; }
        if t == 0.75 { shape.indices = [0, 1, 2, 0, 2, 3]; }
        if t == 1 { shape.colors = []; }
    }"#;
    let mut easel = Easel::new(scene, &[("a.rhai", script)]);
    for time in [0.0, 0.25, 0.5, 0.75, 1.0] {
        easel.player.seek(time);
        let fresh = Offscreen::new(&GPU, UNSMOOTHED).picture(&easel.player.frame(), SIZE).unwrap();
        assert_eq!(greatest_difference(&easel.picture(), &fresh), 0, "at {time}");
    }
}

#[test]
fn shadow_maps_that_are_only_patched_equal_those_drawn_whole() {
    let still_sun = String::from_utf8_lossy(MOTION).replace("40 * t", "40");
    let mut easel =
        Easel::new(&BUSY.replace("range: 3", "range: 3, shadows: true"), &[("a.rhai", still_sun.as_bytes())]);
    let draw_calls = [0.0, 0.0, 0.1, 0.3, 0.5, 0.7, 0.2].map(|time| {
        easel.player.seek(time);
        let fresh = Offscreen::new(&GPU, UNSMOOTHED).picture(&easel.player.frame(), SIZE).unwrap();
        assert_eq!(greatest_difference(&easel.picture(), &fresh), 0, "at {time}");
        easel.stats().draw_calls
    });
    assert!(draw_calls[1] < draw_calls[2], "{draw_calls:?}");
}

#[test]
fn tiles_join_into_the_whole_picture() {
    let mut easel = Easel::new("", &[("a.rhai", MOTION)]);
    // The glow comes from a smaller drawing, so it is only close.
    for (effects, levels) in [("", 2), (", ambient_occlusion: ()", 2), (", bloom: (threshold: 0.5)", 8)] {
        easel.offscreen.max_texture_side = 256;
        let whole = easel.picture_of(&format!("{BUSY}{effects}"));
        easel.offscreen.max_texture_side = 128;
        let apart = share_apart(&easel.picture(), &whole, levels);
        assert!(apart < 0.003, "{effects}: {apart}");
    }
}

#[test]
fn only_what_moved_is_sent_again() {
    let nodes = "(name: \"cube\", shape: Box(), repeat: Grid(count: (200, 1, 200), spacing: (2, 0, 2)))";
    let script = b"fn tick(t, dt) { if t > 0.1 { scene[\"cube[20000]\"].position.y = t; } }";
    let mut easel = Easel::new(
        &format!("camera: (position: (0, 900, 300)), scripts: [\"a.rhai\"], nodes: [{nodes}]"),
        &[("a.rhai", script)],
    );
    let sent = [0.0, 0.05, 0.2].map(|time| {
        easel.player.seek(time);
        easel.picture();
        easel.stats().uploaded_bytes / 48
    });
    assert!(sent[0] == 40_000 && sent[1] == 0 && (1..=8192).contains(&sent[2]), "{sent:?}");
    // Three faces of a cube can be seen at most.
    assert_eq!(easel.stats().triangles, if GPU.tuning.splits_by_octant { 6 } else { 12 } * 40_000);
}

#[test]
fn culling_drops_only_what_cannot_be_seen() {
    let mut rng = fastrand::Rng::with_seed(2);
    let nodes: String = (0..600)
        .map(|index| {
            let [x, y, z, turn, tilt, stretch] = [(); 6].map(|()| 20.0 * rng.f32() - 10.0);
            let shape = ["Box()", "Cone(segments: 7)"][index % 2];
            format!("(scale: (1, 1, 1.5), children: [(shape: {shape}, position: ({x}, {y}, {z}), rotation: ({}, {}, 0), scale: ({}, 1, 1))]),", 18.0 * tilt, 18.0 * turn, stretch / 4.0)
        })
        .collect();
    // A shader that displaces is drawn whole, wherever it is.
    let shade = "fn shade(in: Fragment) -> vec4f { return vec4f(in.normal * 0.5 + 0.5, 1); }";
    let whole = format!("fn displace(in: Vertex) -> Vertex {{ return in; }} {shade}");
    let mut easel = Easel::new("", &[("culled.wgsl", shade.as_bytes()), ("whole.wgsl", whole.as_bytes())]);
    for lens in ["fov: 60", "orthographic: 8, near: 1"] {
        let [(culled, fewer), (whole, all)] = ["culled", "whole"].map(|shader| {
            let camera = format!("camera: (position: (1, 2, 6), {lens})");
            (
                easel.picture_of(&format!(
                    "{camera}, nodes: [(material: Shader(path: \"{shader}.wgsl\"), children: [{nodes}])]"
                )),
                easel.stats(),
            )
        });
        assert!(share_apart(&culled, &whole, 1) < 0.001);
        assert!(all.instances == 600 && fewer.instances < 300 && fewer.triangles < all.triangles / 2, "{fewer:?}");
    }
}

#[test]
fn levels_of_detail_keep_the_picture_with_far_fewer_triangles() {
    let row = |shape, x| {
        format!(
            "(shape: {shape}, position: ({x}, 0, 0), rotation: (30, 0, 20), repeat: Line(count: 40, step: (0, 0, -3))),"
        )
    };
    let nodes = [row("Sphere()", -3), row("Torus()", -1), row("Cylinder()", 1), row("Capsule()", 3)].concat();
    let [(coarse, few), (full, many)] = [false, true].map(|full_detail| {
        let mut easel = Easel::new(&format!("camera: (position: (0, 3, 8)), nodes: [{nodes}]"), &[])
            .with_quality(Quality { full_detail, ..UNSMOOTHED });
        easel.size = UVec2::new(640, 360);
        (easel.picture(), easel.stats().triangles)
    });
    assert!(share_apart(&coarse, &full, 24) < 0.005 && few < many / 5, "{few} of {many}");
}

#[test]
fn caches_stay_level_over_many_saves() {
    let mut easel = Easel::new("", &[]);
    easel.size = UVec2::splat(4);
    let mut counts = Vec::new();
    for save in 0..150 {
        easel.save("a.png", png(2, 2, |_, _| [save, 0, 0, 255]));
        // Only the comment changes, so that the driver has nothing new to compile.
        easel.save("a.wgsl", format!("// {save}\nfn shade(in: Fragment) -> vec4f {{ return in.color; }}"));
        let material = format!("Shader(path: \"a.wgsl\", texture: \"a.png\", uniforms: {{\"gain\": {save}}})");
        let picture = easel.picture_of(&format!(
            "{FLAT_CAMERA}, nodes: [(shape: Sphere(radius: 3, segments: {}), material: {material})]",
            9 + save
        ));
        assert_color(&picture, (2, 2), [save, 0, 0], 0);
        let Stats { meshes, textures, materials, pipelines, .. } = easel.stats();
        counts.push(meshes + textures + materials + pipelines);
    }
    assert!(counts.iter().all(|&count| count <= 8), "{counts:?}");
}

#[test]
fn a_lost_device_is_replaced() {
    let gpu = Gpu::headless().unwrap();
    let mut easel = Easel::new("nodes: [(shape: Torus())]", &[]);
    easel.offscreen = Offscreen::new(&gpu, UNSMOOTHED);
    let before = easel.picture();
    gpu.device.destroy();
    assert_eq!(greatest_difference(&easel.picture(), &before), 0);
    assert!(gpu.is_lost());
}

/// A renderer that is tuned for software or for a card, whichever this machine has.
fn tuned(spares_pixels: bool, quality: Quality) -> Offscreen {
    let mut gpu = GPU.clone();
    gpu.tuning.spares_pixels = spares_pixels;
    Offscreen::new(&gpu, quality)
}

#[test]
fn sparing_the_background_changes_no_picture() {
    let things = [
        "",
        "(shape: Torus(), position: (1, 0.5, 0), material: Pbr(metallic: 1, roughness: 0.3))",
        r##"(shape: Box(), position: (1, 0, 0), material: Phong(color: "#ff000080")), (shape: Sphere(), position: (1.4, 0, -1))"##,
        "(shape: Sphere(), position: (-1, 0, 0), material: Pbr(transmission: 1)), (shape: Cone(), position: (-1, 0, -2))",
        "(shape: Plane(size: (3, 3)), mirror: true, material: Pbr(metallic: 1, roughness: 0)), (shape: Box(), position: (0, 1, 0))",
    ];
    let settings = [
        "sky: Daylight(), fog: (end: 30), ambient_occlusion: ()",
        r##"background: "#336699""##,
        "sky: Gradient(), bloom: (), tone_mapping: Neutral",
    ];
    let (mut spared, mut plain) = (tuned(true, Quality::default()), tuned(false, Quality::default()));
    let (mut easel, size) = (Easel::new("", &[]), UVec2::new(256, 160));
    for (settings, nodes) in settings.into_iter().flat_map(|settings| things.map(|nodes| (settings, nodes))) {
        easel.save_scene(&format!("camera: (position: (0, 3, 9)), {settings}, nodes: [{nodes}]"));
        let frame = easel.player.frame();
        let [first, second] = [(); 2].map(|()| spared.picture(&frame, size).unwrap());
        assert_eq!(greatest_difference(&first, &second), 0, "{settings}, {nodes}");
        let apart = share_apart(&first, &plain.picture(&frame, size).unwrap(), 2);
        assert!(apart < 0.001, "{apart} of the pixels differ with {settings}, {nodes}");
    }
}

#[test]
fn a_kept_sky_follows_all_that_it_shows() {
    let scene = r#"camera: (position: (0, 1, 5)), sky: Daylight(), scripts: ["a.rhai"],
        nodes: [(name: "sun", light: Directional(), rotation: (-30, 170, 0)), (shape: Plane(size: (90, 90)))]"#;
    let script = br#"fn tick(t) {
        if t >= 1 { scene["sun"].rotation.x = -5; }
        if t >= 2 { scene.camera.position = vec3(3, 0.5, 5); }
        if t >= 3 { scene.exposure = 0.5; }
        if t >= 4 { scene.sky.haze = 0.9; }
    }"#;
    for quality in [UNSMOOTHED, Quality::default()] {
        let (mut easel, mut kept) = (Easel::new(scene, &[("a.rhai", script)]), tuned(true, quality));
        let mut last: Option<RgbaImage> = None;
        for time in 0..5 {
            easel.player.seek(time.into());
            let frame = easel.player.frame();
            let fresh = tuned(true, quality).picture(&frame, SIZE).unwrap();
            for _ in 0..3 {
                assert_eq!(greatest_difference(&kept.picture(&frame, SIZE).unwrap(), &fresh), 0, "at {time}");
            }
            assert!(last.replace(fresh.clone()).is_none_or(|last| greatest_difference(&last, &fresh) > 5), "at {time}");
        }
    }
}

#[test]
fn meshes_that_share_buffers_each_keep_their_shape() {
    // Each bar is a mesh of its own, as high as its number. Some have a stream or a colour that the others lack.
    let height = |number: u32| 20 + number;
    let bar = |number: u32| {
        let (left, right) = (f64::from(2 * number) / 60.0 - 4.0 / 3.0, f64::from(2 * number + 2) / 60.0 - 4.0 / 3.0);
        let top = f64::from(height(number)) / 60.0 - 1.0;
        let colors = if number.is_multiple_of(2) { r#"colors: ["red", "red", "red", "red"]"# } else { "" };
        let corners = format!("({left}, -1, 0), ({right}, -1, 0), ({right}, {top}, 0), ({left}, {top}, 0)");
        format!(
            r#"(name: "bar{number}", material: Unlit(), shape: Mesh(positions: [{corners}], indices: [0, 1, 2, 0, 2, 3], {colors})),"#
        )
    };
    let bars = String::from_iter((0..80).map(bar));
    let script = br#"fn tick(t) { scene["bar7"].color = "blue"; if t > 0 { scene["bar10"].shape.colors = []; } }"#;
    let scene = format!(r#"{FLAT_CAMERA}, background: "black", scripts: ["a.rhai"], nodes: [{bars}]"#);
    let mut easel = Easel::new(&scene, &[("a.rhai", script)]);
    for time in [0.0, 1.0] {
        easel.player.seek(time);
        assert_picture(&easel.picture(), 0, |x, y| match x / 2 {
            number if y < 120 - height(number) => Some([0; 3]),
            7 => Some([0, 0, 255]),
            number if number % 2 == 0 && (number != 10 || time == 0.0) => Some([255, 0, 0]),
            _ => Some([255; 3]),
        });
    }
}
