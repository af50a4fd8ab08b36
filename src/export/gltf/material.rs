//! Materials and textures as glTF's. `Phong` and `Shader` become the nearest metallic-roughness material.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Vec3, Vec4};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use serde_json::{Value, json};

use super::document::{Document, List};
use super::looks::Look;
use super::losses::unheld_fields;
use crate::asset::{Image, Pixels};
use crate::diagnostic::Diagnostic;
use crate::format::{Alpha, Color, ColorSpace, Filter, Fraction, Material, Pbr, Phong, Record, Texture, Wrap};
use crate::geometry::{Geometry, Placement};
use crate::world::Library;

/// The fields of other materials that are written, or that the nearest metallic-roughness material stands for.
const MATERIAL_FIELDS: [&str; 8] =
    ["color", "texture", "alpha", "cutoff", "two_sided", "diffuse", "shininess", "emissive"];
const ANISOTROPY: &str = "KHR_materials_anisotropy";
const TEXTURE_FIELDS: [&str; 9] =
    ["file", "filter", "mipmaps", "wrap", "wrap_v", "tiling", "rotation", "offset", "uv_set"];

pub(super) struct Materials<'a> {
    library: &'a Library,
    /// By the material, the node's colour, the geometry's id and the bits of its thickness.
    written: HashMap<(Arc<Material>, Color, u64, u32), Written>,
    /// By the image's id.
    images: HashMap<u64, usize>,
    /// By the material, and whether its colour is out of glTF's range.
    losses: HashMap<(Arc<Material>, bool), Vec<String>>,
}

#[derive(Clone, Copy)]
pub(super) struct Written {
    pub index: usize,
    /// How many sets of UVs its textures need.
    pub uv_sets: u32,
    /// Whether glTF demands tangents of its meshes.
    pub needs_tangents: bool,
}

