// glTF's metallic-roughness model and its extensions. Light is measured so that 1 shows a white matt surface as white.

#include "lights.wgsl"
#include "lobes.wgsl"

// Smoother surfaces would shrink a light's reflection to less than a pixel.
const LEAST_ROUGHNESS = 0.05;
const DIELECTRIC_REFLECTANCE = 0.04;

// A surface as one viewer sees it, worked out once for all lights.
struct Finish {
    normal: vec3f,
    // The cosine between the normal and the view.
    facing_view: f32,
    // Head on, and at a grazing angle.
    reflectance: vec3f,
    edge: f32,
    alpha_squared: f32,
    // The share of light that gets through the sheen and the clear coat.
    uncovered: f32,
#if ANISOTROPY
    axes: mat3x3f,
    alphas: vec2f,
#endif
#if IRIDESCENCE
    // What the film reflects at this angle of view, and how much of it there is.
    film: vec4f,
#endif
#if SHEEN
    sheen_color: vec3f,
    sheen_roughness: f32,
#endif
#if CLEARCOAT
    clearcoat: f32,
    coat_normal: vec3f,
    coat_facing_view: f32,
    coat_alpha_squared: f32,
#endif
}

// What a surface does with the light around it.
struct Lit {
    light: vec3f,
    // The part of `light` that a non-metal reflects, and the share of all light that it does.
    gloss: vec4f,
    // The share of the light behind that comes through.
    passed: vec3f,
}

fn strongest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// How far Schlick's Fresnel term has gone from its head-on value to its grazing one.
fn schlick(cosine: f32) -> f32 {
    let grazing = 1.0 - saturate(cosine);
    return grazing * grazing * grazing * grazing * grazing;
}

fn head_on_reflectance(ior: f32) -> f32 {
    let step = (ior - 1.0) / (ior + 1.0);
    return step * step;
}

// GGX with Smith's height-correlated masking (Heitz 2014), times pi and the light's cosine.
fn ggx_lobe(alpha_squared: f32, facing_view: f32, facing: f32, aligned: f32) -> f32 {
    let spread = aligned * aligned * (alpha_squared - 1.0) + 1.0;
    let cosines = vec2f(facing, facing_view);
    let masking = dot(cosines.yx, sqrt(mix(cosines * cosines, vec2f(1.0), alpha_squared)));
    return facing * 0.5 * alpha_squared / max(spread * spread * masking, 1e-16);
}

fn reflect_beam(finish: Finish, at: Receiver, beam: Beam) -> Reflection {
    let facing = saturate(dot(finish.normal, beam.towards_light));
    let between = beam.towards_light + at.view;
    let halfway = between * inverseSqrt(max(dot(between, between), 1e-12));
    let aligned = saturate(dot(finish.normal, halfway));
    let grazing = schlick(dot(at.view, halfway));
#if ANISOTROPY
    let lobe = stretched_lobe(finish.axes, finish.alphas, at.view, beam.towards_light, halfway);
#else
    let lobe = ggx_lobe(finish.alpha_squared, finish.facing_view, facing, aligned);
#endif
    var fresnel = mix(finish.reflectance, vec3f(finish.edge), grazing);
#if IRIDESCENCE
    fresnel = mix(fresnel, finish.film.rgb, finish.film.a);
#endif
    var reflected = lobe * finish.uncovered * fresnel;
#if SHEEN
    reflected += finish.sheen_color * sheen_lobe(finish.sheen_roughness, finish.facing_view, facing, aligned);
#endif
#if CLEARCOAT
    let on_coat = saturate(finish.coat_normal * mat2x3f(beam.towards_light, halfway));
    let coat_lobe = ggx_lobe(finish.coat_alpha_squared, finish.coat_facing_view, on_coat.x, on_coat.y);
    reflected += finish.clearcoat * coat_lobe * mix(DIELECTRIC_REFLECTANCE, 1.0, grazing);
#endif
    return Reflection(beam.color * facing, beam.color * reflected);
}

// The share of even light that one bounce returns is x times the head-on reflectance plus y times the grazing one
// (Karis, "Physically Based Shading on Mobile", 2014).
fn single_bounce(facing_view: f32, roughness: f32) -> vec2f {
    let fit = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let grazing = min(fit.x * fit.x, exp2(-9.28 * facing_view)) * fit.x + fit.y;
    return vec2f(-1.04, 1.04) * grazing + fit.zw;
}

// The light that later bounces return (Fdez-Agüera, "A Multiple-Scattering Microfacet Model", 2019).
fn later_bounces(reflectance: vec3f, edge: f32, first: vec2f) -> vec3f {
    let trapped = 1.0 - first.x - first.y;
    let average = reflectance + (edge - reflectance) / 21.0;
    return (reflectance * first.x + edge * first.y) * average * trapped / (1.0 - trapped * average);
}

// A rough surface's reflection leans towards its normal.
fn mirrored_light(normal: vec3f, view: vec3f, roughness: f32) -> vec3f {
    return light_along(mix(reflect(-view, normal), normal, roughness * roughness * roughness * roughness), roughness);
}

