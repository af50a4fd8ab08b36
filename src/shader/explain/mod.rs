//! Has naga check an assembly, and turns what it finds into a diagnostic in the author's file.

mod conversion;
mod expressions;
mod habits;
mod probe;
mod statements;

use std::error::Error;
use std::ops::Range;

use naga::front::wgsl::ParseError;
use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{Module, WithSpan};

use super::assemble::OWN_SUFFIX;
use super::builtins::LIBRARY;
use super::expression::whole_tokens;
use super::loops::{self, Additions};
use super::tokens::{declared_names, tokenize};
use super::{Assembly, Builtins, Features, Program, Role, declarations, size};
use crate::diagnostic::{Diagnostic, closest};
use probe::Probe;

/// WGSL's own functions and types that shaders often name.
const WGSL_NAMES: &str = "abs acos all any asin atan atan2 ceil clamp cos cross degrees distance dot dpdx dpdy exp exp2 \
    floor fract fwidth inverseSqrt length log log2 max min mix normalize pow radians reflect refract round saturate \
    select sign sin smoothstep sqrt step tan tanh textureDimensions textureLoad textureSample transpose trunc \
    f32 i32 u32 vec2f vec3f vec4f mat2x2f mat3x3f mat4x4f";

/// naga's error, from reading a text or from validating it.
enum Refusal {
    Unread(ParseError),
    Invalid(Box<WithSpan<ValidationError>>),
}

/// A problem, and the ranges of the assembly that it is about, the most telling first.
struct Finding {
    problem: Diagnostic,
    ranges: Vec<Range<usize>>,
}

fn translate(text: &str) -> Result<(Module, ModuleInfo), Refusal> {
    let module = naga::front::wgsl::parse_str(text).map_err(Refusal::Unread)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    Ok((module, info.map_err(|error| Refusal::Invalid(error.into()))?))
}

impl Assembly {
    /// `program` is the one that it was assembled with.
    pub fn validate(&self, program: Option<&Program>) -> Result<(), Diagnostic> {
        self.examine(program).map(drop)
    }

    /// The warnings of a valid assembly, and the code that watches its loops.
    pub(super) fn examine(&self, program: Option<&Program>) -> Result<(Vec<Diagnostic>, Additions), Diagnostic> {
        let place = |(span, problem): loops::Finding| {
            self.place(Finding { problem, ranges: Vec::from_iter(span.to_range()) }, program)
        };
        let (module, info) =
            translate(&self.text).map_err(|refusal| self.place(self.explain(&refusal, program), program))?;
        size::find(&module).map_or(Ok(()), Err).map_err(place)?;
        let (warnings, additions) = loops::examine(&module, &info, &self.text, self.user_bytes).map_err(place)?;
        Ok((warnings.into_iter().map(place).collect(), additions))
    }

    fn place(&self, Finding { mut problem, ranges }: Finding, program: Option<&Program>) -> Diagnostic {
        problem.message = problem.message.replace(OWN_SUFFIX, "");
        problem.hint = problem.hint.map(|hint| hint.replace(OWN_SUFFIX, ""));
        let in_user_text = ranges.iter().find(|range| range.start < self.user_bytes);
        match (program, in_user_text.or(ranges.first()).and_then(|range| self.origin(range))) {
            (Some(program), _) if in_user_text.is_none() => blame_entry(program, problem),
            (Some(program), Some((source, _))) if *source == program.declarations => {
                problem.hint("give this uniform or texture another name")
            }
            (_, Some((source, range))) => problem.at(source, first_line(&source.text, range)),
            (_, None) => problem,
        }
    }

    fn explain(&self, refusal: &Refusal, program: Option<&Program>) -> Finding {
        let finding = refusal.finding();
        let found = (!is_about_words(&finding.problem.message)).then(|| Probe::find(self)).flatten();
        let Some((mut probe, refusal)) = found else {
            let start =
                finding.ranges.first().filter(|_| !is_about_words(&finding.problem.message)).map(|range| range.start);
            return match start.and_then(|start| Probe::at_declaration(self, start)?.explain()) {
                Some((range, problem)) => Finding { problem, ranges: vec![range] },
                None => self.with_hint(finding, program),
            };
        };
        let mut finding = refusal.finding();
        let message = &finding.problem.message;
        let is_clear = is_about_words(message) || message.starts_with("wrong number of arguments");
        if !is_clear && let Some((range, problem)) = probe.explain() {
            return Finding { problem, ranges: vec![range] };
        }
        let statement = super::expression::range_of(&probe.statement);
        let is_switch_end = finding.problem.message.contains("`switch`");
        finding.ranges.retain(|range| statement.contains(&range.start) || is_switch_end);
        finding.ranges.push(statement);
        self.with_hint(finding, program)
    }

    fn with_hint(&self, mut finding: Finding, program: Option<&Program>) -> Finding {
        let range = finding.ranges.iter().find(|range| range.start < self.user_bytes).or(finding.ranges.first());
        let hint = range.and_then(|range| self.hint(&finding.problem.message, range, program));
        finding.problem.hint = hint.or(finding.problem.hint);
        finding
    }

