//! One scene in a page: what its element asks for, and when a frame is due.

use std::convert::Infallible;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use glam::{UVec2, Vec2};
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use web_time::Instant;

use super::display::Display;
use super::host::{PageFiles, thrown};
use super::news::News;
use crate::diagnostic::Diagnostic;
use crate::format::Param;
use crate::player::{CHECK_BUDGET, Command, Live, Options, Pace, Player, Snapshot, Start, report};
use crate::script::Input;
use crate::source::Sources;
use crate::speaker::Feed;
use crate::viewing::canvas::PictureKey;
use crate::viewing::playback::Playback;
use crate::viewing::view::WindowView;

#[derive(Deserialize)]
struct Opening {
    scene: PathBuf,
    params: Vec<(String, String)>,
    camera: Option<String>,
    time: f64,
}

#[wasm_bindgen]
pub struct Viewer {
    scene: PathBuf,
    /// With the parameters that have been set since.
    options: Options,
    live: Rc<Live>,
    playback: Playback,
    view: WindowView,
    display: Option<Display>,
    news: News,
    /// What the user wants. The clock also rests out of sight, under the scrubber, and before the first picture.
    wants_to_play: bool,
    is_in_sight: bool,
    has_drawn: bool,
    /// While the clock runs: where it is to stop.
    running_until: Option<Option<f64>>,
    loops: bool,
    /// The number of the page's last request, and of the last that the newest snapshot answers.
    request: u32,
    obeyed_request: u32,
    shown_request: u32,
    /// Whether the user is moving the picture, so that slow frames may be drawn less finely.
    is_dragged: bool,
    is_scrubbed: bool,
    feeds: Option<Receiver<Feed>>,
    feed: Option<Feed>,
}

#[wasm_bindgen]
impl Viewer {
    #[wasm_bindgen(constructor)]
    pub fn new(opening: &str) -> Result<Self, JsError> {
        let Opening { scene, params, camera, time } = serde_json::from_str(opening)?;
        let options = Options { params, camera, ..Options::default() };
        let sources = Sources::new(PageFiles);
        let start = Start { sources, scene: scene.clone(), options: options.clone(), time, paused: true };
        let live = Rc::new(Live::open(start));
        let snapshot = std::iter::repeat_with(|| live.take_turn()).find_map(|_| live.latest());
        let playback = Playback::new(live.clone(), snapshot.expect("turns never end"));
        let mut viewer = Self {
            scene,
            options,
            live,
            playback,
            view: WindowView::default(),
            display: None,
            news: News::default(),
            wants_to_play: false,
            is_in_sight: true,
            has_drawn: false,
            running_until: None,
            loops: false,
            request: 0,
            obeyed_request: 0,
            shown_request: 0,
            is_dragged: false,
            is_scrubbed: false,
            feeds: None,
            feed: None,
        };
        viewer.follow_snapshot();
        Ok(viewer)
    }

    /// With none, nothing is drawn.
    pub fn show_on(&mut self, display: Option<Display>) {
        (self.display, self.has_drawn) = (display, false);
        self.news.tell("isLost", false);
    }

    pub fn resize(&mut self, width: u32, height: u32, pixels_per_point: f32) {
        (self.view.placement.window, self.view.placement.pixels_per_point) =
            (UVec2::new(width, height), pixels_per_point);
    }

    /// The news will have this number as `shown` once the picture shows all that has been asked for so far.
    pub fn await_picture(&mut self, request: u32) {
        self.request = request;
    }

    pub fn set_playing(&mut self, is_playing: bool) {
        if is_playing && self.end().is_some_and(|end| self.playback.clock().time >= end) {
            self.playback.restart();
        }
        self.wants_to_play = is_playing;
    }

    pub fn set_surroundings(&mut self, is_in_sight: bool, loops: bool, is_dragged: bool, is_scrubbed: bool) {
        (self.is_in_sight, self.loops) = (is_in_sight, loops);
        (self.is_dragged, self.is_scrubbed) = (is_dragged || is_scrubbed, is_scrubbed);
    }

    pub fn seek(&mut self, time: f64) {
        self.playback.seek(time);
    }

    /// The value is written as for `--set`. With none, the parameter has the file's value again.
    pub fn set_param(&mut self, name: String, text: Option<String>) -> Result<(), JsError> {
        let param = Param::find(&self.playback.snapshot().scene.params, &name).map_err(thrown)?;
        let value = text.as_ref().map(|text| param.parse(text)).transpose().map_err(thrown)?;
        self.options.params.retain(|(other, _)| *other != name);
        self.options.params.extend(text.map(|text| (name.clone(), text)));
        self.playback.send(Command::SetParam(name, value));
        Ok(())
    }

