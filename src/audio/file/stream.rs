//! What the readers of all containers have in common: coded packets, each with its place in the sound.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::errors::Error;
use symphonia::core::io::{MediaSource, MediaSourceStream};

use crate::source::OpenFile;

pub const ID3V1_BYTES: u64 = 128;

/// Why a file cannot be played. The texts follow its name in a message.
#[derive(Clone, Debug)]
pub enum Fault {
    NotSound,
    CutShort,
    Damaged,
    Empty,
    Unsupported(String),
    OutOfLimits(String),
    Unreadable(String),
}

pub type Outcome<T> = Result<T, Fault>;

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::CutShort,
            // Decoders report running out of bits as an error of input too.
            _ if error.raw_os_error().is_none() => Self::Damaged,
            _ => Self::Unreadable(error.to_string()),
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::IoError(error) => error.into(),
            Error::ResetRequired => Self::Unsupported("is several Ogg files joined end to end".into()),
            _ => Self::Damaged,
        }
    }
}

/// What a file's header says about its sound.
pub struct Header {
    pub codec: AudioCodecParameters,
    /// The length without the encoder's delay and padding, if the header gives it.
    pub frames: Option<i64>,
    /// Whether the file's size has already shown that its end is there.
    pub is_whole: bool,
    /// Whether packets may lie apart in a file that is sound, as when a recorder paused.
    pub may_have_gaps: bool,
}

pub struct Packet {
    /// Frame 0 is the first that is heard, so the encoder's delay lies below it.
    pub frames: Range<i64>,
    pub data: Box<[u8]>,
}

pub trait Packets: Send {
    /// Goes to the packet that holds `frame`, or to an earlier one.
    fn seek(&mut self, frame: i64) -> Outcome<()>;

    /// After `None`, the next call must be a seek.
    fn next(&mut self) -> Outcome<Option<Packet>>;

    /// Finds the length that the header left out.
    fn count_frames(&mut self) -> Outcome<i64>;
}

/// A part of a file.
#[derive(Clone)]
pub struct Bytes {
    file: Arc<dyn OpenFile>,
    start: u64,
    end: u64,
    position: u64,
}

impl Bytes {
    pub fn new(file: Arc<dyn OpenFile>) -> Self {
        Self { end: file.size(), file, start: 0, position: 0 }
    }

    pub fn after(&self, count: u64) -> Self {
        Self { file: self.file.clone(), start: self.start + count, end: self.end, position: 0 }
    }

    pub fn size(&self) -> u64 {
        self.end.saturating_sub(self.start)
    }

    /// Without any ID3v1 tag at its end.
    pub fn untagged(&self) -> io::Result<Self> {
        let is_tagged = self.size() > ID3V1_BYTES && self.at(self.size() - ID3V1_BYTES, 3)? == b"TAG";
        Ok(Self { end: self.end - if is_tagged { ID3V1_BYTES } else { 0 }, ..self.clone() })
    }

    /// `count` bytes, or fewer at the end of the file.
    pub fn at(&self, offset: u64, count: u64) -> io::Result<Vec<u8>> {
        let mut part = self.after(offset.min(self.size()));
        let mut bytes = vec![0; count.min(part.size()) as usize];
        part.read_exact(&mut bytes).map(|()| bytes)
    }

    pub fn stream(&self) -> MediaSourceStream<'static> {
        MediaSourceStream::new(Box::new(self.after(0)), Default::default())
    }
}

impl Read for Bytes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let room = self.size().saturating_sub(self.position).min(buffer.len() as u64) as usize;
        let count = self.file.read_at(self.start + self.position.min(self.size()), &mut buffer[..room])?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Bytes {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(step) => self.size().checked_add_signed(step),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl MediaSource for Bytes {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.size())
    }
}

pub fn big_endian(bytes: &[u8], at: usize, count: usize) -> Option<u64> {
    Some(bytes.get(at..at + count)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

pub fn little_endian(bytes: &[u8], at: usize, count: usize) -> Option<u64> {
    Some(bytes.get(at..at + count)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// The size of the ID3v2 tag that `bytes` begin with, if they do.
pub fn tag_size(bytes: &[u8]) -> Option<u64> {
    let [b'I', b'D', b'3', _, _, flags, size @ ..] = bytes.get(..10)? else { return None };
    let footer = if flags & 0x10 == 0 { 0 } else { 10 };
    Some(10 + footer + size.iter().fold(0, |size, &byte| size << 7 | u64::from(byte & 0x7f)))
}
