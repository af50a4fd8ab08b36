//! The real window, playing to a PulseAudio server of the test's own, whose null sink is recorded.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use pinwheel::internals::speaker::SystemDevice;
use tempfile::TempDir;

use super::{RATE, click_wav, clicks, tone, wav};
use crate::support::{Display, Project, Running, eventually, pause, wait_until};

const FRAME_BYTES: u64 = 8;
/// White and a click at the start of every second.
const FLASHES: &str = r#"Scene(
    background: "black",
    keys: {"background": (looped: true, keys: [
        (at: 0, value: "white"), (at: 0.5, value: "black", ease: "step"), (at: 1, value: "white", ease: "step"),
    ])},
    nodes: [(name: "mover", keys: {"position.x": (looped: true, keys: [(at: 0, value: 0), (at: 1, value: 1)])})],
    audio: [(file: "click.wav", to: 1, looped: true)],
)"#;

struct Server {
    folder: TempDir,
    /// The recorder and the server.
    programs: Vec<Running>,
}

impl Server {
    fn not_started() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), programs: Vec::new() }
    }

    fn started() -> Self {
        let mut server = Self::not_started();
        server.start();
        server
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Keeps a program away from the user's own settings, server and session bus.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(self.folder.path());
        command.envs(["HOME", "XDG_RUNTIME_DIR"].map(|name| (name, self.folder.path())));
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env("DBUS_SYSTEM_BUS_ADDRESS", "disabled:");
        command.env("PULSE_SERVER", self.path("socket"));
        command
    }

    /// Starts the server and a new recording.
    fn start(&mut self) {
        self.programs.clear();
        ["socket", "recording"].into_iter().for_each(|name| drop(std::fs::remove_file(self.path(name))));
        let socket = format!("module-native-protocol-unix socket={}", self.path("socket").display());
        let server = Running::start(
            self.command("pulseaudio")
                .args(["-n", "--exit-idle-time=-1", "--use-pid-file=no", "--realtime=no", "--high-priority=no"])
                .args(["--disable-shm", "-L", "module-null-sink rate=48000 format=float32le", "-L", &socket]),
        );
        eventually(|| self.path("socket").exists().then_some(()).ok_or_else(|| server.stderr()));
        let record = "exec parec -d null.monitor --raw --format=float32le --rate=48000 --latency-msec=5 >recording";
        self.programs = vec![Running::start(self.command("sh").args(["-c", record])), server];
        wait_until("the recording to start", || self.recorded_frames() > 0);
    }

    fn recorded_frames(&self) -> u64 {
        self.path("recording").metadata().map_or(0, |file| file.len() / FRAME_BYTES)
    }

    fn recording(&self) -> Vec<[f32; 2]> {
        let bytes = std::fs::read(self.path("recording")).unwrap();
        let samples = Vec::from_iter(bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample)));
        samples.as_chunks().0.to_vec()
    }

    fn play(&self, display: &Display, project: &Project) -> Running {
        let mut command = project.command(&["play", "--size", "160x90", "--samples", "1", "--no-ui", "scene.ron"]);
        command.env("PULSE_SERVER", format!("unix:{}", self.path("socket").display()));
        display.start_program(command.env("HOME", self.folder.path()))
    }

    /// Waits until the last quarter of a second is this loud in the left channel.
    #[track_caller]
    fn wait_for_peak(&self, expected: f32) {
        eventually(|| {
            let peak = self.recording().iter().rev().take(12_000).map(|frame| frame[0].abs()).fold(0.0, f32::max);
            ((peak - expected).abs() < 0.01).then_some(()).ok_or(format!("a peak of {expected}, not {peak}"))
        });
    }
}

/// For each flash in so many seconds: by how many seconds its click was heard after it was seen.
fn offsets(seconds: f64) -> Vec<f64> {
    let (server, display, project) = (Server::started(), Display::start(160, 90), Project::with_scene(FLASHES));
    project.write("click.wav", click_wav());
    let _player = server.play(&display, &project);
    display.wait_for_center([255; 3]);
    let (started, mut flashes, mut arrivals, mut was_white) = (Instant::now(), Vec::new(), Vec::new(), true);
    while started.elapsed().as_secs_f64() < seconds + 0.5 {
        let (frames, is_white) = (server.recorded_frames(), display.color_at(80, 45)[0] > 128);
        let now = started.elapsed().as_secs_f64();
        arrivals.push((now, frames as f64 / RATE));
        flashes.extend((is_white && !was_white && now < seconds).then_some(now));
        was_white = is_white;
        std::thread::sleep(Duration::from_millis(1));
    }
    let clicks = clicks(&server.recording());
    let offset = |&seen: &f64| {
        // A sample may be slow to reach the file, so the promptest arrival nearby says when the recording began.
        let near = &arrivals[arrivals.partition_point(|(now, _)| *now < seen - 0.5)..];
        let began = near.iter().take(500).map(|(now, recorded)| now - recorded).fold(f64::MAX, f64::min);
        let offsets = clicks.iter().map(|&frame| began + frame as f64 / RATE - seen);
        offsets.min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(f64::MAX)
    };
    flashes.iter().map(offset).collect()
}

