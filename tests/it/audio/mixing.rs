//! Clips: their places, trims, loops and volumes.

use pinwheel::internals::audio::Waveform;

use super::*;

/// `ramp.wav` rises from 0 to 0.5 in its second, and `flat.wav` stays at 0.5 for as long.
fn project() -> Project {
    let project = Project::new(&[]);
    project.write("ramp.wav", mono(RATE, ramp));
    project.write("flat.wav", mono(RATE, |_| 0.5));
    project
}

fn ramp(frame: usize) -> f64 {
    if frame < RATE { 0.5 * frame as f64 / RATE as f64 } else { 0.0 }
}

#[track_caller]
fn check(clips: &str, expected: impl Fn(usize) -> f64) {
    let player = open(&project(), &format!(r#"duration: 2, markers: {{"a": 0.5, "b": 1.5}}, audio: [{clips}]"#));
    assert_eq!(problems(&player), "");
    let whole = mix(&player, 0, 5 * RATE / 2);
    assert_samples(&whole, 1e-6, expected);
    for start in [1, 23_999, 47_001, 95_990] {
        assert!(mix(&player, start, 777) == whole[start..][..777], "the part from {start} differs");
    }
}

fn between(at: usize, start: usize, end: usize, value: impl Fn(usize) -> f64) -> f64 {
    if (start..end).contains(&at) { value(at - start) } else { 0.0 }
}

#[test]
fn clips_start_on_their_sample_and_add_up() {
    check(r#"(file: "flat.wav", at: 0.10002, volume: 0.5), (file: "ramp.wav", at: "a")"#, |at| {
        between(at, 4801, 52_801, |_| 0.25) + between(at, 24_000, 72_000, ramp)
    });
}

#[test]
fn a_trim_picks_a_part_of_the_file() {
    check(r#"(file: "ramp.wav", at: 1, from: 0.25, to: 0.75)"#, |at| {
        between(at, 48_000, 72_000, |at| ramp(at + 12_000))
    });
    check(r#"(file: "ramp.wav", at: 1, until: "b")"#, |at| between(at, 48_000, 72_000, ramp));
}

#[test]
fn a_loop_repeats_its_trim_at_any_period() {
    check(r#"(file: "ramp.wav", looped: true)"#, |at| ramp(at % RATE));
    check(r#"(file: "ramp.wav", at: "a", from: 0.9, to: 1.2, looped: true, until: 2)"#, |at| {
        between(at, 24_000, 96_000, |at| ramp(43_200 + at % 14_400))
    });
}

#[test]
fn a_loop_does_not_drift_in_an_hour() {
    let player = open(&project(), r#"audio: [(file: "flat.wav", from: 0.9, to: 1.10001, looped: true)]"#);
    // The period is 9,600.48 samples, so the 18,000th repeat starts at 3,600.18 s.
    assert_samples(&mix(&player, 3600 * RATE + 8640 - 100, 200), 0.0, |at| if at < 100 { 0.0 } else { 0.5 });
}

#[test]
fn a_resampled_loop_has_no_click_at_its_seam() {
    let project = project();
    project.write("tone.wav", wav(44_100, 1, 22_050, |frame, _| 0.5 * sine(100.0, frame + 110, 44_100)));
    let samples = mix(&open(&project, r#"audio: [(file: "tone.wav", looped: true)]"#), 23_000, 2000);
    assert_samples(&samples, 1e-3, |at| 0.5 * (TAU * 100.0 * ((23_000 + at) as f64 / 48e3 + 110.0 / 44_100.0)).sin());
}

#[test]
fn fades_are_straight_lines() {
    check(r#"(file: "flat.wav", at: 1, fade_in: 0.25, fade_out: 0.5)"#, |at| {
        between(at, 48_000, 96_000, |at| 0.5 * (at as f64 / 12e3).min(1.0) * ((48_000 - at) as f64 / 24e3).min(1.0))
    });
    check(r#"(file: "flat.wav", looped: true, fade_out: 1)"#, |at| 0.5 * (2.0 - at as f64 / 48e3).clamp(0.0, 1.0));
}

#[test]
fn keys_set_the_volume_by_the_scenes_time() {
    let keys = r#"{"volume": [(at: "a", value: 1), (at: "b", value: 0.2, ease: "linear")]}"#;
    check(&format!(r#"(file: "flat.wav", at: 0.25, volume: 9, looped: true, keys: {keys})"#), |at| {
        if at < 12_000 { 0.0 } else { 0.5 - 0.4 * (at as f64 / 48e3 - 0.5).clamp(0.0, 1.0) }
    });
}

#[test]
fn overs_stay_at_full_scale() {
    check(r#"(file: "ramp.wav", volume: 4), (file: "flat.wav", at: 1, volume: 1e15)"#, |at| {
        (4.0 * ramp(at)).min(1.0) + between(at, RATE, 2 * RATE, |_| 1.0)
    });
}

#[test]
fn a_mistake_in_a_clip_is_reported_at_its_line() {
    let cases = [
        (r#"at: "nowhere""#, "there is no marker named `nowhere`"),
        ("at: 2, until: 1", "does not start until 2 s"),
        ("from: 0.5, to: 0.5", "`to` must come after `from`"),
        ("from: 3", "its file is only 1.000 s long"),
        ("looped: true, fade_out: 1", "this loop never ends"),
        ("volume: -1", "0 or more"),
        (r#"keys: {"pitch": []}"#, "a clip has no track `pitch`"),
        (r#"keys: {"volume": [(at: 1, value: 1), (at: 0, value: 0)]}"#, "out of order"),
        (r#"keys: {"volume": [(at: 1, value: -1)]}"#, "0 or more"),
        (r#"), (file: "flta.wav""#, "did you mean `flat.wav`?"),
        (r#"), (file: "scene.ron""#, "is not a sound file"),
        ("), (at: 1", "names no sound file"),
    ];
    let project = project();
    for (fields, message) in cases {
        let found = problems(&open(&project, &format!("audio: [(file: \"flat.wav\",\n{fields})]")));
        assert!(found.contains(message) && found.contains("scene.ron:2:"), "{fields}: {found}");
    }
}

#[test]
fn a_waveform_has_the_peaks_of_any_span() {
    let project = project();
    project.write("long.wav", wav(1000, 2, 25_500, |frame, side| [1.0, -0.5][side] * frame as f64 / 25_500.0));
    let mut waveform = Waveform::new(&open_file(&project, "long.wav").scene().soundtrack.clips[0].sound);
    assert!(waveform.advance() && waveform.peak(11.0..12.0).is_none());
    while waveform.advance() {}
    for (start, end) in [(0.0, 25.5), (12.0, 12.01), (9.5, 10.5)] {
        let [low, high] = waveform.peak(start..end).unwrap().map(f64::from);
        assert!((high - end / 25.5).abs() < 1e-3 && (low + end / 51.0).abs() < 1e-3, "{low} {high} before {end}");
    }
}
