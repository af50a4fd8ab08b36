//! Chains such as `scene["rotor"].rotation.z`, step by step.

use rhai::{ASTFlags, Expr, FnCallExpr, ImmutableString, Position};

use super::Linter;
use super::expressions::Stored;
use super::facts::{Detail, Known, Limit, Use};
use crate::diagnostic::Diagnostic;
use crate::script::api::way_to_change;
use crate::script::reference::{Meaning, Type};

#[derive(Clone, Copy)]
enum Step<'e> {
    Property(&'e ImmutableString, Position),
    Index(&'e Expr),
    Method(&'e FnCallExpr, Position),
}

/// What a chain starts from, and its steps. Rhai nests them to the right.
fn flatten(chain: &Expr) -> (&Expr, Vec<Step<'_>>) {
    let (Expr::Dot(pair, ..) | Expr::Index(pair, ..)) = chain else { return (chain, Vec::new()) };
    let (root, mut steps) = flatten(&pair.lhs);
    let mut link = Some(chain);
    while let Some(outer @ (Expr::Dot(pair, flags, _) | Expr::Index(pair, flags, _))) = link {
        let (step, rest) = match &pair.rhs {
            Expr::Dot(inner, ..) | Expr::Index(inner, ..) if !flags.contains(ASTFlags::BREAK) => {
                (&inner.lhs, Some(&pair.rhs))
            }
            last => (last, None),
        };
        steps.push(match (outer, step) {
            (Expr::Dot(..), Expr::Property(property, position)) => Step::Property(&property.2, *position),
            (Expr::Dot(..), Expr::MethodCall(call, position)) => Step::Method(call, *position),
            _ => Step::Index(step),
        });
        link = rest;
    }
    (root, steps)
}

pub fn property_names(chain: &Expr) -> impl Iterator<Item = &ImmutableString> {
    flatten(chain).1.into_iter().filter_map(|step| if let Step::Property(name, _) = step { Some(name) } else { None })
}

/// A short and simple expression as text.
pub fn spelling(expression: &Expr) -> Option<String> {
    const MAX_BYTES: usize = 60;
    let text = match expression {
        Expr::Variable(variable, ..) if variable.2.is_empty() => variable.1.to_string(),
        Expr::IntegerConstant(whole, _) => whole.to_string(),
        Expr::StringConstant(text, _) => format!("{text:?}"),
        Expr::FnCall(call, _)
            if call.op_token.is_some() && call.args.iter().all(|a| !matches!(a, Expr::FnCall(..))) =>
        {
            format!("{} {} {}", spelling(call.args.first()?)?, call.name, spelling(call.args.get(1)?)?)
        }
        Expr::Dot(..) | Expr::Index(..) => {
            let (root, steps) = flatten(expression);
            spelling(root).filter(|_| !matches!(root, Expr::FnCall(..)))? + path(&steps)?.as_str()
        }
        _ => return None,
    };
    Some(text).filter(|text| text.len() <= MAX_BYTES)
}

fn path(steps: &[Step]) -> Option<String> {
    let spell = |step: &Step| match step {
        Step::Property(name, _) => Some(format!(".{name}")),
        Step::Index(index) => Some(format!("[{}]", spelling(index)?)),
        Step::Method(call, _) => call.args.is_empty().then(|| format!(".{}()", call.name)),
    };
    steps.iter().map(spell).collect()
}

impl Linter<'_> {
    /// With `stored`, the chain is the left side of an assignment.
    pub(super) fn chain(&mut self, chain: &Expr, stored: Option<&Stored>) -> Known {
        let (root, steps) = flatten(chain);
        let variable = if let Expr::Variable(variable, ..) = root { Some(variable) } else { None };
        let name = variable.filter(|variable| variable.2.is_empty()).map(|variable| &variable.1);
        let reported = self.problems.as_ref().map(Vec::len);
        let start = match name {
            Some(name) => self.look_up(name, root.position()),
            None => self.expression(root),
        };
        // In `Math.sin(x)`, one mistake is enough.
        if name.is_some() && self.problems.as_ref().map(Vec::len) != reported {
            return start;
        }
        let mut value = start.clone();
        for (place, &step) in steps.iter().enumerate() {
            let is_replaced = place + 1 == steps.len() && stored.is_some_and(|stored| stored.operator.is_none());
            let owner = value;
            value = match step {
                Step::Property(name, position) => self.property(&owner, name, position, is_replaced),
                Step::Index(index) => self.index(&owner, index),
                Step::Method(call, position) => self.method(name, place == 0, owner.clone(), call, position),
            };
            if let (Step::Property(name, position), Some(stored)) = (step, stored) {
                if place + 1 == steps.len() || matches!(value.kind, Type::Vector | Type::Map) {
                    self.check_writable(owner.kind, name, position);
                }
                if is_replaced {
                    self.stored_name(name, value.kind, &stored.value);
                }
            }
        }
        if let Some(name) = name {
            self.note_use(name, root.position(), &start, &steps, stored);
        }
        match (stored, steps.last()) {
            (Some(Stored { operator: Some(symbol), value: right }), _) => {
                self.binary(symbol, &[(chain, value), right.clone()], chain.position())
            }
            (None, Some(Step::Property(name, _))) if *name == "index" && value.kind == Type::Int => {
                let owner = spelling(chain).map(|chain| chain.trim_end_matches("index").to_owned());
                let copies = if let Detail::Below(limit) = value.detail { limit.value } else { None };
                let count = if start.kind == Type::Group { "len" } else { "copies" };
                Known::new(
                    Type::Int,
                    Detail::Below(Limit { value: copies, spelling: owner.map(|owner| owner + count) }),
                )
            }
            _ => value,
        }
    }

    /// Records whether the chain reads the variable that it starts from, or only changes that variable.
    fn note_use(
        &mut self,
        name: &ImmutableString,
        position: Position,
        start: &Known,
        steps: &[Step],
        stored: Option<&Stored>,
    ) {
        if let (Type::Array, [Step::Index(_)], Some((stored, slot))) =
            (start.kind, steps, stored.zip(self.frame.slot(name)))
        {
            let is_same_kind = stored.operator.is_none() || stored.value.1.kind == start.item().kind;
            let item = if is_same_kind { stored.value.1.kind.into() } else { Known::default() };
            self.facts.learn(slot, Known::array_of(item));
        }
        let is_axis = |step: &Step| matches!(step, Step::Property(name, _) if matches!(name.as_str(), "x" | "y" | "z"));
        let is_shallow = steps.len() == 1 || steps.len() == 2 && is_axis(&steps[1]);
        let stays_in_variable = match (start.kind, steps[0]) {
            (Type::Vector | Type::Color, _) => true,
            (Type::Map | Type::Array, _) => is_shallow,
            (Type::Unknown, Step::Property(key, _)) if self.frame.is_loop_item(name) => {
                let is_of_map = self.facts.has(Use::Key, key) && !self.api.is_in_scene(key);
                is_shallow && (is_axis(&steps[0]) || is_of_map)
            }
            _ => false,
        };
        match stored.filter(|_| stays_in_variable) {
            Some(stored) => self.frame.note_write(name, stored.write(position, path(steps).unwrap_or_default())),
            None => self.frame.note_read(name, matches!(steps[0], Step::Method(..))),
        }
    }

    fn check_writable(&mut self, owner: Type, name: &ImmutableString, position: Position) {
        if owner == Type::Params {
            let problem = Diagnostic::error(format!("a script cannot set the parameter `{name}`"));
            return self.check(position, |_| Some(problem.hint("keep the value in a top-level variable")));
        }
        if self.api.is_read_only(owner, name) {
            self.check(position, |_| {
                Some(Diagnostic::error(format!("`{name}` is read-only")).hint(way_to_change(name)))
            });
        }
    }

    fn index(&mut self, owner: &Known, written: &Expr) -> Known {
        let index = self.expression(written);
        match (owner.kind, index.text()) {
            (Type::Scene | Type::Node | Type::Group, Some(pattern)) => {
                let found = self.nodes(owner, pattern, Meaning::Node, written.position());
                Known::new(owner.kind.item(Type::Text), found)
            }
            (Type::Params | Type::Data | Type::Materials | Type::Fields(_), Some(name)) => {
                self.property(owner, name, written.position(), false)
            }
            (Type::Array, _) if index.kind == Type::Int => owner.item(),
            (Type::Group, _) if matches!(index.kind, Type::Int | Type::Bool) => {
                Known::new(owner.kind.item(index.kind), owner.detail.clone())
            }
            _ => owner.kind.item(index.kind).into(),
        }
    }
}
