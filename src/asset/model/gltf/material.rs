//! glTF's materials and textures as the scene format's.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Importer;
use super::document::{known, read_uri};
use crate::asset::model::surface::{finite, fraction, unit_color};
use crate::asset::model::{damaged, links};
use crate::diagnostic::Diagnostic;
use crate::format::{
    Alpha, Amount, Color, Count, Filter, Ior, Material, Pair, Pbr, Positive, Real, Sampling, Texture, Tint, Unlit, Wrap,
};

/// Stands for glTF's index of refraction of 0, which means an infinite one: the specular colour alone sets the reflection.
const INFINITE_IOR: Ior = Ior(1e6);

/// The object of one of a material's extensions.
#[derive(Clone, Copy)]
struct Extension<'a>(&'a Value);

impl Extension<'_> {
    fn get<T: DeserializeOwned>(self, key: &str) -> Result<Option<T>, Diagnostic> {
        let wrong = |_| damaged(format_args!("a material's `{key}` is a value of the wrong kind"));
        Option::deserialize(&self.0[key]).map_err(wrong)
    }

    fn number(self, key: &str, default: f64) -> Result<f64, Diagnostic> {
        Ok(finite(self.get(key)?.unwrap_or(default)))
    }

    fn amount(self, key: &str, default: f64) -> Result<Amount, Diagnostic> {
        Ok(Amount(self.number(key, default)?.max(0.0)))
    }

    fn rgb(self, key: &str, default: f32) -> Result<Vec3, Diagnostic> {
        Ok(self.get::<[f32; 3]>(key)?.map_or(Vec3::splat(default), Vec3::from))
    }
}

/// A linear colour that may be brighter than white.
fn tint(linear: Vec3) -> Tint {
    let linear = linear.map(|channel| finite(channel).max(0.0) as f32);
    match linear.min_element() == linear.max_element() {
        true => Tint::amount(finite(linear.x)),
        false => Tint::Color(Color::from_linear(linear.extend(1.0))),
    }
}

fn color(linear: impl Into<Vec4>) -> Color {
    Color(unit_color(Color::from_linear(unit_color(linear.into())).0.into()).into())
}

impl Importer<'_, '_> {
    pub(super) fn material(&mut self, index: Index<json::Material>) -> Result<Arc<Material>, Diagnostic> {
        if let Some(known) = self.materials.get(&index.value()) {
            return Ok(known.clone());
        }
        let source = self.document.get(index)?;
        let pbr = self.pbr(source)?;
        let material = if source.extensions.as_ref().is_some_and(|extensions| extensions.unlit.is_some()) {
            let Pbr { color, texture, alpha, cutoff, two_sided, .. } = pbr;
            Material::Unlit(Unlit { color, texture, alpha, cutoff, two_sided })
        } else {
            Material::Pbr(Box::new(pbr))
        };
        Ok(self.materials.entry(index.value()).or_insert(Arc::new(material)).clone())
    }

    fn pbr(&mut self, source: &json::Material) -> Result<Pbr, Diagnostic> {
        let base = &source.pbr_metallic_roughness;
        let extensions = source.extensions.as_ref();
        let strength = extensions.and_then(|extensions| extensions.emissive_strength.as_ref());
        let mut pbr = Pbr {
            color: color(base.base_color_factor.0),
            texture: self.texture(&base.base_color_texture)?,
            metallic: fraction(base.metallic_factor.0),
            roughness: fraction(base.roughness_factor.0),
            metallic_roughness_texture: self.texture(&base.metallic_roughness_texture)?,
            emissive: Tint::Color(color((Vec3::from(source.emissive_factor.0), 1.0))),
            emissive_strength: Amount(strength.map_or(1.0, |strength| finite(strength.emissive_strength.0).max(0.0))),
            emissive_texture: self.texture(&source.emissive_texture)?,
            normal_texture: self.texture(&source.normal_texture)?,
            normal_strength: Real(source.normal_texture.as_ref().map_or(1.0, |normal| finite(normal.scale))),
            occlusion_texture: self.texture(&source.occlusion_texture)?,
            occlusion_strength: fraction(source.occlusion_texture.as_ref().map_or(1.0, |texture| texture.strength.0)),
            alpha: match known(source.alpha_mode, "a material's alpha mode")? {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Cutout,
                AlphaMode::Blend => Alpha::Blend,
            },
            cutoff: fraction(source.alpha_cutoff.unwrap_or_default().0),
            two_sided: Some(source.double_sided),
            thickness: Some(Amount(0.0)),
            ..Pbr::default()
        };
        if source.emissive_texture.is_some() && pbr.emissive_texture.is_none() {
            // The emissive texture did not load, and without it the whole surface would glow.
            pbr.emissive = Tint::amount(0.0);
        }
        for (name, value) in extensions.into_iter().flat_map(|all| &all.others) {
            self.extend(&mut pbr, name.strip_prefix("KHR_materials_").unwrap_or_default(), Extension(value))?;
        }
        Ok(pbr)
    }

