//! Colours, textures, depth, fog, lines and text.

use glam::{DVec3, dvec3};
use pinwheel::internals::render::{Quality, ViewMode};

use super::*;
use crate::support::center_color;

#[test]
fn unlit_surfaces_and_backgrounds_show_every_level_as_typed() {
    let strip = |level: u8| {
        let x = f64::from(level) - 127.5;
        format!("(shape: Box(), position: ({x}, 0, 0), material: Unlit(color: \"rgb({level}, {}, 77)\")),", 255 - level)
    };
    let nodes: String = (0..=255).map(strip).collect();
    for (space, samples) in [("Linear", 1), ("Linear", 4), ("Display", 4)] {
        let fields = format!(
            "camera: (position: (0, 0, 5), orthographic: 5), background: \"#cfe4f5\", color_space: {space}, nodes: [{nodes}]"
        );
        let mut easel = Easel::new(&fields, &[]).with_quality(Quality { samples, ..UNSMOOTHED });
        easel.size = UVec2::new(256, 5);
        assert_picture(&easel.picture(), 0, |x, y| {
            Some(if y == 2 { [x as u8, 255 - x as u8, 77] } else { [0xcf, 0xe4, 0xf5] })
        });
    }
}

#[test]
fn antialiasing_mixes_light_along_edges() {
    // The edge runs down the middle of column 80.
    let fields = format!(
        "{FLAT_CAMERA}, background: \"black\", nodes: [({WALL}, position: (2.0083333, 0, 0), material: Unlit())]"
    );
    let picture = Easel::new(&fields, &[]).with_quality(Quality::default()).picture();
    [(79, 0.0), (80, 0.5), (81, 1.0)]
        .into_iter()
        .for_each(|(x, light)| assert_color(&picture, (x, 60), [encode(light); 3], 1));
}

#[test]
fn nothing_is_clipped_and_depths_stay_apart_from_millimetres_to_kilometres() {
    let mut easel = Easel::new("", &[]);
    for distance in [0.002, 1.0, 50_000.0] {
        let wall = |color, ahead: f64| {
            format!("({WALL}, scale: {distance}, position: (0, 0, {}), material: Unlit(color: {color:?})),", -ahead)
        };
        let (near, far) = (wall("lime", distance), wall("red", distance * 1.0001));
        for nodes in [format!("{near}{far}"), format!("{far}{near}")] {
            let picture =
                easel.picture_of(&format!("camera: (position: (0, 0, 0), rotation: (0, 10, 0)), nodes: [{nodes}]"));
            assert_picture(&picture, 0, |_, _| Some([0, 255, 0]));
        }
    }
}

#[test]
fn near_and_far_clip_where_they_say() {
    let mut easel = Easel::new("", &[]);
    for lens in ["fov: 45", "orthographic: 2"] {
        for (ahead, is_seen) in [(1.99, false), (2.01, true), (2.99, true), (3.01, false)] {
            let camera = format!("camera: (position: (0, 0, {ahead}), {lens}, near: 2, far: 3)");
            let picture =
                easel.picture_of(&format!("{camera}, background: \"black\", nodes: [({WALL}, material: Unlit())]"));
            assert_eq!(center_color(&picture) == [255; 3], is_seen, "{lens} at {ahead}");
        }
    }
}

#[test]
fn normals_stay_true_under_mirroring_and_shear() {
    let mut easel = Easel::new("", &[]).with_quality(Quality { full_detail: true, ..UNSMOOTHED });
    easel.offscreen.overlays.mode = ViewMode::Normals;
    for mirror in [1, -1] {
        let ball = "(name: \"ball\", shape: Sphere(segments: 256), rotation: (0, 20, 40), scale: (1.4, 0.8, 1))";
        let picture =
            easel.picture_of(&format!("{FLAT_CAMERA}, nodes: [(scale: ({}, 1, 1.2), children: [{ball}])]", 2 * mirror));
        let world = easel.player.world();
        let ball_from_world = world.world_matrix(world.find_one("ball", None).unwrap()).inverse();
        let rays = easel.rays();
        assert_picture(&picture, 2, |x, y| {
            let (origin, way) = rays(x, y);
            let ray = (ball_from_world.transform_point3(origin), ball_from_world.transform_vector3(way).normalize());
            let (point, miss) = hit_ball(ray, DVec3::ZERO, 0.5);
            let normal = (ball_from_world.matrix3.transpose() * point).normalize();
            (miss < 0.95).then(|| (normal * 127.5 + 127.5).to_array().map(|channel| channel.round() as u8))
        });
    }
}

