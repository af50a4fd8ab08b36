//! SRT and WebVTT files, as the text to show at each moment. Both are read alike, whatever the file's name.

use std::collections::BTreeSet;
use std::path::Path;

use super::text::{LineError, decode};
use crate::diagnostic::Diagnostic;
use crate::source::{Sources, without_lone_returns};

/// Of subtitles that overlap, only this many of the newest are shown.
const MAX_SHOWN: usize = 8;
const MAX_CHARACTERS: usize = 2000;
const TIMES_HINT: &str = "write when it starts and ends, as in `00:00:01,500 --> 00:00:04,000`";

#[derive(Debug, Default, PartialEq)]
pub struct Subtitles {
    /// Each time at which the text changes, in seconds and in order, and the text from then on.
    pub changes: Vec<(f64, String)>,
}

struct Subtitle {
    start: f64,
    end: f64,
    /// The number of the line that has its times.
    line: usize,
    text: String,
}

pub fn load_subtitles(sources: &mut Sources, path: &Path) -> Result<Subtitles, Diagnostic> {
    let bytes = super::read_file(sources, path)?;
    let subtitles = parse(&without_lone_returns(decode(&bytes))).map_err(|error| error.in_file(path))?;
    Ok(Subtitles { changes: changes(subtitles) })
}

fn parse(text: &str) -> Result<Vec<Subtitle>, LineError> {
    // Files that were joined have byte-order marks in the middle, and some programs pad with NULs or end with Ctrl+Z.
    let is_blank = |character: char| character.is_whitespace() || matches!(character, '\u{feff}' | '\u{1a}' | '\0');
    let numbered = (1..).zip(text.lines().map(|line| line.trim_matches(is_blank)));
    let lines: Vec<(usize, &str)> = numbered.filter(|(_, line)| !line.is_empty()).collect();
    if lines.is_empty() {
        return Err(Diagnostic::error("this subtitle file is empty").hint("save or export it again").into());
    }
    let is_webvtt = lines.first().is_some_and(|(_, line)| line.starts_with("WEBVTT"));
    let (mut subtitles, mut is_in_remark, mut is_after_label) = (Vec::<Subtitle>::new(), false, false);
    for (index, &(number, line)) in lines.iter().enumerate() {
        let error = |message: &str| LineError::new(Diagnostic::error(message).hint(TIMES_HINT), number);
        let starts_block = index == 0 || lines[index - 1].0 + 1 < number;
        let is_first_text = subtitles.last().is_some_and(|last| last.line == lines[index - 1].0);
        let first_word = line.split_whitespace().next().unwrap_or_default();
        if starts_block {
            is_in_remark = is_webvtt && matches!(first_word, "WEBVTT" | "NOTE" | "STYLE" | "REGION");
        }
        let is_number = line.bytes().all(|byte| byte.is_ascii_digit());
        let is_label = lines.get(index + 1).is_some_and(|&(next_number, next)| match is_number {
            true => (starts_block || next_number == number + 1) && resembles_times(next),
            false => starts_block && next_number == number + 1 && resembles_times(next),
        });
        let expects_times = std::mem::take(&mut is_after_label) || (starts_block && resembles_times(line));
        if let Some((start, end)) = times(line) {
            if end < start {
                let problem = Diagnostic::error("this subtitle ends before it starts");
                return Err(LineError::new(
                    problem.hint("the time after `-->` is when it ends, not how long it lasts"),
                    number,
                ));
            }
            subtitles.push(Subtitle { start, end, line: number, text: String::new() });
            is_in_remark = false;
        } else if is_in_remark {
        } else if expects_times {
            return Err(error("these are not the times of a subtitle"));
        } else if is_label {
            is_after_label = true;
        } else if let Some(last) = subtitles.last_mut().filter(|_| is_first_text || !(starts_block && is_number)) {
            last.text.extend([line, "\n"]);
        } else {
            return Err(error("this subtitle has no times"));
        }
    }
    for subtitle in &mut subtitles {
        subtitle.text = plain(&subtitle.text);
        if subtitle.text.chars().count() > MAX_CHARACTERS {
            let problem = Diagnostic::error(format!("this subtitle has over {MAX_CHARACTERS} characters"));
            return Err(LineError::new(problem.hint("split it into several, each with its times"), subtitle.line));
        }
    }
    Ok(subtitles)
}

