//! Finding, adding, removing and reparenting nodes.



use super::nodes::Nodes;
use super::{GroupHandle, NodeHandle, Receiver, SceneHandle, accessor, json, method_of_both, properties, scene, text};
use crate::diagnostic::closest;
use crate::format::{Raw, Table};
use crate::script::library::{self, Outcome, READ_ONLY, Registry, fail_with, work};
use crate::script::{budget, session};
use crate::world::{Group, NodeId};

const WORK_PER_SEARCH: usize = 4;
const WORK_PER_NEW_NODE: usize = 50;

pub fn register(api: &mut Registry) {
    register_indexers(api);
    for (receiver, place) in [(Receiver::SCENE, ""), (Receiver::NODE, " below it"), (Receiver::GROUP, " below them")] {
        let description = format!("Every node{place} whose path ends so, in document order. It may be empty.");
        receiver.method(api, "all(pattern: node_pattern) -> Group", &description, |top, [pattern]| {
            let pattern = text(pattern, "a name")?;
            Ok(match tops(top)? {
                None => Value::from(GroupHandle(find(&pattern, None)?)),
                Some(tops) => all_below(&tops, &pattern)?,
            })
        });
    }
    for (receiver, place) in [(Receiver::SCENE, ""), (Receiver::NODE, " below it")] {
        let description = format!("The first node{place} whose path ends so, or `()`.");
        receiver.method(api, "find(pattern: node_query) -> Node", &description, |top, [pattern]| {
            Ok(NodeHandle::wrap(find(&text(pattern, "a name")?, top_node(top)?)?.nodes().first().copied()))
        });
        let description = format!(
            "Adds a copy of a prefab{place}, named `prefab[0]`, `prefab[1]`, ... A map in place of the name adds a node from nothing."
        );
        receiver.method(api, "add(prefab: prefab_name) -> Node", &description, |top, [prefab]| {
            match prefab.try_cast_result() {
                Ok(options) => add(top_node(top)?, None, options),
                Err(prefab) => add(top_node(top)?, Some(text(prefab, "a prefab's name")?), Map::new()),
            }
        });
        let description = "The same, with a map of its `name`, the prefab's `args`, and properties such as `position`.";
        receiver.method(
            api,
            "add(prefab: prefab_name, options: map) -> Node",
            description,
            |top, [prefab, options]| add(top_node(top)?, Some(text(prefab, "a prefab's name")?), map(options)?),
        );
    }
    method_of_both(api, "remove()", ["()"; 2], "Removes it and everything below it.", |nodes, []| {
        nodes.for_each([], |node, []| {
            let count = subtree_size(node, WORK_PER_SEARCH)?;
            session::try_write(count, move |world| world.remove(node))
        })
    });
    let description = "Puts it below another node, or with `scene` at the top. It keeps its place in the world.";
    method_of_both(api, "reparent(parent)", ["()"; 2], description, |nodes, [parent]| {
        reparent(nodes, [parent, true.into()])
    });
    let description = "With `false`, it keeps its own position, rotation and scale instead, and so jumps.";
    method_of_both(api, "reparent(parent, keep_place: bool)", ["()"; 2], description, reparent);
}

fn register_indexers(api: &mut Registry) {
    let indexers = [
        (Receiver::SCENE, "Node", "The one node whose path ends so. None or several is an error."),
        (Receiver::NODE, "Node", "The one node below it whose path ends so."),
        (Receiver::GROUP, "Group", "For each of them, the one node below it whose path ends so."),
    ];
    for (receiver, result, description) in indexers {
        let [name, any] = [TypeId::of::<Text>(), Tags::ANY];
        let get = accessor(|arguments| {
            let pattern = text(arguments[1].take(), "a name")?;
            match tops(arguments[0])? {
                None => find_one(&pattern, None).map(NodeHandle::wrap),
                Some(Nodes::One(top)) => find_one(&pattern, Some(top)).map(NodeHandle::wrap),
                Some(Nodes::Many(tops)) => {
                    let found = tops.nodes().iter().map(|&top| find_one(&pattern, Some(top)));
                    found.collect::<Outcome<Vec<_>>>().map(GroupHandle::wrap)
                }
            }
        });
        api.raw(
            &[receiver.id, name],
            &format!("get []({}, name: node_name) -> {result}", receiver.parameter),
            description,
            get,
        );
        let set = accessor(|arguments| {
            // Rhai hands back the node that a chain such as `scene["a"].position.x = 1` went through.
            if arguments[2].is::<NodeHandle>() || arguments[2].is::<GroupHandle>() {
                return Ok(Value::Unit);
            }
            let name = arguments[1].to_string();
            Err(misspelt_property(&name, arguments[0].is::<SceneHandle>()).unwrap_or_else(|| {
                let hint =
                    format!("to move a node of that name, set one of its properties: `[{name:?}].position = ..`");
                fail_with(format!("there is no property `{name}` to set"), hint)
            }))
        });
        api.raw(
            &[receiver.id, name, any],
            &format!("set []({}, name: node_name, value)", receiver.parameter),
            READ_ONLY,
            set,
        );
    }
}

