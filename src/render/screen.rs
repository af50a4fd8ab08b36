//! Drawing a shader over a whole texture.

use wgpu::BindingResource::{Sampler as BoundSampler, TextureView as BoundView};
use wgpu::{TextureView, TextureViewDimension as Dimension};

use super::materials::Finish;
use super::recipe::Variant;
use super::resources::Resources;
use super::textures::Sampler;

/// What such a shader reads. Mirrors screen.wgsl.
#[derive(Clone, Copy, Default)]
pub struct Inputs<'a> {
    pub source: Option<&'a TextureView>,
    /// Whether the source's left and right edges meet.
    pub wraps_around: bool,
    pub glow: Option<&'a TextureView>,
    pub depth: Option<&'a TextureView>,
    pub blurred_sky: Option<&'a TextureView>,
    /// A user's shader and its values.
    pub finish: Option<&'a Finish>,
    pub instance: u32,
}

impl<'a> Inputs<'a> {
    pub fn of(source: &'a TextureView) -> Self {
        Self { source: Some(source), ..Self::default() }
    }
}

impl Resources {
    /// `view` is the camera's group, for shaders that read `frame`.
    pub fn cover(
        &mut self,
        pass: &mut wgpu::RenderPass,
        view: Option<&wgpu::BindGroup>,
        variant: Variant,
        inputs: Inputs,
    ) {
        let [source, glow, depth] =
            [inputs.source, inputs.glow, inputs.depth].map(|view| self.targets.or_blank(view, Dimension::D2));
        let sky = self.targets.or_blank(inputs.blurred_sky, Dimension::Cube);
        let sampler = self.sampler(Sampler::Screen { wraps_around: inputs.wraps_around });
        let bound = [BoundView(&source), BoundSampler(&sampler), BoundView(&glow), BoundView(&depth), BoundView(&sky)];
        let group = self.gpu.bind_group(&self.layouts.screen, bound);

        let program = inputs.finish.and_then(|finish| finish.program.as_ref());
        let Some(pipeline) = self.pipelines.get(variant, program) else { return };
        pass.set_pipeline(pipeline);
        for (index, group) in (0..).zip([view, inputs.finish.map(|finish| &finish.group), Some(&group)]) {
            if group.is_some() {
                pass.set_bind_group(index, group, &[]);
            }
        }
        pass.draw(0..3, inputs.instance..inputs.instance + 1);
        self.stats.draw_calls += 1;
    }
}
