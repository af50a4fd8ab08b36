//! A laid-out text as a mesh, whole or partly drawn.
//!
//! The letters are white, since their colour is the node's. A panel's colour is in its vertices, and so is that of a
//! coloured part of a formula.

use std::f32::consts::FRAC_PI_2;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{Vec2, Vec3, Vec4, vec2};

use super::call_out::CallOut;
use super::fonts::Fonts;
use super::glyph::TOLERANCES;
use super::layout::Layout;
use super::mark::Mark;
use crate::format::{Caption, Color};
use crate::geometry::builders::bevel;
use crate::geometry::builders::region::Region;
use crate::geometry::{Bounds, Formula, Geometry, Mesh, Placement};

/// The room between the lines and the edge of their panel, in ems.
const PANEL_MARGIN: Vec2 = vec2(0.4, 0.15);
const PANEL_CORNER_RADIUS: f32 = 0.3;
const PANEL_CORNER_STEPS: u32 = 6;
/// How far a panel lies behind its letters, in ems.
const PANEL_GAP: f32 = 0.02;
/// The room between the lines and a leader, if there is no panel.
const LEADER_MARGIN: Vec2 = vec2(0.2, 0.05);

/// A laid-out text. Its lengths are in ems, and one em is `size` units.
#[derive(Clone, Debug)]
pub struct Lettering {
    pub(super) layout: Arc<Layout>,
    pub(super) fonts: Arc<Fonts>,
    pub(super) placement: Placement,
    pub size: f32,
    pub(super) depth: f32,
    pub(super) bevel: f32,
    /// The linear colour of the panel, with its alpha as a multiple of the letters'.
    pub(super) panel: Option<Vec4>,
    /// Set if its lines depend on the shape of the picture.
    pub(super) wrapped_caption: Option<Arc<Caption>>,
    /// The share of its marks that show.
    pub drawn: f32,
    pub(super) call_out: Option<Arc<CallOut>>,
    /// Set for a text that has been written as partly drawn, and so is likely to be drawn on.
    pub(super) kept: Option<Arc<Kept>>,
}

/// The work that texts share if they differ only in `drawn`.
#[derive(Debug)]
pub(super) struct Kept {
    /// A hash of all their other fields.
    pub key: u64,
    wholes: [OnceLock<Whole>; TOLERANCES.len()],
    /// The bits of the last picture's aspect, and the text as it wraps there.
    in_picture: Mutex<Option<(u32, Lettering)>>,
}

/// The mesh of all the marks.
#[derive(Debug)]
struct Whole {
    mesh: Mesh,
    /// The numbers of vertices and of indices before each mark, and after the last.
    starts: Vec<[usize; 2]>,
}

impl Kept {
    pub fn new(key: u64) -> Arc<Self> {
        Arc::new(Self { key, wholes: Default::default(), in_picture: Mutex::default() })
    }
}

/// Marks a vertex's colour as one that replaces the node's. vertex.wgsl undoes this.
fn as_own(color: Vec4) -> Vec4 {
    color.with_x(-1.0 - color.x)
}

impl Lettering {
    pub(super) fn into_geometry(self) -> Geometry {
        let (placement, closed, lettering) = (self.placement, self.depth > 0.0, Arc::new(self));
        let call_out = lettering.call_out.clone();
        Geometry {
            placement,
            closed,
            call_out,
            lettering: Some(lettering.clone()),
            ..Geometry::from_formula(lettering)
        }
    }

    pub fn fonts(&self) -> &Fonts {
        &self.fonts
    }

    /// Whether `in_picture` gives anything.
    pub fn depends_on_picture(&self) -> bool {
        self.wrapped_caption.is_some()
    }

    /// The text as it wraps in a picture of this width over height.
    pub fn in_picture(&self, aspect: f32) -> Option<Geometry> {
        let caption = self.wrapped_caption.as_ref()?;
        let wrap = || super::caption_in_picture(caption, self.fonts.clone(), aspect);
        let Some(kept) = &self.kept else { return Some(wrap().into_geometry()) };
        let mut known = kept.in_picture.lock().unwrap_or_else(PoisonError::into_inner);
        known.take_if(|(bits, _)| *bits != aspect.to_bits());
        let (_, wrapped) = known.get_or_insert_with(|| (aspect.to_bits(), Self { kept: Some(Kept::new(0)), ..wrap() }));
        Some(Self { drawn: self.drawn, ..wrapped.clone() }.into_geometry())
    }

