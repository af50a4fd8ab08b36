//! The language server, for the page's editor.

use std::sync::Arc;

use wasm_bindgen::prelude::*;

use super::host::{PageFiles, publish};
use crate::lsp::Server;

#[wasm_bindgen]
pub struct LanguageServer(Server);

#[wasm_bindgen]
impl LanguageServer {
    /// `client` is the JSON that an editor would send with `initialize`.
    #[wasm_bindgen(constructor)]
    pub fn new(client: &str) -> Result<Self, JsError> {
        let send = |notification| publish(&serde_json::json!(notification).to_string());
        Ok(Self(Server::new(&serde_json::from_str(client)?, Arc::new(PageFiles), send)))
    }

    /// Takes a message of the protocol, and publishes its answer if it has one.
    pub fn receive(&mut self, message: &str) -> Result<(), JsError> {
        if let Some(response) = self.0.receive(&serde_json::from_str(message)?) {
            publish(&serde_json::to_string(&response)?);
        }
        Ok(())
    }

    /// Publishes the problems of what has changed.
    pub fn check(&mut self) {
        self.0.check();
    }
}
