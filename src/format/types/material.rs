//! Materials and their textures.

use std::fmt;

use glam::Vec4;
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::number::Loose;
use crate::format::{
    Amount, Color, ColorSpace, Count, Fraction, Ior, Pair, Positive, Real, Table, Tint, choice, record,
};

/// Declares a material: its own fields between those that all materials have.
macro_rules! material {
    ($(#[$meta:meta])* $name:ident { $($fields:tt)* }) => {
        record! {
            $(#[$meta])*
            $name {
                /// The surface's colour. Alpha below 1 is see-through.
                color: Color = Color::WHITE,
                /// A picture that multiplies `color`.
                texture: Option<Texture> = None,
                $($fields)*
                /// What alpha does.
                alpha: Alpha = Alpha::Auto,
                /// With `alpha: Cutout`, the alpha below which nothing is drawn.
                cutoff: Fraction = Fraction(0.5),
                /// Whether the back of the surface is drawn. Left out, it is drawn for shapes that are open.
                two_sided: Option<bool> = None,
            }
        }
    };
}

choice! {
    /// How a surface looks.
    Material {
        Unlit(Unlit),
        Phong(Phong),
        Pbr(Box<Pbr>),
        Shader(Shader),
    }
}

material! {
    /// A flat colour that ignores lights.
    Unlit {}
}

material! {
    /// The classic lighting model, per pixel, with a mirror-direction highlight.
    Phong {
        /// The share of the scene's ambient light that the surface returns.
        ambient: Tint = Tint::amount(1.0),
        /// The share of direct light that the surface scatters.
        diffuse: Tint = Tint::amount(1.0),
        /// The strength of the highlight.
        specular: Tint = Tint::amount(0.2),
        /// The highlight's exponent: higher is smaller and sharper.
        shininess: Amount = Amount(30.0),
        /// Whether the surface's colour and texture also colour the highlight, as on metal.
        tinted_highlight: bool = false,
        /// Light that the surface gives off.
        emissive: Tint = Tint::amount(0.0),
        /// Whether the back of a two-sided surface is lit as a surface of its own. If not, it is as bright as the front.
        lit_back: bool = true,
    }
}

material! {
    /// glTF's physically based metallic-roughness model, with its extensions for glass, lacquer, cloth and more.
    Pbr {
        /// 0 for paint, plastic or stone, 1 for bare metal.
        metallic: Fraction = Fraction(0.0),
        /// 0 is a mirror, 1 is chalk.
        roughness: Fraction = Fraction(0.5),
        /// Light that the surface gives off.
        emissive: Tint = Tint::amount(0.0),
        /// Multiplies `emissive`.
        emissive_strength: Amount = Amount(1.0),
        /// A picture that multiplies `emissive`.
        emissive_texture: Option<Texture> = None,
        /// Its green multiplies `roughness` and its blue `metallic`.
        metallic_roughness_texture: Option<Texture> = None,
        /// A tangent-space normal map, with green up.
        normal_texture: Option<Texture> = None,
        /// The depth of the normal map's bumps.
        normal_strength: Real = Real(1.0),
        /// Its red darkens ambient and sky light.
        occlusion_texture: Option<Texture> = None,
        /// How much of `occlusion_texture` applies.
        occlusion_strength: Fraction = Fraction(1.0),
        /// The share of light that passes through, tinted by `color`: 1 for glass or water.
        transmission: Fraction = Fraction(0.0),
        /// Its red multiplies `transmission`.
        transmission_texture: Option<Texture> = None,
        /// The index of refraction, which bends light and sets how much is reflected: water 1.33, diamond 2.42.
        ior: Ior = Ior(1.5),
        /// How thick glass is, in the node's own units: 0 for a bubble. Left out, a closed shape is solid glass.
        thickness: Option<Amount> = None,
        /// Its green multiplies `thickness`.
        thickness_texture: Option<Texture> = None,
        /// What white light has become after `attenuation_distance` inside glass.
        attenuation_color: Color = Color::WHITE,
        /// How far light goes in glass to take on `attenuation_color`, in scene units.
        attenuation_distance: Positive = Positive(1.0),
        /// How far glass spreads colours apart, as 20 over the Abbe number: window glass 0.33, flint glass 0.7.
        dispersion: Amount = Amount(0.0),
        /// The strength of a clear layer on top, as on car paint or varnished wood.
        clearcoat: Fraction = Fraction(0.0),
        /// Its red multiplies `clearcoat`.
        clearcoat_texture: Option<Texture> = None,
        /// The roughness of the clear coat.
        clearcoat_roughness: Fraction = Fraction(0.0),
        /// Its green multiplies `clearcoat_roughness`.
        clearcoat_roughness_texture: Option<Texture> = None,
        /// A normal map for the clear coat, which is otherwise smooth over any bumps.
        clearcoat_normal_texture: Option<Texture> = None,
        /// The depth of the clear coat's bumps.
        clearcoat_normal_strength: Real = Real(1.0),
        /// The colour of the fuzz that catches light at the edges of cloth. Black is none.
        sheen_color: Color = Color::BLACK,
        /// A picture that multiplies `sheen_color`.
        sheen_color_texture: Option<Texture> = None,
        /// How far the sheen spreads in from the edges.
        sheen_roughness: Fraction = Fraction(0.5),
        /// Its alpha multiplies `sheen_roughness`.
        sheen_roughness_texture: Option<Texture> = None,
        /// The strength of the reflection on what is not metal. 0 is fully matt.
        specular: Fraction = Fraction(1.0),
        /// Its alpha multiplies `specular`.
        specular_texture: Option<Texture> = None,
        /// Multiplies that reflection where the surface faces the viewer.
        specular_color: Tint = Tint::amount(1.0),
        /// A picture that multiplies `specular_color`.
        specular_color_texture: Option<Texture> = None,
        /// How far highlights are stretched along the texture's U, as on brushed metal.
        anisotropy: Fraction = Fraction(0.0),
        /// Turns that direction, in degrees anticlockwise.
        anisotropy_rotation: Real = Real(0.0),
        /// Its red and green give a direction as in a normal map, and its blue multiplies `anisotropy`.
        anisotropy_texture: Option<Texture> = None,
        /// The strength of the colours of a thin film, as on soap or oil.
        iridescence: Fraction = Fraction(0.0),
        /// Its red multiplies `iridescence`.
        iridescence_texture: Option<Texture> = None,
        /// The film's index of refraction.
        iridescence_ior: Ior = Ior(1.3),
        /// The film's thickness in nanometres, which chooses its colours.
        iridescence_thickness: Amount = Amount(400.0),
        /// Its green runs the film's thickness from `iridescence_thickness_min` up to `iridescence_thickness`.
        iridescence_thickness_texture: Option<Texture> = None,
        /// The film's thickness where `iridescence_thickness_texture` is black.
        iridescence_thickness_min: Amount = Amount(100.0),
    }
}

/// What is read from a map's picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    Color,
    Data,
    /// Only alpha, which is the same whether the rest is taken for colours or for data.
    Alpha,
}

macro_rules! pbr_maps {
    ($($field:ident: $channels:ident,)*) => {
        impl Pbr {
            /// The fields that hold pictures, other than `texture`, with those that matter most to the look first.
            pub const MAPS: &[(&str, Channels)] = &[$((stringify!($field), Channels::$channels)),*];

            /// In the order of `MAPS`.
            pub fn maps(&self) -> impl Iterator<Item = Option<&Texture>> {
                [$(self.$field.as_ref()),*].into_iter()
            }

            fn textures_mut(&mut self) -> Vec<(&'static str, Option<&mut Texture>)> {
                vec![("texture", self.texture.as_mut()), $((stringify!($field), self.$field.as_mut())),*]
            }
        }
    };
}

pbr_maps! {
    emissive_texture: Color,
    metallic_roughness_texture: Data,
    normal_texture: Data,
    transmission_texture: Data,
    occlusion_texture: Data,
    specular_color_texture: Color,
    sheen_color_texture: Color,
    clearcoat_texture: Data,
    anisotropy_texture: Data,
    iridescence_texture: Data,
    thickness_texture: Data,
    iridescence_thickness_texture: Data,
    specular_texture: Alpha,
    clearcoat_normal_texture: Data,
    clearcoat_roughness_texture: Data,
    sheen_roughness_texture: Alpha,
}

material! {
    /// A surface written in WGSL.
    Shader {
        /// The `.wgsl` file, which defines `shade` or `surface`.
        path: String = String::new(),
        /// Values that the shader reads as `material.NAME`.
        uniforms: Table<Uniform> = Table::default(),
        /// Pictures and buffers that the shader reads by name.
        textures: Table<Texture> = Table::default(),
    }
}

/// Evaluates an expression on whichever kind of material this is.
macro_rules! each_kind {
    ($material:expr, $kind:ident => $result:expr) => {
        match $material {
            Material::Unlit($kind) => $result,
            Material::Phong($kind) => $result,
            Material::Pbr($kind) => $result,
            Material::Shader($kind) => $result,
        }
    };
}

impl Default for Material {
    fn default() -> Self {
        Self::Phong(Phong::default())
    }
}

impl Material {
    pub fn color(&self) -> Color {
        each_kind!(self, kind => kind.color)
    }

    pub fn color_mut(&mut self) -> &mut Color {
        each_kind!(self, kind => &mut kind.color)
    }

    pub fn texture(&self) -> Option<&Texture> {
        each_kind!(self, kind => kind.texture.as_ref())
    }

    pub fn alpha(&self) -> Alpha {
        each_kind!(self, kind => kind.alpha)
    }

    pub fn alpha_mut(&mut self) -> &mut Alpha {
        each_kind!(self, kind => &mut kind.alpha)
    }

    pub fn cutoff(&self) -> f32 {
        each_kind!(self, kind => kind.cutoff.f32())
    }

    pub fn two_sided(&self) -> Option<bool> {
        each_kind!(self, kind => kind.two_sided)
    }

    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        let (maps, named) = match self {
            Self::Pbr(pbr) => (Some(pbr.maps().flatten()), None),
            Self::Shader(shader) => (None, Some(shader.textures.values())),
            _ => (None, None),
        };
        self.texture().into_iter().chain(maps.into_iter().flatten()).chain(named.into_iter().flatten())
    }

    /// Every texture, with the name of its field, or its name in a shader's `textures`.
    pub fn textures_mut(&mut self) -> Vec<(&str, &mut Texture)> {
        let slots = match self {
            Self::Unlit(unlit) => vec![("texture", unlit.texture.as_mut())],
            Self::Phong(phong) => vec![("texture", phong.texture.as_mut())],
            Self::Pbr(pbr) => pbr.textures_mut(),
            Self::Shader(shader) => {
                let named = shader.textures.iter_mut().map(|(name, texture)| (name.as_str(), Some(texture)));
                named.chain([("texture", shader.texture.as_mut())]).collect()
            }
        };
        slots.into_iter().filter_map(|(name, texture)| Some((name, texture?))).collect()
    }
}

