// The mean of a picture's passes. An instance is the number of the pass. Mirrors src/render/refining/average.rs.
//
// The mean so far is bound as `depth_texture`, the one input that can hold full floats. With `SHARP`, it is only read out.

#include "screen.wgsl"

@fragment
fn average_fragment(spot: Spot) -> @location(0) vec4f {
    let mean = textureLoad(depth_texture, min(vec2u(spot.clip.xy), textureDimensions(depth_texture) - 1u), 0);
#if SHARP && DISPLAY
    return vec4f(within_half_floats(to_display(with_straight_alpha(mean).rgb)), 1.0) * mean.a;
#endif
#if SHARP && !DISPLAY
    return mean;
#endif
#if !SHARP
    var light = min(textureLoad(source_texture, vec2u(spot.clip.xy), 0), vec4f(BRIGHTEST_STORED));
#if DISPLAY
    light = vec4f(to_linear(with_straight_alpha(light).rgb), 1.0) * light.a;
#endif
    return mean + (light - mean) / f32(spot.instance + 1u);
#endif
}
