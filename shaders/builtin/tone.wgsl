// Exposure and tone mapping, from linear light to linear light no brighter than white.

#if TONE_NEUTRAL
// Khronos PBR Neutral.
fn tone_mapped(light: vec3f) -> vec3f {
    const KNEE = 0.76;
    const DESATURATION = 0.15;
    let least = min(light.r, min(light.g, light.b));
    let color = light - select(0.04, least - 6.25 * least * least, least < 0.08);
    let peak = max(color.r, max(color.g, color.b));
    if peak < KNEE {
        return color;
    }
    let pressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(pressed), color * pressed / peak, 1.0 / (DESATURATION * (peak - pressed) + 1.0));
}
#endif

#if TONE_ACES
// Stephen Hill's fit of the ACES transforms, brightened by 1 / 0.6 so that mid grey keeps its level.
fn tone_mapped(light: vec3f) -> vec3f {
    const INTO = mat3x3f(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
    const BACK = mat3x3f(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
    let x = INTO * light / 0.6;
    return saturate(BACK * ((x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081)));
}
#endif

#if TONE_AGX
// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its curve.
fn tone_mapped(light: vec3f) -> vec3f {
    const INTO = mat3x3f(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    const BACK = mat3x3f(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.099030, -0.098961, 1.151074);
    const DARKEST_STOP = -12.47393;
    const STOPS = 16.5;
    let x = saturate((log2(max(INTO * light, vec3f(1e-10))) - DARKEST_STOP) / STOPS);
    let curve = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(clamp(BACK * curve, vec3f(1e-6), vec3f(1.0)), vec3f(2.2));
}
#endif

fn developed(light: vec3f) -> vec3f {
    let exposed = max(light * frame.exposure, vec3f());
#if TONE_NEUTRAL || TONE_ACES || TONE_AGX
    return tone_mapped(exposed);
#else
    return exposed;
#endif
}
