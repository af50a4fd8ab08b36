//! The tables of numbers in a PLY file, text or binary, before they are given a meaning.

use std::str::SplitAsciiWhitespace;

use crate::asset::model::budget::Budget;
use crate::asset::model::damaged;
use crate::asset::model::statements::first_word;
use crate::asset::text::{self, LineError};

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Ascii,
    BinaryLittleEndian,
    BinaryBigEndian,
}

#[derive(Clone, Copy)]
pub(super) enum ScalarType {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Float,
    Double,
}

impl ScalarType {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "char" | "int8" => Self::Char,
            "uchar" | "uint8" => Self::UChar,
            "short" | "int16" => Self::Short,
            "ushort" | "uint16" => Self::UShort,
            "int" | "int32" => Self::Int,
            "uint" | "uint32" => Self::UInt,
            "float" | "float32" => Self::Float,
            "double" | "float64" => Self::Double,
            _ => return None,
        })
    }

    fn bytes(self) -> usize {
        match self {
            Self::Char | Self::UChar => 1,
            Self::Short | Self::UShort => 2,
            Self::Int | Self::UInt | Self::Float => 4,
            Self::Double => 8,
        }
    }
}

pub(super) struct File<'a> {
    pub comments: Vec<String>,
    pub elements: Vec<Element<'a>>,
}

pub(super) struct Element<'a> {
    pub name: String,
    pub count: usize,
    pub columns: Vec<PropertyValues<'a>>,
}

/// One property of every row.
pub(super) struct PropertyValues<'a> {
    pub name: String,
    pub kind: ScalarType,
    /// The type of a list's length, or `None` for one number to a row.
    length_kind: Option<ScalarType>,
    values: Vec<f64>,
    /// Set in place of `values` where binary rows have one length, so that a large cloud's numbers are not copied.
    in_place: Option<InPlace<'a>>,
    /// Where each row's list ends in `values`.
    list_ends: Vec<usize>,
}

struct InPlace<'a> {
    /// From the first row's value to the end of the last row.
    bytes: &'a [u8],
    row_bytes: usize,
    is_big_endian: bool,
}

impl<'a> Element<'a> {
    /// Takes its rows from the start of `body`, and gives the rest. It has no lists. `None` if there are too few.
    fn leave_in_place(&mut self, body: &'a [u8], is_big_endian: bool) -> Option<&'a [u8]> {
        let row_bytes: usize = self.columns.iter().map(|column| column.kind.bytes()).sum();
        let (mut bytes, rest) = body.split_at_checked(row_bytes.checked_mul(self.count)?)?;
        for column in &mut self.columns {
            column.in_place = Some(InPlace { bytes, row_bytes, is_big_endian });
            bytes = bytes.get(column.kind.bytes()..).unwrap_or_default();
        }
        Some(rest)
    }

    /// The first of `names` that is one number to a row.
    pub fn scalar(&self, names: &[&str]) -> Option<&PropertyValues<'a>> {
        self.columns.iter().find(|column| column.length_kind.is_none() && names.contains(&&*column.name))
    }

    /// Each row's list in the first of `names` that holds lists.
    pub fn lists(&self, names: &[&str]) -> Option<impl Iterator<Item = &[f64]> + use<'_, 'a>> {
        let column =
            self.columns.iter().find(|column| column.length_kind.is_some() && names.contains(&&*column.name))?;
        let starts = [0].into_iter().chain(column.list_ends.iter().copied());
        Some(starts.zip(&column.list_ends).map(|(start, &end)| &column.values[start..end]))
    }
}

impl<'a> File<'a> {
    pub fn read(whole: &'a [u8], budget: &mut Budget) -> Result<Self, LineError> {
        // Only a text file can have been saved with a byte-order mark.
        let marked = encoding_rs::Encoding::for_bom(whole).map(|_| text::decode(whole));
        let bytes = marked.as_ref().map_or(whole, |text| text.as_bytes());
        let mut file = Self { comments: Vec::new(), elements: Vec::new() };
        let (encoding, body, header_lines) = file.read_header(bytes)?;
        let text = text::decode(if encoding == Encoding::Ascii { body } else { &[] });
        let mut lines = text
            .split(char::from(newline(bytes)))
            .zip(header_lines + 1..)
            .filter(|(line, _)| !line.trim_ascii().is_empty());
        let mut numbers = Numbers::Binary { rest: body, is_big_endian: encoding == Encoding::BinaryBigEndian };
        let cut_short = || damaged("it holds less than its header says");

        for element in file.elements.iter_mut().filter(|element| !element.columns.is_empty()) {
            if let Numbers::Binary { rest, is_big_endian } = &mut numbers
                && encoding != Encoding::Ascii
                && marked.is_none()
                && element.columns.iter().all(|column| column.length_kind.is_none())
            {
                let body = &whole[whole.len() - rest.len()..];
                *rest = element.leave_in_place(body, *is_big_endian).ok_or_else(cut_short)?;
                continue;
            }
            for _ in 0..element.count {
                let mut line = None;
                if encoding == Encoding::Ascii {
                    let (row, number) = lines.next().ok_or_else(cut_short)?;
                    (numbers, line) = (Numbers::Text(row.split_ascii_whitespace()), Some(number));
                }
                for column in &mut element.columns {
                    let unreadable = || line.map_or_else(cut_short, |_| damaged("a number is missing from this line"));
                    let length =
                        column.read_length(&mut numbers).ok_or_else(|| LineError { problem: unreadable(), line })?;
                    budget.spend::<f64>(length.max(1))?;
                    column
                        .read_values(&mut numbers, length)
                        .ok_or_else(|| LineError { problem: unreadable(), line })?;
                }
            }
        }
        Ok(file)
    }

