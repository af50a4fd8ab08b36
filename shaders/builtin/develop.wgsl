// Adds the bloom to the scene's light, then exposes and tone-maps it.

#include "screen.wgsl"
#include "tone.wgsl"

@fragment
fn develop_fragment(spot: Spot) -> @location(0) vec4f {
    var color = textureLoad(source_texture, vec2u(spot.clip.xy), 0);
#if BLOOM
    let glow = textureSampleLevel(glow_texture, source_sampler, describe_pixel(spot.clip.xy).uv, 0.0).rgb * frame.bloom_strength;
    color += vec4f(glow, (1.0 - color.a) * saturate(max(glow.r, max(glow.g, glow.b))));
#endif
    return vec4f(developed(min(with_straight_alpha(color).rgb, vec3f(6e4))), 1.0) * color.a;
}
