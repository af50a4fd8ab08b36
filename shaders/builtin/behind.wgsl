// Copies the picture so far for glass to read, or halves and blurs that copy. `SHARP` copies it unchanged.

#include "screen.wgsl"
#if DEVELOP
#include "tone.wgsl"
#endif

@fragment
fn behind_fragment(spot: Spot) -> @location(0) vec4f {
#if SHARP
    return textureLoad(source_texture, vec2u(spot.uv * vec2f(textureDimensions(source_texture))), 0);
#endif
#if BLUR
    // These four taps weigh the texels as 1, 3, 3, 1 along each axis.
    let reach = 0.75 / vec2f(textureDimensions(source_texture));
    let flipped = vec2f(reach.x, -reach.y);
    return (source_at(spot.uv + reach) + source_at(spot.uv - reach) + source_at(spot.uv + flipped) + source_at(spot.uv - flipped)) / 4.0;
#endif
#if !SHARP && !BLUR
    let pixel = clamp(spot.clip.xy - tile_in_blur_grid(), vec2f(), frame.tile_size - 0.5);
    var color = textureLoad(source_texture, vec2u(pixel), 0);
#if TONE_NEUTRAL || TONE_ACES || TONE_AGX
    // Glass filters light and adds to it, so the tone mapping is undone here, and done again on the result.
    color = vec4f(max(tone_unmapped(saturate(with_straight_alpha(color).rgb)), vec3f()), 1.0) * color.a;
#endif
    return min(color, vec4f(BRIGHTEST_STORED));
#endif
}
