//! What the strings of a scene refer to: materials, prefabs, textures, fonts, markers, nodes, arguments and files.

use indexmap::IndexMap;

use super::cursor::{Cursor, Spot};
use crate::audio;
use crate::diagnostic::SourceText;
use crate::format::schema::Kind;
use crate::format::syntax::{Span, Tree, Value};
use crate::lsp::document::Document;
use crate::lsp::workspace::Workspace;
use crate::source::{Disk, extension, resolve};

/// A name, and where it is given its meaning.
pub struct Defined {
    pub name: String,
    pub source: SourceText,
    pub name_span: Span,
    pub value_span: Span,
}

impl Defined {
    /// The start of its value, as a Markdown code block.
    pub fn quoted(&self) -> String {
        const MAX_LINES: usize = 12;
        let lines: Vec<_> = self.source.text[self.value_span.clone()].lines().take(MAX_LINES).collect();
        format!("```{}\n{}\n```", extension(&self.source.path), lines.join("\n"))
    }
}

/// The kinds of file that the string under the cursor may name.
pub fn file_extensions(cursor: &Cursor) -> &'static [&'static str] {
    const PICTURES: &[&str] = &["png", "jpg", "jpeg", "webp", "hdr", "exr"];
    let Spot::Value { kind, field: Some(field), .. } = cursor.spot else { return &[] };
    let is_in =
        |name: &str| cursor.around.last().and_then(|group| group.kind.record()).is_some_and(|it| it.name == name);
    match (field.name.as_str(), kind) {
        _ if is_texture(kind) => PICTURES,
        ("sounds", Kind::Text) => audio::EXTENSIONS,
        ("file", Kind::Text) if is_in("AudioClip") => audio::EXTENSIONS,
        ("file", Kind::Text) if is_in("Svg") || is_in("Extrusion") => &["svg"],
        ("file" | "image", Kind::Text) => PICTURES,
        ("include", Kind::Text) => &["ron"],
        ("script" | "scripts", Kind::Text) => &["rhai"],
        ("path", Kind::Text) => &["wgsl"],
        ("model", Kind::Text) => &["gltf", "glb", "obj", "stl", "ply", "json"],
        ("data", Kind::Text) => &["csv", "tsv", "json", "ron"],
        ("font" | "fonts", Kind::Text) => &["ttf", "otf", "ttc", "otc"],
        _ => &[],
    }
}

fn is_texture(kind: &Kind) -> bool {
    kind.record().is_some_and(|record| record.name == "Sampling")
}

