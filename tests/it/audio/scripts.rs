//! Cues, and the level and bands that scripts and shaders read.

use std::f64::consts::FRAC_1_SQRT_2;

use pinwheel::internals::audio::Cue;

use super::*;
use crate::support::{center_color, is_near};

fn with_scripts(scripts: &[&str]) -> (Project, Player) {
    let project = Project::new(&[]);
    project.write("tones.wav", mono(2 * RATE, |at| 0.4 * sine(100.0, at, RATE) + 0.2 * sine(3000.0, at, RATE)));
    project.write("click.wav", mono(RATE, |_| 1e-3));
    let names = Vec::from_iter((0..scripts.len()).map(|index| format!("{index}.rhai")));
    names.iter().zip(scripts).for_each(|(name, script)| project.write(name, script));
    let sounds = r#"audio: [(file: "tones.wav", at: 1)], sounds: {"click": "click.wav", "tap": "click.wav"}"#;
    let player = open(&project, &format!("{sounds}, scripts: {names:?}"));
    (project, player)
}

fn cues(player: &mut Player) -> Vec<String> {
    let spell = |cue: &Cue| format!("{} {} {}", (cue.time * 60.0).round(), cue.sound, cue.volume);
    player.take_cues().iter().map(spell).collect()
}

const EACH_HALF_SECOND: &str =
    r#"scene.play_sound("tap"); fn tick(t, dt) { if t % 0.5 == 0 { scene.play_sound("click", 0.5); } }"#;

#[test]
fn a_cue_is_heard_once_when_played_through_and_never_in_a_seek() {
    let (_project, mut player) = with_scripts(&[EACH_HALF_SECOND]);
    assert!(cues(&mut player).is_empty());
    [0.0, 0.495, 0.499, 0.5, 0.7].into_iter().for_each(|time| player.play_to(time));
    assert_eq!(cues(&mut player), ["0 click 0.5", "0 tap 1", "30 click 0.5"]);
    [5.0, 0.0, 1.5].into_iter().for_each(|time| player.seek(time));
    assert!(cues(&mut player).is_empty());
    player.play_to(2.2);
    assert_eq!(cues(&mut player), ["90 click 0.5", "120 click 0.5"]);
}

#[test]
fn a_save_while_playing_repeats_no_cue_and_loses_none() {
    let (project, mut player) = with_scripts(&[EACH_HALF_SECOND]);
    player.play_to(29.0 / 60.0);
    player.take_cues();
    project.edit("0.rhai", "0.5);", "0.25);");
    player.reload(&[project.path("0.rhai")]);
    player.play_to(1.0);
    assert_eq!(cues(&mut player), ["30 click 0.25", "60 click 0.25"]);
}

#[test]
fn a_failed_tick_takes_back_its_own_cues() {
    let good = r#"fn tick(t, dt) { if t == 0.5 { scene.play_sound("click"); } }"#;
    let bad = r#"fn tick(t, dt) { if t == 0.5 { scene.play_sound("click"); scene.play_sound("tap"); throw "no"; } }"#;
    let (_project, mut player) = with_scripts(&[good, bad, good]);
    player.play_to(1.0);
    assert_eq!(cues(&mut player), ["30 click 2"]);
}

