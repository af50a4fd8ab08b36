//! Joins a user's files and the built-in ones into one text, remembering where each byte came from.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use super::builtins::{ENTRIES, LIBRARY};
use super::tokens::{LOOP_WORDS, Token, called_names, declared_names, included_file, tokenize};
use super::{Builtins, Features, MapSlots, Program, Root};
use crate::diagnostic::{Diagnostic, SourceText};

/// Appended to a user's name that the built-in files also use, so that users are free to choose any name.
pub(super) const OWN_SUFFIX: &str = "_own_";

#[derive(Debug, Default)]
pub struct Assembly {
    pub text: String,
    /// The source of each stretch of `text`, in order.
    pieces: Vec<Piece>,
    /// The user's text comes first, and ends here.
    pub(super) user_bytes: usize,
}

#[derive(Debug)]
struct Piece {
    start: usize,
    source: SourceText,
    range: Range<usize>,
}

/// Text to put in place of a range of a user's file.
#[derive(Debug)]
pub(super) struct Edit {
    pub path: Arc<Path>,
    pub range: Range<usize>,
    pub text: String,
}

impl Assembly {
    pub fn new(
        builtins: &Builtins,
        root: Root,
        features: Features,
        program: Option<&Program>,
    ) -> Result<Self, Diagnostic> {
        let Some(program) = program else { return Self::of_builtins(builtins, &[root.file_name()], features) };
        let names = [&[root.file_name()], program.libraries.as_slice()].concat();
        let built_in = Self::of_builtins(builtins, &names, program.joined_with(features))?;

        let files = || program.files.iter().chain([&program.declarations]);
        let tokens: Vec<_> = files().map(|file| tokenize(&file.text)).collect();
        let clashes = clashing_names(&tokens, &tokenize(&built_in.text));
        let mut assembly = Self::default();
        let loop_edits = features.intersects(Features::COUNT_TURNS).then_some(&program.loop_edits[..]);
        for (file, tokens) in files().zip(&tokens) {
            assembly.add_user_file(file, tokens, &clashes, loop_edits);
        }
        assembly.user_bytes = assembly.text.len();
        assembly.text.extend(loop_edits.map(|_| program.loop_declarations.as_str()));
        for piece in built_in.pieces {
            assembly.add(&piece.source, piece.range);
            assembly.end_line();
        }
        Ok(assembly)
    }

    /// Assembles a variant for validation, with the whole library and minimal stubs for a user's functions.
    pub(super) fn sample(builtins: &Builtins, root: Root, features: Features) -> Result<Self, Diagnostic> {
        let library = if root == Root::Pass { &LIBRARY[..] } else { &[] };
        let mut assembly = Self::of_builtins(builtins, &[&[root.file_name()], library].concat(), features)?;
        assembly.add_maps(features, MapSlots::sample());
        for entry in ENTRIES.iter().filter(|entry| entry.roots.contains(&root) && features.intersects(entry.feature)) {
            assembly.text += &entry.example();
        }
        Ok(assembly)
    }

    /// Adds the code that reads a `Pbr` material's maps, if `features` call for it.
    pub fn add_maps(&mut self, features: Features, slots: MapSlots) {
        if features.intersects(Features::MAPS) {
            self.text += &slots.declare(features.intersects(Features::TEXTURE));
        }
    }

    fn of_builtins(builtins: &Builtins, names: &[&str], features: Features) -> Result<Self, Diagnostic> {
        let mut assembly = Self::default();
        let mut files: Vec<&SourceText> = names.iter().filter_map(|name| builtins.file(name)).collect();
        let mut next = 0;
        while let Some(&file) = files.get(next) {
            for included in assembly.add_builtin_file(builtins, file, features)? {
                if !files.iter().any(|file| file.path == included.path) {
                    files.push(included);
                }
            }
            next += 1;
        }
        Ok(assembly)
    }

