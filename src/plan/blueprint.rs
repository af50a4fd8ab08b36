//! A node with every name resolved, shared by all its copies.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use glam::DVec3;
use serde_json::Value as Json;

use super::Content;
use super::layout::Pose;
use super::site::Site;
use crate::asset::{Subtitles, ron_as_data};
use crate::format::{Keys, Node, Origin, Raw, Reading, Record, Repeat, Table};
use crate::geometry::Terrain;

#[derive(Clone, Debug)]
pub struct Blueprint {
    pub name: Option<Arc<str>>,
    pub pose: Pose,
    pub look_at: Option<DVec3>,
    pub visible: bool,
    /// Set for an item of the scene's `overlay`, and not for the nodes below it.
    pub in_overlay: bool,
    pub content: Arc<Content>,
    pub repeat: Option<Arc<Repeat>>,
    /// The parent's terrain, if the parent is a height field that lifts its children.
    pub(super) ground: Option<Arc<Terrain>>,
    pub script: Option<Arc<Path>>,
    /// Those of the prefab that it is a copy of.
    pub args: Option<Arc<Arguments>>,
    /// What its caption shows, and when their time 0 falls.
    pub subtitles: Option<(Arc<Subtitles>, f64)>,
    /// Its index among the nodes of the nearest model above it.
    pub model_node: Option<u32>,
    pub children: Vec<Arc<Blueprint>>,
    /// Single copies that an override has changed.
    pub(super) variants: BTreeMap<u32, Arc<Blueprint>>,
    /// The nodes in the files that it is made from, such as a prefab and an override. Later ones win.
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
            in_overlay: false,
            content: Arc::default(),
            repeat: None,
            ground: None,
            script: None,
            args: None,
            subtitles: None,
            model_node: None,
            children: Vec::new(),
            variants: BTreeMap::new(),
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

    pub fn of_copy(self: &Arc<Self>, copy: u32) -> &Arc<Self> {
        self.variants.get(&copy).unwrap_or(self)
    }

    /// Where it is written: first the override or the node that uses a prefab, then the prefab.
    pub fn origins(&self) -> impl Iterator<Item = Origin> {
        self.layers.iter().rev().map(|layer| layer.site.origin())
    }

    /// The written node that gives one of its optional fields, if any does.
    pub fn origin_of(&self, field: &str) -> Option<Origin> {
        let bit = Node::FIELD_NAMES.iter().position(|name| *name == field)?;
        self.layers.iter().rev().find(|layer| layer.written >> bit & 1 == 1).map(|layer| layer.site.origin())
    }

    /// Each `keys` that is written for it, and where. Later ones win.
    pub fn keys(&self) -> impl Iterator<Item = (&Arc<Keys>, Origin)> {
        self.layers.iter().filter_map(|layer| Some((layer.keys.as_ref()?, layer.site.origin().join("keys"))))
    }

    /// Subtitles count, since they play as keys of its text.
    #[inline]
    pub fn has_keys(&self) -> bool {
        self.subtitles.is_some() || self.layers.iter().any(|layer| layer.keys.is_some())
    }

    /// Whether it or any node below it has keys.
    pub fn has_keys_inside(&self) -> bool {
        self.has_keys() || self.children.iter().chain(self.variants.values()).any(|inner| inner.has_keys_inside())
    }

    /// Brings `count` and `depth` up to date with the children.
    pub(super) fn measure(&mut self) {
        let one_copy = self.children.iter().fold(1, |sum, child| child.count.saturating_add(sum));
        let changed_copies = self.variants.values().map(|variant| variant.count / variant.copies().max(1));
        self.count = changed_copies.fold(one_copy.saturating_mul(self.copies()), |sum, count| {
            sum.saturating_add(count.saturating_sub(one_copy))
        });
        let variant_depths = self.variants.values().map(|variant| variant.depth);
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
    /// A bit for each of `Node::FIELD_NAMES`, set if this layer writes that field.
    written: u64,
    keys: Option<Arc<Keys>>,
}

const _: () = assert!(Node::FIELD_NAMES.len() <= u64::BITS as usize);

impl Layer {
    pub fn new(node: &Node, site: Arc<Site>) -> Self {
        let is_written = node.fields().map(|field| !matches!(field.read(), Reading::Nothing));
        let written = is_written.enumerate().map(|(bit, is_written)| u64::from(is_written) << bit).sum();
        Self { site, written, keys: node.keys.clone() }
    }
}

/// The arguments of one use of a prefab, defaults included.
#[derive(Debug)]
pub struct Arguments {
    written: Table<Raw>,
    data: OnceLock<Json>,
}

impl Arguments {
    /// Later tables win.
    pub(super) fn over(base: Option<Arc<Self>>, tables: [Option<&Table<Raw>>; 2]) -> Option<Arc<Self>> {
        let mut written = Table::<Raw>::default();
        for table in base.iter().map(|base| &base.written).chain(tables.into_iter().flatten()) {
            written.extend(table.0.clone());
        }
        (!written.is_empty()).then(|| Arc::new(Self { written, data: OnceLock::new() }))
    }

    pub fn text_len(&self) -> usize {
        self.written.iter().map(|(name, Raw(text))| name.len() + text.len()).sum()
    }

    /// As a table would hold them. One that is not plain data, such as a shape, stays the text that it is written as.
    pub fn data(&self) -> &Json {
        let entry =
            |(name, Raw(text)): (&String, &Raw)| (name.clone(), ron_as_data(text).unwrap_or(text.trim().into()));
        self.data.get_or_init(|| Json::Object(self.written.iter().map(entry).collect()))
    }
}
