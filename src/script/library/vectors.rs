//! Making vectors, reaching their components, and geometry.

use std::any::TypeId;

use glam::{DQuat, DVec3};
use rhai::{Array, Dynamic};

use super::each::common_rows;
use super::{Each, Outcome, Topic, Value, Vec3, Vectors, fail_with, number, vector};

pub fn register(api: &mut Topic) {
    api.heading("Vectors");
    register_constructors(api);
    register_components(api);
    register_measures(api);
    register_directions(api);
}

fn register_constructors(api: &mut Topic) {
    api.formula("vec3(x, y, z) -> vec3", "A vector, or a column of them if any part is a column.", |[x, y, z]| {
        Ok(Value::Vectors([x.floats()?, y.floats()?, z.floats()?]))
    });
    api.formula("vec3(all) -> vec3", "The same number on every axis, or an array of three as a vector.", |[all]| {
        if matches!(all, Value::Vectors(_)) {
            return Ok(all);
        }
        let all = all.floats()?;
        Ok(Value::Vectors([all.clone(), all.clone(), all]))
    });
    api.function("vec3(all) -> vec3", "", |items: Array| vector(&items.into()).map(Vec3::from));
    api.function("vec3() -> vec3", "The zero vector.", || Vec3::from(DVec3::ZERO));
}

fn register_components(api: &mut Topic) {
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let getter = |receiver| format!("get {name}(vector: {receiver}) -> number");
        let setter = |receiver| format!("set {name}(vector: {receiver}, value: number)");
        let description = format!("The component along {}.", name.to_uppercase());
        api.function(&getter("vec3"), &description, move |vector: &mut Vec3| vector.value[axis]);
        api.mutator(&setter("vec3"), "", move |vector: &mut Vec3, value: Dynamic| set_component(vector, axis, &value));
        api.function(&getter("Vectors"), "", move |vectors: &mut Vectors| vectors.axes[axis].clone());
        api.mutator(&setter("Vectors"), "", move |vectors: &mut Vectors, value: Dynamic| -> Outcome<()> {
            vectors.axes[axis] = Value::read(value)?.floats()?.into_column(vectors.axes[axis].len())?;
            vectors.assigned[axis] = true;
            Ok(())
        });
    }
    let description = "Component 0, 1 or 2.";
    api.function("get [](vector: vec3, axis: int) -> number", description, |vector: Vec3, axis: i64| {
        checked_axis(axis).map(|axis| vector.value[axis])
    });
    api.mutator(
        "set [](vector: vec3, axis: int, value: number)",
        "",
        |vector: &mut Vec3, axis: i64, value: Dynamic| set_component(vector, checked_axis(axis)?, &value),
    );
}

fn set_component(vector: &mut Vec3, axis: usize, value: &Dynamic) -> Outcome<()> {
    vector.value[axis] = number(value)?;
    vector.assigned[axis] = true;
    Ok(())
}

fn checked_axis(axis: i64) -> Outcome<usize> {
    let known = usize::try_from(axis).ok().filter(|&axis| axis < 3);
    known.ok_or_else(|| fail_with(format!("a vec3 has no component {axis}"), "they are numbered 0, 1 and 2"))
}

fn register_measures(api: &mut Topic) {
    let length = |[vector]: [Value; 1]| vector.points()?.map(DVec3::length).map(Value::Floats);
    api.formula("length(vector) -> number", "How long a vector is.", length);
    api.formula_on([TypeId::of::<Vec3>()], "get length(vector: vec3) -> number", "", length);
    api.formula_on([TypeId::of::<Vectors>()], "get length(vector: Vectors) -> number", "", length);
    api.formula("distance(a, b) -> number", "How far apart two points are.", |pair| measure(pair, DVec3::distance));
    api.formula("dot(a, b) -> number", "The dot product.", |pair| measure(pair, DVec3::dot));
    api.formula("angle_between(a, b) -> number", "The degrees between two directions, from 0 to 180.", |pair| {
        measure(pair, |a, b| a.cross(b).length().atan2(a.dot(b)).to_degrees())
    });
}

fn register_directions(api: &mut Topic) {
    api.formula("normalize(vector) -> vec3", "The same direction at length 1. Zero stays zero.", |[vector]| {
        Value::from_points(vector.points()?.map(DVec3::normalize_or_zero)?)
    });
    api.formula("limit(vector, longest) -> vec3", "The vector, shortened if it is too long.", |[vector, longest]| {
        Value::from_points(vector.points()?.zip(&longest.floats()?, limit)?)
    });
    api.formula("cross(a, b) -> vec3", "The cross product, at right angles to both.", |[a, b]| {
        Value::from_points(a.points()?.zip(&b.points()?, DVec3::cross)?)
    });
    api.formula("reflect(vector, normal) -> vec3", "The vector after a bounce off a surface.", |[vector, normal]| {
        let bounce = |vector: DVec3, normal: DVec3| {
            let normal = normal.normalize_or_zero();
            vector - 2.0 * vector.dot(normal) * normal
        };
        Value::from_points(vector.points()?.zip(&normal.points()?, bounce)?)
    });
    let description = "The vector turned about an axis, anticlockwise when the axis points at you.";
    api.formula("rotated(vector, axis, degrees) -> vec3", description, |inputs| {
        with_amount(inputs, |vector, axis, degrees| {
            axis.try_normalize().map_or(vector, |axis| DQuat::from_axis_angle(axis, degrees.to_radians()) * vector)
        })
    });
    let description = "The `rotation` that points a node's -Z along a direction, with Y up.";
    api.formula("heading(direction) -> vec3", description, |[direction]| {
        Value::from_points(direction.points()?.map(|DVec3 { x, y, z }| {
            DVec3::new(y.atan2(x.hypot(z)).to_degrees(), (0.0 - x).atan2(0.0 - z).to_degrees(), 0.0)
        })?)
    });
}

pub fn move_toward(inputs: [Value; 3]) -> Outcome<Value> {
    with_amount(inputs, |current, target, distance| {
        if current.distance(target) <= distance { target } else { current + limit(target - current, distance) }
    })
}

fn limit(vector: DVec3, longest: f64) -> DVec3 {
    if vector.length() > longest { vector.normalize_or_zero() * longest.max(0.0) } else { vector }
}

fn measure([a, b]: [Value; 2], function: fn(DVec3, DVec3) -> f64) -> Outcome<Value> {
    a.points()?.zip(&b.points()?, function).map(Value::Floats)
}

fn with_amount([a, b, amount]: [Value; 3], function: fn(DVec3, DVec3, f64) -> DVec3) -> Outcome<Value> {
    let (a, b, amount) = (a.points()?, b.points()?, amount.floats()?);
    let rows = common_rows([a.rows(), b.rows(), amount.rows()])?;
    Value::from_points(Each::tabulate(rows, |row| function(a.at(row), b.at(row), amount.at(row)))?)
}
