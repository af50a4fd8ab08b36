//! The mean of the passes so far. It is held in full floats, in which a flat colour stays exactly as it is.

use wgpu::{BindGroup, CommandEncoder, TextureFormat, TextureView};

use super::pass::Pass;
use crate::render::passes::screen::Inputs;
use crate::render::pipeline::recipe::{Output, Variant};
use crate::render::region::size_of_texture;
use crate::render::store::resources::Resources;
use crate::render::store::targets::{Attachments, LIGHT_FORMAT, Target};
use crate::shader::{Features as F, Root};

#[derive(Default)]
pub struct Average {
    /// Full floats cannot be blended on every device, so each pass reads one of these and writes the other.
    means: Option<[TextureView; 2]>,
}

impl Average {
    /// Takes in one pass, after all the earlier ones. Taking it in twice does no harm.
    pub fn add(
        &mut self,
        resources: &mut Resources,
        encoder: &mut CommandEncoder,
        (view, space): (&BindGroup, F),
        light: &TextureView,
        pass: Pass,
    ) {
        // On OpenGL, wgpu may refuse to draw on full floats. Halves serve there, and round the mean a little.
        let format = if resources.gpu.is_opengl() { LIGHT_FORMAT } else { TextureFormat::Rgba32Float };
        let target = Target::new("mean of passes", size_of_texture(light.texture()), format);
        self.means.take_if(|means| size_of_texture(means[0].texture()) != target.size);
        let create = |_| target.create(&resources.gpu, wgpu::TextureUsages::empty());
        let means = self.means.get_or_insert_with(|| std::array::from_fn(create));
        let earlier = pass.index.checked_sub(1).map(|earlier| &means[earlier as usize % 2]);
        let inputs = Inputs { depth: earlier, instance: pass.index, ..Inputs::of(light) };
        draw(resources, encoder, (view, space), inputs, &means[pass.index as usize % 2]);
    }

    /// Writes the mean of the passes up to `last` into a texture of `LIGHT_FORMAT`.
    pub fn read(
        &self,
        resources: &mut Resources,
        encoder: &mut CommandEncoder,
        (view, space): (&BindGroup, F),
        last: Pass,
        into: &TextureView,
    ) {
        let mean = self.means.as_ref().map(|means| &means[last.index as usize % 2]);
        draw(resources, encoder, (view, space | F::SHARP), Inputs { depth: mean, ..Inputs::default() }, into);
    }
}

fn draw(
    resources: &mut Resources,
    encoder: &mut CommandEncoder,
    (view, space): (&BindGroup, F),
    inputs: Inputs,
    into: &TextureView,
) {
    let variant = Variant::new(Root::Average, space, Output::color(into.texture().format()));
    resources.cover(&mut Attachments::color(into).begin(encoder, "mean of passes"), Some(view), variant, inputs);
}
