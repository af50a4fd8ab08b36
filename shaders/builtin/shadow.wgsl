// Looking up shadow maps. Mirrors `Shadow` in src/render/light/shadows.rs.

struct Shadow {
    right: vec3f,
    first_layer: u32,
    up: vec3f,
    layers: u32,
    forward: vec3f,
    // The tangent of half a map's opening. 0 for a directional light.
    opening: f32,
    // For each cascade of a directional light: its centre, and 1 over half its side.
    centers_x: vec4f,
    centers_y: vec4f,
    scales: vec4f,
    // From a lamp's centre to the point of it that these maps were drawn from.
    shift: vec3f,
    // How much of the sky's light this direction stands for.
    weight: f32,
    // Stored depth is (x * distance + y) / w, with 1 nearest.
    depth_terms: vec2f,
    texels: f32,
}

struct Shadows {
    sun: Shadow,
    lamps: array<Shadow, 8>,
    sky: array<Shadow, 7>,
    lamp_count: u32,
    sky_count: u32,
}

@group(2) @binding(2) var<uniform> shadows: Shadows;
@group(2) @binding(3) var cascade_maps: texture_depth_2d_array;
@group(2) @binding(4) var lamp_maps: texture_depth_2d_array;
@group(2) @binding(5) var shadow_sampler: sampler_comparison;

// A tent filter over 4x4 texels from four bilinear taps (Castaño, "Shadow Mapping Summary", 2013).
fn filtered_shadow(maps: texture_depth_2d_array, layer: u32, across: vec2f, depth: f32, texels: f32) -> f32 {
    let texel = (across * vec2f(0.5, -0.5) + 0.5) * texels + 0.5;
    let part = fract(texel);
    let low_weight = 3.0 - 2.0 * part;
    let high_weight = 1.0 + 2.0 * part;
    let low = (floor(texel) - 1.5 + (2.0 - part) / low_weight) / texels;
    let high = (floor(texel) + 0.5 + part / high_weight) / texels;
    let taps = vec4f(
        textureSampleCompareLevel(maps, shadow_sampler, low, layer, depth),
        textureSampleCompareLevel(maps, shadow_sampler, vec2f(high.x, low.y), layer, depth),
        textureSampleCompareLevel(maps, shadow_sampler, vec2f(low.x, high.y), layer, depth),
        textureSampleCompareLevel(maps, shadow_sampler, high, layer, depth),
    );
    let row = vec2f(low_weight.x, high_weight.x);
    return dot(taps, vec4f(row * low_weight.y, row * high_weight.y)) / 16.0;
}

// How far to step off a surface so that it does not shadow itself. Stepping r sin(slope) along the
// normal clears a filter of radius r, and half a pixel more clears a coarser level of detail.
fn clearance(at: Receiver, facing: f32, texel_size: f32) -> f32 {
    let slope = sqrt(saturate(1.0 - facing * facing));
    return texel_size * (0.4 + 2.2 * slope) + 0.5 * pixel_size_at(dot(at.offset, frame.camera_forward));
}

// `point` and `normal` are along the light's axes.
fn one_cascade(maps: texture_depth_2d_array, shadow: Shadow, at: Receiver, point: vec3f, normal: vec3f, index: u32) -> f32 {
    // Indexing a vector by a variable would put it in memory.
    let pick = vec4f(vec4u(0, 1, 2, 3) == vec4u(index));
    let scale = dot(shadow.scales, pick);
    let lifted = point + normal * clearance(at, normal.z, 2.0 / (scale * shadow.texels));
    let across = (lifted.xy - vec2f(dot(shadow.centers_x, pick), dot(shadow.centers_y, pick))) * scale;
    let depth = saturate(shadow.depth_terms.x * lifted.z + shadow.depth_terms.y + 5e-7);
    return filtered_shadow(maps, shadow.first_layer + index, across, depth, shadow.texels);
}