    /// Adds the lines that `features` keep, and returns the files that those include.
    fn add_builtin_file<'a>(
        &mut self,
        builtins: &'a Builtins,
        file: &SourceText,
        features: Features,
    ) -> Result<Vec<&'a SourceText>, Diagnostic> {
        let mut included = Vec::new();
        // For each open `#if`, whether its lines are kept, and where it is.
        let mut branches: Vec<(bool, Range<usize>)> = Vec::new();
        let mut end = 0;
        for line in file.text.split_inclusive('\n') {
            let range = end..end + line.len();
            end = range.end;
            let kept = branches.iter().all(|(kept, _)| *kept);
            let Some(directive) = line.trim().strip_prefix('#') else {
                if kept {
                    self.add(file, range);
                }
                continue;
            };
            let range = range.start..range.start + line.trim_end().len();
            let error = |message: String| Diagnostic::error(message).at(file, range.clone());
            match (directive.split_once(' ').unwrap_or((directive, "")), branches.last_mut()) {
                (("if", condition), _) => {
                    let names = Features::all().iter_names().map(|(name, _)| name);
                    let unknown = |name: String| error(format!("there is no switch `{name}`")).suggest(&name, names);
                    branches.push((features.meet(condition).map_err(unknown)?, range.clone()));
                }
                (("else", _), Some((kept, _))) => *kept = !*kept,
                (("endif", _), Some(_)) => drop(branches.pop()),
                _ => {
                    let hint = "the directives are `#if`, with its `#else` and `#endif`, and `#include \"file\"`";
                    let unexpected = || error(format!("`#{directive}` cannot stand here")).hint(hint);
                    let name = included_file(line.trim()).ok_or_else(unexpected)?;
                    let missing = || error(format!("no built-in shader is named `{name}`"));
                    let file = builtins.file(name).ok_or_else(|| missing().suggest(name, Builtins::names()))?;
                    included.extend(kept.then_some(file));
                }
            }
        }
        self.end_line();
        match branches.pop() {
            Some((_, range)) => Err(Diagnostic::error("this `#if` never ends").hint("add `#endif`").at(file, range)),
            None => Ok(included),
        }
    }

    /// `loop_edits` is `None` where loops are left as they are written.
    fn add_user_file(
        &mut self,
        file: &SourceText,
        tokens: &[Token],
        clashes: &HashSet<&str>,
        loop_edits: Option<&[Edit]>,
    ) {
        let (mut edits, mut is_in_loop_head) = (Vec::new(), false);
        for token in tokens {
            let after = token.range().end..token.range().end;
            if token.text.starts_with('#') {
                edits.push((token.range(), ""));
            } else if clashes.contains(token.text) {
                edits.push((after, OWN_SUFFIX));
            } else if LOOP_WORDS.contains(&token.text) {
                is_in_loop_head = loop_edits.is_some();
            } else if token.text == "{" && std::mem::take(&mut is_in_loop_head) {
                edits.push((after, "if is_out_of_turns() { break; }"));
            }
        }
        let own = loop_edits.into_iter().flatten().filter(|edit| edit.path == file.path);
        edits.extend(own.map(|edit| (edit.range.clone(), edit.text.as_str())));
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let mut copied = 0;
        for (range, text) in edits {
            self.add(file, copied..range.start);
            self.text += text;
            copied = range.end;
        }
        self.add(file, copied..file.text.len());
        self.end_line();
    }

    fn add(&mut self, source: &SourceText, range: Range<usize>) {
        let start = self.text.len();
        self.text += &source.text[range.clone()];
        match self.pieces.last_mut() {
            Some(last)
                if last.range.end == range.start
                    && last.start + last.range.len() == start
                    && Arc::ptr_eq(&last.source.text, &source.text) =>
            {
                last.range.end = range.end;
            }
            _ => self.pieces.push(Piece { start, source: source.clone(), range }),
        }
    }

    fn end_line(&mut self) {
        if !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    pub(super) fn includes(&self, file: &SourceText) -> bool {
        self.pieces.iter().any(|piece| piece.source.path == file.path)
    }

    /// The file and the range in it that a range of the text came from.
    pub(super) fn origin(&self, range: &Range<usize>) -> Option<(&SourceText, Range<usize>)> {
        let locate = |offset: usize| {
            let piece = &self.pieces[self.pieces.partition_point(|piece| piece.start <= offset).checked_sub(1)?];
            Some((&piece.source, (piece.range.start + offset - piece.start).min(piece.range.end), piece.range.end))
        };
        let (source, start, piece_end) = locate(range.start)?;
        let last = locate(range.end.saturating_sub(1)).filter(|(last, ..)| last.path == source.path);
        Some((source, start..last.map_or(piece_end, |(_, last, piece_end)| piece_end.min(last + 1))))
    }
}

/// The user's top-level names that the built-in text declares or calls, other than entry functions.
fn clashing_names<'a>(user_files: &[Vec<Token<'a>>], built_in: &[Token]) -> HashSet<&'a str> {
    let declared = declared_names(built_in).into_iter().map(|name| name.text);
    let taken: HashSet<&str> = declared.chain(called_names(built_in)).collect();
    let own = user_files.iter().flat_map(|tokens| declared_names(tokens)).map(|name| name.text);
    own.filter(|name| taken.contains(name) && !ENTRIES.iter().any(|entry| entry.name == *name)).collect()
}
