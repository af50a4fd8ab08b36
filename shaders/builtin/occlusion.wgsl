// Ambient occlusion from depth, after McGuire, Mara and Luebke, "Scalable Ambient Obscurance", 2012.

#include "screen.wgsl"
#if FADE
#include "fade.wgsl"
#endif

// The depth of the surface that the occlusion is worked out for.
fn own_depth_at(pixel: vec2f) -> f32 {
#if FADE_DEPTH
    return max(stored_depth_at(pixel), nearest_fade(glow_texture, pixel).depth);
#else
    return stored_depth_at(pixel);
#endif
}

fn point_at(pixel: vec2f, depth: f32) -> vec3f {
    return offset_at(floor(pixel) + 0.5, distance_ahead(depth));
}

fn surface_at(pixel: vec2f) -> vec3f {
    return point_at(pixel, own_depth_at(pixel));
}

#if BLUR
fn texel_at(pixel: vec2f) -> vec4f {
    return textureLoad(source_texture, vec2u(clamp(pixel, vec2f(), frame.tile_size - 1.0)), 0);
}

// The mean of 4 by 4 pixels of one surface. The first pass joins the sample patterns, and the second, which takes every
// other pixel, smooths what is left.
fn openness(pixel: vec2f, pass_number: u32) -> f32 {
    let ahead = ahead_in_occlusion(texel_at(pixel));
    let stride = f32(pass_number);
    let reach = 12.0 * pixel_size_at(ahead) + 1e-4 * abs(ahead);
    var sum = vec2f();
    for (var index = 0u; index < 16u; index++) {
        let near = texel_at(pixel + (vec2f(vec2u(index % 4u, index / 4u)) - stride) * stride);
        sum += vec2f(near.r, 1.0) * saturate(2.0 - abs(ahead_in_occlusion(near) - ahead) / reach);
    }
    return sum.x / sum.y;
}
#else
const TAPS = 10u;

// The shorter of the steps to both sides, which stays on the surface at its edge.
fn surface_step(pixel: vec2f, center: vec3f, way: vec2f) -> vec3f {
    let after = surface_at(pixel + way) - center;
    let before = center - surface_at(pixel - way);
    let at_border = any(pixel + way > frame.tile_size);
    let use_after = any(pixel - way < vec2f()) || (!at_border && dot(after, after) < dot(before, before));
    return select(before, after, use_after);
}

// How much a point hides, which lies this step away in units of the radius.
fn hiding(step: vec3f, normal: vec3f) -> f32 {
    let squared = dot(step, step);
    let rise = dot(step, normal) * inverseSqrt(squared + 1e-6);
    return select(0.0, saturate(rise - 0.1) * (1.0 - squared / 4.0), squared < 4.0);
}

fn openness(pixel: vec2f, pass_number: u32) -> f32 {
    let center = surface_at(pixel);
    let normal = normalize(cross(surface_step(pixel, center, vec2f(0, 1)), surface_step(pixel, center, vec2f(1, 0))));
    let pixel_size = pixel_size_at(dot(center, frame.camera_forward));
    let wanted = select(0.06 * frame.resolution.y, frame.occlusion_radius / pixel_size, frame.occlusion_radius > 0.0);
    let radius_pixels = min(wanted, 0.25 * frame.resolution.y);
    let cell = vec2u(pixel + frame.tile_origin) % 4u;
    let pattern = (f32((cell.x * 4u + cell.y) * 7u % 16u) + 0.5) / 16.0;
    var hidden = 0.0;
    for (var index = 0u; index < TAPS; index++) {
        let turn = 2.399963 * f32(index) + 2.0 * PI * pattern;
        let reach = 1.0 + radius_pixels * (f32(index) + fract(pattern * 4.0)) / f32(TAPS);
        let near = clamp(pixel + reach * vec2f(cos(turn), sin(turn)), vec2f(0.5), frame.tile_size - 0.5);
        let depth = stored_depth_at(near);
        var share = hiding((point_at(near, depth) - center) / (radius_pixels * pixel_size), normal);
#if FADE
        let fade = nearest_fade(glow_texture, near);
        let faded = hiding((point_at(near, fade.depth) - center) / (radius_pixels * pixel_size), normal);
        var weight = fade.level;
#if FADE_DEPTH
        // Surfaces that fade together hide as much of each other as ever.
        weight = saturate(weight / max(nearest_fade(glow_texture, pixel).level, 1e-4));
#endif
        share = select(share, mix(share, faded, weight), fade.depth > depth);
#endif
        hidden += share;
    }
    return exp(-3.0 * frame.occlusion_strength * hidden / f32(TAPS));
}
#endif

@fragment
fn occlusion_fragment(spot: Spot) -> @location(0) vec4f {
    let stored = own_depth_at(spot.clip.xy);
    if stored == 0.0 {
        return occlusion_texel(1.0, 1e30);
    }
    return occlusion_texel(openness(spot.clip.xy, spot.instance), distance_ahead(stored));
}
