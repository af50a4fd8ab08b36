//! The way from key to key.

use pinwheel::SourceText;
use pinwheel::internals::animation::{Easing, Keyframes};
use pinwheel::internals::format::schema::Kind;
use pinwheel::internals::format::{Color, Origin, Table, from_ron, tidy};

use super::{assert_close, keyed};

fn curve(track: &str) -> impl Fn(f64) -> f64 + use<> {
    let origin = Origin::root(&SourceText::new("track.ron", track));
    let keyframes = Keyframes::read(&from_ron(track).unwrap(), &origin, &Kind::REAL.into(), &Table::default());
    let keyframes = keyframes.unwrap().unwrap();
    move |time| keyframes.number_at(time)
}

fn list(keys: &[(f64, f64)]) -> String {
    format!("[{}]", String::from_iter(keys.iter().map(|(at, value)| format!("(at: {at}, value: {value}),"))))
}

/// The speed just before a time, and just after it.
fn speeds(curve: &impl Fn(f64) -> f64, time: f64) -> [f64; 2] {
    [-1e-6, 1e-6].map(|step| (curve(time + step) - curve(time)) / step)
}

#[test]
fn two_keys_ease_as_smoothstep_does_and_hold_outside() {
    let curve = curve(&list(&[(1.0, 10.0), (3.0, 20.0)]));
    assert_eq!([0.0, 1.0, 1.5, 2.0, 3.0, 1e6].map(curve), [10.0, 10.0, 11.5625, 15.0, 20.0, 20.0]);
}

#[test]
fn the_default_curve_meets_each_key_smoothly_and_never_overshoots() {
    let mut random = fastrand::Rng::with_seed(15);
    for _ in 0..200 {
        let mut time = 0.0;
        let mut key = || {
            time += 0.1 + 2.0 * random.f64();
            (time, if random.bool() { f64::from(random.i32(0..3)) } else { 10.0 * random.f64() })
        };
        let keys = [(); 6].map(|()| key());
        let curve = curve(&list(&keys));
        assert_eq!(keys.map(|(time, _)| curve(time)), keys.map(|(_, value)| value));
        assert_close(speeds(&curve, keys[0].0)[1], 0.0, 0.01);
        assert_close(speeds(&curve, keys[5].0)[0], 0.0, 0.01);
        for &[(start, from), (end, to)] in keys.array_windows() {
            let samples = Vec::from_iter((0..=40).map(|step| curve(start + (end - start) * f64::from(step) / 40.0)));
            assert!(samples.array_windows().all(|[a, b]| (b - a) * (to - from).signum() >= -1e-9), "{keys:?}");
        }
        for &[(_, before), (time, value), (_, after)] in keys.array_windows() {
            let [arriving, leaving] = speeds(&curve, time);
            assert_close(arriving, leaving, 0.02);
            let goes_on = (value - before) * (after - value) > 0.01;
            assert!(!goes_on || leaving.abs() > 1e-4, "it stops at {time} in {keys:?}");
        }
    }
}

