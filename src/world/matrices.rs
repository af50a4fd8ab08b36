//! Every node's world matrix for drawing, worked out again only for the chunks that moved.

use glam::{Mat4, Vec4};
use multiversion::multiversion;
use rayon::prelude::*;

use super::tree::{Link, NONE};
use super::{CHUNK, Column, Matrix, World};
use crate::format::Axis;
use crate::simd::{reduced_degrees, sin_cos_in_quadrant};

/// With fewer chunks to work out than this, threads cost more than they save.
const PARALLEL_CHUNKS: usize = 64;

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
        }
        let stale = (0..moved.len()).filter(|&chunk| moved[chunk]);
        let mut stale: Vec<_> = stale.map(|chunk| (chunk, self.world_from_node.take_chunk(chunk))).collect();
        let fill = |(chunk, matrices): &mut (usize, Vec<Matrix>)| {
            local_matrices(world.channels.each_ref().map(|channel| channel.chunk(*chunk)), matrices)
        };
        if stale.len() < PARALLEL_CHUNKS {
            stale.iter_mut().for_each(fill);
        } else {
            stale.par_iter_mut().for_each(fill);
        }
        for (chunk, mut matrices) in stale {
            if self.ancestries[chunk].nested {
                apply_parents(&mut matrices, chunk, links.chunk(chunk), &self.world_from_node);
            }
            self.world_from_node.replace_chunk(chunk, matrices);
        }
        self.place_early_subtrees(world);
        self.channels = world.channels.clone();
        self.links = links.clone();
    }

    fn place_early_subtrees(&mut self, world: &World) {
        for &slot in self.ancestries.iter().flat_map(|ancestry| &ancestry.early) {
            for node in world.subtree(world.tree.id(slot)) {
                let matrix = Mat4::from(world.world_matrix(node).as_affine3a());
                self.world_from_node.set(node.index(), [0, 1, 2].map(|row| matrix.row(row).to_array()));
            }
        }
    }
}

/// `T * Ry * Rx * Rz * S` for one chunk, written out so that it runs on vector instructions.
#[multiversion(targets = "simd")]
fn local_matrices(channels: [&[f64]; 9], matrices: &mut Vec<Matrix>) {
    let [x, y, z, pitch, yaw, roll, width, height, depth] = channels;
    let mut numbers = [[0.0_f32; CHUNK]; 12];
    let (plain, turns) = numbers.split_at_mut(6);
    for (channel, narrowed) in [x, y, z, width, height, depth].into_iter().zip(plain) {
        for (value, narrowed) in channel.iter().zip(narrowed) {
            *narrowed = *value as f32;
        }
    }
    for (degrees, [sines, cosines]) in [pitch, yaw, roll].into_iter().zip(turns.as_chunks_mut().0) {
        let mut bits = 0;
        for angle in degrees {
            bits |= angle.to_bits();
        }
        if bits == 0 {
            cosines.fill(1.0);
            continue;
        }
        // Between the two loops, the sines and cosines hold the reduced angles.
        let quadrants: &mut [u32] = bytemuck::cast_slice_mut(cosines);
        for ((degrees, radians), quadrant) in degrees.iter().zip(&mut *sines).zip(quadrants) {
            (*radians, *quadrant) = reduced_degrees(*degrees);
        }
        for (sine, cosine) in sines[..degrees.len()].iter_mut().zip(cosines) {
            (*sine, *cosine) = sin_cos_in_quadrant((*sine, cosine.to_bits()));
        }
    }
    // Four nodes at a time, one in each lane.
    matrices.resize(x.len().next_multiple_of(4), Matrix::default());
    for (first, four) in (0..CHUNK).step_by(4).zip(matrices.as_chunks_mut::<4>().0) {
        let mut lanes = [Vec4::ZERO; 12];
        for (lanes, numbers) in lanes.iter_mut().zip(&numbers) {
            *lanes = Vec4::from_slice(&numbers[first..]);
        }
        let [x, y, z, width, height, depth, sx, cx, sy, cy, sz, cz] = lanes;
        let rows = [
            Mat4::from_cols((cy * cz + sy * sx * sz) * width, (sy * sx * cz - cy * sz) * height, sy * cx * depth, x),
            Mat4::from_cols(cx * sz * width, cx * cz * height, -sx * depth, y),
            Mat4::from_cols((cy * sx * sz - sy * cz) * width, (sy * sz + cy * sx * cz) * height, cy * cx * depth, z),
        ];
        for (row, by_lane) in rows.iter().enumerate() {
            [four[0][row], four[1][row], four[2][row], four[3][row]] = by_lane.transpose().to_cols_array_2d();
        }
    }
    matrices.truncate(x.len());
}

/// Turns one chunk's local matrices into world matrices. `earlier` is up to date for the chunks before it.
#[multiversion(targets = "simd")]
fn apply_parents(matrices: &mut [Matrix], chunk: usize, links: &[Link], earlier: &Column<Matrix>) {
    let first = chunk * CHUNK;
    for (index, link) in links.iter().enumerate() {
        let [x, y, z] = matrices[index];
        let (mut x, mut y, mut z) = (Vec4::from(x), Vec4::from(y), Vec4::from(z));
        if let Some((axis, sine, cosine)) = link.turn {
            let turned = |from: Vec4, to: Vec4| (from * cosine - to * sine, from * sine + to * cosine);
            match axis {
                Axis::X => (y, z) = turned(y, z),
                Axis::Y => (z, x) = turned(z, x),
                Axis::Z => (x, y) = turned(x, y),
            }
        }
        let parent = link.parent as usize;
        if parent < first + index {
            let parent = if parent >= first { &matrices[parent - first] } else { &earlier[parent] };
            let placed = |row: &[f32; 4]| (x * row[0] + y * row[1]) + (z * row[2] + Vec4::W * Vec4::from(*row));
            (x, y, z) = (placed(&parent[0]), placed(&parent[1]), placed(&parent[2]));
        }
        matrices[index] = [x.into(), y.into(), z.into()];
    }
}
