// Light on its way through glass: bent, absorbed and blurred. Mirrors src/render/passes/behind.rs.

// A piece of glass, around one point of its surface.
struct Body {
    // In the world's units.
    thickness: f32,
    // How nearly it is a slab, and how nearly a ball.
    flat: f32,
    round: f32,
}

// The way through a body.
struct Crossing {
    distance: f32,
    // From where the view enters to the point that it is taken to see.
    step: vec3f,
}

// Glass is flat where its surface hardly turns over its thickness. A curved solid is round, unless it is told its thickness.
fn glass_body(look: Surface, at: Receiver, front: bool, scale: f32) -> Body {
    // The front of a solid stands for the whole way through it.
    let thickness = select(max(look.thickness, 0.0) * scale, 0.0, !front && paint.solid.x > 0.0);
    let turn = length(fwidth(at.normal)) / max(length(fwidth(at.offset)), 1e-18);
    let curved = smoothstep(0.0, 0.3, turn * thickness);
    return Body(thickness, 1.0 - curved, select(0.0, curved, paint.thickness < 0.0 && paint.solid.x > 0.0));
}

// A slab is crossed at a slant, and a ball along a chord. Other glass is crossed in its thickness, as glTF's viewers do.
fn crossing(body: Body, normal: vec3f, view: vec3f, ior: f32) -> Crossing {
    let inside = refract(-view, normal, 1.0 / max(ior, 1.0));
    let slant = max(abs(dot(inside, normal)), 0.05);
    let distance = body.thickness * (1.0 + body.flat * (1.0 / slant - 1.0) + body.round * (slant - 1.0));
    // A ball bends the view as much again on its way out, which turns what is a diameter beyond it upside down.
    let onward = reflect(view, inside) * body.thickness * body.round;
    return Crossing(distance, inside * distance + onward);
}

// Beer's law.
fn unabsorbed(look: Surface, distance: f32) -> vec3f {
    return pow(clamp(look.attenuation_color, vec3f(1e-20), vec3f(1.0)), vec3f(distance / max(look.attenuation_distance, 1e-15)));
}

#if REFRACT
// The light of all that has been drawn so far, and ever more blurred in each level.
@group(3) @binding(0) var seen_picture: texture_2d<f32>;

fn light_behind(at: Receiver, through: Crossing, level: f32) -> vec4f {
    let near = clip_at(at.offset);
    let far = clip_at(at.offset + through.step);
    let shift = (far.xy / max(far.w, 0.01 * near.w) - near.xy / near.w) * vec2f(0.5, -0.5) * frame.tile_size;
    let texel = clamp(at.pixel + shift, vec2f(0.5), frame.tile_size - 0.5) + tile_in_blur_grid();
    return textureSampleLevel(seen_picture, seen_sampler, texel / vec2f(textureDimensions(seen_picture)), level);
}

// What is seen through a point, multiplied by its alpha.
fn refracted_light(look: Surface, at: Receiver, body: Body) -> vec4f {
    let normal = normalize(look.normal);
    // Glass that does not bend light does not scatter it either.
    let frost = saturate(look.roughness) * saturate(2.0 * look.ior - 2.0);
    let level = log2(1.0 + frame.resolution.y * min((pow(700.0, frost) - 1.0) / 700.0, 1.0 / 6.0));
    var light = light_behind(at, crossing(body, normal, at.view, look.ior), level);
#if DISPERSION
    let spread = (look.ior - 1.0) * look.dispersion / 40.0;
    light.r = light_behind(at, crossing(body, normal, at.view, look.ior - spread), level).r;
    light.b = light_behind(at, crossing(body, normal, at.view, look.ior + spread), level).b;
#endif
#if DEVELOP
    return vec4f(light.rgb / max(frame.exposure, 1e-15), light.a);
#else
    return vec4f(light.rgb / to_stored(vec3f(1.0)), light.a);
#endif
}
#endif

#if TINT
// The way to the light whose map is being drawn.
fn towards_viewpoint(offset: vec3f) -> vec3f {
    let rows = transpose(viewpoint.clip_from_offset);
    return normalize(select(-offset, cross(rows[0].xyz / length(rows[0].xyz), rows[1].xyz), rows[3].w > 0.5));
}

// Thick, curved glass throws the light at its rim aside, which darkens the rim of its shadow.
fn undeflected(look: Surface, at: Receiver, body: Body) -> f32 {
    let facing = saturate(dot(at.normal, at.view));
    return mix(1.0, facing * facing, (1.0 - body.flat) * saturate(2.0 * look.ior - 2.0));
}
#endif
