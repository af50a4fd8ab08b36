// Everything that a node draws. `#if` keeps only what one material, mesh and pass need.

#include "frame.wgsl"
#include "paint.wgsl"
#include "vertex.wgsl"
#if PHONG
#include "phong.wgsl"
#endif
#if PBR || SURFACE && !DEPTH_ONLY
#include "maps.wgsl"
#include "pbr.wgsl"
#endif
#if REFRACT || TINT
#include "glass.wgsl"
#endif
#if MIRROR || REFLECTED
#include "mirror.wgsl"
#endif
#if DEVELOP
#include "tone.wgsl"
#endif
#if FADE_DEPTH || BEHIND_FADES
#include "fade.wgsl"
#endif

// What `shade` and `surface` are told about a point of a surface.
struct Fragment {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
    // Towards the camera.
    view: vec3f,
    local_position: vec3f,
    node_position: vec3f,
    pixel: vec2f,
    front: bool,
}

#if REFRACT || GLASS_SHADOWS
@group(3) @binding(1) var seen_sampler: sampler;
#endif

#if PEEL
// The depths between which this pass draws see-through surfaces.
@group(3) @binding(0) var nearer_layer: texture_2d<f32>;
@group(3) @binding(1) var farther_layer: texture_2d<f32>;

fn is_behind(layer: texture_2d<f32>, clip: vec4f) -> bool {
    let texel = min(vec2u(clip.xy), textureDimensions(layer) - 1u);
#if DEPTH_ONLY
    let slack = 0.0;
#else
    // With antialiasing, a triangle is also shaded at pixel centres that belong to its neighbour.
    let slack = 0.3 * fwidth(clip.z);
#endif
    return clip.z + slack < textureLoad(layer, texel, 0).r * 0.99998;
}

fn is_in_other_layer(clip: vec4f) -> bool {
    return !is_behind(nearer_layer, clip) | is_behind(farther_layer, clip);
}
#endif

#if BEFORE_GLASS
// The depth of the nearest glass, or 0.
@group(3) @binding(0) var glass_layer: texture_2d<f32>;

// What lies in front of glass is drawn after it, so that the glass does not show it a second time.
fn hides_glass(clip: vec4f) -> bool {
    let glass = textureLoad(glass_layer, min(vec2u(clip.xy), textureDimensions(glass_layer) - 1u), 0).r;
    return (glass > 0.0) & (clip.z - fwidth(clip.z) / 16.0 > glass * 1.00002);
}
#endif

#if FOG_BACKDROP
// The sky at half size.
@group(2) @binding(9) var sky_backdrop: texture_2d<f32>;
#endif

#if FOG
fn fog_share(offset: vec3f) -> f32 {
    return saturate((length(offset) - frame.fog_start) * frame.fog_density);
}

fn fogged(color: vec3f, pixel: vec2f, offset: vec3f) -> vec3f {
#if FOG_BACKDROP
    var fog_color = textureLoad(sky_backdrop, vec2u(pixel) / 2u, 0).rgb / frame.stored_share;
#else
    var fog_color = frame.fog_color;
#endif
#if ADD
    // An additive surface fades to black, since what lies behind it already has the fog's colour.
    fog_color = vec3f();
#endif
    return mix(color, fog_color, fog_share(offset));
}
#endif

// The normal of the triangle itself, for surfaces that `displace` has bent.
fn face_normal(in: Fragment) -> vec3f {
    let normal = normalize(cross(dpdx(in.position), dpdy(in.position)));
    return faceForward(normal, -in.view, normal);
}

