//! What lies below a plane of a mesh's triangles or a stroke's segments.

use std::ops::{Add, Mul, Sub};

use foldhash::HashMap;
use glam::{DVec4, Vec3};

use crate::geometry::Mesh;

const UNUSED: u32 = u32::MAX;

/// What a triangle belongs to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Face {
    /// `None` if it is part of an open surface.
    pub shell: Option<u32>,
    /// The index of its plane, if it is a cap that is to be drawn apart.
    pub cap: Option<u16>,
}

/// A mesh, with a `Face` for each triangle.
pub(super) struct Surface {
    pub mesh: Mesh,
    pub faces: Vec<Face>,
}

/// Where a plane crosses one triangle of a solid.
#[derive(Clone, Copy)]
pub(super) struct RimEdge {
    pub ends: [Vec3; 2],
    pub shell: u32,
}

/// A new vertex, as a share of the way from one old vertex to another.
type Between = (u32, u32, f32);

#[inline]
pub(super) fn height(plane: DVec4, point: Vec3) -> f64 {
    plane.truncate().dot(point.as_dvec3()) + plane.w
}

fn with_vertices(mesh: &Mesh, vertices: &[Between], indices: Vec<u32>) -> Mesh {
    fn mixed<T>(values: &[T], vertices: &[Between]) -> Vec<T>
    where
        T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
    {
        let mix = |&(from, to, share): &Between| {
            let (from, to) = (values[from as usize], values[to as usize]);
            from + (to - from) * share
        };
        if values.is_empty() { Vec::new() } else { vertices.iter().map(mix).collect() }
    }
    let mut tangents = mixed(&mesh.tangents, vertices);
    tangents.iter_mut().for_each(|it| *it = it.truncate().normalize_or(Vec3::X).extend(it.w.signum()));
    Mesh {
        positions: mixed(&mesh.positions, vertices),
        normals: mixed(&mesh.normals, vertices),
        uvs: mixed(&mesh.uvs, vertices),
        second_uvs: mixed(&mesh.second_uvs, vertices),
        colors: mixed(&mesh.colors, vertices),
        tangents,
        indices,
    }
}

/// The vertices of a new mesh, each made once.
struct Vertices {
    list: Vec<Between>,
    /// By the number of the old vertex.
    kept: Vec<u32>,
    /// By the numbers of the two old vertices.
    on_edges: HashMap<(u32, u32), u32>,
}

impl Vertices {
    fn new(mesh: &Mesh) -> Self {
        Self { list: Vec::new(), kept: vec![UNUSED; mesh.positions.len()], on_edges: HashMap::default() }
    }

    #[inline]
    fn keep(&mut self, old: u32) -> u32 {
        let new = &mut self.kept[old as usize];
        if *new == UNUSED {
            *new = self.list.len() as u32;
            self.list.push((old, old, 0.0));
        }
        *new
    }

    /// Always measured from the lower end, so that triangles which share an edge agree to the bit.
    fn crossing(&mut self, below: u32, above: u32, heights: &[f64]) -> u32 {
        let (low, high) = (heights[below as usize], heights[above as usize]);
        if high == 0.0 {
            return self.keep(above);
        }
        *self.on_edges.entry((below, above)).or_insert_with(|| {
            self.list.push((below, above, (low / (low - high)) as f32));
            self.list.len() as u32 - 1
        })
    }
}

impl Surface {
    /// The triangles of one cap, or those of none.
    pub fn only(&self, cap: Option<u16>) -> Mesh {
        let mut vertices = Vertices::new(&self.mesh);
        let chosen = self.mesh.triangles().iter().zip(&self.faces).filter(|(_, face)| face.cap == cap);
        let indices = chosen.flat_map(|(corners, _)| *corners).map(|corner| vertices.keep(corner)).collect();
        with_vertices(&self.mesh, &vertices.list, indices)
    }
}