fn median(offsets: &[f64]) -> f64 {
    let mut sorted = offsets.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get(sorted.len() / 2).copied().unwrap_or(f64::MAX)
}

#[test]
fn each_click_is_heard_as_its_flash_is_seen() {
    eventually(|| {
        let offsets = offsets(5.5);
        (median(&offsets).abs() < 1.0 / 60.0).then_some(()).ok_or(format!("{offsets:?}"))
    });
}

#[test]
#[ignore = "a measurement: it plays for PINWHEEL_SYNC_MINUTES, or else for a quarter of one"]
fn the_offset_between_picture_and_sound_is_measured() {
    let minutes = std::env::var("PINWHEEL_SYNC_MINUTES").map_or(0.25, |minutes| minutes.parse().unwrap());
    let offsets = offsets(60.0 * minutes);
    for (minute, offsets) in (1..).zip(offsets.chunks(60)) {
        let [least, most] = [f64::min, f64::max].map(|pick| 1e3 * offsets.iter().copied().reduce(pick).unwrap());
        println!(
            "minute {minute}: sound after picture by {:.1} ms, from {least:.1} to {most:.1}",
            1e3 * median(offsets)
        );
    }
    let last = median(&offsets[offsets.len().saturating_sub(30)..]);
    // A short run may share the machine with other tests, and only shows that the measurement works.
    assert!(last.abs() < if minutes < 1.0 { 0.25 } else { 1.0 / 60.0 }, "{last}");
}

fn humming() -> Project {
    let project = Project::with_scene(r#"Scene(background: "red", audio: [(file: "hum.wav", looped: true)])"#);
    project.write("hum.wav", wav(1.0, |time| [tone(200.0, time); 2]));
    project
}

#[test]
fn the_window_plays_saves_mutes_and_pauses() {
    let (server, display, project) = (Server::started(), Display::start(160, 90), humming());
    let player = server.play(&display, &project);
    display.focus_window();
    server.wait_for_peak(0.5);
    project.edit("scene.ron", "looped", "volume: 0.5, looped");
    server.wait_for_peak(0.25);
    for (key, peak) in [("u", 0.0), ("u", 0.25), ("space", 0.0), ("space", 0.25)] {
        display.xdotool(&["key", key]);
        server.wait_for_peak(peak);
    }
    assert!(!player.stderr().contains("silently"), "{}", player.stderr());
}

#[test]
fn a_server_that_is_missing_hangs_or_dies_is_told_of_once_each_time_and_holds_nothing_up() {
    let (mut server, display, project) = (Server::not_started(), Display::start(160, 90), humming());
    let player = server.play(&display, &project);
    let told = || player.stderr().matches("plays silently").count();
    display.wait_for_center([255, 0, 0]);
    player.wait_for_stderr("no PulseAudio or PipeWire server");
    pause(4500);
    assert_eq!(told(), 1);

    server.start();
    server.wait_for_peak(0.5);
    server.programs[1].signal("STOP");
    project.edit("scene.ron", "red", "blue");
    display.wait_for_center([0, 0, 255]);
    player.wait_for_stderr("does not answer");
    server.start();
    server.wait_for_peak(0.5);
    server.programs.clear();
    player.wait_for_stderr("has gone");
    assert_eq!(told(), 3);
}

#[test]
fn a_scene_with_no_sound_has_no_speaker() {
    let (server, display) = (Server::not_started(), Display::start(160, 90));
    let project = Project::with_scene(r#"Scene(background: "red")"#);
    let player = server.play(&display, &project);
    display.wait_for_center([255, 0, 0]);
    let threads = std::fs::read_dir(format!("/proc/{}/task", player.id())).unwrap();
    let names = Vec::from_iter(threads.filter_map(|it| std::fs::read_to_string(it.ok()?.path().join("comm")).ok()));
    assert!(names.contains(&"player\n".to_owned()) && !names.contains(&"speaker\n".to_owned()), "{names:?}");
}

#[test]
fn the_server_is_looked_for_where_pulseaudio_and_pipewire_put_it() {
    let sockets = |variables: &[(&str, &str)]| {
        let variable = |name: &str| variables.iter().find(|(known, _)| *known == name).map(|(_, it)| it.to_string());
        Vec::from_iter(SystemDevice::in_environment(variable).sockets.iter().map(|path| path.display().to_string()))
    };
    let session = ("XDG_RUNTIME_DIR", "/run/user/7");
    assert_eq!(sockets(&[session]), ["/run/user/7/pulse/native", "/var/run/pulse/native"]);
    assert_eq!(sockets(&[session, ("PULSE_RUNTIME_PATH", "/own")])[0], "/own/native");
    assert_eq!(sockets(&[session, ("PULSE_SERVER", "{1f}unix:/a tcp:far:4713 /b")]), ["/a", "/b"]);
    assert_eq!(sockets(&[session, ("PULSE_SERVER", "far")]), [""; 0]);
}
