//! Scripts write cells from columns.

use glam::{Vec4, vec4};

use super::{COUNTER, Lab};

fn lab(buffers: &str, script: &str, shader: &str) -> Lab {
    Lab::new(&format!(r#"buffers: {{{buffers}}}, scripts: ["a.rhai"]"#), &[("a.rhai", script), ("a.wgsl", shader)])
}

#[test]
fn numbers_vectors_and_colours_fill_the_first_cells() {
    let grey = |level| vec4(level, level, level, 1.0);
    let cases = [
        ("column([2, -3, 0.5])", [grey(2.0), grey(-3.0), grey(0.5), Vec4::ZERO]),
        ("[vec3(1, 2, 3)]", [vec4(1.0, 2.0, 3.0, 1.0), Vec4::ZERO, Vec4::ZERO, Vec4::ZERO]),
        ("vec3(1, 2, 3), column([4, 5, 6, 7])", [4.0, 5.0, 6.0, 7.0].map(|w| vec4(1.0, 2.0, 3.0, w))),
        ("7", [grey(7.0); 4]),
        (r#""yellow""#, [vec4(1.0, 1.0, 0.0, 1.0); 4]),
    ];
    for (values, expected) in cases {
        let script = format!(r#"scene.write_buffer("a", {values});"#);
        assert_eq!(lab(r#""a": (size: (2, 2))"#, &script, "").at(3).cells("a"), expected, "{values}");
    }
}

#[test]
fn a_write_takes_the_place_of_that_ticks_steps_and_the_shader_goes_on_from_it() {
    let script = r#"scene.write_buffer("a", 1000);
        fn tick(t) { if round(60 * t) == 10 || round(60 * t) == 20 { scene.write_buffer("a", 500); } }"#;
    let mut lab = lab(r#""a": (path: "a.wgsl", size: (1, 1))"#, script, COUNTER);
    assert_eq!([25, 0, 9, 10, 19, 20].map(|tick| lab.at(tick).first()), [505.0, 1000.0, 1009.0, 500.0, 509.0, 500.0]);
}

#[test]
fn a_shader_reads_what_was_written_in_each_tick_of_a_replay() {
    let buffers = r#""given": (size: (3, 1)), "a": (path: "a.wgsl", size: (3, 1), textures: {"given": "given"})"#;
    let script = r#"fn tick(t) { scene.write_buffer("given", column([1, 2, 3]) * round(60 * t)); }"#;
    let mut lab = lab(buffers, script, "fn advance(in: Cell) -> vec4f { return in.value + item_given(in.index); }");
    for tick in [100, 30] {
        let sums = Vec::from_iter(lab.at(tick).cells("a").iter().map(|cell| cell.x));
        assert_eq!(sums, [1, 2, 3].map(|factor| (factor * tick * (tick + 1) / 2) as f32));
    }
}

#[test]
fn writes_that_only_pictures_read_are_not_kept() {
    let mut lab = lab(r#""a": (size: (64, 64))"#, r#"fn tick(t) { scene.write_buffer("a", round(60 * t)); }"#, "");
    assert_eq!([lab.at(200).first(), lab.at(7).first()], [200.0, 7.0]);
    assert!(lab.at(200).player.world().tape().unwrap().recorded_bytes() < 2000);
}

#[test]
fn a_failed_tick_undoes_its_write() {
    let script = r#"fn tick(t) { scene.write_buffer("a", round(60 * t)); if t > 0.09 { throw "no more"; } }"#;
    let mut lab = lab(r#""a": (size: (1, 1))"#, script, "");
    assert_eq!(lab.at(30).cells_despite_problems("a")[0].x, 5.0);
}

#[test]
fn past_the_tapes_limit_playing_goes_on_and_a_replay_says_what_it_lacks() {
    // 16 MiB in each tick.
    let buffers = r#""given": (size: (1024, 1024)), "a": (path: "a.wgsl", size: (1, 1), textures: {"given": "given"})"#;
    let script = r#"fn tick(t) { scene.write_buffer("given", round(60 * t)); }"#;
    let mut lab = lab(buffers, script, "fn advance(in: Cell) -> vec4f { return in.value + item_given(0); }");
    assert_eq!([lab.at(12).first(), lab.at(17).first()], [78.0, 153.0]);
    assert!(lab.player.world().tape().unwrap().has_forgotten());
    let mut lab = lab.on(&crate::rendering::GPU);
    let problem = lab.offscreen.buffer(&lab.player.frame(), "a").unwrap_err();
    assert!(problem.message.contains("only the last 256 MiB"), "{problem}");
}
