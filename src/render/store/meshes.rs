//! Meshes on the device, sent when they are first drawn.

use std::borrow::Borrow;
use std::ops::Range;
use std::sync::{Arc, Weak};

use bytemuck::cast_slice;
use glam::{Vec3, Vec4};

use super::cache::Cache;
use super::clouds::Clouds;
use crate::asset::Bending;
use crate::geometry::{Geometry, Inheritance, Mesh};
use crate::render::Gpu;
use crate::shader::Features as F;

/// A mesh is dropped after this many undrawn frames, even if a hidden node or unused prefab keeps its geometry alive.
const MAX_IDLE_FRAMES: u32 = 600;
/// Larger meshes are not worth eight more lists of indices.
const MAX_OCTANT_TRIANGLES: usize = 1024;
/// With fewer meshes in a pass than this, binding a buffer for each costs too little to matter.
const LEAST_SHARING: usize = 32;
/// Making a buffer takes far longer, so in such a pass even a few new meshes share, as live texts and plots are.
const LEAST_IN_PAGE: usize = 4;
/// The most vertices of a mesh that shares buffers, and of all that share one.
const LARGEST_SHARER: usize = 1 << 12;
const MOST_SHARED_VERTICES: usize = 1 << 20;
/// The bytes of a vertex in each of a mesh's streams.
pub const STRIDES: [u64; 6] = [12, 12, 8, 8, 16, 16];

/// Which of a mesh's primitives are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitives {
    Triangles,
    /// The triangles that can face a viewer in one octant of the mesh's space. Bits are set for negative axes.
    Facing(u8),
    Edges,
}

#[derive(Clone)]
struct Indices {
    buffer: wgpu::Buffer,
    lists: Vec<Range<u32>>,
}

pub struct GpuMesh {
    geometry: Weak<Geometry>,
    /// Positions, normals, UVs, second UVs, colours and tangents.
    pub streams: [Option<wgpu::Buffer>; 6],
    /// Where its vertices start, if other meshes share its buffers.
    pub first_vertex: u32,
    /// Tangents worked out from the UVs, once a material has needed them.
    smooth_tangents: Option<wgpu::Buffer>,
    /// A stroke's `neighbors`, once it has been drawn see-through.
    neighbors: Option<wgpu::Buffer>,
    /// For each kind of `Primitives`.
    indices: [Option<Indices>; 3],
}

impl GpuMesh {
    fn new(geometry: &Arc<Geometry>, streams: [Option<wgpu::Buffer>; 6], indices: [Option<Indices>; 3]) -> Self {
        let geometry = Arc::downgrade(geometry);
        Self { geometry, streams, first_vertex: 0, smooth_tangents: None, neighbors: None, indices }
    }

    /// The features whose vertex streams this mesh lacks.
    pub fn lacking(&self) -> F {
        let switches = crate::render::pipeline::recipe::VERTEX_BUFFERS.iter().map(|(switch, ..)| *switch);
        switches.zip(&self.streams).fold(F::empty(), |all, (switch, stream)| all | switch.when(stream.is_none()))
    }

    /// Tangents for a mesh that has UVs but none of its own. Those that a shader finds change at each triangle's edge,
    /// which shows in a stretched highlight.
    pub fn smooth_tangents(&mut self, gpu: &Gpu, mesh: &Mesh) -> Option<wgpu::Buffer> {
        let send = || gpu.filled_buffer("tangents", wgpu::BufferUsages::VERTEX, cast_slice(&mesh.unit_tangents()));
        (mesh.tangents.is_empty() && !mesh.uvs.is_empty())
            .then(|| self.smooth_tangents.get_or_insert_with(send).clone())
    }

    /// The buffers that a later mesh can share.
    fn unchanged(&self, heir: Inheritance) -> ([Option<wgpu::Buffer>; 6], [Option<Indices>; 3]) {
        let [triangles, facing, edges] = self.indices.clone().map(|indices| indices.filter(|_| heir.indices));
        let streams = std::array::from_fn(|stream| {
            self.streams[stream].clone().filter(|_| heir.streams[stream] && self.first_vertex == 0)
        });
        // Which way a triangle faces depends on the positions too.
        (streams, [triangles, facing.filter(|_| heir.streams[0]), edges])
    }