/// The names that can stand at the cursor.
pub fn defined(workspace: &Workspace, document: &Document, cursor: &Cursor) -> Vec<Defined> {
    let (source, text) = (&document.source, document.text());
    let [.., group] = &cursor.around[..] else { return Vec::new() };
    let in_scenes = |table| {
        let scenes = with_includes(workspace, source);
        scenes
            .iter()
            .flat_map(|scene| entries(scene, Tree::shared(&scene.text).root.field(&scene.text, table)))
            .collect()
    };
    if group.value.name(text) == Some("Arg") {
        let prefab = cursor.around.iter().find(|outer| *outer.kind == Kind::Prefab);
        return entries(source, prefab.and_then(|prefab| prefab.value.field(text, "args")));
    }
    match cursor.spot {
        Spot::Value { kind, .. } if is_texture(kind) => {
            let buffers = entries(source, cursor.around[0].value.field(text, "buffers"));
            Vec::into_iter(in_scenes("textures")).chain(buffers).collect()
        }
        Spot::Value { kind: Kind::Named(time), field: Some(field), .. }
            if matches!(**time, Kind::Number(_)) && field.name != "focus" =>
        {
            entries(source, cursor.around[0].value.field(text, "markers"))
        }
        Spot::Value { kind, field: Some(field), .. } => match field.name.as_str() {
            "material" => in_scenes("materials"),
            "font" => in_scenes("fonts"),
            "prefab" => in_scenes("prefabs"),
            "camera" if cursor.around.len() == 1 => {
                let is_camera = |node: &Value| node.field(text, "camera").is_some();
                ["nodes", "prefabs"]
                    .iter()
                    .flat_map(|list| nodes(source, group.value.field(text, list), &is_camera))
                    .collect()
            }
            "points_at" | "to" if *kind == Kind::Text => {
                let lists = ["nodes", "overlay", "prefabs"].map(|list| cursor.around[0].value.field(text, list));
                lists.into_iter().flat_map(|list| nodes(source, list, &|_| true)).collect()
            }
            "value" => {
                let options = group.value.field(text, "options").into_iter().flat_map(Value::items);
                options.filter_map(|option| named(source, &option.value, &option.value)).collect()
            }
            _ => Vec::new(),
        },
        Spot::Key { .. } if matches!(group.kind, Kind::Table(_)) => match group.field_name() {
            "params" => params_of_scripts(workspace, source),
            table @ ("args" | "overrides") => inside_prefab(cursor, table, in_scenes("prefabs")).unwrap_or_default(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// The arguments or the inner nodes of the prefab that the node around the cursor uses.
fn inside_prefab(cursor: &Cursor, table: &str, prefabs: Vec<Defined>) -> Option<Vec<Defined>> {
    let [.., node, _] = &cursor.around[..] else { return None };
    let name = node.value.field(cursor.text, "prefab")?.string(cursor.text)?;
    let source = prefabs.into_iter().find(|prefab| prefab.name == name)?.source;
    let tree = Tree::shared(&source.text);
    let prefab = tree.root.field(&source.text, "prefabs")?.field(&source.text, &name)?;
    Some(match table {
        "args" => entries(&source, prefab.field(&source.text, "args")),
        _ => nodes(&source, prefab.field(&source.text, "children"), &|_| true),
    })
}

/// The scene, then each one that it includes.
pub fn with_includes(workspace: &Workspace, scene: &SourceText) -> Vec<SourceText> {
    let mut scenes = IndexMap::from([(scene.path.to_path_buf(), scene.clone())]);
    let mut visited = 0;
    while let Some((_, scene)) = scenes.get_index(visited) {
        for included in listed_files(workspace, scene, "include", "ron") {
            scenes.entry(included.path.to_path_buf()).or_insert(included);
        }
        visited += 1;
    }
    scenes.into_values().collect()
}

fn listed_files(workspace: &Workspace, scene: &SourceText, list: &str, kind: &str) -> Vec<SourceText> {
    let tree = Tree::shared(&scene.text);
    let names = tree.root.field(&scene.text, list).into_iter().flat_map(Value::items);
    let paths = names.filter_map(|name| Some(resolve(&Disk, &scene.path, &name.value.string(&scene.text)?)));
    paths.filter(|path| extension(path) == kind).filter_map(|path| workspace.read(&path)).collect()
}

/// Each `params.NAME` in the scene's scripts.
fn params_of_scripts(workspace: &Workspace, scene: &SourceText) -> Vec<Defined> {
    let mut read = Vec::new();
    for script in listed_files(workspace, scene, "scripts", "rhai") {
        for (start, prefix) in script.text.match_indices("params.") {
            let after = &script.text[start + prefix.len()..];
            let name = after.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
            let span = start..start + prefix.len() + name.len();
            read.push(Defined {
                name: name.to_owned(),
                source: script.clone(),
                name_span: span.clone(),
                value_span: span,
            });
        }
    }
    read.retain(|param| !param.name.is_empty());
    read
}

pub fn entries(source: &SourceText, table: Option<&Value>) -> Vec<Defined> {
    let entries = table.into_iter().flat_map(Value::items).filter_map(|entry| {
        let (name, name_span) = (entry.key(&source.text)?.into_owned(), entry.key.clone()?);
        Some(Defined { name, source: source.clone(), name_span, value_span: entry.value.span.clone() })
    });
    entries.collect()
}

/// The named nodes in a list, at any depth, that are wanted.
pub fn nodes(source: &SourceText, list: Option<&Value>, is_wanted: &dyn Fn(&Value) -> bool) -> Vec<Defined> {
    let mut found = Vec::new();
    for node in list.into_iter().flat_map(Value::items).map(|item| &item.value) {
        let name = node.field(&source.text, "name").filter(|_| is_wanted(node));
        found.extend(name.and_then(|name| named(source, name, node)));
        found.extend(nodes(source, node.field(&source.text, "children"), is_wanted));
    }
    found
}

pub fn named(source: &SourceText, name: &Value, value: &Value) -> Option<Defined> {
    let (name_span, value_span) = (name.span.clone(), value.span.clone());
    Some(Defined { name: name.string(&source.text)?.into_owned(), source: source.clone(), name_span, value_span })
}
