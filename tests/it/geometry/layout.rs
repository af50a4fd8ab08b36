//! The order of letters and the breaking of lines, read back from a font whose glyphs can be told apart.

use std::sync::{Arc, LazyLock};

use glam::Vec2;
use pinwheel::internals::format::{Label, Positive, Shape};
use pinwheel::internals::geometry::{Font, Fonts, Geometry};
use unicode_bidi::BidiInfo;

use crate::support::font::font;

const CHARACTERS: &str = "abcdאבגדبتدا0123٠١٢()[] .,:-+%!/\u{a0}日本語文。「」ー";

/// Each line from left to right: its characters, each with its form, from 0 for isolated to 3 for final.
fn forms(text: &str, width: Option<f64>) -> Vec<Vec<(char, usize)>> {
    static FONTS: LazyLock<Arc<Fonts>> = LazyLock::new(|| {
        let own = Font::from_file("bars.ttf", Arc::new(font(CHARACTERS)), 0).unwrap();
        Arc::new(Fonts::new(Some(&Arc::new(own)), &[]))
    });
    let label = Label { text: text.to_owned(), size: Positive(1.0), width: width.map(Positive), ..Label::default() };
    let geometry = Geometry::from_shape(&Shape::Label(label), &mut |_| Ok(FONTS.clone())).unwrap();
    assert!(geometry.warning.is_none(), "{text:?}");
    let pieces = geometry.lettering.as_ref().unwrap().pieces();
    let mut glyphs: Vec<_> = pieces.map(|piece| (piece.offset(), piece.geometry().bounds.max.y)).collect();
    glyphs.sort_by(|(one, _), (other, _)| other.y.total_cmp(&one.y).then(one.x.total_cmp(&other.x)));
    let characters = Vec::from_iter(CHARACTERS.chars());
    let read = |(_, height): &(_, f32)| {
        let number = (height * 1000.0).round() as usize - 1;
        (characters[number % characters.len()], number / characters.len())
    };
    let read_line = |line: &[(Vec2, f32)]| {
        // Characters with no width, such as joiners, are spaces in the place of the next glyph, or at the line's end.
        let start = line[0].0.x;
        let places = line.chunk_by(|one, next| one.0.x == next.0.x).filter(|glyphs| glyphs[0].0.x < -start);
        let read = Vec::from_iter(places.map(|glyphs| glyphs.iter().map(read).max_by_key(|it| it.0 != ' ').unwrap()));
        assert_eq!(start, read.len() as f32 / -2.0, "{text:?} is off centre");
        read
    };
    glyphs.chunk_by(|one, next| one.0.y == next.0.y).map(read_line).collect()
}

fn lines(text: &str, width: Option<f64>) -> Vec<String> {
    forms(text, width).iter().map(|line| line.iter().map(|(character, _)| character).collect()).collect()
}

/// The same by another implementation of the Unicode bidirectional algorithm.
fn expected_lines(text: &str) -> Vec<String> {
    let mirrored = |character| "()[]".find(character).map_or(character, |at| char::from(b")(]["[at]));
    let visual = |line: &str| {
        let info = BidiInfo::new(line, None);
        let (levels, runs) = info.visual_runs(&info.paragraphs[0], 0..line.len());
        let run = |run: std::ops::Range<usize>| match levels[run.start].is_rtl() {
            true => line[run].chars().rev().map(mirrored).collect(),
            false => line[run].to_owned(),
        };
        String::from_iter(runs.into_iter().map(run)).replace(|character| !CHARACTERS.contains(character), "")
    };
    text.lines().filter(|line| !line.is_empty()).map(visual).filter(|line| !line.is_empty()).collect()
}

#[test]
fn digits_and_brackets_keep_their_sense_in_right_to_left_text() {
    assert_eq!(lines("אב 2013", None), ["2013 בא"]);
    assert_eq!(lines("ab (אב) 12", None), ["ab (בא) 12"]);
    assert_eq!(lines("אב (ab) 1.2%!", None), ["!1.2% (ab) בא"]);
    assert_eq!(lines("ab!\r\nאב!\rab!\u{2029}אב!\n", None), ["ab!", "!בא", "ab!", "!בא"]);
}

#[test]
fn random_mixed_text_is_in_the_unicode_order() {
    let mut random = fastrand::Rng::with_seed(9);
    let plain = "abאבبد012٠١()[]()   .,:-+%!/\n";
    for marks in ["", "\u{200e}\u{200f}\u{2066}\u{2067}\u{2068}\u{2069}\u{2069}"] {
        let choices = Vec::from_iter(plain.chars().chain(marks.chars()));
        for _ in 0..500 {
            let mut text: String = (0..random.usize(1..24)).map(|_| choices[random.usize(..choices.len())]).collect();
            // Each line ends in a full stop, since spaces that end an open isolate show nothing wherever they go.
            text = text.replace('\n', if random.bool() { ".\n" } else { ".\r\n" }) + ".";
            assert_eq!(lines(&text, None), expected_lines(&text), "{text:?}");
        }
    }
}

#[test]
fn arabic_letters_join() {
    // Dal and alef never join the letter after them.
    let expected = [('ب', 0), (' ', 0), ('ا', 3), ('ب', 1), ('د', 3), ('ت', 2), ('ب', 1)];
    assert_eq!(forms("بتدبا ب", None), [expected]);
    assert_eq!(forms("ب\u{200c}ت", None), [[('ت', 0), ('ب', 0)]]);
}

#[test]
fn lines_wrap_where_unicode_allows() {
    for (text, width, expected) in [
        ("ab cd ab", 5.0, &["ab cd", "ab"][..]),
        ("ab   cd", 3.0, &["ab", "cd"]),
        ("ab-cd ab", 4.5, &["ab-", "cd", "ab"]),
        ("a b\u{a0}cd", 4.5, &["a", "b\u{a0}cd"]),
        ("a 1,230", 5.5, &["a", "1,230"]),
        ("abcdabc", 3.0, &["abc", "dab", "c"]),
        ("ab", 0.1, &["a", "b"]),
        ("日本語文日本語", 3.0, &["日本語", "文日本", "語"]),
        ("日本語。文", 3.0, &["日本", "語。文"]),
        ("日本「語」", 3.0, &["日本", "「語」"]),
        ("אב גד 12 אב", 5.5, &["דג בא", "בא 12"]),
        ("ab אב גד ab", 6.5, &["ab בא", "דג ab"]),
        ("a\nb c", 1e30, &["a", "b c"]),
    ] {
        assert_eq!(lines(text, Some(width)), expected, "{text:?}");
    }
}

#[test]
fn a_heap_of_marks_on_one_letter_is_laid_out() {
    let text = format!("a{}", "\u{301}\u{200d}".repeat(5000));
    let label = Shape::Label(Label { text, width: Some(Positive(1.0)), ..Label::default() });
    assert!(Geometry::from_shape(&label, &mut |_| Ok(Fonts::built_in())).unwrap().triangle_count() > 0);
}