#[test]
fn the_default_curve_takes_up_the_speed_of_an_eased_move() {
    let curve =
        curve(r#"[(at: 0, value: 0), (at: 1, value: 2), (at: 2, value: 5, ease: "linear"), (at: 4, value: 9)]"#);
    for speed in [1.0, 2.0].map(|time| speeds(&curve, time)).as_flattened() {
        assert_close(*speed, 3.0, 1e-4);
    }
}

#[test]
fn named_easings_agree_with_another_library() {
    macro_rules! pairs {
        ($($name:ident)*) => { [$((stringify!($name), simple_easing::$name as fn(f32) -> f32)),*] };
    }
    let pairs = pairs!(
        sine_in sine_out sine_in_out quad_in quad_out quad_in_out cubic_in cubic_out cubic_in_out quart_in quart_out
        quart_in_out quint_in quint_out quint_in_out expo_in expo_out expo_in_out circ_in circ_out circ_in_out back_in
        back_out back_in_out elastic_in elastic_out elastic_in_out bounce_in bounce_out bounce_in_out
    );
    assert!(Easing::names().skip(3).eq(pairs.map(|(name, _)| name)));
    for (name, oracle) in pairs {
        let curve = curve(&format!("[(at: 0, value: 0), (at: 1, value: 1, ease: {name:?})]"));
        (1..128)
            .for_each(|step| assert_close(curve(f64::from(step) / 128.0), oracle(step as f32 / 128.0).into(), 2e-6));
    }
}

#[test]
fn a_cubic_bezier_passes_through_the_points_of_its_parametric_form() {
    for [x1, y1, x2, y2] in [[0.25, 0.1, 0.25, 1.0], [0.0, 0.0, 1.0, 1.0], [1.0, 0.0, 0.0, 1.0], [0.3, -2.0, 0.7, 3.0]]
    {
        let easing = Easing::named(&format!("cubic-bezier({x1}, {y1},{x2}, {y2})")).unwrap();
        for t in (0..=25).map(|step| f64::from(step) / 25.0) {
            let point = |first: f64, second: f64| 3.0 * (1.0 - t) * t * ((1.0 - t) * first + t * second) + t * t * t;
            assert_close(easing.apply(point(x1, x2)), point(y1, y2), 1e-8);
        }
    }
}

#[test]
fn a_step_happens_at_its_key_whatever_rounding_does() {
    let curve = curve(r#"[(at: 0, value: 1), (at: 0.3, value: 2, ease: "step")]"#);
    assert_eq!([0.2999, 0.7 - 0.4, 0.3, 0.1 + 0.2].map(curve), [1.0, 2.0, 2.0, 2.0]);
}

#[test]
fn a_loop_repeats_and_is_smooth_across_a_seam_where_its_ends_agree() {
    let wave = curve(&format!("(keys: {}, looped: true)", list(&[(0.0, 0.0), (1.0, 1.0), (3.0, -1.0), (4.0, 0.0)])));
    for time in [0.25, 1.0, 3.9] {
        [-4.0, 4.0, 4000.0].into_iter().for_each(|later| assert_close(wave(time + later), wave(time), 1e-9));
    }
    speeds(&wave, 8.0).into_iter().for_each(|speed| assert_close(speed, 1.0, 1e-4));

    let late = curve(r#"(keys: [(at: 2, value: 0), (at: 3, value: 4, ease: "linear")], looped: true)"#);
    assert_eq!([0.5, 2.5, 3.0, 3.25].map(late), [0.0, 2.0, 0.0, 1.0]);
    assert_eq!(curve("(keys: [(at: 1, value: 7)], looped: true)")(5.0), 7.0);
}

#[test]
fn a_looped_whole_turn_spins_evenly() {
    let mut studio = keyed("", r#""rotation.y": (keys: [(at: 0, value: 0), (at: 4, value: 360)], looped: true)"#);
    for time in [0.5, 3.995, 5.0] {
        let world = studio.at(time).player.world();
        assert_close(world.pose(world.nodes().next().unwrap()).rotation.y, 90.0 * time % 360.0, 1e-9);
    }
}

#[test]
fn oklab_agrees_with_another_library() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let color = Color([(); 4].map(|()| random.f32()));
        let pairs = color.to_oklab().into_iter().zip(csscolorparser::Color::from(color.0).to_oklaba());
        let pairs = pairs.chain(Color::from_oklab(color.to_oklab()).0.into_iter().zip(color.0));
        pairs.for_each(|(own, theirs)| assert_close(own.into(), theirs.into(), 1e-4));
    }
}

#[test]
fn the_formatter_gives_each_track_a_line_and_each_key_of_a_long_track() {
    let keys = ["(at: 0, value: (0, 0, 0), ease: \"linear\")"; 3];
    let written =
        format!("Scene(nodes: [(keys: {{\"scale\": [(at:0,value:1)], \"position\": [{}]}})])", keys.join(", "));
    let tidied = tidy(&SourceText::new("scene.ron", &written)).unwrap();
    let lines = Vec::from_iter(tidied.lines().map(|line| line.trim().trim_end_matches(',')));
    assert_eq!(
        lines[2..9],
        ["(keys: {", "\"scale\": [(at: 0, value: 1)]", "\"position\": [", keys[0], keys[1], keys[2], "]"]
    );
}

#[test]
fn comments_line_ends_and_other_spellings_change_nothing() {
    let track = "[\r\n Key(at: 0, value: /* left */ (0, -0, 0,) // start\r\n),\r\n (value: (2e0, 4., 1_0), ease: Some(\"linear\"), at: 2.0)]";
    for track in [track.to_owned(), format!("Track(keys: {track}, looped: false)")] {
        assert_eq!(keyed("", &format!("\"position\": {track}")).at(1.0).position("a").to_array(), [1.0, 2.0, 5.0]);
    }
}
