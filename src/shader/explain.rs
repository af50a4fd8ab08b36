//! Has naga check an assembly, and turns what it finds into a diagnostic in the author's file.

use std::error::Error;
use std::ops::Range;

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::assemble::OWN_SUFFIX;
use super::builtins::LIBRARY;
use super::tokens::{declared_names, is_word_character, tokenize};
use super::{Assembly, Builtins, Features, Program, Role, runaway};
use crate::diagnostic::{Diagnostic, closest, suggestion};

/// Names from GLSL, HLSL and Shadertoy, and what takes their place.
const FOREIGN_NAMES: &[(&str, &str)] = &[
    ("float", "f32"),
    ("int", "i32"),
    ("float2", "vec2f"),
    ("float3", "vec3f"),
    ("float4", "vec4f"),
    ("mat2", "mat2x2f"),
    ("mat3", "mat3x3f"),
    ("mat4", "mat4x4f"),
    ("mod", "a % b"),
    ("lerp", "mix"),
    ("frac", "fract"),
    ("dFdx", "dpdx"),
    ("dFdy", "dpdy"),
    ("texture", "sample_NAME(uv)"),
    ("time", "frame.time"),
    ("iTime", "frame.time"),
    ("iResolution", "frame.resolution"),
    ("gl_FragCoord", "in.pixel"),
];

/// WGSL's own functions and types that shaders often name.
const WGSL_NAMES: &str = "abs acos all any asin atan atan2 ceil clamp cos cross degrees distance dot dpdx dpdy exp exp2 \
    floor fract fwidth inverseSqrt length log log2 max min mix normalize pow radians reflect refract round saturate \
    select sign sin smoothstep sqrt step tan tanh textureDimensions textureLoad textureSample transpose trunc \
    f32 i32 u32 vec2f vec3f vec4f mat2x2f mat3x3f mat4x4f";

/// What naga said, and the ranges of the assembly that it is about, the most telling first.
struct Finding {
    problem: Diagnostic,
    ranges: Vec<Range<usize>>,
}

impl Assembly {
    /// `program` is the one that it was assembled with.
    pub fn validate(&self, program: Option<&Program>) -> Result<(), Diagnostic> {
        let Err(Finding { mut problem, ranges }) = self.check() else { return Ok(()) };
        problem.message = problem.message.replace(OWN_SUFFIX, "");
        let in_user_text = ranges.iter().find(|range| range.start < self.user_bytes);
        let range = in_user_text.or(ranges.first());
        if let Some(range) = range {
            problem.hint = self.hint(&problem.message, range, program).or(problem.hint);
        }
        Err(match (program, range.and_then(|range| self.origin(range))) {
            (Some(program), _) if in_user_text.is_none() => blame_entry(program, problem),
            (Some(program), Some((source, _))) if *source == program.declarations => {
                problem.hint("give this uniform or texture another name")
            }
            (_, Some((source, range))) => problem.at(source, first_line(&source.text, range)),
            (_, None) => problem,
        })
    }

