//! Where the overlay's shapes lie and what colours they have, by geometry and by CSS's formula.

use std::f64::consts::PI;

use glam::uvec2;
use image::RgbaImage;
use pinwheel::internals::render::{Offscreen, Quality};

use super::{GPU, LIME, RED, SIZE, area, assert_extent, draw, draw_with, extent, offscreen, open};
use crate::support::{Project, color_at, greatest_difference, is_near};

#[test]
fn positions_are_shares_and_other_lengths_are_heights() {
    let cases = [
        ("shape: Rectangle(size: (0.3, 0.2), color: 'red'), position: (0.8, 0.2, 0)", [260, 20, 380, 60]),
        ("shape: Rectangle(size: (0.3, 0.2), color: 'red', radius: 0.03), position: (0.8, 0.2, 0)", [260, 20, 380, 60]),
        ("shape: Rectangle(size: (0.3, 0.2), color: 'red'), position: (0.5, 0.5, 7), rotation: (0, 0, 90)", [180, 40, 220, 160]),
        ("shape: Circle(radius: 0.1, color: 'red'), position: (0.25, 0.75, 0), scale: 2", [60, 110, 140, 190]),
        ("shape: Line(points: [(0.1, 0.2, 0), (0.4, 0.2, 0)], width: 36, color: 'red')", [35, 35, 165, 45]),
        ("shape: Points(positions: [(0.1, 0.2, 0), (0.4, 0.6, 0)], size: 0.1, color: 'red')", [30, 30, 170, 130]),
        ("shape: Tube(points: [(0.1, 0.2, 0), (0.1, 0.6, 0)], radius: 0.05), material: Pbr(color: 'red')", [30, 40, 50, 120]),
        ("shape: Box(size: (0.2, 0.4, 9)), position: (0.5, 0.5, 0), material: Phong(color: 'red')", [180, 60, 220, 140]),
        (
            "shape: Mesh(positions: [(0, 0, 0), (0.2, 0, 0), (0.2, 0.3, 0), (0, 0.3, 0)], indices: [0, 1, 2, 0, 2, 3]),
            position: (0.5, 0.5, 0), material: Unlit(color: 'red')",
            [200, 100, 280, 160],
        ),
        // A quarter turn anticlockwise takes a child from the right of its parent to above it.
        (
            "position: (0.5, 0.5, 0), rotation: (0, 0, 90),
            children: [(shape: Circle(radius: 0.05, color: 'red'), position: (0.1, 0, 0))]",
            [190, 50, 210, 70],
        ),
        (
            "position: (0.5, 0.5, 0),
            children: [(shape: Circle(radius: 0.05, color: 'red'), position: (0, 0.3, 0), repeat: Ring(count: 4, axis: Z))]",
            [130, 30, 270, 170],
        ),
    ];
    let mut offscreen = offscreen();
    for (node, expected) in cases {
        println!("{node}");
        let picture = draw_with(&mut offscreen, &mut open(&format!("background: 'black', overlay: [({node})]")), SIZE);
        assert_extent(&picture, RED, expected);
    }
}

#[test]
fn outlines_and_round_corners_have_their_areas_and_smooth_edges() {
    let shapes = [
        ("Circle(radius: 0.4, LOOK)", PI * 70.0 * 70.0, PI * 80.0 * 80.0),
        ("Rectangle(size: (0.5, 0.5), LOOK)", 180.0 * 80.0, 200.0 * 100.0),
        (
            "Rectangle(size: (0.5, 0.5), radius: 0.2, LOOK)",
            180.0 * 80.0 - (4.0 - PI) * 900.0,
            2e4 - (4.0 - PI) * 1600.0,
        ),
    ];
    for (shape, inner, outer) in shapes {
        let shape = shape.replace("LOOK", "color: 'red', outline: 'lime', outline_width: 0.05");
        let picture = draw(&format!(
            "background: 'black', overlay: [(shape: {shape}, position: (0.5, 0.5, 0), rotation: (0, 0, 10))]"
        ));
        assert!((area(&picture, 0) / inner - 1.0).abs() < 0.005, "{shape}: {}", area(&picture, 0));
        assert!((area(&picture, 1) / (outer - inner) - 1.0).abs() < 0.01, "{shape}: {}", area(&picture, 1));
        assert!(picture.pixels().filter(|pixel| (30..220).contains(&pixel[1])).count() > 300, "{shape} is jagged");
    }
}

