//! Which variables a line can see, and writes to copies that nothing reads afterwards.

use foldhash::HashMap;
use rhai::{ImmutableString, Position};

use super::facts::{Known, Slot, Use};
use super::{Linter, Place, habits};
use crate::diagnostic::{Diagnostic, closest};
use crate::script::reference::{self, Role, Type};

/// The variables of one function, or of a file's top level and its `tick`.
pub struct Frame {
    pub file: usize,
    /// The function or closure whose body this is. `None` at the top level.
    pub body: Option<Place>,
    /// Whether it may use variables that it does not declare.
    pub borrows_scope: bool,
    /// False for code that need not work in this scene: inside `try`, or in an imported function that nothing calls.
    pub suits_scene: bool,
    variables: Vec<Variable>,
    visible: HashMap<ImmutableString, usize>,
    /// Counts declarations, reads, writes and loops, to tell which came first.
    clock: u64,
    /// When each loop around this line began, outermost first.
    pub loops: Vec<u64>,
}

struct Variable {
    name: ImmutableString,
    slot: Slot,
    origin: Origin,
    /// The variable of the same name that this one hides.
    hides: Option<usize>,
    declared: u64,
    last_read: u64,
    /// Whether it is ever read other than for one of its parts, as it would be to store it back.
    is_read_whole: bool,
    last_write: Option<Write>,
    /// A write that is plainly meant to last until the next tick.
    lasting_write: Option<Write>,
}

/// What a variable is a copy of, as the script writes it.
#[derive(Clone, Default)]
pub enum Origin {
    #[default]
    Nothing,
    Place(String),
    /// An item of this array, in a `for` loop.
    Item(String),
    Argument,
}

#[derive(Clone)]
pub struct Write {
    pub position: Position,
    /// What follows the variable's name, such as `.z`.
    pub path: String,
    /// Whether it adds a step to what was there, as `+= speed * dt` does.
    pub accumulates: bool,
    /// A read from this time on may see it.
    pub seen_from: u64,
}

impl Frame {
    pub fn new(file: usize) -> Self {
        let (variables, visible, loops) = Default::default();
        Self { file, body: None, borrows_scope: false, suits_scene: true, variables, visible, clock: 0, loops }
    }

    pub fn now(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    pub fn depth(&self) -> usize {
        self.variables.len()
    }

    fn find(&mut self, name: &str) -> Option<&mut Variable> {
        self.visible.get(name).map(|&index| &mut self.variables[index])
    }

    pub fn slot(&self, name: &str) -> Option<Slot> {
        self.visible.get(name).map(|&index| self.variables[index].slot)
    }

    pub fn is_loop_item(&self, name: &str) -> bool {
        self.visible.get(name).is_some_and(|&index| matches!(self.variables[index].origin, Origin::Item(_)))
    }

    pub fn note_read(&mut self, name: &str, is_whole: bool) {
        let now = self.now();
        if let Some(variable) = self.find(name) {
            variable.last_read = variable.last_read.max(now);
            variable.is_read_whole |= is_whole;
        }
    }

    /// For a variable that code elsewhere may read at any time.
    pub fn note_shared(&mut self, name: &str) {
        if let Some(variable) = self.find(name) {
            variable.origin = Origin::Nothing;
        }
    }

    pub fn note_write(&mut self, name: &str, write: Write) {
        let (now, loops) = (self.now(), &self.loops);
        let Some(variable) = self.visible.get(name).map(|&index| &mut self.variables[index]) else { return };
        let seen_from = loops.iter().copied().find(|&start| start > variable.declared).unwrap_or(now);
        if write.accumulates {
            variable.lasting_write.get_or_insert_with(|| write.clone());
        }
        // Of the writes since the last read, the first is reported.
        if variable.last_write.as_ref().is_none_or(|earlier| earlier.seen_from <= variable.last_read) {
            variable.last_write = Some(Write { seen_from, ..write });
        }
    }
}

impl Variable {
    fn lost_write(&self) -> Option<(Position, Diagnostic)> {
        let unread = self.last_write.as_ref().filter(|write| write.seen_from > self.last_read);
        let is_dropped_item = matches!(self.origin, Origin::Item(_)) && !self.is_read_whole;
        let Write { position, path, .. } = self.lasting_write.as_ref().filter(|_| is_dropped_item).or(unread)?;
        let name = &self.name;
        let (original, hint) = match &self.origin {
            Origin::Nothing => return None,
            Origin::Place(place) => (
                format!("`{place}`"),
                format!("write to `{place}{path}` itself, or store the copy back: `{place} = {name};`"),
            ),
            Origin::Item(array) => (
                format!("an item of `{array}`"),
                format!("loop by number: `for i in 0..{array}.len() {{ {array}[i]{path} = ..; }}`"),
            ),
            Origin::Argument => (
                "the argument".to_owned(),
                format!("return `{name}` and store the result, or write to `this{path}` and call it as a method"),
            ),
        };
        let problem = Diagnostic::warning(format!("this change is lost, because `{name}` is a copy of {original}"));
        Some((*position, problem.hint(hint)))
    }
}

impl Linter<'_> {
    pub(super) fn declare(&mut self, name: &ImmutableString, slot: Slot, origin: Origin) {
        let frame = &mut self.frame;
        let (hides, declared) = (frame.visible.insert(name.clone(), frame.depth()), frame.now());
        frame.variables.push(Variable {
            name: name.clone(),
            slot,
            origin,
            hides,
            declared,
            last_read: 0,
            is_read_whole: false,
            last_write: None,
            lasting_write: None,
        });
    }