    fn hint(&self, message: &str, range: &Range<usize>, program: Option<&Program>) -> Option<String> {
        let word = self.text.get(range.clone())?;
        if message.starts_with("no definition in scope") {
            let is_uniform = program.is_some_and(|program| program.key.uniforms.iter().any(|(name, _)| name == word));
            return habits::name(word).filter(|_| !is_uniform).or_else(|| self.name_hint(word, program));
        }
        if message.starts_with("expected") {
            let tokens = whole_tokens(&self.text, 0..self.text.len());
            return habits::syntax(message, &tokens, tokens.partition_point(|token| token.range().end <= range.start));
        }
        let hints = [
            ("reserved keyword", format!("pick another name, such as `my_{word}`")),
            ("redefinition", "rename one of them, or assign to a `var` with no second `var`".to_owned()),
            ("needs a template argument", format!("say what it holds, as in `{word}<f32>`")),
            ("is recursive", "WGSL has no recursion: use a loop".to_owned()),
            ("is cyclic", "WGSL has no recursion: use a loop".to_owned()),
            ("missing a `default`", "add `default: {}`".to_owned()),
            ("address space", "for a variable outside a function, write `var<private>`".to_owned()),
        ];
        hints.into_iter().find(|(clue, _)| message.contains(clue)).map(|(_, hint)| hint)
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
            if matches!(name, "Fragment" | "Vertex") && program.key.role == Role::Buffer {
                return Some("a buffer is given a `Cell`: `fn advance(in: Cell) -> vec4f`".into());
            }
            if name == "Cell" {
                return Some(
                    "only a shader in the scene's `buffers` has cells: put shared code in a third file".into(),
                );
            }
            if matches!(name, "Fragment" | "Vertex") && program.key.role != Role::Material {
                return Some("a sky or a pass is given a `Pixel`: `fn shade(in: Pixel) -> vec4f`".into());
            }
        }
        let tokens = tokenize(&self.text);
        let locals = tokens.windows(2).filter(|pair| matches!(pair[0].text, "let" | "var")).map(|pair| pair[1]);
        let own_locals = locals.filter(|local| program.is_none() || local.start < self.user_bytes);
        let declared = own_locals.chain(declared_names(&tokens)).map(|token| token.text);
        let readers = Vec::from_iter(program.into_iter().flat_map(|program| declarations::cell_readers(&program.key)));
        let declared = declared.chain(readers.iter().map(|(reader, _)| reader.as_str()));
        let known = WGSL_NAMES.split(' ').chain(declared).chain(["in", "base"]).filter(|known| *known != name);
        // The start that all of a kind share says nothing about which texture was meant.
        let texture = ["cell_", "item_"].iter().find_map(|start| name.strip_prefix(start));
        let is_near = |meant: &&str| texture.is_none_or(|it| closest(it, meant.get("cell_".len()..)).is_some());
        let meant = closest(name, known).filter(is_near);
        meant.map(|meant| format!("did you mean `{}`?", meant.trim_end_matches(OWN_SUFFIX))).or_else(|| {
            texture
                .map(|texture| format!("to read a buffer, give this shader `textures: {{{texture:?}: {texture:?}}}`"))
        })
    }
}

/// Whether naga's message is about grammar or a name. Such messages are already clear and well placed.
fn is_about_words(message: &str) -> bool {
    let is_grammar = message.starts_with("expected") && message.contains(", found \"");
    is_grammar || ["no definition in scope", "redefinition", "name `"].iter().any(|start| message.starts_with(start))
}

impl Refusal {
    fn finding(&self) -> Finding {
        let (message, hint, ranges) = match self {
            Self::Unread(error) => {
                // Types are named in labels, where the message has none.
                let typed = error.labels().map(|(_, label)| label).filter(|label| label.contains(" has type "));
                let typed: Vec<_> = typed.map(|label| label.split(", which").next().unwrap_or(label)).collect();
                let says_types = typed.is_empty() || error.message().contains("convert");
                let message = if says_types {
                    error.message().to_owned()
                } else {
                    format!("{}: {}", error.message(), typed.join(", and "))
                };
                let hint = error.notes().next().filter(|_| error.notes().count() == 1).map(in_plain_words);
                (message, hint, error.labels().filter_map(|(span, _)| span.to_range()).collect())
            }
            Self::Invalid(error) => {
                let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&error| error.source());
                let mut ranges: Vec<_> = error.spans().filter_map(|(span, _)| span.to_range()).collect();
                ranges.reverse();
                (causes.last().map(ToString::to_string).unwrap_or_default(), None, ranges)
            }
        };
        let message = if is_about_words(&message) { message } else { in_plain_words(&message) };
        Finding { problem: Diagnostic { hint, ..Diagnostic::error(message) }, ranges }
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

/// `vec3<f32>` as `vec3f`, and so on.
fn in_short_spelling(text: &str) -> String {
    let scalars =
        [("<f32>", "f"), ("<{AbstractFloat}>", "f"), ("<i32>", "i"), ("<{AbstractInt}>", "i"), ("<u32>", "u")];
    let sizes = ["2", "3", "4"].into_iter().flat_map(|size| scalars.map(|scalar| (size, scalar)));
    let text = sizes.fold(text.to_owned(), |text, (size, (long, short))| {
        text.replace(&[size, long].concat(), &[size, short].concat())
    });
    text.replace("{AbstractFloat}", "f32").replace("{AbstractInt}", "i32")
}

/// Removes naga's handle numbers, such as `[3]`, from a message, and spells its types as WGSL does.
fn in_plain_words(message: &str) -> String {
    use naga::{Scalar, TypeInner, VectorSize};
    let mut message = in_short_spelling(message);
    for scalar in [Scalar::F32, Scalar::I32, Scalar::U32, Scalar::BOOL] {
        let vectors = [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad]
            .map(|size| (TypeInner::Vector { size, scalar }, size as usize));
        for (inner, width) in vectors.into_iter().chain([(TypeInner::Scalar(scalar), 1)]) {
            message = message
                .replace(&format!("{inner:?}"), &format!("`{}`", probe::Type::of_parts(scalar.kind, width).name));
        }
    }
    let is_handle = |word: &&str| word.trim_start_matches("Some(").starts_with('[');
    let mut plain = message.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ");
    if let Some(first) = plain.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    plain
}
