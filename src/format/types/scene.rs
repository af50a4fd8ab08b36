//! The top level of a scene file.

use std::sync::Arc;

use glam::UVec2;

use crate::format::{
    AmbientOcclusion, Amount, AudioClip, Bloom, Buffer, Camera, Color, ColorSpace, Count, Fog, Keys, Material, Named,
    Node, Param, Positive, Prefab, ScreenShader, Sky, Table, Texture, Tint, ToneMapping, Triple, record,
};

/// The width over height that is assumed where a scene has no `aspect`, and no picture is at hand.
pub const USUAL_ASPECT: f64 = 16.0 / 9.0;

/// Declares the fields that are both part of `Scene` and, while it plays, its `Settings`.
macro_rules! scene_with_settings {
    ($($(#[$meta:meta])* $field:ident: $type:ty = $default:expr,)*) => {
        record! {
            /// How the whole picture looks.
            Settings { $($(#[$meta])* $field: $type = $default,)* }
        }

        record! {
            /// A scene file.
            Scene {
                /// Scene files whose materials, textures, fonts, sounds and prefabs this one can use. Its own win.
                include: Vec<String> = Vec::new(),
                /// A camera, or the name of a camera node. Left out, the first camera node, or else a view of the whole scene.
                camera: Option<Named<Camera>> = None,
                $($(#[$meta])* $field: $type = $default,)*
                /// The length of the timeline and of a rendered film, in seconds.
                duration: Option<Positive> = None,
                /// Named moments on the timeline, in seconds.
                markers: Table<Amount> = Table::default(),
                /// Tracks of keys for what is not in a node: `"camera.position"`, `"params.speed"`, `"fog.end"`.
                keys: Option<Arc<Keys>> = None,
                /// Another seed gives scripts other random numbers.
                seed: u64 = 0,
                /// Values that scripts read as `params.NAME`.
                params: Table<Param> = Table::default(),
                /// CSV, JSON and RON files that scripts read as `data.NAME`.
                data: Table<String> = Table::default(),
                /// Textures that materials and scripts can use by name.
                textures: Table<Texture> = Table::default(),
                /// TTF, OTF and TTC files that texts and scripts can use by name. They supply what a text's own font lacks.
                fonts: Table<String> = Table::default(),
                /// Sound files on the timeline.
                audio: Vec<AudioClip> = Vec::new(),
                /// Sound files that scripts play by name, with `scene.play_sound`.
                sounds: Table<String> = Table::default(),
                /// Materials that nodes and scripts can use by name.
                materials: Table<Material> = Table::default(),
                /// Nodes that other nodes and scripts can use by name.
                prefabs: Table<Prefab> = Table::default(),
                /// What is in the scene.
                nodes: Vec<Arc<Node>> = Vec::new(),
                /// Nodes that are drawn flat over the finished picture. `(0, 0, 0)` is its top left corner and `(1, 1, 0)` its bottom right.
                overlay: Vec<Arc<Node>> = Vec::new(),
                /// `.rhai` files that animate it, run in this order.
                scripts: Vec<String> = Vec::new(),
            }
        }

        impl Scene {
            pub fn settings(&self) -> Settings {
                Settings { $($field: Clone::clone(&self.$field),)* }
            }
        }
    };
}

scene_with_settings! {
    /// The picture's width and height in proportion, such as `(16, 9)`. A window or an output of another shape gets black bars.
    aspect: Option<[Positive; 2]> = None,
    /// The colour behind everything.
    background: Color = Color::hex(0x20242c),
    /// What is seen behind everything, in place of `background`. It can light the scene too.
    sky: Option<Sky> = None,
    /// Light that reaches every surface alike. Left out, 0.3, or 0 under a sky that gives light.
    ambient: Option<Tint> = None,
    /// Haze that hides distant things.
    fog: Option<Fog> = None,
    /// The values that lighting, blending and texture filtering work on.
    color_space: ColorSpace = ColorSpace::Linear,
    /// Multiplies all light before tone mapping.
    exposure: Amount = Amount(1.0),
    /// How light brighter than white is brought into the picture.
    tone_mapping: ToneMapping = ToneMapping::Off,
    /// A glow around bright things.
    bloom: Option<Bloom> = None,
    /// Shade in corners and creases.
    ambient_occlusion: Option<AmbientOcclusion> = None,
    /// Shaders that rework the whole picture, in this order.
    passes: Vec<ScreenShader> = Vec::new(),
    /// Textures that a shader advances with each tick, in this order, or that scripts write.
    buffers: Table<Buffer> = Table::default(),
    /// How bodies fall, in units a second squared. For a scene in centimetres, `(0, -981, 0)`.
    gravity: Triple = Triple::new(0.0, -9.81, 0.0),
    /// The velocity of the air around cloths and ropes.
    wind: Triple = Triple::default(),
    /// How many steps physics takes in a tick. More are stiffer and slower. Left out, from 1 to 8, to suit the bodies.
    physics_steps: Option<Count<1, 64>> = None,
}

impl Settings {
    /// `aspect` as the width over the height.
    pub fn fixed_aspect(&self) -> Option<f64> {
        self.aspect.map(|[width, height]| width.0 / height.0)
    }

    /// The size of the picture in an output of this size. The rest of the output is bars.
    pub fn picture_within(&self, output: UVec2) -> UVec2 {
        self.fixed_aspect().map_or(output, |aspect| fit_aspect(aspect, output))
    }

    pub fn sky_gives_light(&self) -> bool {
        self.sky.as_ref().is_some_and(|sky| sky.light() > 0.0)
    }

    /// `ambient`, with its default filled in.
    pub fn ambient_light(&self) -> Tint {
        self.ambient.unwrap_or(Tint::amount(if self.sky_gives_light() { 0.0 } else { 0.3 }))
    }
}

/// The largest size with this width over height that fits in `room`.
pub fn fit_aspect(aspect: f64, room: UVec2) -> UVec2 {
    let fitted = glam::dvec2(f64::from(room.y) * aspect, f64::from(room.x) / aspect).round().as_uvec2();
    let fitted = fitted.max(UVec2::ONE).min(room);
    // Sizes such as 854x480 are a pixel off their shape, and are not meant to have a bar.
    if (room - fitted).max_element() <= 1 { room } else { fitted }
}