#[test]
fn thousands_of_cues_stay_few() {
    let (_project, mut player) =
        with_scripts(&[r#"fn tick(t, dt) { for i in 0..2000 { scene.play_sound("click"); } }"#]);
    player.play_to(0.1);
    assert_eq!(cues(&mut player), Vec::from_iter((0..=6).map(|tick| format!("{tick} click 2000"))));

    let mut mixer = Mixer::default();
    (0..10_000).for_each(|at| mixer.cue(&Cue { time: f64::from(at) / 48e3, sound: "click".into(), volume: 1.0 }));
    let mut samples = [[0.0; 2]; 2000];
    mixer.fill(&player.scene().soundtrack, 0, &mut samples);
    assert_samples(&samples, 1e-5, |at| 1e-3 * (at + 1).min(128) as f64);
}

#[test]
fn mistakes_with_sound_in_a_script_are_found() {
    let cases = [
        (r#"fn tick(t, dt) { if t > 99 { scene.play_sound("clik"); } }"#, "did you mean `click`?"),
        (r#"let name = "no" + "ne"; scene.play_sound(name);"#, "there is no sound named `none`"),
        (r#"scene.play_sound("tap", -1);"#, "a volume cannot be -1"),
        ("fn tick(t, dt) { if t > 99 { print(scene.audio.levle); } }", "did you mean `level`?"),
        ("scene.audio.level = 1;", "read-only"),
        ("print(scene.audio.band(200, 20));", "lower frequency first"),
        ("loop { scene.play_sound(\"tap\", scene.audio.band(0, 9)); }", "steps"),
    ];
    for (script, message) in cases {
        let found = problems(&with_scripts(&[script]).1);
        assert!(found.contains(message) && found.contains("0.rhai:1:"), "{script}: {found}");
    }
}

#[test]
fn an_include_can_define_sounds() {
    let project = Project::new(&[
        ("kit/kit.ron", r#"Scene(sounds: {"tap": "tap.wav"})"#),
        ("a.rhai", r#"scene.play_sound("tap");"#),
    ]);
    project.write("kit/tap.wav", mono(9, |_| 0.5));
    let player = open(&project, r#"include: ["kit/kit.ron"], scripts: ["a.rhai"]"#);
    assert!(problems(&player).is_empty() && player.scene().soundtrack.sound("tap").unwrap().samples() == 9);
}

#[test]
fn the_level_and_the_bands_are_those_of_the_sines_in_the_mix() {
    let script = r#"fn tick(t, dt) {
        scene.play_sound("click", 500);
        let audio = scene.audio;
        print(`${audio.level} ${audio.band(0, 1e9)} ${audio.band(60, 140)} ${scene.audio.band(2950, 3050)} ${audio.band(200, 2000)}`);
    }"#;
    let (_project, mut player) = with_scripts(&[script]);
    player.play_to(2.5);
    let lines = player.take_prints();
    let numbers = |tick: usize| Vec::from_iter(lines[tick].split(' ').map(|number| number.parse::<f64>().unwrap()));
    assert_eq!(numbers(57), [0.0; 5]);
    for (found, amplitude) in numbers(120).into_iter().zip([0.2_f64.sqrt(), 0.2_f64.sqrt(), 0.4, 0.2, 0.0]) {
        assert!((found - amplitude * FRAC_1_SQRT_2).abs() < 2e-4, "{}", lines[120]);
    }
    player.seek(2.25);
    assert_eq!(player.take_prints().last(), Some(&lines[135]));
    assert!(player.frame().audio.is_none() && problems(&player).is_empty());
}

#[test]
fn shaders_read_the_level_and_the_bands() {
    let (project, _) = with_scripts(&[]);
    let color = "vec4f(to_linear(2.0 * vec3f(frame.audio_level, audio_band(50, 150), audio_band(2000, 4000))), 1.0)";
    project.write("material.wgsl", format!("fn shade(in: Fragment) -> vec4f {{ return {color}; }}"));
    let expected = [0.2_f64.sqrt(), 0.4, 0.2].map(|amplitude| (510.0 * amplitude * FRAC_1_SQRT_2).round() as u8);
    open(
        &project,
        r#"audio: [(file: "tones.wav", at: 1)], nodes: [(shape: Box(), material: Shader(path: "material.wgsl"))]"#,
    );
    for backend in if cfg!(target_os = "linux") { &["vulkan", "gl"][..] } else { &[""] } {
        for (time, expected) in [("0.5", [0; 3]), ("2", expected)] {
            let mut command = project.command(&words(&format!("render scene.ron -o a.png --size 32x32 --time {time}")));
            crate::support::run(command.envs(Some(("WGPU_BACKEND", backend)).filter(|_| !backend.is_empty())))
                .succeeded();
            let found = center_color(&project.picture("a.png"));
            assert!(is_near(found, expected, 1), "{found:?} is not {expected:?} at {time} s on {backend}");
        }
    }
}
