//! Exposure, tone mapping, bloom and ambient occlusion.

use glam::{DMat3, DVec3, dvec3};

use super::*;

/// Light that rises over ten stops from left to right, in grey above and orange below.
const RAMP: &[u8] = b"fn shade(in: Pixel) -> vec4f {
    return vec4f(exp2(10.0 * in.uv.x - 6.0) * select(vec3f(1.0), vec3f(1.0, 0.4, 0.1), in.uv.y > 0.5), 1.0);
}";

/// From the Khronos specification.
fn neutral(light: DVec3) -> DVec3 {
    let (f90, start, desaturation) = (0.04, 0.8 - 0.04, 0.15);
    let least = light.min_element();
    let color = light - if least <= 2.0 * f90 { least - least * least / (4.0 * f90) } else { f90 };
    let peak = color.max_element();
    let new_peak = 1.0 - (1.0_f64 - start).powi(2) / (peak + 1.0 - 2.0 * start);
    let kept = 1.0 / (desaturation * (peak - new_peak) + 1.0);
    if peak <= start { color } else { color * new_peak / peak * kept + new_peak * (1.0 - kept) }
}

/// Hill's fit, whose matrices are published by rows.
fn aces(light: DVec3) -> DVec3 {
    let rows = |rows: [f64; 9]| DMat3::from_cols_array(&rows).transpose();
    let x = rows([0.59719, 0.35458, 0.04823, 0.076, 0.90834, 0.01566, 0.0284, 0.13383, 0.83777]) * light / 0.6;
    let curved = (x * (x + 0.024_578_6) - 0.000_090_537) / (x * (0.983_729 * x + 0.432_951) + 0.238_081);
    rows([1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602]) * curved
}

#[test]
fn exposure_and_tone_curves_follow_their_definitions_with_and_without_bloom() {
    let mut easel = Easel::new("", &[("ramp.wgsl", RAMP)]);
    for (name, curve) in [("Off", std::convert::identity as fn(DVec3) -> DVec3), ("Neutral", neutral), ("Aces", aces)] {
        for bloom in ["", "bloom: (threshold: 100)"] {
            let picture = easel
                .picture_of(&format!("sky: Shader(path: \"ramp.wgsl\"), exposure: 1.5, tone_mapping: {name}, {bloom}"));
            assert_picture(&picture, 1, |x, y| {
                let color = if y < 60 { DVec3::ONE } else { dvec3(1.0, 0.4, 0.1) };
                Some(encoded(curve(1.5 * color * (10.0 * (f64::from(x) + 0.5) / 160.0 - 6.0).exp2())))
            });
        }
    }
}

#[test]
fn agx_rises_steadily_keeps_greys_grey_and_fades_colours_to_white() {
    let picture = Easel::new("sky: Shader(path: \"ramp.wgsl\"), tone_mapping: AgX", &[("ramp.wgsl", RAMP)]).picture();
    let greys: Vec<_> = (0..160).map(|x| color_at(&picture, x, 0)).collect();
    assert!(greys.is_sorted_by_key(|grey| grey[1]) && greys.iter().all(|grey| is_near(*grey, [grey[1]; 3], 1)));
    // Mid grey, 0.18, lies at the curve's pivot of one half.
    assert_color(&picture, (56, 0), [128; 3], 3);
    let spread = |x| color_at(&picture, x, 100)[0] - color_at(&picture, x, 100)[2];
    assert!(spread(159) < spread(90) / 2);
}

#[test]
fn bloom_spreads_the_light_above_its_threshold_alike_at_every_size() {
    let lamp = |light| {
        format!(
            "(shape: Box(size: (0.1, 0.1, 0.1)), material: Phong(color: \"black\", specular: 0, emissive: {light}))"
        )
    };
    let scene =
        |light| format!("{FLAT_CAMERA}, background: \"black\", bloom: (strength: 0.5), nodes: [{}]", lamp(light));
    let mut easel = Easel::new("", &[]);
    assert_color(&easel.picture_of(&scene(1)), (85, 60), [0; 3], 0);
    let small = easel.picture_of(&scene(9));
    let falling = [84, 88, 96, 110].map(|x| color_at(&small, x, 60)[0]);
    assert!(falling.is_sorted_by(|near, far| near > far), "{falling:?}");
    // Half of the 8 above the threshold, from 36 pixels, less what stays on the lamp itself.
    let around: f64 = small.pixels().filter(|pixel| pixel[0] < 255).map(|pixel| decode(pixel[0])).sum();
    assert!((0.25..1.0).contains(&(around / (0.5 * 8.0 * 36.0))), "{around}");
    easel.size = SIZE * 7;
    let large = easel.picture();
    assert_picture(&small, 6, |x, y| (x.abs_diff(80) > 6).then(|| color_at(&large, 7 * x + 3, 7 * y + 3)));
}

#[test]
fn ambient_occlusion_darkens_corners_and_only_the_ambient_light() {
    let corner = "camera: (position: (0, 3, 3)), ambient_occlusion: (radius: 0.5), nodes: [(material: Phong(specular: 0), children: [
        (shape: Plane(size: (20, 20))), (shape: Plane(size: (20, 20)), rotation: (90, 0, 0))]),";
    let mut easel = Easel::new("", &[]);
    let picture = easel.picture_of(&format!("ambient: 1, {corner} (light: Directional(intensity: 0))]"));
    assert_picture(&picture, 1, |_, y| (y.abs_diff(60) > 25).then_some([255; 3]));
    assert!((10..150).all(|x| (100..225).contains(&color_at(&picture, x, 61)[0])));
    let picture = easel.picture_of(&format!("ambient: 0, {corner} (light: Directional(), rotation: (-45, 0, 0))]"));
    assert_picture(&picture, 1, |_, _| Some([encode(0.7 * 0.5_f64.sqrt()); 3]));
}
