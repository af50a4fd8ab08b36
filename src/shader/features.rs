//! The switches that `#if` tests in the built-in shaders, so that a pipeline holds only what it uses.

/// Numbers the bits in the order that the switches are listed.
macro_rules! features {
    ($($(#[$($doc:tt)*])* $name:ident,)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "the names are those that shaders test")]
        enum Bit { $($name),* }

        bitflags::bitflags! {
            /// A set of switches.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct Features: u128 { $($(#[$($doc)*])* const $name = 1 << Bit::$name as u32;)* }
        }
    };
}

features! {
    ORTHOGRAPHIC,
    /// Colours are display values.
    DISPLAY,
    /// Exposure and tone mapping are applied on the way out.
    DEVELOP,
    TONE_NEUTRAL,
    TONE_ACES,
    TONE_AGX,
    FOG,
    /// Fog takes its colour from a picture of the sky.
    FOG_BACKDROP,
    BLOOM,
    /// Light is written to a texture of half floats.
    HALF_FLOAT,
    /// The shader turns light into sRGB numbers, and the device does not.
    ENCODED,

    /// The first directional light.
    SUN,
    SUN_SHADOW,
    /// Any other lights.
    LAMPS,
    /// Some lamp weakens with the square of distance.
    INVERSE_SQUARE,
    LAMP_SHADOWS,
    /// A directional light besides the sun casts shadows.
    LAMP_CASCADES,
    /// A directional light has more than one shadow map.
    SEVERAL_CASCADES,
    ENVIRONMENT,
    SKY_SHADOWS,
    /// The surface shows a reflection of the scene.
    MIRROR,
    /// That reflection is blurred or rippled.
    SOFT_MIRROR,
    /// The surface is drawn into a reflection.
    REFLECTED,
    OCCLUSION,

    PHONG,
    PBR,
    TINTED_HIGHLIGHT,
    /// The back of a surface has the opposite normal.
    FLIP_BACK,
    TEXTURE,
    /// The texture's colours are multiplied by its alpha.
    PREMULTIPLIED,
    /// A `Pbr` material has maps, which `read_maps` gives.
    MAPS,
    NORMAL_MAP,
    CLEARCOAT_NORMAL_MAP,
    ANISOTROPY_MAP,
    /// The index of refraction, or the strength or colour of the reflection, is not the usual one.
    SPECULAR,
    CLEARCOAT,
    SHEEN,
    ANISOTROPY,
    IRIDESCENCE,
    TRANSMISSION,
    DISPERSION,
    /// Glass is drawn, from a copy of the picture behind it.
    REFRACT,
    /// What glass lets through is drawn for a light.
    TINT,
    /// Lights are coloured by those drawings.
    GLASS_SHADOWS,
    /// Reflections do not fade with the colour's alpha.
    KEEPS_GLOSS,
    CUTOUT,
    /// The cut-out's texture has hard edges, so a mean of its alpha is the share of it that is solid.
    CRISP_CUTOUT,
    /// The shader chooses which of a pixel's samples it covers.
    SAMPLE_MASK,
    BLEND,
    /// Light is added to what lies behind.
    ADD,

    NORMALS,
    UVS,
    SECOND_UVS,
    VERTEX_COLORS,
    INSTANCE_COLORS,
    TANGENTS,
    /// Joints place the vertices.
    SKIN,
    STROKE,
    /// The stroke has dashes or arrowheads, which its tangents place.
    MARKED,
    /// The vertices are the corners of sprites, three to a point.
    POINTS,
    /// The sprites fade towards their edges.
    SOFT_POINTS,
    /// The sprites have the normals of balls.
    LIT_POINTS,
    LABEL,
    CAPTION,
    /// It is drawn in the overlay, where a label turns with its node.
    OVERLAY,

    /// There is a user's shader.
    CUSTOM,
    SHADE,
    SURFACE,
    DISPLACE,
    /// The user wrote no `surface`, so a plain one was supplied.
    PLAIN_SURFACE,
    /// A buffer's shader defines `start`.
    START,
    /// It defines `advance`.
    ADVANCE,
    /// A buffer's pass leaves `advance` out.
    STARTING,
    /// A buffer's pass leaves `start` out.
    ADVANCING,
    /// The user's shader reads single cells of a texture.
    CELLS,
    /// `Vertex` has an `index`.
    VERTEX_INDEX,
    /// `Vertex` has a `size`.
    VERTEX_SIZE,
    /// The user's shader reads `local_position` or `node_position`.
    LOCAL_POSITION,
    /// The user's shader calls `audio_band`.
    AUDIO_BANDS,
    /// The user's loops count their turns, so that none can run for ever.
    COUNT_TURNS,

    DEPTH_ONLY,
    /// Depth is worked out again from `w`, since OpenGL rounds it.
    EXACT_DEPTH,
    /// That depth is also the one that is tested and stored.
    WRITE_DEPTH,
    /// Only one layer of see-through surfaces is drawn.
    PEEL,
    /// The parts that lie in front of glass are left for later.
    BEFORE_GLASS,
    /// Each instance has an opacity. Ambient occlusion counts faded surfaces by theirs.
    FADE,
    /// Faded surfaces are not shaded, and give a texel of fade.wgsl. Ambient occlusion is worked out for them.
    FADE_DEPTH,
    /// Only what lies behind the nearest faded surface is drawn.
    BEHIND_FADES,
    SHOW_NORMALS,
    SHOW_UVS,

    GRADIENT,
    DAYLIGHT,
    STUDIO,
    PANORAMA,
    /// The sky as a mirror sees it.
    SHARP,
    /// The sky as a matt surface sees it.
    IRRADIANCE,
    BLUR,
    THRESHOLD,
}

impl Features {
    /// The parts of a `Surface` that only some materials have.
    pub const LOBES: Self = Self::SPECULAR
        .union(Self::CLEARCOAT)
        .union(Self::SHEEN)
        .union(Self::ANISOTROPY)
        .union(Self::IRIDESCENCE)
        .union(Self::TRANSMISSION)
        .union(Self::DISPERSION);
    pub const ALL_MAPS: Self =
        Self::MAPS.union(Self::NORMAL_MAP).union(Self::CLEARCOAT_NORMAL_MAP).union(Self::ANISOTROPY_MAP);

    /// The lobes that a field of `Pbr` or of `Surface` needs.
    pub fn of_field(name: &str) -> Self {
        match name.split('_').next().unwrap_or_default() {
            "ior" | "specular" => Self::SPECULAR,
            "clearcoat" => Self::CLEARCOAT,
            "sheen" => Self::SHEEN,
            "anisotropy" => Self::ANISOTROPY,
            "iridescence" => Self::IRIDESCENCE,
            "transmission" | "thickness" | "attenuation" => Self::TRANSMISSION | Self::SPECULAR,
            "dispersion" => Self::DISPERSION | Self::TRANSMISSION | Self::SPECULAR,
            _ => Self::empty(),
        }
    }

    /// What a field of `Vertex` needs.
    pub(super) fn of_vertex_field(name: &str) -> Self {
        Self::VERTEX_INDEX.when(name == "index") | Self::VERTEX_SIZE.when(name == "size")
    }

    /// These if `wanted`, or else none.
    pub fn when(self, wanted: bool) -> Self {
        if wanted { self } else { Self::empty() }
    }

    /// Evaluates `A || B && !C`. The error is a name that is no switch.
    pub(super) fn meet(self, condition: &str) -> Result<bool, String> {
        let term = |term: &str| {
            let (name, wanted) = term.trim().strip_prefix('!').map_or((term.trim(), true), |name| (name, false));
            Self::from_name(name).map(|feature| self.intersects(feature) == wanted).ok_or_else(|| name.to_owned())
        };
        let all = |terms: &str| terms.split("&&").try_fold(true, |so_far, next| term(next).map(|is| so_far && is));
        condition.split("||").try_fold(false, |so_far, next| all(next).map(|is| so_far || is))
    }
}