impl<'a> Materials<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, written: HashMap::default(), images: HashMap::default(), losses: HashMap::default() }
    }

    /// What the material that `add` writes lacks.
    pub fn losses(&mut self, look: &Look) -> &[String] {
        let color = match &*look.material {
            Material::Phong(phong) => scattered(phong, look.color),
            _ => look.color.linear(),
        };
        let is_clamped = !color.abs_diff_eq(color.clamp(Vec4::ZERO, Vec4::ONE), 1e-4);
        self.losses.entry((look.material.clone(), is_clamped)).or_insert_with(|| {
            let held = if matches!(*look.material, Material::Pbr(_)) { Pbr::FIELD_NAMES } else { &MATERIAL_FIELDS };
            let mut losses = unheld_fields("material", &*look.material, held);
            match &*look.material {
                Material::Shader(shader) => {
                    losses.retain(|loss| loss != "`material.path`");
                    losses.insert(
                        0,
                        format!("the shader `{}`, whose nodes keep their `color` and `texture`", shader.path),
                    );
                }
                // A lack of highlight is exported as full roughness, so nothing is lost.
                Material::Phong(phong) if !has_highlight(phong) => losses.retain(|loss| loss != "`material.specular`"),
                _ => {}
            }
            losses.extend(
                (look.material.alpha() == Alpha::Add).then(|| "`alpha: Add`, which becomes `Blend`".to_owned()),
            );
            losses.extend(is_clamped.then(|| "colours brighter than white".to_owned()));
            for (name, Texture(sampling)) in Material::clone(&look.material).textures_mut() {
                losses.extend(unheld_fields(&format!("material.{name}"), sampling, &TEXTURE_FIELDS));
                let pixels = self.library.images.get(&sampling.file).map(|image| &image.pixels);
                if matches!(pixels, Some(Pixels::Rgba32F(channels)) if channels.iter().any(|&channel| channel > 1.0)) {
                    losses.push(format!("what is brighter than white in `{}`", sampling.file));
                }
            }
            losses
        })
    }

    /// `size` is the scale that the mesh is given beyond its node's.
    pub fn add(&mut self, document: &mut Document, look: &Look, size: Vec3) -> Result<Written, Diagnostic> {
        let geometry = &look.drawing.geometry();
        let thickness = thickness(look) / size.min_element();
        let key = (look.material.clone(), look.color, geometry.id, thickness.to_bits());
        if let Some(&known) = self.written.get(&key) {
            return Ok(known);
        }
        let pbr = as_pbr(&look.material, look.color);
        let mut uv_sets = 0;
        let mut texture = |texture: &Option<Texture>, is_color: bool, strength: Option<(&str, f64)>| {
            let Some(texture) = texture else { return Ok(Value::Null) };
            uv_sets = uv_sets.max(texture.0.uv_set.0 + 1);
            self.texture(document, texture, is_color, strength)
        };
        let emissive = pbr.emissive.in_space(ColorSpace::Linear) * pbr.emissive_strength.f32();
        let emissive_strength = emissive.max_element().max(1.0);
        let is_unlit = matches!(*look.material, Material::Unlit(_)) || geometry.placement != Placement::Solid;
        let mut extensions = vec![("KHR_materials_unlit", json!({}))];
        if !is_unlit {
            extensions = lit_extensions(&pbr, thickness, emissive_strength, &mut texture)?;
        }
        let mut written = json!({
            "name": look.material_name,
            "pbrMetallicRoughness": {
                "baseColorFactor": pbr.color.linear().clamp(Vec4::ZERO, Vec4::ONE).to_array(),
                "baseColorTexture": texture(&pbr.texture, true, None)?,
                "metallicFactor": pbr.metallic,
                "roughnessFactor": pbr.roughness,
                "metallicRoughnessTexture": texture(&pbr.metallic_roughness_texture, false, None)?,
            },
            "normalTexture": texture(&pbr.normal_texture, false, Some(("scale", pbr.normal_strength.0)))?,
            "occlusionTexture": texture(&pbr.occlusion_texture, false, Some(("strength", pbr.occlusion_strength.0)))?,
            "emissiveTexture": texture(&pbr.emissive_texture, true, None)?,
            "emissiveFactor": (emissive != Vec3::ZERO).then(|| (emissive / emissive_strength).to_array()),
            "alphaMode": self.alpha_mode(&pbr, geometry),
            "alphaCutoff": (pbr.alpha == Alpha::Cutout).then_some(pbr.cutoff),
            "doubleSided": pbr.two_sided.unwrap_or(!geometry.closed),
        });
        let has_direction = pbr.clearcoat_normal_texture.is_some() || extensions.iter().any(|own| own.0 == ANISOTROPY);
        for (name, value) in extensions {
            written["extensions"][name] = document.extension(name, value)[name].take();
        }
        let needs_tangents = has_direction && !is_unlit;
        let written = Written { index: document.share(List::Materials, written), uv_sets, needs_tangents };
        self.written.insert(key, written);
        Ok(written)
    }

    fn alpha_mode(&self, pbr: &Pbr, geometry: &Geometry) -> &'static str {
        let image = pbr.texture.as_ref().and_then(|texture| self.library.images.get(&texture.0.file));
        let is_see_through = || {
            pbr.color.alpha() < 1.0
                || image.is_some_and(|image| image.has_alpha)
                || geometry.cloud.as_ref().is_some_and(|cloud| cloud.alphas[0] < 1.0)
                || geometry.mesh(0).colors.iter().any(|color| color.w < 1.0)
        };
        match pbr.alpha {
            Alpha::Cutout => "MASK",
            Alpha::Blend | Alpha::Add => "BLEND",
            Alpha::Auto if is_see_through() => "BLEND",
            Alpha::Auto | Alpha::Opaque => "OPAQUE",
        }
    }

    /// A material's reference to a texture, with the name and value of its strength if it has one.
    fn texture(
        &mut self,
        document: &mut Document,
        Texture(sampling): &Texture,
        is_color: bool,
        strength: Option<(&str, f64)>,
    ) -> Result<Value, Diagnostic> {
        use gltf::json::texture as gl;
        let Some(image) = self.library.images.get(&sampling.file) else { return Ok(Value::Null) };
        let image = if is_color { image } else { image.as_data() };
        let wrap = |wrap| match wrap {
            Wrap::Repeat => gl::REPEAT,
            Wrap::Mirror => gl::MIRRORED_REPEAT,
            Wrap::Clamp => gl::CLAMP_TO_EDGE,
        };
        let (near, far) = match sampling.filter {
            Filter::Smooth => (gl::LINEAR, gl::LINEAR_MIPMAP_LINEAR),
            Filter::Bilinear => (gl::LINEAR, gl::LINEAR_MIPMAP_NEAREST),
            Filter::Nearest => (gl::NEAREST, gl::NEAREST_MIPMAP_NEAREST),
        };
        let sampler = json!({
            "magFilter": near,
            "minFilter": if sampling.mipmaps { far } else { near },
            "wrapS": wrap(sampling.wrap),
            "wrapT": wrap(sampling.wrap_v.unwrap_or(sampling.wrap)),
        });
        let texture =
            json!({"source": self.image(document, image)?, "sampler": document.share(List::Samplers, sampler)});
        let mut reference = json!({"index": document.share(List::Textures, texture), "texCoord": sampling.uv_set});
        strength.into_iter().for_each(|(name, value)| reference[name] = value.into());

        let plain = Texture::from_file("").0;
        if (sampling.tiling, sampling.rotation, sampling.offset) != (plain.tiling, plain.rotation, plain.offset) {
            let rotation = sampling.rotation.0.to_radians();
            let transform = json!({"scale": sampling.tiling, "rotation": rotation, "offset": sampling.offset});
            reference["extensions"] = document.extension("KHR_texture_transform", transform);
        }
        Ok(reference)
    }

    fn image(&mut self, document: &mut Document, image: &Image) -> Result<usize, Diagnostic> {
        if let Some(&known) = self.images.get(&image.id) {
            return Ok(known);
        }
        let (media_type, file) = match &image.web_file {
            Some(file) => file.clone(),
            None => ("image/png", Arc::new(encode_png(image)?)),
        };
        let view = document.view(&file, None);
        let index = document.push(List::Images, json!({"bufferView": view, "mimeType": media_type}));
        self.images.insert(image.id, index);
        Ok(index)
    }
}

