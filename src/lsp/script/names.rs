//! The names that a script can use from its scenes and its imports. They come from the text, so a broken scene has them too.

use std::path::Path;

use super::declarations::Declarations;
use super::tokens::Tokens;
use crate::animation::Easing;
use crate::diagnostic::SourceText;
use crate::format::schema::Kind;
use crate::format::syntax::{Tree, Value};
use crate::lsp::scene::names::{Defined, entries, named, nodes, with_includes};
use crate::lsp::usage::Usage;
use crate::lsp::workspace::Workspace;
use crate::script::key_names;
use crate::script::reference::Type;

/// The most scenes whose names are offered to one script.
const MAX_SCENES: usize = 4;

/// A set of names that are not part of the language.
#[derive(Clone, Copy)]
pub enum Table<'t> {
    Nodes,
    Params,
    Data,
    Materials,
    Prefabs,
    Sounds,
    Buffers,
    Uniforms,
    /// The options of the `Choice` parameter of this name.
    Options(&'t str),
    Keys,
    Easings,
}

impl Table<'_> {
    /// The names that follow a dot on a value of this type, if the user makes them up.
    pub fn of_entries(owner: Type) -> Option<Self> {
        Some(match owner {
            Type::Params => Self::Params,
            Type::Data => Self::Data,
            Type::Materials => Self::Materials,
            Type::Fields(Kind::Table(entry)) if **entry == Kind::Uniform => Self::Uniforms,
            _ => return None,
        })
    }

    pub fn built_in(self) -> Vec<&'static str> {
        match self {
            Self::Keys => key_names().collect(),
            Self::Easings => Easing::names().collect(),
            _ => Vec::new(),
        }
    }

    /// The names in this table that are defined by the scenes which use `script`.
    pub fn defined(self, workspace: &Workspace, script: &Path) -> Vec<Defined> {
        let scenes = Usage::new(workspace).scenes_using(script);
        let scenes = scenes.iter().take(MAX_SCENES).filter_map(|scene| workspace.read(scene));
        scenes.flat_map(|scene| with_includes(workspace, &scene)).flat_map(|scene| self.in_scene(&scene)).collect()
    }

    fn in_scene(self, scene: &SourceText) -> Vec<Defined> {
        let tree = Tree::shared(&scene.text);
        let field = |name| tree.root.field(&scene.text, name);
        match self {
            Self::Nodes => {
                ["nodes", "overlay", "prefabs"].iter().flat_map(|list| nodes(scene, field(list), &|_| true)).collect()
            }
            Self::Params => entries(scene, field("params")),
            Self::Buffers => entries(scene, field("buffers")),
            Self::Data => entries(scene, field("data")),
            Self::Materials => entries(scene, field("materials")),
            Self::Prefabs => entries(scene, field("prefabs")),
            Self::Sounds => entries(scene, field("sounds")),
            Self::Uniforms => uniforms(scene, &tree.root),
            Self::Options(param) => {
                let options =
                    field("params").and_then(|params| params.field(&scene.text, param)?.field(&scene.text, "options"));
                let options = options.into_iter().flat_map(Value::items);
                options.filter_map(|option| named(scene, &option.value, &option.value)).collect()
            }
            Self::Keys | Self::Easings => Vec::new(),
        }
    }
}

fn uniforms(scene: &SourceText, value: &Value) -> Vec<Defined> {
    let mut found = entries(scene, value.field(&scene.text, "uniforms"));
    found.extend(value.items().iter().flat_map(|item| uniforms(scene, &item.value)));
    found
}

/// A function or constant that a file offers to those that import it.
pub fn export(source: &SourceText, name: &str) -> Option<Defined> {
    let tokens = Tokens::new(&source.text, 0);
    let declarations = Declarations::new(source, &tokens, None)?;
    let export = declarations.exports().find(|export| export.name == name)?;
    Some(declared_at(source, &tokens, declarations.token_of(&export, &tokens)?))
}

/// A declaration, whose value is its line and the comments just above that.
pub fn declared_at(source: &SourceText, tokens: &Tokens, name: usize) -> Defined {
    let (text, name_span) = (&*source.text, tokens.spans[name].clone());
    let line_start = text[..name_span.start].rfind('\n').map_or(0, |newline| newline + 1);
    let comments =
        text[..line_start].split_inclusive('\n').rev().take_while(|line| line.trim_start().starts_with("//"));
    let start = line_start - comments.map(str::len).sum::<usize>();
    let line = text[line_start..].lines().next().unwrap_or_default();
    let value_span = start..line_start + line.trim_end().trim_end_matches('{').len();
    Defined { name: tokens.get(name).to_owned(), source: source.clone(), name_span, value_span }
}
