//! Every node's world matrix for drawing, worked out again only for the chunks that moved.

use glam::Vec4;
use multiversion::multiversion;

use super::tree::{Link, NONE};
use super::{CHUNK, Column, Matrix, World};
use crate::format::Axis;
use crate::simd::sin_cos_degrees;

#[derive(Debug, Default)]
pub(super) struct Matrices {
    pub world_from_node: Column<Matrix>,
    /// What those were worked out from.
    channels: [Column<f64>; 9],
    links: Column<Link>,
    ancestries: Vec<Ancestry>,
}

/// What the matrices of one chunk depend on.
#[derive(Debug, Default)]
struct Ancestry {
    /// The other chunks that hold parents of its nodes.
    parent_chunks: Vec<usize>,
    /// Whether any node has a parent or a ring's turn.
    nested: bool,
    /// The slots that come before their parent's, as only reparenting makes them.
    early: Vec<u32>,
}

impl Ancestry {
    fn of(chunk: usize, links: &[Link]) -> Self {
        let mut ancestry = Self::default();
        for (slot, link) in (chunk * CHUNK..).zip(links) {
            let parent = link.parent as usize;
            ancestry.nested |= link.parent != NONE || link.turn.is_some();
            if link.parent == NONE {
            } else if parent > slot {
                ancestry.early.push(slot as u32);
            } else if parent / CHUNK != chunk && ancestry.parent_chunks.last() != Some(&(parent / CHUNK)) {
                ancestry.parent_chunks.push(parent / CHUNK);
            }
        }
        ancestry
    }
}

impl Matrices {
    pub fn update(&mut self, world: &World) {
        let links = &world.tree.links;
        if self.links.is_same(links) && self.channels.iter().zip(&world.channels).all(|(old, new)| old.is_same(new)) {
            return;
        }
        if links.len() < self.links.len() {
            *self = Self::default();
        }
        self.ancestries.resize_with(links.chunk_count(), Ancestry::default);
        let mut moved = vec![false; links.chunk_count()];
        for chunk in 0..links.chunk_count() {
            let relinked = !links.is_same_chunk(&self.links, chunk);
            if relinked {
                self.ancestries[chunk] = Ancestry::of(chunk, links.chunk(chunk));
            }
            let ancestry = &self.ancestries[chunk];
            moved[chunk] = relinked
                || world.channels.iter().zip(&self.channels).any(|(new, old)| !new.is_same_chunk(old, chunk))
                || ancestry.parent_chunks.iter().any(|&parent_chunk| moved[parent_chunk]);
            if moved[chunk] {
                let mut matrices = local_matrices(world.channels.each_ref().map(|channel| channel.chunk(chunk)));
                if ancestry.nested {
                    apply_parents(&mut matrices, chunk, links.chunk(chunk), &self.world_from_node);
                }
                self.world_from_node.replace_chunk(chunk, matrices);
            }
        }
        self.place_early_subtrees(world);
        self.channels = world.channels.clone();
        self.links = links.clone();
    }

    fn place_early_subtrees(&mut self, world: &World) {
        for &slot in self.ancestries.iter().flat_map(|ancestry| &ancestry.early) {
            for node in world.subtree(world.tree.id(slot)) {
                let matrix = glam::Mat4::from(world.world_matrix(node).as_affine3a());
                self.world_from_node.set(node.index(), [0, 1, 2].map(|row| matrix.row(row).to_array()));
            }
        }
    }
}

/// `T * Ry * Rx * Rz * S` for one chunk, written out so that it runs on vector instructions.
#[multiversion(targets = "simd")]
fn local_matrices(channels: [&[f64]; 9]) -> Vec<Matrix> {
    let count = channels[0].len().min(CHUNK);
    let [x, y, z, pitch, yaw, roll, width, height, depth] = channels.map(|channel| &channel[..count]);
    let mut sines = [[0.0_f32; CHUNK]; 3];
    let mut cosines = [[1.0_f32; CHUNK]; 3];
    for ((degrees, sines), cosines) in [pitch, yaw, roll].into_iter().zip(&mut sines).zip(&mut cosines) {
        if degrees.iter().fold(0, |bits, angle| bits | angle.to_bits()) != 0 {
            for ((degrees, sine), cosine) in degrees.iter().zip(sines).zip(cosines) {
                (*sine, *cosine) = sin_cos_degrees(*degrees);
            }
        }
    }
    let mut matrices = Vec::with_capacity(count);
    matrices.extend((0..count).map(
        #[inline(always)]
        |i| {
            let (sx, sy, sz) = (sines[0][i], sines[1][i], sines[2][i]);
            let (cx, cy, cz) = (cosines[0][i], cosines[1][i], cosines[2][i]);
            let (width, height, depth) = (width[i] as f32, height[i] as f32, depth[i] as f32);
            [
                [(cy * cz + sy * sx * sz) * width, (sy * sx * cz - cy * sz) * height, sy * cx * depth, x[i] as f32],
                [cx * sz * width, cx * cz * height, -sx * depth, y[i] as f32],
                [(cy * sx * sz - sy * cz) * width, (sy * sz + cy * sx * cz) * height, cy * cx * depth, z[i] as f32],
            ]
        },
    ));
    matrices
}

/// Turns one chunk's local matrices into world matrices. `earlier` is up to date for the chunks before it.
fn apply_parents(matrices: &mut [Matrix], chunk: usize, links: &[Link], earlier: &Column<Matrix>) {
    let first = chunk * CHUNK;
    for (index, link) in links.iter().enumerate() {
        let mut rows = matrices[index].map(Vec4::from_array);
        if let Some((axis, sine, cosine)) = link.turn {
            let (from, to) = match axis {
                Axis::X => (1, 2),
                Axis::Y => (2, 0),
                Axis::Z => (0, 1),
            };
            (rows[from], rows[to]) = (rows[from] * cosine - rows[to] * sine, rows[from] * sine + rows[to] * cosine);
        }
        let parent = link.parent as usize;
        if parent < first + index {
            let parent = if parent >= first { &matrices[parent - first] } else { &earlier[parent] };
            rows = parent.map(|[x, y, z, w]| rows[0] * x + rows[1] * y + rows[2] * z + Vec4::W * w);
        }
        matrices[index] = rows.map(|row| row.to_array());
    }
}