// `grain` is the direction of anisotropy.
fn lit_surface(look: Surface, at: Receiver, grain: vec3f) -> Lit {
    let normal = normalize(look.normal);
    let metallic = saturate(look.metallic);
    // A surface that curves within one pixel reflects as a rougher one would. Without this, small layered parts sparkle.
    var curving = 0.0;
#if CLEARCOAT || IRIDESCENCE || TRANSMISSION
    curving = strongest(max(abs(dpdx(at.normal)), abs(dpdy(at.normal))));
#endif
    let roughness = min(max(look.roughness, LEAST_ROUGHNESS) + curving, 1.0);
    let alpha = roughness * roughness;
    let facing_view = clamp(dot(normal, at.view), 1e-4, 1.0);
    var dielectric = vec3f(DIELECTRIC_REFLECTANCE);
    var dielectric_edge = 1.0;
    var metal = look.color.rgb;
#if SPECULAR
    dielectric_edge = saturate(look.specular);
    dielectric = saturate(head_on_reflectance(max(look.ior, 1.0)) * look.specular_color) * dielectric_edge;
#endif

    var finish: Finish;
    finish.normal = normal;
    finish.facing_view = facing_view;
    finish.reflectance = mix(dielectric, metal, metallic);
    finish.edge = dielectric_edge + (1.0 - dielectric_edge) * metallic;
    finish.alpha_squared = alpha * alpha;
    finish.uncovered = 1.0;
    var filmed = 0.0;
#if IRIDESCENCE
    filmed = select(0.0, saturate(look.iridescence), look.iridescence_thickness > 0.0);
    finish.film = vec4f(film_reflectance(finish.reflectance, max(look.iridescence_ior, 1.0), look.iridescence_thickness, facing_view), filmed);
    // The head-on reflectance that Schlick's formula would turn into the film's.
    let grazing = min(schlick(facing_view), 0.9999);
    let head_on = saturate((finish.film.rgb - grazing) / (1.0 - grazing));
    dielectric = mix(dielectric, head_on, filmed);
    metal = mix(metal, head_on, filmed);
#endif
    var mirror_normal = normal;
#if ANISOTROPY
    let anisotropy = saturate(look.anisotropy);
    let along = unit_tangent(grain, normal);
    finish.axes = mat3x3f(along, cross(normal, along), normal);
    finish.alphas = vec2f(mix(alpha, 1.0, anisotropy * anisotropy), alpha);
    mirror_normal = grooved_normal(finish.axes, at.view, anisotropy, roughness);
#endif

    // The layers on top, from the outside in. Each takes its share from what lies under it.
    let around = light_around(normal);
    var from_layers = vec3f();
    var emitted = look.emissive;
#if CLEARCOAT
    let coat_roughness = min(max(look.clearcoat_roughness, LEAST_ROUGHNESS) + curving, 1.0);
    finish.clearcoat = saturate(look.clearcoat);
    finish.coat_normal = normalize(look.clearcoat_normal);
    finish.coat_facing_view = clamp(dot(finish.coat_normal, at.view), 1e-4, 1.0);
    finish.coat_alpha_squared = coat_roughness * coat_roughness * coat_roughness * coat_roughness;
    let coated = finish.clearcoat * dot(single_bounce(finish.coat_facing_view, coat_roughness), vec2f(DIELECTRIC_REFLECTANCE, 1.0));
    from_layers = coated * mirrored_light(finish.coat_normal, at.view, coat_roughness);
    finish.uncovered = 1.0 - coated;
    emitted *= finish.uncovered;
#endif
#if SHEEN
    finish.sheen_color = saturate(look.sheen_color) * finish.uncovered;
    finish.sheen_roughness = clamp(look.sheen_roughness, 0.07, 1.0);
    let fuzz = finish.sheen_color * sheen_albedo(finish.sheen_roughness, facing_view);
    from_layers += fuzz * around;
    finish.uncovered -= strongest(fuzz);
#endif

    // Metal and dielectric are computed separately, so that their mix also reflects no more light than it gets.
    let first = single_bounce(facing_view, roughness);
    let mirrored = (mix(dielectric, metal, metallic) * first.x + finish.edge * first.y) * finish.uncovered;
    let dielectric_later = later_bounces(dielectric, dielectric_edge, first);
    let later = mix(dielectric_later, later_bounces(min(metal, vec3f(1.0)), 1.0, first), metallic);
    // As glTF has it, a coloured reflection takes its strongest channel from all three. A film takes only what it reflects.
    let reflected_share = dielectric * first.x + dielectric_edge * first.y + dielectric_later;
    let turned_back = mix(vec3f(strongest(reflected_share)), reflected_share, filmed);
    let entered = look.color.rgb * (1.0 - turned_back) * (1.0 - metallic);
    var passed = vec3f();
#if TRANSMISSION
    passed = entered * saturate(look.transmission);
#endif
    let scattered = (entered - passed + later) * finish.uncovered;

    let direct = direct_light(finish, at);
    let openness = look.occlusion * openness_at(at);
    let reflected = direct.specular + (mirrored * mirrored_light(mirror_normal, at.view, roughness) + from_layers) * openness;
    let light = scattered * (direct.diffuse + around * openness) + reflected + emitted;
    return Lit(light, vec4f(reflected, 1.0 - (1.0 - turned_back.g) * finish.uncovered) * (1.0 - metallic), passed * finish.uncovered);
}
