//! Names that people bring from other languages and engines, with what to write here.

use crate::diagnostic::{Diagnostic, closest};
use crate::script::reference::Type;

pub fn variable(name: &str) -> Option<&'static str> {
    Some(match name {
        "Math" | "math" | "np" | "Mathf" => "the maths needs no prefix: write `sin(x)` and `PI`",
        "console" => "write `print(value)`",
        "True" | "False" | "TRUE" | "FALSE" => "write `true` or `false`",
        "None" | "undefined" | "NULL" => "nothing is written `()`",
        "self" => "a node's script calls its node `node`",
        "t" | "dt" | "time" | "delta" | "deltaTime" | "delta_time" => {
            "`fn tick(t, dt)` is given the time and the step: pass them on to other functions"
        }
        "mouse" | "keyboard" | "keys" => "the keyboard and the pointer are in `input`",
        "camera" => "write `scene.camera`",
        "pass" => "leave the braces empty",
        _ => return None,
    })
}

pub fn function(name: &str, receiver: Type) -> Option<&'static str> {
    Some(match name {
        "get" | "child" | "node" if receiver.is_handle() => "write `[\"name\"]` in place of the call",
        "set" if receiver == Type::Vector => "assign a new one: `= vec3(x, y, z)`",
        "destroy" | "delete" | "free" => "write `remove`",
        "radians" | "deg2rad" | "deg_to_rad" => "write `to_radians`",
        "degrees" | "rad2deg" | "rad_to_deg" => "write `to_degrees`",
        "float" => "write `to_float`",
        "str" | "String" | "toString" => "write `to_string`, or put the value in a string: `${value}` in backticks",
        "println" | "printf" | "echo" => "write `print(value)`",
        "rand" | "randint" | "randf" => "write `random()`",
        "Vector3" | "vector" | "vec3f" | "float3" => "write `vec3(x, y, z)`",
        "mod" | "fmod" => "write `a % b`, or `wrap(x, 0, b)` for a result that is never negative",
        "fract" | "frac" => "write `fraction`",
        "size" => "write `len()`",
        "forEach" | "enumerate" => "write `for (item, i) in items { .. }`",
        "includes" | "has_key" => "write `item in items`",
        "getObjectByName" | "get_node" | "getElementById" | "node" => "write `scene[\"name\"]`",
        _ => return None,
    })
}

/// The hint applies to a type that has the property that comes with it.
pub fn property(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match name {
        "length" | "size" | "count" => ("len", "write `len`"),
        "pos" | "translation" | "location" => ("position", "write `position`"),
        "rot" | "angle" | "euler" => ("rotation", "write `rotation`, which is in degrees"),
        "x" | "y" | "z" => ("position", "say of what, as in `position.x`"),
        "transform" => ("position", "write `position`, `rotation` or `scale`"),
        _ => return None,
    })
}

/// The problem with a function that nothing calls, in a script that has no `tick`.
pub fn meant_as_tick(name: &str) -> Option<Diagnostic> {
    const USUAL: [&str; 9] = ["update", "draw", "animate", "frame", "step", "main", "process", "on_tick", "on_update"];
    (USUAL.contains(&name.to_lowercase().trim_start_matches('_')) || closest(name, ["tick"]).is_some()).then(|| {
        Diagnostic::warning(format!("nothing calls `{name}`, and this script has no `tick`"))
            .hint("the function that runs 60 times a second is `fn tick(t, dt)`")
    })
}
