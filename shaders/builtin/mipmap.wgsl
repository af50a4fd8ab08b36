// Halves a texture.

#include "screen.wgsl"

#if PANORAMA
// Two of the four rows of a tent filter: the texel's own row on one side, and the next beyond it. Rows are weighted by
// their area on the sphere. Neighbours trade equal areas, so a small sun keeps both its light and its direction.
fn rows_at(uv: vec2f, quarter: vec2f) -> vec4f {
    let area = sin(PI * (uv.y + quarter.y));
    let traded = 0.25 * max(sin(PI * (uv.y + 2.0 * quarter.y)), 0.0);
    let v = uv.y + quarter.y * (1.0 + 2.0 * traded / area);
    let pair = source_at(vec2f(uv.x - 1.5 * quarter.x, v)).rgb + source_at(vec2f(uv.x + 1.5 * quarter.x, v)).rgb;
    return vec4f(pair, 2.0) * area;
}
#endif

// Colours are weighted by alpha, so that unseen ones do not bleed into edges.
fn weighted_at(uv: vec2f) -> vec4f {
    let color = source_at(uv);
#if PREMULTIPLIED
    return color;
#else
    return vec4f(color.rgb, 1.0) * (color.a + 1e-4);
#endif
}

@fragment
fn mipmap_fragment(spot: Spot) -> @location(0) vec4f {
    let quarter = vec2f(dpdx(spot.uv.x), dpdy(spot.uv.y)) / 4.0;
    let flipped = vec2f(quarter.x, -quarter.y);
#if PANORAMA
    let sum = rows_at(spot.uv, quarter) + rows_at(spot.uv, flipped);
    return sum / sum.a;
#else
    let sum = weighted_at(spot.uv + quarter) + weighted_at(spot.uv - quarter) + weighted_at(spot.uv + flipped) + weighted_at(spot.uv - flipped);
#if PREMULTIPLIED
    return sum / 4.0;
#else
    return vec4f(sum.rgb / sum.a, sum.a / 4.0 - 1e-4);
#endif
#endif
}
