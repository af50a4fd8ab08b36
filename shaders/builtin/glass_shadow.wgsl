// The colour that glass gives to a light. Mirrors src/render/light/tints.rs.

// What all the glass in each texel lets through, and in alpha the stored depth of the nearest. The layers are those of
// the cascades, and from the last backwards, those of the other lamps' maps.
@group(3) @binding(2) var tint_maps: texture_2d_array<f32>;

fn tint_texels() -> f32 {
    return f32(textureDimensions(tint_maps).x);
}

// Depths cannot be mixed, so the nearest glass around a spot decides whether its blurred tint applies.
fn filtered_tint(layer: u32, across: vec2f, depth: f32) -> vec3f {
    let uv = across * vec2f(0.5, -0.5) + 0.5;
    let low = vec2u(clamp(uv * tint_texels() - 1.0, vec2f(), vec2f(tint_texels() - 3.0)));
    let nearest = max(
        max(textureLoad(tint_maps, low, layer, 0).a, textureLoad(tint_maps, low + vec2u(2, 0), layer, 0).a),
        max(textureLoad(tint_maps, low + vec2u(0, 2), layer, 0).a, textureLoad(tint_maps, low + 2u, layer, 0).a),
    );
    // The slack covers the rounding of half floats.
    if nearest <= max(depth, 0.0) * 1.001 {
        return vec3f(1.0);
    }
    let reach = vec2f(0.5, -0.5) / tint_texels();
    let sum = textureSampleLevel(tint_maps, seen_sampler, uv + reach.xx, layer, 0.0) + textureSampleLevel(tint_maps, seen_sampler, uv + reach.xy, layer, 0.0)
        + textureSampleLevel(tint_maps, seen_sampler, uv + reach.yx, layer, 0.0) + textureSampleLevel(tint_maps, seen_sampler, uv + reach.yy, layer, 0.0);
    return sum.rgb / 4.0;
}

// From the finest cascade that holds the point.
fn cascaded_tint(shadow: Shadow, at: Receiver) -> vec3f {
    let axes = mat3x3f(shadow.right, shadow.up, shadow.forward);
    let point = at.offset * axes;
    let from_center = max(abs(point.x - shadow.centers_x), abs(point.y - shadow.centers_y)) * shadow.scales;
    let index = select(select(select(select(4u, 3u, from_center.w < 0.95), 2u, from_center.z < 0.95), 1u, from_center.y < 0.95), 0u, from_center.x < 0.95);
    if index >= shadow.layers {
        return vec3f(1.0);
    }
    let pick = vec4f(vec4u(0, 1, 2, 3) == vec4u(index));
    let scale = dot(shadow.scales, pick);
    let normal = at.normal * axes;
    let lifted = point + normal * clearance(at, normal.z, 2.0 / (scale * tint_texels()));
    let across = (lifted.xy - vec2f(dot(shadow.centers_x, pick), dot(shadow.centers_y, pick))) * scale;
    return filtered_tint(shadow.first_layer + index, across, shadow.depth_terms.x * lifted.z + shadow.depth_terms.y);
}

fn lamp_tint(shadow: Shadow, at: Receiver, to_center: vec3f) -> vec3f {
#if LAMP_CASCADES
    if shadow.opening == 0.0 {
        return cascaded_tint(shadow, at);
    }
#endif
    let spot = in_lamp_map(shadow, at, to_center, 1.0 / tint_texels());
    return filtered_tint(textureNumLayers(tint_maps) - 1u - spot.layer, spot.across, spot.depth * TINT_DEPTH_GAIN);
}
