//! A node's looks (shape, material and colour) over time. glTF cannot animate those, but it can switch among a few.

use std::ops::Range;
use std::sync::Arc;

use super::losses::{Losses, changed_fields};
use crate::format::{Alpha, Color, Material};
use crate::plan::Drawing;
use crate::world::{NodeId, Piece, World};

/// A node with more looks than this is taken to change smoothly, and keeps its first.
const MAX_LOOKS: usize = 16;
/// Roughly the most that all looks after their nodes' first may add to the file.
pub(super) const SPARE_BYTES: usize = 64 << 20;
const BYTES_PER_LOOK: usize = 1000;
const BYTES_PER_TRIANGLE: usize = 50;

#[derive(Clone)]
pub(super) struct Look {
    pub drawing: Arc<Drawing>,
    pub material: Arc<Material>,
    pub material_name: Option<String>,
    pub color: Color,
    /// Set if a section cuts it.
    pub pieces: Option<Vec<Piece>>,
}

impl Look {
    /// The looks of what sections leave of it, at an opacity.
    pub fn parts(&self, opacity: f64) -> Vec<Self> {
        let of_piece = |piece: &Piece| {
            let drawing = Arc::new(Drawing::planned(None, piece.geometry.clone(), piece.size));
            match piece.material() {
                Some(material) => {
                    Self { drawing, color: material.color(), material, material_name: None, pieces: None }
                }
                None => Self { drawing, pieces: None, ..self.clone() },
            }
        };
        let parts = self.pieces.as_ref().map_or_else(|| vec![self.clone()], |all| all.iter().map(of_piece).collect());
        parts.into_iter().map(|part| if opacity < 1.0 { part.faded(opacity as f32) } else { part }).collect()
    }

    fn faded(mut self, opacity: f32) -> Self {
        let alpha = self.material.alpha();
        self.color.0[3] =
            opacity * if matches!(alpha, Alpha::Opaque | Alpha::Cutout) { 1.0 } else { self.color.alpha() };
        if matches!(alpha, Alpha::Opaque | Alpha::Cutout) {
            *Arc::make_mut(&mut self.material).alpha_mut() = Alpha::Blend;
        }
        self
    }

    fn has_shape_of(&self, drawing: &Arc<Drawing>) -> bool {
        self.drawing.has_shape_of(drawing)
    }
}

#[derive(Default)]
pub(super) struct Looks {
    pub all: Vec<Look>,
    /// The frames in which the node is there and not hidden, and its look in them. A stretch that lasts ends at `u32::MAX`.
    stretches: Vec<(Range<u32>, Option<usize>)>,
    /// How much of `SPARE_BYTES` this node's looks have used.
    bytes: usize,
    /// Set once the node has had too many looks. It holds the last one that was reported as lost.
    overflow: Option<Box<Look>>,
}

impl Looks {
    pub fn were_never_shown(&self) -> bool {
        self.stretches.is_empty()
    }

    /// The stretches in which the node is shown with a look, or none, that is wanted.
    pub fn frames(&self, is_wanted: impl Fn(Option<usize>) -> bool) -> Vec<Range<u32>> {
        let mut joined: Vec<Range<u32>> = Vec::new();
        for (frames, _) in self.stretches.iter().filter(|(_, look)| is_wanted(*look)) {
            match joined.last_mut() {
                Some(last) if last.end == frames.start => last.end = frames.end,
                _ => joined.push(frames.clone()),
            }
        }
        joined
    }

    /// Ends the present stretch, which `show` may then take up again.
    pub fn hide(&mut self, frame: u32) {
        self.stretches.last_mut().into_iter().for_each(|(frames, _)| frames.end = frame);
    }

    pub fn show(&mut self, look: Option<usize>, frame: u32) {
        match self.stretches.last_mut() {
            Some((frames, last)) if frames.end == frame && *last == look => frames.end = u32::MAX,
            _ => self.stretches.push((frame..u32::MAX, look)),
        }
    }

    /// The index of the look to export for a node now. Any differences from its real look are noted against `record`.
    pub fn choose(
        &mut self,
        world: &World,
        (node, pieces): (NodeId, Option<&Vec<Piece>>),
        spare_bytes: &mut usize,
        losses: &mut Losses,
        record: usize,
    ) -> Option<usize> {
        let (drawing, material, color) =
            (world.content(node).drawing.as_ref()?, world.material(node), world.color(node));
        let is_same = |look: &Look| {
            (look.color, look.pieces.as_ref()) == (color, pieces)
                && look.material == *material
                && look.has_shape_of(drawing)
        };
        if let Some(known) = self.all.iter().position(is_same) {
            return Some(known);
        }
        let material_name = world.material_name(node).map(str::to_owned);
        let look = Look {
            drawing: drawing.clone(),
            material: material.clone(),
            material_name,
            color,
            pieces: pieces.cloned(),
        };
        if self.overflow.is_none() {
            let is_known_shape = || pieces.is_none() && self.all.iter().any(|known| known.has_shape_of(drawing));
            let triangles = || if is_known_shape() { 0 } else { drawing.geometry().element_count() };
            let bytes = if self.all.is_empty() { 0 } else { BYTES_PER_LOOK + BYTES_PER_TRIANGLE * triangles() };
            if self.all.len() < MAX_LOOKS && bytes <= *spare_bytes {
                (self.bytes, *spare_bytes) = (self.bytes + bytes, *spare_bytes - bytes);
                self.all.push(look);
                return Some(self.all.len() - 1);
            }
            *spare_bytes += std::mem::take(&mut self.bytes);
            self.keep_only_first(losses, record);
        }
        self.lose(look, losses, record);
        Some(0)
    }

    pub fn keep_only_first(&mut self, losses: &mut Losses, record: usize) {
        for look in self.all.split_off(self.all.len().min(1)) {
            self.lose(look, losses, record);
        }
        self.stretches.iter_mut().for_each(|(_, look)| *look = look.map(|_| 0));
    }

    fn lose(&mut self, look: Look, losses: &mut Losses, record: usize) {
        let first = &self.all[0];
        let last = self.overflow.as_deref().unwrap_or(first);
        // A shape's lists can be long, so it is compared whole and not field by field.
        if !first.has_shape_of(&look.drawing) {
            losses.note("changes of `shape` or `text`", record);
        }
        if look.pieces != first.pieces {
            losses.note("changes of what a `section` cuts", record);
        }
        if look.material != last.material && look.material != first.material {
            losses.note_all(&changed_fields("material", &first.material, &look.material), record);
        }
        if look.color != first.color {
            let is_materials = look.color == look.material.color() && look.material != first.material;
            losses.note(if is_materials { "changes of `material.color`" } else { "changes of `color`" }, record);
        }
        self.overflow = Some(Box::new(look));
    }
}
