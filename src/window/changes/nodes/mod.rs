//! Adding, duplicating, renaming, moving and deleting nodes. Each is one step of undo.

mod new;
mod placing;
mod references;
mod trial;

use serde_json::{Value as Json, json};

pub use self::new::NewNode;
use self::references::Fate;
pub use self::trial::Trial;
use super::place;
use crate::diagnostic::Diagnostic;
use crate::format::syntax::{Item, quote};
use crate::format::{Origin, Step};
use crate::plan::check_name;
use crate::window::selection::written_item;
use crate::window::session::Session;
use crate::world::{NodeId, World};

/// Where a node is moved to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    Before(NodeId),
    After(NodeId),
    /// After the children of a node, or at the end of the scene's `nodes` or `overlay`, whichever it is in.
    Inside(Option<NodeId>),
}

/// What an operation has done to the text.
struct Done {
    /// The node to select.
    item: Origin,
    /// What the user should know.
    remarks: Vec<String>,
}

impl Session {
    pub fn add_node(&mut self, kind: &NewNode) {
        self.operate(format!("add `{}`", kind.name()), |session| {
            let list = Origin::root(&session.playback.snapshot().scene.file.source).join(kind.list());
            let name = session.free_name(&list, &kind.name());
            let (ron, remarks) = (kind.to_ron(&name, session.world(), &session.viewport().view), Vec::new());
            let index = session.editing.edits().read(&list, |document, steps| document.items(steps).len());
            session.editing.try_edit(&list, |edits| edits.insert(&list, index, &ron))?;
            let snapshot = session.playback.snapshot();
            let is_first_camera =
                snapshot.scene.file.scene.camera.is_none() && snapshot.world.camera() == snapshot.world.own_camera();
            if *kind == NewNode::Camera && is_first_camera {
                session.view.hand_over(snapshot);
            }
            Ok(Done { item: session.now(&list)?.join(index), remarks })
        });
    }

    /// A copy of a `repeat` is refused, unless it is to stand `for_all_copies`.
    pub fn duplicate_node(&mut self, node: NodeId, for_all_copies: bool) {
        self.operate(format!("duplicate `{}`", self.world().label(node)), |session| {
            let world = &session.world().clone();
            let item = session.now(&whole_item_of(world, node, for_all_copies)?)?;
            let (list, index) = list_and_index(&item);
            let name = session.free_name(&list, world.label(node).name.unwrap_or(&new::name_for(world, node)));
            session.editing.try_edit(&item, |edits| edits.duplicate(&item))?;
            let copy = session.now(&list)?.join(index + 1);
            session.editing.try_edit(&copy, |edits| edits.change(&copy.join("name"), Some(quote(&name))))?;
            references::follow(&mut session.editing, world, node, &Fate::Duplicated)?;
            Ok(Done { remarks: Vec::from_iter(place::sharing(world, node, &item)), item: copy })
        });
    }

    /// An empty name leaves the node unnamed. The copies of a `repeat` share one name.
    pub fn rename_node(&mut self, node: NodeId, name: &str) {
        let name = name.trim();
        if self.world().label(node).name.unwrap_or_default() == name {
            return;
        }
        self.operate(format!("rename `{}`", self.world().label(node)), |session| {
            let world = &session.world().clone();
            let item = item_of(world, node)?;
            if name.is_empty() && references::is_named_in_files(world, node) {
                return Err(Diagnostic::error("the scene finds it by its name").hint("give it another"));
            } else if !name.is_empty() {
                check_name(name)?;
            }
            require_free(world, world.parent(node), Some(name), node)?;
            let value = if name.is_empty() { Json::Null } else { json!(name) };
            session.editing.try_edit(&item, |edits| edits.set_json(&item.join("name"), &value))?;
            references::follow(&mut session.editing, world, node, &Fate::Renamed(name))?;
            let mention = references::mention_in_scripts(session.playback.snapshot(), node, Some(name));
            Ok(Done { remarks: mention.into_iter().chain(place::sharing(world, node, &item)).collect(), item })
        });
    }

