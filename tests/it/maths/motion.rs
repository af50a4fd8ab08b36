//! Easing, sequences, springs and noise.

use std::f64::consts::TAU;

use pinwheel::internals::animation::Easing;

use super::{assert_fails, assert_near, assert_prints, number};

#[test]
fn every_easing_runs_from_exactly_0_to_exactly_1() {
    for name in Easing::names() {
        let eased = [-1, 0, 1, 2].map(|amount| number(&format!("ease({amount}, {name:?})")));
        assert_eq!(eased, [0.0, 0.0, 1.0, 1.0], "{name}");
    }
    assert_near(&[("ease(0.5, \"cubic_in\")", 0.125), ("ease(0.9, \"step\")", 0.0), ("ease(0.25)", 0.15625)]);
}

#[test]
fn a_tween_waits_moves_and_stays() {
    assert_prints(&[
        ("tween([0, 3, 4, 5, 9], 3, 2, 10, 20)", "[10.0, 10.0, 15.0, 20.0, 20.0]"),
        ("tween(3.5, 3, 2, vec3(), vec3(4, 0, 8), \"linear\")", "vec3(1, 0, 2)"),
        ("tween([2.9, 3], 3, 0, 0, 1)", "[0.0, 1.0]"),
    ]);
}

#[test]
fn sequences_and_keyframes() {
    let moves = "let s = sequence(0).wait_until(1).to(10, 2, \"linear\").wait(1).to(4, 0);";
    assert_prints(&[
        (&format!("{moves} s.at([-1, 1, 2, 3.5, 4, 99])"), "[0.0, 0.0, 5.0, 10.0, 4.0, 4.0]"),
        (&format!("{moves} s.looped().at([6, -2])"), "[5.0, 5.0]"),
        (&format!("{moves} s.to(0, 5); s.duration"), "4.0"),
        ("keyframes([[1, 0], [3, 8], [5, 0, \"quad_in\"]]).at([0, 2, 4])", "[0.0, 4.0, 6.0]"),
        ("keyframes([[0, [0, 0, 0]], [2, vec3(2, 4, 6)]]).at(1)", "vec3(1, 2, 3)"),
        ("let s = keyframes([[0, \"Intro\"], [2, \"Gears\"]]); s.at(1.9) + s.at(2)", "IntroGears"),
        ("keyframes([[0, \"black\"], [2, \"white\"]]).at(1)", "#636363"),
        ("sequence(column([0, 2])).to(column([4, 4]), 2).at(1)", "[2.0, 3.0]"),
        ("sequence(7).looped().at(3)", "7.0"),
        ("sequence(0).wait(0.1).wait(0.2).wait_until(0.3).at(1)", "0.0"),
    ]);
    assert_fails(&[
        ("ease(0, \"bounce_otu\")", "did you mean `bounce_out`?"),
        ("keyframes([[2, 0], [1, 0]])", "1 follows 2"),
        ("keyframes([0, 1])", "each key is an array"),
        ("keyframes([])", "no keys"),
        ("sequence(0).to(vec3(), 1)", "one kind"),
        ("sequence(0).wait(-1)", "0 or more seconds"),
        ("tween(0, 0, -1, 0, 1)", "0 or more seconds"),
    ]);
}

#[test]
fn a_spring_obeys_its_equation_whatever_the_step() {
    for damping in [0.0, 0.3, 1.0, 1.0001, 5.0] {
        let (omega, step) = (TAU * 1.5, 1e-6);
        let (mut x, mut v) = (2.0, 3.0);
        for _ in 0..500_000 {
            v += step * (omega * omega * (10.0 - x) - 2.0 * damping * omega * v);
            x += step * v;
        }
        for steps in [1, 30, 500] {
            let start = format!("let s = spring(2, 1.5, {damping}); s.velocity += 3;");
            let value = number(&format!("{start} for i in 0..{steps} {{ s.follow(10, 0.5 / {steps}); }} s.value"));
            assert!((value - x).abs() < 1e-3, "damping {damping}, {steps} steps: {value}, not {x}");
        }
    }
    assert_near(&[("spring(0, 100, 50).follow(1, 1000)", 1.0), ("spring(vec3(3), 1, 1).follow(vec3(), 0).y", 3.0)]);
}

#[test]
fn damp_halves_the_gap_whatever_the_step() {
    assert_near(&[
        ("damp(0, 8, 0.5, 1)", 6.0),
        ("let x = 0; for i in 0..60 { x = damp(x, 8, 0.5, 1.0 / 60); } x", 6.0),
        ("damp(0, 8, 0, 0)", 8.0),
    ]);
}

#[test]
fn noise_is_smooth_bounded_and_varied() {
    for noise in ["noise(x)", "noise(3, x)", "fractal_noise(x, 4)", "noise_vector(x).y"] {
        let measure = |statistic: &str| {
            number(&format!("fn f(x) {{ {noise} }} let x = column(-2000..2000) * 0.05; let n = f(x); {statistic}"))
        };
        assert!((0.5..=1.0).contains(&measure("max(n)")) && (-1.0..=-0.5).contains(&measure("min(n)")), "{noise}");
        assert!(measure("abs(mean(n))") < 0.1, "{noise}");
        assert!(measure("max(abs(f(x + 0.001) - n))") < 0.02, "{noise}");
    }
    assert!(number("min(abs(noise(column(0..8))))") > 0.0);
    assert!(number("noise(1e300)").is_finite() && number("noise(1.0 / 0)").is_nan());
}
