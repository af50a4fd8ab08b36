// Exposure and tone mapping, from linear light to linear light no brighter than white.
//
// `tone_unmapped` undoes `tone_mapped` as nearly as it can, for what is seen through glass.

#if TONE_NEUTRAL
const KNEE = 0.76;
const DESATURATION = 0.15;

// Khronos PBR Neutral.
fn tone_mapped(light: vec3f) -> vec3f {
    let least = min(light.r, min(light.g, light.b));
    let color = light - select(0.04, least - 6.25 * least * least, least < 0.08);
    let peak = max(color.r, max(color.g, color.b));
    if peak < KNEE {
        return color;
    }
    let pressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(pressed), color * pressed / peak, 1.0 / (DESATURATION * (peak - pressed) + 1.0));
}

fn tone_unmapped(shown: vec3f) -> vec3f {
    var color = min(shown, vec3f(0.996));
    let pressed = max(color.r, max(color.g, color.b));
    if pressed > KNEE {
        let peak = (1.0 - KNEE) * (1.0 - KNEE) / (1.0 - pressed) + 2.0 * KNEE - 1.0;
        color = max(mix(vec3f(pressed), color, DESATURATION * (peak - pressed) + 1.0), vec3f()) * peak / pressed;
    }
    let least = min(color.r, min(color.g, color.b));
    return color + select(0.04, 0.4 * sqrt(least) - least, least < 0.04);
}
#endif

#if TONE_ACES || TONE_AGX
// The vector that `matrix` turns into `result`.
fn solved(matrix: mat3x3f, result: vec3f) -> vec3f {
    let cofactors = mat3x3f(cross(matrix[1], matrix[2]), cross(matrix[2], matrix[0]), cross(matrix[0], matrix[1]));
    return result * cofactors / dot(matrix[0], cofactors[0]);
}
#endif

#if TONE_ACES
const INTO = mat3x3f(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
const BACK = mat3x3f(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);

// Stephen Hill's fit of the ACES transforms, brightened by 1 / 0.6 so that mid grey keeps its level.
fn tone_mapped(light: vec3f) -> vec3f {
    let x = INTO * light / 0.6;
    return saturate(BACK * ((x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081)));
}

fn tone_unmapped(shown: vec3f) -> vec3f {
    let y = clamp(solved(BACK, shown), vec3f(), vec3f(1.0));
    let a = 1.0 - 0.983729 * y;
    let b = 0.0245786 - 0.432951 * y;
    return solved(INTO, (sqrt(b * b + 4.0 * a * (0.000090537 + 0.238081 * y)) - b) / (2.0 * a)) * 0.6;
}
#endif

#if TONE_AGX
const INTO = mat3x3f(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
const BACK = mat3x3f(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.099030, -0.098961, 1.151074);
const DARKEST_STOP = -12.47393;
const STOPS = 16.5;

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its curve.
fn tone_mapped(light: vec3f) -> vec3f {
    let x = saturate((log2(max(INTO * light, vec3f(1e-10))) - DARKEST_STOP) / STOPS);
    return pow(clamp(BACK * agx_curve(x), vec3f(1e-6), vec3f(1.0)), vec3f(2.2));
}

fn agx_curve(x: vec3f) -> vec3f {
    return (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
}

fn tone_unmapped(shown: vec3f) -> vec3f {
    let y = solved(BACK, pow(max(shown, vec3f(1e-12)), vec3f(1.0 / 2.2)));
    // Newton's method, from where the curve is steepest.
    var x = vec3f(0.6);
    for (var turn = 0; turn < 4; turn++) {
        let slope = (agx_curve(x + 0.01) - agx_curve(x - 0.01)) * 50.0;
        x = saturate(x - (agx_curve(x) - y) / max(slope, vec3f(0.1)));
    }
    return solved(INTO, exp2(x * STOPS + DARKEST_STOP));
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
