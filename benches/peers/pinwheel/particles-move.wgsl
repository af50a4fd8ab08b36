#include "noise.wgsl"

fn start(in: Cell) -> vec4f {
    return vec4f((random3(vec3f(vec2f(in.at), 0)) - 0.5) * vec3f(12, 6, 4), 1);
}

fn advance(in: Cell) -> vec4f {
    return in.value + vec4f(curl(in.value.xyz) * in.dt, 0);
}
