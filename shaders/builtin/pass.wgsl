// Runs a user's `shade` over the finished picture.

#include "screen.wgsl"
#include "paint.wgsl"

// The picture so far. UV (0, 0) is its top left corner.
fn picture_color(uv: vec2f) -> vec4f {
    return with_straight_alpha(source_at((uv * frame.resolution - frame.tile_origin) / frame.tile_size));
}

// How far ahead of the camera the nearest opaque surface is, or 1e9 if there is none.
fn picture_depth(uv: vec2f) -> f32 {
    let stored = stored_depth_at(uv * frame.resolution - frame.tile_origin);
    return select(1e9, distance_ahead(stored), stored > 0.0);
}

@fragment
fn pass_fragment(spot: Spot) -> @location(0) vec4f {
    var in = describe_pixel(spot.clip.xy);
    let given = textureLoad(source_texture, vec2u(spot.clip.xy), 0);
    in.color = with_straight_alpha(given);
    in.depth = picture_depth(in.uv);
    let color = unless_cut_short(shade(in));
    let is_gradient = (dither_for(color.rgb) > 0.0) | is_source_changing(spot.clip.xy, given);
    let light = dithered(within_half_floats(color.rgb), spot.clip.xy, f32(is_gradient) * CAUTIOUS_DITHER);
#if BLEND
    return vec4f(light, 1.0) * saturate(color.a);
#else
    return vec4f(light, 1.0);
#endif
}
