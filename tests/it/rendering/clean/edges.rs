//! The edges of see-through textures, cut-outs, lines and ambient occlusion.

use glam::UVec2;
use image::RgbaImage;
use pinwheel::internals::render::Quality;

use crate::rendering::{Easel, FLAT_CAMERA, UNSMOOTHED, WALL, assert_picture, decode, encode, png};
use crate::support::color_at;

const SMOOTHED: Quality = Quality { samples: 4, ..UNSMOOTHED };

/// The mean of the linear red.
fn mean_light(picture: &RgbaImage) -> f64 {
    picture.pixels().map(|pixel| decode(pixel[0])).sum::<f64>() / f64::from(picture.width() * picture.height())
}

#[test]
fn the_colours_of_clear_texels_never_show() {
    let spots = png(64, 64, |x, y| if (x / 8 + y / 8) % 2 == 0 { [230, 180, 40, 255] } else { [0, 0, 255, 0] });
    let mut easel = Easel::new("", &[("spots.png", &spots)]);
    for (alpha, tiling) in [("Auto", 0.3), ("Cutout", 0.3), ("Blend", 9.0), ("Cutout", 9.0)] {
        let material = format!(r#"Unlit(texture: (file: "spots.png", tiling: ({tiling}, {tiling})), alpha: {alpha})"#);
        let scene = format!(r##"{FLAT_CAMERA}, background: "#e6b428", nodes: [({WALL}, material: {material})]"##);
        assert_picture(&easel.picture_of(&scene), 3, |_, _| Some([230, 180, 40]));
    }
    let opaque = format!(r#"{FLAT_CAMERA}, nodes: [({WALL}, material: Unlit(texture: "spots.png", alpha: Opaque))]"#);
    assert!(easel.picture_of(&opaque).pixels().any(|pixel| pixel.0 == [0, 0, 255, 255]), "unless alpha is ignored");
}

fn fences(tiling: f64, cutoff: f64, count: u32) -> String {
    let material =
        format!(r#"Unlit(texture: (file: "wire.png", tiling: ({tiling}, {tiling})), alpha: Cutout, cutoff: {cutoff})"#);
    let repeat = format!("repeat: Line(count: {count}, step: (0.013, 0.029, -0.31))");
    format!(r#"{FLAT_CAMERA}, background: "black", nodes: [({WALL}, material: {material}, {repeat})]"#)
}

#[test]
fn a_cut_out_keeps_its_cover_at_any_distance() {
    for (wire, quality) in [(2, SMOOTHED), (2, UNSMOOTHED), (7, SMOOTHED)] {
        let texture = png(64, 64, |x, y| [255, 255, 255, if x % 16 < wire || y % 16 < wire { 255 } else { 0 }]);
        let cover = 1.0 - (1.0 - f64::from(wire) / 16.0).powi(2);
        let mut easel = Easel::new("", &[("wire.png", &texture)]).with_quality(quality);
        for (tiling, cutoff) in [(3.0, 0.5), (11.3, 0.5), (29.0, 0.1), (200.0, 0.9)] {
            let found = mean_light(&easel.picture_of(&fences(tiling, cutoff, 1)));
            assert!((found - cover).abs() < 0.04, "{found} for {cover}, tiled {tiling} times");
        }
        let found = mean_light(&easel.picture_of(&fences(200.0, 0.5, 12)));
        assert!(found > 0.8, "twelve distant fences cover only {found}");
    }
}

#[test]
fn a_cut_out_of_a_fade_keeps_its_hard_edge() {
    let fade = png(1024, 1024, |x, _| [255, 255, 255, (x / 4) as u8]);
    let picture = Easel::new(&fences(1.0, 0.6, 1), &[("wire.png", &fade)]).with_quality(SMOOTHED).picture();
    assert_picture(&picture, 1, |x, _| (x.abs_diff(104) > 1).then_some([if x > 104 { 255 } else { 0 }; 3]));
}

#[test]
fn a_see_through_line_covers_what_an_opaque_one_does_and_only_once() {
    let lines = [
        "points: [(-1, -0.6, 0), (-0.4, 0.7, 0), (0.4, -0.7, 0), (1, 0.5, 0)], curved: true",
        "points: [(-1, 0.3, 0), (1, 0, 0), (-0.5, -0.4, 0)]",
        "points: [(-1, -0.6, 0), (1, -0.6, 1), (0, 0.7, -1)], closed: true",
        "points: [(-1, 0.5, 0), (0.5, 0.5, 0), (0.3, -0.4, 9)]",
    ];
    let mut easel = Easel::new("", &[]);
    for (line, camera) in
        lines.into_iter().flat_map(|line| [(line, FLAT_CAMERA), (line, "camera: (position: (0, 0, 3))")])
    {
        let [opaque, half] = [100, 50].map(|alpha| {
            let shape = format!(r#"Line({line}, width: 70, color: "rgb(255 255 255 / {alpha}%)")"#);
            easel.picture_of(&format!(r#"{camera}, background: "black", nodes: [(shape: {shape})]"#))
        });
        assert_picture(&half, 1, |x, y| {
            let around = [(0, 1), (1, 0), (2, 1), (1, 2)]
                .map(|(right, down)| opaque.get_pixel_checked((x + right).wrapping_sub(1), (y + down).wrapping_sub(1)));
            let own = &opaque[(x, y)];
            (around == [Some(own); 4]).then(|| [encode(decode(own[0]) / 2.0); 3])
        });
        assert!((2.0 * mean_light(&half) / mean_light(&opaque) - 1.0).abs() < 0.02, "{line} with {camera}");
    }
}

#[test]
fn ambient_occlusion_is_smooth_and_keeps_edges_antialiased() {
    // The card floats over the wall and shades it. With both of one colour, an edge pixel must be a mix of the two sides.
    let card = r#"(shape: Plane(size: (1.2, 4)), rotation: (90, 0, 0), material: Pbr(roughness: 1))"#;
    let scene = format!(
        "{FLAT_CAMERA}, ambient: 0.8, ambient_occlusion: (strength: 2, radius: 0.5),
        nodes: [({WALL}, material: Pbr(roughness: 1)), (position: (0, 0, 0.3), rotation: (0, 0, 4), children: [{card}]),
            (light: Directional(intensity: 0))]"
    );
    let mut easel = Easel::new(&scene, &[]).with_quality(SMOOTHED);
    easel.size = UVec2::new(320, 240);
    let picture = easel.picture();
    let grey = |x, y| i32::from(color_at(&picture, x, y)[1]);
    let mixed_rows = (60..180).filter(|&y| {
        let darkest = (215..250).map(|x| grey(x, y)).min().unwrap();
        let edge = (215..250).find(|&x| grey(x, y) < grey(160, y) - 6).unwrap();
        grey(edge, y) > darkest + 8
    });
    assert!(mixed_rows.count() > 60, "three rows in four have a pixel that the edge crosses");
    let bumps = (60..180).flat_map(|y| (248..275).map(move |x| (x, y)));
    let worst = bumps.map(|(x, y)| (2 * grey(x, y) - grey(x, y - 3) - grey(x, y + 3)).abs()).max().unwrap();
    assert!(worst <= 4, "the shade is mottled by {worst} levels");
}