#[test]
fn backs_are_drawn_as_the_material_says() {
    let mut easel = Easel::new("", &[]);
    for (fields, expected) in [("", 1.0), (", lit_back: false", 0.3), (", two_sided: false", 0.0)] {
        let back = format!("(shape: Plane(), rotation: (-90, 0, 0), material: Phong(specular: 0{fields}))");
        let picture =
            easel.picture_of(&format!("{FLAT_CAMERA}, background: \"black\", nodes: [(light: Directional()), {back}]"));
        assert_color(&picture, (80, 60), [encode(expected); 3], 1);
    }
}

#[test]
fn textures_lie_upright_and_tile_wrap_and_shift() {
    const CORNERS: [[Rgb; 2]; 2] = [[[255, 0, 0], [0, 200, 0]], [[0, 0, 130], [90, 90, 90]]];
    let corners = png(2, 2, |x, y| {
        CORNERS[y as usize][x as usize].into_iter().chain([255]).collect::<Vec<_>>().try_into().unwrap()
    });
    let mut easel = Easel::new("", &[("corners.png", &corners)]);
    // Which texel each quarter of the square shows, from the left and from the top.
    let cases = [
        ("", [0, 0, 1, 1], [0, 0, 1, 1]),
        ("tiling: (2, 1)", [0, 1, 0, 1], [0, 0, 1, 1]),
        ("tiling: (2, 2), wrap: Mirror, wrap_v: Clamp", [0, 1, 1, 0], [0, 1, 1, 1]),
        ("offset: (0.25, 0.5)", [0, 1, 1, 0], [1, 1, 0, 0]),
    ];
    for (settings, columns, rows) in cases {
        let material = format!("Unlit(texture: (file: \"corners.png\", filter: Nearest, {settings}))");
        let picture = easel.picture_of(&format!(
            "{FLAT_CAMERA}, nodes: [(shape: Plane(size: (2, 2)), rotation: (90, 0, 0), material: {material})]"
        ));
        assert_picture(&picture, 0, |x, y| {
            (20..140).contains(&x).then(|| CORNERS[rows[y as usize / 30]][columns[(x as usize - 20) / 30]])
        });
    }
}

