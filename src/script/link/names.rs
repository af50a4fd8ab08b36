//! What one file declares at its top level, and so what the names in its functions mean.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use rhai::{AST, ASTFlags, FnAccess, ImmutableString, Module, ScriptFuncDef, Stmt};

#[derive(Default)]
pub struct Names {
    /// Appended to the names of an imported file's functions, since all files' functions share one table.
    suffix: String,
    pub functions: Vec<Rc<ScriptFuncDef>>,
    /// The slot of each constant.
    pub constants: IndexMap<ImmutableString, usize>,
    pub variables: Vec<ImmutableString>,
    /// By the name that other files use: the variable, and the slot that gets its last value.
    pub exports: IndexMap<ImmutableString, (ImmutableString, usize)>,
    pub imports: HashMap<ImmutableString, Rc<Names>>,
    known_functions: HashSet<ImmutableString>,
}

impl Names {
    /// Takes the slots that it needs from `slot_count` on.
    pub fn of(ast: &AST, suffix: String, slot_count: &mut usize) -> Self {
        let mut names = Self { suffix, functions: ast.iter_fn_def().cloned().collect(), ..Self::default() };
        names.functions.sort_by_key(|function| function.body.start_position());
        names.known_functions = names.functions.iter().map(|function| function.name.clone()).collect();
        let mut next_slot = || std::mem::replace(slot_count, *slot_count + 1);
        let mut exported = Vec::new();
        for statement in ast.statements() {
            match statement {
                Stmt::Var(parts, flags, _) => {
                    let name = &parts.0.name;
                    names.variables.retain(|earlier| earlier != name);
                    if flags.contains(ASTFlags::CONSTANT) {
                        names.constants.entry(name.clone()).or_insert_with(&mut next_slot);
                    } else {
                        names.constants.shift_remove(name);
                        names.variables.push(name.clone());
                    }
                    exported.extend(flags.contains(ASTFlags::EXPORTED).then_some((name, name)));
                }
                Stmt::Export(parts, _) => {
                    let (name, alias) = (&parts.0.name, &parts.1.name);
                    exported.push((if alias.is_empty() { name } else { alias }, name));
                }
                _ => {}
            }
        }
        for (alias, name) in exported {
            let slot = names.constants.get(name).copied().unwrap_or_else(&mut next_slot);
            names.exports.insert(alias.clone(), (name.clone(), slot));
        }
        names
    }

    pub fn has_function(&self, name: &str) -> bool {
        self.functions.iter().any(|function| function.name == name)
    }

    /// Whether a call of this name may lead to a script's function, here or in an import.
    pub fn knows_function(&self, name: &str) -> bool {
        self.known_functions.contains(name)
    }

    pub fn add_import(&mut self, alias: ImmutableString, module: Rc<Self>) -> Option<Rc<Self>> {
        self.known_functions.extend(module.known_functions.iter().cloned());
        self.imports.insert(alias, module)
    }

    pub fn function(&self, name: &str, parameter_count: usize) -> Option<&ScriptFuncDef> {
        let mut untyped = self.functions.iter().filter(|function| function.this_type.is_none());
        untyped.find(|function| function.name == name && function.params.len() == parameter_count).map(Rc::as_ref)
    }

    pub fn public_functions(&self) -> impl Iterator<Item = &ScriptFuncDef> {
        let is_public = |function: &&ScriptFuncDef| function.access == FnAccess::Public && !is_closure(&function.name);
        self.functions.iter().map(Rc::as_ref).filter(is_public)
    }

    pub fn linked_name(&self, name: &str) -> ImmutableString {
        format!("{name}{}", self.suffix).into()
    }

    /// A function under its name in the shared table. Closures and typed methods keep theirs.
    pub fn linked(&self, function: &ScriptFuncDef) -> ScriptFuncDef {
        let keeps_name = is_closure(&function.name) || function.this_type.is_some();
        let name = if keeps_name { function.name.clone() } else { self.linked_name(&function.name) };
        ScriptFuncDef { name, ..function.clone() }
    }

    /// The hash that Rhai finds a function by. It gives that out only on registering one.
    pub fn linked_hash(&self, function: &ScriptFuncDef) -> u64 {
        Module::new().set_script_fn(self.linked(function))
    }
}

/// Rhai gives closures names that no script could write.
pub fn is_closure(function_name: &str) -> bool {
    !rhai::is_valid_identifier(function_name)
}
