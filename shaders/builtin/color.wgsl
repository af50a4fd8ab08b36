// Making and measuring linear colours, for `#include "color.wgsl"`.

// A colour from `0xRRGGBB`.
fn hex(rgb: u32) -> vec3f {
    return to_linear(unpack4x8unorm(rgb).zyx);
}

// Hue runs once round from 0 to 1, starting at red.
fn hsv(hue: f32, saturation: f32, value: f32) -> vec3f {
    let pure = saturate(abs(fract(hue + vec3f(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0);
    return to_linear(value * mix(vec3f(1.0), pure, saturation));
}

// How bright a linear colour looks.
fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// A smooth loop of colours with a period of 1. `phase` shifts red, green and blue.
fn palette(t: f32, phase: vec3f) -> vec3f {
    return to_linear(0.5 + 0.5 * cos(6.2831853 * (t + phase)));
}
