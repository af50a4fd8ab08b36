//! What surrounds the scene, and what is done to the finished picture.

use crate::format::{Amount, Color, Fraction, Positive, Real, Table, Texture, Uniform, choice, record};

choice! {
    /// What is seen behind everything, in place of `background`.
    Sky {
        Gradient(Gradient),
        Daylight(Daylight),
        Studio(Studio),
        Panorama(Panorama),
        Shader(ScreenShader),
    }
}

impl Sky {
    /// How strongly it lights the scene.
    pub fn light(&self) -> f32 {
        match self {
            Self::Gradient(gradient) => gradient.light.f32(),
            Self::Daylight(daylight) => daylight.light.f32(),
            Self::Studio(studio) => studio.light.f32(),
            Self::Panorama(panorama) => panorama.light.f32(),
            Self::Shader(_) => 0.0,
        }
    }

    pub fn casts_shadows(&self) -> bool {
        match self {
            Self::Gradient(Gradient { shadows, .. })
            | Self::Daylight(Daylight { shadows, .. })
            | Self::Studio(Studio { shadows, .. })
            | Self::Panorama(Panorama { shadows, .. }) => *shadows && self.light() > 0.0,
            Self::Shader(_) => false,
        }
    }
}

record! {
    /// Three colours, blended by height.
    Gradient {
        /// The colour straight up.
        top: Color = Color::hex(0x4a86c8),
        /// The colour at eye level.
        horizon: Color = Color::hex(0xdcebf5),
        /// The colour straight down. Left out, `horizon`.
        bottom: Option<Color> = None,
        /// How strongly it lights the scene.
        light: Amount = Amount(0.0),
        /// Whether its light casts soft shadows.
        shadows: bool = false,
    }
}

record! {
    /// A sky that follows the sun, which is the first directional light.
    Daylight {
        /// 0 is a clear sky, 1 a milky one.
        haze: Fraction = Fraction(0.2),
        /// The colour of the land below the horizon.
        ground: Color = Color::hex(0x6b6b5e),
        /// How strongly it lights the scene.
        light: Amount = Amount(1.0),
        /// Whether its light casts soft shadows.
        shadows: bool = false,
    }
}

record! {
    /// A photographer's soft boxes, which light the scene and show in its reflections, and a plain backdrop.
    Studio {
        /// The backdrop's colour in the middle of the picture. It darkens towards the corners.
        color: Color = Color::hex(0xb4b9c2),
        /// The soft boxes' turn about Y, in degrees. At 0 they suit a camera on +Z.
        rotation: Real = Real(0.0),
        /// Whether the backdrop is seen, in place of `background`.
        visible: bool = true,
        /// How strongly it lights the scene.
        light: Amount = Amount(1.0),
        /// Whether its light casts soft shadows.
        shadows: bool = false,
    }
}

record! {
    /// An equirectangular picture of the surroundings.
    Panorama {
        /// An HDR, EXR, PNG, JPEG, WebP, TGA, BMP or TIFF file. Its middle lies along +X.
        file: String = String::new(),
        /// Its turn about Y, in degrees.
        rotation: Real = Real(0.0),
        /// Whether it is seen. If not, it only lights the scene.
        visible: bool = true,
        /// 0 shows it sharp, 1 as a wash of colour.
        blur: Fraction = Fraction(0.0),
        /// How strongly it lights the scene.
        light: Amount = Amount(1.0),
        /// Whether its light casts soft shadows.
        shadows: bool = false,
    }
}

record! {
    /// WGSL that colours every pixel of the picture.
    ScreenShader {
        /// The `.wgsl` file.
        path: String = String::new(),
        /// Values that the shader reads as `material.NAME`.
        uniforms: Table<Uniform> = Table::default(),
        /// Pictures and buffers that the shader reads by name.
        textures: Table<Texture> = Table::default(),
    }
}

record! {
    /// Haze that hides distant things.
    Fog {
        /// Its colour. Left out, that of the sky or the background behind it.
        color: Option<Color> = None,
        /// The distance at which it begins.
        start: Amount = Amount(0.0),
        /// The distance at which it hides everything.
        end: Positive = Positive(100.0),
    }
}

choice! {
    /// How light brighter than white is brought into the picture.
    #[derive(Copy)]
    ToneMapping {
        /// It is cut off, and all other colours stay exact.
        Off,
        /// Khronos PBR Neutral, which keeps hues true.
        Neutral,
        /// ACES, with a film's contrast.
        Aces,
        /// AgX, which fades bright colours to white.
        AgX,
    }
}

record! {
    /// A glow around bright things.
    Bloom {
        /// How strong the glow is.
        strength: Amount = Amount(0.3),
        /// The brightness above which things glow.
        threshold: Amount = Amount(1.0),
    }
}

record! {
    /// Shade in corners and creases.
    AmbientOcclusion {
        /// How dark it gets.
        strength: Amount = Amount(1.0),
        /// How far it reaches. Left out, it follows the distance from the camera.
        radius: Option<Positive> = None,
    }
}