/// Adds to `rim` where solids are opened. A solid's faces that lie in the plane are left to its cap.
pub(super) fn triangles(mesh: &Mesh, faces: &[Face], plane: DVec4, tolerance: f64, rim: &mut Vec<RimEdge>) -> Surface {
    let snapped = |&point: &Vec3| Some(height(plane, point)).filter(|it| it.abs() > tolerance).unwrap_or(0.0);
    let heights: Vec<f64> = mesh.positions.iter().map(snapped).collect();
    let (mut vertices, mut indices, mut kept_faces, mut edges) =
        (Vertices::new(mesh), Vec::new(), Vec::new(), Vec::new());
    for (&corners, &face) in mesh.triangles().iter().zip(faces) {
        let own = corners.map(|corner| heights[corner as usize]);
        let is_below = own.map(|height| height < 0.0);
        if is_below == [true; 3] || (own == [0.0; 3] && face.shell.is_none()) {
            indices.extend(corners.map(|corner| vertices.keep(corner)));
            kept_faces.push(face);
            continue;
        }
        // The corners in turn, from the one at which the outline has just come below the plane.
        let Some(first) = (0..3).find(|&at| is_below[at] && !is_below[(at + 2) % 3]) else { continue };
        let [a, b, c] = [0, 1, 2].map(|step| corners[(first + step) % 3]);
        let (entry, start) = (vertices.crossing(a, c, &heights), vertices.keep(a));
        let (middle, exit) = match is_below[(first + 1) % 3] {
            true => (vertices.keep(b), vertices.crossing(b, c, &heights)),
            false => (start, vertices.crossing(a, b, &heights)),
        };
        for triangle @ [a, b, c] in [[start, middle, exit], [start, exit, entry]] {
            if a != b && b != c && c != a {
                indices.extend(triangle);
                kept_faces.push(face);
            }
        }
        edges.extend(face.shell.map(|shell| ([entry, exit], shell)));
    }
    let mesh = with_vertices(mesh, &vertices.list, indices);
    let placed = |(ends, shell): ([u32; 2], u32)| RimEdge { ends: ends.map(|end| mesh.positions[end as usize]), shell };
    rim.extend(edges.into_iter().map(placed).filter(|edge| edge.ends[0] != edge.ends[1]));
    Surface { mesh, faces: kept_faces }
}

/// The shares of the way along a segment between which it is not above any plane.
pub fn kept_span(from: Vec3, to: Vec3, planes: &[DVec4]) -> Option<[f32; 2]> {
    let (mut start, mut end) = (0.0_f64, 1.0_f64);
    for &plane in planes {
        let (first, last) = (height(plane, from), height(plane, to));
        match (first > 0.0, last > 0.0) {
            (true, true) => return None,
            (true, false) => start = start.max(first / (first - last)),
            (false, true) => end = end.min(first / (first - last)),
            (false, false) => {}
        }
    }
    (start < end).then_some([start as f32, end as f32])
}

/// The mesh is laid out as `Placement::Stroke` describes.
pub(super) fn stroke(mesh: &Mesh, planes: &[DVec4]) -> Mesh {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for (old, &[from, _, to, _]) in (0_u32..).step_by(4).zip(mesh.positions.as_chunks::<4>().0) {
        let Some([start, end]) = kept_span(from, to, planes) else { continue };
        indices.extend([0, 1, 2, 0, 2, 3].map(|corner| vertices.len() as u32 + corner));
        // Corners 0 and 2 have the same side, as each sees the other end, and so have 1 and 3.
        let rest = 1.0 - end;
        vertices.extend([
            (old, old + 2, start),
            (old + 1, old + 3, start),
            (old + 2, old, rest),
            (old + 3, old + 1, rest),
        ]);
    }
    let mut kept = with_vertices(mesh, &vertices, indices);
    kept.normals = (0..kept.positions.len()).map(|corner| kept.positions[corner ^ 2]).collect();
    kept
}