/// The nodes to search below, or `None` for the whole scene.
fn tops(receiver: &mut Value) -> Outcome<Option<Nodes>> {
    (!receiver.is::<SceneHandle>()).then(|| Nodes::read(receiver)).transpose()
}

fn top_node(receiver: &Value) -> Outcome<Option<NodeId>> {
    (!receiver.is::<SceneHandle>() && !receiver.is_unit()).then(|| NodeHandle::read(receiver)).transpose()
}

fn find(pattern: &str, below: Option<NodeId>) -> Outcome<Group> {
    let found = session::read(|world| world.find(pattern, below));
    budget::charge(WORK_PER_SEARCH + found.len() / Pace::Vectorised).map(|()| found)
}

fn all_below(tops: &Nodes, pattern: &str) -> Outcome<Value> {
    if let Nodes::One(top) = tops {
        return Ok(Value::from(GroupHandle(find(pattern, Some(*top))?)));
    }
    // One of the tops may be below another.
    let mut found = indexmap::IndexSet::<_, foldhash::fast::RandomState>::default();
    for &top in tops.ids() {
        found.extend(find(pattern, Some(top))?.nodes().iter().copied());
    }
    Ok(GroupHandle::wrap(found))
}

fn find_one(pattern: &str, below: Option<NodeId>) -> Outcome<NodeId> {
    let found = find(pattern, below)?;
    if let [node] = found.nodes() {
        return Ok(*node);
    }
    let searched = session::read(|world| below.map_or(world.node_count(), |top| world.subtree(top).count()));
    budget::charge_rows(searched, Pace::Plain)?;
    let problem = session::with(|session| {
        let search = (pattern.to_owned(), below, session.world.structure_stamp());
        let known = session.failed_search.take().filter(|(earlier, _)| *earlier == search).map(|(_, problem)| problem);
        let problem = known.or_else(|| session.world.find_one(pattern, below).err());
        session.failed_search = problem.clone().map(|problem| (search, problem));
        problem
    });
    let problem = problem.expect("the search has just failed");
    let has_near_miss = problem.hint.as_ref().is_some_and(|hint| hint.starts_with("did you mean"));
    let misspelt = misspelt_property(pattern, below.is_none()).filter(|_| found.is_empty() && !has_near_miss);
    Err(misspelt.unwrap_or_else(|| Box::<Failure>::from(problem)))
}

/// Rhai hands a property that it does not know to the indexer.
fn misspelt_property(name: &str, of_scene: bool) -> Option<Box<Failure>> {
    let close = if of_scene {
        closest(name, scene::property_names())
    } else {
        closest(name, properties::names().map(String::from))
    };
    let close = close.filter(|close| close != name)?;
    Some(fail_with(format!("there is no property or node `{name}`"), format!("did you mean the property `{close}`?")))
}

fn map(value: Value) -> Outcome<Map> {
    value.try_cast_result().map_err(|value| library::unexpected("a map such as `#{ name: value }`", &value))
}

fn add(parent: Option<NodeId>, prefab: Option<Text>, mut options: Map) -> Outcome<Value> {
    let name = options.remove("name").map(|name| text(name, "a name")).transpose()?;
    let argument = |(name, value): (_, Value)| Ok((String::from(name), Raw(json::to_ron(&value)?)));
    let args =
        options.remove("args").map(|args| map(args)?.into_iter().map(argument).collect::<Outcome<_>>().map(Table));
    let args = args.transpose()?;
    let node = session::try_write(1, move |world| {
        world.add(
            prefab.as_ref().map(Text::as_str),
            args.clone(),
            name.as_ref().map(Text::as_str),
            parent,
        )
    })?;
    subtree_size(node, WORK_PER_NEW_NODE)?;
    for (property, value) in options {
        if let Err(error) = properties::set(node, &property, value, &["name", "args"]) {
            // The script may catch the error and go on.
            session::try_write(1, move |world| world.remove(node))?;
            return Err(error);
        }
    }
    Ok(NodeHandle::wrap(node))
}

/// Charges for each node too.
fn subtree_size(top: NodeId, work_per_node: usize) -> Outcome<usize> {
    let count = session::read(|world| world.subtree(top).count());
    budget::charge(count * work_per_node).map(|()| count)
}

fn reparent(nodes: &Nodes, arguments: [Value; 2]) -> Outcome<Value> {
    nodes.charge_for_matrices()?;
    nodes.for_each(arguments, |node, [parent, keep_place]| {
        let parent = top_node(&parent)?;
        let keep_place = keep_place.as_bool().map_err(|_| library::unexpected("true or false", &keep_place))?;
        session::try_write(subtree_size(node, WORK_PER_SEARCH)?, move |world| world.reparent(node, parent, keep_place))
    })
}
