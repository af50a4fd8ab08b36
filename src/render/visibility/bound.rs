//! What a pass has bound, so that a draw sets only what differs from the one before.

use std::sync::Arc;

use wgpu::{BindGroup, Buffer, RenderPass};

use crate::render::pipeline::pipelines::Pipelines;
use crate::render::pipeline::recipe::{VERTEX_BUFFERS, Variant};
use crate::shader::Program;

#[derive(Default)]
pub struct Bound<'a> {
    /// With the id of its user's shader.
    pipeline: Option<(Variant, Option<u64>)>,
    groups: [Option<&'a BindGroup>; 4],
    /// Each with its offset.
    vertices: [Option<(Buffer, u64)>; VERTEX_BUFFERS.len()],
    indices: Option<Buffer>,
}

impl<'a> Bound<'a> {
    /// Says whether there is such a pipeline.
    pub fn set_pipeline(
        &mut self,
        pass: &mut RenderPass,
        pipelines: &mut Pipelines,
        variant: Variant,
        program: Option<&Arc<Program>>,
    ) -> bool {
        let wanted = Some((variant, program.map(|program| program.id)));
        if self.pipeline != wanted {
            let Some(pipeline) = pipelines.get(variant, program) else { return false };
            pass.set_pipeline(pipeline);
            self.pipeline = wanted;
        }
        true
    }

    /// Where a group is `None`, any may stay.
    pub fn set_groups(&mut self, pass: &mut RenderPass, groups: [Option<&'a BindGroup>; 4]) {
        for (index, (bound, group)) in (0..).zip(self.groups.iter_mut().zip(groups)) {
            if group.is_some() && bound.map(std::ptr::from_ref) != group.map(std::ptr::from_ref) {
                pass.set_bind_group(index, group, &[]);
                *bound = group;
            }
        }
    }

    pub fn set_vertices<'b>(&mut self, pass: &mut RenderPass, sources: impl Iterator<Item = (&'b Buffer, u64)>) {
        for (slot, (bound, (buffer, start))) in (0..).zip(self.vertices.iter_mut().zip(sources)) {
            if bound.as_ref().is_none_or(|(old, old_start)| (old, *old_start) != (buffer, start)) {
                pass.set_vertex_buffer(slot, buffer.slice(start..));
                *bound = Some((buffer.clone(), start));
            }
        }
    }

    pub fn set_indices(&mut self, pass: &mut RenderPass, indices: &Buffer) {
        if self.indices.as_ref() != Some(indices) {
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            self.indices = Some(indices.clone());
        }
    }
}
