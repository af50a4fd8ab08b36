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
    return base * (scattered + paint.specular * direct.specular) + paint.emissive;
#else
    return base * scattered + paint.specular * direct.specular + paint.emissive;
#endif
}
