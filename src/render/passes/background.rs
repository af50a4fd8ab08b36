//! Spares a software driver the pixels that show only the background.
//!
//! The sky is kept as a picture while the camera rests, and only an inset around the shapes is antialiased.

use std::sync::{Arc, Weak};

use glam::{Affine3A, UVec2};
use wgpu::{CommandEncoder, TextureView};

use crate::geometry::{Bounds, Placement};
use crate::render::light::sky::Backdrop;
use crate::render::pipeline::bindings::{UniformBuffer, ViewGroup};
use crate::render::pipeline::recipe::Output;
use crate::render::region::{Region, size_of_texture};
use crate::render::store::resources::Resources;
use crate::render::store::targets::{Attachments, Target, plain};
use crate::render::visibility::painter::Painter;
use crate::render::visibility::viewpoint::{Viewpoint, ViewpointUniform};
use crate::shader::Features as F;
use crate::source::hash;
use crate::world::Library;

/// An inset's edges lie on multiples of this, so that its textures seldom change size.
const BLOCK: u32 = 32;
/// An inset of more than this share of the picture saves less than its copies cost.
const LARGEST_INSET: f32 = 0.8;
/// The most boxes that an inset is fitted around.
const MOST_BOXES: usize = 32;

/// What one camera or mirror keeps from frame to frame.
#[derive(Default)]
pub struct Background {
    /// What the last frame's sky was drawn from.
    look: Option<u64>,
    library: Weak<Library>,
    /// That sky, if it was drawn apart.
    sky: Option<TextureView>,
    viewpoint: Option<UniformBuffer>,
}

/// How a sky is drawn.
#[derive(Clone, Copy, Hash)]
pub struct SkyStyle {
    pub features: F,
    pub format: wgpu::TextureFormat,
    pub size: UVec2,
}

impl Background {
    /// The sky as a picture of its own, if it `is_needed` or is the same as in the last frame. Otherwise it is quicker
    /// to draw only the parts that are not hidden.
    pub fn sky(
        &mut self,
        resources: &mut Resources,
        encoder: &mut CommandEncoder,
        (backdrop, painter): (&Backdrop, Painter),
        style: SkyStyle,
        is_needed: bool,
    ) -> Option<TextureView> {
        let (look, library) =
            (backdrop.look(resources, painter.frame).map(|it| hash((it, style))), &painter.frame.library);
        let is_same = look.is_some() && look == self.look && self.library.as_ptr() == Arc::as_ptr(library);
        (self.look, self.library) = (look, Arc::downgrade(library));
        if is_same && self.sky.is_some() {
            return self.sky.clone();
        }
        let target = Target::new("sky", style.size, style.format);
        let fits =
            |old: &TextureView| old.texture().format() == style.format && size_of_texture(old.texture()) == style.size;
        let old = self.sky.take().filter(fits);
        if !is_same && !is_needed {
            return None;
        }
        let sky = old.unwrap_or_else(|| target.create(&resources.gpu, wgpu::TextureUsages::empty()));
        let is_encoded = style.features.intersects(F::ENCODED);
        let (view, format) =
            if is_encoded { (plain(&sky), style.format.remove_srgb_suffix()) } else { (sky.clone(), style.format) };
        let mut pass = Attachments::color(&view).begin(encoder, target.label);
        backdrop.paint(resources, &mut pass, painter.view, style.features, Output::color(format));
        drop(pass);
        self.sky = Some(sky);
        self.sky.clone()
    }

    /// For when the commands that drew the sky were not submitted.
    pub fn forget(&mut self) {
        self.sky = None;
    }

    /// The camera's bind group for drawing into an inset.
    pub fn view_of_inset(&mut self, resources: &Resources, camera: &Viewpoint, inset: Region) -> ViewGroup {
        let Resources { gpu, layouts, frame, joints, .. } = resources;
        let buffer =
            self.viewpoint.get_or_insert_with(|| UniformBuffer::new(gpu, "inset", size_of::<ViewpointUniform>()));
        let mut uniform = camera.uniform();
        uniform.corner = inset.origin.as_vec2();
        buffer.write(gpu, bytemuck::bytes_of(&uniform));
        ViewGroup::new(gpu, layouts, [frame.buffer().clone(), buffer.buffer().clone()], &joints.view)
    }
}

/// The part of a picture of this size outside which nothing is drawn, if that is known and is not most of it.
pub fn inset(painter: Painter, camera: &Viewpoint, size: UVec2) -> Option<Region> {
    let Painter { frame, inventory, reflected_in, .. } = painter;
    let mut covered = Bounds::EMPTY;
    for runs in inventory.runs.chunks(inventory.runs.len() / MOST_BOXES + 1) {
        let drawn = runs.iter().filter(|run| reflected_in.is_none() || frame.batches[run.batch].mirror != reflected_in);
        let mut known =
            drawn.map(|run| (run.traits.bounded && run.traits.placement == Placement::Solid).then_some(run.bounds));
        let bounds = known.try_fold(Bounds::EMPTY, |all, bounds| Some(all.union(bounds?)))?;
        let outline = (!bounds.is_empty()).then(|| camera.outline(bounds, Affine3A::IDENTITY)).flatten();
        covered = outline.into_iter().fold(covered, Bounds::union);
    }
    let [from, to] = match covered.is_empty() {
        true => [UVec2::ZERO; 2],
        false => [covered.min.truncate() * size.as_vec2() - 2.0, covered.max.truncate() * size.as_vec2() + 2.0]
            .map(|at| at.as_uvec2()),
    };
    let origin = from / BLOCK * BLOCK;
    let inset = Region { picture: size, origin, size: ((to / BLOCK + 1) * BLOCK).min(size) - origin };
    ((inset.size.as_vec2() / size.as_vec2()).element_product() <= LARGEST_INSET).then_some(inset)
}
