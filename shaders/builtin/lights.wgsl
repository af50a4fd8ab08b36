// The light that arrives at a point, for Phong and Pbr alike. Mirrors src/render/light/lights.rs.
//
// The sun, which is the first directional light, has a path of its own. All other lights are lamps.

#if SUN_SHADOW || LAMP_SHADOWS || SKY_SHADOWS
#include "shadow.wgsl"
#endif
#if GLASS_SHADOWS
#include "glass_shadow.wgsl"
#endif

struct Receiver {
    pixel: vec2f,
    // From the camera.
    offset: vec3f,
    normal: vec3f,
    view: vec3f,
}

// The light from one source.
struct Beam {
    towards_light: vec3f,
    color: vec3f,
    specular: vec3f,
}

struct Reflection {
    diffuse: vec3f,
    specular: vec3f,
}

fn sun_beam(at: Receiver) -> Beam {
    var share = vec3f(1.0);
#if SUN_SHADOW && GLASS_SHADOWS
    share = cascaded_tint(shadows.sun, at);
#endif
#if SUN_SHADOW
    share *= cascaded_shadow(cascade_maps, shadows.sun, at);
#endif
    return Beam(frame.sun_direction, frame.sun_color * share, frame.sun_specular * share);
}

#if LAMPS
struct Lamp {
    // The offset from the camera, or if `nearby` is 0, the direction to a directional light.
    position: vec3f,
    // 2 if it weakens with the square of distance, and 1 for other lamps.
    nearby: f32,
    direction: vec3f,
    inverse_range_squared: f32,
    color: vec3f,
    cone_scale: f32,
    specular: vec3f,
    cone_offset: f32,
}

const LAMP_CELLS = vec2u(32, 16);

@group(2) @binding(0) var<uniform> lamps: array<Lamp, 256>;
// For each cell of the picture, one bit for each lamp that reaches into it.
@group(2) @binding(1) var<uniform> lamp_cells: array<vec4u, 1024>;

// The lamps that are still to be added at a pixel.
struct LampQueue {
    low: vec4u,
    high: vec4u,
}

fn lamps_at(pixel: vec2f) -> LampQueue {
    let cell = min(vec2u((pixel + frame.tile_origin) / frame.resolution * vec2f(LAMP_CELLS)), LAMP_CELLS - 1u);
    let index = 2u * (cell.y * LAMP_CELLS.x + cell.x);
    return LampQueue(lamp_cells[index], lamp_cells[index + 1u]);
}

fn has_lamps(queue: LampQueue) -> bool {
    return any((queue.low | queue.high) != vec4u());
}

fn take_lamp(queue: ptr<function, LampQueue>) -> u32 {
    let in_low = any((*queue).low != vec4u());
    let words = select((*queue).high, (*queue).low, in_low);
    let word = select(select(select(3u, 2u, words.z != 0u), 1u, words.y != 0u), 0u, words.x != 0u);
    let is_taken = vec4u(0, 1, 2, 3) == vec4u(word);
    // GLSL ES 3.0 has no `select` between vectors of integers, and no `firstTrailingBit`.
    let rest = words & (words - vec4u(is_taken));
    let lowest_bit = f32(dot(words ^ rest, vec4u(1)));
    (*queue).low = select((*queue).low, rest, in_low);
    (*queue).high = select(rest, (*queue).high, in_low);
    return select(128u, 0u, in_low) + 32u * word + (bitcast<u32>(lowest_bit) >> 23u) - 127u;
}

