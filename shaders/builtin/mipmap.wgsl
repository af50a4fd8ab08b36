// Halves a texture.

#include "screen.wgsl"

#if PANORAMA
// A tent filter over 4 by 4 texels, which keeps both the light and the direction of a small sun. Each read mixes four.
fn tent_at(uv: vec2f, texel: vec2f) -> vec3f {
    let size = vec2f(textureDimensions(source_texture));
    // With an odd size, the middle is not on a corner.
    let corner = round(uv * size);
    let places = vec4f(-1.5, -0.5, 0.5, 1.5);
    let across = saturate(1.0 - abs((corner.x + places) / size.x - uv.x) / texel.x);
    let down = saturate(1.0 - abs((corner.y + places) / size.y - uv.y) / texel.y);
    // Rows are weighted by their area on the sphere. Neighbours trade equal areas, so that none is lost at a pole.
    let areas = max(sin(PI * (corner.y + vec4f(-1.0, -0.5, 0.5, 1.0)) / size.y), vec4f());
    let outer = down.xw * areas.xw;
    let rows = (down.xw + down.yz) * areas.yz;
    let columns = across.xw + across.yz;
    let u = (corner.x + vec2f(-1.0, 1.0) * (0.5 + across.xw / columns)) / size.x;
    let v = (corner.y + vec2f(-1.0, 1.0) * (0.5 + outer / max(rows, vec2f(1e-9)))) / size.y;
    let upper = mat2x3f(source_at(vec2f(u.x, v.x)).rgb, source_at(vec2f(u.y, v.x)).rgb) * columns;
    let lower = mat2x3f(source_at(vec2f(u.x, v.y)).rgb, source_at(vec2f(u.y, v.y)).rgb) * columns;
    return mat2x3f(upper, lower) * rows / ((columns.x + columns.y) * (rows.x + rows.y));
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
#if PANORAMA
    return vec4f(tent_at(spot.uv, 4.0 * abs(quarter)), 1.0);
#else
    let flipped = vec2f(quarter.x, -quarter.y);
    let sum = weighted_at(spot.uv + quarter) + weighted_at(spot.uv - quarter) + weighted_at(spot.uv + flipped) + weighted_at(spot.uv - flipped);
#if PREMULTIPLIED
    return sum / 4.0;
#else
    return vec4f(sum.rgb / sum.a, sum.a / 4.0 - 1e-4);
#endif
#endif
}