    fn extend(&mut self, pbr: &mut Pbr, name: &str, given: Extension) -> Result<(), Diagnostic> {
        let mut map = |key: &str| self.texture(&given.0.get(key));
        match name {
            "transmission" => {
                pbr.transmission = fraction(given.number("transmissionFactor", 0.0)?);
                pbr.transmission_texture = map("transmissionTexture")?;
            }
            "volume" => {
                pbr.thickness = Some(given.amount("thicknessFactor", 0.0)?);
                pbr.thickness_texture = map("thicknessTexture")?;
                // With no distance, light is never absorbed.
                let distance = given.number("attenuationDistance", 0.0)?;
                if distance > 0.0 {
                    pbr.attenuation_distance = Positive(distance.max(1e-15));
                    pbr.attenuation_color = color((given.rgb("attenuationColor", 1.0)?, 1.0));
                }
            }
            "ior" => {
                let ior = given.number("ior", 1.5)?;
                pbr.ior = if ior == 0.0 { INFINITE_IOR } else { Ior(ior.max(1.0)) };
            }
            "dispersion" => pbr.dispersion = given.amount("dispersion", 0.0)?,
            "clearcoat" => {
                pbr.clearcoat = fraction(given.number("clearcoatFactor", 0.0)?);
                pbr.clearcoat_texture = map("clearcoatTexture")?;
                pbr.clearcoat_roughness = fraction(given.number("clearcoatRoughnessFactor", 0.0)?);
                pbr.clearcoat_roughness_texture = map("clearcoatRoughnessTexture")?;
                pbr.clearcoat_normal_texture = map("clearcoatNormalTexture")?;
                pbr.clearcoat_normal_strength =
                    Real(Extension(&given.0["clearcoatNormalTexture"]).number("scale", 1.0)?);
            }
            "sheen" => {
                pbr.sheen_color = color((given.rgb("sheenColorFactor", 0.0)?, 1.0));
                pbr.sheen_color_texture = map("sheenColorTexture")?;
                pbr.sheen_roughness = fraction(given.number("sheenRoughnessFactor", 0.0)?);
                pbr.sheen_roughness_texture = map("sheenRoughnessTexture")?;
            }
            "specular" => {
                pbr.specular = fraction(given.number("specularFactor", 1.0)?);
                pbr.specular_texture = map("specularTexture")?;
                pbr.specular_color = tint(given.rgb("specularColorFactor", 1.0)?);
                pbr.specular_color_texture = map("specularColorTexture")?;
            }
            "anisotropy" => {
                pbr.anisotropy = fraction(given.number("anisotropyStrength", 0.0)?);
                pbr.anisotropy_rotation = Real(finite(given.number("anisotropyRotation", 0.0)?.to_degrees()));
                pbr.anisotropy_texture = map("anisotropyTexture")?;
            }
            "iridescence" => {
                pbr.iridescence = fraction(given.number("iridescenceFactor", 0.0)?);
                pbr.iridescence_texture = map("iridescenceTexture")?;
                pbr.iridescence_ior = Ior(given.number("iridescenceIor", 1.3)?.max(1.0));
                pbr.iridescence_thickness = given.amount("iridescenceThicknessMaximum", 400.0)?;
                pbr.iridescence_thickness_min = given.amount("iridescenceThicknessMinimum", 100.0)?;
                pbr.iridescence_thickness_texture = map("iridescenceThicknessTexture")?;
            }
            "pbrSpecularGlossiness" => self.convert_specular_glossiness(pbr, given)?,
            _ => {}
        }
        Ok(())
    }

