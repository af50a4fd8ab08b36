//! Turning and moving nodes, and converting between their spaces and the world's.

use glam::DVec3;

use super::fields::Fields;
use super::handles::node_of;
use super::nodes::Nodes;
use super::properties::VECTOR;
use super::transform::{self, in_range, point};
use super::{Receiver, method_of_both, text};
use crate::format::Shape;
use crate::geometry::Terrain;
use crate::plan::quaternion;
use crate::script::failure::{Failure, Outcome, fail_with};
use crate::script::library::{self, Column, Each, Operand};
use crate::script::registry::Registry;
use crate::script::value::{Tag, Value};
use crate::script::{budget, session};
use crate::world::{NodeId, Part, Transform, World};

const NOTHING: [&str; 2] = ["()"; 2];

pub fn register(api: &mut Registry) {
    let description = "Turns it about one of its own axes.";
    method_of_both(api, "rotate(axis: vec3, degrees: number)", NOTHING, description, |nodes, arguments| {
        nodes.charge_for_matrices()?;
        nodes.for_each(arguments, |node, [axis, degrees]| {
            let (axis, degrees) = (point(&axis, "the axis")?, in_range(library::number(&degrees)?, "the angle")?);
            session::try_write(|world| world.rotate(node, axis, degrees))
        })
    });
    let description = "Turns its -Z towards a world point or another node, keeping Y up.";
    method_of_both(api, "look_at(target)", NOTHING, description, |nodes, arguments| {
        nodes.charge_for_matrices()?;
        nodes.for_each(arguments, |node, [target]| {
            let target = place(&target)?;
            session::write(|world| world.look_at(node, target));
            Ok(())
        })
    });
    let description = "Moves it along its own axes: `vec3(0, 0, -1)` is one step forward.";
    method_of_both(api, "move_by(offset: vec3)", NOTHING, description, |nodes, arguments| {
        nodes.for_each(arguments, |node, [offset]| {
            budget::record(20);
            let pose = session::read(|world| world.pose(node));
            let position = pose.position + quaternion(pose.rotation) * library::vector(&offset)?;
            transform::write(&Nodes::One(node), Transform::Position, Value::from(position))
        })
    });
    let description = "Sets `position` as a jump: pictures between ticks do not blend, and its trail starts again.";
    method_of_both(api, "teleport(position: vec3)", NOTHING, description, |nodes, arguments| {
        nodes.for_each(arguments, |node, [position]| {
            budget::record(20);
            let position = point(&position, "`position`")?;
            session::write(|world| world.teleport(node, position));
            Ok(())
        })
    });
    method_of_both(
        api,
        "play(clip: string)",
        NOTHING,
        "Plays one of its model's clips from the start.",
        |nodes, arguments| nodes.for_each(arguments, |node, [clip]| play(node, text(clip, "a clip's name")?.into())),
    );
    register_queries(api);
}

fn register_queries(api: &mut Registry) {
    method_of_both(
        api,
        "to_world(point: vec3)",
        VECTOR,
        "Where a point of its own space is in the world.",
        |nodes, point| {
            convert(nodes, point, |world, node, point| Some(world.world_from_children(node).transform_point3(point)))
        },
    );
    method_of_both(api, "to_local(point: vec3)", VECTOR, "Where a world point is in its own space.", |nodes, point| {
        convert(nodes, point, |world, node, point| {
            Some(world.world_from_children(node).inverse())
                .filter(|inverse| inverse.is_finite())
                .map(|inverse| inverse.transform_point3(point))
        })
    });
    let description = "How far it is in the world from a point or another node.";
    method_of_both(api, "distance_to(target)", ["number", "Numbers"], description, |nodes, arguments| {
        nodes.charge_for_matrices()?;
        nodes.each(arguments, |node, [target]| {
            Ok(place(&target)?.distance(session::read(|world| world.world_position(node))).into())
        })
    });
    let description = "The position in the overlay at which the camera shows a world point or a node.";
    Receiver::SCENE.method(api, "to_screen(target) -> vec3", description, |_, [target]| {
        budget::charge(300)?;
        let point = place(&target)?;
        Ok(session::read(|world| world.to_screen(point)).into())
    });
    let description = "The height of its `HeightField` at a place, in the space of its children. It takes columns too.";
    Receiver::NODE.method(api, "height_at(x, z) -> value", description, |node, [x, z]| {
        let heights = heights(node_of(node)?, Operand::read(x)?.floats()?, Operand::read(z)?.floats()?)?;
        Operand::Floats(heights).into_value()
    });
}

fn heights(node: NodeId, x: Each<f64>, z: Each<f64>) -> Outcome<Each<f64>> {
    const STEPS_PER_HEIGHT: usize = 60;
    let rows = x.rows().or(z.rows());
    z.expect_len(rows.unwrap_or(1))?;
    budget::charge(200 + STEPS_PER_HEIGHT * rows.unwrap_or(1))?;
    x.values().iter().chain(z.values()).try_for_each(|&number| in_range(number, "the place").map(drop))?;
    let drawing = session::read(|world| world.content(node).drawing.clone());
    let Some(Shape::HeightField(field)) = drawing.as_ref().and_then(|drawing| drawing.shape.as_deref()) else {
        return Err(fail_with("this node has no heights", "give it `shape: HeightField(..)` in the scene"));
    };
    let terrain = Terrain::new(field).map_err(|error| Box::<Failure>::from(error.problem))?;
    let at = |row| f64::from(terrain.height_at(x.at(row) as f32, z.at(row) as f32));
    Ok(rows.map_or_else(|| Each::One(at(0)), |len| Each::Many(Column::collect((0..len).map(at)))))
}

/// A world point, or where a node is.
fn place(target: &Value) -> Outcome<DVec3> {
    if target.is(Tag::Node) {
        node_of(target).map(|node| session::read(|world| world.world_position(node)))
    } else {
        point(target, "the target")
    }
}

fn convert(nodes: &Nodes, point: [Value; 1], map: fn(&World, NodeId, DVec3) -> Option<DVec3>) -> Outcome<Value> {
    nodes.charge_for_matrices()?;
    nodes.each(point, |node, [point]| {
        let point = library::vector(&point)?;
        let flat = || fail_with("a node with a scale of 0 has no space of its own", "hide it with `visible = false`");
        session::read(|world| map(world, node, point)).map(Value::from).ok_or_else(flat)
    })
}

fn play(node: NodeId, clip: Value) -> Outcome<()> {
    let field = |name| Fields::of_nodes(&Nodes::One(node), Part::Animation, &[name]);
    let (speed, now) = (library::number(&field("speed").read()?)?, session::with(|session| session.exchange.time));
    field("clip").write(&clip)?;
    field("time").write(&(0.0 - speed * now).into())
}
