//! What the worker's script does for the player.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;

use wasm_bindgen::prelude::*;

use crate::diagnostic::Diagnostic;
use crate::source::FileSystem;

#[wasm_bindgen(module = "pinwheel-host")]
extern "C" {
    /// Nothing if there is no such file. It throws a text if it cannot find out.
    #[wasm_bindgen(catch, js_name = readFile)]
    fn read_file(path: &str) -> Result<Option<js_sys::Uint8Array>, JsValue>;

    #[wasm_bindgen(js_name = namesIn)]
    fn names_in(folder: &str) -> Vec<String>;

    /// Asks for a turn, after the present one.
    pub fn wake();

    #[wasm_bindgen(js_name = notePanic)]
    fn note_panic(message: &str);

    /// Hands over a message of the language server.
    pub fn publish(message: &str);
}

#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| note_panic(&panic.to_string())));
}

pub fn thrown(problem: Diagnostic) -> JsError {
    JsError::new(&problem.hint.iter().fold(problem.message.clone(), |message, hint| format!("{message}; {hint}")))
}

/// The scene's files, as the page has them.
#[derive(Debug)]
pub struct PageFiles;

impl FileSystem for PageFiles {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        match read_file(&path.to_string_lossy()) {
            Ok(Some(content)) if u64::from(content.length()) > limit => Err(ErrorKind::FileTooLarge.into()),
            Ok(content) => Ok(content.ok_or(ErrorKind::NotFound)?.to_vec()),
            Err(why) => Err(io::Error::other(why.as_string().unwrap_or_default())),
        }
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        names_in(&folder.to_string_lossy()).into_iter().map(OsString::from).collect()
    }
}
