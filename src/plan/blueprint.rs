//! A node with every name resolved, shared by all its copies.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3};

use super::layout::Pose;
use super::site::Site;
use crate::asset::Model;
use crate::format::{Animation, Color, Lens, Light, Material, Node, Origin, Repeat, Shape, Trail};
use crate::geometry::{Geometry, Placement, Terrain};
use crate::source;

#[derive(Clone, Debug)]
pub struct Blueprint {
    pub name: Option<Arc<str>>,
    pub pose: Pose,
    pub look_at: Option<DVec3>,
    pub visible: bool,
    pub content: Arc<Content>,
    pub repeat: Option<Arc<Repeat>>,
    /// The land of its parent, if it stands on that.
    pub(super) ground: Option<Arc<Terrain>>,
    pub script: Option<Arc<Path>>,
    /// Its index among the nodes of the nearest model above it.
    pub model_node: Option<u32>,
    pub children: Vec<Arc<Blueprint>>,
    /// Single copies that an override has changed.
    pub(super) variants: Vec<(u32, Arc<Blueprint>)>,
    /// The written nodes that it is made of: each wins over those before it.
    pub(super) layers: Vec<Layer>,
    /// The nodes that it makes, with all copies and descendants.
    pub count: u64,
    pub(super) depth: usize,
}

impl Default for Blueprint {
    fn default() -> Self {
        Self {
            name: None,
            pose: Pose::IDENTITY,
            look_at: None,
            visible: true,
            content: Arc::default(),
            repeat: None,
            ground: None,
            script: None,
            model_node: None,
            children: Vec::new(),
            variants: Vec::new(),
            layers: Vec::new(),
            count: 1,
            depth: 1,
        }
    }
}

impl Blueprint {
    /// A node that is in no file.
    pub fn unwritten(name: &str, content: Content) -> Self {
        Self { name: Some(name.into()), content: Arc::new(content), ..Self::default() }
    }

    /// The blueprint of one copy.
    pub fn of_copy(self: &Arc<Self>, copy: u32) -> &Arc<Self> {
        self.variants.iter().find(|(index, _)| *index == copy).map_or(self, |(_, variant)| variant)
    }

    /// Where it is written: first the override or the node that uses a prefab, then the prefab.
    pub fn origins(&self) -> impl Iterator<Item = Origin> {
        self.layers.iter().rev().map(|layer| layer.site.origin())
    }

    /// The written node that gives one of its fields, if any does.
    pub fn origin_of(&self, field: &str) -> Option<Origin> {
        let bit = FIELDS.iter().position(|(name, _)| *name == field)?;
        self.layers.iter().rev().find(|layer| layer.written >> bit & 1 == 1).map(|layer| layer.site.origin())
    }

    /// Brings `count` and `depth` up to date with the children.
    pub(super) fn measure(&mut self) {
        let one_copy = self.children.iter().fold(1, |sum, child| child.count.saturating_add(sum));
        let changed_copies = self.variants.iter().map(|(_, variant)| variant.count / variant.copies().max(1));
        self.count = changed_copies.fold(one_copy.saturating_mul(self.copies()), |sum, count| {
            sum.saturating_add(count.saturating_sub(one_copy))
        });
        let variant_depths = self.variants.iter().map(|(_, variant)| variant.depth);
        self.depth = self.children.iter().map(|child| child.depth + 1).chain(variant_depths).max().unwrap_or(1);
    }

    /// The levels of nodes that it makes.
    pub fn depth(&self) -> usize {
        self.depth
    }
}

#[derive(Clone, Debug)]
pub(super) struct Layer {
    pub site: Arc<Site>,
    /// One bit for each of `FIELDS`.
    written: u16,
}

type IsWritten = fn(&Node) -> bool;

const FIELDS: [(&str, IsWritten); 15] = [
    ("name", |node| node.name.is_some()),
    ("position", |node| node.position.is_some()),
    ("rotation", |node| node.rotation.is_some()),
    ("scale", |node| node.scale.is_some()),
    ("look_at", |node| node.look_at.is_some()),
    ("visible", |node| node.visible.is_some()),
    ("shape", |node| node.shape.is_some()),
    ("model", |node| node.model.is_some()),
    ("animation", |node| node.animation.is_some()),
    ("material", |node| node.material.is_some()),
    ("light", |node| node.light.is_some()),
    ("camera", |node| node.camera.is_some()),
    ("trail", |node| node.trail.is_some()),
    ("repeat", |node| node.repeat.is_some()),
    ("script", |node| node.script.is_some()),
];

impl Layer {
    pub fn new(node: &Node, site: Arc<Site>) -> Self {
        let bits = FIELDS.iter().enumerate().map(|(bit, (_, is_written))| u16::from(is_written(node)) << bit);
        Self { site, written: bits.sum() }
    }
}

/// What is at a node, apart from its place.
#[derive(Clone, Debug, Default)]
pub struct Content {
    pub drawing: Option<Arc<Drawing>>,
    /// The material that it names, which passes down to its descendants.
    pub paint: Option<Paint>,
    pub light: Option<Arc<Light>>,
    pub lens: Option<Arc<Lens>>,
    pub trail: Option<Arc<Trail>>,
    pub model: Option<Arc<Model>>,
    pub animation: Option<Arc<Animation>>,
}

impl Content {
    /// Lines, labels and captions have colours of their own, which a material from above would spoil.
    pub fn takes_paint_from_above(&self) -> bool {
        self.drawing.as_ref().is_none_or(|drawing| drawing.geometry.placement == Placement::Solid)
    }
}

/// A mesh to draw.
#[derive(Debug)]
pub struct Drawing {
    /// `None` for a part of a model.
    pub shape: Option<Arc<Shape>>,
    /// Shared by all shapes that differ only by `size`.
    pub geometry: Arc<Geometry>,
    pub size: Vec3,
    /// A model's own material, used unless one passes down.
    pub fallback: Option<Paint>,
    pub(super) true_to_size: OnceLock<Arc<Geometry>>,
}

impl Drawing {
    /// The geometry with `size` built in, for shaders, which see a vertex's own position.
    pub fn true_to_size(&self) -> &Arc<Geometry> {
        self.true_to_size.get_or_init(|| {
            let shape = self.shape.as_ref().filter(|_| self.size != Vec3::ONE);
            let built = shape.and_then(|shape| Geometry::from_shape(shape, &mut |_| Ok(Arc::default())).ok());
            built.map_or_else(|| self.geometry.clone(), Arc::new)
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Paint {
    /// An index into the named materials.
    Named(usize),
    Own {
        material: Arc<Material>,
        /// The same for materials that differ only in their opaque colour, which are drawn together.
        family: u64,
    },
}

impl Paint {
    pub fn own(material: Arc<Material>) -> Self {
        let mut plain = Material::clone(&material);
        *plain.color_mut() = if material.color().alpha() < 1.0 { Color::BLACK } else { Color::WHITE };
        Self::Own { family: source::hash(&plain), material }
    }
}