    pub fn neighbors(&mut self, gpu: &Gpu, stroke: &Mesh) -> wgpu::Buffer {
        let send = || gpu.filled_buffer("neighbors", wgpu::BufferUsages::VERTEX, cast_slice(&neighbors(stroke)));
        self.neighbors.get_or_insert_with(send).clone()
    }

    pub fn indices(&mut self, gpu: &Gpu, mesh: &Mesh, part: Primitives) -> (&wgpu::Buffer, Range<u32>) {
        let (kind, list) = match part {
            Primitives::Facing(octant) if mesh.triangles().len() <= MAX_OCTANT_TRIANGLES => (1, usize::from(octant)),
            Primitives::Edges => (2, 0),
            _ => (0, 0),
        };
        let indices = self.indices[kind].get_or_insert_with(|| match kind {
            1 => Indices::new(gpu, &Vec::from_iter((0..8).map(|octant| facing(mesh, octant)))),
            2 => Indices::new(gpu, &[edges(mesh)]),
            _ => Indices::new(gpu, std::slice::from_ref(&mesh.indices)),
        });
        (&indices.buffer, indices.lists[list].clone())
    }
}

impl Indices {
    fn new<List: Borrow<[u32]>>(gpu: &Gpu, lists: &[List]) -> Self {
        let mut end = 0;
        let place = |list: &List| {
            let start = end;
            end += list.borrow().len() as u32;
            start..end
        };
        let buffer = gpu.filled_buffer("indices", wgpu::BufferUsages::INDEX, cast_slice(&lists.concat()));
        Self { buffer, lists: lists.iter().map(place).collect() }
    }
}

/// Leaves out each triangle that has the origin and all three of the octant's edges behind it.
fn facing(mesh: &Mesh, octant: u8) -> Vec<u32> {
    let signs = Vec3::from_array([1, 2, 4].map(|bit| if octant & bit == 0 { 1.0 } else { -1.0 }));
    let can_face = |triangle: &&[u32; 3]| {
        let [a, b, c] = mesh.corners(**triangle);
        let normal = (b - a).cross(c - a);
        normal.dot(a) < 0.0 || (normal * signs).max_element() > 1e-5 * normal.length()
    };
    mesh.triangles().iter().filter(can_face).flatten().copied().collect()
}

/// For each vertex of a stroke, the far ends of the segments that join its own, as vertex.wgsl takes them.
fn neighbors(stroke: &Mesh) -> Vec<[Vec4; 2]> {
    let segments = Vec::from_iter(stroke.positions.as_chunks().0.iter().map(|&[start, _, end, _]| [start, end]));
    let mut all = Vec::with_capacity(stroke.positions.len());
    for line in segments.chunk_by(|one, next| one[1] == next[0]) {
        for (index, &[start, end]) in line.iter().enumerate() {
            // The ends of a line join only if it is closed.
            let [before, after] = [line.len() - 1, 1].map(|step| line[(index + step) % line.len()]);
            all.extend(
                [[before[0].extend(f32::from(before[1] == start)), after[1].extend(f32::from(after[0] == end))]; 4],
            );
        }
    }
    all
}

fn edges(mesh: &Mesh) -> Vec<u32> {
    let sides = mesh.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let mut edges: Vec<_> = sides.map(|(from, to)| [from.min(to), from.max(to)]).collect();
    edges.sort_unstable();
    edges.dedup();
    edges.into_flattened()
}

#[derive(Default)]
pub struct Meshes {
    /// By geometry and level of detail.
    cache: Cache<(u64, usize), GpuMesh>,
    /// By the address of a skin's weights.
    influences: Cache<usize, (wgpu::Buffer, Weak<Bending>)>,
    see_through: Cache<u64, bool>,
    pub clouds: Clouds,
}

impl Meshes {
    pub fn get(&mut self, gpu: &Gpu, geometry: &Arc<Geometry>, level: usize) -> &mut GpuMesh {
        let is_new = geometry.inheritance.is_some() && self.cache.get(&(geometry.id, level)).is_none();
        let inherited = geometry.inheritance.filter(|_| is_new).and_then(|inheritance| {
            self.cache.peek(&(inheritance.from, level)).map(|earlier| earlier.unchanged(inheritance))
        });
        self.cache.get_or_make((geometry.id, level), |_| {
            let (mut streams, indices) = inherited.unwrap_or_default();
            for (stream, bytes) in streams.iter_mut().zip(geometry.mesh(level).streams()) {
                if stream.is_none() && !bytes.is_empty() {
                    *stream = Some(gpu.filled_buffer("vertices", wgpu::BufferUsages::VERTEX, bytes));
                }
            }
            GpuMesh::new(geometry, streams, indices)
        })
    }