    pub fn note_saved(&mut self, paths: Vec<String>) {
        self.live.note_saved(paths.into_iter().map(PathBuf::from).collect());
        self.display.iter_mut().for_each(|display| display.refusal = None);
    }

    /// Distances are in CSS pixels.
    pub fn turn(&mut self, x: f32, y: f32, starts_drag: bool) {
        self.view.turn(&self.playback.snapshot().frame, Vec2::new(x, y), starts_drag);
    }

    pub fn pan(&mut self, x: f32, y: f32) {
        self.view.pan(&self.playback.snapshot().frame, Vec2::new(x, y));
    }

    pub fn zoom(&mut self, factor: f32) {
        self.view.zoom(&self.playback.snapshot().frame, factor);
    }

    pub fn reset_view(&mut self) {
        self.view.go_back(self.playback.snapshot());
    }

    /// `buttons` has a bit each for left, middle and right. `pointer` is its place, or empty.
    pub fn set_input(&mut self, keys: Vec<String>, buttons: u8, pointer: &[f32]) {
        let pointer = pointer.as_array().and_then(|&at| self.view.viewport().pointer(at.into(), buttons != 0));
        let buttons = std::array::from_fn(|button| buttons >> button & 1 == 1);
        self.playback.send(Command::Input(Input { keys: keys.into_iter().collect(), buttons, pointer }));
    }

    /// From now on the clock keeps in step with `sound`.
    pub fn listen(&mut self) {
        let (outlet, feeds) = mpsc::channel();
        self.feeds = Some(feeds);
        self.playback.send(Command::Speaker(outlet));
    }

    /// The stereo frames to be heard `delay` seconds from now, interleaved.
    pub fn sound(&mut self, delay: f64, rate: u32, count: usize) -> Vec<f32> {
        let mut frames = vec![[0.0; 2]; count];
        self.feed = self.feeds.as_ref().and_then(|feeds| feeds.try_iter().last()).or(self.feed.take());
        self.feed.take_if(|feed| feed.take_orders().is_none());
        if let Some(feed) = &mut self.feed {
            feed.fill(Instant::now() + Duration::try_from_secs_f64(delay).unwrap_or_default(), rate, &mut frames);
        }
        frames.into_flattened()
    }

    /// Does what is due, apart from drawing, and gives the seconds until more is.
    pub fn take_turn(&mut self) -> f64 {
        self.steer_clock();
        let mut rest = self.live.take_turn();
        if let Some(earlier) = self.playback.follow() {
            // A save may remove a parameter, or overrule its value.
            self.options.params.retain(|it| is_in_force(self.playback.snapshot(), it) || !is_in_force(&earlier, it));
            self.follow_snapshot();
            // The clock has reached the end.
            self.wants_to_play &= !self.playback.snapshot().paused || self.running_until.take().is_none();
        }
        if self.live.has_caught_up() {
            self.obeyed_request = self.request;
        }
        let key = self.picture_key();
        if let Some(display) = &mut self.display {
            rest = rest.min(display.collect());
            display.canvas.is_paused = !self.wants_to_play;
            let is_final = display.shows(&key) && (self.wants_to_play || display.canvas.next_pass_due().is_none());
            let shown = if is_final { Some(self.obeyed_request) } else { display.shown_request };
            self.shown_request = self.shown_request.max(shown.unwrap_or_default());
            self.news.tell("hasPicture", display.shown_request.is_some());
            self.news.tell("isLost", display.is_lost());
        }
        self.tell_news();
        let until_frame = self.frame_due().map(|due| due.saturating_duration_since(Instant::now()));
        until_frame.filter(|wait| !wait.is_zero()).map_or(rest, |wait| rest.min(wait)).as_secs_f64()
    }

    pub fn wants_frame(&self) -> bool {
        self.frame_due().is_some_and(|due| due <= Instant::now())
    }

    /// Whether a request waits for the next frame, which should then not wait for the display.
    pub fn is_awaited(&self) -> bool {
        self.shown_request < self.request && self.display.as_ref().is_some_and(|it| !it.has_drawn_for(self.request))
    }

