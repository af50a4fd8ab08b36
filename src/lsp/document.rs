//! A text as the protocol sees it: named by a URI, and counted in lines and UTF-16 units.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{self as lsp, Position, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::diagnostic::SourceText;
use crate::source::extension;

#[derive(Clone)]
pub struct Document {
    /// As the editor spells it, if it has the file open.
    pub uri: Uri,
    pub source: SourceText,
    /// The editor's count of its changes.
    pub version: Option<i32>,
    line_starts: Arc<[usize]>,
}

impl Document {
    pub fn new(uri: Uri, source: SourceText, version: Option<i32>) -> Self {
        let later_lines = source.text.match_indices('\n').map(|(newline, _)| newline + 1);
        Self { uri, version, line_starts: std::iter::once(0).chain(later_lines).collect(), source }
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    pub fn extension(&self) -> String {
        extension(&self.source.path)
    }

    /// The byte offset of a position, clamped to its line.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else { return self.text().len() };
        let line = self.text()[start..].lines().next().unwrap_or_default();
        let mut units = 0;
        let passed = line.char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > position.character as usize
        });
        start + passed.map_or(line.len(), |(offset, _)| offset)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text().floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let character = self.text()[self.line_starts[line]..offset].encode_utf16().count();
        Position { line: line as u32, character: character as u32 }
    }

    pub fn range(&self, span: Range<usize>) -> lsp::Range {
        lsp::Range { start: self.position(span.start), end: self.position(span.end) }
    }

    pub fn span(&self, range: lsp::Range) -> Range<usize> {
        let start = self.offset(range.start);
        start..self.offset(range.end).max(start)
    }

    pub fn location(&self, span: Range<usize>) -> lsp::Location {
        lsp::Location { uri: self.uri.clone(), range: self.range(span) }
    }
}

pub fn path_of(uri: &Uri) -> PathBuf {
    let decoded = percent_decode_str(uri.0.strip_prefix("file://").unwrap_or(&uri.0)).decode_utf8_lossy();
    match decoded.as_bytes() {
        [b'/', _, b':', ..] if cfg!(windows) => decoded[1..].into(),
        [first, ..] if cfg!(windows) && *first != b'/' => format!("//{decoded}").into(),
        _ => decoded.as_ref().into(),
    }
}

pub fn uri_of(path: &Path) -> Uri {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let with_host = path.strip_prefix("//").map_or_else(|| format!("/{}", path.trim_start_matches('/')), str::to_owned);
    format!("file://{}", percent_encode(with_host.as_bytes(), ESCAPED)).into()
}