    /// Whether any vertex is see-through, with no mesh built to find out.
    pub fn has_see_through_colors(&self) -> bool {
        self.panel.is_some_and(|color| color.w < 1.0)
            || (self.drawn < 1.0 && self.depth == 0.0)
            || self.layout.has_see_through_marks
    }

    pub fn glyph_count(&self) -> usize {
        self.layout.marks.len()
    }

    /// The corners of the box that a leader starts from, in the mesh's units, and how round they are.
    pub fn edge(&self) -> ([Vec2; 2], f32) {
        let margin = if self.panel.is_some() { PANEL_MARGIN } else { LEADER_MARGIN };
        let corners = [self.layout.min - margin, self.layout.max + margin];
        (corners.map(|corner| corner * self.size), PANEL_CORNER_RADIUS * self.size)
    }

    /// The text with `color` baked into its vertices, if they have colours, for users that cannot tint the letters alone.
    pub fn with_color_in_vertices(&self, color: Color) -> Option<Geometry> {
        let letters = color.linear();
        let own = |own: Vec4| own.with_w((own.w * letters.w).min(1.0));
        let mesh = self.has_own_colors().then(|| self.drawn_part(&self.whole(0, letters, own)))?;
        Some(Geometry { placement: self.placement, closed: self.depth > 0.0, ..Geometry::from_mesh(mesh) })
    }

    fn has_own_colors(&self) -> bool {
        self.panel.is_some() || self.layout.marks.iter().any(|mark| mark.color.is_some())
    }

    /// `own` gives the vertices' colour for a part that has one of its own.
    fn whole(&self, level: usize, letters: Vec4, own: impl Fn(Vec4) -> Vec4) -> Whole {
        let (mut mesh, mut starts) = (Mesh::default(), Vec::with_capacity(self.layout.marks.len() + 1));
        if let Some(color) = self.panel {
            let region = self.panel_region();
            region.add_face(&mut mesh, -PANEL_GAP, 1.0, region.bounds());
            mesh.colors.resize(mesh.positions.len(), own(color));
        }
        let (frame, has_colors) = (self.layout.ink(), self.has_own_colors());
        for mark in &self.layout.marks {
            starts.push([mesh.positions.len(), mesh.indices.len()]);
            let mut region = mark.glyph.levels[level].clone();
            region.points.iter_mut().for_each(|point| *point = *point * mark.scale + mark.place);
            if self.depth > 0.0 {
                bevel::add_solid(&region, &mut mesh, self.depth * (1.0 - setback(mark)), self.bevel, frame);
            } else {
                region.add_face(&mut mesh, 0.0 - PANEL_GAP * setback(mark), 1.0, frame);
            }
            if has_colors {
                let color = mark.color.map(|bytes| own(Color(bytes.map(|byte| f32::from(byte) / 255.0)).linear()));
                mesh.colors.resize(mesh.positions.len(), color.unwrap_or(letters));
            }
        }
        starts.push([mesh.positions.len(), mesh.indices.len()]);
        mesh.positions.iter_mut().for_each(|position| *position *= self.size);
        Whole { mesh, starts }
    }

    /// How many marks show, and the share of the last of them that does.
    fn progress(&self) -> (usize, f32) {
        // Rounding lets a share such as 0.3 stop exactly after the third of ten.
        let marks = (f64::from(self.drawn) * self.layout.marks.len() as f64 * 256.0).round() / 256.0;
        (marks.ceil() as usize, (marks + 1.0 - marks.ceil()) as f32)
    }

