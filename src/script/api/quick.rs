//! Quick forms of the properties of one node that scripts use most. Where one refuses, the general form says why.

use glam::DVec3;

use super::properties::showable;
use super::transform::is_in_range;
use crate::format::Color;
use crate::script::registry::{Quick, Registry, Word};
use crate::script::session;
use crate::world::{NodeId, Transform, World};

#[inline(always)]
fn read<T>(node: NodeId, query: impl FnOnce(&World) -> T) -> Option<T> {
    session::read(|world| world.contains(node).then(|| query(world)))
}

#[inline(always)]
fn write(node: NodeId, is_valid: bool, change: impl FnOnce(&mut World)) -> Option<()> {
    session::write(|world| (is_valid && world.contains(node)).then(|| change(world)))
}

fn getter<T: Word>(api: &mut Registry, name: &str, steps: u32, query: impl Fn(&World, NodeId) -> T + 'static) {
    let quick = Quick::of(move |node: NodeId| read(node, |world| query(world, node)));
    api.add_quick(&format!("get {name}"), quick.costing(steps));
}

pub fn register(api: &mut Registry) {
    for (transform, name) in Transform::ALL.into_iter().zip(["position", "rotation", "scale"]) {
        getter(api, name, 1, move |world, node| world.vector(node, transform));
        api.quick(&format!("set {name}"), move |node: NodeId, vector: DVec3| {
            write(node, vector.to_array().into_iter().all(is_in_range), |world| {
                world.set_vector(node, transform, vector)
            })
        });
        for (channel, axis) in transform.channels().into_iter().zip(["x", "y", "z"]) {
            getter(api, &format!("{name}.{axis}"), 0, move |world, node| world.get(node, channel));
            api.quick(&format!("set {name}.{axis}"), move |node: NodeId, number: f64| {
                write(node, is_in_range(number), |world| world.set(node, channel, number))
            });
        }
    }
    api.quick("set scale", |node: NodeId, factor: f64| {
        write(node, is_in_range(factor), |world| world.set_vector(node, Transform::Scale, DVec3::splat(factor)))
    });
    getter(api, "visible", 0, World::is_visible);
    api.quick("set visible", |node: NodeId, visible: bool| write(node, true, |world| world.set_visible(node, visible)));
    getter(api, "color", 2, World::color);
    api.quick("set color", |node: NodeId, color: Color| {
        let color = showable(color).ok()?;
        write(node, true, |world| world.set_color(node, Some(color)))
    });
    let number = |world: &World, node| world.copy_number(node, None).unwrap_or((0, 1));
    getter(api, "index", 2, move |world, node| i64::from(number(world, node).0));
    getter(api, "copies", 2, move |world, node| i64::from(number(world, node).1));
    getter(api, "fraction", 2, move |world, node| super::properties::fraction(number(world, node)));
    api.quick("get exists", |node: NodeId| Some(read(node, |_| ()).is_some()));
    api.quick("get world_position", |node: NodeId| {
        read(node, |world| {
            super::nodes::record_matrices(world, node);
            world.world_position(node)
        })
    });
}
