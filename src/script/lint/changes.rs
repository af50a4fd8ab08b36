//! Tells a change to the value in a variable from a read, and from a write that goes through to the scene.

use super::Linter;
use super::checks::copies::{Change, Intent, Original};
use super::expressions::Stored;
use super::facts::Use;
use super::spelling::spelling;
use crate::diagnostic::Diagnostic;
use crate::script::ir::{Call, Expr, FunctionId, Kind, Name, Step, StepKind};
use crate::script::reference::Type;

/// The library's functions that change their first argument and give nothing.
const MUTATORS: [&str; 23] = [
    "push",
    "append",
    "insert",
    "pad",
    "clear",
    "truncate",
    "chop",
    "reverse",
    "sort",
    "sort_desc",
    "sort_by",
    "order",
    "order_desc",
    "order_by",
    "dedup",
    "shuffle",
    "splice",
    "set",
    "mixin",
    "fill_with",
    "trim",
    "crop",
    "replace",
];
/// The library's functions that remove items from their first argument and return them.
const TAKERS: [&str; 5] = ["pop", "shift", "remove", "drain", "retain"];

/// What a library function does to its first argument. `count` leaves that one out.
fn library_intent(name: &str, receiver: Type, count: usize, is_used: bool) -> Option<Intent> {
    match name {
        _ if !(is_plain(receiver) || receiver == Type::Unknown) => None,
        "follow" => Some(Intent::Advances),
        // With no argument, `remove` removes a node from the scene.
        "remove" if count == 0 => None,
        "make_upper" | "make_lower" => Some(Intent::Plain),
        _ if TAKERS.contains(&name) => Some(if is_used { Intent::Takes } else { Intent::Plain }),
        _ => MUTATORS.contains(&name).then_some(Intent::Plain),
    }
}

/// Whether a variable of this type holds the value itself, and not a way into the scene.
fn is_plain(kind: Type) -> bool {
    !kind.is_handle() && !matches!(kind, Type::Unknown | Type::Fields(_) | Type::Data)
}

impl<'a> Linter<'a> {
    pub(super) fn note_read(&mut self, root: &Expr, is_whole: bool) {
        match root.kind {
            Kind::Variable(variable) => self.copies.read(variable, is_whole),
            Kind::This if is_whole => self.note_of_method(Use::HandsOnThis),
            _ => {}
        }
    }

    fn note_change(&mut self, root: &Expr, steps: &'a [Step], method: Option<&'a str>, intent: Intent) {
        match root.kind {
            Kind::Variable(id) => self.copies.change(id, Change { place: root.place, steps, method, intent }),
            Kind::This => self.note_of_method(Use::ChangesThis),
            _ => {}
        }
    }

    fn note_of_method(&mut self, how: Use) {
        self.facts.note(how, &self.program[self.frame.function].name);
    }

    /// Copies what is known of a closure to the map key that holds it, since it is called as a method of that name.
    pub(super) fn name_method(&mut self, closure: FunctionId, key: &Name) {
        for how in [Use::ChangesThis, Use::ChangesPlainThis, Use::HandsOnThis] {
            if self.facts.has(how, &self.program[closure].name) {
                self.facts.note(how, key);
            }
        }
    }

    /// `owners` has the type of what each step starts from.
    pub(super) fn note_assignment(&mut self, target: &'a Expr, owners: &[Type], stored: &Stored) {
        let (root, steps) = target.as_chain();
        let is_this = matches!(root.kind, Kind::This);
        let stays = match steps.last() {
            None if is_this => {
                self.note_of_method(Use::ReplacesThis);
                true
            }
            // Giving a variable something else to hold is no attempt to change the original.
            None if stored.operator.is_none() && !is_plain(owners[0]) => return,
            None => true,
            Some(Step { kind: StepKind::Index(_), .. }) if owners.last() == Some(&Type::Unknown) => false,
            Some(_) => self.stays_in_variable(root, steps, owners),
        };
        if stays {
            let accumulates = stored.operator.is_some() && self.uses_dt(stored.value.0);
            return self.note_change(root, steps, None, if accumulates { Intent::Accumulates } else { Intent::Plain });
        }
        if is_this && self.stays_in_variable(root, &steps[1..], &owners[1..]) {
            self.note_of_method(Use::ChangesPlainThis);
        }
        self.note_read(root, false);
    }

