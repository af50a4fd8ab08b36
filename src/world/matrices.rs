//! Every node's world matrix for drawing, worked out again only for the chunks that moved.

use glam::Mat4;
use rayon::prelude::*;

use super::local_matrices::{Poses, compose_all};
use super::nesting::Nesting;
use super::tree::Link;
use super::{Column, Matrix, World};

/// With fewer chunks to work out than this, threads cost more than they save.
const PARALLEL_CHUNKS: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Matrices {
    pub world_from_node: Column<Matrix>,
    /// What those were worked out from.
    channels: [Column<f64>; 9],
    links: Column<Link>,
    /// By chunk.
    nestings: Vec<Option<Nesting>>,
}

/// A chunk that has moved.
struct Stale<'a> {
    chunk: usize,
    nesting: Option<&'a mut Nesting>,
    matrices: Vec<Matrix>,
}

fn poses(channels: &[Column<f64>; 9], chunk: usize) -> Poses<'_> {
    channels.each_ref().map(|channel| channel.chunk(chunk))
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
        let moved = self.follow_changes(world);
        let stale = self.nestings.iter_mut().enumerate().filter(|&(chunk, _)| moved[chunk]).map(|(chunk, nesting)| {
            Stale { chunk, nesting: nesting.as_mut(), matrices: self.world_from_node.take_chunk(chunk) }
        });
        let mut stale: Vec<_> = stale.collect();
        let take_poses = |Stale { chunk, nesting, matrices }: &mut Stale| {
            let new = poses(&world.channels, *chunk);
            match nesting {
                Some(nesting) => nesting.take_poses(new, || poses(&self.channels, *chunk)),
                None => compose_all(new, matrices),
            }
        };
        let is_parallel = stale.len() >= PARALLEL_CHUNKS;
        if is_parallel {
            stale.par_iter_mut().for_each(take_poses);
        }
        for mut stale in stale {
            // On one thread, a chunk is finished while it is still in the cache.
            if !is_parallel {
                take_poses(&mut stale);
            }
            let Stale { chunk, nesting, mut matrices } = stale;
            if let Some(nesting) = nesting {
                nesting.place(chunk, &self.world_from_node, &mut matrices);
                // A chunk that never moves again should not hold its matrices twice.
                if !links.is_same_chunk(&self.links, chunk) {
                    nesting.parent_from_node = Vec::new();
                }
            }
            self.world_from_node.replace_chunk(chunk, matrices);
        }
        self.place_early_subtrees(world);
        self.channels = world.channels.clone();
        self.links = links.clone();
    }

    /// Brings the `nestings` up to date with the tree, and tells for each chunk whether it has moved.
    fn follow_changes(&mut self, world: &World) -> Vec<bool> {
        let links = &world.tree.links;
        self.nestings.resize_with(links.chunk_count(), || None);
        let mut moved = vec![false; links.chunk_count()];
        for (chunk, nesting) in self.nestings.iter_mut().enumerate() {
            let relinked = !links.is_same_chunk(&self.links, chunk);
            if relinked {
                *nesting = Nesting::of(chunk, links.chunk(chunk));
            }
            moved[chunk] = relinked
                || world.channels.iter().zip(&self.channels).any(|(new, old)| !new.is_same_chunk(old, chunk))
                || nesting.iter().flat_map(|nesting| &nesting.parent_chunks).any(|&parent_chunk| moved[parent_chunk]);
        }
        moved
    }

    fn place_early_subtrees(&mut self, world: &World) {
        for &slot in self.nestings.iter().flatten().flat_map(|nesting| &nesting.early) {
            for node in world.subtree(world.tree.id(slot)) {
                let matrix = Mat4::from(world.world_matrix(node).as_affine3a());
                self.world_from_node.set(node.index(), [0, 1, 2].map(|row| matrix.row(row).to_array()));
            }
        }
    }
}
