//! Compares values by meaning: layout, comments, the order of fields and `1.0` for `1` make no difference.

use crate::format::syntax::{Form, Lexer, TokenKind, Tree, Value};
use crate::source::hash;

/// Equal for values that say the same.
pub fn fingerprint(text: &str, value: &Value) -> u64 {
    let value = value.without_some(text);
    let written = &text[value.span.clone()];
    match &value.form {
        // Large whole numbers, such as seeds, differ in digits that a float drops.
        Form::Number => match written.parse::<f64>() {
            Ok(number) if number.abs() < 1e15 => hash((number + 0.0).to_bits()),
            _ => hash(written),
        },
        Form::Text => hash((value.string(text), "text")),
        Form::Group(_) => combine(variant(text, value), parts(text, value).map(|(_, print)| print)),
        Form::Word | Form::Broken => hash(written),
    }
}

/// The fingerprint of a group, from those of its [`parts`].
pub fn combine(variant: Option<&str>, parts: impl Iterator<Item = u64>) -> u64 {
    hash((variant, parts.fold(0, u64::wrapping_add)))
}

/// For each item that is not `None`: a fingerprint of its key or index, and one of that together with its value.
pub fn parts<'t>(text: &'t str, group: &'t Value) -> impl Iterator<Item = (u64, u64)> + 't {
    let items = group.items().iter().enumerate().filter(|(_, item)| text[item.value.span.clone()] != *"None");
    items.map(|(index, item)| {
        let key = item.key(text).map_or_else(|| hash(index), |key| hash(&*key));
        (key, hash((key, fingerprint(text, &item.value))))
    })
}

/// The name in front of the brackets, unless it is one that may be left out.
pub fn variant<'t>(text: &'t str, value: &Value) -> Option<&'t str> {
    value.name(text).filter(|name| !["Node", "Scene", "Camera"].contains(name))
}

/// `None` stands for a value that is left out.
pub fn are_same(first: Option<&str>, second: Option<&str>) -> bool {
    let of = |ron: Option<&str>| ron.filter(|ron| *ron != "None").map(|ron| fingerprint(ron, &Tree::parse(ron).root));
    first == second || of(first) == of(second)
}

pub fn comments(ron: &str) -> impl Iterator<Item = &str> {
    Lexer::new(ron).filter(|token| token.kind == TokenKind::Comment).map(|token| ron[token.span].trim_end())
}
