//! Reading and writing position, rotation and scale.

use glam::DVec3;

use super::nodes::{Nodes, expect_rows};
use crate::format::MAX_MAGNITUDE;
use crate::script::library::{self, Column, Each, Outcome, Source, Operand, Vec3, Vectors, fail_with, work};
use crate::script::{budget, session};
use crate::world::{self, Channel, Group, NodeId, Transform};

/// Whether the scene can hold a number. False for NaN.
#[inline]
pub fn is_in_range(number: f64) -> bool {
    number.abs() <= MAX_MAGNITUDE
}

#[inline]
pub fn in_range(number: f64, what: &str) -> Outcome<f64> {
    match number {
        _ if is_in_range(number) => Ok(number),
        _ if number.is_nan() => Err(fail_with(
            format!("{what} would be NaN, which is not a number"),
            "NaN comes from `0.0 / 0`, or from `sqrt`, `ln`, `asin` or `acos` outside their range",
        )),
        _ => Err(fail_with(
            format!("{what} would be {number:e}, past the limit of {MAX_MAGNITUDE:e}"),
            "look for a division by zero, or a value that keeps growing",
        )),
    }
}

/// An argument that must be a vector which the scene can hold.
pub fn point(value: &Value, what: &str) -> Outcome<DVec3> {
    let vector = library::vector(value)?;
    vector.to_array().into_iter().try_for_each(|number| in_range(number, what).map(drop)).map(|()| vector)
}

const NAMES: [[&str; 3]; 3] = [
    ["`position.x`", "`position.y`", "`position.z`"],
    ["`rotation.x`", "`rotation.y`", "`rotation.z`"],
    ["`scale.x`", "`scale.y`", "`scale.z`"],
];

/// One channel of a group as it was when a script read it. Only the axes that are used are ever copied.
struct Snapshot {
    values: world::Column<f64>,
    group: Group,
}

impl Source<f64> for Snapshot {
    fn read(&self, out: &mut Vec<f64>) {
        self.values.gather(self.group.slots(), out);
    }
}

pub fn read(nodes: &Nodes, transform: Transform) -> Outcome<Value> {
    Ok(session::read(|world| match nodes {
        Nodes::One(node) => Value::from(world.vector(*node, transform)),
        Nodes::Many(group) => {
            let snapshot = |channel| Snapshot { values: world.column(channel).clone(), group: group.clone() };
            let axes = transform.channels().map(|channel| Column::lazy(group.len(), snapshot(channel)));
            Value::from(Vectors { axes, assigned: [false; 3] })
        }
    }))
}

/// Rhai turns `node.position.y = 1` into a write of the whole vector. The other axes must not count
/// as written, or a save that takes the line away would put them back too.
pub fn write(nodes: &Nodes, transform: Transform, value: Value) -> Outcome<()> {
    let assigned = value.read_lock::<Vec3>().map(|vector| vector.assigned);
    let assigned = assigned.or_else(|| value.read_lock::<Vectors>().map(|vectors| vectors.assigned));
    let meant = assigned.filter(|assigned| assigned.contains(&true)).unwrap_or([true; 3]);
    match nodes {
        Nodes::One(node) => write_node(*node, transform, &value, meant),
        Nodes::Many(group) => write_group(group, transform, value, meant),
    }
}

fn write_node(node: NodeId, transform: Transform, value: &Value, meant: [bool; 3]) -> Outcome<()> {
    let is_uniform = transform == Transform::Scale && (value.is_float() || value.is_int());
    let vector = if is_uniform { DVec3::splat(library::number(value)?) } else { library::vector(value)? };
    for (axis, name) in NAMES[transform as usize].into_iter().enumerate() {
        in_range(vector[axis], name)?;
    }
    for (axis, channel) in transform.channels().into_iter().enumerate() {
        if meant[axis] || session::read(|world| world.get(node, channel)) != vector[axis] {
            session::with(|session| session.set(node, channel, vector[axis]));
        }
    }
    Ok(())
}

fn write_group(group: &Group, transform: Transform, value: Value, meant: [bool; 3]) -> Outcome<()> {
    let single = value.is_array().then(|| library::vector(&value).ok()).flatten();
    let value =
        single.map_or_else(|| Operand::read(value), |vector| Ok(Operand::Vectors(vector.to_array().map(Each::One))))?;
    expect_rows(value.rows(), group.len())?;
    if group.is_empty() {
        return Ok(());
    }
    let axes = if transform == Transform::Scale && value.is_number() {
        let factor = value.floats()?;
        [factor.clone(), factor.clone(), factor]
    } else {
        value.axes()?
    };
    let mut changes = Vec::with_capacity(3);
    for ((axis, channel), values) in transform.channels().into_iter().enumerate().zip(axes) {
        let column = values.into_column(group.len())?;
        if meant[axis] || !is_as_read(&column, group, channel) {
            budget::charge_rows(group.len(), Pace::Vectorised)?;
            check_rows(column.values(), group, NAMES[transform as usize][axis])?;
            changes.push((channel, column));
        }
    }
    for (channel, column) in changes {
        let group = group.clone();
        session::write(group.len(), move |world| world.set_all(&group, channel, column.values()));
    }
    Ok(())
}

/// Whether a column is this channel of this group, and neither has been written since it was read.
fn is_as_read(column: &Column<f64>, group: &Group, channel: Channel) -> bool {
    column.source::<Snapshot>().is_some_and(|snapshot| {
        snapshot.group == *group && session::read(|world| world.column(channel).is_same(&snapshot.values))
    })
}

fn check_rows(values: &[f64], group: &Group, name: &str) -> Outcome<()> {
    if library::all_within(values, MAX_MAGNITUDE) {
        return Ok(());
    }
    let row = values.iter().position(|&number| !is_in_range(number)).unwrap_or(0);
    let path = session::read(|world| world.path(group.nodes()[row]));
    in_range(values[row], &format!("{name} of `{path}`")).map(drop)
}
