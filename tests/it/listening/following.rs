//! The speaker's logic, with a device and a clock that are only numbers.

use std::sync::Arc;

use pinwheel::internals::audio::{Cue, Soundtrack};
use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::source::Sources;
use pinwheel::internals::speaker::{Follower, Order, Stretch};

use super::{CLOCK_SECONDS, RATE, click_wav, clicks, clock_wav, time_told, tone, wav};
use crate::support::Project;

fn soundtrack(looped: &[u8]) -> Arc<Soundtrack> {
    let project = Project::with_scene(r#"Scene(audio: [(file: "a.wav", looped: true)], sounds: {"click": "b.wav"})"#);
    project.write("a.wav", looped);
    project.write("b.wav", click_wav());
    let player = Player::open(Sources::default(), &project.path("scene.ron"), &Options::default());
    assert_eq!(player.problems(), []);
    player.scene().soundtrack.clone()
}

/// A device of 48 kHz whose first frame is heard at the instant 0.
struct Ideal {
    follower: Follower,
    heard: Vec<[f32; 2]>,
}

impl Ideal {
    fn new(looped: &[u8]) -> Self {
        Self { follower: Follower::new(soundtrack(looped)), heard: Vec::new() }
    }

    fn play(&mut self, from: f64, time: f64, speed: f64, goes_on: bool) {
        self.follower.obey(Order::Play(Stretch { from, time, speed, goes_on }));
        self.follower.obey(Order::Until(f64::MAX));
    }

    fn cue(&mut self, time: f64) {
        self.follower.obey(Order::Cue(Cue { time, sound: "click".into(), volume: 1.0 }));
    }

    fn run_to(&mut self, instant: f64) {
        while self.heard.len() < frame(instant) {
            let mut frames = vec![[9.0; 2]; 437.min(frame(instant) - self.heard.len())];
            self.follower.fill(self.heard.len() as f64 / RATE, RATE as u32, &mut frames);
            self.heard.extend(frames);
        }
    }

    #[track_caller]
    fn assert_told(&self, instant: f64, expected: Option<f64>) {
        let told = time_told(self.heard[frame(instant)]);
        let is_near = told.zip(expected).is_some_and(|(told, expected)| (told - expected).abs() < 2e-4);
        assert!(is_near || told == expected, "at {instant}, {told:?} is not {expected:?}");
    }
}

fn frame(instant: f64) -> usize {
    (instant * RATE).round() as usize
}

/// Plays on a device whose clock runs `drift` too fast and whose reports are up to 8 ms out.
/// Returns the most by which what was heard was out of step, once the first two seconds were over.
fn worst_offset(seconds: f64, rate: u32, drift: f64) -> f64 {
    let (mut follower, mut random) = (Follower::new(soundtrack(&clock_wav())), fastrand::Rng::with_seed(1));
    follower.obey(Order::Play(Stretch { from: 0.1, time: 0.0, speed: 1.0, goes_on: false }));
    follower.obey(Order::Until(f64::MAX));
    let (mut instant, mut worst, mut frames) = (0.0, 0.0_f64, Vec::new());
    while instant < seconds {
        frames.resize(random.usize(100..1000), [0.0; 2]);
        follower.fill(instant + (random.f64() - 0.5) * 0.016, rate, &mut frames);
        let due = (instant - 0.1) % CLOCK_SECONDS;
        if instant > 2.0 && (0.05..CLOCK_SECONDS - 0.05).contains(&due) {
            worst = worst.max((time_told(frames[0]).unwrap() - due).abs());
        }
        instant += frames.len() as f64 / (f64::from(rate) * (1.0 + drift));
    }
    worst
}

#[test]
fn ten_minutes_on_a_drifting_device_stay_within_three_milliseconds() {
    // Left alone, this device would be 180 ms ahead.
    let worst = worst_offset(600.0, 48_000, 300e-6);
    assert!(worst < 0.003, "{worst}");
}

#[test]
fn slow_devices_and_other_rates_are_followed_too() {
    for (rate, drift) in [(44_100, -1000e-6), (96_000, 1000e-6), (16_000, -200e-6)] {
        let worst = worst_offset(15.0, rate, drift);
        assert!(worst < 0.004, "{worst} at {rate}");
    }
}

#[test]
fn a_device_that_keeps_time_gets_the_very_samples_of_the_mix() {
    let mut device = Ideal::new(&wav(1.0, |time| [tone(15_000.0, time), tone(100.0, time + 0.001)]));
    device.play(0.1, 0.0, 1.0, false);
    device.run_to(0.9);
    assert!(device.heard[..frame(0.1)].iter().all(|frame| *frame == [0.0; 2]));
    for (index, heard) in device.heard[frame(0.1)..].iter().enumerate() {
        let time = index as f64 / RATE;
        let expected = [tone(15_000.0, time) as f32, tone(100.0, time + 0.001) as f32];
        assert!((0..2).all(|side| (heard[side] - expected[side]).abs() < 1e-5), "{heard:?} at {time}");
    }
}

/// A seek at 1, double speed at 2, a pause from 3 to 3.5, slow motion, a save at 4, and a mute from 4.5 to 5.
fn eventful(looped: &[u8]) -> Ideal {
    let mut device = Ideal::new(looped);
    device.play(0.1, 0.0, 1.0, false);
    device.play(1.0, 5.0123, 1.0, false);
    device.play(2.0, 6.0123, 1.5, true);
    device.follower.obey(Order::Until(3.0));
    device.play(3.5, 7.5123, 0.1, true);
    for (instant, order) in
        [(4.0, Order::Soundtrack(soundtrack(looped))), (4.5, Order::Mute(true)), (5.0, Order::Mute(false))]
    {
        device.run_to(instant);
        device.follower.obey(order);
    }
    device.run_to(5.5);
    device
}

#[test]
fn it_is_in_step_through_seeks_speeds_pauses_saves_and_muting() {
    let device = eventful(&clock_wav());
    let heard = [(0.1, 0.0), (0.99, 0.89), (1.0, 5.0123), (2.5, 6.7623), (3.5, 7.5123), (4.002, 7.5625), (5.4, 7.7023)];
    heard.into_iter().for_each(|(instant, time)| device.assert_told(instant, Some(time)));
    [0.09, 3.001, 3.49, 4.51, 4.99].into_iter().for_each(|instant| device.assert_told(instant, None));
}

#[test]
fn none_of_those_changes_clicks() {
    let device = eventful(&wav(1.0, |time| [tone(100.0, time), 0.0]));
    let steepest = device.heard.windows(2).map(|pair| (pair[1][0] - pair[0][0]).abs()).fold(0.0, f32::max);
    // The tone itself moves by up to 0.01 a sample at that speed.
    assert!(steepest < 0.015, "{steepest}");
}

#[test]
fn cues_fall_on_their_sample_ring_on_over_a_pause_and_end_at_a_seek() {
    let mut device = Ideal::new(&clock_wav());
    device.play(0.1, 2.0, 1.0, false);
    [2.0, 2.5, 2.9].into_iter().for_each(|time| device.cue(time));
    device.follower.obey(Order::Until(0.61));
    device.play(1.0, 2.51, 1.0, true);
    device.play(1.2, 2.8, 1.0, false);
    device.run_to(2.0);
    let found = clicks(&device.heard);
    assert_eq!(found[..2], [frame(0.1), frame(0.6)]);
    assert!(found.len() == 3 && found[2].abs_diff(frame(1.0)) < 240, "{found:?}");
}

#[test]
fn a_cue_that_comes_late_is_heard_whole() {
    let mut device = Ideal::new(&clock_wav());
    device.play(0.1, 0.0, 1.0, false);
    device.run_to(0.7);
    device.cue(0.5);
    device.run_to(1.0);
    assert_eq!(device.heard.iter().filter(|frame| frame[1] == 0.5).count(), frame(0.02));
}

#[test]
fn sound_that_has_run_ahead_waits_and_does_not_repeat() {
    let mut device = Ideal::new(&clock_wav());
    device.play(0.0, 0.0, 1.0, false);
    device.play(1.0, 0.8, 1.0, true);
    device.run_to(1.5);
    device.assert_told(1.1, None);
    device.assert_told(1.21, Some(1.01));
}

#[test]
fn scrubbing_plays_one_short_grain_at_a_time_from_the_newest_place() {
    let mut device = Ideal::new(&clock_wav());
    for (instant, time) in [(0.1, 3.0), (0.11, 4.0), (0.12, 5.0)] {
        device.run_to(instant);
        device.follower.obey(Order::Grain(time));
    }
    device.run_to(0.5);
    device.assert_told(0.15, Some(3.045));
    assert!((5.0..5.1).contains(&time_told(device.heard[frame(0.22)]).unwrap()));
    device.assert_told(0.3, None);
}
