//! Reading a value whose kind is known only after the file is parsed, as a key's is.

use serde_json::Value as Json;

use super::schema::Kind;
use super::syntax::{Bracket, Form, Tree, Value};
use super::{Raw, explain, from_ron};
use crate::diagnostic::Diagnostic;

impl Raw {
    /// The value as JSON that serde reads, or null for `None`. An error has no source location.
    pub fn read_as(&self, kind: &Kind) -> Result<Json, Diagnostic> {
        if self.0 == "None" {
            return Ok(Json::Null);
        }
        let tree = Tree::parse(&self.0);
        match explain::mistakes(&self.0, &tree, kind).into_iter().next() {
            Some(mistake) => Err(mistake.problem),
            None => Ok(to_json(&self.0, &tree.root, kind)),
        }
    }
}

/// Converts a value in which `explain` has found no mistake.
fn to_json(text: &str, value: &Value, kind: &Kind) -> Json {
    let value = value.without_some(text);
    let written = &text[value.span.clone()];
    let group = match &value.form {
        Form::Number => {
            let number = written.parse().or_else(|_| from_ron::<f64>(written)).unwrap_or_default();
            let is_whole = matches!(kind, Kind::Number(limits) if limits.whole);
            return if is_whole { (number as i64).into() } else { number.into() };
        }
        Form::Text => return value.string(text).as_deref().into(),
        Form::Word if written != "None" => return written.parse::<bool>().map_or_else(|_| written.into(), Json::Bool),
        Form::Word | Form::Broken => return Json::Null,
        Form::Group(group) => group,
    };
    let name = value.name(text);
    let content = kind.content(name).unwrap_or(&Kind::Any);
    let items = group.items.iter().enumerate().map(|(index, item)| {
        let key = item.key(text);
        let json = to_json(text, &item.value, content.item(key.as_deref(), index).unwrap_or(&Kind::Any));
        (key.unwrap_or_default().into_owned(), json)
    });
    let json = if group.bracket == Bracket::Curly || content.record().is_some() {
        Json::Object(items.collect())
    } else {
        items.map(|(_, json)| json).collect()
    };
    match name.filter(|_| kind.choice().is_some()) {
        Some(variant) => Json::Object([(variant.to_owned(), json)].into_iter().collect()),
        None => json,
    }
}
