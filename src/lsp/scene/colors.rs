//! Colour swatches, and what the editor's colour picker writes.

use gen_lsp_types::{self as lsp, ColorInformation, ColorPresentation};

use super::MAX_LISTED;
use super::cursor::Typed;
use crate::format::schema::Kind;
use crate::format::syntax::{Form, Tree, quote};
use crate::format::{Color, from_ron};
use crate::lsp::document::Document;

pub fn colors(document: &Document) -> Vec<ColorInformation> {
    let tree = Tree::shared(&document.source.text);
    let mut swatches = Vec::new();
    collect(document, Typed::root(&tree), &mut swatches);
    swatches
}

fn collect(document: &Document, typed: Typed, swatches: &mut Vec<ColorInformation>) {
    if swatches.len() == MAX_LISTED {
        return;
    }
    let (text, span) = (document.text(), typed.value.span.clone());
    let may_be_color = match typed.kind {
        Kind::Color | Kind::Tint => true,
        Kind::Uniform => matches!(typed.value.form, Form::Text),
        _ => matches!(typed.field_name(), "args" | "value") && matches!(typed.value.form, Form::Text),
    };
    if !may_be_color {
        (0..typed.value.items().len()).for_each(|index| collect(document, typed.child(text, index), swatches));
    } else if let Ok(Color([red, green, blue, alpha])) = from_ron(&text[span.clone()]) {
        swatches.push(ColorInformation { range: document.range(span), color: lsp::Color { red, green, blue, alpha } });
    }
}

/// A string stays a string, since among a shader's uniforms a tuple is not a colour.
pub fn color_spellings(document: &Document, range: lsp::Range, color: lsp::Color) -> Vec<ColorPresentation> {
    let channels = [color.red, color.green, color.blue, color.alpha];
    let mut labels = vec![quote(&Color(channels).to_hex())];
    if document.text()[document.span(range)].starts_with('(') {
        let shown = channels[..if color.alpha < 1.0 { 4 } else { 3 }].iter();
        let numbers: Vec<_> = shown.map(|channel| ((channel * 1000.0).round() / 1000.0).to_string()).collect();
        labels.insert(0, format!("({})", numbers.join(", ")));
    }
    labels.into_iter().map(|label| ColorPresentation { label, text_edit: None, additional_text_edits: None }).collect()
}
