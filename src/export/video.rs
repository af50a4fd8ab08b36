//! MP4 and WebM, through an `ffmpeg` child process.

use std::ffi::OsString;
use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdin, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::UVec2;
use image::RgbaImage;

use super::output::Codec;
use crate::diagnostic::Diagnostic;

const INSTALL_HINT: &str = "install it with `sudo apt install ffmpeg`, `brew install ffmpeg` or \
    `winget install ffmpeg`; .gif, .apng and numbered .png files need no other program";

/// The sRGB primaries and curve, with the matrix and range that players assume for HD video.
const CONVERT_COLORS: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int+area";
const TAG_COLORS: &str = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";

static RUNNING: Mutex<Vec<Child>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<Child>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Kills every encoder, and lets none start or be reported as dead while the result is held.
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
    /// `file` must be an absolute path.
    pub fn start(&self, file: &Path) -> Result<Ffmpeg, Diagnostic> {
        let mut running = running();
        let mut child = self.command(file).spawn().map_err(|error| {
            match error.kind() {
                ErrorKind::NotFound => Diagnostic::error("MP4 and WebM need the program ffmpeg, which is not on PATH"),
                _ => Diagnostic::error(format!("cannot start ffmpeg: {error}")),
            }
            .hint(INSTALL_HINT)
        })?;
        let (input, complaints) = child.stdin.take().zip(child.stderr.take()).expect("both were made pipes");
        let process = Process { id: child.id() };
        running.push(child);
        Ok(Ffmpeg { process, input, complaints })
    }

    fn command(&self, file: &Path) -> Command {
        // The prefix keeps a name with a colon from being taken for an address.
        let mut output = OsString::from("file:");
        output.push(file);
        let mut command = Command::new("ffmpeg");
        command
            .args(["-hide_banner", "-nostats", "-loglevel", "error", "-xerror", "-y"])
            .args(["-f", "rawvideo", "-pixel_format", "rgba"])
            .args(["-video_size", &format!("{}x{}", self.size.x, self.size.y)])
            .args(["-framerate", &self.frames_per_second.to_string(), "-i", "pipe:0"])
            .args(["-vf", &self.filters()])
            .args(self.codec_arguments().split(' '))
            .args(["-fflags", "+bitexact"])
            .arg(output)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        // Ctrl+C is ours to handle: ffmpeg would answer it by finishing a film that is cut short.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
    }

    fn filters(&self) -> String {
        let layout = match (self.has_alpha, self.lossless) {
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

    fn codec_arguments(&self) -> &'static str {
        match (self.codec, self.lossless) {
            (Codec::H264, false) => "-c:v libx264 -preset fast -crf 14 -movflags +faststart -f mp4",
            (Codec::H264, true) => "-c:v libx264 -preset fast -qp 0 -movflags +faststart -f mp4",
            (Codec::Vp9, false) => "-c:v libvpx-vp9 -cpu-used 4 -row-mt 1 -crf 15 -b:v 0 -f webm",
            (Codec::Vp9, true) => "-c:v libvpx-vp9 -cpu-used 4 -row-mt 1 -lossless 1 -f webm",
        }
    }
}

/// A running encoder. Dropping it kills it.
pub struct Ffmpeg {
    process: Process,
    input: ChildStdin,
    complaints: ChildStderr,
}

impl Ffmpeg {
    /// Fails if the pictures run out before there were `frame_count`.
    pub fn encode(self, mut pictures: impl Iterator<Item = RgbaImage>, frame_count: u32) -> Result<(), String> {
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
            if input.write_all(&picture).is_err() {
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
