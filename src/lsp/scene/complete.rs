//! Completion in scene files: fields, variants, names, tracks, colours and paths.

use foldhash::HashSet;
use gen_lsp_types::{CompletionItem, CompletionItemKind as Icon, InsertTextFormat, TextEdit};

use super::cursor::{Cursor, Spot};
use super::names;
use super::tracks::{self, Owner};
use crate::animation::Easing;
use crate::format::schema::{Kind, Record};
use crate::format::syntax::{Lexer, Span, TokenKind, Tree, quote};
use crate::lsp::completion::push_in_order;
use crate::lsp::document::Document;
use crate::lsp::markdown;
use crate::lsp::workspace::Workspace;
use crate::source::{Disk, extension, resolve};

/// The most entries of a folder that are offered.
const MAX_FILES: usize = 2_000;

pub fn complete(workspace: &Workspace, document: &Document, offset: usize) -> Option<Vec<CompletionItem>> {
    let text = document.text();
    let token = Lexer::new(text).take_while(|token| token.span.start < offset).last();
    if token.is_some_and(|token| token.kind == TokenKind::Comment && offset <= token.span.end) {
        return None;
    }
    let tree = Tree::shared(&document.source.text);
    let cursor = Cursor::at(text, &tree, offset)?;
    let mut menu = Menu { workspace, document, cursor: &cursor, items: Vec::new() };
    match cursor.spot {
        Spot::Key { .. } if tracks::is_at_name(&cursor) => menu.track_names(),
        Spot::Value { has_brackets, .. } if let Some(track) = tracks::name_at_value(&cursor) => {
            menu.key_values(&track, has_brackets);
        }
        Spot::Value { field: Some(field), .. } if field.name == "ease" => menu.eases(),
        Spot::Key { has_colon } => {
            if let Some(record) = cursor.group()?.content(text).record() {
                menu.fields(record, has_colon);
            }
        }
        Spot::Value { kind, has_brackets, .. } if !cursor.is_in_string() => menu.values(kind, has_brackets),
        Spot::Value { kind: Kind::Color | Kind::Tint | Kind::Uniform, .. } => menu.color_names(),
        Spot::Value { .. } => {}
    }
    menu.names();
    menu.files();
    Some(menu.items)
}

struct Menu<'m> {
    workspace: &'m Workspace,
    document: &'m Document,
    cursor: &'m Cursor<'m>,
    items: Vec<CompletionItem>,
}

