// A Pbr material's maps, and the directions along a surface that some of them need.
//
// `read_maps` is written for each pipeline by src/shader/maps.rs. It gives white for a map that the material lacks.

// Where a point lies in the world and on the maps.
struct Footing {
    // From the camera.
    offset: vec3f,
    // Both UV sets.
    uvs: vec4f,
    // The mesh's own, if it has one.
    tangent: vec4f,
}

#if NORMAL_MAP || CLEARCOAT_NORMAL_MAP || ANISOTROPY
fn unit_tangent(way: vec3f, normal: vec3f) -> vec3f {
    let flat = way - normal * dot(way, normal);
    return flat * inverseSqrt(max(dot(flat, flat), 1e-36));
}

// The directions to the right and up in a map. Where the mesh has no tangents, they come from how `uv` runs on screen.
fn map_axes(point: Fragment, at: Footing, uv: vec2f) -> mat2x3f {
    let face = select(-1.0, 1.0, point.front);
#if TANGENTS
    let right = unit_tangent(at.tangent.xyz, point.normal);
    return mat2x3f(right * face, cross(point.normal, right) * select(1.0, -1.0, at.tangent.w < 0.0));
#else
    let uv_x = dpdx(uv);
    let uv_y = dpdy(uv);
    let side = sign(uv_x.x * uv_y.y - uv_x.y * uv_y.x) * face;
    let along_u = unit_tangent((dpdx(at.offset) * uv_y.y - dpdy(at.offset) * uv_x.y) * side, point.normal);
    let along_v = unit_tangent((dpdy(at.offset) * uv_x.x - dpdx(at.offset) * uv_y.x) * side, point.normal);
    return mat2x3f(along_u, -along_v);
#endif
}

fn bumped_normal(normal: vec3f, axes: mat2x3f, texel: vec4f, strength: f32) -> vec3f {
    let bump = texel.xyz * 2.0 - 1.0;
    return axes * bump.xy * strength + normal * max(bump.z, 1e-3);
}
#endif

// The direction in which anisotropy stretches highlights.
fn grain_direction(look: Surface, point: Fragment, at: Footing) -> vec3f {
#if ANISOTROPY
    var uv = at.uvs.xy;
#if ANISOTROPY_MAP
    uv = mapped_uv(anisotropy_texture_slot, at.uvs);
#endif
#if NORMAL_MAP
    uv = mapped_uv(normal_texture_slot, at.uvs);
#endif
    let turn = vec2f(cos(radians(look.anisotropy_rotation)), sin(radians(look.anisotropy_rotation)));
    let mapped = map_axes(point, at, uv) * turn;
    // Where there are no UVs, it runs round the Y axis.
    let level = unit_tangent(vec3f(point.normal.z + 1e-6, 0.0, -point.normal.x), point.normal);
    return select(mat2x3f(level, cross(point.normal, level)) * turn, mapped, dot(mapped, mapped) > 1e-6);
#else
    return vec3f();
#endif
}

fn mapped_surface(base: Surface, point: Fragment, at: Footing) -> Surface {
    var look = base;
#if MAPS
    let maps = read_maps(at.uvs);
    look.emissive *= maps.emissive_texture.rgb;
    look.roughness *= maps.metallic_roughness_texture.g;
    look.metallic *= maps.metallic_roughness_texture.b;
    look.occlusion = 1.0 + (maps.occlusion_texture.r - 1.0) * paint.occlusion_strength;
#if NORMAL_MAP
    let axes = map_axes(point, at, mapped_uv(normal_texture_slot, at.uvs));
    look.normal = bumped_normal(point.normal, axes, maps.normal_texture, paint.normal_strength);
#endif
#if SPECULAR
    look.specular *= maps.specular_texture.a;
    look.specular_color *= maps.specular_color_texture.rgb;
#endif
#if TRANSMISSION
    look.transmission *= maps.transmission_texture.r;
    look.thickness *= maps.thickness_texture.g;
#endif
#if CLEARCOAT
    look.clearcoat *= maps.clearcoat_texture.r;
    look.clearcoat_roughness *= maps.clearcoat_roughness_texture.g;
#endif
#if CLEARCOAT_NORMAL_MAP
    let coat_axes = map_axes(point, at, mapped_uv(clearcoat_normal_texture_slot, at.uvs));
    look.clearcoat_normal = bumped_normal(point.normal, coat_axes, maps.clearcoat_normal_texture, paint.clearcoat_normal_strength);
#endif
#if SHEEN
    look.sheen_color *= maps.sheen_color_texture.rgb;
    look.sheen_roughness *= maps.sheen_roughness_texture.a;
#endif
#if ANISOTROPY_MAP
    look.anisotropy *= maps.anisotropy_texture.b;
    look.anisotropy_rotation += degrees(atan2(maps.anisotropy_texture.g - 0.5, maps.anisotropy_texture.r - 0.500001));
#endif
#if IRIDESCENCE
    look.iridescence *= maps.iridescence_texture.r;
    look.iridescence_thickness = mix(paint.iridescence_thickness.x, paint.iridescence_thickness.y, maps.iridescence_thickness_texture.g);
#endif
#endif
    return look;
}