#[test]
fn a_fine_texture_averages_in_the_scenes_colour_space() {
    let chequer = png(64, 64, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let mut easel = Easel::new("", &[("chequer.png", &chequer)]);
    for (space, grey) in [("Linear", encode(0.5)), ("Display", 128)] {
        let material = "Unlit(texture: (file: \"chequer.png\", tiling: (37, 37)))";
        let picture =
            easel.picture_of(&format!("{FLAT_CAMERA}, color_space: {space}, nodes: [({WALL}, material: {material})]"));
        assert_picture(&picture, 2, |_, _| Some([grey; 3]));
    }
}

#[test]
fn fog_thickens_evenly_with_distance_and_ends_in_the_sky() {
    let ground = "camera: (position: (0, 2, 0), look_at: (0, 1, -5)), nodes: [(shape: Plane(size: (900, 900)), material: Unlit(color: \"red\"))]";
    let mut easel = Easel::new(&format!("{ground}, fog: (color: \"blue\", start: 4, end: 12)"), &[]);
    let rays = easel.rays();
    let distance = |x, y| Some(-2.0 / rays(x, y).1.y).filter(|distance| (0.0..400.0).contains(distance));
    assert_picture(&easel.picture(), 1, |x, y| {
        let share = ((distance(x, y)? - 4.0) / 8.0).clamp(0.0, 1.0);
        Some(encoded(dvec3(1.0 - share, 0.0, share)))
    });
    let sky = easel.picture_of("camera: (position: (0, 2, 0), look_at: (0, 1, -5)), sky: Gradient(bottom: \"green\")");
    let fogged = easel.picture_of(&format!("{ground}, sky: Gradient(bottom: \"green\"), fog: (end: 12)"));
    assert_picture(&fogged, 3, |x, y| (distance(x, y)? > 12.0).then(|| color_at(&sky, x, y)));
}

#[test]
fn a_line_keeps_its_width_at_any_distance_and_past_the_camera() {
    let line = "(shape: Line(points: [(0, -1, 10), (0, -1, -1000)], width: 60))";
    let picture =
        draw(&format!("camera: (position: (0, 0, 0), rotation: (0, 0, 0)), background: \"black\", nodes: [{line}]"));
    assert_picture(&picture, 0, |x, y| (y > 62).then_some(if (75..85).contains(&x) { [255; 3] } else { [0; 3] }));
}

#[test]
fn labels_face_the_camera_and_captions_lie_over_everything() {
    let mut easel = Easel::new("", &[("dark.wgsl", b"fn shade(in: Pixel) -> vec4f { return vec4f(0, 0, 0, 1); }")]);
    let label = "background: \"black\", nodes: [(shape: Label(text: \"Rg\", size: 1, background: \"blue\"))]";
    let [front, side] =
        ["0, 0, 5", "-3, 4, 0"].map(|position| easel.picture_of(&format!("camera: (position: ({position})), {label}")));
    assert!(share_apart(&front, &side, 0) < 0.002);
    assert!(
        [[255; 4], [0, 0, 255, 255]].iter().all(|color| front.pixels().filter(|pixel| pixel.0 == *color).count() > 50)
    );

    let caption = "(shape: Caption(text: \"I\", at: (0.25, 0.75), size: 0.5, color: \"#ff8800\"))";
    for effects in ["exposure: 0.1, fog: (end: 1)", "bloom: (), passes: [(path: \"dark.wgsl\")]"] {
        assert_color(
            &easel.picture_of(&format!("{FLAT_CAMERA}, {effects}, nodes: [{caption}, ({WALL})]")),
            (40, 90),
            [255, 0x88, 0],
            0,
        );
    }
}

#[test]
fn views_for_study_show_edges_uvs_and_an_outline() {
    let square = "(shape: Plane(), rotation: (90, 0, 0), name: \"square\", material: Unlit())";
    let mut easel = Easel::new(&format!("{FLAT_CAMERA}, background: \"black\", nodes: [{square}]"), &[]);
    easel.offscreen.overlays.mode = ViewMode::Wireframe;
    let wires = easel.picture();
    assert_eq!((0..160).filter(|&x| color_at(&wires, x, 45) == [255; 3]).count(), 3, "two sides and the diagonal");

    easel.offscreen.overlays.mode = ViewMode::Uvs;
    assert_color(&easel.picture(), (95, 45), [193, 66, 64], 2);

    easel.offscreen.overlays.mode = ViewMode::Shaded;
    easel.offscreen.overlays.outlined = [easel.player.world().find_one("square", None).unwrap().slot()].into();
    let outlined = easel.picture();
    for (x, expected) in [(45, [0; 3]), (49, encoded(dvec3(1.0, 0.35, 0.02))), (51, [255; 3])] {
        assert_color(&outlined, (x, 60), expected, 1);
    }
}

#[test]
fn a_line_keeps_its_colour_below_a_painted_node() {
    let line = r#"(shape: Line(points: [(-2, 0, 0), (2, 0, 0)], width: 60, color: "lime"))"#;
    let picture = draw(&format!("{FLAT_CAMERA}, nodes: [(material: Pbr(color: \"red\"), children: [{line}])]"));
    assert_color(&picture, (80, 60), [0, 255, 0], 0);
}

#[test]
fn what_is_drawn_first_still_hides_after_a_hundred_thousand_triangles() {
    // The wall and the dust, with its 100,000 triangles, come before the red ball in the order of drawing.
    let wall =
        r#"(shape: Plane(size: (1, 4)), rotation: (90, 0, 0), position: (0, 0, 4), material: Unlit(color: "lime"))"#;
    let dust = "(shape: Box(), scale: 0.001, position: (0, 0.9, 3), repeat: Line(count: 20000, step: (0, 0, 0)))";
    let ball = r#"(shape: Sphere(radius: 1), position: (0, 0, -50), material: Unlit(color: "red"))"#;
    let scene = format!("{FLAT_CAMERA}, background: \"blue\", nodes: [{wall}, {dust}, {ball}]");
    let picture = Easel::new(&scene, &[]).with_quality(Quality::default()).picture();
    for (x, color) in [(80, [0, 255, 0]), (125, [255, 0, 0]), (155, [0, 0, 255])] {
        assert_color(&picture, (x, 60), color, 0);
    }
}

#[test]
fn a_ktx2_texture_looks_the_same_compressed_on_the_device() {
    use pinwheel::internals::render::{Offscreen, Tuning};
    let files: [&[u8]; 2] =
        [include_bytes!("../assets/packed/uastc.ktx2"), include_bytes!("../assets/packed/etc1s.ktx2")];
    for tuning in [Tuning::HARDWARE, Tuning::SOFTWARE] {
        let mut gpu = super::GPU.clone();
        gpu.tuning = tuning;
        for file in files {
            let scene =
                format!("{FLAT_CAMERA}, nodes: [({WALL}, material: Unlit(color: \"gray\", texture: \"a.ktx2\"))]");
            let offscreen = Offscreen::new(&gpu, super::UNSMOOTHED);
            let picture = Easel { offscreen, ..Easel::new(&scene, &[("a.ktx2", file)]) }.picture();
            for (x, expected) in [(20, [128, 0, 0]), (140, [0, 0, 128])] {
                assert!(picture[(x, 60)].0.iter().zip(expected).all(|(own, right)| own.abs_diff(right) < 5));
            }
        }
    }
}
