//! The names that a script declares, and where each can be seen.

use std::ops::Range;

use super::tokens::Tokens;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Variable,
    Constant,
    Parameter,
    /// The first variable of a `for` loop.
    Item,
    Function,
    Import,
}

/// All numbers count tokens.
pub struct Declaration {
    pub role: Role,
    pub name: usize,
    /// The block that it is declared in, from the declaration on. `None` at the top level.
    scope: Option<Range<usize>>,
}

pub struct Declarations {
    pub all: Vec<Declaration>,
    /// The bodies of the functions other than `tick`, which do not see top-level variables.
    helpers: Vec<Range<usize>>,
}

impl Declarations {
    pub fn new(tokens: &Tokens) -> Self {
        let (mut all, mut helpers) = (Vec::<Declaration>::new(), Vec::<Range<usize>>::new());
        // For each open block, the first declaration that belongs to it.
        let mut blocks: Vec<usize> = Vec::new();
        // The first of the parameters or loop variables that wait for their block.
        let mut waiting = None;
        for index in 0..tokens.spans.len() {
            let declare = |role, name| Declaration { role, name, scope: Some(name..usize::MAX) };
            match tokens.get(index) {
                "{" if tokens.before(index, 1) != "#" => blocks.push(waiting.take().unwrap_or(all.len())),
                "{" => blocks.push(all.len()),
                "}" => {
                    let scopes =
                        all[blocks.pop().unwrap_or(0)..].iter_mut().filter_map(|declared| declared.scope.as_mut());
                    let helper = helpers.last_mut().filter(|_| blocks.is_empty());
                    scopes.chain(helper).for_each(|scope| scope.end = scope.end.min(index + 1));
                }
                keyword @ ("let" | "const" | "as") if tokens.is_name(index + 1) => {
                    let roles = [("let", Role::Variable), ("const", Role::Constant)];
                    let role = roles.iter().find(|(word, _)| *word == keyword).map_or(Role::Import, |(_, role)| *role);
                    let declared = declare(role, index + 1);
                    all.push(Declaration { scope: declared.scope.clone().filter(|_| !blocks.is_empty()), ..declared });
                }
                "for" => {
                    waiting = Some(all.len());
                    let head = (index + 1..index + 6).take_while(|&next| tokens.get(next) != "in");
                    let names = head.filter(|&next| tokens.is_name(next));
                    all.extend(
                        [Role::Item, Role::Parameter].into_iter().zip(names).map(|(role, name)| declare(role, name)),
                    );
                }
                "fn" if tokens.is_name(index + 1) => {
                    all.push(Declaration { role: Role::Function, name: index + 1, scope: None });
                    helpers.extend((tokens.get(index + 1) != "tick").then_some(index..usize::MAX));
                    waiting = Some(all.len());
                    let head = (index + 3..).take_while(|&next| tokens.is_name(next) || tokens.get(next) == ",");
                    all.extend(head.filter(|&next| tokens.is_name(next)).map(|name| declare(Role::Parameter, name)));
                }
                _ => {}
            }
        }
        Self { all, helpers }
    }

    /// Those that a token can use, the latest first.
    pub fn visible_at(&self, index: usize) -> impl Iterator<Item = &Declaration> {
        let is_in_helper = self.helpers.iter().any(|body| body.contains(&index));
        self.all.iter().rev().filter(move |declared| match &declared.scope {
            Some(scope) => scope.contains(&index),
            None => declared.role != Role::Variable || !is_in_helper,
        })
    }
}
