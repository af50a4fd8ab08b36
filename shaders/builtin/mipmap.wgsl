// Halves a texture. Colours are weighted by alpha, so that unseen ones do not bleed into edges.

#include "screen.wgsl"

fn weighted_at(uv: vec2f) -> vec4f {
    let color = source_at(uv);
    return vec4f(color.rgb, 1.0) * (color.a + 1e-4);
}

@fragment
fn mipmap_fragment(spot: Spot) -> @location(0) vec4f {
    let quarter = vec2f(dpdx(spot.uv.x), dpdy(spot.uv.y)) / 4.0;
    let flipped = vec2f(quarter.x, -quarter.y);
    let sum = weighted_at(spot.uv + quarter) + weighted_at(spot.uv - quarter) + weighted_at(spot.uv + flipped) + weighted_at(spot.uv - flipped);
    return vec4f(sum.rgb / sum.a, sum.a / 4.0 - 1e-4);
}