    fn check(&self) -> Result<(), Finding> {
        let module = naga::front::wgsl::parse_str(&self.text).map_err(|error| {
            let labels = error.labels().map(|(_, label)| label).filter(|label| !error.message().contains(label));
            let hint = error.notes().chain(labels).last().map(str::to_owned);
            let ranges = error.labels().filter_map(|(span, _)| span.to_range()).collect();
            Finding { problem: Diagnostic { hint, ..Diagnostic::error(error.message()) }, ranges }
        })?;
        Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).map_err(|error| {
            let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&error| error.source());
            let message = causes.last().map(|cause| in_plain_words(&cause.to_string(), &module));
            let mut ranges: Vec<_> = error.spans().filter_map(|(span, _)| span.to_range()).collect();
            ranges.reverse();
            Finding { problem: Diagnostic::error(message.unwrap_or_default()), ranges }
        })?;
        match runaway::find(&module) {
            Some((span, problem)) => Err(Finding { problem, ranges: span.to_range().into_iter().collect() }),
            None => Ok(()),
        }
    }

    fn hint(&self, message: &str, range: &Range<usize>, program: Option<&Program>) -> Option<String> {
        let word = self.text.get(range.clone())?;
        let before = self.text[..range.start].trim_end();
        let word_before = before.trim_end_matches('.').rsplit(|c| !is_word_character(c)).next().unwrap_or("");
        let foreign = |word: &str| FOREIGN_NAMES.iter().find(|(foreign, _)| *foreign == word);
        if message.contains("field accessor") {
            return self.field_hint(word_before, word, program?);
        }
        if let Some((foreign, ours)) = foreign(word).filter(|_| !message.contains("expected")) {
            return Some(format!("here, `{foreign}` is written `{ours}`"));
        }
        if message.starts_with("no definition in scope") {
            return self.name_hint(word, program);
        }
        let is_type = |word: &str| ["float", "int", "void", "vec2", "vec3", "vec4"].contains(&word);
        if message.contains("expected") && (is_type(word) || is_type(word_before)) {
            return Some("types follow names in WGSL: `let x: f32 = 1.0;`, `fn f(x: f32) -> f32`".into());
        }
        let hints = [
            ("expected `;`", "a `;` is missing before this"),
            ("left-hand side of assignment", "declare it with `var`, and assign a vector whole or one part at a time"),
            ("cannot be applied", "convert one side, as in `f32(i)` or `vec3f(x)`, so that the types agree"),
            ("`return`", "return the type after `->` on every path, as in `vec4f(rgb, 1.0)`"),
        ];
        hints.iter().find(|(clue, _)| message.contains(clue)).map(|(_, hint)| (*hint).to_owned())
    }

    fn name_hint(&self, name: &str, program: Option<&Program>) -> Option<String> {
        let builtins = Builtins::default();
        let library = LIBRARY.iter().find(|file| {
            let text = builtins.file(file).map_or("", |file| &file.text);
            declared_names(&tokenize(text)).iter().any(|declared| declared.text == name)
        });
        if let Some(library) = library {
            return Some(format!("add `#include \"{library}\"` at the top"));
        }
        if let Some(program) = program {
            if program.key.uniforms.iter().any(|(uniform, _)| uniform == name) {
                return Some(format!("write `material.{name}`"));
            }
            if program.key.textures.iter().any(|texture| texture == name) {
                return Some(format!("write `sample_{name}(uv)`"));
            }
            if matches!(name, "Fragment" | "Vertex") && program.key.role != Role::Material {
                return Some("a sky or a pass is given a `Pixel`: `fn shade(in: Pixel) -> vec4f`".into());
            }
        }
        let tokens = tokenize(&self.text);
        let locals = tokens.windows(2).filter(|pair| matches!(pair[0].text, "let" | "var")).map(|pair| pair[1]);
        let own_locals = locals.filter(|local| program.is_none() || local.start < self.user_bytes);
        let declared = own_locals.chain(declared_names(&tokens)).map(|token| token.text);
        let known = WGSL_NAMES.split(' ').chain(declared).chain(["in", "base"]).filter(|known| *known != name);
        closest(name, known).map(|meant| format!("did you mean `{}`?", meant.trim_end_matches(OWN_SUFFIX)))
    }

    fn field_hint(&self, owner: &str, field: &str, program: &Program) -> Option<String> {
        let tokens = tokenize(&self.text);
        let fields_of = |name: &str| -> Vec<&str> {
            let start = tokens.windows(2).position(|pair| pair[0].text == "struct" && pair[1].text == name);
            let body = tokens[start.unwrap_or(tokens.len())..].windows(2).take_while(|pair| pair[0].text != "}");
            body.filter(|pair| pair[1].text == ":").map(|pair| pair[0].text).collect()
        };
        match owner {
            "material" => {
                let names = program.key.uniforms.iter().map(|(name, _)| name);
                let declare = format!("declare it in the scene: `uniforms: {{\"{field}\": 1}}`");
                Some(closest(field, names).map_or(declare, |meant| format!("did you mean `{meant}`?")))
            }
            "frame" => suggestion(field, fields_of("Frame")),
            "in" => suggestion(field, [fields_of("Fragment"), fields_of("Pixel")].concat()),
            _ => closest(field, ["Surface", "Vertex", "Fragment", "Pixel"].into_iter().flat_map(fields_of))
                .map(|meant| format!("did you mean `{meant}`?")),
        }
    }
}

/// The built-in text is sound, so a problem in it comes from how it calls the user's functions.
fn blame_entry(program: &Program, problem: Diagnostic) -> Diagnostic {
    let definitions = || program.definitions.iter();
    if let Some(wrong) = definitions().find(|definition| !definition.is_spelt_right) {
        let (name, signature) = (wrong.entry.name, wrong.entry.signature);
        let problem = Diagnostic::error(format!("`{name}` has the wrong parameters or result"));
        return wrong.point(problem.hint(format!("write `fn {name}{signature}`")));
    }
    match definitions().find(|definition| definition.entry.feature == Features::DISPLACE) {
        Some(displace) if problem.message.contains("forbidden at this stage") => displace.point(
            Diagnostic::error("`displace` runs before there are pixels, so it cannot discard or take derivatives")
                .hint("read textures with `sample_NAME_level(uv, 0)`"),
        ),
        _ => program.point(problem),
    }
}

fn first_line(text: &str, range: Range<usize>) -> Range<usize> {
    let length = text.get(range.clone()).and_then(|part| part.lines().next()).map_or(0, str::len);
    range.start..range.start + length
}

/// The validator names things by their place in its tables. Authors know them by their types.
fn in_plain_words(message: &str, module: &naga::Module) -> String {
    use naga::common::wgsl::TypeContext;
    let context = module.to_ctx();
    let types = module.types.iter().map(|(handle, ty)| (format!("{:?}", ty.inner), context.type_to_string(handle)));
    let mut types: Vec<_> = types.filter(|(debug, _)| message.contains(debug)).collect();
    types.sort_by_key(|(debug, _)| std::cmp::Reverse(debug.len()));
    let message = types.iter().fold(message.to_owned(), |message, (debug, name)| message.replace(debug, name));

    if let Some((operation, operands)) = message.split_once(" can't work with ") {
        let types = operands.split("(of type ").skip(1).filter_map(|rest| rest.split(')').next());
        let types: Vec<_> = types.map(|name| format!("`{name}`")).collect();
        let operation = operation.trim_start_matches("Operation ").to_lowercase();
        let operands = if types.is_empty() { "this".to_owned() } else { types.join(" and ") };
        return format!("the operation `{operation}` cannot be applied to {operands}");
    }
    if message.starts_with("The `return` expression") {
        return "this function does not `return` the type that it declares".into();
    }
    let is_handle = |word: &&str| word.trim_start_matches("Some(").starts_with('[');
    let mut plain = message.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ");
    if let Some(first) = plain.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    plain
}
