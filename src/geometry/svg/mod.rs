//! An SVG drawing as coloured triangles, flat or with a thickness.

mod area;
mod faces;
mod ink;
mod layers;
mod outline;

use std::sync::Arc;

use clipper2_rust::Paths64;
use glam::{Vec2, vec2};
use lyon_tessellation::FillRule;
use usvg::{Transform, Tree};

use super::builders::region::Region;
use super::builders::{bevel, extrusion};
use super::{Bounds, Geometry, Mesh, ShapeError};
use crate::diagnostic::Diagnostic;
use crate::format::Shape;
use area::{Allowance, GRID};
use ink::Ink;
use layers::{Layer, Manner};

/// The most work for one drawing, which takes a few seconds.
const MAX_WORK: u64 = 600_000_000;
/// The most corners in what is seen of a drawing.
const MAX_CORNERS: usize = 300_000;
/// Gradients are followed less closely once a mesh has this many vertices.
const MAX_SHADED_VERTICES: usize = 1_000_000;

/// What an SVG file shows.
#[derive(Debug)]
pub struct Artwork {
    root: Layer,
    /// The middle of what is seen, and its longer side, on the grid.
    center: Vec2,
    side: f32,
    /// All of it, in colour.
    patches: Vec<Patch>,
    /// What the file has that cannot be drawn.
    pub warnings: Vec<Diagnostic>,
}

/// A connected part of one ink. It is centred and scaled as the whole drawing is.
#[derive(Debug)]
struct Patch {
    region: Region,
    ink: Ink,
}

/// The error for a shape whose SVG is not at hand. Only a plan has the files.
pub(super) fn unread() -> ShapeError {
    ShapeError::new("file", "an SVG cannot be used here", "give it a node of its own")
}

impl Artwork {
    /// `None` if it is too intricate. What lies off the page is left out if it `has_page`.
    pub fn new(tree: &Tree, has_page: bool) -> Option<Self> {
        let allowance = &mut Allowance(MAX_WORK);
        let page = tree.size().to_rect(0.0, 0.0).filter(|_| has_page);
        // The grid is laid over what is drawn, which may be a small part of the page.
        let content = tree.root().abs_stroke_bounding_box();
        let rough = page.map_or(content, |page| content.and_then(|content| page.intersect(&content)));
        let rough = rough.filter(|rough| rough.width().max(rough.height()) > 0.0);
        let (corner, side) = rough.map_or((Vec2::ZERO, 1.0), |it| (vec2(it.x(), it.y()), it.width().max(it.height())));
        let to_grid = Transform::from_scale(GRID / side, -GRID / side).pre_translate(-corner.x, -corner.y);
        let mut clips = Vec::new();
        if let Some(page) = page {
            clips.push(layers::rectangle(page, to_grid, allowance)?);
        }
        let root = Layer::Group { layers: vec![Layer::of(tree.root(), to_grid, allowance)?], opacity: 1.0, clips };

        let islands = seen(&root, Manner::WHOLE, allowance)?;
        let corners = islands.iter().flat_map(|(outlines, _)| outlines.iter().flatten());
        let bounds = Bounds::around(corners.map(|point| vec2(point.x as f32, point.y as f32).extend(0.0)));
        let (center, side) = (bounds.center().truncate(), 2.0 * bounds.half_size().max_element());
        let empty = Self { root, center, side, patches: Vec::new(), warnings: Vec::new() };
        Some(Self { patches: empty.filled(islands)?, ..empty })
    }

    pub fn is_empty(&self) -> bool {
        self.patches.is_empty()
    }

    fn filled(&self, islands: Vec<(Paths64, Ink)>) -> Option<Vec<Patch>> {
        let patch = |(outlines, ink): (Paths64, Ink)| {
            let on_grid = |outline: &Vec<_>| {
                Vec::from_iter(
                    outline.iter().map(|point: &clipper2_rust::Point64| vec2(point.x as f32, point.y as f32)),
                )
            };
            let mut region = Region::fill(&Vec::from_iter(outlines.iter().map(on_grid)), FillRule::NonZero)?;
            region.points.iter_mut().for_each(|point| *point = (*point - self.center) / self.side);
            Some(Patch { region, ink })
        };
        islands.into_iter().map(patch).collect()
    }

    /// The geometry of a shape that names this drawing's file.
    pub fn geometry(self: &Arc<Self>, shape: &Shape) -> Geometry {
        let (drawn, is_colored) = match shape {
            Shape::Svg(flat) => (flat.drawn.f32(), flat.colored),
            Shape::Extrusion(solid) => (1.0, solid.colored),
            _ => (1.0, true),
        };
        let stroke_left = if drawn < 1.0 { drawn * self.root.stroke_length() } else { f32::INFINITY };
        // Part of a drawing may take a little more work than the whole did.
        let redone = (drawn < 1.0 || !is_colored)
            .then(|| self.filled(seen(&self.root, Manner { stroke_left, is_colored }, &mut Allowance(4 * MAX_WORK))?));
        let frame = self.patches.iter().map(|patch| patch.region.bounds()).fold(Bounds::EMPTY, Bounds::union);

        let mut mesh = Mesh::default();
        for Patch { region, ink } in redone.flatten().as_ref().unwrap_or(&self.patches) {
            let mut own = Mesh::default();
            match shape {
                Shape::Extrusion(solid) => {
                    bevel::add_solid(region, &mut own, solid.height.f32(), solid.bevel.f32(), frame)
                }
                _ => region.add_face(&mut own, 0.0, 1.0, frame),
            }
            if is_colored {
                let size = 2.0 * region.bounds().half_size().max_element();
                let room = MAX_SHADED_VERTICES.saturating_sub(mesh.positions.len());
                ink.paint(&mut own, size, &|point| point * self.side + self.center, room);
            }
            mesh.append(&own);
            mesh.colors.extend(own.colors);
        }
        let built =
            if let Shape::Extrusion(_) = shape { extrusion::lying_down(mesh) } else { Geometry::from_mesh(mesh) };
        Geometry { artwork: shape.svg_file().map(|file| (file.to_owned(), self.clone())), ..built }
    }
}

fn seen(root: &Layer, mut manner: Manner, allowance: &mut Allowance) -> Option<Vec<(Paths64, Ink)>> {
    let painted = root.painted(&mut manner, allowance)?;
    let islands = faces::islands(faces::visible(painted, allowance)?, allowance)?;
    let corners: usize = islands.iter().flat_map(|(outlines, _)| outlines).map(Vec::len).sum();
    (corners <= MAX_CORNERS).then_some(islands)
}