fn cascaded_shadow(maps: texture_depth_2d_array, shadow: Shadow, at: Receiver) -> f32 {
    let axes = mat3x3f(shadow.right, shadow.up, shadow.forward);
    let point = at.offset * axes;
    let normal = at.normal * axes;
    // Each cascade fades out towards its border, and the next takes over.
    let from_center = max(abs(point.x - shadow.centers_x), abs(point.y - shadow.centers_y)) * shadow.scales;
    let weights = select(vec4f(), saturate((0.97 - from_center) * 10.0), vec4u(0, 1, 2, 3) < vec4u(shadow.layers));
#if SEVERAL_CASCADES
    var cascade = select(select(select(select(4u, 3u, weights.w > 0.0), 2u, weights.z > 0.0), 1u, weights.y > 0.0), 0u, weights.x > 0.0);
    var lit = 0.0;
    var remaining = 1.0;
    loop {
        let index = min(cascade, 3u);
        let share = remaining * dot(weights, vec4f(vec4u(0, 1, 2, 3) == vec4u(index)));
        lit += share * one_cascade(maps, shadow, at, point, normal, index);
        remaining -= share;
        cascade++;
        continuing {
            break if remaining <= 0.0 || cascade >= shadow.layers;
        }
    }
    return lit + remaining;
#else
    return mix(1.0, one_cascade(maps, shadow, at, point, normal, 0u), weights.x);
#endif
}

#if SKY_SHADOWS
// What `sky_shadow` gave for the point that is being lit.
var<private> sky_share: f32 = 1.0;

// The share of the sky's light that reaches a point, by this pass's directions. See src/render/refining/sky_directions.rs.
fn sky_shadow(at: Receiver) -> f32 {
    // Directions past `sky_count` are blocked everywhere.
    let total = sky_weight(0u, at) + sky_weight(1u, at) + sky_weight(2u, at) + sky_weight(3u, at) + sky_weight(4u, at)
        + sky_weight(5u, at) + sky_weight(6u, at);
    var seen = 0.0;
    // This adds 0. With a count that is the same for all pixels, lavapipe would compile the shader again for every pass.
    let count = shadows.sky_count + u32(at.pixel.x < 0.0);
    for (var index = 0u; index < count; index++) {
        let weight = sky_weight(index, at);
        if weight > 0.0 {
            seen += weight * cascaded_shadow(lamp_maps, shadows.sky[index], at);
        }
    }
    return (seen + 1e-12) / (total + 1e-12);
}

fn sky_weight(index: u32, at: Receiver) -> f32 {
    return max(-dot(at.normal, shadows.sky[index].forward), 0.0) * shadows.sky[index].weight;
}
#endif

// A point light has a map for each face of a cube: +X, -X, +Y, -Y, +Z, -Z.
fn cube_face(way: vec3f) -> u32 {
    let size = abs(way);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    return 2u * axis + u32(way[axis] < 0.0);
}

fn cube_face_axes(face: u32) -> mat3x3f {
    let axis = vec3f(vec3u(0, 1, 2) == vec3u(face / 2u));
    let forward = axis * select(1.0, -1.0, face % 2u == 1u);
    return mat3x3f(cross(forward, axis.zxy), axis.zxy, forward);
}

// Where a point lies in a lamp's maps.
struct LampSpot {
    layer: u32,
    across: vec2f,
    depth: f32,
}

// `texel` is the share of a map's side that the point must keep clear of its own surface by.
fn in_lamp_map(shadow: Shadow, at: Receiver, to_center: vec3f, texel: f32) -> LampSpot {
    let to_lamp = to_center + shadow.shift;
    let reach = length(to_lamp);
    let lifted = at.normal * clearance(at, dot(at.normal, to_lamp) / reach, 2.0 * shadow.opening * reach * texel) - to_lamp;
    var face = 0u;
    var axes = mat3x3f(shadow.right, shadow.up, shadow.forward);
    if shadow.layers > 1u {
        face = cube_face(lifted);
        axes = cube_face_axes(face);
    }
    let point = lifted * axes;
    return LampSpot(shadow.first_layer + face, point.xy / (point.z * shadow.opening), shadow.depth_terms.x + shadow.depth_terms.y / point.z);
}

fn lamp_shadow(shadow: Shadow, at: Receiver, to_center: vec3f) -> f32 {
#if LAMP_CASCADES
    if shadow.opening == 0.0 {
        return cascaded_shadow(cascade_maps, shadow, at);
    }
#endif
    let spot = in_lamp_map(shadow, at, to_center, 1.0 / shadow.texels);
    return filtered_shadow(lamp_maps, spot.layer, spot.across, spot.depth, shadow.texels);
}
