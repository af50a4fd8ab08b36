//! The files that the editor has open, laid over the disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{DidChangeTextDocumentParams, TextDocumentContentChangeEvent as Change, TextDocumentItem, Uri};
use indexmap::IndexMap;

use super::document::{Document, path_of, uri_of};
use crate::diagnostic::SourceText;
use crate::source::{FileSystem, Sources, extension};

/// Cheap to clone.
#[derive(Clone)]
pub struct Workspace {
    pub documents: IndexMap<PathBuf, Document>,
    /// The project's folder, if the editor named one.
    pub root: Option<PathBuf>,
    /// Whether a completion can say where the cursor goes.
    pub takes_snippets: bool,
    /// Where the files that are not open come from.
    system: Arc<dyn FileSystem>,
}

impl Workspace {
    /// `client` is what the editor sent with `initialize`.
    pub fn new(client: &serde_json::Value, system: Arc<dyn FileSystem>) -> Self {
        let root = client["rootUri"].as_str().or(client["workspaceFolders"][0]["uri"].as_str());
        let completion = &client["capabilities"]["textDocument"]["completion"];
        Self {
            documents: IndexMap::new(),
            root: root.map(|uri| path_of(&uri.into())),
            takes_snippets: completion["completionItem"]["snippetSupport"] == true,
            system,
        }
    }

    pub fn get(&self, uri: &Uri) -> Option<&Document> {
        self.documents.get(&path_of(uri))
    }

    pub fn open(&mut self, item: TextDocumentItem) -> PathBuf {
        let path = path_of(&item.uri);
        let source = SourceText::new(&path, item.text.trim_start_matches('\u{feff}'));
        self.documents.insert(path.clone(), Document::new(item.uri, source, Some(item.version)));
        path
    }

    pub fn change(&mut self, edited: DidChangeTextDocumentParams) -> PathBuf {
        let path = path_of(&edited.text_document.text_document_identifier.uri);
        let Some(document) = self.documents.get_mut(&path) else { return path };
        for change in edited.content_changes {
            let (span, new_text) = match change {
                Change::TextDocumentContentChangePartial(part) => (document.span(part.range), part.text),
                Change::TextDocumentContentChangeWholeDocument(whole) => (0..document.text().len(), whole.text),
            };
            let text = document.with_replaced(span, &new_text);
            let source = SourceText::new(&path, text.trim_start_matches('\u{feff}'));
            *document = Document::new(document.uri.clone(), source, Some(edited.text_document.version));
        }
        path
    }

    pub fn close(&mut self, uri: &Uri) -> PathBuf {
        let path = path_of(uri);
        self.documents.shift_remove(&path);
        path
    }

    /// A scene, script or shader as the editor has it, or else as the disk has it.
    pub fn read(&self, path: &Path) -> Option<SourceText> {
        let open = self.documents.get(path).map(|document| document.source.clone());
        open.or_else(|| Sources::sharing(self.system.clone()).code(path, &extension(path)).ok())
    }

    /// The names in a folder, in order.
    pub fn names_in(&self, folder: &Path) -> Vec<String> {
        let mut names = Vec::from_iter(self.system.names_in(folder).into_iter().filter_map(|it| it.into_string().ok()));
        names.sort();
        names
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        path.is_dir() || !self.system.names_in(path).is_empty()
    }

    pub fn uri(&self, path: &Path) -> Uri {
        self.documents.get(path).map_or_else(|| uri_of(path), |document| document.uri.clone())
    }

    /// For turning offsets in any text into positions.
    pub fn document_for(&self, source: &SourceText) -> Document {
        let open = self.documents.get(&*source.path).filter(|document| document.source.text == source.text);
        open.cloned().unwrap_or_else(|| Document::new(self.uri(&source.path), source.clone(), None))
    }

    /// For loading a scene with its unsaved text.
    pub fn sources(&self) -> Sources {
        let mut sources = Sources::sharing(self.system.clone());
        self.documents.keys().for_each(|path| self.lay_over(&mut sources, path));
        sources
    }

    /// Has `sources` serve one file as the editor has it, or from the disk if it is not open.
    pub fn lay_over(&self, sources: &mut Sources, path: &Path) {
        match self.documents.get(path) {
            Some(document) => sources.overlay(path, document.text()),
            None => sources.remove_overlay(path),
        }
    }
}
