// Blurs one pass by its share of the lens. An instance is the number of the pass. Mirrors src/render/refining/lens.rs.
//
// Two pixels trade light only within the smaller of their two radii. So no light is lost, and what is in focus neither
// spreads nor is covered.

#include "screen.wgsl"

const WIDEST_BLUR = 0.03;
const MOST_TAPS = 24.0;

// A mirror has an alpha above 1. What it shows may be in focus, so it is left to the passes unless there is only one.
fn blur_radius(pixel: vec2f, alpha: f32) -> f32 {
#if SHARP
    let scale = select(frame.lens_blur, 0.0, alpha > 1.0);
#else
    let scale = frame.lens_blur;
#endif
    let ahead = distance_ahead(stored_depth_at(pixel));
#if ORTHOGRAPHIC
    let defocus = ahead - frame.sharp_distance;
#else
    let defocus = 1.0 - frame.sharp_distance / ahead;
#endif
    return min(abs(defocus) * scale, WIDEST_BLUR * frame.resolution.y);
}

fn light_at(pixel: vec2f) -> vec4f {
    let texel = vec2u(clamp(pixel, vec2f(), frame.tile_size - 1.0));
    return min(textureLoad(source_texture, texel, 0), vec4f(BRIGHTEST_STORED));
}

@fragment
fn lens_fragment(spot: Spot) -> @location(0) vec4f {
    let pixel = spot.clip.xy;
    var own = light_at(pixel);
    let radius = blur_radius(pixel, own.a);
    own.a = min(own.a, 1.0);
    if radius < 1.0 {
        return own;
    }
    let taps = clamp(floor(3.0 * radius), 4.0, MOST_TAPS);
    let scatter = fract(dot(pixel + frame.tile_origin, vec2f(0.75, 0.5625)) + 0.618034 * f32(spot.instance));
    var way = vec2f(cos(2.0 * PI * scatter), sin(2.0 * PI * scatter));
    var change = vec4f();
    var total = 0.0;
    for (var tap = fract(5.0 * scatter); tap < taps; tap += 1.0) {
        // The kernel is (1 - d²)², and taps lie as thickly as it is high.
        let fall = pow(1.0 - tap / taps, 1.0 / 3.0);
        let share = sqrt(1.0 - fall);
        let near = pixel + round(way * share * radius);
        let other = light_at(near);
        let shrink = radius / clamp(blur_radius(near, other.a), 0.25, radius);
        let taper = saturate(1.0 - (1.0 - fall) * shrink * shrink) * shrink / max(fall, 1e-3);
        // The limit keeps one tap on a bright, sharper thing from leaving a speck.
        let weight = min(taper * taper, 2.0) / taps;
        change += (vec4f(other.rgb, min(other.a, 1.0)) - own) * weight;
        total += weight;
        // A turn by the golden angle.
        way = mat2x2f(-0.7373689, 0.6754903, -0.6754903, -0.7373689) * way;
    }
    return own + change / max(total, 1.0);
}
