//! A save while playing keeps the cells, a save while paused replays, and a bad save changes nothing.

use super::{ADDER, COUNTER, Lab};

fn scene(buffer: &str, more: &str) -> String {
    format!(r#"Scene(buffers: {{"a": (path: "a.wgsl", {buffer}), {more}}})"#)
}

fn counter_at_100() -> Lab {
    let mut lab = Lab::of_shader("size: (1, 1)", COUNTER);
    assert_eq!(lab.at(100).first(), 100.0);
    lab
}

impl Lab {
    fn play_to(&mut self, tick: u32) -> &mut Self {
        self.player.play_to(f64::from(tick) / 60.0);
        self
    }
}

#[test]
fn a_shader_saved_while_playing_carries_on_from_the_cells() {
    let mut lab = counter_at_100();
    lab.save("a.wgsl", &COUNTER.replace("(1,", "(1000,")).resume();
    assert_eq!(lab.first(), 1100.0);
    assert_eq!(lab.play_to(110).first(), 10_100.0);
    assert!(lab.player.may_differ());
    // A seek then gives what an export would.
    assert_eq!([lab.at(70).first(), lab.at(110).first()], [70_000.0, 110_000.0]);
    assert!(!lab.player.may_differ());
}

#[test]
fn a_shader_saved_while_paused_shows_the_same_moment_again() {
    let mut lab = counter_at_100();
    lab.save("a.wgsl", &COUNTER.replace("(1,", "(3,")).replay();
    assert_eq!([lab.first(), lab.at(61).first()], [300.0, 183.0]);
}

#[test]
fn a_uniform_saved_while_playing_counts_from_then_and_while_paused_from_the_start() {
    let buffer = |rate| format!(r#"size: (1, 1), uniforms: {{"rate": {rate}}}"#);
    let mut lab = Lab::of_shader(&buffer(1), ADDER);
    assert_eq!(lab.at(100).first(), 100.0);
    lab.save("scene.ron", &scene(&buffer(10), "")).resume();
    assert_eq!(lab.play_to(105).first(), 150.0);
    lab.save("scene.ron", &scene(&buffer(2), "")).replay();
    assert_eq!(lab.first(), 210.0);
}

#[test]
fn a_buffer_added_or_resized_while_playing_starts_then_and_the_others_go_on() {
    let mut lab = counter_at_100();
    let other = |size| format!(r#""b": (path: "a.wgsl", size: ({size}, 1))"#);
    lab.save("scene.ron", &scene("size: (1, 1)", &other(1))).resume();
    assert_eq!([lab.play_to(110).first(), lab.cells("b")[0].x], [110.0, 9.0]);
    lab.save("scene.ron", &scene("size: (1, 1)", &other(2))).resume();
    assert_eq!([lab.play_to(115).first(), lab.cells("b")[1].x], [115.0, 4.0]);
}

#[test]
fn a_save_of_something_else_while_paused_runs_no_tick_again() {
    let mut lab = counter_at_100();
    let ticks = lab.ticks_run();
    lab.save("scene.ron", &scene("size: (1, 1)", "").replace("Scene(", "Scene(nodes: [(shape: Box())], ")).replay();
    assert_eq!((lab.first(), lab.ticks_run()), (100.0, ticks));
}

#[test]
fn a_bad_save_leaves_the_cells_advancing_as_they_were() {
    let saves = [("a.wgsl", COUNTER.replace("value", "valeu")), ("scene.ron", scene("size: (1, 99999)", ""))];
    for (file, text) in saves {
        let mut lab = counter_at_100();
        lab.save(file, &text).resume();
        assert_eq!(lab.play_to(110).cells_despite_problems("a")[0].x, 110.0);
        assert!(lab.problems().contains(file), "{}", lab.problems());
        assert_eq!(lab.at(30).cells_despite_problems("a")[0].x, 30.0);
    }
}

#[test]
fn a_new_device_replays_what_was_played_with_the_saves_on_the_way() {
    let buffer = |rate| format!(r#"size: (1, 1), uniforms: {{"rate": {rate}}}"#);
    let mut lab = Lab::of_shader(&buffer(1), ADDER);
    lab.at(100).save("scene.ron", &scene(&buffer(10), "")).resume();
    assert_eq!(lab.play_to(105).first(), 150.0);
    assert_eq!(lab.on(&crate::rendering::GPU).first(), 150.0);
}
