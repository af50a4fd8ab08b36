// Runs a user's `start` or `advance` for each cell of a buffer.

#include "screen.wgsl"
#include "paint.wgsl"

// The buffer as the last step left it.
@group(1) @binding(2) var own_texture: texture_2d<f32>;
@group(1) @binding(3) var own_sampler: sampler;

struct Cell {
    value: vec4f,
    at: vec2i,
    size: vec2i,
    uv: vec2f,
    index: u32,
    // Which of this tick's steps this is, and the seconds that each stands for.
    step: u32,
    dt: f32,
}

fn cell_own(at: vec2i) -> vec4f {
    return cell_of_texture(own_texture, 0, at);
}

fn item_own(index: u32) -> vec4f {
    return item_of_texture(own_texture, index);
}

fn sample_own(uv: vec2f) -> vec4f {
    return textureSampleLevel(own_texture, own_sampler, uv, 0.0);
}

@fragment
fn buffer_fragment(spot: Spot) -> @location(0) vec4f {
    var in: Cell;
    in.at = vec2i(spot.clip.xy);
    in.size = vec2i(textureDimensions(own_texture));
    in.uv = (vec2f(in.at) + 0.5) / vec2f(in.size);
    in.index = u32(in.at.x + in.size.x * in.at.y);
    // Mirrors `Step::instance` in src/render/simulation/tick.rs.
    in.step = spot.instance & 1023u;
    in.dt = 1.0 / (60.0 * f32(spot.instance >> 10u));
    in.value = textureLoad(own_texture, in.at, 0);
#if START && !ADVANCING
    in.value = start(in);
#endif
#if ADVANCE && !STARTING
    in.value = advance(in);
#endif
    return unless_cut_short(in.value);
}
