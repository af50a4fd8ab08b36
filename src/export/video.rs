//! MP4, WebM and ProRes, through an `ffmpeg` child process.

use std::ffi::OsString;
use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdin, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::UVec2;
use image::DynamicImage;

use super::output::Codec;
use crate::audio::SAMPLE_RATE;
use crate::diagnostic::Diagnostic;

const INSTALL_HINT: &str = "install it with `sudo apt install ffmpeg`, `brew install ffmpeg` or \
    `winget install ffmpeg`; .gif, .apng and numbered .png files need no other program";

/// The sRGB primaries and curve, with the matrix and range that players assume for HD video.
const CONVERT_COLORS: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int+area";
const TAG_COLORS: &str = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
/// ffmpeg 4.2 does not pass the tags from the frames on to the encoder.
const TAG_STREAM: &str = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";

/// Builds that leave out GPL code have this in place of x264. Old ones go by the bit rate and write no tags.
const OPENH264: &str = "libopenh264 -b:v 50M -qmin 14 -qmax 14 \
    -bsf:v h264_metadata=colour_primaries=1:transfer_characteristics=13:matrix_coefficients=1";

/// Before version 6, ffmpeg both states Opus's delay in a WebM and holds the pictures back by it, so the sound leads by 7 ms.
const ALLOW_FOR_OPUS_DELAY: &str = " -af asetpts=PTS+312";

static RUNNING: Mutex<Vec<Child>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<Child>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Kills every encoder. While the returned guard is held, none can start or be reported as dead.
pub fn stop_encoders() -> impl Sized {
    let mut running = running();
    running.iter_mut().for_each(kill);
    running
}

fn kill(child: &mut Child) {
    child.kill().ok();
    child.wait().ok();
}

#[derive(Clone, Copy)]
pub struct Video {
    pub codec: Codec,
    pub size: UVec2,
    pub frames_per_second: f64,
    pub has_alpha: bool,
    /// Colour at full resolution and no loss in compression, for editing. Fewer players accept it.
    pub lossless: bool,
}

/// H.264 with colour at half resolution has only even sizes.
pub fn stored_size(size: UVec2, codec: Codec, lossless: bool) -> UVec2 {
    if codec == Codec::H264 && !lossless { (size + 1) / 2 * 2 } else { size }
}

impl Video {
    /// `sound` holds the mix as floats. Both paths must be absolute.
    pub fn start(&self, file: &Path, sound: Option<&Path>) -> Result<Ffmpeg, Diagnostic> {
        let encoder = self.working_encoder()?.map_err(|complaint| self.no_encoder(&complaint))?;
        let container = match self.codec {
            Codec::H264 => "-movflags +faststart -f mp4",
            Codec::Vp9 => "-f webm",
            Codec::ProRes => "-f mov",
        };
        let mut command = ffmpeg();
        if let Some(sound) = sound {
            add_sound_input(&mut command, file_address(sound));
        }
        self.add_pictures(&mut command, encoder);
        if sound.is_some() {
            command.args(["-map", "1:v", "-map", "0:a", "-c:a"]).args(self.working_sound_encoder()?.split(' '));
        }
        Ffmpeg::start(command.args(container.split(' ')).arg(file_address(file)))
    }

    /// The encoder and its options, once it has encoded a test sound.
    fn working_sound_encoder(&self) -> Result<String, Diagnostic> {
        let (name, options) = match (self.codec, self.lossless) {
            (Codec::H264, false) => ("aac", " -b:a 256k"),
            (Codec::H264, true) => ("alac", ""),
            (Codec::Vp9, false) => ("libopus", " -b:a 192k"),
            (Codec::Vp9, true) => ("libopus", " -b:a 510k"),
            (Codec::ProRes, _) => ("pcm_s24le", ""),
        };
        let mut command = ffmpeg();
        add_sound_input(&mut command, "pipe:0".into());
        let trial = Ffmpeg::start(command.args(["-c:a", name, "-f", "null", "-"]))?;
        // The bytes of a blank picture are silence too.
        trial.encode(std::iter::once(DynamicImage::new_rgba8(64, 64)), 1).map_err(|_| {
            Diagnostic::error(format!("this ffmpeg has no working encoder for the film's sound, which needs {name}"))
                .hint("install an ffmpeg that has it; `-o mix.wav` needs no other program")
        })?;
        let timing = if self.codec == Codec::Vp9 && is_before_version_6() { ALLOW_FOR_OPUS_DELAY } else { "" };
        Ok(format!("{name}{options}{timing}"))
    }

