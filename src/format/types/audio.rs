//! Sound on the timeline.

use crate::format::{Amount, At, Keys, Positive, record};

record! {
    /// A sound file on the timeline.
    AudioClip {
        /// A WAV, AIFF, FLAC, MP3, Ogg Vorbis, Opus or M4A file.
        file: String = String::new(),
        /// When it starts: seconds, or a name from `markers`.
        at: At = At::default(),
        /// Multiplies its samples: 1 is the file's own level, and 0.5 is 6 dB less.
        volume: Amount = Amount(1.0),
        /// Whether the part between `from` and `to` repeats.
        looped: bool = false,
        /// Where in the file it begins, in seconds.
        from: Amount = Amount(0.0),
        /// Where in the file it ends, in seconds. Past the file's end there is silence, which spaces out a loop.
        to: Option<Positive> = None,
        /// When it stops at the latest: seconds on the timeline, or a name from `markers`.
        until: Option<At> = None,
        /// The seconds over which it rises from silence.
        fade_in: Amount = Amount(0.0),
        /// The seconds over which it falls to silence. A loop with no `until` then ends at the scene's `duration`.
        fade_out: Amount = Amount(0.0),
        /// A track named `"volume"`, which takes the place of `volume`. Its times are on the scene's timeline.
        keys: Keys = Keys::default(),
    }
}
