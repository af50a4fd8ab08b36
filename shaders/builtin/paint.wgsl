// A material's values. Mirrors `Paint` in src/render/store/materials.rs.

// A texture's UV transform, by rows. `u.w` is 1 for the second UV set, and `v.w` holds the two wraps.
struct Mapping {
    u: vec4f,
    v: vec4f,
}

struct Paint {
    color: vec4f,
    ambient: vec3f,
    cutoff: f32,
    diffuse: vec3f,
    shininess: f32,
    // Phong's `specular`, or Pbr's `specular_color`.
    specular: vec3f,
    metallic: f32,
    emissive: vec3f,
    roughness: f32,
    // A stroke's or a point's width in pixels and a point's in the mesh's units.
    placement: vec2f,
    normal_strength: f32,
    occlusion_strength: f32,
    attenuation_color: vec3f,
    attenuation_distance: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    // How thick the mesh is along its axes, or zero if it encloses nothing.
    solid: vec3f,
    // Below zero, `solid` applies.
    thickness: f32,
    transmission: f32,
    ior: f32,
    dispersion: f32,
    specular_strength: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_strength: f32,
    anisotropy: f32,
    // The least and the greatest.
    iridescence_thickness: vec2f,
    iridescence: f32,
    iridescence_ior: f32,
    anisotropy_rotation: f32,
    // A stroke's dash and gap and the sizes of its two heads, and the ball around it. Mirrors `Marks`.
    // For points, `marks.x` is their softness.
    marks: vec4f,
    ball: vec4f,
    mappings: array<Mapping, 17>,
}

// The properties of a point on a surface that lighting needs.
struct Surface {
    color: vec4f,
    normal: vec3f,
    metallic: f32,
    roughness: f32,
    emissive: vec3f,
    occlusion: f32,
#if SPECULAR
    ior: f32,
    specular: f32,
    specular_color: vec3f,
#endif
#if TRANSMISSION
    transmission: f32,
    thickness: f32,
    attenuation_color: vec3f,
    attenuation_distance: f32,
#endif
#if DISPERSION
    dispersion: f32,
#endif
#if CLEARCOAT
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal: vec3f,
#endif
#if SHEEN
    sheen_color: vec3f,
    sheen_roughness: f32,
#endif
#if ANISOTROPY
    anisotropy: f32,
    anisotropy_rotation: f32,
#endif
#if IRIDESCENCE
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness: f32,
#endif
}

@group(1) @binding(0) var<uniform> paint: Paint;
#if TEXTURE
@group(1) @binding(2) var base_map: texture_2d<f32>;
@group(1) @binding(3) var base_map_sampler: sampler;
#endif

// `uvs` holds both UV sets.
fn mapped_uv(slot: i32, uvs: vec4f) -> vec2f {
    let mapping = paint.mappings[slot];
    let uv = vec3f(select(uvs.xy, uvs.zw, mapping.u.w > 0.5), 1.0);
    return vec2f(dot(mapping.u.xyz, uv), dot(mapping.v.xyz, uv));
}

#if CELLS
// One texel, exactly. Two bits for each axis say what lies beyond the edges: 0 repeats, 1 mirrors and 2 clamps.
fn cell_of_texture(texels: texture_2d<f32>, slot: i32, at: vec2i) -> vec4f {
    let size = vec2f(textureDimensions(texels));
    let wraps = (vec2u(u32(paint.mappings[slot].v.w)) >> vec2u(0u, 2u)) & vec2u(3u);
    let period = size * (1.0 + vec2f(wraps & vec2u(1u)));
    let reach = 4e6 * (1.0 - vec2f(wraps >> vec2u(1u)));
    let place = clamp(vec2f(at) + 0.5, 0.5 - reach, size - 0.5 + reach);
    let within = place - period * floor(place / period);
    return textureLoad(texels, vec2i(min(within, 2.0 * size - within)), 0);
}

// Counts texels row by row, and gives the last one again past the end.
fn item_of_texture(texels: texture_2d<f32>, index: u32) -> vec4f {
    let size = vec2i(textureDimensions(texels));
    let last = i32(min(index, u32(size.x * size.y - 1)));
    // Dividing whole numbers is slow, and a float's quotient is at most one row out.
    let guess = i32(f32(last) / f32(size.x));
    let rest = last - guess * size.x;
    let row = guess + i32(rest >= size.x) - i32(rest < 0);
    return textureLoad(texels, vec2i(last - row * size.x, row), 0);
}
#endif

fn plain_surface(color: vec4f, normal: vec3f) -> Surface {
    return Surface(
        color, normal, paint.metallic, paint.roughness, paint.emissive, 1.0,
#if SPECULAR
        paint.ior, paint.specular_strength, paint.specular,
#endif
#if TRANSMISSION
        paint.transmission, paint.thickness, paint.attenuation_color, paint.attenuation_distance,
#endif
#if DISPERSION
        paint.dispersion,
#endif
#if CLEARCOAT
        paint.clearcoat, paint.clearcoat_roughness, normal,
#endif
#if SHEEN
        paint.sheen_color, paint.sheen_roughness,
#endif
#if ANISOTROPY
        paint.anisotropy, paint.anisotropy_rotation,
#endif
#if IRIDESCENCE
        paint.iridescence, paint.iridescence_ior, paint.iridescence_thickness.y,
#endif
    );
}

#if COUNT_TURNS
// The most iterations of all a user's loops for one pixel or vertex. Nothing else can stop an endless loop.
const MAX_TURNS = 50000u;

var<private> turns_taken: u32;

fn is_out_of_turns() -> bool {
    turns_taken++;
    return turns_taken > MAX_TURNS;
}
#endif

// Magenta if a user's loop was cut short.
fn unless_cut_short(color: vec4f) -> vec4f {
#if COUNT_TURNS
    return select(color, vec4f(1.0, 0.0, 1.0, 1.0), turns_taken > MAX_TURNS);
#else
    return color;
#endif
}