    /// The first encoder that can encode a test frame, or the best one's error. ffmpeg's own list has broken ones.
    fn working_encoder(&self) -> Result<Result<&'static str, String>, Diagnostic> {
        let mut first_complaint = None;
        for encoder in self.encoders() {
            let trial = Ffmpeg::start(self.add_pictures(&mut ffmpeg(), encoder).args(["-f", "null", "-"]))?;
            match trial.encode(std::iter::once(DynamicImage::new(self.size.x, self.size.y, self.pixels().0)), 1) {
                Ok(()) => return Ok(Ok(encoder)),
                Err(complaint) => first_complaint.get_or_insert(complaint),
            };
        }
        Ok(Err(first_complaint.unwrap_or_default()))
    }

    fn no_encoder(&self, complaint: &str) -> Diagnostic {
        let (name, other_codec, other_name) = match self.codec {
            Codec::H264 => ("MP4", Codec::Vp9, ".webm"),
            Codec::Vp9 => ("WebM", Codec::H264, ".mp4"),
            Codec::ProRes => ("ProRes", Codec::H264, ".mp4"),
        };
        let encoders = Vec::from_iter(self.encoders().iter().filter_map(|encoder| encoder.split(' ').next()));
        let kind = if self.lossless { "lossless " } else { "" };
        let problem = format!(
            "this ffmpeg has no working encoder for {kind}{name} of {}x{}, which needs {}\n{}",
            self.size.x,
            self.size.y,
            encoders.join(" or "),
            Vec::from_iter(complaint.lines().take(2)).join(": ")
        );
        let other = Self { codec: other_codec, ..*self };
        let instead =
            if !self.has_alpha && matches!(other.working_encoder(), Ok(Ok(_))) { other_name } else { ".apng" };
        Diagnostic::error(problem)
            .hint(format!("write {instead} instead, or install an ffmpeg that has {}", encoders[0]))
    }

    /// Adds the last input, and how to encode it.
    fn add_pictures<'c>(&self, command: &'c mut Command, encoder: &str) -> &'c mut Command {
        command
            .args(["-f", "rawvideo", "-pixel_format", self.pixels().1])
            .args(["-video_size", &format!("{}x{}", self.size.x, self.size.y)])
            .args(["-framerate", &self.frames_per_second.to_string(), "-i", "pipe:0"])
            .args(["-vf", &self.filters()])
            .arg("-c:v")
            .args(encoder.split(' '))
            .args(TAG_STREAM.split(' '))
            .args(["-fflags", "+bitexact"])
    }

    /// The pictures that it takes, and ffmpeg's name for their bytes.
    fn pixels(&self) -> (image::ColorType, &'static str) {
        match self.codec {
            Codec::ProRes => (image::ColorType::Rgba16, "rgba64"),
            Codec::H264 | Codec::Vp9 => (image::ColorType::Rgba8, "rgba"),
        }
    }

    fn filters(&self) -> String {
        let layout = match (self.has_alpha, self.lossless) {
            (true, _) if self.codec == Codec::ProRes => "yuva444p10le",
            _ if self.codec == Codec::ProRes => "yuv444p10le",
            (true, _) => "yuva420p",
            (false, true) => "yuv444p",
            (false, false) => "yuv420p",
        };
        let conversion = format!("{CONVERT_COLORS},format={layout},{TAG_COLORS}");
        let stored = stored_size(self.size, self.codec, self.lossless);
        let added = stored - self.size;
        if added == UVec2::ZERO {
            return conversion;
        }
        let repeat_edge = format!("fillborders=right={}:bottom={}:mode=smear", added.x, added.y);
        format!("pad={}:{},{repeat_edge},{conversion}", stored.x, stored.y)
    }

    /// Each with its options, the best first.
    fn encoders(&self) -> &'static [&'static str] {
        match (self.codec, self.lossless) {
            (Codec::H264, false) => &["libx264 -preset fast -crf 14", OPENH264],
            (Codec::H264, true) => &["libx264 -preset fast -qp 0"],
            (Codec::Vp9, false) => &["libvpx-vp9 -cpu-used 4 -row-mt 1 -crf 15 -b:v 0"],
            (Codec::Vp9, true) => &["libvpx-vp9 -cpu-used 4 -row-mt 1 -lossless 1"],
            (Codec::ProRes, _) => &["prores_ks -profile:v 4444 -vendor apl0"],
        }
    }
}