fn lamp_beam(index: u32, at: Receiver) -> Beam {
    let lamp = lamps[index];
    let to_lamp = lamp.position - at.offset * min(lamp.nearby, 1.0);
    let distance_squared = max(dot(to_lamp, to_lamp), 1e-20);
    let towards_lamp = to_lamp * inverseSqrt(distance_squared);
    let reach = saturate(1.0 - distance_squared * lamp.inverse_range_squared);
    let cone = saturate(dot(-towards_lamp, lamp.direction) * lamp.cone_scale + lamp.cone_offset);
    var share = reach * reach;
#if INVERSE_SQUARE
    // Here the range only cuts off the faint end, by (1 - (distance / range)^4)^2.
    share *= select(1.0, (2.0 - reach) * (2.0 - reach) / max(distance_squared, 1e-8), lamp.nearby > 1.0);
#endif
    share *= cone * cone * (3.0 - 2.0 * cone);
    var tint = vec3f(1.0);
#if LAMP_SHADOWS
    // Lamps that cast shadows come first.
    if index < shadows.lamp_count && share > 0.0 {
        share *= lamp_shadow(shadows.lamps[index], at, to_lamp);
#if GLASS_SHADOWS
        tint = lamp_tint(shadows.lamps[index], at, to_lamp);
#endif
    }
#endif
    return Beam(towards_lamp, lamp.color * tint * share, lamp.specular * tint * share);
}
#endif

// The sum of the material's `reflect_beam` over all lights.
fn direct_light(finish: Finish, at: Receiver) -> Reflection {
    var sum: Reflection;
#if SUN
    sum = reflect_beam(finish, at, sun_beam(at));
#endif
#if LAMPS
    var queue = lamps_at(at.pixel);
    while has_lamps(queue) {
        let one = reflect_beam(finish, at, lamp_beam(take_lamp(&queue), at));
        sum = Reflection(sum.diffuse + one.diffuse, sum.specular + one.specular);
    }
#endif
    return sum;
}

#if ENVIRONMENT
@group(2) @binding(6) var sky_reflections: texture_cube<f32>;
@group(2) @binding(7) var sky_irradiance: texture_cube<f32>;
@group(2) @binding(10) var sky_sampler: sampler;

fn sky_light_from(map: texture_cube<f32>, way: vec3f, level: f32) -> vec3f {
#if SKY_SHADOWS
    let strength = frame.sky_light * sky_share;
#else
    let strength = frame.sky_light;
#endif
    return textureSampleLevel(map, sky_sampler, turned_with_sky(way), level).rgb * strength;
}
#endif

// Ambient and sky light on a matt surface.
fn light_around(normal: vec3f) -> vec3f {
#if ENVIRONMENT
    return frame.ambient + sky_light_from(sky_irradiance, normal, 0.0);
#else
    return frame.ambient;
#endif
}

// The light that a surface reflects from one direction, blurred by its roughness.
fn light_along(way: vec3f, roughness: f32) -> vec3f {
#if MIRROR
    return mirror_light(way, roughness, surroundings_along(way, roughness));
#else
    return surroundings_along(way, roughness);
#endif
}

fn surroundings_along(way: vec3f, roughness: f32) -> vec3f {
#if ENVIRONMENT
    return frame.ambient + sky_light_from(sky_reflections, way, sqrt(roughness) * (frame.sky_levels - 1.0));
#else
    return frame.ambient;
#endif
}

#if OCCLUSION
@group(2) @binding(8) var screen_occlusion: texture_2d<f32>;
#endif

// The share of ambient and sky light that nearby surfaces let through.
fn openness_at(at: Receiver) -> f32 {
#if OCCLUSION
    // On an antialiased edge, the pixel's own texel can be that of the other surface, and a neighbour's is then better.
    let ahead = dot(at.offset, frame.camera_forward);
    let enough = pixel_size_at(ahead) + 1e-4 * abs(ahead);
    var best = vec2f(1.0, 3e38);
    for (var index = 4u; index < 13u && best.y > enough; index++) {
        let near = at.pixel + vec2f(vec2u(index, index / 3u) % 3u) - 1.0;
        let texel = textureLoad(screen_occlusion, vec2u(clamp(near, vec2f(), frame.tile_size - 1.0)), 0);
        let gap = abs(ahead_in_occlusion(texel) - ahead);
        best = select(best, vec2f(texel.r, gap), gap < best.y);
    }
    return best.x;
#else
    return 1.0;
#endif
}
