//! Text as editors save it.

pub type Encode = fn(&str) -> Vec<u8>;

/// Each way to save a text that is written with `\n`, by name.
pub fn encodings() -> [(&'static str, Encode); 6] {
    fn as_on_windows(text: &str) -> String {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
    }
    [
        ("UTF-8", |text| text.into()),
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("UTF-8 with a BOM", |text| as_on_windows(text).into()),
        ("UTF-16 LE", |text| as_on_windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16 BE", |text| as_on_windows(text).encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ]
}

/// A scene in the layouts that people use, with comments in every odd place.
pub const UNTIDY_SCENE: &str = include_str!("untidy.ron");
