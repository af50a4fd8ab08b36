//! glTF's material extensions, against their formulas and the laws of optics.

mod glass;
mod lobes;
mod maps;

use super::*;

/// The linear light at a pixel.
fn light_at(picture: &RgbaImage, x: u32, y: u32) -> DVec3 {
    color_at(picture, x, y).map(decode).into()
}

#[track_caller]
fn assert_light(found: DVec3, expected: DVec3, tolerance: f64) {
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not {expected}");
}

/// `FLAT_CAMERA` on black, with no light but that of `nodes`.
fn in_the_dark(nodes: &str) -> String {
    format!("{FLAT_CAMERA}, background: \"black\", ambient: 0, nodes: [(light: Directional(intensity: 0)), {nodes}]")
}

/// A light of intensity 1 from the direction `towards`.
fn light_from(towards: DVec3) -> String {
    format!(
        "(light: Directional(intensity: 1), position: ({}, {}, {}), look_at: (0, 0, 0))",
        towards.x, towards.y, towards.z
    )
}
