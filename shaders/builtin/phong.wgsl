// Phong's lighting model ("Illumination for Computer Generated Pictures", 1975).

#include "lights.wgsl"

struct Finish {
    mirror_direction: vec3f,
}

fn reflect_beam(finish: Finish, at: Receiver, beam: Beam) -> Reflection {
    let facing = dot(at.normal, beam.towards_light);
    let highlight = pow(max(dot(finish.mirror_direction, beam.towards_light), 1e-9), paint.shininess);
    return Reflection(beam.color * max(facing, 0.0), beam.specular * select(0.0, highlight, facing > 0.0));
}

fn phong_color(base: vec3f, at: Receiver) -> vec3f {
    let direct = direct_light(Finish(reflect(-at.view, at.normal)), at);
    let scattered = paint.ambient * light_around(at.normal) * openness_at(at) + paint.diffuse * direct.diffuse;
#if TINTED_HIGHLIGHT
    let specular = base * paint.specular;
#else
    let specular = paint.specular;
#endif
    var light = base * scattered;
#if MIRROR
    // Schlick's Fresnel term, and the roughness whose lobe is as wide as the highlight.
    let fresnel = mix(saturate(specular), saturate(50.0 * specular), pow(1.0 - saturate(abs(dot(at.normal, at.view))), 5.0));
    let roughness = min(0.82 * pow(max(paint.shininess, 1e-3), -0.25), 1.0);
    light = mix(light, light_along(reflect(-at.view, at.normal), roughness), fresnel);
#endif
    return light + specular * direct.specular + paint.emissive;
}