    /// Puts the small ones among the new meshes in buffers that they share, which last until all of them are dropped.
    /// Each is a geometry and a level of detail.
    pub fn send_together<'a>(&mut self, gpu: &Gpu, meshes: impl ExactSizeIterator<Item = (&'a Arc<Geometry>, usize)>) {
        if meshes.len() < LEAST_SHARING {
            return;
        }
        let is_new = |&(geometry, level): &(&Arc<Geometry>, usize)| {
            geometry.inheritance.is_none()
                && self.cache.peek(&(geometry.id, level)).is_none()
                && !geometry.mesh(level).indices.is_empty()
                && geometry.mesh(level).positions.len() <= LARGEST_SHARER
        };
        let kind = |&(geometry, level): &(&Arc<Geometry>, usize)| geometry.mesh(level).streams().map(<[u8]>::is_empty);
        let mut new = Vec::from_iter(meshes.filter(is_new));
        new.sort_by_cached_key(|mesh| (kind(mesh), mesh.0.id, mesh.1));
        new.dedup_by_key(|(geometry, level)| (geometry.id, *level));
        let mut vertices = 0;
        let pages = new.chunk_by(|one, next| {
            vertices += one.0.mesh(one.1).positions.len();
            let fits = kind(one) == kind(next) && vertices < MOST_SHARED_VERTICES;
            vertices *= usize::from(fits);
            fits
        });
        pages.filter(|page| page.len() >= LEAST_IN_PAGE).for_each(|page| self.send_page(gpu, page));
    }

    /// All of `page` have the same streams.
    fn send_page(&mut self, gpu: &Gpu, page: &[(&Arc<Geometry>, usize)]) {
        let meshes = || page.iter().map(|(geometry, level)| geometry.mesh(*level));
        let streams: [_; 6] = std::array::from_fn(|stream| {
            let bytes = Vec::from_iter(meshes().map(|mesh| mesh.streams()[stream])).concat();
            (!bytes.is_empty()).then(|| gpu.filled_buffer("vertices", wgpu::BufferUsages::VERTEX, &bytes))
        });
        let all = Indices::new(gpu, &Vec::from_iter(meshes().map(|mesh| &mesh.indices[..])));
        let mut first_vertex = 0;
        for (&(geometry, level), list) in page.iter().zip(all.lists) {
            let triangles = Some(Indices { buffer: all.buffer.clone(), lists: Vec::from([list]) });
            let mesh = GpuMesh { first_vertex, ..GpuMesh::new(geometry, streams.clone(), [triangles, None, None]) };
            self.cache.get_or_make((geometry.id, level), |_| mesh);
            first_vertex += geometry.mesh(level).positions.len() as u32;
        }
    }

    pub fn influences(&mut self, gpu: &Gpu, bending: &Arc<Bending>) -> wgpu::Buffer {
        let send = || gpu.filled_buffer("influences", wgpu::BufferUsages::VERTEX, cast_slice(&bending.influences));
        self.influences.get_or_make(Arc::as_ptr(bending).addr(), |_| (send(), Arc::downgrade(bending))).0.clone()
    }

    pub fn has_see_through_colors(&mut self, geometry: &Geometry) -> bool {
        if let Some(text) = &geometry.lettering {
            return text.has_see_through_colors();
        }
        if let Some(cloud) = &geometry.cloud {
            return cloud.alphas[0] < 1.0;
        }
        *self.see_through.get_or_make(geometry.id, |_| {
            geometry.mesh(geometry.level_errors().len() - 1).colors.iter().any(|color| color.w < 1.0)
        })
    }

    pub fn sweep(&mut self) {
        self.cache.sweep(|_, mesh, idle| idle < MAX_IDLE_FRAMES && mesh.geometry.strong_count() > 0);
        self.influences.sweep(|_, (_, bending), idle| idle < MAX_IDLE_FRAMES && bending.strong_count() > 0);
        self.see_through.drop_idle();
        self.clouds.sweep(MAX_IDLE_FRAMES);
    }

    pub fn len(&self) -> usize {
        self.cache.len()
    }
}
