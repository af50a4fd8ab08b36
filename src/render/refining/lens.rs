//! Depth of field. Each pass looks through one point of the lens, and is then blurred by its own share of the lens,
//! which fills the gaps between the passes. A single pass has the whole lens, and so is a quick likeness.

use glam::{Mat3A, Vec2, Vec3A};
use wgpu::{CommandEncoder, TextureView};

use super::pass::{Aspect, Pass};
use crate::render::passes::screen::Inputs;
use crate::render::pipeline::recipe::{Output, Variant};
use crate::render::region::size_of_texture;
use crate::render::store::resources::Resources;
use crate::render::store::targets::{Attachments, DEPTH_FORMAT, LIGHT_FORMAT, Target};
use crate::render::visibility::culling::{Selection, VisibleSet};
use crate::render::visibility::painter::Painter;
use crate::render::visibility::viewpoint::Viewpoint;
use crate::shader::{Features as F, Root};
use crate::world::View;

/// The widest radius of a pass's own blur, as a share of the picture's height. Mirrors lens.wgsl.
pub const WIDEST_BLUR: f32 = 0.03;

/// The camera at a pass's point of the lens, sheared so that the plane in focus stays where it is in the picture.
pub fn through_lens(camera: Viewpoint, view: &View, has_lens: bool, pass: Pass, in_pixel: Vec2) -> Viewpoint {
    let on_lens = if has_lens { pass.on_rings(Aspect::Lens) * view.lens.aperture } else { Vec2::ZERO };
    let (mut step, mut shear) = (on_lens, on_lens / view.sharp_distance());
    *(if camera.orthographic { &mut step } else { &mut shear }) += in_pixel * camera.pixel_size;
    let [right, up, forward] = [0, 1, 2].map(|index| Vec3A::from(camera.axis(index)));
    Viewpoint {
        eye: camera.eye + glam::Vec3::from(right * step.x + up * step.y),
        view_from_offset: Mat3A::from_cols(right + forward * shear.x, up + forward * shear.y, forward).transpose(),
        ..camera
    }
}

/// The radius in pixels of a pass's own blur: at infinity, or if orthographic, one unit from the plane in focus.
pub fn blur_scale(camera: &Viewpoint, view: &View, pass: Pass) -> f32 {
    // Wide enough to overlap the neighbouring passes. For one pass, its taper then spreads as far as the lens does.
    let share = (2.0 / (pass.count as f32).sqrt()).min(std::f32::consts::SQRT_2);
    share * view.lens.aperture / (view.sharp_distance() * camera.pixel_size)
}

pub struct LensBlur {
    everything: VisibleSet,
}

impl LensBlur {
    pub fn new(resources: &Resources) -> Self {
        Self { everything: VisibleSet::new(resources) }
    }

    /// The blur follows the nearest surface, even a see-through one, so that glass in focus stays sharp.
    pub fn draw(
        &mut self,
        resources: &mut Resources,
        encoder: &mut CommandEncoder,
        painter: Painter,
        (tile, pass): (&Viewpoint, Pass),
        light: &TextureView,
        into: &TextureView,
    ) {
        let depth = resources.targets.get(Target::new("nearest depth", size_of_texture(light.texture()), DEPTH_FORMAT));
        self.everything.update(resources, painter.frame, painter.inventory, tile, Selection::AllAsOpaque);
        let mut depths = Attachments::depth(&depth).begin(encoder, "nearest depth");
        painter.depth_only().paint(resources, &mut depths, &self.everything.instances);
        drop(depths);
        let features = painter.features & F::ORTHOGRAPHIC | F::SHARP.when(pass.count > 1);
        let variant = Variant::new(Root::Lens, features, Output::color(LIGHT_FORMAT));
        let inputs = Inputs { depth: Some(&depth), instance: pass.index, ..Inputs::of(light) };
        resources.cover(&mut Attachments::color(into).begin(encoder, "lens"), Some(painter.view), variant, inputs);
    }
}
