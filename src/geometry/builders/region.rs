//! Flat outlines filled with triangles, and the solids made by giving them a thickness.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3, vec2};
use lyon_tessellation::path::{Path, Polygon};
use lyon_tessellation::{
    FillGeometryBuilder, FillOptions, FillRule, FillTessellator, FillVertex, GeometryBuilder, GeometryBuilderError,
    VertexId, math,
};

use crate::geometry::{Bounds, CREASE_DEGREES, Mesh};

/// Triangles in the XY plane, anticlockwise.
#[derive(Clone, Debug, Default)]
pub(crate) struct Region {
    pub points: Vec<Vec2>,
    pub triangles: Vec<[u32; 3]>,
}

/// Twice the area inside an outline; negative if it runs clockwise.
pub(crate) fn double_area(outline: &[Vec2]) -> f32 {
    outline.array_windows().map(|&[a, b]| (a - outline[0]).perp_dot(b - outline[0])).sum()
}

fn bounds<'a>(points: impl IntoIterator<Item = &'a Vec2>) -> Bounds {
    Bounds::around(points.into_iter().map(|point| point.extend(0.0)))
}

impl Region {
    /// `None` if the outlines cross themselves too often to fill.
    pub fn fill(outlines: &[Vec<Vec2>], rule: FillRule) -> Option<Self> {
        // The tessellator's tolerances suit pixels. A power of two scales to that size and back exactly.
        let size = bounds(outlines.iter().flatten()).half_size().max_element().max(1e-20);
        let scale = (1024.0 / size).log2().floor().exp2();
        let mut path = Path::builder();
        for outline in outlines {
            let points: Vec<_> = outline.iter().map(|point| math::point(point.x * scale, point.y * scale)).collect();
            path.add_polygon(Polygon { points: &points, closed: true });
        }
        let limit = 2 * outlines.iter().map(Vec::len).sum::<usize>() + 1000;
        let mut filling = Filling { region: Self::default(), scale, limit };
        let options = FillOptions::tolerance(1e-3).with_fill_rule(rule);
        FillTessellator::new().tessellate_path(&path.build(), &options, &mut filling).ok()?;
        Some(filling.region)
    }

    pub fn bounds(&self) -> Bounds {
        bounds(&self.points)
    }

    /// Adds the region at a depth, facing +Z if `facing` is 1 and -Z if it is -1. A texture covers `frame`.
    pub fn add_face(&self, mesh: &mut Mesh, z: f32, facing: f32, frame: Bounds) {
        let first = mesh.positions.len() as u32;
        for &point in &self.points {
            let across = (point - frame.center().truncate()) / frame.half_size().truncate();
            mesh.push(point.extend(z), Vec3::Z * facing, 0.5 + across * vec2(facing, -1.0) / 2.0);
        }
        let wound = self.triangles.iter().flat_map(|&[a, b, c]| if facing > 0.0 { [a, b, c] } else { [a, c, b] });
        mesh.indices.extend(wound.map(|index| first + index));
    }

    /// Adds the region as a solid that is centred on the XY plane.
    pub fn add_solid(&self, mesh: &mut Mesh, depth: f32, frame: Bounds) {
        self.add_face(mesh, depth / 2.0, 1.0, frame);
        self.add_face(mesh, -depth / 2.0, -1.0, frame);
        let mut walls = Mesh::default();
        for rim in self.rims() {
            let length: f32 = rim.array_windows().map(|[from, to]| from.distance(*to)).sum();
            let mut post = |point: Vec2, distance: f32| {
                [1.0, 0.0].map(|v| walls.push(point.extend(depth * (0.5 - v)), Vec3::ZERO, vec2(distance / length, v)))
            };
            let mut distance = 0.0;
            let mut posts = vec![post(rim[0], 0.0)];
            for &[from, to] in rim.array_windows() {
                distance += from.distance(to);
                posts.push(post(to, distance));
            }
            posts.array_windows().for_each(|[from, to]| walls.push_quad([from[0], to[0], to[1], from[1]]));
        }
        mesh.append(&walls.with_smooth_normals(CREASE_DEGREES));
    }

    pub fn solid_triangle_count(&self) -> usize {
        2 * (self.triangles.len() + self.rim_edges().len())
    }

    /// The edges that only one triangle has. Walls on these are right even where outlines overlap.
    fn rim_edges(&self) -> BTreeSet<(u32, u32)> {
        let mut edges = BTreeSet::new();
        for (from, to) in self.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
            if !edges.remove(&(to, from)) {
                edges.insert((from, to));
            }
        }
        edges
    }

    /// The loops around the region, which is on their left. Each ends where it starts.
    pub fn rims(&self) -> Vec<Vec<Vec2>> {
        let mut edges = self.rim_edges();
        let mut rims = Vec::new();
        while let Some(&(start, _)) = edges.first() {
            let next = |&from: &u32| {
                let edge = *edges.range((from, 0)..=(from, u32::MAX)).next()?;
                edges.take(&edge).map(|(_, to)| to)
            };
            rims.push(std::iter::successors(Some(start), next).map(|index| self.points[index as usize]).collect());
        }
        rims
    }
}

struct Filling {
    region: Region,
    scale: f32,
    /// The most points allowed. Each self-crossing adds one, and a tangled outline has very many.
    limit: usize,
}

impl GeometryBuilder for Filling {
    fn add_triangle(&mut self, a: VertexId, b: VertexId, c: VertexId) {
        // The tessellator's Y points down.
        self.region.triangles.push([a.0, c.0, b.0]);
    }
}

impl FillGeometryBuilder for Filling {
    fn add_fill_vertex(&mut self, vertex: FillVertex) -> Result<VertexId, GeometryBuilderError> {
        if self.region.points.len() == self.limit {
            return Err(GeometryBuilderError::TooManyVertices);
        }
        self.region.points.push(Vec2::from(vertex.position().to_array()) / self.scale);
        Ok(VertexId(self.region.points.len() as u32 - 1))
    }
}
