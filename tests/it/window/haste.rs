//! A slow picture is drawn less finely while it moves, and only then.

use std::time::{Duration, Instant};

use pinwheel::internals::viewing::haste::{Fineness, Haste};

use super::*;

/// Plays frames back to back. `cost` gives each one's milliseconds. Returns how the last 20 were drawn.
fn play(haste: &mut Haste, now: &mut Instant, cost: impl Fn(Fineness) -> f32) -> Vec<Fineness> {
    let frames = (0..60).map(|_| {
        let (started, fineness) = (*now, haste.fineness(*now));
        *now += Duration::from_secs_f32(cost(fineness) / 1000.0);
        haste.note(started, *now);
        fineness
    });
    Vec::from_iter(frames).split_off(40)
}

fn by_pixels(full: f32) -> impl Fn(Fineness) -> f32 {
    move |fineness| full * fineness.scale.powi(2) * if fineness.is_antialiased { 1.0 } else { 0.4 }
}

#[test]
fn quality_settles_at_the_finest_that_is_quick_enough() {
    let (mut haste, mut now) = (Haste::default(), Instant::now());
    for (full, is_antialiased, scale) in [
        (16.0, true, 1.0),
        (58.0, true, 1.0),
        (100.0, false, 1.0),
        (250.0, false, 0.75),
        (900.0, false, 0.5),
        (30.0, true, 1.0),
    ] {
        assert_eq!(play(&mut haste, &mut now, by_pixels(full)), [Fineness { is_antialiased, scale }; 20], "{full} ms");
    }
}

#[test]
fn quality_is_not_lowered_in_vain() {
    assert_eq!(play(&mut Haste::default(), &mut Instant::now(), |_| 200.0), [Fineness::FULL; 20]);
    let by_samples = |fineness: Fineness| if fineness.is_antialiased { 200.0 } else { 100.0 };
    let jagged = Fineness { is_antialiased: false, scale: 1.0 };
    assert_eq!(play(&mut Haste::default(), &mut Instant::now(), by_samples), [jagged; 20]);
}

#[test]
fn a_shader_that_is_as_slow_without_antialiasing_gets_fewer_pixels() {
    let by_shader = |fineness: Fineness| 100.0 * fineness.scale.powi(2);
    let smaller = Fineness { is_antialiased: false, scale: 0.75 };
    assert_eq!(play(&mut Haste::default(), &mut Instant::now(), by_shader), [smaller; 20]);
}

#[test]
fn a_busy_moment_does_not_end_the_descent() {
    let noisy = |fineness: Fineness| by_pixels(400.0)(fineness) + if fineness.scale == 0.625 { 30.0 } else { 0.0 };
    assert_eq!(play(&mut Haste::default(), &mut Instant::now(), noisy)[19].scale, 0.5);
}

#[test]
fn a_frame_after_a_rest_is_drawn_in_full() {
    let (mut haste, mut now) = (Haste::default(), Instant::now());
    play(&mut haste, &mut now, by_pixels(250.0));
    let due = haste.due().unwrap();
    assert_eq!(haste.fineness(due), Fineness::FULL);
    haste.note(due, due + Duration::from_millis(250));
    assert_eq!(haste.due(), None);
}

#[test]
fn a_slow_window_ends_on_the_exact_picture_once_it_is_paused() {
    // Stripes one pixel wide, which a smaller picture cannot have. The loop makes any device slow.
    let shader = "fn shade(in: Pixel) -> vec4f {
        var sum = frame.time;
        for (var turn = 0; turn < i32(material.turns); turn++) { sum = sin(sum + in.uv.x); }
        let clock = select(0.0, fract(frame.time / 7.3), in.pixel.y < 50.0);
        return vec4f(f32(u32(in.pixel.x) % 2u), clock, step(2.0, sum), 1.0);
    }";
    let stripes = |display: &Display| {
        let screen = display.screenshot();
        (100..200).all(|x| color_at(&screen, x, 100) == [255 * (x % 2) as u8, 0, 0])
    };
    let with_turns = |turns: u32| scene(&format!(r#"sky: Shader(path: "sky.wgsl", uniforms: {{"turns": {turns}}})"#));
    let project = Project::new(&[("scene.ron", &with_turns(1)), ("sky.wgsl", shader)]);
    let display = Display::start(SIZE.x as u32, SIZE.y as u32);
    let _player = display.play(&project, &["scene.ron", "--no-ui"]);
    display.focus_window();
    eventually(|| stripes(&display).then_some(()).ok_or("stripes".to_owned()));
    let (mut turns, mut frames, mut clock) = (16, 0, 0);
    eventually(|| {
        let [_, now, _] = display.color_at(100, 20);
        frames += u32::from(std::mem::replace(&mut clock, now) != now);
        // Counting frames, not seconds, gives a busy machine the time to judge each load.
        if frames == 12 {
            (turns, frames) = ((2 * turns).min(40_000), 0);
            project.write("scene.ron", with_turns(turns));
        }
        (!stripes(&display)).then_some(()).ok_or("a smaller picture".to_owned())
    });
    display.xdotool(&["key", "space"]);
    eventually(|| stripes(&display).then_some(()).ok_or("the full picture".to_owned()));
}
