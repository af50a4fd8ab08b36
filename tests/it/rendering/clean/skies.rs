//! The studio, and panoramas with a small sun.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, UVec2, dvec3};
use image::{ImageFormat, Rgb32FImage};

use crate::rendering::{Easel, FLAT_CAMERA, assert_color, assert_picture, draw, encode, file, hit_ball, share_apart};
use crate::support::{color_at, greatest_difference};

const CHROME: &str = "(shape: Sphere(radius: 0.9), material: Pbr(metallic: 1, roughness: 0))";

#[test]
fn a_studio_shows_white_as_nearly_white_and_gives_metal_contrast() {
    let ball = |material| {
        draw(&format!(r#"{FLAT_CAMERA}, background: "black", sky: Studio(visible: false), nodes: [{material}]"#))
    };
    let greys = |picture: &image::RgbaImage| {
        let on_ball = picture.enumerate_pixels().filter(|(x, y, _)| (*x as f32 - 79.5).hypot(*y as f32 - 59.5) < 50.0);
        let mut greys = Vec::from_iter(on_ball.map(|(.., pixel)| pixel[1]));
        greys.sort_unstable();
        [0.02, 0.98].map(|share| greys[(share * greys.len() as f32) as usize])
    };
    let [dark, bright] = greys(&ball("(shape: Sphere(radius: 0.9), material: Pbr(roughness: 1))"));
    assert!((130..200).contains(&dark) && (235..255).contains(&bright), "{dark} to {bright}");
    let chrome = ball(CHROME);
    let [dark, bright] = greys(&chrome);
    assert!(dark < 100 && bright == 255, "{dark} to {bright}");
    assert_color(&chrome, (2, 2), [0; 3], 0);
}

#[test]
fn a_studio_turns_and_its_backdrop_takes_a_colour() {
    let mut easel = Easel::new(&format!(r##"{FLAT_CAMERA}, sky: Studio(color: "#c08040")"##), &[]);
    let backdrop = easel.picture();
    assert_color(&backdrop, (80, 50), [0xc0, 0x80, 0x40], 1);
    assert!(color_at(&backdrop, 0, 119)[0] < 0xa0);

    let front = easel.picture_of(&format!("{FLAT_CAMERA}, sky: Studio(), nodes: [{CHROME}]"));
    let side = |turn| {
        format!("camera: (position: (5, 0, 0), orthographic: 2), sky: Studio(rotation: {turn}), nodes: [{CHROME}]")
    };
    assert!(share_apart(&front, &easel.picture_of(&side(90)), 12) < 0.01);
    assert!(share_apart(&front, &easel.picture_of(&side(0)), 12) > 0.1);
}

/// A black panorama with one bright texel, whose light is 0.6 on a surface that faces it, and that texel's direction.
fn small_sun(size: UVec2, at: UVec2) -> (Vec<u8>, DVec3) {
    let uv = (at.as_dvec2() + 0.5) / size.as_dvec2();
    let (turn, (level, height)) = (TAU * (uv.x - 0.5), (PI * uv.y).sin_cos());
    let light = 0.6 * PI / (level * PI * TAU / f64::from(size.element_product()));
    let pixel = |x, y| [if UVec2::new(x, y) == at { light as f32 } else { 0.0 }; 3].into();
    (
        file(Rgb32FImage::from_fn(size.x, size.y, pixel), ImageFormat::OpenExr),
        dvec3(level * turn.cos(), height, level * turn.sin()),
    )
}

#[test]
fn a_small_sun_lights_a_matt_ball_by_the_cosine_wherever_it_is() {
    for (size, at) in
        [([512, 256], [371, 67]), ([512, 256], [0, 120]), ([512, 256], [200, 31]), ([1000, 500], [731, 188])]
    {
        let (panorama, sun) = small_sun(size.into(), at.into());
        let DVec3 { x, y, z } = 5.0 * sun;
        let scene = format!(
            r#"camera: (position: ({x}, {y}, {z}), orthographic: 2), sky: Panorama(file: "sun.exr", visible: false),
            nodes: [(shape: Sphere(radius: 1), material: Phong(color: "white"))]"#
        );
        let mut easel = Easel::new(&scene, &[("sun.exr", &panorama)]);
        let rays = easel.rays();
        assert_picture(&easel.picture(), 4, |x, y| {
            let (point, miss) = hit_ball(rays(x, y), DVec3::ZERO, 1.0);
            (miss < 0.9).then(|| [encode(0.6 * point.dot(sun)); 3])
        });
    }
}

#[test]
fn a_small_sun_leaves_a_round_highlight_on_rough_metal() {
    let (panorama, sun) = small_sun(UVec2::new(512, 256), UVec2::new(371, 97));
    let DVec3 { x, y, z } = 5.0 * sun;
    let mut easel = Easel::new("", &[("sun.exr", &panorama)]);
    easel.size = UVec2::splat(120);
    for (roughness, exposure) in [(0.4, 0.1), (0.6, 0.4), (0.9, 1.0)] {
        let picture = easel.picture_of(&format!(
            r#"camera: (position: ({x}, {y}, {z}), orthographic: 2), sky: Panorama(file: "sun.exr", visible: false),
            exposure: {exposure}, nodes: [(shape: Sphere(radius: 1.5), material: Pbr(metallic: 1, roughness: {roughness}))]"#
        ));
        let apart = greatest_difference(&picture, &image::imageops::rotate90(&picture));
        assert!(apart <= 8, "{apart} levels at a roughness of {roughness}");
    }
}
