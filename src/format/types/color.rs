//! Colours as users type them, and as light adds them up.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use glam::{Vec3, Vec4};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::number::Loose;
use crate::format::{Amount, Real, choice};

choice! {
    /// The values that lighting, blending and texture filtering work on.
    #[derive(Copy, Default)]
    ColorSpace {
        /// Amounts of light, which is physically right.
        #[default]
        Linear,
        /// The numbers sent to the screen, as in early WebGL.
        Display,
    }
}

/// sRGB red, green and blue, then alpha, each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Color(pub [f32; 4]);

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self([1.0; 4]);
    /// Opaque black.
    pub const BLACK: Self = Self([0.0, 0.0, 0.0, 1.0]);

    /// An opaque colour from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0, 1.0])
    }

    /// Parses a CSS colour. The error is a whole message.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        // The parser takes hex digits without `#`, which would make a colour of the word "bad".
        let bare_hex = text.chars().all(|c| c.is_ascii_hexdigit());
        match csscolorparser::parse(text) {
            Ok(color) if !bare_hex && color.to_array().iter().all(|c| c.is_finite()) => {
                Ok(Self(color.clamp().to_array()))
            }
            _ => Err(format!("{text:?} is not a colour")),
        }
    }

    /// From linear light and alpha.
    pub fn from_linear(linear: Vec4) -> Self {
        Self(csscolorparser::Color::from_linear_rgba(linear.x, linear.y, linear.z, linear.w).to_array())
    }

    /// As linear light and alpha.
    pub fn linear(self) -> Vec4 {
        csscolorparser::Color::from(self.0).to_linear_rgba().into()
    }

    /// The value to light and blend with.
    pub fn in_space(self, space: ColorSpace) -> Vec4 {
        match space {
            ColorSpace::Linear => self.linear(),
            ColorSpace::Display => self.0.into(),
        }
    }

    /// This colour seen through another. White changes nothing, not even by rounding.
    #[inline]
    pub fn times(self, other: Self) -> Self {
        if self == Self::WHITE {
            other
        } else if other == Self::WHITE {
            self
        } else {
            Self::from_linear(self.linear() * other.linear())
        }
    }

    /// Lightness, a, b and alpha, by Björn Ottosson's "A perceptual color space for image processing" (2020). It has
    /// the same bits on every platform, as has `from_oklab`.
    pub fn to_oklab(self) -> [f32; 4] {
        let [red, green, blue, alpha] = self.0.map(|channel| channel.clamp(0.0, 1.0));
        let linear = |x: f32| if x <= 0.04045 { x / 12.92 } else { libm::powf((x + 0.055) / 1.055, 2.4) };
        let cones = times_rows(CONES_FROM_LINEAR, [red, green, blue].map(linear));
        let [lightness, a, b] = times_rows(OKLAB_FROM_ROOTS, cones.map(libm::cbrtf));
        [lightness, a, b, alpha]
    }

    /// Each channel is held between 0 and 1.
    #[inline]
    pub fn from_oklab([lightness, a, b, alpha]: [f32; 4]) -> Self {
        let cones = times_rows(ROOTS_FROM_OKLAB, [lightness, a, b]).map(|root| root * root * root);
        let linear = Vec3::from(times_rows(LINEAR_FROM_CONES, cones)).extend(0.0).clamp(Vec4::ZERO, Vec4::ONE);
        let root = linear.map(|x| x.sqrt().sqrt());
        let curved = SRGB_OF_ROOT.into_iter().fold(Vec4::ZERO, |sum, coefficient| sum * root + coefficient);
        let encoded = Vec4::select(linear.cmple(Vec4::splat(0.003_130_8)), 12.92 * linear, curved);
        Self(encoded.with_w(alpha).clamp(Vec4::ZERO, Vec4::ONE).into())
    }

    /// 1 is opaque.
    pub fn alpha(self) -> f32 {
        self.0[3]
    }

    /// `#rrggbb`, or `#rrggbbaa` if see-through.
    pub fn to_hex(self) -> String {
        csscolorparser::Color::from(self.0).to_css_hex().to_string()
    }

    /// `None` if a channel is NaN.
    #[inline]
    pub(crate) fn clamped(self) -> Option<Self> {
        let channels = Vec4::from(self.0);
        (!channels.is_nan()).then(|| Self(channels.clamp(Vec4::ZERO, Vec4::ONE).into()))
    }

    /// From three or four numbers. The error is the first that is out of range.
    pub(crate) fn from_channels(channels: &[Real]) -> Result<Self, f64> {
        match channels.iter().find(|channel| !(0.0..=1.0).contains(&channel.0)) {
            Some(wrong) => Err(wrong.0),
            None => Ok(Self(std::array::from_fn(|index| channels.get(index).map_or(1.0, |channel| channel.f32())))),
        }
    }

    pub(super) fn from_loose<E: de::Error>(loose: Loose, expected: &str) -> Result<Self, E> {
        match &loose {
            Loose::Text(text) => Self::parse(text).map_err(E::custom),
            Loose::Numbers(channels) if matches!(channels.len(), 3 | 4) => {
                let wrong = |found| E::custom(format_args!("a colour's numbers run from 0 to 1, found {found}"));
                Self::from_channels(channels).map_err(wrong)
            }
            _ => Err(loose.unexpected(expected)),
        }
    }
}