choice! {
    /// What a material's alpha does.
    #[derive(Copy)]
    Alpha {
        /// See-through if the colour, the texture, the vertex colours or a colour in `uniforms` are.
        Auto,
        /// Alpha is ignored.
        Opaque,
        /// Always see-through by its alpha, which a shader may compute.
        Blend,
        /// Fully drawn or not at all, by `cutoff`: leaves, fences.
        Cutout,
        /// Adds its colour times its alpha to what lies behind, and casts no shadow: sparks, fire, glows.
        Add,
    }
}

/// A shader's value: a number (`f32`), a tuple of 2 to 4 (`vec2f` to `vec4f`), or a colour string (a linear `vec4f`).
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Uniform {
    Number(Real),
    Vector(Vec<Real>),
    Color(#[serde(serialize_with = "as_css")] Color),
}

impl Uniform {
    pub fn float_count(&self) -> usize {
        match self {
            Self::Number(_) => 1,
            Self::Vector(numbers) => numbers.len(),
            Self::Color(_) => 4,
        }
    }

    /// As a shader is given it.
    pub fn in_space(&self, space: ColorSpace) -> Vec4 {
        match self {
            Self::Number(number) => Vec4::splat(number.f32()),
            Self::Vector(numbers) => {
                std::array::from_fn(|index| numbers.get(index).map_or(0.0, |number| number.f32())).into()
            }
            Self::Color(color) => color.in_space(space),
        }
    }
}

/// Writes a colour uniform as a CSS string, since a tuple would be read as a vector. Percentages keep over 8 bits.
fn as_css<S: serde::Serializer>(color: &Color, serializer: S) -> Result<S::Ok, S::Error> {
    let [red, green, blue, alpha] = color.0.map(|channel| f64::from(channel) * 100.0);
    serializer.collect_str(&format_args!("rgb({red}% {green}% {blue}% / {alpha}%)"))
}

impl<'de> Deserialize<'de> for Uniform {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const EXPECTED: &str = "a number, a tuple of 2 to 4 numbers or a colour string";
        match Loose::read(deserializer, EXPECTED)? {
            Loose::Number(number) => Ok(Self::Number(number)),
            Loose::Numbers(numbers) if (2..=4).contains(&numbers.len()) => Ok(Self::Vector(numbers)),
            other => Color::from_loose(other, EXPECTED).map(Self::Color),
        }
    }
}