fn describe_fragment(in: Varyings, front: bool, offset: vec3f, uvs: vec4f) -> Fragment {
    var point: Fragment;
#if DEPTH_ONLY && CUSTOM
    point.position = in.position;
#else
    point.position = frame.camera_position + offset;
#endif
#if PBR && !ORTHOGRAPHIC
    point.view = -normalize(offset);
#else
    point.view = -ray_at(in.clip.xy);
#endif
#if TINT
    point.position = viewpoint.eye + offset + frame.origin;
    point.view = towards_viewpoint(offset);
#endif
    point.pixel = in.clip.xy + frame.tile_origin;
    point.front = front;
    point.uv = uvs.xy;
#if NORMALS && !STROKE
    point.normal = in.normal * inverseSqrt(max(dot(in.normal, in.normal), 1e-36));
#else
    point.normal = point.view;
#endif
#if LIT_POINTS
    let aside = across_sprite(in);
    let towards = point.view * sqrt(max(1.0 - dot(aside, aside), 1e-4));
    point.normal = normalize(towards + aside.x * frame.camera_right - aside.y * frame.camera_up);
#endif
#if FLIP_BACK && !POINTS
    point.normal *= select(-1.0, 1.0, front);
#endif
#if VERTEX_COLORS || INSTANCE_COLORS || DISPLACE
    point.color = in.color;
#else
    point.color = paint.color;
#endif
#if TEXTURE
    var texel = textureSample(base_map, base_map_sampler, mapped_uv(0, uvs));
#if PREMULTIPLIED
    texel = vec4f(texel.rgb / max(texel.a, 1e-5), texel.a);
#endif
    point.color *= texel;
#endif
#if LOCAL_POSITION
    point.local_position = in.local_position;
    point.node_position = in.node_position;
#endif
    return point;
}

// What a material makes of a point.
struct Shaded {
    color: vec4f,
    // As in `Lit`.
    gloss: vec4f,
    passed: vec3f,
    // What is seen through glass, before it is multiplied by `passed`.
    behind: vec4f,
}

fn material_color(in: Varyings, point: Fragment, offset: vec3f, uvs: vec4f) -> Shaded {
    let pixel = in.clip.xy;
    var shaded: Shaded;
    var color = point.color;
#if MIRROR
    on_mirror = Receiver(pixel, offset, point.normal, point.view);
#endif
#if SKY_SHADOWS
#if PBR || PHONG || SURFACE
    sky_share = sky_shadow(Receiver(pixel, offset, point.normal, point.view));
#endif
#endif
#if SHADE
    color = shade(point);
#endif
#if PBR || SURFACE
    var look = plain_surface(point.color, point.normal);
#endif
#if TRANSMISSION
    look.thickness = select(paint.thickness, in.solid.x, paint.thickness < 0.0);
#endif
#if SURFACE
    look = surface(point, look);
    color = look.color;
#endif
#if PBR || SURFACE && !DEPTH_ONLY
    var footing = Footing(offset, uvs, vec4f());
#if TANGENTS && !MARKED
    footing.tangent = in.tangent;
#endif
    look = mapped_surface(look, point, footing);
    let at = Receiver(pixel, offset, point.normal, point.view);
    let lit = lit_surface(look, at, grain_direction(look, point, footing));
    color = vec4f(lit.light, color.a);
    shaded.gloss = lit.gloss;
#endif
#if REFRACT || TINT
    let body = glass_body(look, at, point.front, in.solid.y);
    shaded.passed = lit.passed * unabsorbed(look, crossing(body, normalize(look.normal), at.view, look.ior).distance);
#endif
#if REFRACT
    shaded.behind = refracted_light(look, at, body);
#endif
#if TINT
    shaded.passed *= undeflected(look, at, body);
#endif
#if PHONG
    color = vec4f(phong_color(color.rgb, Receiver(pixel, offset, point.normal, point.view)), color.a);
#endif
#if SHOW_NORMALS
    color = vec4f(point.normal * 0.5 + 0.5, 1.0);
#endif
#if SHOW_UVS
    let square = vec2i(floor(point.uv * 8.0));
    color = vec4f(vec3f(fract(point.uv), 0.25) * select(1.0, 0.8, ((square.x + square.y) & 1) == 1), 1.0);
#endif
#if SHOW_NORMALS || SHOW_UVS
    color = vec4f(to_scene_space(to_linear(color.rgb)), 1.0);
#endif
    shaded.color = unless_cut_short(color);
    return shaded;
}

#if KEEPS_GLOSS
// The reflection that a see-through colour's alpha has taken away, to be put back: it shows in full down to an alpha of
// 0.05, and only then fades out. What a texture leaves clear has no reflection.
fn kept_gloss(in: Varyings, shaded: Shaded, offset: vec3f) -> vec4f {
#if VERTEX_COLORS || INSTANCE_COLORS
    let own_alpha = in.color.a;
#else
    let own_alpha = paint.color.a;
#endif
    var share = saturate(shaded.color.a) * (1.0 / clamp(own_alpha, 0.05, 1.0) - 1.0);
    var light = shaded.gloss.rgb;
#if FOG
    share *= 1.0 - fog_share(offset);
#endif
#if DEVELOP
    light = developed(light);
#endif
    return vec4f(light, shaded.gloss.a) * share;
}
#endif