    /// A chain that is not assigned to reads its variable, or changes it with its first method.
    pub(super) fn note_chain(&mut self, chain: &'a Expr, owners: &[Type], is_used: bool) {
        let (root, steps) = chain.as_chain();
        self.check_fetched_copy(steps, owners, is_used);
        let first_method = steps.iter().enumerate().find_map(|(number, step)| match &step.kind {
            StepKind::Method(call) => Some((number, call)),
            _ => None,
        });
        let Some((number, call)) = first_method else { return self.note_read(root, false) };
        if number == 0 && matches!(root.kind, Kind::This) && self.facts.has(Use::ReplacesThis, &call.name) {
            self.note_of_method(Use::ReplacesThis);
        }
        let (path, is_used) = (&steps[..number], is_used || number + 1 < steps.len());
        let intent = self.method_intent(call, owners[number], is_used);
        // A spring is never a scene handle, so advancing one always changes the variable's own value.
        match intent.filter(|&intent| intent == Intent::Advances || self.stays_in_variable(root, path, owners)) {
            Some(intent) => {
                if is_used && !MUTATORS.contains(&&*call.name) {
                    self.note_read(root, false);
                }
                self.note_change(root, path, Some(&call.name), intent);
            }
            None => self.note_read(root, number == 0),
        }
    }

    /// Unlike `items[0]`, `items.get(0)` gives a copy.
    fn check_fetched_copy(&mut self, steps: &[Step], owners: &[Type], is_used: bool) {
        let [.., Step { kind: StepKind::Method(fetch), .. }, last] = steps else { return };
        let StepKind::Method(call) = &last.kind else { return };
        if (&*fetch.name, fetch.function) == ("get", None)
            && let Some(Intent::Plain | Intent::Advances) = self.method_intent(call, owners[steps.len() - 1], is_used)
        {
            let problem = Diagnostic::warning("this change is lost, because `get` gives a copy");
            self.check(last.place, |_| Some(problem.hint(format!("write `[..].{}(..)`", call.name))));
        }
    }

    fn method_intent(&self, call: &Call, receiver: Type, is_used: bool) -> Option<Intent> {
        let (has, count) = (|how| self.facts.has(how, &call.name), call.arguments.len());
        let is_own = call.function.is_some() || self.program.typed_methods(&call.name, count).next().is_some();
        if !(is_own || receiver.is_open() && has(Use::MapKey)) {
            let may_be_body =
                receiver == Type::Unknown && &*call.name == "push" && self.surroundings.world.has_bodies();
            return library_intent(&call.name, receiver, count, is_used).filter(|_| !may_be_body);
        }
        let changes = has(Use::ChangesThis) && (receiver == Type::Unknown || is_plain(receiver))
            || has(Use::ChangesPlainThis) && is_plain(receiver);
        let accumulates = call.arguments.iter().any(|argument| self.uses_dt(argument));
        (changes && !has(Use::HandsOnThis)).then_some(if accumulates { Intent::Accumulates } else { Intent::Plain })
    }

    /// Called without a dot, a library function changes a variable, but gets a copy of anything else.
    pub(super) fn note_first_argument(&mut self, first: &'a Expr, kind: Type, call: &'a Call, is_used: bool) {
        let intent = library_intent(&call.name, kind, call.arguments.len() - 1, is_used);
        match (intent, &first.kind, Original::of(self.program, first)) {
            (None, Kind::Variable(_), _) => self.note_read(first, true),
            (Some(intent), Kind::Variable(_), _) => {
                if is_used && intent != Intent::Plain {
                    self.note_read(first, false);
                }
                self.note_change(first, &[], Some(&call.name), intent);
            }
            (Some(Intent::Plain | Intent::Advances), _, Some(Original::Part(_))) => {
                self.check(first.start(), |linter| {
                    let (part, name) = (spelling(linter.program, first)?, &call.name);
                    let problem = format!("this change is lost, because `{name}` is given a copy of `{part}`");
                    Some(Diagnostic::warning(problem).hint(format!("call it with a dot: `{part}.{name}(..)`")))
                })
            }
            _ => {}
        }
    }

    /// Whether the steps certainly lead to a part of the variable's own value.
    fn stays_in_variable(&self, root: &Expr, steps: &[Step], owners: &[Type]) -> bool {
        let is_item = match root.kind {
            Kind::Variable(variable) => match self.copies.original(variable) {
                Some(original) => matches!(original, Original::Item(_)),
                None => return false,
            },
            _ => false,
        };
        steps.iter().zip(owners).enumerate().all(|(number, (step, &owner))| match &step.kind {
            StepKind::Property(name) if owner == Type::Unknown => {
                let is_key = self.facts.has(if is_item && number == 0 { Use::Key } else { Use::MapKey }, name);
                let is_of_value = is_key || self.api.property(Type::Spring, name).is_some();
                matches!(&**name, "x" | "y" | "z") || is_of_value && !self.may_be_in_scene(name)
            }
            _ => owner == Type::Unknown || is_plain(owner),
        })
    }

    fn may_be_in_scene(&self, property: &str) -> bool {
        // Only a body has the one property that nodes share with springs.
        let is_of_nodes =
            self.api.is_in_scene(property) && (property != "velocity" || self.surroundings.world.has_bodies());
        is_of_nodes || self.surroundings.uniform_names().any(|uniform| uniform == property)
    }

    fn uses_dt(&self, value: &Expr) -> bool {
        value.any(|part| matches!(part.kind, Kind::Variable(variable) if &*self.program[variable].name == "dt"))
    }
}
