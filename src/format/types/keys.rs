//! Keys: values at moments on the timeline.

use std::fmt;
use std::ops::Deref;

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::number::Loose;
use crate::diagnostic::Diagnostic;
use crate::format::access::written_whole;
use crate::format::{Access, Amount, FieldValue, Raw, Reading, Real, Table, record};

/// A moment on the timeline: seconds, or the name of one of the scene's `markers`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum At {
    Marker(String),
    Seconds(Amount),
}

impl Default for At {
    fn default() -> Self {
        Self::Seconds(Amount(0.0))
    }
}

impl At {
    /// Its time among these markers. An error has no source location.
    pub fn seconds(&self, markers: &Table<Amount>) -> Result<f64, Diagnostic> {
        match self {
            Self::Seconds(seconds) => Ok(seconds.0),
            Self::Marker(name) => markers.get(name).map(|seconds| seconds.0).ok_or_else(|| {
                let problem = Diagnostic::error(format!("there is no marker named `{name}`"));
                match name.trim().trim_end_matches('s').trim_end().parse::<f64>() {
                    Ok(seconds) => problem.hint(format!("for seconds, write `{seconds}` with no quotes")),
                    Err(_) if name.split(':').all(|part| part.parse::<f64>().is_ok()) => {
                        problem.hint("write a time as seconds with no quotes, such as `62` for 1:02")
                    }
                    Err(_) => {
                        problem.hint(format!("give the scene `markers: {{{name:?}: 2}}`")).suggest(name, markers.keys())
                    }
                }
            }),
        }
    }

    pub fn marker(&self) -> Option<&str> {
        if let Self::Marker(name) = self { Some(name) } else { None }
    }
}

impl<'de> Deserialize<'de> for At {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const EXPECTED: &str = "seconds, 0 or more, or a marker's name";
        match Loose::read(deserializer, EXPECTED)? {
            Loose::Number(seconds) if seconds.0 >= 0.0 => Ok(Self::Seconds(Amount(seconds.0))),
            Loose::Text(name) => Ok(Self::Marker(name)),
            other => Err(other.unexpected(EXPECTED)),
        }
    }
}

record! {
    /// A value at one moment.
    Key {
        /// When: seconds, or a name from `markers`.
        at: At = At::default(),
        /// The value, written as its field takes it.
        value: Raw = Raw("None".to_owned()),
        /// The way to this key: an easing's name, `"step"` or `"cubic-bezier(..)"`. Left out, a smooth curve through the keys.
        ease: Option<String> = None,
    }
}

record! {
    /// The keys of one value. With no other setting, the list of keys can be written alone.
    Track {
        /// Its keys, in order of time.
        keys: Vec<Key> = Vec::new(),
        /// Whether it starts again from its first key on reaching its last.
        looped: bool = false,
        /// The seconds by which each copy of a `repeat` lags the one before.
        stagger: Real = Real(0.0),
    }
}

/// A list of keys, or `(keys: [..], ..)` with settings.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct WrittenTrack {
    pub track: Track,
    /// Whether it is written as its list of keys alone.
    #[serde(skip)]
    pub is_list: bool,
}

/// Tracks by the path that a script would write.
pub type Keys = Table<WrittenTrack>;

impl Access for At {
    written_whole!();

    fn read(&self) -> Reading<'_> {
        match self {
            Self::Marker(name) => Reading::Text(name),
            Self::Seconds(seconds) => seconds.read(),
        }
    }

    fn from_value(value: FieldValue) -> Option<Self> {
        Amount::from_value(value).map(Self::Seconds).or_else(|| String::from_value(value).map(Self::Marker))
    }
}

impl Access for WrittenTrack {}

impl Deref for WrittenTrack {
    type Target = Track;

    fn deref(&self) -> &Track {
        &self.track
    }
}

impl<'de> Deserialize<'de> for WrittenTrack {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TrackVisitor)
    }
}

struct TrackVisitor;

impl<'de> Visitor<'de> for TrackVisitor {
    type Value = WrittenTrack;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of keys, or (keys: [..], ..)")
    }

    fn visit_unit<E: de::Error>(self) -> Result<WrittenTrack, E> {
        Ok(WrittenTrack { track: Track::default(), is_list: false })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, keys: A) -> Result<WrittenTrack, A::Error> {
        let keys = Vec::deserialize(SeqAccessDeserializer::new(keys))?;
        Ok(WrittenTrack { track: Track { keys, ..Track::default() }, is_list: true })
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<WrittenTrack, A::Error> {
        Track::deserialize(MapAccessDeserializer::new(fields)).map(|track| WrittenTrack { track, is_list: false })
    }
}

/// The steps of a track's name, such as `passes[0].uniforms.gain` or `materials["wet paint"].color`.
pub fn track_steps(name: &str) -> Vec<&str> {
    let (mut steps, mut rest) = (Vec::new(), name);
    loop {
        let closer = ["[\"", "['", "["].into_iter().zip(["\"]", "']", "]"]);
        let mut bracketed = closer.filter_map(|(opener, closer)| rest.strip_prefix(opener)?.split_once(closer));
        let end = || rest.char_indices().find(|&(at, it)| it == '.' || (it == '[' && at > 0)).map(|(at, _)| at);
        let (step, after) = bracketed.next().unwrap_or_else(|| rest.split_at(end().unwrap_or(rest.len())));
        steps.push(step);
        if after.is_empty() {
            return steps;
        }
        rest = after.strip_prefix('.').unwrap_or(after);
    }
}

/// The inverse of `track_steps`.
pub fn track_name(steps: &[impl AsRef<str>]) -> String {
    let spell = |step: &str| match step {
        _ if step.parse::<usize>().is_ok() => format!("[{step}]"),
        _ if step.contains(['.', '[']) => format!("['{step}']"),
        _ => format!(".{step}"),
    };
    steps.iter().map(|step| spell(step.as_ref())).collect::<String>().trim_start_matches('.').to_owned()
}
