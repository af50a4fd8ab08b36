// Lays the overlay over the finished picture as CSS would: by mixing sRGB values, and not light.

#include "screen.wgsl"

// `source_texture` holds the picture. `glow_texture` holds the overlay, for the viewport alone.
@fragment
fn overlay_fragment(spot: Spot) -> @location(0) vec4f {
    let under = textureLoad(source_texture, vec2u(spot.clip.xy), 0);
    let over = textureLoad(glow_texture, vec2u(spot.uv * vec2f(textureDimensions(glow_texture))), 0);
    if all(over == vec4f()) {
        return under;
    }
    var behind = saturate(with_straight_alpha(under));
#if !DISPLAY
    behind = vec4f(to_display(behind.rgb), behind.a);
#endif
    let mixed = over + vec4f(behind.rgb, 1.0) * behind.a * (1.0 - over.a);
#if DISPLAY
    return mixed;
#else
    return vec4f(to_linear(with_straight_alpha(mixed).rgb), 1.0) * mixed.a;
#endif
}
