//! The player's thread with a speaker, on a device that records when each frame would be heard.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use pinwheel::internals::player::{Command, Live, Options, Pace, Snapshot, Start};
use pinwheel::internals::source::Sources;
use pinwheel::internals::speaker::{Device, Room, Stream};

use super::{RATE, click_wav, clicks, clock_wav, time_told, wav};
use crate::support::{Project, eventually, pause};

/// As long as a Bluetooth headset's.
const LATENCY: f64 = 0.2;
const SOUND: &str = r#"audio: [(file: "clock.wav")], sounds: {"click": "click.wav"}"#;
/// A cue at every half second.
const CUES: &str =
    r#"fn tick(t, dt) { scene["a"].position.x = t; if round(t * 60) % 30 == 0 { scene.play_sound("click"); } }"#;

#[derive(Debug)]
struct Tape {
    started: Instant,
    frames: Mutex<Vec<[f32; 2]>>,
    openings: AtomicUsize,
    is_broken: AtomicBool,
}

#[derive(Clone, Debug)]
struct Recorder(Arc<Tape>);

impl Device for Recorder {
    fn open(&self) -> Result<Box<dyn Stream>, String> {
        self.0.openings.fetch_add(1, Ordering::Relaxed);
        self.0
            .frames
            .lock()
            .unwrap()
            .resize(((self.0.started.elapsed().as_secs_f64() + LATENCY) * RATE) as usize, [0.0; 2]);
        Ok(Box::new(self.clone()))
    }
}

impl Stream for Recorder {
    fn rate(&self) -> u32 {
        RATE as u32
    }

    fn wait(&mut self) -> Result<Room, String> {
        let heard_at = self.0.started + Duration::from_secs_f64(self.0.frames.lock().unwrap().len() as f64 / RATE);
        std::thread::sleep(heard_at.saturating_duration_since(Instant::now() + Duration::from_secs_f64(LATENCY)));
        let room = Room { frames: 480, heard_at: Some(heard_at) };
        if self.0.is_broken.load(Ordering::Relaxed) { Err("it is unplugged".to_owned()) } else { Ok(room) }
    }

    fn write(&mut self, frames: &[[f32; 2]]) -> Result<(), String> {
        self.0.frames.lock().unwrap().extend(frames);
        Ok(())
    }
}

/// A front end that draws nothing.
struct Listener {
    project: Project,
    live: Live,
    tape: Arc<Tape>,
    snapshot: Snapshot,
    /// How long each frame takes, in milliseconds.
    drawing: u64,
    /// For each frame: the tape's frame in the middle of its stay on the screen, and the time that it showed.
    seen: Vec<(usize, f64)>,
}