type Rows = [[f32; 3]; 3];

const CONES_FROM_LINEAR: Rows =
    [[0.41222146, 0.53633255, 0.051445995], [0.2119035, 0.6806995, 0.10739696], [0.08830246, 0.28171885, 0.6299787]];
const OKLAB_FROM_ROOTS: Rows =
    [[0.21045426, 0.7936178, -0.004072047], [1.9779985, -2.4285922, 0.4505937], [0.025904037, 0.78277177, -0.80867577]];
const ROOTS_FROM_OKLAB: Rows =
    [[1.0, 0.39633778, 0.21580376], [1.0, -0.105561346, -0.06385417], [1.0, -0.08948418, -1.2914855]];
const LINEAR_FROM_CONES: Rows =
    [[4.0767417, -3.3077116, 0.23096994], [-1.268438, 2.6097574, -0.34131938], [-0.0041960864, -0.7034186, 1.7076147]];

/// sRGB's `1.055 x^(1 / 2.4) - 0.055` as a polynomial in the fourth root of x, which is far quicker than a power. It is
/// the Chebyshev interpolant over x from 0.0031308 to 1, highest power first, and is right to within a millionth.
const SRGB_OF_ROOT: [f32; 8] =
    [-0.06799226, 0.35894638, -0.83378655, 1.146515, -1.1208493, 1.450242, 0.12550609, -0.05858168];

#[inline]
fn times_rows(rows: Rows, [x, y, z]: [f32; 3]) -> [f32; 3] {
    rows.map(|row| row[0] * x + row[1] * y + row[2] * z)
}

impl Eq for Color {}

impl Hash for Color {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.map(|channel| (channel + 0.0).to_bits()).hash(state);
    }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const EXPECTED: &str = "a colour such as \"orange\", \"#ff8800\" or (1, 0.5, 0)";
        Self::from_loose(Loose::read(deserializer, EXPECTED)?, EXPECTED)
    }
}

impl JsonSchema for Color {
    fn schema_name() -> Cow<'static, str> {
        "Color".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": ["string", "array"],
            "description": "A CSS colour, or an sRGB tuple from 0 to 1. Alpha below 1 is see-through.",
        })
    }
}

/// A colour, or a bare number for a linear amount of white.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Tint {
    Amount(Amount),
    Color(Color),
}

impl Tint {
    pub const fn amount(amount: f64) -> Self {
        Self::Amount(Amount(amount))
    }

    /// The value to light with.
    pub fn in_space(self, space: ColorSpace) -> Vec3 {
        match self {
            Self::Amount(amount) => Vec3::splat(amount.f32()),
            Self::Color(color) => color.in_space(space).truncate(),
        }
    }
}

impl<'de> Deserialize<'de> for Tint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const EXPECTED: &str = "a colour, or a number that is 0 or more";
        match Loose::read(deserializer, EXPECTED)? {
            Loose::Number(amount) if amount.0 >= 0.0 => Ok(Self::amount(amount.0)),
            other => Color::from_loose(other, EXPECTED).map(Self::Color),
        }
    }
}
