//! What an SVG paints, in order and on the grid.

use clipper2_rust::FillRule;
use glam::{Vec3, Vec4, vec2};
use usvg::tiny_skia_path::PathBuilder;
use usvg::{ClipPath, Group, Mask, MaskType, Node, PaintOrder, Rect, Transform};

use super::area::{Allowance, Area};
use super::faces::{Face, visible};
use super::ink::Ink;
use super::outline::{Pen, filled};

#[derive(Debug)]
pub(super) enum Layer {
    Fill(Face),
    /// With the face that the whole of it makes.
    Stroke(Box<Pen>, Face),
    /// Its layers are seen only inside every one of `clips`.
    Group {
        layers: Vec<Layer>,
        opacity: f32,
        clips: Vec<Area>,
    },
}

/// How layers are painted.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// How much more of the strokes is drawn, in steps of the grid.
    pub stroke_left: f32,
    /// If not, all is opaque and white.
    pub is_colored: bool,
}

impl Manner {
    pub const WHOLE: Self = Self { stroke_left: f32::INFINITY, is_colored: true };
}

pub(super) fn rectangle(rectangle: Rect, to_grid: Transform, allowance: &mut Allowance) -> Option<Area> {
    filled(&PathBuilder::from_rect(rectangle), to_grid, FillRule::NonZero, allowance)
}

impl Layer {
    /// `to_grid` is that of the group's parent.
    pub fn of(group: &Group, to_grid: Transform, allowance: &mut Allowance) -> Option<Self> {
        let (to_grid, mut layers) = (to_grid.pre_concat(group.transform()), Vec::new());
        for child in group.children().iter().filter(|_| group.opacity().get() > 0.0) {
            match child {
                Node::Group(inner) => layers.push(Self::of(inner, to_grid, allowance)?),
                Node::Path(path) if path.is_visible() => layers.extend(Self::of_path(path, to_grid, allowance)?),
                _ => {}
            }
        }
        let mut clips = Vec::new();
        for clip in std::iter::successors(group.clip_path(), |clip| clip.clip_path()) {
            clips.push(clipped_to(clip, to_grid, allowance)?);
        }
        for mask in std::iter::successors(group.mask(), |mask| mask.mask()) {
            clips.extend([masked_to(mask, to_grid, allowance)?, rectangle(mask.rect().to_rect(), to_grid, allowance)?]);
        }
        Some(Self::Group { layers, opacity: group.opacity().get(), clips })
    }

    fn of_path(path: &usvg::Path, to_grid: Transform, allowance: &mut Allowance) -> Option<Vec<Self>> {
        let mut layers = Vec::new();
        if let Some(fill) = path.fill()
            && let Some(ink) = Ink::of(fill.paint(), fill.opacity().get(), to_grid)
        {
            let rule = if fill.rule() == usvg::FillRule::EvenOdd { FillRule::EvenOdd } else { FillRule::NonZero };
            layers.push(Self::Fill(Face { area: filled(path.data(), to_grid, rule, allowance)?, ink }));
        }
        if let Some(stroke) = path.stroke()
            && let Some(ink) = Ink::of(stroke.paint(), stroke.opacity().get(), to_grid)
        {
            let pen = Pen::new(path.data(), stroke, to_grid, allowance)?;
            let area = pen.area(f32::INFINITY, allowance)?;
            layers.push(Self::Stroke(Box::new(pen), Face { area, ink }));
        }
        if path.paint_order() == PaintOrder::StrokeAndFill {
            layers.reverse();
        }
        Some(layers)
    }

    /// In steps of the grid.
    pub fn stroke_length(&self) -> f32 {
        match self {
            Self::Fill(_) => 0.0,
            Self::Stroke(pen, _) => pen.length(),
            Self::Group { layers, .. } => layers.iter().map(Self::stroke_length).sum(),
        }
    }

    /// Its faces in the order of painting.
    pub fn painted(&self, manner: &mut Manner, allowance: &mut Allowance) -> Option<Vec<Face>> {
        let (area, ink) = match self {
            Self::Fill(Face { area, ink }) => (area.clone(), ink),
            Self::Stroke(pen, Face { area, ink }) => {
                let left = manner.stroke_left;
                manner.stroke_left -= pen.length();
                (if left > pen.length() { area.clone() } else { pen.area(left, allowance)? }, ink)
            }
            Self::Group { layers, opacity, clips } => {
                let mut faces = Vec::new();
                for layer in layers {
                    faces.extend(layer.painted(manner, allowance)?);
                }
                // A group fades as one picture, so what it hides of itself stays hidden.
                if *opacity < 1.0 && manner.is_colored {
                    let seen = visible(faces, allowance)?.into_iter();
                    faces = seen.map(|face| Face { ink: face.ink.faded(*opacity), ..face }).collect();
                }
                for face in &mut faces {
                    for clip in clips {
                        face.area = face.area.within(clip, allowance)?;
                    }
                }
                faces.retain(|face| !face.area.is_empty());
                return Some(faces);
            }
        };
        Some(vec![Face { area, ink: if manner.is_colored { ink.clone() } else { Ink::Plain(Vec4::ONE) } }])
    }
}

fn clipped_to(clip: &ClipPath, to_grid: Transform, allowance: &mut Allowance) -> Option<Area> {
    let layer = Layer::of(clip.root(), to_grid.pre_concat(clip.transform()), allowance)?;
    let faces = layer.painted(&mut { Manner::WHOLE }, allowance)?;
    Area::union(faces.into_iter().map(|face| face.area).collect(), allowance)
}

/// Where a mask lets at least half through. Each face of it is judged at its middle.
fn masked_to(mask: &Mask, to_grid: Transform, allowance: &mut Allowance) -> Option<Area> {
    const LUMINANCE: Vec3 = Vec3::new(0.2125, 0.7154, 0.0721);
    let painted = Layer::of(mask.root(), to_grid, allowance)?.painted(&mut { Manner::WHOLE }, allowance)?;
    let is_open = |Face { area: Area { bounds, .. }, ink }: &Face| {
        let color = ink.at(vec2((bounds.left + bounds.right) as f32, (bounds.top + bounds.bottom) as f32) / 2.0);
        0.5 <= if mask.kind() == MaskType::Alpha { color.w } else { color.truncate().dot(LUMINANCE) }
    };
    Area::union(visible(painted, allowance)?.into_iter().filter(is_open).map(|face| face.area).collect(), allowance)
}