    pub fn draw(&mut self) {
        let key = self.picture_key();
        let Some(display) = &mut self.display else { return };
        if !self.wants_to_play && !self.is_dragged {
            display.canvas.end_motion();
        }
        // A picture that rests is not final until it has had all its passes.
        let request = if self.wants_to_play { self.obeyed_request } else { 0 };
        let is_drawn = display.draw(&self.playback.snapshot().frame, &key, request);
        self.has_drawn |= is_drawn;
        self.playback.follow_buffers(display.canvas.simulation.tick_cost(), display.canvas.buffer_replay);
        if is_drawn {
            let interval = Duration::from_secs_f64(1.0 / crate::world::TICKS_PER_SECOND);
            self.playback.send(Command::Pace(Pace { drawing: display.latency, interval }));
            self.playback.send(Command::NextFrame);
        }
    }

    /// JSON with the facts that have changed.
    pub fn news(&mut self) -> Option<String> {
        self.news.take()
    }

    /// What `pinwheel inspect` prints.
    pub fn inspect(&self) -> String {
        let mut text = String::new();
        let Ok(()) = report::inspect(&self.live.player(), |lines| -> Result<(), Infallible> {
            text += &lines;
            Ok(())
        });
        text
    }

    /// What `pinwheel check --json` prints, and any error that only this run has met.
    pub fn problems(&self) -> String {
        let player = Player::open(Sources::new(PageFiles), &self.scene, &self.options);
        let (mut problems, shortfall) = player.check(CHECK_BUDGET);
        if !problems.iter().any(Diagnostic::is_error) {
            problems.extend(current_problems(&self.playback, &self.display).filter(|it| it.is_error()).cloned());
        }
        let problems = Vec::from_iter(problems.into_iter().map(|problem| report::placed_in(&self.scene, problem)));
        report::check(&problems, shortfall.map(|shortfall| (&*self.scene, shortfall)).as_slice()).to_string()
    }
}

impl Viewer {
    fn picture_key(&self) -> PictureKey {
        let (picture, size) = (self.playback.snapshot().picture, self.view.placement.picture().size);
        PictureKey { picture, view: self.view.viewport().view, size, overlays: Default::default() }
    }

    fn frame_due(&self) -> Option<Instant> {
        let is_wanted = self.is_in_sight || self.shown_request < self.request;
        self.display.as_ref().filter(|_| is_wanted)?.frame_due(&self.picture_key())
    }

    /// A piece with chapters or sound stops at its `duration`. Any other plays on, as in the window.
    fn end(&self) -> Option<f64> {
        let scene = &self.playback.snapshot().scene;
        scene.duration.filter(|_| !self.loops && (self.playback.has_sound() || !scene.markers.is_empty()))
    }

    fn steer_clock(&mut self) {
        let loop_range = self.playback.snapshot().scene.duration.filter(|_| self.loops).map(|end| (0.0, end));
        if loop_range != self.playback.clock().loop_range {
            self.playback.set_loop(loop_range);
        }
        let until = (self.wants_to_play && self.is_in_sight && self.has_drawn && !self.is_scrubbed).then(|| self.end());
        if std::mem::replace(&mut self.running_until, until) != until {
            self.playback.send(until.map_or(Command::Pause, |end| end.map_or(Command::Play, Command::PlayUntil)));
        }
    }

    fn follow_snapshot(&mut self) {
        self.view.follow(self.playback.snapshot());
        self.news.tell_snapshot(self.playback.snapshot());
        self.news.tell("length", self.playback.has_timeline().then(|| self.playback.timeline_length()));
        self.news.tell("hasSound", self.playback.has_sound());
    }

    fn tell_news(&mut self) {
        self.news.tell("assignments", serde_json::json!(self.options.params));
        self.news.tell("paused", !self.wants_to_play);
        self.news.tell("progress", self.playback.replay_progress());
        self.news.tell("isSteered", self.view.is_steered());
        self.news.tell("shown", self.shown_request);
        self.news.tell_problems(current_problems(&self.playback, &self.display));
    }
}

fn is_in_force(snapshot: &Snapshot, (name, text): &(String, String)) -> bool {
    let value = snapshot.scene.params.get(name).and_then(|param| param.parse(text).ok());
    value.is_some_and(|value| snapshot.params.get(name) == Some(&value))
}

fn current_problems<'a>(
    playback: &'a Playback,
    display: &'a Option<Display>,
) -> impl Iterator<Item = &'a Diagnostic> + Clone {
    playback.snapshot().problems.iter().chain(display.iter().flat_map(|it| it.problems.iter().chain(&it.refusal)))
}
