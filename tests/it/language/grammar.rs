//! Makes random programs from a grammar, and keeps track of which variables each place can see.
//!
//! A grammar names a kind at the start of a line. Its rules follow, indented, and set apart by three spaces or a new
//! line. `4*` before a rule makes it four times as likely. In a rule, these stand for something else:
//!
//! - `%kind` is one of that kind's rules.
//! - `$kind` is a variable of that kind, and `@kind` is one that may be written.
//! - `?kind` is nothing, but the rule is used only where there is such a variable.
//! - `~kind` is a new variable, seen after the next `;` or inside the next braces.
//! - `\name=kind` is nothing, but makes `name` such a variable. Only `this` may be written.
//! - `^kind` is a new constant or function, seen after the rule.

use std::collections::BTreeMap;

use fastrand::Rng;

/// From this depth on, only rules with no `%` are used if there are any. They get likelier on the way there.
const MAX_DEPTH: usize = 9;
/// Few enough that variables often hide each other.
const NAMES: usize = 24;

pub struct Grammar(BTreeMap<&'static str, Vec<Rule>>);

#[derive(Clone)]
struct Rule(Vec<Piece>);

#[derive(Clone, Copy)]
enum Piece {
    Character(char),
    Hole(char, &'static str),
}

struct Variable {
    name: String,
    kind: &'static str,
    is_writable: bool,
}

impl Grammar {
    /// A kind that is in several texts has the rules of them all.
    pub fn new(texts: &[&'static str]) -> Self {
        let (mut kinds, mut kind) = (BTreeMap::<_, Vec<_>>::new(), "");
        for line in texts.iter().flat_map(|text| text.lines()).filter(|line| !line.starts_with("//")) {
            let mut parts = line.split("   ").map(str::trim);
            kind = parts.next().filter(|name| !name.is_empty()).unwrap_or(kind);
            for rule in parts.filter(|rule| !rule.is_empty()) {
                let weighted = rule.split_once('*').and_then(|(weight, rule)| Some((weight.parse().ok()?, rule)));
                let (weight, rule) = weighted.unwrap_or((1, rule));
                kinds.entry(kind).or_default().extend(vec![Rule::new(rule); weight]);
            }
        }
        Self(kinds)
    }

    /// The text ends with an array of the variables that it leaves, but for functions.
    pub fn generate(&self, kind: &str, random: &mut Rng) -> String {
        let mut writer = Writer { grammar: self, random, text: String::new(), scope: Vec::new() };
        writer.expand(kind, 0);
        let names = writer.visible(|variable| !variable.kind.starts_with("fn"));
        format!("{}[{}]", writer.text, names.join(", "))
    }
}

impl Rule {
    fn new(mut text: &'static str) -> Self {
        let mut pieces = Vec::new();
        while let Some(first) = text.chars().next() {
            text = &text[first.len_utf8()..];
            let is_in_word = |next: char| next.is_ascii_lowercase() || next == '_' || (first, next) == ('\\', '=');
            let len = text.find(|next| !is_in_word(next)).unwrap_or(text.len());
            if len > 0 && "%$@?~\\^".contains(first) {
                pieces.push(Piece::Hole(first, &text[..len]));
                text = &text[len..];
            } else {
                pieces.push(Piece::Character(first));
            }
        }
        Self(pieces)
    }

    fn is_leaf(&self) -> bool {
        !self.0.iter().any(|piece| matches!(piece, Piece::Hole('%', _)))
    }
}

struct Writer<'a> {
    grammar: &'a Grammar,
    random: &'a mut Rng,
    text: String,
    scope: Vec<Variable>,
}

impl Writer<'_> {
    fn visible(&self, fits: impl Fn(&Variable) -> bool) -> Vec<String> {
        let is_hidden = |index: usize| self.scope[index + 1..].iter().any(|later| later.name == self.scope[index].name);
        let indices = (0..self.scope.len()).filter(|&index| fits(&self.scope[index]) && !is_hidden(index));
        indices.map(|index| self.scope[index].name.clone()).collect()
    }

    fn names(&self, sign: char, kind: &str) -> Vec<String> {
        self.visible(|variable| variable.kind == kind && (variable.is_writable || sign != '@'))
    }

    fn can_use(&self, rule: &Rule) -> bool {
        rule.0.iter().all(|piece| match *piece {
            Piece::Hole(sign @ ('$' | '@' | '?'), kind) => !self.names(sign, kind).is_empty(),
            _ => true,
        })
    }

    fn expand(&mut self, kind: &str, depth: usize) {
        let rules = self.grammar.0.get(kind).unwrap_or_else(|| panic!("the grammar has no `{kind}`"));
        let wants_leaf =
            self.random.usize(2..MAX_DEPTH) < depth && rules.iter().any(|rule| rule.is_leaf() && self.can_use(rule));
        let rule = loop {
            let rule = &rules[self.random.usize(..rules.len())];
            if (rule.is_leaf() || !wants_leaf) && self.can_use(rule) {
                break rule;
            }
        };
        let (mut coming, mut lasting, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
        for &piece in &rule.0 {
            match piece {
                Piece::Character(character) => {
                    match character {
                        '{' => blocks.push(self.scope.len()),
                        '}' => self.scope.truncate(blocks.pop().expect("a rule's braces match")),
                        _ => {}
                    }
                    if matches!(character, '{' | ';') {
                        self.scope.append(&mut coming);
                    }
                    self.text.push(if character == '¶' { '\n' } else { character });
                }
                Piece::Hole('%', kind) => self.expand(kind, depth + 1),
                Piece::Hole('~', kind) => coming.push(self.declare(kind, true, &coming)),
                Piece::Hole('^', kind) => lasting.push(self.declare(kind, false, &[])),
                Piece::Hole('\\', binding) => {
                    let (name, kind) = binding.split_once('=').expect("a name comes with its kind");
                    coming.push(Variable { name: name.to_owned(), kind, is_writable: name == "this" });
                }
                Piece::Hole('?', _) => {}
                Piece::Hole(sign, kind) => {
                    // One that the rule has declared may have hidden the last.
                    let name = self.random.choice(self.names(sign, kind)).unwrap_or_else(|| "hidden".to_owned());
                    self.text += &name;
                }
            }
        }
        self.scope.append(&mut lasting);
    }

    fn declare(&mut self, kind: &'static str, is_writable: bool, others: &[Variable]) -> Variable {
        let mut names = std::iter::repeat_with(|| format!("v{}", self.random.usize(..NAMES)));
        let name = match is_writable {
            true => names.find(|name| others.iter().all(|other| other.name != *name)).unwrap_or_default(),
            false => format!("{kind}{}", self.text.len()),
        };
        self.text += &name;
        Variable { name, kind, is_writable }
    }
}