#if REFRACT
// `own` is the glass's own light. Gives all the light from this pixel, and how much of a transparent background it hides.
fn with_light_behind(own: vec3f, shaded: Shaded, pixel: vec2f, offset: vec3f) -> vec4f {
    var behind = shaded.behind.rgb;
#if FOG
    // The fog in front of the glass is in `own` already.
    behind = max(behind - fogged(vec3f(), pixel, offset) * saturate(shaded.behind.a), vec3f());
#endif
    let light = own + shaded.passed * behind;
    let hidden = 1.0 - (1.0 - shaded.behind.a) * dot(shaded.passed, vec3f(1.0 / 3.0));
    let cover = clamp(max(hidden, strongest(light)), 1e-3, 1.0);
    return vec4f(light / cover, cover);
}
#endif

#if TINT
fn tint_texel(shaded: Shaded, depth: f32, opacity: f32) -> vec4f {
    var passed = mix(vec3f(1.0), saturate(shaded.passed), opacity);
#if BLEND
    passed = mix(vec3f(1.0), passed, saturate(shaded.color.a));
#endif
    return vec4f(passed, depth * select(TINT_DEPTH_GAIN, 1.0, viewpoint.clip_from_offset[3].w > 0.5));
}
#endif

#if SAMPLE_MASK
// A bit for each of four samples, which is repeated if a pixel has more.
var<private> covered_samples = 15u;
#endif

#if CRISP_CUTOUT
// Where a pixel spans many texels, the texture's alpha is the share of them that are solid. Cutting that off would lose
// a distant fence, so that share of the samples is drawn.
fn is_cut_out(in: Varyings, uvs: vec4f, alpha: f32, is_texture_alpha: bool) -> bool {
#if VERTEX_COLORS || INSTANCE_COLORS || DISPLACE
    let own_alpha = in.color.a;
#else
    let own_alpha = paint.color.a;
#endif
    let texel = mapped_uv(0, uvs) * vec2f(textureDimensions(base_map));
    let shrunk = saturate(log2(max(max(length(dpdx(texel)), length(dpdy(texel))), 1.0)) - 0.25);
    let solid = select(0.0, saturate(alpha / max(own_alpha, 1e-5)), own_alpha >= paint.cutoff);
    let cover = mix(step(paint.cutoff, alpha), solid, shrunk * f32(is_texture_alpha));
    // Bayer's pattern of 4 by 4 pixels.
    let cell = vec2u(in.clip.xy);
    let crossed = cell.x ^ cell.y;
    let rank = f32(8u * (crossed & 1u) + 4u * (cell.y & 1u) + (crossed & 2u) + ((cell.y >> 1u) & 1u));
#if SAMPLE_MASK
    let thresholds = fract(rank / 64.0 + in.dither_shift + vec4f(0.0, 0.5, 0.25, 0.75));
    covered_samples &= u32(dot(step(max(thresholds, vec4f(0.004)), vec4f(cover)), vec4f(1.0, 2.0, 4.0, 8.0)));
    return covered_samples == 0u;
#else
    return cover < max(fract(rank / 16.0 + in.dither_shift), 0.004);
#endif
}
#endif

#if POINTS
// From -1 to 1, rightwards and downwards.
fn across_sprite(in: Varyings) -> vec2f {
    return in.sprite.xy / max(in.sprite.z, LEAST_SPRITE_RADIUS);
}

// A soft sprite that is drawn larger than it is gives the same light, so a cloud is as bright in a picture of any size.
fn soft_cover(in: Varyings) -> f32 {
    return saturate(in.sprite.z * in.sprite.z) * smoothstep(0.0, in.sprite.w, 1.0 - length(across_sprite(in)));
}

fn is_outside_sprite(in: Varyings) -> bool {
    let aside = in.sprite.xy;
    let radius = max(in.sprite.z, LEAST_SPRITE_RADIUS);
#if SAMPLE_MASK
    // Where every device puts four samples.
    let across = aside.x + vec4f(-0.125, 0.375, -0.375, 0.125);
    let down = aside.y + vec4f(-0.375, -0.125, 0.125, 0.375);
    let inside = step(across * across + down * down, vec4f(radius * radius));
    covered_samples &= u32(dot(inside, vec4f(1.0, 2.0, 4.0, 8.0)));
    return covered_samples == 0u;
#else
    return dot(aside, aside) > radius * radius;
#endif
}
#endif