#[test]
fn every_kind_of_text_stands_upright_and_turns() {
    let mut extents = Vec::new();
    for kind in ["Label", "Text", "Caption"] {
        let at = if kind == "Caption" { ", at: (0.25, 0.5)" } else { "" };
        let node = format!("shape: {kind}(text: 'T', size: 0.5, color: 'red'{at}), position: (0.25, 0.5, 0)");
        let picture = draw(&format!("background: 'black', overlay: [({node})]"));
        let [left, top, _, bottom] = extent(&picture, RED);
        assert_eq!([top + 3, bottom - 3].map(|y| color_at(&picture, left + 3, y)), [RED, [0; 3]], "{kind}");
        extents.push(extent(&picture, RED));
        if kind != "Caption" {
            let turned = draw(&format!("background: 'black', overlay: [({node}, rotation: (0, 0, 90))]"));
            let [left, top, right, bottom] = extents[0];
            assert_extent(&turned, RED, [top, 200 - right, bottom, 200 - left]);
        }
    }
    assert_eq!(extents, [extents[0]; 3]);
}

const PANELS: &str = "overlay: [
    (shape: Rectangle(size: (0.4, 0.4), color: '#c86432'), position: (0.25, 0.25, 0)),
    (shape: Rectangle(size: (1, 0.2), color: '#2040ff80'), position: (0.5, 0.3, 0), name: 'veil'),
    (shape: Line(points: [(0, 0.9, 0), (1, 0.9, 0)], width: 30, color: '#123456')),
]";

fn veiled(under: [u8; 3]) -> [u8; 3] {
    let alpha = 128.0 / 255.0;
    std::array::from_fn(|at| ([32.0, 64.0, 255.0][at] * alpha + f64::from(under[at]) * (1.0 - alpha)).round() as u8)
}

#[test]
fn colours_are_as_typed_and_blend_as_in_css_whatever_the_scene_does() {
    let project = Project::new(&[("turn.wgsl", "fn shade(in: Pixel) -> vec4f { return in.color.gbra; }")]);
    let settings = [
        "exposure: 1",
        "color_space: Display",
        "tone_mapping: Aces, exposure: 3, fog: (start: 0, end: 1)",
        "bloom: (threshold: 0.1), passes: [(path: \"turn.wgsl\")]",
        "camera: (position: (0, 0, 5), aperture: 0.5)",
    ];
    for (number, settings) in settings.into_iter().enumerate() {
        let panels = PANELS.replace('\'', "\"");
        project.write("scene.ron", format!("Scene(background: \"#80a020\", {settings}, {panels})"));
        let bits = if number % 2 == 0 { "8" } else { "16" };
        let picture = project.render(&["--size", "400x200", "--passes", "2", "--bits", bits]);
        assert_eq!([color_at(&picture, 100, 20), color_at(&picture, 300, 180)], [[200, 100, 50], [0x12, 0x34, 0x56]]);
        for (x, under) in [(100, [200, 100, 50]), (300, color_at(&picture, 300, 120))] {
            let found = color_at(&picture, x, 60);
            assert!(is_near(found, veiled(under), 2), "{settings}: {found:?}, not {:?}", veiled(under));
        }
    }
}

#[test]
fn it_is_kept_with_its_alpha_over_a_transparent_background() {
    let mut offscreen = Offscreen::new(&GPU, Quality { transparent_background: true, ..Quality::default() });
    let picture = draw_with(&mut offscreen, &mut open(PANELS), SIZE);
    assert_eq!([picture[(100, 20)].0, picture[(300, 120)].0], [[200, 100, 50, 255], [0; 4]]);
    assert!(is_near(color_at(&picture, 300, 60), [32, 64, 255], 2) && picture[(300, 60)][3] == 128);
}

#[test]
fn tiles_agree_with_the_whole_and_captions_lie_on_top() {
    let caption = "nodes: [(shape: Box()), (shape: Caption(text: 'I', size: 0.4, at: (0.25, 0.25), color: 'lime'))]";
    for fields in [format!("{PANELS}, {caption}"), caption.to_owned()] {
        let (mut studio, mut offscreen) = (open(&fields), offscreen());
        let whole = draw_with(&mut offscreen, &mut studio, SIZE);
        assert_eq!(color_at(&whole, 100, 50), LIME);
        offscreen.max_texture_side = 200;
        let tiled = draw_with(&mut offscreen, &mut studio, SIZE);
        assert!(whole.iter().zip(tiled.iter()).filter(|(one, other)| one.abs_diff(**other) > 2).count() < 30);
    }
}

