//! The language server. Requests are answered from the text alone, at once; whole scenes are
//! checked on another thread. It needs no GPU and writes no file.

mod checks;
mod completion;
#[cfg(feature = "lsp")]
mod conversation;
mod document;
#[cfg(feature = "web")]
mod in_place;
mod scene;
mod script;
mod usage;
mod workspace;

use std::path::PathBuf;

use gen_lsp_types::{self as lsp, LspRequestMethod as Method, TextDocumentIdentifier, TextDocumentPositionParams};
use lsp_server::{ErrorCode, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

#[cfg(feature = "lsp")]
pub use self::conversation::serve;
use self::document::Document;
#[cfg(feature = "web")]
pub use self::in_place::Server;
use self::workspace::Workspace;
#[cfg(feature = "internals")]
pub use document::path_in;

fn invalid(request: &Request, reason: &str) -> Response {
    Response::new_err(request.id.clone(), ErrorCode::InvalidRequest as i32, reason.to_owned())
}

type Answer<T> = fn(&Workspace, &Document, usize) -> Option<T>;

impl Workspace {
    fn answer(&self, request: &Request) -> Response {
        let scene = |id: TextDocumentIdentifier| self.get(&id.uri).filter(|file| file.extension() == "ron");
        match Method::from(request.method.as_str()) {
            Method::Initialize => invalid(request, "the language server has already started"),
            Method::TextDocumentCompletion => reply(request, |at| self.ask(&at, scene::complete, script::complete)),
            Method::TextDocumentHover => reply(request, |at| self.ask(&at, scene::hover, script::hover)),
            Method::TextDocumentDefinition => reply(request, |at| self.ask(&at, scene::definition, script::definition)),
            Method::TextDocumentDocumentSymbol => {
                reply(request, |asked: lsp::DocumentSymbolParams| scene(asked.text_document).map(scene::outline))
            }
            Method::TextDocumentDocumentColor => reply(request, |asked: lsp::DocumentColorParams| {
                scene(asked.text_document).map(scene::colors).unwrap_or_default()
            }),
            Method::TextDocumentColorPresentation => reply(request, |asked: lsp::ColorPresentationParams| {
                let spell = |document| scene::color_spellings(document, asked.range, asked.color);
                scene(asked.text_document).map(spell).unwrap_or_default()
            }),
            Method::TextDocumentFormatting => {
                reply(request, |asked: lsp::DocumentFormattingParams| scene::format(scene(asked.text_document)?))
            }
            _ => {
                let message = format!("`{}` is not supported", request.method);
                Response::new_err(request.id.clone(), ErrorCode::MethodNotFound as i32, message)
            }
        }
    }

    /// Answers a request about a place, in the way of its file's language.
    fn ask<T>(&self, at: &TextDocumentPositionParams, in_scene: Answer<T>, in_script: Answer<T>) -> Option<T> {
        let document = self.get(&at.text_document.uri)?;
        let offset = document.offset(at.position);
        match document.extension().as_str() {
            "ron" => in_scene(self, document, offset),
            "rhai" => in_script(self, document, offset),
            _ => None,
        }
    }

    /// Gives the file that has changed, if any has.
    fn take_note(&mut self, notification: &Notification) -> Option<PathBuf> {
        Some(if let Some(opened) = read::<lsp::DidOpenTextDocumentNotification>(notification) {
            self.open(opened.text_document)
        } else if let Some(edited) = read::<lsp::DidChangeTextDocumentNotification>(notification) {
            self.change(edited)
        } else if let Some(closed) = read::<lsp::DidCloseTextDocumentNotification>(notification) {
            self.close(&closed.text_document.uri)
        } else if let Some(saved) = read::<lsp::DidSaveTextDocumentNotification>(notification) {
            document::path_of(&saved.text_document.uri)
        } else {
            return None;
        })
    }
}

fn reply<P: DeserializeOwned, R: Serialize>(request: &Request, answer: impl FnOnce(P) -> R) -> Response {
    match P::deserialize(&request.params) {
        Ok(asked) => Response::new_ok(request.id.clone(), answer(asked)),
        Err(error) => Response::new_err(request.id.clone(), ErrorCode::InvalidParams as i32, error.to_string()),
    }
}

/// The content, if the notification is a well-formed `N`.
fn read<N: lsp::Notification>(notification: &Notification) -> Option<N::Params> {
    (notification.method == N::METHOD.as_str()).then(|| serde_json::from_value(notification.params.clone()).ok())?
}

fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}