fn is_left_out(in: Varyings, alpha: f32) -> bool {
    var left_out = false;
#if CUTOUT && !CRISP_CUTOUT
    left_out |= alpha < paint.cutoff;
#endif
#if FADE && DEPTH_ONLY && !PEEL && !FADE_DEPTH
    // A finer dither with the same first steps as the next, so that a shadow fades evenly.
    var cover = in.fade.x;
#if BLEND
    cover *= floor(4.0 * saturate(alpha) + 0.5) / 4.0;
#endif
    let cell = vec2u(in.clip.xy);
    let digits = ((vec3u(cell.x ^ cell.y) >> vec3u(0u, 1u, 2u)) & vec3u(1u)) * 2u + ((vec3u(cell.y) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
    left_out |= 64.0 * cover < dot(vec3f(digits), vec3f(16.0, 4.0, 1.0)) + 0.5;
#endif
#if BLEND && DEPTH_ONLY && !PEEL
    // A 2x2 ordered dither, which the shadow filter averages into a lighter shadow.
    let corner = vec2u(in.clip.xy) & vec2u(1u);
    left_out |= alpha < (f32(2u * (corner.x ^ corner.y) + corner.y) + 0.5) / 4.0;
#endif
#if PEEL
    left_out |= (alpha < 0.002) | is_in_other_layer(in.clip);
#endif
#if BEFORE_GLASS
    left_out |= hides_glass(in.clip);
#endif
#if POINTS
    left_out |= is_outside_sprite(in);
#endif
#if STROKE
    left_out |= is_outside_round_end(in);
#endif
#if MARKED
    left_out |= is_in_gap(in);
#endif
#if STROKE && BLEND
    left_out |= belongs_to_neighbor(in);
#endif
    return left_out;
}

// An opaque surface's alpha can tell a later step about it. See mirror.wgsl and lens.wgsl.
fn opaque_alpha(offset: vec3f) -> f32 {
    var alpha = 1.0;
#if REFLECTED
    alpha = inverse_spread(offset);
#endif
#if MIRROR
    alpha = select(1.0, 1.004, frame.lens_blur > 0.0);
#endif
    return alpha;
}

fn stored_depth(clip: vec4f) -> f32 {
#if EXACT_DEPTH && STROKE
    return saturate(viewpoint.depth_terms.x + viewpoint.depth_terms.y * clip.w / max(1.0 - stroke_lift(1.0), 0.5));
#endif
#if EXACT_DEPTH && !STROKE
    var nearness = clip.w;
#if WRITE_DEPTH && BLEND || WRITE_DEPTH && REFRACT
    // A stored depth takes no notice of the pipeline's bias, which lifts a see-through face off one that it lies on.
    nearness += 2e-6 * nearness + fwidth(nearness) / 32.0;
#endif
    return saturate(viewpoint.depth_terms.x + viewpoint.depth_terms.y * nearness);
#endif
#if !EXACT_DEPTH
    return clip.z;
#endif
}

#if WRITE_DEPTH
fn written_depth(in: Varyings) -> f32 {
    var depth = stored_depth(in.clip);
#if FADE
    depth += depth * fade_lift(in.fade);
#endif
#if FADE_DEPTH
    // As the pipeline's bias would.
    depth -= 2e-6 * depth;
#endif
    return depth;
}
#endif

fn fragment_light(given: Varyings, front: bool) -> vec4f {
    var in = given;
#if POINTS
    // From here on, it is the way from the centre to this pixel.
    in.sprite = vec4f(in.clip.xy - in.sprite.xy, in.sprite.zw);
#endif
    in.clip = vec4f(in.clip.xy + viewpoint.corner, stored_depth(in.clip), in.clip.w);
#if PEEL && !UVS
    // Leaving early spares the lighting, but would spoil the derivatives that textures need.
    if is_in_other_layer(in.clip) {
        discard;
    }
#endif
    var fade = vec2f(1.0, 0.0);
#if FADE
    fade = in.fade;
#endif
    var opacity = fade.x;
#if BEHIND_FADES
    opacity *= share_behind_fades(fade, in.clip);
#endif
    var uvs = vec4f();
#if UVS && !POINTS || DISPLACE && !POINTS
    uvs = in.uv.xyxy;
#endif
#if POINTS
    uvs = 0.5 + 0.5 * across_sprite(in).xyxy;
#endif
#if SECOND_UVS
    uvs = vec4f(uvs.xy, in.second_uv);
#endif
#if TINT || PBR
    let offset = in.offset;
#else
    let offset = offset_at(in.clip.xy, distance_ahead(in.clip.z));
#endif
    let point = describe_fragment(in, front, offset, uvs);
    var shaded = material_color(in, point, offset, uvs);
#if SOFT_POINTS
    shaded.color.a *= soft_cover(in);
#endif
    let color = shaded.color;
#if CRISP_CUTOUT
    if is_cut_out(in, uvs, color.a, color.a == point.color.a) {
        discard;
    }
#endif
#if CUTOUT || PEEL || BEFORE_GLASS || STROKE || POINTS || DEPTH_ONLY
    if is_left_out(in, color.a) {
        discard;
    }
#endif
#if REFLECTED
    if is_behind_mirror(offset, front) {
        discard;
    }
#endif
#if BEHIND_FADES
    if opacity == 0.0 {
        discard;
    }
#endif
#if FADE_DEPTH
    return fade_texel(fade, in.clip.z);
#endif
#if TINT
    return tint_texel(shaded, in.clip.z, opacity);
#endif
#if !TINT && !FADE_DEPTH
    var light = finished_light(in, shaded, offset);
#if FADE && !HALF_FLOAT
    // Or what is brighter than white would fade later than the rest.
    light = saturate(light);
#endif
    return light * opacity;
#endif
}

fn finished_light(in: Varyings, shaded: Shaded, offset: vec3f) -> vec4f {
    var light = shaded.color.rgb;
    var cover = 1.0;
#if FOG
    light = fogged(light, in.clip.xy, offset);
#endif
#if REFRACT
    let seen = with_light_behind(light, shaded, in.clip.xy, offset);
    light = seen.rgb;
    cover = seen.a;
#endif
#if DEVELOP
    light = developed(light);
#endif
#if PHONG || PBR || CUSTOM || FOG || VERTEX_COLORS && !POINTS
#if !ADD && !DEPTH_ONLY
    light = dithered(light, in.clip.xy, dither_for(light));
#endif
#endif
#if BLEND
    cover *= saturate(shaded.color.a);
#endif
    light *= cover;
#if KEEPS_GLOSS
    let gloss = kept_gloss(in, shaded, offset);
    light += gloss.rgb;
    cover += gloss.a;
#endif
#if !BLEND && !FADE
    cover *= opaque_alpha(offset);
#endif
#if ADD && BLEND
    cover = 0.0;
#endif
    return vec4f(to_stored(light), cover);
}

#if WRITE_DEPTH
struct Drawn {
    @builtin(frag_depth) depth: f32,
#if !DEPTH_ONLY || FADE_DEPTH
    @location(0) light: vec4f,
#endif
}

@fragment
fn mesh_fragment(in: Varyings, @builtin(front_facing) front: bool) -> Drawn {
    let light = fragment_light(in, front);
#if DEPTH_ONLY && !FADE_DEPTH
    return Drawn(written_depth(in));
#else
    return Drawn(written_depth(in), light);
#endif
}
#endif

#if !WRITE_DEPTH && DEPTH_ONLY && !FADE_DEPTH
@fragment
fn mesh_fragment(in: Varyings, @builtin(front_facing) front: bool) {
    fragment_light(in, front);
}
#endif

#if SAMPLE_MASK
struct Masked {
    @builtin(sample_mask) samples: u32,
    @location(0) light: vec4f,
}

@fragment
fn mesh_fragment(in: Varyings, @builtin(front_facing) front: bool) -> Masked {
    let light = fragment_light(in, front);
    return Masked(covered_samples * 0x1111u, light);
}
#endif

#if !WRITE_DEPTH && !DEPTH_ONLY && !SAMPLE_MASK || !WRITE_DEPTH && FADE_DEPTH && !SAMPLE_MASK
@fragment
fn mesh_fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return fragment_light(in, front);
}
#endif
