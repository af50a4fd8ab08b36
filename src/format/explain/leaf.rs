//! Checks the values that have no fields: numbers, strings and colours.

use serde::de::DeserializeOwned;

use super::{Checker, repairs, wording};
use crate::diagnostic::{Diagnostic, closest};
use crate::format::parse::from_ron;
use crate::format::schema::{Kind, Limits};
use crate::format::syntax::{Bracket, Form, Value};
use crate::format::{Color, MAX_MAGNITUDE};

/// Where the first backslash of a literal is that RON's one-letter escapes do not account for.
fn unknown_escape(literal: &str) -> Option<usize> {
    let mut bytes = literal.bytes().enumerate();
    loop {
        let (at, _) = bytes.find(|&(_, byte)| byte == b'\\')?;
        if !b"\\\"'nrt0".contains(&bytes.next()?.1) {
            return Some(at);
        }
    }
}

impl<'t> Checker<'t> {
    pub(super) fn leaf(&mut self, value: &'t Value, kind: &Kind) {
        let count = value.items().len();
        let is_tuple = value.group().is_some_and(|group| group.name.is_none());
        match (kind, &value.form) {
            (Kind::Bool, Form::Word) if self.read::<bool>(value).is_some() => {}
            (Kind::Number(limits), Form::Number) => self.number(value, kind, Some(limits)),
            (Kind::Scale | Kind::Uniform, Form::Number) => self.number(value, kind, None),
            (Kind::Tint, Form::Number) if self.read::<f64>(value).is_none_or(|amount| amount >= 0.0) => {
                self.number(value, kind, None);
            }
            (Kind::Text, Form::Text) => self.string(value),
            (Kind::Color | Kind::Tint | Kind::Uniform, Form::Text) => self.css_color(value),
            (Kind::Color | Kind::Tint, _) if is_tuple && matches!(count, 3 | 4) => self.channels(value),
            (Kind::Scale, _) if is_tuple && count == 3 => self.numbers(value),
            (Kind::Uniform, _) if is_tuple && matches!(count, 2..=4) => self.numbers(value),
            _ => self.mismatch(value, kind),
        }
    }

    fn read<T: DeserializeOwned>(&self, value: &Value) -> Option<T> {
        from_ron(self.source(&value.span)).ok()
    }

    fn number(&mut self, value: &Value, kind: &Kind, limits: Option<&Limits>) {
        let is_whole = limits.is_some_and(|limits| limits.whole);
        let written = self.source(&value.span);
        match self.read::<f64>(value) {
            None => {
                self.mend(&value.span, matches!(kind, Kind::Uniform).then_some("0"));
                self.note(value.span.clone(), repairs::not_a_number(written));
            }
            Some(number) if limits.is_some_and(|limits| !limits.allow(number)) => self.mismatch(value, kind),
            Some(number) if !is_whole && !(-MAX_MAGNITUDE..=MAX_MAGNITUDE).contains(&number) => {
                let problem = Diagnostic::error(format!("`{written}` is too large"));
                self.note(value.span.clone(), problem.hint(format!("a number is at most {MAX_MAGNITUDE:e} in size")));
            }
            Some(_) => {}
        }
    }

    /// Checks a tuple of numbers. Square brackets are accepted too, since the loader takes them.
    fn numbers(&mut self, tuple: &'t Value) {
        match tuple.group() {
            Some(group) if group.bracket == Bracket::Square => self.items(group, &Kind::Scale),
            Some(group) => self.content(tuple, group, &Kind::Tuple(vec![Kind::REAL; group.items.len()])),
            None => {}
        }
    }

    fn channels(&mut self, color: &'t Value) {
        self.numbers(color);
        let channels: Vec<f64> = color.items().iter().filter_map(|item| self.read(&item.value)).collect();
        if let Some(wrong) = channels.iter().find(|channel| !(0.0..=1.0).contains(*channel)) {
            let hint = match channels[..] {
                _ if *wrong > 2.0
                    && let Some(css) = repairs::from_bytes(&channels) =>
                {
                    format!("for numbers up to 255, write \"{css}\", with the quotes")
                }
                _ => "0 is none of it and 1 is all of it".to_owned(),
            };
            let problem = Diagnostic::error(format!("a colour's numbers run from 0 to 1, found {wrong}"));
            self.note(color.head(self.text), problem.hint(hint));
        }
    }

    fn string(&mut self, value: &Value) {
        if self.read::<String>(value).is_none() {
            let problem = Diagnostic::error("a backslash in this string does not start a known escape");
            let written = self.source(&value.span);
            match written.find('$').zip(written.find('\\')) {
                Some((_, backslash)) => {
                    let hint = "write a formula in a raw string, `r\"..\"`, which keeps its backslashes";
                    let start = value.span.start + unknown_escape(written).unwrap_or(backslash);
                    let letters = self.text[start + 1..].bytes().take_while(u8::is_ascii_alphabetic).count();
                    self.note(start..start + 1 + letters, problem.hint(hint));
                }
                None => self.note(value.span.clone(), problem.hint("write `/` in a path, or `\\\\` for a backslash")),
            }
        }
    }

    fn css_color(&mut self, value: &Value) {
        let css = value.string(self.text).unwrap_or_default();
        let Err(message) = Color::parse(&css) else { return };
        self.mend(&value.span, Some(if css.parse::<f64>().is_ok() { "0" } else { "\"white\"" }));
        let names = csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str());
        let hex = format!("#{}", css.trim_start_matches("0x"));
        let hint = if Color::parse(&hex).is_ok() {
            format!("did you mean \"{hex}\"?")
        } else if css.starts_with('#') {
            "after `#` come 3, 4, 6 or 8 of the digits 0-9 and a-f".to_owned()
        } else if let Some(name) = closest(&css, names) {
            format!("did you mean \"{name}\"?")
        } else {
            wording::COLOR_EXAMPLES.to_owned()
        };
        self.note(value.span.clone(), Diagnostic::error(message).hint(hint));
    }
}
