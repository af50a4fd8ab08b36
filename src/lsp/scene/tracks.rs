//! Which tracks a `keys` table can have, and what their values are.
//!
//! That depends on prefabs, overrides and materials that pass down, so the scene is mended and its nodes are made.

use std::path::Path;
use std::sync::Arc;

use super::cursor::{Cursor, Spot, Typed};
use super::names::with_includes;
use crate::asset::{Model, Subtitles, load_model, load_subtitles, load_svg};
use crate::diagnostic::{Diagnostic, SourceText};
use crate::format::schema::Kind;
use crate::format::{Node, Step, mend_scene};
use crate::geometry::{Artwork, Font};
use crate::lsp::document::Document;
use crate::lsp::workspace::Workspace;
use crate::plan::{Files, Plan, SceneFile};
use crate::source::{FileSystem, Sources};
use crate::world::{Address, Holder, NodeId, World};

/// The node or the scene whose `keys` the cursor is in.
pub struct Owner {
    pub world: World,
    pub node: Option<NodeId>,
}

fn is_table_of_tracks(group: &Typed) -> bool {
    matches!(group.kind, Kind::Table(entry) if **entry == Kind::Track)
}

/// Whether the cursor is where a track's name goes.
pub fn is_at_name(cursor: &Cursor) -> bool {
    matches!(cursor.spot, Spot::Key { .. }) && cursor.group().is_some_and(is_table_of_tracks)
}

/// The name of the track, if the cursor is at the `value` of one of its keys.
pub fn name_at_value(cursor: &Cursor) -> Option<String> {
    matches!(cursor.spot, Spot::Value { field: Some(field), .. } if field.name == "value").then_some(())?;
    let table = cursor.around.iter().position(is_table_of_tracks)?;
    match step_between(cursor.text, &cursor.around[table], cursor.around.get(table + 1)?)? {
        Step::Field(name) => Some(name.to_string()),
        Step::Index(_) => None,
    }
}

fn step_between(text: &str, outer: &Typed, inner: &Typed) -> Option<Step> {
    let mut items = outer.value.items().iter().enumerate();
    let (index, item) = items.find(|(_, item)| std::ptr::eq(item.value.without_some(text), inner.value))?;
    Some(item.key(text).map_or(index.into(), |key| (*key).into()))
}

impl Owner {
    pub fn at(workspace: &Workspace, document: &Document, cursor: &Cursor) -> Option<Self> {
        let (text, table) = (cursor.text, cursor.around.iter().position(is_table_of_tracks)?);
        let outside = &cursor.around[..table];
        let steps =
            outside.windows(2).map(|pair| step_between(text, &pair[0], &pair[1])).collect::<Option<Vec<_>>>()?;
        // The table is half typed, and does not matter here.
        let span = cursor.around[table].value.span.clone();
        let source = SourceText::new(&*document.source.path, &document.with_replaced(span, "{}"));
        let mended = |source: SourceText| Some(SceneFile { scene: mend_scene(&source)?.0, source, outline: None });
        let mut files = Vec::from_iter(with_includes(workspace, &source).into_iter().map(mended));
        let own = files.first_mut()?.as_mut()?;
        if let [Step::Field(outer), Step::Field(name), ..] = &steps[..]
            && **outer == *"prefabs"
        {
            own.scene.nodes.push(Arc::new(Node { prefab: Some(name.to_string()), ..Node::default() }));
        }
        let files = Vec::from_iter(files.into_iter().flatten().rev().map(Arc::new));
        let uses_model =
            |group: &Typed| ["model", "prefab"].iter().any(|field| group.value.field(text, field).is_some());
        let mut models = Models { sources: workspace.sources(), are_needed: outside.iter().any(uses_model) };
        let world = World::new(&Plan::new(&files, &mut models, Default::default())).0;
        let is_owner = |&node: &NodeId| {
            world.blueprint(node).keys().any(|(_, origin)| {
                origin.source.path == source.path && origin.steps.split_last().is_some_and(|(_, own)| *own == steps)
            })
        };
        let node = if steps.is_empty() { None } else { Some(world.nodes().find(is_owner)?) };
        Some(Self { world, node })
    }

    /// The names that the scene gives to the values of a track, as for materials, cameras and a parameter's options.
    pub fn named_values(&self, address: &Address) -> Vec<String> {
        let (world, catalog) = (&self.world, self.world.catalog());
        let scene = &catalog.scene().scene;
        match (&address.holder, &address.expected.kind) {
            (Holder::Camera, _) => world.camera_nodes().map(|node| world.path(node)).collect(),
            (Holder::Param(name), _) => scene.params[name].options().to_vec(),
            (_, kind @ Kind::Named(_)) if kind.choice().is_some() => {
                catalog.material_names().map(str::to_owned).collect()
            }
            (_, kind @ Kind::Named(_)) if kind.record().is_some() => scene.textures.keys().cloned().collect(),
            _ => Vec::new(),
        }
    }
}

/// Reads models only where they may matter, as they can be large.
struct Models {
    sources: Sources,
    are_needed: bool,
}

impl Files for Models {
    fn system(&self) -> Arc<dyn FileSystem> {
        self.sources.system.clone()
    }

    fn model(&mut self, path: &Path) -> Result<Arc<Model>, Vec<Diagnostic>> {
        self.are_needed.then_some(()).ok_or_else(Vec::new)?;
        Ok(Arc::new(load_model(&mut self.sources, path, None)?))
    }

    fn subtitles(&mut self, path: &Path) -> Result<Arc<Subtitles>, Diagnostic> {
        load_subtitles(&mut self.sources, path).map(Arc::new)
    }

    fn svg(&mut self, path: &Path) -> Result<Arc<Artwork>, Diagnostic> {
        load_svg(&mut self.sources, path).map(Arc::new)
    }

    fn font(&mut self, path: &Path, face: u32) -> Result<Arc<Font>, Diagnostic> {
        Font::from_file(&crate::source::file_name(path), self.sources.bytes(path)?, face).map(Arc::new)
    }
}
