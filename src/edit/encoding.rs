//! Writes text back in the encoding that its file has.

use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use crate::atomic;
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

/// Replaces a file's text in one step, keeping its encoding, byte-order mark, permissions and links.
pub fn save_text(path: &Path, text: &str) -> Result<(), Diagnostic> {
    let earlier = Sources::default().bytes(path)?;
    let (encoding, mark_length) = Encoding::for_bom(&earlier).unwrap_or((encoding_rs::UTF_8, 0));
    let ends_lines_with_returns = earlier.contains(&b'\r') && !earlier.contains(&b'\n');
    let text = if ends_lines_with_returns { &text.replace('\n', "\r") } else { text };
    let mut bytes = earlier[..mark_length].to_vec();
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(text.as_bytes());
    }
    atomic::write(path, bytes)
}
