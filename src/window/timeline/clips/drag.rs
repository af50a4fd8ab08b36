//! What dragging a part of a clip makes of its fields.

use super::{repeated_every, seconds};
use crate::audio::Clip;
use crate::format::{Amount, At, AudioClip, Positive};
use crate::window::changes::keys::clean_time;
use crate::window::timeline::snap::{Landing, Snap};

/// No drag makes a clip or a loop's period shorter than this many seconds.
pub(super) const SHORTEST: f64 = 0.001;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClipPart {
    Whole,
    Start,
    End,
    FadeIn,
    FadeOut,
    /// Where a loop first starts again.
    Period,
}

impl ClipPart {
    /// Where it is on the timeline, if the clip has it.
    pub fn time_in(self, clip: &Clip) -> Option<f64> {
        match self {
            Self::Whole | Self::Start => Some(clip.start),
            Self::End => clip.end(),
            Self::FadeIn => Some((clip.start + clip.written.fade_in.0).min(clip.end().unwrap_or(f64::MAX))),
            Self::FadeOut => Some((clip.end()? - clip.written.fade_out.0).max(clip.start)),
            Self::Period => Some(clip.start + clip.period())
                .filter(|&time| clip.written.looped && clip.end().is_none_or(|end| time < end)),
        }
    }
}

/// Each move starts from the clip as it was taken hold of, so that coming back restores it.
pub struct ClipDrag {
    pub clip: Clip,
    pub part: ClipPart,
}

impl ClipDrag {
    /// The clip with its part at about this time, and the marker's or other time that it has snapped to.
    pub fn moved_to(&self, time: f64, snap: &Snap) -> (AudioClip, Option<f64>) {
        let Self { clip, part } = self;
        let (old, start, end) = (clip.written.clone(), clip.start, clip.end());
        let landing = snap.land(time);
        let within = |least: f64, most: f64| {
            let time = landing.time.min(most).max(least);
            if time == landing.time { landing } else { Landing { time, marker: None, is_on_target: false } }
        };
        let (last_start, length) = (end.map_or(f64::MAX, |end| end - SHORTEST), end.map(|end| end - start));
        let amount = |seconds: f64| Amount(clean_time(seconds.max(0.0)));
        let (new, landing) = match part {
            ClipPart::Whole => {
                // An end that is tied to a marker stays there, as does a loop's that fades at the scene's end.
                let marked =
                    |until: &At| snap.markers.iter().find(|(name, _)| until.marker() == Some(name)).map(|it| it.1);
                let held_end = old.until.as_ref().map_or(end.filter(|_| old.looped), marked);
                let landing = within(0.0, held_end.map_or(f64::MAX, |end| end - SHORTEST));
                let by_end =
                    length.filter(|_| !landing.is_on_target && held_end.is_none()).map(|it| (snap.land(time + it), it));
                if let Some((at_end, length)) =
                    by_end.filter(|(at_end, length)| at_end.is_on_target && at_end.time >= *length)
                {
                    return (self.shifted(seconds(at_end.time - length), at_end.time - length), Some(at_end.time));
                }
                (self.shifted(self.start_at(landing), landing.time), landing)
            }
            ClipPart::Start if old.looped => {
                let landing = within(0.0, last_start);
                (AudioClip { at: self.start_at(landing), ..old }, landing)
            }
            ClipPart::Start => {
                let landing = within(start - old.from.0, last_start);
                (
                    AudioClip { at: self.start_at(landing), from: amount(old.from.0 + landing.time - start), ..old },
                    landing,
                )
            }
            ClipPart::End if old.looped => {
                let landing = within(start + SHORTEST, f64::MAX);
                (AudioClip { until: Some(at(landing)), ..old }, landing)
            }
            ClipPart::End => {
                let file_end = start + clip.sound.seconds() - old.from.0;
                let landing = within(start + SHORTEST, file_end);
                let to = Positive(clean_time(old.from.0 + landing.time - start));
                // On a marker the end is tied to it, and the file is left whole for when the marker moves.
                let to = (landing.time < file_end && landing.marker.is_none()).then_some(to);
                (AudioClip { to, until: landing.marker.map(|_| at(landing)), ..old }, landing)
            }
            ClipPart::FadeIn => {
                let landing = within(start, end.unwrap_or(f64::MAX));
                (AudioClip { fade_in: amount(landing.time - start), ..old }, landing)
            }
            ClipPart::FadeOut => {
                let landing = within(start, end.unwrap_or(start));
                let fade = end.unwrap_or(start) - landing.time;
                (AudioClip { fade_out: amount((fade * 1e3).round() / 1e3), ..old }, landing)
            }
            ClipPart::Period => (repeated_every(&old, landing.time - start), landing),
        };
        (new, landing.is_on_target.then_some(landing.time))
    }

    /// A start that is back where it was is written as it was.
    fn start_at(&self, landing: Landing) -> At {
        if landing.time == self.clip.start { self.clip.written.at.clone() } else { at(landing) }
    }

    fn shifted(&self, at: At, start: f64) -> AudioClip {
        let until = match &self.clip.written.until {
            Some(At::Seconds(until)) if start != self.clip.start => Some(seconds(until.0 + start - self.clip.start)),
            other => other.clone(),
        };
        AudioClip { at, until, ..self.clip.written.clone() }
    }
}

/// What lands on a marker is tied to it.
fn at(landing: Landing) -> At {
    landing.marker.map_or_else(|| seconds(landing.time), |name| At::Marker(name.to_owned()))
}
