#include "noise.wgsl"
// w is the life that a spark has left. Once that is spent, it tries a new place on the coral.
fn advance(in: Cell) -> vec4f {
    let bass = audio_band(40, 200);
    let velocity = (1 - in.value.w) * 1.4 * curl(in.value.xyz + 0.5) + vec3f(0, 0.3 + 12 * bass, 0);
    if in.value.w > 0 { return in.value + vec4f(velocity, -0.55) * in.dt; }
    let chance = random3(vec3f(in.uv, frame.time));
    let place = 3 * chance.xy - 1.5;
    let is_born = sample_coral(place / 5).y > 0.28 && length(place) < 1.5 && chance.z < 12 * bass * bass;
    return vec4f(place.x, 0, place.y, f32(is_born));
}