    pub fn move_node(&mut self, node: NodeId, destination: Destination) {
        self.operate(format!("move `{}`", self.world().label(node)), |session| {
            let world = &session.world().clone();
            let written = whole_item_of(world, node, false)?;
            let item = session.now(&written)?;
            let (parent, (list, index)) = session.spot(destination, world.in_overlay(node))?;
            if parent.is_some_and(|parent| world.lineage(parent).any(|above| above == node)) {
                return Err(Diagnostic::error("a node cannot go inside itself"));
            }
            let prefabs = [&item, &list].map(|origin| origin.entry_in("prefabs"));
            if let Some(prefab) = prefabs[0].or(prefabs[1]).filter(|_| prefabs[0] != prefabs[1]) {
                let problem = Diagnostic::error(format!("this would change what the prefab `{prefab}` is made of"));
                return Err(problem.hint("move it in your editor"));
            }
            require_free(world, parent, world.label(node).name, node)?;
            let (own_list, own_index) = list_and_index(&item);
            let index = index - usize::from(own_list.steps == list.steps && own_index < index);
            let mut remarks = Vec::from_iter(place::sharing(world, node, &item));
            if own_list.steps == list.steps && own_index == index {
                return Ok(Done { item, remarks: Vec::new() });
            }
            session.editing.try_edit(&item, |edits| edits.move_item(&item, &list, index))?;
            let ends_in_overlay = parent.map_or(list.steps == ["overlay".into()], |parent| world.in_overlay(parent));
            if ends_in_overlay != world.in_overlay(node) {
                remarks.push("It keeps its numbers, which in the overlay are shares of the picture.".to_owned());
            } else if own_list.steps != list.steps && parent != world.parent(node) {
                let snapshot = session.playback.snapshot();
                remarks.extend(placing::keep_place(&mut session.editing, snapshot, node, &written, parent)?);
            }
            references::follow(&mut session.editing, world, node, &Fate::Moved(parent))?;
            Ok(Done { item, remarks })
        });
    }

    /// A copy of a `repeat` is refused, unless it is to stand `for_all_copies`.
    pub fn delete_node(&mut self, node: NodeId, for_all_copies: bool) {
        self.operate(format!("delete `{}`", self.world().label(node)), |session| {
            let world = &session.world().clone();
            let item = whole_item_of(world, node, for_all_copies)?;
            session.editing.try_edit(&item, |edits| edits.remove(&item))?;
            references::follow(&mut session.editing, world, node, &Fate::Deleted)?;
            let mention = references::mention_in_scripts(session.playback.snapshot(), node, None);
            Ok(Done { remarks: mention.into_iter().chain(place::sharing(world, node, &item)).collect(), item })
        });
    }

    /// Why a node cannot be renamed, if it cannot.
    pub fn objection_to_renaming(&self, node: NodeId) -> Option<Diagnostic> {
        let problem = item_of(self.world(), node).err()?;
        Some(refusal(&format!("rename `{}`", self.world().label(node)), problem))
    }

    /// Makes the changes as one step, or none of them.
    fn operate(&mut self, deed: String, operation: impl FnOnce(&mut Self) -> Result<Done, Diagnostic>) {
        self.editing.finish_step();
        let steps_before = self.editing.edits().steps_done();
        match operation(self) {
            Ok(Done { item, remarks }) => {
                self.editing.finish_step();
                self.editing.show_changes();
                self.selection.expect(item);
                self.start_trial(deed, steps_before, remarks);
            }
            Err(problem) => {
                self.editing.abandon_step();
                self.messages.refuse(&refusal(&deed, problem));
            }
        }
    }

    /// The same place in the edited text.
    fn now(&mut self, origin: &Origin) -> Result<Origin, Diagnostic> {
        self.editing.follow(origin).ok_or_else(|| Diagnostic::error("it is no longer in the file"))
    }

