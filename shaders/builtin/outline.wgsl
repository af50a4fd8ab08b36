// A line around whatever was drawn into the depth texture.

#include "screen.wgsl"

const OUTLINE_COLOR = vec3f(1.0, 0.35, 0.02);

fn is_covered(pixel: vec2f) -> f32 {
    return f32(stored_depth_at(pixel) > 0.0);
}

fn covered_on_cross(pixel: vec2f, arm: vec2f) -> f32 {
    let other_arm = vec2f(-arm.y, arm.x);
    return is_covered(pixel + arm) + is_covered(pixel - arm) + is_covered(pixel + other_arm) + is_covered(pixel - other_arm);
}

@fragment
fn outline_fragment(spot: Spot) -> @location(0) vec4f {
    let pixel = spot.clip.xy;
    let width = max(round(frame.resolution.y / 360.0), 2.0);
    let near = covered_on_cross(pixel, vec2f(width, 0.0)) + covered_on_cross(pixel, vec2f(round(width / 2.0)));
    return vec4f(to_scene_space(OUTLINE_COLOR), 1.0) * saturate(near * 0.75) * (1.0 - is_covered(pixel));
}
