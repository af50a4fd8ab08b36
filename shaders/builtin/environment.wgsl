// Blurs the sky into the cube maps that light the scene. An instance is 6 * level + face.

#include "screen.wgsl"
#include "skies.wgsl"

#if PANORAMA
const SAMPLES = 192u;
#else
// A computed sky is smooth already.
const SAMPLES = 24u;
#endif

fn cube_direction(face: u32, uv: vec2f) -> vec3f {
    let p = uv * 2.0 - 1.0;
    let side = select(1.0, -1.0, face % 2u == 1u);
    switch face / 2u {
        case 0u: { return normalize(vec3f(side, -p.y, -side * p.x)); }
        case 1u: { return normalize(vec3f(p.x, side, side * p.y)); }
        default: { return normalize(vec3f(side * p.x, -p.y, side)); }
    }
}

// The direction at a cosine from `axis`, turned about it by the golden angle for each sample.
fn spiral_direction(axis: vec3f, cosine: f32, index: u32) -> vec3f {
    let first = normalize(cross(axis, select(vec3f(0, 1, 0), vec3f(1, 0, 0), abs(axis.y) > 0.999)));
    let turn = 2.399963 * f32(index);
    return axis * cosine + (first * cos(turn) + cross(axis, first) * sin(turn)) * sqrt(1.0 - cosine * cosine);
}

// Each sample stands for the solid angle that its likelihood gives it (Křivánek and Colbert 2008).
fn blurred(axis: vec3f, roughness: f32, samples: u32) -> vec3f {
    let alpha_squared = pow(roughness, 4.0);
    var sum = vec4f();
    for (var index = 0u; index < samples; index++) {
        let share = (f32(index) + 0.5) / f32(samples);
#if IRRADIANCE
        let way = spiral_direction(axis, sqrt(1.0 - share), index);
        sum += vec4f(sky_radiance(way, 2.0 * PI / f32(samples)), 1.0);
#else
        // GGX's half vectors, seen along the normal.
        let cosine_squared = (1.0 - share) / (1.0 + (alpha_squared - 1.0) * share);
        let way = reflect(-axis, spiral_direction(axis, sqrt(cosine_squared), index));
        let spread = cosine_squared * (alpha_squared - 1.0) + 1.0;
        let likelihood = alpha_squared / (4.0 * PI * spread * spread);
        sum += vec4f(sky_radiance(way, 2.0 / (likelihood * f32(samples))), 1.0) * max(dot(way, axis), 0.0);
#endif
    }
    return sum.rgb / sum.a;
}

#if PANORAMA
// The same from every texel of a small mipmap. Scattered samples would hit a small sun from some directions and miss it
// from others, which dimples a rough surface.
fn summed(axis: vec3f, roughness: f32) -> vec3f {
    let level = u32(max(log2(f32(textureDimensions(source_texture).x) / 31.9), 0.0));
    let size = max(textureDimensions(source_texture) >> vec2u(level), vec2u(32u, 16u));
    let step = vec2f(cos(2.0 * PI / f32(size.x)), sin(2.0 * PI / f32(size.x)));
    let alpha_squared = pow(roughness, 4.0);
    var sum = vec4f();
    for (var row = 0u; row < size.y; row++) {
        let v = (f32(row) + 0.5) / f32(size.y);
        let area = sin(PI * v);
        let from_height = axis.y * cos(PI * v);
        var around = -area * vec2f(cos(PI / f32(size.x)), sin(PI / f32(size.x)));
        for (var column = 0u; column < size.x; column++) {
            let cosine = from_height + dot(axis.xz, around);
            // GGX for the half vector, which is even at a roughness of 1.
            let spread = (0.5 + 0.5 * cosine) * (alpha_squared - 1.0) + 1.0;
            let light = textureSampleLevel(source_texture, source_sampler, vec2f((f32(column) + 0.5) / f32(size.x), v), f32(level));
            sum += vec4f(to_scene_space(light.rgb * frame.panorama_range), 1.0) * (area * max(cosine, 0.0) / (spread * spread));
            around = vec2f(around.x * step.x - around.y * step.y, around.x * step.y + around.y * step.x);
        }
    }
    return sum.rgb / sum.a;
}
#endif

@fragment
fn environment_fragment(spot: Spot) -> @location(0) vec4f {
    let way = cube_direction(spot.instance % 6u, spot.uv);
#if SHARP
    let texel = 2.0 * dpdx(spot.uv.x);
    var light = sky_radiance(way, texel * texel);
#else
    // Levels are spaced by the root of roughness, so that each halves the detail as its size does.
    let level = spot.instance / 6u;
    let step = f32(level) / (frame.sky_levels - 1.0);
    // The sharper levels are the larger ones, and need fewer samples.
    let samples = select(min(4u << (2u * level), SAMPLES), SAMPLES, level == 0u);
#if PANORAMA
    var light: vec3f;
    if level == 0u || step > 0.7 {
        light = summed(way, select(step * step, 1.0, level == 0u));
    } else {
        light = blurred(way, step * step, samples);
    }
#else
    var light = blurred(way, step * step, samples);
#endif
#endif
#if DAYLIGHT && IRRADIANCE
    // Desaturate the sky's blue, as eyes do, and scale it so that a sun of 0.7 shows colours as typed.
    light = 0.8 * mix(light, vec3f(dot(light, vec3f(0.2126, 0.7152, 0.0722))), 0.55);
#endif
    return vec4f(light / frame.panorama_range, 1.0);
}
