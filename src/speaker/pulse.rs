//! Sound on Linux, through the socket of a PulseAudio server or of PipeWire's stand-in for one.

use std::io::{BufReader, ErrorKind, Read};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, Command, CommandReply, ProtocolError};

use super::device::{Device, PATIENCE, Room, Stream};
use crate::audio::{SAMPLE_RATE, Stereo};

const FRAME_BYTES: u32 = 8;
const BYTES_PER_MILLISECOND: u32 = FRAME_BYTES * SAMPLE_RATE / 1000;
/// The server is first asked to hold this much sound. That doubles each time it runs out, up to the most.
const LEAST_MILLISECONDS: u32 = 60;
const MOST_MILLISECONDS: u32 = 240;
const REQUEST_MILLISECONDS: u32 = 10;
const TIMING_INTERVAL: Duration = Duration::from_millis(50);
/// A sink that was asleep, as Bluetooth ones often are, may take this long to ask for sound.
const WAKING_TIME: Duration = Duration::from_secs(5);
/// A server drops a client whose cookie has another length. It trusts its own user whatever the cookie holds.
const COOKIE_BYTES: usize = 256;
/// The tag of questions about timing. No other reply is read once the stream is open.
const TIMING_TAG: u32 = 1;

/// The first server that answers at one of these sockets.
#[derive(Debug)]
pub struct SystemDevice {
    pub sockets: Vec<PathBuf>,
}

impl Default for SystemDevice {
    fn default() -> Self {
        Self::in_environment(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
    }
}

impl SystemDevice {
    /// Looks where PulseAudio's own clients do. If `PULSE_SERVER` is set, no other server is tried.
    pub fn in_environment(variable: impl Fn(&str) -> Option<String>) -> Self {
        if let Some(servers) = variable("PULSE_SERVER") {
            // An address may start with a machine's id in braces.
            let addresses = servers.split_whitespace().filter_map(|server| server.rsplit('}').next());
            let paths = addresses.map(|address| address.strip_prefix("unix:").unwrap_or(address));
            return Self { sockets: paths.filter(|path| path.starts_with('/')).map(PathBuf::from).collect() };
        }
        let own = variable("PULSE_RUNTIME_PATH").map(PathBuf::from);
        let own = own.or_else(|| variable("XDG_RUNTIME_DIR").map(|folder| Path::new(&folder).join("pulse")));
        let folders = own.into_iter().chain([PathBuf::from("/var/run/pulse")]);
        Self { sockets: folders.map(|folder| folder.join("native")).collect() }
    }
}

impl Device for SystemDevice {
    fn open(&self) -> Result<Box<dyn Stream>, String> {
        let socket = self.sockets.iter().find_map(|path| UnixStream::connect(path).ok());
        let socket = socket.ok_or("no PulseAudio or PipeWire server was found")?;
        Ok(Box::new(Connection::open(socket).map_err(explain)?))
    }
}

struct Connection {
    socket: BufReader<UnixStream>,
    version: u16,
    channel: u32,
    milliseconds: u32,
    /// How many bytes the server has asked for and not been given.
    wanted: u32,
    written: i64,
    /// A place in the stream, in bytes, and when it is heard.
    timing: Option<(i64, Instant)>,
    asked_at: Instant,
    is_asking: bool,
}

impl Connection {
    fn open(socket: UnixStream) -> Result<Self, ProtocolError> {
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.set_write_timeout(Some(PATIENCE))?;
        let mut this = Self {
            socket: BufReader::new(socket),
            version: protocol::MAX_VERSION,
            channel: 0,
            milliseconds: LEAST_MILLISECONDS,
            wanted: 0,
            written: 0,
            timing: None,
            asked_at: Instant::now(),
            is_asking: false,
        };
        let mut cookie =
            pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
        cookie.resize(COOKIE_BYTES, 0);
        let auth = protocol::AuthParams { version: this.version, supports_shm: false, supports_memfd: false, cookie };
        this.version = this.version.min(this.ask::<protocol::AuthReply>(&Command::Auth(auth))?.version);
        let mut props = protocol::Props::new();
        props.set(protocol::Prop::ApplicationName, c"pinwheel");
        props.set(protocol::Prop::MediaName, c"Scene");
        this.ask::<protocol::SetClientNameReply>(&Command::SetClientName(props.clone()))?;
        let format = if cfg!(target_endian = "big") {
            protocol::SampleFormat::Float32Be
        } else {
            protocol::SampleFormat::Float32Le
        };
        let stream = protocol::PlaybackStreamParams {
            sample_spec: protocol::SampleSpec { format, channels: 2, sample_rate: SAMPLE_RATE },
            channel_map: protocol::ChannelMap::stereo(),
            buffer_attr: this.buffer(),
            flags: StreamFlags { adjust_latency: true, ..StreamFlags::default() },
            props,
            ..Default::default()
        };
        let stream: protocol::CreatePlaybackStreamReply = this.ask(&Command::CreatePlaybackStream(stream))?;
        (this.channel, this.wanted) = (stream.channel, stream.requested_bytes);
        this.socket.get_ref().set_read_timeout(Some(WAKING_TIME))?;
        Ok(this)
    }