/// Whether a line was meant as a subtitle's times, right or not.
fn resembles_times(line: &str) -> bool {
    let digits = line.bytes().filter(u8::is_ascii_digit).count();
    let is_mostly_digits = digits >= 6 && 2 * digits >= line.chars().count() && line.contains(':');
    is_mostly_digits || line.split_once("-->").is_some_and(|(start, _)| start.contains(|it: char| it.is_ascii_digit()))
}

/// What follows the end is WebVTT's settings or SubRip's position. The caption's own style takes their place.
fn times(line: &str) -> Option<(f64, f64)> {
    let (start, rest) = line.split_once("-->")?;
    Some((seconds(start.trim())?, seconds(rest.split_whitespace().next()?)?))
}

fn seconds(time: &str) -> Option<f64> {
    let (clock, fraction) = time.split_once([',', '.']).unwrap_or((time, "0"));
    let whole = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse::<u32>().ok())?;
    let (hours, minutes, seconds) = match clock.split(':').map(whole).collect::<Option<Vec<_>>>()?[..] {
        [minutes, seconds @ ..60] => (0, minutes, seconds),
        [hours, minutes @ ..60, seconds @ ..60] => (hours, minutes, seconds),
        _ => return None,
    };
    let fraction = f64::from(whole(fraction)?) / 10_f64.powi(fraction.len() as i32);
    Some(f64::from(hours) * 3600.0 + f64::from(minutes) * 60.0 + f64::from(seconds) + fraction)
}

/// The text without its markup. Brackets that are no tag of either format stay, as in `x < y` and `Vec<T>`.
fn plain(marked: &str) -> String {
    let (mut text, mut is_in_ruby_text) = (String::new(), false);
    for piece in marked.split_inclusive(['>', '}']) {
        let opening = piece.rfind(if piece.ends_with('>') { '<' } else { '{' }).filter(|_| piece.ends_with(['>', '}']));
        let tag = opening.map(|start| (start, piece[start..].to_ascii_lowercase())).filter(|(_, tag)| is_tag(tag));
        if !is_in_ruby_text {
            text.push_str(&piece[..tag.as_ref().map_or(piece.len(), |(start, _)| *start)]);
        }
        match tag.as_ref().map(|(_, tag)| tag.as_str()) {
            Some("<br>" | "<br/>" | "<br />") => text.push('\n'),
            Some("<rt>") => is_in_ruby_text = true,
            Some("</rt>" | "</ruby>") => is_in_ruby_text = false,
            _ => {}
        }
    }
    let text = html_escape::decode_html_entities(&text);
    Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty())).join("\n")
}

/// `tag` is in lower case, with its brackets.
fn is_tag(tag: &str) -> bool {
    let inside = &tag[1..tag.len() - 1];
    if tag.starts_with('{') {
        // SubStation's overrides, such as `{\an8}` and `{\pos(10,20)}`, are common in SRT files.
        return inside.starts_with('\\') && inside.contains(|it: char| it.is_ascii_digit() || it == '&');
    }
    let bare = inside.trim_matches('/').trim_end();
    let (word, attributes) = bare.split_once(' ').unwrap_or((bare, ""));
    match word.split('.').next().unwrap_or_default() {
        "b" | "i" | "u" | "s" | "c" | "em" | "strong" | "br" | "ruby" | "rt" => attributes.is_empty(),
        "v" | "lang" | "font" | "span" => true,
        _ => seconds(inside).is_some(),
    }
}

fn changes(mut subtitles: Vec<Subtitle>) -> Vec<(f64, String)> {
    subtitles.retain(|subtitle| subtitle.start < subtitle.end && !subtitle.text.is_empty());
    subtitles.sort_by(|a, b| a.start.total_cmp(&b.start));
    let mut edges: Vec<_> =
        subtitles.iter().enumerate().flat_map(|(index, it)| [(it.start, index), (it.end, index)]).collect();
    edges.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut shown = BTreeSet::new();
    let text_after = |together: &[(f64, usize)]| {
        for &(_, index) in together {
            if !shown.remove(&index) {
                shown.insert(index);
            }
        }
        let mut texts: Vec<_> =
            shown.iter().rev().take(MAX_SHOWN).map(|&index| subtitles[index].text.as_str()).collect();
        texts.reverse();
        (together[0].0, texts.join("\n"))
    };
    edges.chunk_by(|a, b| a.0 == b.0).map(text_after).collect()
}
