#include "noise.wgsl"
// Gray and Scott's reaction: y eats x, and both spread.
fn start(in: Cell) -> vec4f { return vec4f(1, f32(noise(vec3f(14 * in.uv, 0.5)) > 0.3), 0, 0); }
fn advance(in: Cell) -> vec4f {
    let around = cell_own(in.at + vec2i(1, 0)) + cell_own(in.at - vec2i(1, 0))
        + cell_own(in.at + vec2i(0, 1)) + cell_own(in.at - vec2i(0, 1));
    let eaten = in.value.x * in.value.y * in.value.y;
    let reaction = vec4f(0.046 * (1 - in.value.x) - eaten, eaten - 0.109 * in.value.y, 0, 0);
    return in.value + reaction + vec4f(0.16, 0.08, 0, 0) * (around - 4 * in.value);
}
