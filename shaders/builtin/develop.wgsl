// Adds the bloom to the scene's light, then exposes and tone-maps it.

#include "screen.wgsl"
#include "tone.wgsl"

@fragment
fn develop_fragment(spot: Spot) -> @location(0) vec4f {
    var color = textureLoad(source_texture, vec2u(spot.clip.xy), 0);
    var is_gradient = is_source_changing(spot.clip.xy, color);
    // Light that is added up layer by layer can still overflow.
    color = min(color, vec4f(BRIGHTEST_STORED));
#if BLOOM
    let glow = textureSampleLevel(glow_texture, source_sampler, describe_pixel(spot.clip.xy).uv, 0.0).rgb * frame.bloom_strength;
    is_gradient |= any(glow > vec3f(1e-3) * color.rgb);
    color += vec4f(glow, (1.0 - color.a) * saturate(max(glow.r, max(glow.g, glow.b))));
#endif
    let light = developed(with_straight_alpha(color).rgb / frame.stored_share);
    return vec4f(dithered(within_half_floats(light), spot.clip.xy, f32(is_gradient) * CAUTIOUS_DITHER), 1.0) * color.a;
}