    pub(super) fn define(&mut self, name: &ImmutableString, position: Position, value: Known, origin: Origin) {
        let slot = Slot::Variable((self.frame.file, position));
        self.facts.learn(slot, value);
        self.declare(name, slot, origin);
    }

    /// Ends the variables that were declared since the frame had `depth` of them.
    pub(super) fn close_scope(&mut self, depth: usize) {
        for variable in self.frame.variables.split_off(depth).into_iter().rev() {
            match variable.hides {
                Some(hidden) => self.frame.visible.insert(variable.name.clone(), hidden),
                None => self.frame.visible.remove(&variable.name),
            };
            if let Some((position, problem)) = variable.lost_write() {
                self.check(position, |_| Some(problem));
            }
        }
    }

    /// For a call that can read and change any of the caller's variables.
    pub(super) fn lend_scope(&mut self) {
        for variable in &mut self.frame.variables {
            variable.origin = Origin::Nothing;
            self.facts.learn(variable.slot, Known::default());
        }
    }

    /// What a name stands for. Does not count as a read.
    pub(super) fn look_up(&mut self, name: &ImmutableString, position: Position) -> Known {
        let file = self.file();
        if let Some(slot) = self.frame.slot(name) {
            return self.facts.get(slot);
        }
        if self.frame.borrows_scope {
            return Known::default();
        }
        if file.script.names.variables.contains(name) {
            self.check(position, |linter| Some(linter.out_of_reach(name)));
        } else if file.script.names.constants.contains_key(name) {
            return self.facts.get(Slot::Constant(self.frame.file, file.script.names.constants[name]));
        } else if let Some((_, kind, _)) = reference::globals().find(|(global, ..)| global == name) {
            return if kind == Type::Node { self.own_node(position) } else { kind.into() };
        } else if file.functions.contains_key(name) {
            self.facts.note(Use::Key, name);
            return Type::Function.into();
        } else {
            self.check(position, |linter| Some(linter.unknown_variable(name)));
        }
        Known::default()
    }

    fn out_of_reach(&self, name: &str) -> Diagnostic {
        if self.frame.body.is_none() {
            let problem = Diagnostic::error(format!("`{name}` is used before it is declared"));
            return problem.hint(format!("move `let {name}` above this line"));
        }
        Diagnostic::error(format!("only `tick` and top-level code can see the variable `{name}`"))
            .hint(format!("pass it to this function as an argument, or write `const {name}` if it never changes"))
    }

    fn unknown_variable(&self, name: &str) -> Diagnostic {
        let problem = Diagnostic::error(format!("there is no variable `{name}`"));
        let names = &self.file().script.names;
        let locals = self.frame.variables.iter().rev().map(|variable| variable.name.as_str());
        let top_level = names.constants.keys().chain(&names.variables).map(ImmutableString::as_str);
        let visible = locals.chain(top_level).chain(reference::globals().map(|(name, ..)| name));
        let hint = if self.surroundings.params.contains_key(name) {
            format!("write `params.{name}`")
        } else if let Some(hint) = habits::variable(name) {
            hint.to_owned()
        } else if !self.surroundings.world.find(name, None).is_empty() {
            format!("write `scene[\"{name}\"]` for the node")
        } else if let Some(close) = closest(name, visible).filter(|_| name.len() > 1) {
            format!("did you mean `{close}`?")
        } else if self.api.property(Type::Node, name).is_some() {
            format!("a node has that property: in a node's script, write `node.{name}`")
        } else if self.api.named(Role::Call, name).next().is_some() {
            format!("call the function, as in `{name}(..)`, or declare a variable: `let {name} = ..;`")
        } else {
            format!("declare it first: `let {name} = ..;`")
        };
        problem.hint(hint)
    }
}
