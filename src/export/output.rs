//! What kind of file an output's name asks for.

use std::path::{Path, PathBuf};

use crate::source::extension;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Format {
    Still(StillFormat),
    Numbered(StillFormat, NumberedName),
    AnimatedPng,
    Gif,
    Video(Codec),
    Wav,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    /// In MP4.
    H264,
    /// In WebM.
    Vp9,
    /// ProRes 4444, in MOV.
    ProRes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StillFormat {
    Png,
    Png16,
    Jpeg,
    Exr,
}

/// The numbers that a file's pixels are made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Bits8,
    Bits16,
    /// Linear light, with no tone mapping.
    Light,
}

impl Format {
    /// The error says what is wrong with the name.
    pub fn of(path: &Path) -> Result<Self, String> {
        let still = |format| NumberedName::parse(path).map_or(Self::Still(format), |name| Self::Numbered(format, name));
        Ok(match extension(path).as_str() {
            "png" => still(StillFormat::Png),
            "jpg" | "jpeg" => still(StillFormat::Jpeg),
            "exr" => still(StillFormat::Exr),
            "apng" => Self::AnimatedPng,
            "gif" => Self::Gif,
            "mp4" => Self::Video(Codec::H264),
            "webm" => Self::Video(Codec::Vp9),
            "mov" => Self::Video(Codec::ProRes),
            "wav" => Self::Wav,
            "glb" | "gltf" => return Err("`render` makes pictures; `pinwheel export` writes glTF".into()),
            _ => {
                return Err(format!(
                    "`{}` must end in .png, .jpg, .exr, .apng, .gif, .mp4, .webm, .mov or .wav",
                    path.display()
                ));
            }
        })
    }
}

/// A path with a place for the frame's number in its file name, such as `film/frame-%04d.png`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NumberedName {
    folder: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl NumberedName {
    fn parse(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        name.rmatch_indices('%').find_map(|(percent, _)| {
            // `my%20dog.png` is a name from the web, and no pattern.
            let is_width = |digits: &str| digits.len() < 2 || digits.starts_with('0');
            let (digits, after) = name[percent + 1..].split_once('d').filter(|(digits, _)| is_width(digits))?;
            let digits: u8 = if digits.is_empty() { 0 } else { digits.parse().ok()? };
            let folder = path.parent()?.to_owned();
            Some(Self { folder, before: name[..percent].to_owned(), digits: digits.into(), after: after.to_owned() })
        })
    }

    pub fn path(&self, frame: u32) -> PathBuf {
        let Self { folder, before, digits, after } = self;
        folder.join(format!("{before}{frame:0digits$}{after}"))
    }
}
