// A buffer between two ticks. The instance's number is the share of the way, in 65,536ths.

#include "screen.wgsl"

@group(1) @binding(0) var earlier_cells: texture_2d<f32>;
@group(1) @binding(1) var later_cells: texture_2d<f32>;

@fragment
fn between_fragment(spot: Spot) -> @location(0) vec4f {
    let earlier = textureLoad(earlier_cells, vec2i(spot.clip.xy), 0);
    return earlier + (textureLoad(later_cells, vec2i(spot.clip.xy), 0) - earlier) * (f32(spot.instance) / 65536.0);
}
