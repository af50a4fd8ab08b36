//! Any moment can be revisited, at a bounded cost in memory and in pieces.

use std::time::Duration;

use pinwheel::internals::render::Progress;

use super::{CHAOS, COUNTER, Lab};

const CELL_BYTES: u64 = 16;

fn chaos(side: u32) -> Lab {
    Lab::new(
        &format!(
            r#"buffers: {{"a": (path: "a.wgsl", size: ({side}, {side}), uniforms: {{"rate": 0}})}}, scripts: ["a.rhai"]"#
        ),
        &[("a.wgsl", CHAOS), ("a.rhai", "fn tick(t) { scene.buffers.a.uniforms.rate = 3.9 + 0.09 * random(); }")],
    )
}

#[test]
fn a_seek_in_any_order_gives_the_bits_of_a_straight_run() {
    let mut straight = chaos(8);
    let played = Vec::from_iter((0..=200).map(|tick| {
        straight.player.play_to(f64::from(tick) / 60.0);
        straight.cells("a")
    }));
    assert_eq!(straight.ticks_run(), 201);
    assert_ne!(played[199], played[200]);
    let mut jumping = chaos(8);
    jumping.player.keep_checkpoints(1 << 20);
    for tick in [200, 0, 61, 60, 59, 199, 1, 120, 121, 7] {
        assert_eq!(jumping.at(tick).cells("a"), played[tick as usize], "{tick}");
    }
}

#[test]
fn a_seek_back_starts_from_a_checkpoint() {
    let mut lab = Lab::of_shader("size: (4, 4)", COUNTER);
    assert_eq!(lab.at(600).first(), 600.0);
    let before = lab.ticks_run();
    assert_eq!([lab.at(425).first(), lab.at(590).first(), lab.first()], [425.0, 590.0, 590.0]);
    assert_eq!(lab.ticks_run() - before, 5 + 50);
}

#[test]
fn checkpoints_keep_within_their_budget_and_spread_over_the_past() {
    let mut lab = Lab::of_shader("size: (4, 4)", COUNTER);
    lab.offscreen.simulation.checkpoint_bytes = 6 * 16 * CELL_BYTES + 1;
    assert_eq!(lab.at(1800).first(), 1800.0);
    assert_eq!(lab.offscreen.simulation.work_done().2, 6 * 16 * CELL_BYTES);
    for (tick, most) in [(1750, 130), (1000, 600)] {
        let before = lab.ticks_run();
        assert_eq!(lab.at(tick).first(), tick as f32);
        assert!(lab.ticks_run() - before <= most, "{} ticks to reach {tick}", lab.ticks_run() - before);
    }
    lab.offscreen.simulation.checkpoint_bytes = 0;
    assert_eq!((lab.at(1900).first(), lab.offscreen.simulation.work_done().2), (1900.0, 0));
}

#[test]
fn a_replay_can_be_left_after_any_piece_and_taken_up_again() {
    // Large enough that the first ticks are sent in bands of rows.
    let expected = chaos(200).at(40).cells("a");
    let mut lab = chaos(200);
    let (frame, mut shares) = (lab.at(40).player.frame(), Vec::new());
    while let Progress::Behind { share, .. } = lab.offscreen.simulation.advance(&frame, Duration::ZERO).unwrap() {
        shares.push(share);
    }
    assert!(shares.len() >= 4 && shares.is_sorted() && shares[1] == 0.0, "{shares:?}");
    assert!(lab.cells("a") == expected);
    assert_eq!(lab.ticks_run(), 41);

    // A seek elsewhere, with a tick half done.
    let mut lab = chaos(200);
    for tick in [40, 40, 40, 0, 40, 3] {
        let frame = lab.at(tick).player.frame();
        lab.offscreen.simulation.advance(&frame, Duration::ZERO).unwrap();
    }
    assert!(lab.at(40).cells("a") == expected);
}

#[test]
fn between_two_ticks_a_buffer_holds_the_earlier_unless_it_blends() {
    let (mut held, mut blended) =
        (Lab::of_shader("size: (1, 1)", COUNTER), Lab::of_shader("size: (1, 1), blend: true", COUNTER));
    for tick in [10.25, 10.75, 11.0, 11.5, 3.5] {
        assert_eq!([held.at(tick).first(), blended.at(tick).first()], [f32::floor(tick), tick]);
    }
    assert_eq!(blended.ticks_run(), 13 + 5);
}

#[test]
fn a_scene_with_no_buffers_has_no_tape_and_no_stage() {
    let mut lab = Lab::new(r#"nodes: [(shape: Points(count: 9))], scripts: ["a.rhai"]"#, &[("a.rhai", "fn tick() {}")]);
    lab.at(100).picture();
    assert!(lab.player.frame().buffers.is_none() && lab.player.world().tape().is_none());
    assert_eq!(lab.offscreen.simulation.work_done(), (0, 0, 0));
}

#[test]
fn steady_uniforms_take_no_more_tape() {
    let mut lab = Lab::new(
        r#"buffers: {"a": (path: "a.wgsl", uniforms: {"rate": 0})}, scripts: ["a.rhai"]"#,
        &[("a.wgsl", CHAOS), ("a.rhai", "fn tick(t) { scene.buffers.a.uniforms.rate = min(t, 1); }")],
    );
    let [early, late] = [60, 600].map(|tick| lab.at(tick).player.world().tape().unwrap().recorded_bytes());
    assert!(early == late && late < 60 * 200, "{early} and {late}");
}