    /// A flat mark fades in, and a panel with the first. A solid one grows from its middle, as fading would show its inside.
    fn drawn_part(&self, Whole { mesh: whole, starts }: &Whole) -> Mesh {
        let (count, share) = self.progress();
        if self.drawn == 1.0 {
            // The copy has none of the vectors' spare capacity, which adds up over many texts.
            return whole.clone();
        } else if count == 0 {
            return Mesh::default();
        }
        let [vertices, indices] = starts[count];
        let mut mesh = Mesh {
            positions: whole.positions[..vertices].to_vec(),
            normals: whole.normals[..vertices].to_vec(),
            uvs: whole.uvs[..vertices].to_vec(),
            colors: whole.colors.get(..vertices).unwrap_or_default().to_vec(),
            indices: whole.indices[..indices].to_vec(),
            ..Mesh::default()
        };
        let newest = if count == 1 { 0 } else { starts[count - 1][0] };
        if self.depth == 0.0 {
            mesh.colors.resize(vertices, Vec4::ONE);
            mesh.colors[newest..].iter_mut().for_each(|color| color.w *= share);
        } else if share < 1.0 {
            let middle = self.layout.marks[count - 1].bounds().center() * self.size;
            mesh.positions[newest..].iter_mut().for_each(|position| *position = middle.lerp(*position, share));
        }
        mesh
    }

    /// A rectangle with round corners around the lines.
    fn panel_region(&self) -> Region {
        const STEPS: u32 = PANEL_CORNER_STEPS;
        let reach = PANEL_MARGIN - PANEL_CORNER_RADIUS;
        let (min, max) = (self.layout.min - reach, self.layout.max + reach);
        let centers = [max, vec2(min.x, max.y), min, vec2(max.x, min.y)];
        let corner = |(quarter, center): (u32, Vec2)| {
            let angles = (0..=STEPS).map(move |step| FRAC_PI_2 * (quarter as f32 + step as f32 / STEPS as f32));
            angles.map(move |angle| center + Vec2::from_angle(angle) * PANEL_CORNER_RADIUS)
        };
        let points: Vec<_> = (0..).zip(centers).flat_map(corner).collect();
        Region { triangles: (2..points.len() as u32).map(|index| [0, index - 1, index]).collect(), points }
    }
}

/// How far a mark lies behind the letters, as a share of the way to the panel or of a solid's depth.
fn setback(mark: &Mark) -> f32 {
    if mark.layer == 0 { 0.0 } else { 0.2 + 0.5 / f32::from(mark.layer) }
}

impl Formula for Arc<Lettering> {
    /// Those of the whole text, so that nothing is framed anew while it is drawn on.
    fn bounds(&self) -> Bounds {
        let ink = self.layout.ink();
        let flat = if self.panel.is_some() { ink.union(self.panel_region().bounds()) } else { ink };
        let half_depth = Vec3::Z * self.depth / 2.0;
        Bounds { min: (flat.min - half_depth) * self.size, max: (flat.max + half_depth) * self.size }
    }

    fn mesh(&self, level: usize) -> Mesh {
        let whole = || self.whole(level, Vec4::ONE, as_own);
        match &self.kept {
            Some(kept) => self.drawn_part(kept.wholes[level].get_or_init(whole)),
            None => self.drawn_part(&whole()),
        }
    }

    fn triangle_count(&self) -> usize {
        if self.bevel > 0.0 {
            return self.mesh(0).triangles().len();
        }
        let marks = &self.layout.marks[..self.progress().0];
        let panel = self
            .panel
            .filter(|_| self.drawn == 1.0 || !marks.is_empty())
            .map_or(0, |_| 4 * PANEL_CORNER_STEPS as usize + 2);
        panel + marks.iter().map(|mark| mark.glyph.triangle_count(self.depth > 0.0)).sum::<usize>()
    }

    fn level_errors(&self) -> Vec<f32> {
        // A caption's size on screen has nothing to do with its node's distance.
        let is_fixed = matches!(self.placement, Placement::Caption { .. }) || self.layout.marks.is_empty();
        let coarser = TOLERANCES[1..].iter().filter(|_| !is_fixed).map(|tolerance| tolerance * self.size);
        std::iter::once(0.0).chain(coarser).collect()
    }

    fn error_axes(&self) -> Vec3 {
        Vec3::ONE.with_z(0.0)
    }
}