    /// glTF's older model is exactly a non-metal whose specular colour is its whole reflectance.
    fn convert_specular_glossiness(&mut self, pbr: &mut Pbr, given: Extension) -> Result<(), Diagnostic> {
        let glossiness = fraction(given.number("glossinessFactor", 1.0)?);
        pbr.color = color(given.get::<[f32; 4]>("diffuseFactor")?.unwrap_or([1.0; 4]));
        pbr.texture = self.texture(&given.0.get("diffuseTexture"))?;
        (pbr.metallic, pbr.ior) = (fraction(0.0), INFINITE_IOR);
        pbr.specular_color = tint(given.rgb("specularFactor", 1.0)?);
        pbr.specular_color_texture = self.texture(&given.0.get("specularGlossinessTexture"))?;
        pbr.metallic_roughness_texture = pbr.specular_color_texture.clone().map(|mut map| {
            map.0.file = self.loader.roughness_image(&map.0.file, glossiness.f32());
            map
        });
        pbr.roughness = fraction(if pbr.specular_color_texture.is_some() { 1.0 } else { 1.0 - glossiness.0 });
        Ok(())
    }

    /// `slot` is any of glTF's kinds of reference to a texture, which share the fields of `Info`.
    fn texture(&mut self, slot: &Option<impl Serialize>) -> Result<Option<Texture>, Diagnostic> {
        let info = serde_json::to_value(slot).and_then(serde_json::from_value::<Option<Info>>);
        let Some(info) = info.map_err(|_| damaged("a texture has a value of the wrong kind"))? else { return Ok(None) };
        let source = self.document.get(info.index)?;
        let Some(file) = self.image(source)? else { return Ok(None) };

        let mut texture = Sampling { file, ..Sampling::default() };
        if let Some(sampler) = source.sampler {
            apply_sampler(self.document.get(sampler)?, &mut texture);
        }
        let transform = info.extensions.and_then(|extensions| extensions.texture_transform);
        let TextureTransform { offset, rotation, scale, tex_coord, .. } = transform.unwrap_or_default();
        texture.offset = Pair(offset.0.map(finite).map(Real));
        texture.rotation = Real(finite(rotation.0.to_degrees()));
        texture.tiling = Pair(scale.0.map(finite).map(Real));
        texture.uv_set = Count(tex_coord.unwrap_or(info.tex_coord));
        if texture.uv_set.0 > 1 {
            self.loader.warn(Diagnostic::warning("textures that use a third set of UVs are left out"));
            return Ok(None);
        }
        Ok(Some(Texture(texture.into())))
    }

    /// The key of a texture's image, or `None` after a warning.
    fn image(&mut self, texture: &json::Texture) -> Result<Option<String>, Diagnostic> {
        let other = |name: &str| Index::deserialize(&texture.extensions.as_ref()?.others.get(name)?["source"]).ok();
        let index = other("KHR_texture_basisu").or_else(|| other("EXT_texture_webp")).unwrap_or(texture.source);
        let Ok(image) = self.document.get(index) else {
            self.loader.warn(Diagnostic::warning("a texture that has no PNG, JPEG, WebP or KTX2 image is left out"));
            return Ok(None);
        };
        let (path, document) = (self.loader.path, self.document);
        let file_name = image.uri.as_ref().filter(|uri| !uri.starts_with("data:"));
        let label = file_name.map_or(format!("#{index}"), |name| format!("`{name}`"));
        Ok(self.loader.image(&label, |sources| match (&image.uri, image.buffer_view) {
            (Some(uri), _) => read_uri(sources, path, uri, links::IMAGE_EXTENSIONS),
            (None, Some(view)) => Ok(Arc::new(document.view(view)?.0.to_vec())),
            (None, None) => Err(damaged("an image has no data")),
        }))
    }
}

fn apply_sampler(sampler: &json::texture::Sampler, texture: &mut Sampling) {
    let wrap = |mode| match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    texture.wrap = wrap(sampler.wrap_s);
    texture.wrap_v = Some(wrap(sampler.wrap_t)).filter(|&wrap_v| wrap_v != texture.wrap);
    texture.mipmaps = !matches!(sampler.min_filter, Some(Checked::Valid(MinFilter::Nearest | MinFilter::Linear)));
    texture.filter = match (sampler.mag_filter, sampler.min_filter) {
        (Some(Checked::Valid(MagFilter::Nearest)), _) => Filter::Nearest,
        (_, Some(Checked::Valid(MinFilter::LinearMipmapNearest))) => Filter::Bilinear,
        _ => Filter::Smooth,
    };
}