    fn buffer(&self) -> BufferAttr {
        BufferAttr {
            target_length: self.milliseconds * BYTES_PER_MILLISECOND,
            minimum_request_length: REQUEST_MILLISECONDS * BYTES_PER_MILLISECOND,
            ..BufferAttr::default()
        }
    }

    fn send(&mut self, tag: u32, command: &Command) -> Result<(), ProtocolError> {
        protocol::write_command_message(self.socket.get_mut(), tag, command, self.version)
    }

    /// Reads a whole message, so that fields which a newer server adds are not taken for the next one.
    fn receive(&mut self) -> Result<Vec<u8>, ProtocolError> {
        let length = protocol::read_descriptor(&mut self.socket)?.length;
        let mut message = Vec::new();
        self.socket.by_ref().take(length.into()).read_to_end(&mut message)?;
        Ok(message)
    }

    fn ask<Reply: CommandReply>(&mut self, command: &Command) -> Result<Reply, ProtocolError> {
        self.send(0, command)?;
        loop {
            let message = self.receive()?;
            let mut rest = message.as_slice();
            match Command::read_tag_prefixed(&mut rest, self.version) {
                Ok((_, Command::Reply)) => return protocol::TagStructReader::new(&mut rest, self.version).read(),
                Ok((_, Command::Error(error))) => return Err(ProtocolError::ServerError(error)),
                _ => {}
            }
        }
    }

    fn take_in_message(&mut self) -> Result<(), ProtocolError> {
        let message = self.receive()?;
        let mut rest = message.as_slice();
        match Command::read_tag_prefixed(&mut rest, self.version) {
            Ok((_, Command::Request(request))) => self.wanted = self.wanted.saturating_add(request.length),
            Ok((TIMING_TAG, Command::Reply)) => {
                let timing = protocol::TagStructReader::new(&mut rest, self.version).read()?;
                self.note_timing(&timing);
            }
            Ok((_, Command::Underflow(_))) if self.timing.is_some() && self.milliseconds < MOST_MILLISECONDS => {
                self.milliseconds *= 2;
                let (index, buffer_attr) = (self.channel, self.buffer());
                let larger = protocol::SetPlaybackStreamBufferAttrParams {
                    index,
                    buffer_attr,
                    adjust_latency: true,
                    early_requests: false,
                };
                self.send(0, &Command::SetPlaybackStreamBufferAttr(larger))?;
            }
            Ok((_, Command::PlaybackStreamKilled(_))) => return Err(std::io::Error::from(ErrorKind::BrokenPipe).into()),
            Ok((TIMING_TAG, Command::Error(error))) => return Err(ProtocolError::ServerError(error)),
            _ => {}
        }
        Ok(())
    }

    fn note_timing(&mut self, timing: &protocol::PlaybackLatency) {
        self.is_asking = false;
        // The reply may have waited to be read, so the server's own stamp says when it was measured.
        let on_the_way = timing.remote_time.duration_since(timing.local_time).unwrap_or_default();
        let measured_at = self.asked_at + on_the_way.min(self.asked_at.elapsed());
        if timing.playing {
            let in_sink = Duration::from_micros(timing.sink_usec).min(WAKING_TIME);
            self.timing = Some((timing.read_offset, measured_at + in_sink));
        }
    }

    fn write_and_ask(&mut self, bytes: &[u8]) -> Result<(), ProtocolError> {
        protocol::write_memblock(self.socket.get_mut(), self.channel, bytes, 0)?;
        self.written += bytes.len() as i64;
        self.wanted = self.wanted.saturating_sub(bytes.len() as u32);
        if !self.is_asking && (self.timing.is_none() || self.asked_at.elapsed() > TIMING_INTERVAL) {
            (self.is_asking, self.asked_at) = (true, Instant::now());
            let question = protocol::LatencyParams { channel: self.channel, now: SystemTime::now() };
            self.send(TIMING_TAG, &Command::GetPlaybackLatency(question))?;
        }
        Ok(())
    }
}

impl Stream for Connection {
    fn rate(&self) -> u32 {
        SAMPLE_RATE
    }

    fn wait(&mut self) -> Result<Room, String> {
        while self.wanted < FRAME_BYTES {
            self.take_in_message().map_err(explain)?;
        }
        let heard_at = self.timing.map(|(place, heard_at)| {
            let ahead = self.written.saturating_sub(place).clamp(0, i64::from(u32::MAX));
            heard_at + Duration::from_secs_f64(ahead as f64 / f64::from(FRAME_BYTES * SAMPLE_RATE))
        });
        let bytes = self.wanted.min(REQUEST_MILLISECONDS * BYTES_PER_MILLISECOND);
        Ok(Room { frames: (bytes / FRAME_BYTES) as usize, heard_at })
    }

    fn write(&mut self, frames: &[Stereo]) -> Result<(), String> {
        self.write_and_ask(bytemuck::cast_slice(frames)).map_err(explain)
    }
}

fn explain(error: ProtocolError) -> String {
    match error {
        ProtocolError::Io(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
            "the sound server does not answer".to_owned()
        }
        ProtocolError::Io(_) => "the sound server has gone".to_owned(),
        ProtocolError::ServerError(protocol::PulseError::NoEntity) => "the sound server has no output".to_owned(),
        error => format!("the sound server refuses ({error})"),
    }
}