impl Listener {
    /// It starts paused.
    fn new(fields: &str, script: &str) -> Self {
        let scene = format!(r#"Scene(nodes: [(name: "a", shape: Box())], scripts: ["main.rhai"], {fields})"#);
        let project = Project::new(&[("scene.ron", &scene), ("main.rhai", script)]);
        project.write("clock.wav", clock_wav());
        project.write("click.wav", click_wav());
        let (sources, scene) = (Sources::default(), project.path("scene.ron"));
        let live = Live::spawn(Start { sources, scene, options: Options::default(), time: 0.0, paused: true }, || {});
        let (live, (frames, openings, is_broken)) = (live.unwrap(), Default::default());
        let tape = Arc::new(Tape { started: Instant::now(), frames, openings, is_broken });
        live.send(Command::Speaker(Arc::new(Recorder(tape.clone()))));
        let snapshot = eventually(|| live.latest().ok_or_else(String::new));
        assert_eq!(*snapshot.problems, []);
        Self { project, live, tape, snapshot, drawing: 10, seen: Vec::new() }
    }

    fn now(&self) -> usize {
        (self.tape.started.elapsed().as_secs_f64() * RATE) as usize
    }

    fn draw_until(&mut self, is_over: impl Fn(&Snapshot) -> bool) {
        let (drawing, started) = (Duration::from_millis(self.drawing), Instant::now());
        while !is_over(&self.snapshot) {
            assert!(started.elapsed() < crate::support::PATIENCE, "still at {}", self.snapshot.time);
            self.snapshot = self.live.latest().unwrap_or_else(|| self.snapshot.clone());
            self.live.send(Command::Pace(Pace { drawing, interval: Duration::ZERO }));
            self.live.send(Command::NextFrame);
            pause(self.drawing);
            self.seen.push((self.now() + (drawing.as_secs_f64() * RATE / 2.0) as usize, self.snapshot.time));
        }
    }

    fn play_until(&mut self, time: f64) {
        self.live.send(Command::PlayUntil(time));
        self.draw_until(|snapshot| snapshot.paused && snapshot.time == time);
    }

    /// All that is heard up to a little after now.
    fn heard(&self) -> Vec<[f32; 2]> {
        let end = self.now() + (2.0 * LATENCY * RATE) as usize;
        eventually(|| self.tape.frames.lock().unwrap().get(..end).map(<[_]>::to_vec).ok_or_else(String::new))
    }

    /// The time that the clip told as each cue started.
    fn cue_times(&self) -> Vec<f64> {
        let heard = self.heard();
        Vec::from_iter(clicks(&heard).into_iter().map(|frame| time_told(heard[frame]).unwrap_or(f64::NAN)))
    }

    /// By how much the picture usually led the sound, while it showed these times.
    fn usual_offset(&self, times: std::ops::Range<f64>) -> f64 {
        let heard = self.heard();
        let seen = self.seen.iter().filter(|(_, time)| times.contains(time));
        let mut offsets = Vec::from_iter(seen.map(|&(frame, time)| time - time_told(heard[frame]).unwrap_or(f64::MAX)));
        offsets.sort_by(f64::total_cmp);
        offsets[offsets.len() / 2]
    }
}

/// A busy machine can hold up any thread, which the sound rightly gives way to. So each of these may be tried again.
fn is(condition: bool, complaint: impl std::fmt::Debug) -> Result<(), String> {
    condition.then_some(()).ok_or_else(|| format!("{complaint:?}"))
}

fn are_near(times: &[f64], expected: &[f64]) -> Result<(), String> {
    is(times.len() == expected.len() && times.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.002), times)
}

#[test]
fn pictures_clips_and_cues_are_in_step_however_late_the_device() {
    eventually(|| {
        let mut listener = Listener::new(SOUND, CUES);
        listener.play_until(1.25);
        are_near(&listener.cue_times(), &[0.0, 0.5, 1.0])?;
        let (offset, heard) = (listener.usual_offset(0.2..1.2), listener.heard());
        is(offset.abs() < 1.0 / 60.0, offset)?;
        let sounding = heard.iter().filter(|frame| frame[0] != 0.0).count() as f64 / RATE;
        is((sounding - 1.25).abs() < 0.002, sounding)
    });
}

#[test]
fn slow_drawing_neither_chops_the_sound_nor_delays_cues() {
    eventually(|| {
        let mut listener = Listener::new(SOUND, CUES);
        listener.drawing = 200;
        listener.play_until(5.25);
        are_near(&listener.cue_times(), &Vec::from_iter((0..=10).map(|half| f64::from(half) / 2.0)))?;
        let starts = listener.heard().windows(2).filter(|pair| pair[0][0] == 0.0 && pair[1][0] != 0.0).count();
        let offset = listener.usual_offset(3.0..5.0);
        is(starts == 1 && offset.abs() < 0.1, (starts, offset))
    });
}

#[test]
fn a_seek_plays_a_grain_and_no_cues_and_a_loop_plays_them_each_time_round() {
    eventually(|| {
        let mut listener = Listener::new(SOUND, CUES);
        listener.live.send(Command::Seek(3.0));
        listener.draw_until(|snapshot| snapshot.time == 3.0);
        let grain = Vec::from_iter(listener.heard().into_iter().filter_map(time_told));
        is((2000..6000).contains(&grain.len()) && (3.0..3.1).contains(&grain[1000]), grain.len())?;
        assert_eq!(listener.cue_times(), [0.0; 0]);
        [Command::Loop(Some((3.0, 4.0))), Command::Play].into_iter().for_each(|command| listener.live.send(command));
        listener.draw_until(|snapshot| snapshot.time > 3.6);
        listener.draw_until(|snapshot| snapshot.time < 3.4);
        listener.play_until(3.75);
        are_near(&listener.cue_times(), &[3.0, 3.5, 3.0, 3.5])?;
        let found = clicks(&listener.heard());
        is(found[2].abs_diff(found[0] + RATE as usize) < 48, found)
    });
}

