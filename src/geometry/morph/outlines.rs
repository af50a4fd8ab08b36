//! Flat shapes morph by their outlines, which are filled again for each amount.

use foldhash::HashMap;
use glam::{Quat, Vec2, Vec3, Vec4};
use indexmap::IndexMap;
use lyon_tessellation::FillRule;

use super::paths::{Paired, in_order};
use crate::geometry::builders::region::{Region, double_area};
use crate::geometry::builders::stroke::Stop;
use crate::geometry::{Bounds, Geometry, Mesh, Placement};

/// A connected part of one colour, such as a letter: its outline, and then its holes. They lie parallel to XY.
type Piece = Vec<Vec<Stop>>;

#[derive(Debug)]
pub(super) struct Outlines {
    pieces: Vec<Vec<Paired>>,
    /// From the XY plane to that of each shape.
    turns: [Quat; 2],
}

impl Outlines {
    /// `None` unless both are flat.
    pub fn new(geometries: [&Geometry; 2]) -> Option<Self> {
        let normals = [normal(geometries[0])?, normal(geometries[1])?];
        let first = Quat::from_rotation_arc(Vec3::Z, normals[0]);
        let turns = [first, Quat::from_rotation_arc(normals[0], normals[1]) * first];
        // The panel behind a label or a caption must not turn into a letter.
        let is_panel = |piece: &Piece| geometries[0].placement != Placement::Solid && piece[0][0].0.z < 0.0;
        let [from, to]: [(Vec<Piece>, Vec<Piece>); 2] =
            [0, 1].map(|end| pieces(geometries[end].mesh(0), turns[end].inverse()).into_iter().partition(is_panel));
        let vanished = |piece: &Piece| vec![middle(piece)];
        let pairs = [[&from.0[..], &to.0[..]], [&from.1[..], &to.1[..]]].map(|lists| in_order(lists, vanished));
        let paired = |ends: &[Piece; 2]| {
            let rim = |piece: &Piece, index: usize| piece.get(index).cloned().unwrap_or_else(|| middle(piece));
            let count = ends[0].len().max(ends[1].len());
            Vec::from_iter((0..count).map(|index| Paired::new(&rim(&ends[0], index), &rim(&ends[1], index), true)))
        };
        Some(Self { pieces: pairs.iter().flatten().map(paired).collect(), turns })
    }

    pub fn at(&self, amount: f32) -> Mesh {
        let pieces: Vec<Piece> = self.pieces.iter().map(|rims| rims.iter().map(|it| it.at(amount)).collect()).collect();
        let frame = Bounds::around(pieces.iter().flatten().flatten().map(|stop| stop.0));
        let mut mesh = Mesh::default();
        for piece in &pieces {
            let rims: Vec<Vec<Vec2>> = piece.iter().map(|rim| rim.iter().map(|it| it.0.truncate()).collect()).collect();
            let (first, color) = piece[0][0];
            Region::fill(&rims, FillRule::NonZero).unwrap_or_default().add_face(&mut mesh, first.z, 1.0, frame);
            mesh.colors.resize(mesh.positions.len(), color);
        }
        let turn = self.turns[0].slerp(self.turns[1], amount);
        mesh.positions.iter_mut().chain(&mut mesh.normals).for_each(|vector| *vector = turn * *vector);
        mesh
    }
}

/// A rim of no size, in the middle of a piece.
fn middle(piece: &Piece) -> Vec<Stop> {
    vec![(Bounds::around(piece[0].iter().map(|stop| stop.0)).center(), piece[0][0].1)]
}

fn normal(geometry: &Geometry) -> Option<Vec3> {
    if geometry.placement != Placement::Solid || geometry.triangle_count() == 0 {
        return Some(Vec3::Z);
    }
    let (point, mesh) = (geometry.bounds.center(), geometry.mesh(0));
    let areas = mesh.triangles().iter().map(|&triangle| mesh.corners(triangle)).map(|[a, b, c]| (b - a).cross(c - a));
    let normal = areas.sum::<Vec3>().try_normalize().filter(|_| !geometry.closed)?;
    // The layers of a drawing may lie a little apart.
    let slack = 0.01 * geometry.bounds.half_size().length();
    let heights = Bounds::around(mesh.positions.iter().map(|&other| Vec3::splat(normal.dot(other - point))));
    (heights.half_size().x <= slack).then_some(normal)
}

/// The pieces of a flat mesh, in the order of its triangles.
fn pieces(mesh: &Mesh, into_plane: Quat) -> Vec<Piece> {
    let stop = |vertex: u32| {
        (into_plane * mesh.positions[vertex as usize], mesh.colors.get(vertex as usize).copied().unwrap_or(Vec4::ONE))
    };
    let mut firsts = HashMap::default();
    let mut joined = |vertex: u32| {
        let (position, color) = stop(vertex);
        *firsts
            .entry(((position + 0.0).to_array().map(f32::to_bits), color.to_array().map(f32::to_bits)))
            .or_insert(vertex)
    };
    let triangles = mesh.triangles().iter().map(|triangle| triangle.map(&mut joined));
    let triangles = Vec::from_iter(triangles.filter(|[a, b, c]| a != b && b != c && c != a));

    let mut leaders = Vec::from_iter(0..mesh.positions.len() as u32);
    for &[a, b, c] in &triangles {
        for other in [b, c] {
            let [own, other] = [a, other].map(|vertex| leader(&mut leaders, vertex));
            leaders[other as usize] = own;
        }
    }
    let mut parts = IndexMap::<u32, Vec<[u32; 3]>>::new();
    for triangle in triangles {
        parts.entry(leader(&mut leaders, triangle[0])).or_default().push(triangle);
    }
    let points = (0..mesh.positions.len() as u32).map(|vertex| stop(vertex).0.truncate()).collect();
    let mut region = Region { points, triangles: Vec::new() };
    let piece = |(vertex, triangles)| {
        region.triangles = triangles;
        let (mut rims, (position, color)) = (region.rims(), stop(vertex));
        rims.sort_by(|one, other| double_area(other).abs().total_cmp(&double_area(one).abs()));
        let rim = |rim: &Vec<Vec2>| Vec::from_iter(rim.iter().map(|point| (point.extend(position.z), color)));
        Vec::from_iter(rims.iter().map(rim))
    };
    parts.into_iter().map(piece).filter(|piece| !piece.is_empty()).collect()
}

/// The one vertex that stands for all those that are joined to this one.
fn leader(leaders: &mut [u32], mut vertex: u32) -> u32 {
    while leaders[vertex as usize] != vertex {
        leaders[vertex as usize] = leaders[leaders[vertex as usize] as usize];
        vertex = leaders[vertex as usize];
    }
    vertex
}