impl Menu<'_> {
    /// Items stay in the order in which they are offered.
    fn offer(&mut self, icon: Icon, label: &str, span: Span, new_text: String) -> &mut CompletionItem {
        let edit = TextEdit { range: self.document.range(span), new_text };
        push_in_order(&mut self.items, icon, label, edit)
    }

    /// Replaces the word at the cursor. If `spelling` ends in brackets, the cursor is left between them.
    fn offer_word(&mut self, icon: Icon, label: &str, mut spelling: String, doc: &str) -> &mut CompletionItem {
        let is_snippet = self.workspace.takes_snippets && spelling.ends_with("()");
        if is_snippet {
            spelling.insert_str(spelling.len() - 1, "$0");
        }
        let item = self.offer(icon, label, self.cursor.word.clone(), spelling);
        item.insert_text_format = is_snippet.then_some(InsertTextFormat::Snippet);
        item.documentation = (!doc.is_empty()).then(|| markdown(doc.to_owned()).into());
        item
    }

    /// Replaces what is in the string at the cursor after its first `kept` bytes, or else writes a string.
    fn offer_string(&mut self, icon: Icon, label: &str, kept: usize) -> &mut CompletionItem {
        let (word, literal) = (self.cursor.word.clone(), quote(label));
        if !self.cursor.is_in_string() {
            return self.offer(icon, label, word, literal);
        }
        let is_closed = word.len() > 1 && self.cursor.text[word.clone()].ends_with('"');
        let needs_quote = !is_closed && icon != Icon::Folder;
        let start = word.start + 1 + kept;
        let end = if is_closed { word.end - 1 } else { self.cursor.offset };
        self.offer(icon, label, start..end.max(start), literal[1..literal.len() - usize::from(!needs_quote)].to_owned())
    }

    /// The keys beside the one that is being typed.
    fn taken_keys(&self) -> HashSet<String> {
        let items = self.cursor.group().map_or(&[][..], |group| group.value.items());
        let others = items.iter().filter(|item| item.key.as_ref() != Some(&self.cursor.word));
        others.filter_map(|item| Some(item.key(self.cursor.text)?.into_owned())).collect()
    }

    fn fields(&mut self, record: &Record, has_colon: bool) {
        let taken = self.taken_keys();
        for field in record.fields.iter().filter(|field| !taken.contains(&field.name)) {
            let spelling = format!("{}{}", field.name, if has_colon { "" } else { ": " });
            self.offer_word(Icon::Field, &field.name, spelling, &field.doc).detail = Some(field.kind.to_string());
        }
    }

    fn values(&mut self, kind: &Kind, has_brackets: bool) {
        let with_brackets = |name: &str, spelling: String| if has_brackets { name.to_owned() } else { spelling };
        for variant in kind.choice().into_iter().flat_map(|choice| &choice.variants) {
            let spelling = with_brackets(&variant.name, variant.spelling());
            self.offer_word(Icon::EnumMember, &variant.name, spelling, &variant.doc);
        }
        if self.cursor.around.is_empty() {
            self.offer_word(Icon::Struct, "Scene", with_brackets("Scene", "Scene()".to_owned()), "");
        }
        match kind {
            Kind::Bool => {
                for flag in ["true", "false"] {
                    self.offer_word(Icon::Keyword, flag, flag.to_owned(), "");
                }
            }
            Kind::Color | Kind::Tint => self.color_names(),
            _ => {}
        }
    }

    fn track_names(&mut self) {
        let Some(Owner { world, node }) = Owner::at(self.workspace, self.document, self.cursor) else { return };
        let taken = self.taken_keys();
        for (name, kind) in world.track_names(node).into_iter().filter(|(name, _)| !taken.contains(name)) {
            let doc = world.track_address(node, &name).map_or("", |address| address.doc);
            let item = self.offer_string(Icon::Property, &name, 0);
            (item.detail, item.documentation) = (Some(kind.to_string()), Some(markdown(doc.to_owned()).into()));
        }
    }

    fn key_values(&mut self, track: &str, has_brackets: bool) {
        let Some(owner) = Owner::at(self.workspace, self.document, self.cursor) else { return };
        let Ok(address) = owner.world.track_address(owner.node, track) else { return };
        let (kind, names) = (&address.expected.kind, owner.named_values(&address));
        let is_offered_otherwise = !names.is_empty() || *kind == Kind::Bool || kind.choice().is_some();
        if self.cursor.is_in_string() {
            if matches!(kind, Kind::Color | Kind::Tint) {
                self.color_names();
            }
        } else {
            if let Ok(value) = owner.world.value_to_key(owner.node, track)
                && !(has_brackets || is_offered_otherwise || value.json.is_null())
            {
                let spelling = value.to_ron();
                self.offer_word(Icon::Value, &spelling, spelling.clone(), "Its value without keys.");
            }
            self.values(kind, has_brackets);
        }
        names.iter().for_each(|name| _ = self.offer_string(Icon::Reference, name, 0));
    }

    fn eases(&mut self) {
        for name in Easing::names().chain(["cubic-bezier(0.25, 0.1, 0.25, 1)"]) {
            self.offer_string(Icon::EnumMember, name, 0);
        }
    }

    fn color_names(&mut self) {
        for (name, [red, green, blue]) in csscolorparser::NAMED_COLORS.entries() {
            // Editors draw a swatch for an item whose documentation is a hex code.
            let hex = format!("#{red:02x}{green:02x}{blue:02x}");
            self.offer_string(Icon::Color, name.as_str(), 0).documentation = Some(hex.into());
        }
    }

    fn names(&mut self) {
        let mut seen =
            if matches!(self.cursor.spot, Spot::Key { .. }) { self.taken_keys() } else { HashSet::default() };
        for defined in names::defined(self.workspace, self.document, self.cursor) {
            if seen.insert(defined.name.clone()) {
                let first_line = defined.source.text[defined.value_span].lines().next().unwrap_or_default();
                self.offer_string(Icon::Reference, &defined.name, 0).detail =
                    Some(first_line.chars().take(80).collect());
            }
        }
    }

    fn files(&mut self) {
        let extensions = names::file_extensions(self.cursor);
        if extensions.is_empty() {
            return;
        }
        let typed = self.cursor.text[self.cursor.word.start..self.cursor.offset].strip_prefix('"').unwrap_or_default();
        let typed_folder = &typed[..typed.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
        let folder = resolve(&Disk, &self.document.source.path, typed_folder);
        for name in self.workspace.names_in(&folder).iter().filter(|name| !name.starts_with('.')).take(MAX_FILES) {
            let path = &folder.join(name);
            if self.workspace.is_folder(path) {
                self.offer_string(Icon::Folder, &format!("{name}/"), typed_folder.len());
            } else if extensions.contains(&extension(path).as_str()) && **path != *self.document.source.path {
                self.offer_string(Icon::File, name, typed_folder.len());
            }
        }
    }
}