#[test]
fn saves_pauses_and_speeds_repeat_no_cue() {
    eventually(|| {
        let mut listener = Listener::new(SOUND, CUES);
        listener.play_until(0.5);
        listener.project.edit("main.rhai", "= t;", "= 2 * t;");
        listener.draw_until(|snapshot| snapshot.reloads == 1);
        listener.live.send(Command::Play);
        listener.draw_until(|snapshot| snapshot.time > 0.6);
        listener.project.write("clock.wav", wav(8.0, |time| [0.1 + time / 10.0, -0.01]));
        listener.project.edit("scene.ron", "Box", "Sphere");
        listener.live.send(Command::Speed(2.0));
        listener.play_until(3.25);
        let heard = listener.heard();
        assert!(heard.iter().all(|frame| frame[1] <= 0.5), "a cue was played twice at once");
        is(heard.iter().any(|frame| frame[1] == -0.01), "the saved sound")?;
        is(clicks(&heard).len() == 7, listener.cue_times())?;
        let offset = listener.usual_offset(2.0..3.2);
        is(offset.abs() < 2.0 / 60.0, offset)
    });
}

#[test]
fn the_sound_gives_way_to_slow_ticks_and_comes_back_in_step() {
    let script = r#"
        let ticks = 0;
        fn tick(t, dt) {
            ticks += 1;
            scene["a"].position.x = ticks;
            if t > 0.5 && t < 1 { let text = ""; for index in 0..150000 { text = `${index}`; } }
        }"#;
    eventually(|| {
        let mut listener = Listener::new(SOUND, script);
        listener.play_until(4.0);
        let world = &listener.snapshot.world;
        assert_eq!(world.world_position(world.find_one("a", None).unwrap()).x, 241.0, "a tick was skipped");
        let heard = listener.heard();
        let slow = Vec::from_iter(listener.seen.iter().filter(|(_, time)| (0.85..1.0).contains(time)));
        is(!slow.is_empty() && slow.iter().all(|(frame, _)| heard[*frame][0] == 0.0), "sound beside slow ticks")?;
        let offset = listener.usual_offset(3.0..3.9);
        is(offset.abs() < 1.0 / 60.0, offset)
    });
}

#[test]
fn out_of_sight_the_clock_and_the_sound_rest_and_muted_only_the_sound() {
    let mut listener = Listener::new(SOUND, CUES);
    listener.live.send(Command::Play);
    listener.draw_until(|snapshot| snapshot.time > 0.3);
    listener.live.send(Command::InSight(false));
    let is_silent = |listener: &Listener| listener.heard().iter().rev().take(9600).all(|frame| *frame == [0.0; 2]);
    eventually(|| is(is_silent(&listener), "silence"));
    let rested_at = listener.live.latest().map_or(listener.snapshot.time, |snapshot| snapshot.time);
    pause(1000);
    [Command::Mute(true), Command::InSight(true)].into_iter().for_each(|command| listener.live.send(command));
    let first = listener.seen.len();
    listener.draw_until(|snapshot| snapshot.time > rested_at + 1.0);
    assert!(listener.seen[first..].iter().any(|(_, time)| (rested_at..rested_at + 0.9).contains(time)));
    assert!(listener.heard()[listener.seen[first].0..].iter().all(|frame| *frame == [0.0; 2]));
}

#[test]
fn a_device_is_opened_only_for_sound_and_again_after_it_has_failed() {
    let mut listener = Listener::new("", "");
    listener.play_until(0.2);
    assert_eq!(listener.tape.openings.load(Ordering::Relaxed), 0);
    listener.tape.is_broken.store(true, Ordering::Relaxed);
    listener.project.edit("scene.ron", "scripts", r#"audio: [(file: "clock.wav", looped: true)], scripts"#);
    listener.draw_until(|snapshot| snapshot.sound_failure.as_deref() == Some("it is unplugged"));
    listener.play_until(0.5);
    listener.tape.is_broken.store(false, Ordering::Relaxed);
    listener.draw_until(|snapshot| snapshot.sound_failure.is_none());
    listener.play_until(1.0);
    assert!(listener.heard().into_iter().filter_map(time_told).any(|time| (0.7..1.0).contains(&time)));
}