    /// Gives the body's encoding, the body, and the number of lines before it.
    fn read_header<'b>(&mut self, bytes: &'b [u8]) -> Result<(Encoding, &'b [u8], usize), LineError> {
        let mut encoding = None;
        let mut body = bytes;
        for (line, number) in bytes.split_inclusive(|&byte| byte == newline(bytes)).zip(1..) {
            body = &body[line.len()..];
            let line = text::decode(line);
            let wrong = || LineError::new(damaged("this line does not belong in a PLY header"), number);
            match Vec::from_iter(line.split_ascii_whitespace())[..] {
                ["ply" | "PLY"] => {}
                _ if number == 1 => return Err(damaged("it is not PLY").into()),
                ["format", "ascii", ..] => encoding = Some(Encoding::Ascii),
                ["format", "binary_little_endian", ..] => encoding = Some(Encoding::BinaryLittleEndian),
                ["format", "binary_big_endian", ..] => encoding = Some(Encoding::BinaryBigEndian),
                ["comment", ..] => self.comments.push(first_word(line.trim()).1.to_owned()),
                ["element", name, count] => {
                    let count = count.parse().map_err(|_| wrong())?;
                    self.elements.push(Element { name: name.to_owned(), count, columns: Vec::new() });
                }
                ["property", ref kinds @ .., name] => {
                    let column = PropertyValues::new(name, kinds).ok_or_else(wrong)?;
                    self.elements.last_mut().ok_or_else(wrong)?.columns.push(column);
                }
                ["end_header"] => return Ok((encoding.ok_or_else(wrong)?, body, number)),
                ["format" | "element" | "property", ..] => return Err(wrong()),
                // Some exporters write comments without the keyword.
                _ => {}
            }
        }
        Err(damaged("its header does not end").into())
    }
}

/// What ends the first line ends them all: a line feed, or a return alone.
fn newline(file: &[u8]) -> u8 {
    if matches!(file.get(3..5), Some(&[b'\r', next]) if next != b'\n' && next != b'\r') { b'\r' } else { b'\n' }
}

impl PropertyValues<'_> {
    /// For a property of one number to a row.
    pub fn value(&self, row: usize) -> f64 {
        let Some(InPlace { bytes, row_bytes, is_big_endian }) = self.in_place else { return self.values[row] };
        Numbers::Binary { rest: &bytes[row * row_bytes..], is_big_endian }.next(&self.kind).unwrap_or_default()
    }

    fn new(name: &str, kinds: &[&str]) -> Option<Self> {
        let (length_kind, kind) = match *kinds {
            [kind] => (None, kind),
            ["list", length_kind, kind] => (Some(ScalarType::named(length_kind)?), kind),
            _ => return None,
        };
        let (name, kind) = (name.to_owned(), ScalarType::named(kind)?);
        Some(Self { name, kind, length_kind, values: Vec::new(), in_place: None, list_ends: Vec::new() })
    }

    fn read_length(&self, numbers: &mut Numbers) -> Option<usize> {
        match (&self.length_kind, numbers) {
            (None, _) => Some(1),
            // Some Blender files declare a list in the header, but omit it from the rows.
            (Some(_), Numbers::Text(words)) if words.clone().next().is_none() => Some(0),
            (Some(kind), numbers) => Some(numbers.next(kind)? as usize),
        }
    }

    fn read_values(&mut self, numbers: &mut Numbers, length: usize) -> Option<()> {
        for _ in 0..length {
            self.values.push(numbers.next(&self.kind)?);
        }
        self.list_ends.extend(self.length_kind.is_some().then_some(self.values.len()));
        Some(())
    }
}

enum Numbers<'a> {
    Text(SplitAsciiWhitespace<'a>),
    Binary { rest: &'a [u8], is_big_endian: bool },
}

impl Numbers<'_> {
    fn next(&mut self, kind: &ScalarType) -> Option<f64> {
        let (rest, is_big_endian) = match self {
            Self::Text(words) => return words.next()?.parse().ok(),
            Self::Binary { rest, is_big_endian } => (rest, *is_big_endian),
        };
        macro_rules! take {
            ($type:ty) => {{
                let (&bytes, after) = rest.split_first_chunk()?;
                *rest = after;
                Some(f64::from(if is_big_endian {
                    <$type>::from_be_bytes(bytes)
                } else {
                    <$type>::from_le_bytes(bytes)
                }))
            }};
        }
        match kind {
            ScalarType::Char => take!(i8),
            ScalarType::UChar => take!(u8),
            ScalarType::Short => take!(i16),
            ScalarType::UShort => take!(u16),
            ScalarType::Int => take!(i32),
            ScalarType::UInt => take!(u32),
            ScalarType::Float => take!(f32),
            ScalarType::Double => take!(f64),
        }
    }
}
