fn shade(in: Fragment) -> vec4f {
    let grown = sample_coral(in.position.xz / 5).y;
    let shine = 0.8 + 6 * (grown - sample_coral(in.position.xz / 5 - 0.006).y) + 4 * frame.audio_level;
    return vec4f(vec3f(0, 0.005, 0.02) + smoothstep(0.1, 0.3, grown) * vec3f(0.005, 0.07, 0.1) * shine, 1);
}