#[test]
fn it_changes_nothing_in_the_scene_under_it() {
    let nodes = "nodes: [(shape: Sphere(), position: (0, 0.5, 0)), (shape: Plane(size: (4, 4)), mirror: true)]";
    let overlay = "overlay: [(position: (0.02, 0.04, 0), light: Point(), camera: (), children: [
        (shape: Box(size: (0.04, 0.04, 50)), mirror: false), (shape: Sphere(radius: 30), position: (40, 0, 0))])]";
    let [plain, mut covered] = [nodes.to_owned(), format!("{nodes}, {overlay}")].map(|fields| draw(&fields));
    assert_eq!(color_at(&covered, 8, 8), [255; 3]);
    covered.enumerate_pixels_mut().filter(|(x, y, _)| x.max(y) < &16).for_each(|(x, y, pixel)| *pixel = plain[(x, y)]);
    assert_eq!(greatest_difference(&plain, &covered), 0);
}

/// Red above and lime below.
fn flag(width: u32, height: u32) -> Vec<u8> {
    let picture = RgbaImage::from_fn(width, height, |_, y| {
        if y < height / 2 { [255, 0, 0, 255] } else { [0, 255, 0, 255] }.into()
    });
    let mut file = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

#[test]
fn a_picture_keeps_its_proportions_and_follows_saves_and_scripts() {
    let scene = r#"Scene(background: "black", textures: {"tall": "tall.png"}, scripts: ["main.rhai"],
        overlay: [(name: "logo", shape: Picture(file: "a.png", size: 0.4), position: (0.5, 0.5, 0))])"#;
    let script = r#"fn tick(t) { if t > 0.5 { scene.logo.shape.file = "tall"; scene.logo.shape.size = 0.8; } }"#;
    let mut studio = crate::playing::Studio::with_problems(&[("scene.ron", scene), ("main.rhai", script)]);
    studio.assert_error("a.png");
    let (mut offscreen, mut last) = (offscreen(), [0; 4]);
    let saves =
        [(flag(120, 40), [80, 60, 320, 100]), (flag(80, 40), [120, 60, 280, 100]), (b"half a file".to_vec(), last)];
    for (bytes, expected) in saves {
        studio.player.sources_mut().overlay("tall.png", flag(20, 80));
        studio.player.sources_mut().overlay("a.png", bytes);
        studio.player.reload(&["a.png".into(), "tall.png".into()]);
        studio.player.replay();
        last = if expected == [0; 4] { last } else { expected };
        assert_extent(&draw_with(&mut offscreen, &mut studio, SIZE), RED, last);
    }
    studio.player.seek(1.0);
    assert_extent(&draw_with(&mut offscreen, &mut studio, SIZE), LIME, [180, 100, 220, 180]);
}

#[test]
fn flat_shapes_among_nodes_are_unlit_and_face_z() {
    let mut studio = open(
        "background: 'black', camera: (position: (0, 0, 5), orthographic: 2), nodes: [(material: Phong(color: 'blue'), children: [
            (shape: Rectangle(size: (2, 1), color: 'red', outline: 'lime', outline_width: 0.1), position: (0.5, 0, 0))])]",
    );
    let picture = draw_with(&mut offscreen(), &mut studio, uvec2(400, 200));
    assert_extent(&picture, LIME, [150, 50, 350, 150]);
    assert_extent(&picture, RED, [160, 60, 340, 140]);
    assert_eq!(color_at(&picture, 250, 100), RED);
}

#[test]
fn a_trail_follows_its_node_in_the_overlay() {
    let mut studio = open(
        "background: 'black', overlay: [(trail: (color: 'red', fade: false, width: 36),
            keys: {'position': [(at: 0, value: (0.1, 0.2, 0)), (at: 1, value: (0.4, 0.2, 0))]})]",
    );
    studio.player.seek(1.0);
    assert_extent(&draw_with(&mut offscreen(), &mut studio, SIZE), RED, [35, 35, 165, 45]);
}
