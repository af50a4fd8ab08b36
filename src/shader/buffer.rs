//! What a buffer's shader may not do, since its cells must be the same in every window and picture.

use super::tokens::tokenize;
use crate::diagnostic::{Diagnostic, SourceText, closest};

pub fn check(file: &SourceText) -> Result<(), Diagnostic> {
    let tokens = tokenize(&file.text);
    if let Some(discard) = tokens.iter().find(|token| token.text == "discard") {
        let problem = Diagnostic::error("every cell of a buffer needs a value, so none can be discarded");
        return Err(problem.hint("to leave a cell as it is, `return in.value`").at(file, discard.range()));
    }
    for [owner, dot, field] in tokens.array_windows() {
        let hint = match field.text {
            _ if (owner.text, dot.text) != ("frame", ".") => continue,
            "resolution" => "for the buffer's own size, write `in.size`",
            name if name == "ambient" || name.starts_with("camera_") || name.starts_with("sun_") => {
                "declare a uniform, and have a script set it: `scene.buffers.NAME.uniforms.eye = scene.camera.position`"
            }
            _ => continue,
        };
        let problem = format!("a buffer belongs to no one picture, so it has no `frame.{}`", field.text);
        return Err(Diagnostic::error(problem).hint(hint).at(file, field.range()));
    }
    Ok(())
}

/// Warns of a function that nothing calls, and whose name is nearly that of one which the shader leaves out.
pub fn misspelt_entry(file: &SourceText, left_out: &str) -> Option<Diagnostic> {
    let tokens = tokenize(&file.text);
    let functions = tokens.array_windows().filter(|[before, _]| before.text == "fn").map(|[_, name]| name);
    let mut near = functions.filter(|name| closest(name.text, [left_out]).is_some());
    let name = near.find(|name| tokens.iter().filter(|token| token.text == name.text).count() == 1)?;
    let problem = Diagnostic::warning(format!("nothing calls `{}`", name.text));
    Some(problem.hint(format!("did you mean `{left_out}`?")).at(file, name.range()))
}
