// Both sides of a mirror: drawing a reflection, and showing it. Mirrors src/render/light/mirrors.rs.
//
// A point's spread is how far its image moves when the mirror tilts, as a share of how far the sky's does. It is 0 where
// a thing touches the mirror. A reflection's alpha holds its inverse, so that near things count most in a blurred mean.

const LEAST_SPREAD = 0.02;

#if REFLECTED
// Of what lies in the mirror's plane, only faces that are turned to it show. So the base of a box that stands on it does,
// and a floor around a pool, which would hide all else, does not.
fn is_behind_mirror(offset: vec3f, front: bool) -> bool {
    let height = dot(frame.mirror_plane, vec4f(offset, 1.0));
    // A surface goes on for a pixel below the plane, or the dark inside of a shore would show along the waterline.
    let slack = select(0.0, fwidth(height), front);
    return height + slack < select(3e-5, -3e-5, front) * dot(abs(offset), vec3f(1.0));
}

fn inverse_spread(offset: vec3f) -> f32 {
    let height = max(dot(frame.mirror_plane, vec4f(offset, 1.0)), 0.0);
#if ORTHOGRAPHIC
    let whole = height + dot(frame.mirror_plane.xyz, frame.camera_forward) * frame.pixel_size * frame.resolution.y;
#else
    let whole = height - frame.mirror_plane.w;
#endif
    return (1.0 + LEAST_SPREAD) / (height / max(whole, 1e-20) + LEAST_SPREAD);
}
#endif

#if MIRROR
struct Mirror {
    // Towards the camera's side.
    normal: vec3f,
    texels_per_pixel: f32,
    // From a pixel of the whole picture to the reflection's UV.
    uv_scale: vec2f,
    uv_offset: vec2f,
}

@group(2) @binding(20) var<uniform> mirror: Mirror;
@group(2) @binding(21) var mirror_picture: texture_2d<f32>;
@group(2) @binding(22) var mirror_sampler: sampler;

// The point that is being lit.
var<private> on_mirror: Receiver;

#if SOFT_MIRROR
// `blur` is a standard deviation, in pixels. That of level n is about 0.65 times 2^n texels.
fn reflection_at(pixel: vec2f, blur: f32) -> vec4f {
    let level = log2(max(blur * mirror.texels_per_pixel / 0.65, 1.0));
    return textureSampleLevel(mirror_picture, mirror_sampler, pixel * mirror.uv_scale + mirror.uv_offset, level);
}

fn spread_at(pixel: vec2f, blur: f32) -> f32 {
    return saturate((1.0 + LEAST_SPREAD) / max(reflection_at(pixel, blur).a, 1.0) - LEAST_SPREAD);
}

fn across_picture(way: vec3f) -> vec2f {
    return vec2f(dot(way, frame.camera_right), -dot(way, frame.camera_up));
}

// The scene's light from a direction. A very rough surface gathers it from more than the picture holds, so `surroundings`
// takes over.
fn mirror_light(way: vec3f, roughness: f32, surroundings: vec3f) -> vec3f {
    let at = on_mirror;
#if ORTHOGRAPHIC
    let pixels_per_radian = frame.resolution.y;
#else
    let pixels_per_radian = 1.0 / frame.pixel_size;
#endif
    // For the sky: how far a ripple moves it, and how wide GGX's lobe is. The least roughness gives no blur.
    let ripple = across_picture(reflect(way, mirror.normal) + at.view) * pixels_per_radian;
    let widest = 1.5 * max(roughness * roughness - 0.0025, 0.0) * pixels_per_radian;
    // At a slant the lobe keeps its length along the normal, and narrows across it.
    let narrowing = max(abs(dot(at.view, mirror.normal)), 0.35);
    let pixel = at.pixel + frame.tile_origin;
    var spread = spread_at(pixel, widest * narrowing);
    spread = min(spread, spread_at(pixel + ripple * spread * 0.5, widest * narrowing * spread));
    spread = min(spread, spread_at(pixel, widest * narrowing * spread));

    let lean = across_picture(mirror.normal - at.view * dot(at.view, mirror.normal)) + vec2f(0.0, 1e-6);
    let along = normalize(lean) * widest * spread;
    let aside = vec2f(along.y, -along.x) * narrowing;
    let center = pixel + ripple * spread;
    let blur = widest * spread * max(0.75 * narrowing, 0.45);
    let outer = along * mix(1.2, 0.85, narrowing) + aside * 0.3;
    let inner = along * 0.35 - aside * mix(0.0, 0.85, narrowing);
    let sum = reflection_at(center + outer, blur) + reflection_at(center - outer, blur)
        + reflection_at(center + inner, blur) + reflection_at(center - inner, blur);
    return mix(sum.rgb / (4.0 * frame.stored_share), surroundings, smoothstep(0.45, 0.9, roughness));
}
#else
fn mirror_light(way: vec3f, roughness: f32, surroundings: vec3f) -> vec3f {
    let uv = (on_mirror.pixel + frame.tile_origin) * mirror.uv_scale + mirror.uv_offset;
    let size = vec2f(textureDimensions(mirror_picture));
    return textureLoad(mirror_picture, vec2u(clamp(uv * size, vec2f(), size - 1.0)), 0).rgb / frame.stored_share;
}
#endif
#endif
