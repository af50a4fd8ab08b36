//! Each Rust struct that is sent to the device is laid out as naga lays out its twin in WGSL.

use std::mem::offset_of;

use bytemuck::Zeroable;
use pinwheel::internals::render::uniforms::*;
use pinwheel::internals::shader::{Assembly, Builtins, Features as F, Root};

/// The struct's size, and the name, offset and size of each field.
type Layout = (usize, Vec<(String, usize, usize)>);

fn in_wgsl(name: &str) -> Layout {
    let features = F::PBR | F::NORMALS | F::SUN | F::SUN_SHADOW | F::LAMPS | F::MIRROR;
    let text = Assembly::new(&Builtins::default(), Root::Mesh, features, None).unwrap().text;
    let module = naga::front::wgsl::parse_str(&text).unwrap();
    let (_, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
    let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is not a struct") };
    let size = |member: &naga::StructMember| module.types[member.ty].inner.size(module.to_ctx()) as usize;
    let fields = members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize, size(member)));
    (*span as usize, fields.collect())
}

/// Only padding may be left out of the list, since WGSL's own list must equal it.
macro_rules! in_rust {
    ($type:ident: $($field:ident)*) => {{
        let value = $type::zeroed();
        let fields = [$((stringify!($field).to_owned(), offset_of!($type, $field), size_of_val(&value.$field))),*];
        (size_of::<$type>(), Vec::from(fields))
    }};
}

#[test]
fn every_uniform_has_the_same_fields_at_the_same_offsets() {
    let frame = in_rust!(FrameUniform: camera_position time camera_right exposure camera_up sky_light camera_forward
        sky_levels sun_direction haze sun_color sky_blur sun_specular bloom_threshold ambient bloom_strength fog_color
        fog_start sky_top fog_density sky_horizon occlusion_strength sky_bottom occlusion_radius mirror_plane resolution tile_origin
        depth_terms sky_turn tile_size pixel_size stored_share origin scene_time panorama_range sharp_distance lens_blur
        audio_level);
    assert_eq!(frame, in_wgsl("Frame"));
    assert_eq!(in_rust!(ViewpointUniform: clip_from_offset eye depth_terms corner), in_wgsl("Viewpoint"));
    let paint = in_rust!(Paint: color ambient cutoff diffuse shininess specular metallic emissive roughness placement
        normal_strength occlusion_strength attenuation_color attenuation_distance sheen_color sheen_roughness solid
        thickness transmission ior dispersion specular_strength clearcoat clearcoat_roughness clearcoat_normal_strength
        anisotropy iridescence_thickness iridescence iridescence_ior anisotropy_rotation marks ball mappings);
    assert_eq!(paint, in_wgsl("Paint"));
    assert_eq!(in_rust!(MirrorUniform: normal texels_per_pixel uv_scale uv_offset), in_wgsl("Mirror"));
    let lamp = in_rust!(Lamp: position nearby direction inverse_range_squared color cone_scale specular cone_offset);
    assert_eq!(lamp, in_wgsl("Lamp"));
    let shadow = in_rust!(Shadow: right first_layer up layers forward opening centers_x centers_y scales shift weight depth_terms texels);
    assert_eq!(shadow, in_wgsl("Shadow"));
    assert_eq!(in_rust!(ShadowsUniform: sun lamps sky lamp_count sky_count), in_wgsl("Shadows"));
}
