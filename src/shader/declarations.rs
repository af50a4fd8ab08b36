//! The WGSL for the uniforms and textures that a scene declares.

use std::fmt::Write;

use super::ProgramKey;
use crate::diagnostic::{Diagnostic, SourceText};
use crate::source::is_word_character;

pub const MAX_UNIFORMS: usize = 256;
/// With a material's own `texture` and the lighting's, this reaches the 16 textures that every device supports.
const MAX_TEXTURES: usize = 7;

/// Each uniform takes 16 bytes, in the key's order. Named textures follow the material's own.
pub fn declare(key: &ProgramKey) -> Result<SourceText, Diagnostic> {
    check_names("uniform", key.uniforms.iter().map(|(name, _)| name), MAX_UNIFORMS)?;
    check_names("texture", key.textures.iter(), MAX_TEXTURES)?;
    let mut text = String::from("struct SceneUniforms {\n");
    for (index, (name, floats)) in key.uniforms.iter().enumerate() {
        let kind = if *floats == 1 { "f32".to_owned() } else { format!("vec{floats}f") };
        writeln!(text, "    {name}: {kind},").unwrap();
        // GLSL has no `@align`, so the gaps are filled.
        (*floats..4).for_each(|gap| writeln!(text, "    _{index}_{gap}: f32,").unwrap());
    }
    if key.uniforms.is_empty() {
        text += "    structs_cannot_be_empty: f32,\n";
    }
    text += "}\n@group(1) @binding(1) var<uniform> material: SceneUniforms;\n";
    for (name, slot) in key.textures.iter().zip(1..) {
        let (texture, sampler) = (2 + 2 * slot, 3 + 2 * slot);
        let arguments = format!("{name}_texture, {name}_sampler, mapped_uv({slot}, uv.xyxy)");
        writeln!(
            text,
            "@group(1) @binding({texture}) var {name}_texture: texture_2d<f32>;\n\
             @group(1) @binding({sampler}) var {name}_sampler: sampler;\n\
             fn sample_{name}(uv: vec2f) -> vec4f {{ return textureSample({arguments}); }}\n\
             fn sample_{name}_level(uv: vec2f, level: f32) -> vec4f {{ return textureSampleLevel({arguments}, level); }}"
        )
        .unwrap();
    }
    Ok(SourceText::new("", &text))
}

/// The name and the text of each function that reads single cells of a named texture.
pub fn cell_readers(key: &ProgramKey) -> impl Iterator<Item = (String, String)> {
    key.textures.iter().zip(1..).flat_map(|(name, slot)| {
        let readers = [
            (format!("cell_{name}"), "at: vec2i", format!("cell_of_texture({name}_texture, {slot}, at)")),
            (format!("item_{name}"), "index: u32", format!("item_of_texture({name}_texture, index)")),
        ];
        readers.map(|(reader, parameter, call)| {
            let text = format!("fn {reader}({parameter}) -> vec4f {{ return {call}; }}\n");
            (reader, text)
        })
    })
}

fn check_names<'a>(
    kind: &str,
    mut names: impl ExactSizeIterator<Item = &'a String>,
    most: usize,
) -> Result<(), Diagnostic> {
    if names.len() > most {
        let problem = Diagnostic::error(format!("this shader is given {} {kind}s", names.len()));
        return Err(problem.hint(format!("the limit is {most}")));
    }
    match names.find(|name| !name.starts_with(char::is_alphabetic) || !name.chars().all(is_word_character)) {
        Some(name) => Err(Diagnostic::error(format!("{name:?} cannot be the name of a {kind}"))
            .hint("use letters, digits and `_`, starting with a letter")),
        None => Ok(()),
    }
}
