// One step down or up a chain of ever smaller pictures (Bjørge, "Bandwidth-Efficient Rendering", 2015).
// It blurs the reflections in mirrors too.

#include "screen.wgsl"

fn glow_at(uv: vec2f) -> vec4f {
    let light = source_at(uv);
#if THRESHOLD
    let finite = clamp(light.rgb, vec3f(), vec3f(BRIGHTEST_STORED));
    let peak = max(max(finite.r, finite.g), max(finite.b, 1e-6));
    // The cap keeps one very bright pixel from flickering across the picture.
    return vec4f(finite * clamp(peak - frame.bloom_threshold * frame.stored_share, 0.0, 64.0) / peak, 0.0);
#else
    return light;
#endif
}

@fragment
fn bloom_fragment(spot: Spot) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(source_texture));
    let flipped = vec2f(texel.x, -texel.y);
    let corners = glow_at(spot.uv + texel) + glow_at(spot.uv - texel) + glow_at(spot.uv + flipped) + glow_at(spot.uv - flipped);
    return (corners + 4.0 * glow_at(spot.uv)) / 8.0;
}
