//! Finds the values that editing the file would not affect, since a script or a clip sets them or nothing uses them.

use serde_json::Value as Json;

use super::keyed::Keyed;
use super::place;
use crate::format::Shape;
use crate::player::Snapshot;
use crate::world::{Field, Holder, NodeId, Part, Target, Transform, World};

/// A running value that is nearer than this to the file's has only been rounded.
const ROUNDING: f64 = 1e-6;

/// The node's own values that scripts have set, in their top-level code or in the last tick.
pub fn scripted_fields(snapshot: &Snapshot, node: NodeId) -> Vec<Field> {
    let Snapshot { world, start, .. } = snapshot;
    let mut fields = [world.driven_fields(node), start.driven_fields(node)].concat();
    let is_keyed = |holder: Holder| world.tracks(Some(node)).iter().any(|played| played.track.address.holder == holder);
    let is_hidden = world.is_visible(node) != world.blueprint(node).visible;
    fields.extend((is_hidden && !is_keyed(Holder::Visible)).then_some(Field::Visible));
    let is_colored = world.color(node) != world.material(node).color();
    fields.extend((is_colored && !is_keyed(Holder::Color)).then_some(Field::Color));
    fields
}

/// Whether only physics moves the node. It builds on the file's numbers, so those are not locked.
pub fn is_left_to_physics(snapshot: &Snapshot, node: NodeId) -> bool {
    snapshot.world.is_free(node) && !scripted_fields(snapshot, node).iter().any(|it| matches!(it, Field::Channel(_)))
}

/// The current value of each number of a position, rotation or scale, or `None` where the file or its keys give it.
pub fn running_numbers(snapshot: &Snapshot, node: NodeId, transform: Transform) -> [Option<f64>; 3] {
    let (world, scripted) = (&snapshot.world, scripted_fields(snapshot, node));
    let blueprint = world.blueprint(node);
    let copy = blueprint.repeat.as_ref().and_then(|_| world.copy_number(node, None));
    let in_file = blueprint.pose_of_copy(copy.map_or(0, |(copy, _)| copy));
    let keyed = Keyed::of(world, Some(node), snapshot.time);
    let (axes, moves) = (keyed.axes(&[place::field_name(transform)]), keyed.touches(&["position"]));
    // Keys also turn a node that aims, and lift one that stands on land.
    let follows = match transform {
        Transform::Position => moves && blueprint.stands_on_land(),
        Transform::Rotation => keyed.touches(&["look_at"]) || (moves && blueprint.look_at.is_some()),
        Transform::Scale => false,
    };
    let is_framing = place::is_framing(world, node);
    [0, 1, 2].map(|axis| {
        let channel = transform.channels()[axis];
        let now = world.get(node, channel);
        let differs = !(axes[axis] || follows || is_framing) && (now - channel.of(&in_file)).abs() > ROUNDING;
        (scripted.contains(&Field::Channel(channel)) || differs).then_some(now)
    })
}

/// The paths of the values in `target` that scripts have set at any time. The empty path is the whole.
pub fn scripted_paths(snapshot: &Snapshot, target: Target) -> Vec<Vec<String>> {
    let Snapshot { world, start, .. } = snapshot;
    let targets = sources_of(world, target);
    let written = [world, start].map(|world| world.driven_properties(|written| targets.contains(&written)));
    let mut paths = Vec::from_iter(written.into_iter().flatten().map(|(_, path)| path));
    // Only top-level code and the last tick have a record of writes. The rest show as differences.
    let before = match target {
        Target::Node(node, Part::Material) if !start.contains(node) => None,
        Target::Node(node, part) if !start.contains(node) => Some(world.blueprint(node).content.part_as_json(part)),
        _ => start.property(target, &[]).ok(),
    };
    if let Some((before, now)) = before.zip(world.property(target, &[]).ok()) {
        let mut differences = Vec::new();
        find_differences(&before, &now, &mut Vec::new(), &mut differences);
        let (owner, part) = if let Target::Node(node, part) = target { (Some(node), Some(part)) } else { (None, None) };
        let keyed = Keyed::of(world, owner, snapshot.time);
        let is_keyed = |path: &[String]| {
            keyed.touches(&Vec::from_iter(part.map(Part::name).into_iter().chain(path.iter().map(String::as_str))))
        };
        paths.extend(differences.into_iter().filter(|path| !is_keyed(path)));
    }
    if let Target::Node(node, part) = target {
        let takes_color = match part {
            Part::Light => world.content(node).drawing.is_none(),
            _ => matches!(part, Part::Material | Part::Shape),
        };
        let is_colored = takes_color && scripted_fields(snapshot, node).contains(&Field::Color);
        paths.extend(is_colored.then(|| vec!["color".to_owned()]));
    }
    paths
}

/// The targets that can give `target` its value: a node's material may be a named one, or an ancestor's.
fn sources_of(world: &World, target: Target) -> Vec<Target> {
    let Target::Node(node, Part::Material) = target else { return vec![target] };
    let painter = world.lineage(node).find(|&above| world.content(above).paint.is_some());
    let painter = painter.filter(|_| world.content(node).takes_paint_from_above());
    let named = world.material_name(node).and_then(|name| world.catalog().material_index(name).ok());
    let others =
        painter.map(|painter| Target::Node(painter, Part::Material)).into_iter().chain(named.map(Target::Material));
    others.chain([target]).collect()
}

fn find_differences(before: &Json, now: &Json, path: &mut Vec<String>, found: &mut Vec<Vec<String>>) {
    let inner: Vec<(String, &Json, &Json)> = match (before, now) {
        _ if before == now => return,
        (Json::Object(before), Json::Object(now)) if before.keys().eq(now.keys()) => {
            before.iter().zip(now.values()).map(|((name, before), now)| (name.clone(), before, now)).collect()
        }
        (Json::Array(before), Json::Array(now)) if before.len() == now.len() && now.len() <= 4 => {
            before.iter().zip(now).enumerate().map(|(index, (before, now))| (index.to_string(), before, now)).collect()
        }
        _ => return found.push(path.clone()),
    };
    for (name, before, now) in inner {
        // A variant's name, which is capitalised, is left out of the path.
        let length = path.len();
        path.extend((!name.starts_with(char::is_uppercase)).then_some(name));
        find_differences(before, now, path, found);
        path.truncate(length);
    }
}

pub fn shape_of(world: &World, node: NodeId) -> Option<&Shape> {
    world.content(node).drawing.as_ref()?.shape.as_deref()
}

/// Whether a transform changes anything visible. A caption ignores its node's, and a label ignores the rotation.
pub fn has_effect(world: &World, node: NodeId, transform: Transform) -> bool {
    if node == world.own_camera() {
        return transform != Transform::Scale;
    }
    let content = world.content(node);
    let holds_more = content.light.is_some() || content.lens.is_some() || world.children(Some(node)).next().is_some();
    holds_more
        || match shape_of(world, node) {
            Some(Shape::Caption(_)) => false,
            Some(Shape::Label(_)) => transform != Transform::Rotation || world.in_overlay(node),
            _ => true,
        }
}
