//! Talking to an editor that runs the server as a program.

use std::sync::Arc;

use gen_lsp_types as lsp;
use lsp_server::{Connection, Message, Response};
use serde_json::json;

use super::checks::Checks;
use super::invalid;
use super::workspace::Workspace;
use crate::diagnostic::Diagnostic;
use crate::source::Disk;

/// Serves one editor until it says to stop. Needs a stack of [`crate::format::STACK_BYTES`].
pub fn serve(connection: Connection) -> Result<(), Diagnostic> {
    let failed = |error| Diagnostic::error(format!("the conversation with the editor failed: {error}"));
    let (id, client) = connection.initialize_start().map_err(failed)?;
    let about = json!({"name": "pinwheel", "version": env!("CARGO_PKG_VERSION")});
    let send = |response: Response| drop(connection.sender.send(response.into()));
    send(Response::new_ok(id, json!({"capabilities": capabilities(), "serverInfo": about})));

    let sender = connection.sender.clone();
    let workspace = Workspace::new(&client, Arc::new(Disk));
    let checks = Checks::start(&workspace, move |notification| drop(sender.send(notification.into())))?;
    // This becomes `None` after `shutdown`.
    let mut server = Some((workspace, checks));
    for message in &connection.receiver {
        match (message, &mut server) {
            (Message::Notification(notification), _) if notification.method == "exit" => break,
            (Message::Request(request), None) => send(invalid(&request, "the language server has shut down")),
            (Message::Request(request), Some(_)) if request.method == "shutdown" => {
                server = None;
                send(Response::new_ok(request.id, ()));
            }
            (Message::Request(request), Some((workspace, _))) => send(workspace.answer(&request)),
            (Message::Notification(notification), Some((workspace, checks))) => {
                workspace.take_note(&notification).into_iter().for_each(|changed| checks.request(workspace, changed));
            }
            (Message::Notification(_), None) | (Message::Response(_), _) => {}
        }
    }
    match server {
        Some(_) => Err(Diagnostic::error("the editor left without asking the language server to shut down")),
        None => Ok(()),
    }
}

fn capabilities() -> serde_json::Value {
    json!({
        "textDocumentSync": {"openClose": true, "change": lsp::TextDocumentSyncKind::Incremental, "save": true},
        "completionProvider": {"triggerCharacters": ["\"", "(", "/", ".", ":"]},
        "hoverProvider": true,
        "definitionProvider": true,
        "documentSymbolProvider": true,
        "colorProvider": true,
        "documentFormattingProvider": true,
    })
}