/// How thick a look's glass is, in its node's units.
fn thickness(look: &Look) -> f32 {
    let Material::Pbr(pbr) = &*look.material else { return 0.0 };
    match pbr.thickness {
        Some(given) => given.f32(),
        None if pbr.transmission.0 > 0.0 => (look.drawing.geometry().thickness() * look.drawing.size()).min_element(),
        None => 0.0,
    }
}

/// Writes a reference to a texture, given whether it holds colours, and the name and value of any strength.
type WriteTexture<'a> = dyn FnMut(&Option<Texture>, bool, Option<(&str, f64)>) -> Result<Value, Diagnostic> + 'a;

/// The extensions that differ from those of a plain material.
fn lit_extensions(
    pbr: &Pbr,
    thickness: f32,
    emissive_strength: f32,
    texture: &mut WriteTexture,
) -> Result<Vec<(&'static str, Value)>, Diagnostic> {
    let plain = all_extensions(&Pbr::default(), 0.0, 1.0, texture)?;
    let own = all_extensions(pbr, thickness, emissive_strength, texture)?;
    Ok(own.into_iter().filter(|extension| !plain.contains(extension)).collect())
}

fn all_extensions(
    pbr: &Pbr,
    thickness: f32,
    emissive_strength: f32,
    texture: &mut WriteTexture,
) -> Result<[(&'static str, Value); 10], Diagnostic> {
    let rgb = |color: Color| color.linear().truncate().clamp(Vec3::ZERO, Vec3::ONE).to_array();
    let transmission = json!({
        "transmissionFactor": pbr.transmission,
        "transmissionTexture": texture(&pbr.transmission_texture, false, None)?,
    });
    let volume = json!({
        "thicknessFactor": thickness,
        "thicknessTexture": texture(&pbr.thickness_texture, false, None)?,
        "attenuationColor": rgb(pbr.attenuation_color),
        "attenuationDistance": pbr.attenuation_distance,
    });
    let bumps = Some(("scale", pbr.clearcoat_normal_strength.0));
    let clearcoat = json!({
        "clearcoatFactor": pbr.clearcoat,
        "clearcoatTexture": texture(&pbr.clearcoat_texture, false, None)?,
        "clearcoatRoughnessFactor": pbr.clearcoat_roughness,
        "clearcoatRoughnessTexture": texture(&pbr.clearcoat_roughness_texture, false, None)?,
        "clearcoatNormalTexture": texture(&pbr.clearcoat_normal_texture, false, bumps)?,
    });
    let sheen = json!({
        "sheenColorFactor": rgb(pbr.sheen_color),
        "sheenColorTexture": texture(&pbr.sheen_color_texture, true, None)?,
        "sheenRoughnessFactor": pbr.sheen_roughness,
        "sheenRoughnessTexture": texture(&pbr.sheen_roughness_texture, false, None)?,
    });
    let specular = json!({
        "specularFactor": pbr.specular,
        "specularTexture": texture(&pbr.specular_texture, false, None)?,
        "specularColorFactor": pbr.specular_color.in_space(ColorSpace::Linear).max(Vec3::ZERO).to_array(),
        "specularColorTexture": texture(&pbr.specular_color_texture, true, None)?,
    });
    let anisotropy = json!({
        "anisotropyStrength": pbr.anisotropy,
        "anisotropyRotation": pbr.anisotropy_rotation.0.to_radians(),
        "anisotropyTexture": texture(&pbr.anisotropy_texture, false, None)?,
    });
    let iridescence = json!({
        "iridescenceFactor": pbr.iridescence,
        "iridescenceTexture": texture(&pbr.iridescence_texture, false, None)?,
        "iridescenceIor": pbr.iridescence_ior,
        "iridescenceThicknessMinimum": pbr.iridescence_thickness_min,
        "iridescenceThicknessMaximum": pbr.iridescence_thickness,
        "iridescenceThicknessTexture": texture(&pbr.iridescence_thickness_texture, false, None)?,
    });
    Ok([
        ("KHR_materials_emissive_strength", json!({"emissiveStrength": emissive_strength})),
        ("KHR_materials_transmission", transmission),
        ("KHR_materials_volume", volume),
        ("KHR_materials_ior", json!({"ior": pbr.ior})),
        ("KHR_materials_dispersion", json!({"dispersion": pbr.dispersion})),
        ("KHR_materials_clearcoat", clearcoat),
        ("KHR_materials_sheen", sheen),
        ("KHR_materials_specular", specular),
        (ANISOTROPY, anisotropy),
        ("KHR_materials_iridescence", iridescence),
    ])
}

fn encode_png(image: &Image) -> Result<Vec<u8>, Diagnostic> {
    let to_bytes =
        |linear: &[f32; 4]| Color::from_linear((*linear).into()).0.map(|channel| (channel * 255.0).round() as u8);
    let channels = match &image.pixels {
        Pixels::Rgba8(channels) => channels,
        Pixels::Rgba32F(channels) => &channels.as_chunks().0.iter().flat_map(to_bytes).collect(),
    };
    let mut file = Vec::new();
    let encoded = PngEncoder::new(&mut file).write_image(channels, image.width, image.height, ExtendedColorType::Rgba8);
    encoded.map(|()| file).map_err(|error| Diagnostic::error(format!("cannot encode a texture: {error}")))
}

fn as_pbr(material: &Material, color: Color) -> Pbr {
    let plain = Pbr {
        color,
        texture: material.texture().cloned(),
        alpha: material.alpha(),
        cutoff: Fraction(material.cutoff().into()),
        two_sided: material.two_sided(),
        ..Pbr::default()
    };
    match material {
        Material::Pbr(pbr) => Pbr { color, ..Pbr::clone(pbr) },
        Material::Unlit(_) => Pbr { roughness: Fraction(1.0), ..plain },
        Material::Phong(phong) => {
            let color = Color::from_linear(scattered(phong, color));
            Pbr { color, roughness: roughness(phong), emissive: phong.emissive, ..plain }
        }
        Material::Shader(_) => plain,
    }
}

fn scattered(phong: &Phong, color: Color) -> Vec4 {
    color.linear() * phong.diffuse.in_space(ColorSpace::Linear).extend(1.0)
}

fn has_highlight(phong: &Phong) -> bool {
    phong.specular.in_space(ColorSpace::Linear) != Vec3::ZERO
}

/// The roughness whose highlight is as wide: a half-way exponent is four times a mirror-direction one, and
/// equals 2 / roughness^4 - 2 (Walter and others, "Microfacet Models for Refraction", 2007).
fn roughness(phong: &Phong) -> Fraction {
    Fraction(if has_highlight(phong) { (2.0 / (4.0 * phong.shininess.0 + 2.0)).powf(0.25) } else { 1.0 })
}
