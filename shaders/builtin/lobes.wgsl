// The terms that glTF's material extensions add. Like GGX in pbr.wgsl, each lobe is times pi and the light's cosine.

#if ANISOTROPY
// GGX with two roughnesses. `axes` turns a direction into its parts along the grain, across it and along the normal.
fn stretched_lobe(axes: mat3x3f, alphas: vec2f, view: vec3f, towards_light: vec3f, halfway: vec3f) -> f32 {
    let stretch = vec3f(alphas, 1.0);
    let eye = view * axes;
    let light = towards_light * axes;
    let slope = halfway * axes / stretch;
    let spread = dot(slope, slope);
    let masking = saturate(light.z) * length(eye * stretch) + max(eye.z, 1e-4) * length(light * stretch);
    return 0.5 * saturate(light.z) / max(alphas.x * alphas.y * spread * spread * masking, 1e-16);
}

// The normal of a rod along the grooves, which stretches the sky's reflection as they do (McAuley, "Rendering the
// World of Far Cry 4", 2015).
fn grooved_normal(axes: mat3x3f, view: vec3f, anisotropy: f32, roughness: f32) -> vec3f {
    let plain = 1.0 - anisotropy * (1.0 - roughness);
    return normalize(mix(unit_tangent(view, axes[1]), axes[2], plain * plain * plain * plain + 1e-6));
}
#endif

#if SHEEN
// Fibres that stand on the surface (Estevez and Kulla 2017), with the masking of Neubelt and Pettineo (2013).
fn sheen_lobe(roughness: f32, facing_view: f32, facing: f32, aligned: f32) -> f32 {
    let power = 1.0 / (roughness * roughness);
    let fibres = (1.0 + 0.5 * power) * pow(max(1.0 - aligned * aligned, 1e-6), 0.5 * power);
    return facing * fibres * min(0.25 / (facing + facing_view - facing * facing_view), 1.0);
}

// The share of even light that a white sheen returns: a fit to the lobe's integral, lowered for a smooth sheen to agree
// with three.js.
fn sheen_albedo(roughness: f32, facing_view: f32) -> f32 {
    let fall = -1.616 + 1.623 * roughness - (1.173 + 0.552 * facing_view) / roughness;
    let integral = exp2(0.189 - 1.356 * roughness + 0.092 / roughness + fall * facing_view);
    return saturate(integral * (0.45 + 0.55 * roughness * roughness));
}
#endif

#if IRIDESCENCE
// The linear colour of light that interferes with itself after a detour in nanometres. The eye's responses are
// Gaussians, whose Fourier transforms these are (Belcour and Barla, "A Practical Extension to Microfacet Theory for the
// Modeling of Varying Iridescence", 2017). Two of the four make up X.
fn interference(detour: f32) -> vec3f {
    const WEIGHTS = vec4f(0.84659, 1.00022, 1.00112, 0.15387);
    const FREQUENCIES = vec4f(0.010562, 0.011280, 0.013876, 0.014074);
    const VARIANCES = vec4f(1.7085e-7, 3.6733e-7, 2.6104e-7, 1.7877e-7);
    const FROM_XYZ = mat3x3f(3.24045, -0.96927, 0.05564, -1.53714, 1.87601, -0.20403, -0.49853, 0.04156, 1.05723);
    let waves = WEIGHTS * cos(FREQUENCIES * detour) * exp(-VARIANCES * detour * detour);
    return FROM_XYZ * vec3f(waves.x + waves.w, waves.yz);
}

// What a thin film reflects at this angle of view, over a surface whose head-on reflectance is `base`.
fn film_reflectance(base: vec3f, ior: f32, nanometres: f32, facing_view: f32) -> vec3f {
    let inside = sqrt(max(1.0 - (1.0 - facing_view * facing_view) / (ior * ior), 0.0));
    let top = mix(head_on_reflectance(ior), 1.0, schlick(facing_view));
    let root = sqrt(clamp(base, vec3f(), vec3f(0.9999)));
    let base_ior = (1.0 + root) / (1.0 - root);
    let step = (base_ior - ior) / (base_ior + ior);
    let bottom = mix(step * step, vec3f(1.0), schlick(inside));
    let round_trip = clamp(top * bottom, vec3f(1e-5), vec3f(0.9999));
    let returned = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);
    // A wave turns over where it is reflected by something denser.
    let swing = sqrt(round_trip) * select(vec3f(-1.0), vec3f(1.0), step < vec3f());
    let detour = 2.0 * ior * nanometres * inside;
    let fringes = swing * (interference(detour) + swing * interference(2.0 * detour));
    return saturate(top + returned + 2.0 * (returned + top - 1.0) * fringes);
}
#endif