    /// The parent at a destination, the list there, and the index that it has while the node is still in its place.
    fn spot(
        &mut self,
        destination: Destination,
        in_overlay: bool,
    ) -> Result<(Option<NodeId>, (Origin, usize)), Diagnostic> {
        let world = &self.world().clone();
        let written = |node| {
            item_of(world, node).map_err(|problem| {
                let message =
                    format!("`{}` can take no neighbours or children, as {}", world.label(node), problem.message);
                Diagnostic::error(message)
            })
        };
        Ok(match destination {
            Destination::Before(sibling) | Destination::After(sibling) => {
                let (list, index) = list_and_index(&self.now(&written(sibling)?)?);
                (world.parent(sibling), (list, index + usize::from(destination == Destination::After(sibling))))
            }
            Destination::Inside(parent) => {
                let list = match parent {
                    Some(parent) => written(parent)?.join("children"),
                    None => {
                        Origin::root(&world.catalog().scene().source).join(if in_overlay { "overlay" } else { "nodes" })
                    }
                };
                let length = self.editing.edits().read(&list, |document, steps| document.items(steps).len());
                (parent, (self.now(&list)?, length))
            }
        })
    }

    /// `name`, or that with another number at its end, such that no node has it, so that scripts can find it.
    fn free_name(&self, list: &Origin, name: &str) -> String {
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
        let first = name[stem.len()..].parse::<u32>().map_or(2, |number| u64::from(number) + 1);
        let world = self.world();
        let mut taken = foldhash::HashSet::from_iter(world.nodes().filter_map(|node| world.label(node).name));
        // The picture may lag behind the text.
        let written = self.editing.edits().read(list, |document, steps| {
            let name_of =
                |item: &Item| Some(item.value.field(document.text(), "name")?.string(document.text())?.into_owned());
            Vec::from_iter(document.items(steps).iter().filter_map(name_of))
        });
        taken.extend(written.iter().map(String::as_str));
        let mut candidates = std::iter::once(name.to_owned()).chain((first..).map(|number| format!("{stem}{number}")));
        candidates.find(|candidate| !taken.contains(candidate.as_str())).unwrap_or_default()
    }
}

fn refusal(deed: &str, problem: Diagnostic) -> Diagnostic {
    Diagnostic { message: format!("cannot {deed}: {}", problem.message), ..problem }
}

/// The node's item in a file, or else why there is none that the window may change.
fn item_of(world: &World, node: NodeId) -> Result<Origin, Diagnostic> {
    let is_scripted = |above| {
        world.is_reparented(above)
            || (written_item(world, above).is_none() && world.blueprint(above).model_node.is_none())
    };
    if node == world.own_camera() {
        Err(Diagnostic::error("it is the scene's own `camera`").hint("add a camera node instead"))
    } else if world.lineage(node).any(is_scripted) {
        Err(Diagnostic::error("a script put it there").hint("change the script"))
    } else {
        let problem = || Diagnostic::error("it is a part of a model").hint("hide it instead, or change the model");
        written_item(world, node).ok_or_else(problem)
    }
}

fn whole_item_of(world: &World, node: NodeId, for_all_copies: bool) -> Result<Origin, Diagnostic> {
    let (item, copies) = (item_of(world, node)?, world.blueprint(node).copies());
    if copies > 1 && !for_all_copies {
        let problem = Diagnostic::error(format!("it is one of the {copies} copies of a `repeat`"));
        return Err(problem.hint("change the repeat's count, or right-click it in the tree to reach all the copies"));
    }
    Ok(item)
}

fn list_and_index(item: &Origin) -> (Origin, usize) {
    let mut list = item.clone();
    let index = if let Some(Step::Index(index)) = list.steps.pop() { index } else { 0 };
    (list, index)
}

/// Checks that no child of `parent` but `node` and its copies has the name.
fn require_free(world: &World, parent: Option<NodeId>, name: Option<&str>, node: NodeId) -> Result<(), Diagnostic> {
    let is_rival = |other| world.label(other).name == name && written_item(world, other) != written_item(world, node);
    match name.filter(|_| world.children(parent).any(is_rival)) {
        Some(name) => {
            Err(Diagnostic::error(format!("another node there is named `{name}`")).hint("rename one of them"))
        }
        None => Ok(()),
    }
}