record! {
    /// A picture and how it lies on a surface. UV (0, 0) is its top left corner.
    Sampling {
        /// A PNG, JPEG, WebP, TGA, BMP or TIFF file.
        file: String = String::new(),
        /// How pixels are mixed.
        filter: Filter = Filter::Smooth,
        /// Whether smaller copies are used from afar, which stops shimmering.
        mipmaps: bool = true,
        /// What lies outside the picture.
        wrap: Wrap = Wrap::Repeat,
        /// What lies above and below the picture, if not `wrap`.
        wrap_v: Option<Wrap> = None,
        /// How many times the picture fits along U and V.
        tiling: Pair = Pair::new(1.0, 1.0),
        /// Turns the UVs after `tiling`, in degrees anticlockwise.
        rotation: Real = Real(0.0),
        /// Added to the UVs last.
        offset: Pair = Pair::new(0.0, 0.0),
        /// Which of a model's two UV sets is used.
        uv_set: Count<0, 1> = Count(0),
    }
}

impl Sampling {
    /// Along U and V.
    pub fn wraps(&self) -> [Wrap; 2] {
        [self.wrap, self.wrap_v.unwrap_or(self.wrap)]
    }
}

/// A file name, a name from the scene's `textures` or `buffers`, or `(file: "..", ..)` with settings.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Texture(pub Box<Sampling>);

impl Texture {
    pub fn from_file(file: impl Into<String>) -> Self {
        Self(Box::new(Sampling { file: file.into(), ..Sampling::default() }))
    }
}

impl<'de> Deserialize<'de> for Texture {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextureVisitor)
    }
}

struct TextureVisitor;

impl<'de> Visitor<'de> for TextureVisitor {
    type Value = Texture;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a file name, or (file: \"name.png\", ..)")
    }

    fn visit_str<E: de::Error>(self, file: &str) -> Result<Texture, E> {
        Ok(Texture::from_file(file))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Texture, A::Error> {
        Box::deserialize(MapAccessDeserializer::new(fields)).map(Texture)
    }
}

choice! {
    /// How a texture's pixels are mixed.
    #[derive(Copy)]
    Filter {
        /// Between pixels and between mipmaps, and sharp at a slant.
        Smooth,
        /// Between the pixels of the nearest mipmap.
        Bilinear,
        /// Not at all, for pixel art.
        Nearest,
    }
}

choice! {
    /// What lies outside a texture.
    #[derive(Copy)]
    Wrap {
        /// The picture again.
        Repeat,
        /// Its mirror image.
        Mirror,
        /// The colour at its edge.
        Clamp,
    }
}