/// The command, with no input or output yet.
fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-hide_banner", "-nostats", "-loglevel", "error", "-xerror", "-y"]);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    // Ctrl+C is ours to handle: ffmpeg would answer it by finishing a film that is cut short.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
    }
    command
}

/// Builds from Git have no version number of their own, but their libraries do.
fn is_before_version_6() -> bool {
    let Ok(output) = Command::new("ffmpeg").arg("-version").stdin(Stdio::null()).output() else { return false };
    let text = String::from_utf8_lossy(&output.stdout);
    let major = text.lines().find_map(|line| line.strip_prefix("libavformat")?.split('.').next()?.trim().parse().ok());
    major.is_some_and(|major: u32| major < 60)
}

fn add_sound_input(command: &mut Command, address: OsString) {
    command.args(["-f", "f32le", "-ar", &SAMPLE_RATE.to_string(), "-ac", "2", "-i"]).arg(address);
}

/// The prefix keeps a name with a colon from being taken for another kind of address.
fn file_address(file: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), file.as_os_str()])
}

/// A running encoder. Dropping it kills it.
pub struct Ffmpeg {
    process: Process,
    input: ChildStdin,
    complaints: ChildStderr,
}

impl Ffmpeg {
    fn start(command: &mut Command) -> Result<Self, Diagnostic> {
        let mut running = running();
        let mut child = command.spawn().map_err(|error| {
            match error.kind() {
                ErrorKind::NotFound => {
                    Diagnostic::error("MP4, WebM and ProRes need the program ffmpeg, which is not on PATH")
                }
                _ => Diagnostic::error(format!("cannot start ffmpeg: {error}")),
            }
            .hint(INSTALL_HINT)
        })?;
        let (input, complaints) = child.stdin.take().zip(child.stderr.take()).expect("both were made pipes");
        let process = Process { id: child.id() };
        running.push(child);
        Ok(Self { process, input, complaints })
    }

    /// Fails if the pictures run out before there were `frame_count`.
    pub fn encode(self, mut pictures: impl Iterator<Item = DynamicImage>, frame_count: u32) -> Result<(), String> {
        let Self { process, mut input, mut complaints } = self;
        // Read all along, or a talkative ffmpeg would block on a full pipe.
        let listener = std::thread::spawn(move || {
            let mut text = Vec::new();
            complaints.read_to_end(&mut text).ok();
            String::from_utf8_lossy(&text).trim().to_owned()
        });
        let mut is_whole = true;
        for _ in 0..frame_count {
            let picture = pictures.next().ok_or("the film was cut short")?;
            if input.write_all(picture.as_bytes()).is_err() {
                is_whole = false;
                break;
            }
        }
        drop((input, pictures));
        let complaints = listener.join().unwrap_or_default();
        let status = process.take().ok_or("ffmpeg is gone")?.wait().map_err(|error| error.to_string())?;
        // Some versions complain of a full disk and then exit as if all were well.
        if status.success() && is_whole && !complaints.contains("Error") {
            return Ok(());
        }
        Err(format!("ffmpeg failed ({status})\n{complaints}").trim().to_owned())
    }
}

/// An encoder's place in [`RUNNING`].
struct Process {
    id: u32,
}

impl Process {
    fn take(&self) -> Option<Child> {
        running().extract_if(.., |child| child.id() == self.id).next()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.take().iter_mut().for_each(kill);
    }
}
