//! The axis, snapping and choosing.

use pinwheel::internals::window::animating::{Axis, Chosen, Snap, Zoom, spaced};

fn axis(start: f64, end: f64) -> Axis {
    Axis { left: 100.0, right: 900.0, start, end }
}

#[test]
fn the_ruler_has_round_times_with_room_for_their_numbers_at_every_zoom() {
    for (start, span) in [(0.0, 8.0), (0.0, 0.25), (3.217, 0.9), (59.3, 31.0), (1234.5, 0.3), (0.0, 1e6)] {
        let axis = axis(start, start + span);
        let numbered = Vec::from_iter(axis.ticks().filter(|(_, has_number)| *has_number).map(|(time, _)| time));
        assert!(numbered.len() >= 4, "{numbered:?}");
        assert!(numbered.windows(2).all(|pair| axis.x(pair[1]) - axis.x(pair[0]) >= 69.9), "{numbered:?}");
        assert!(axis.ticks().all(|(time, _)| time.to_string().len() <= 8 && (99.9..900.1).contains(&axis.x(time))));
    }
}

#[test]
fn zooming_keeps_the_time_under_the_pointer_and_never_shows_time_before_the_start() {
    let mut zoom = Zoom::default();
    let shown = |zoom: &Zoom| zoom.axis(100.0, 900.0, 10.0);
    let time = shown(&zoom).time(700.0);
    for factor in [2.0, 1.25, 1e9, 0.5] {
        zoom.magnify(factor, time, 10.0);
        assert!((shown(&zoom).x(time) - 700.0).abs() < 0.01 && shown(&zoom).end - shown(&zoom).start >= 0.249);
    }
    zoom.pan(-1e3, 10.0);
    assert_eq!(shown(&zoom).start, 0.0);
    zoom.magnify(1e-9, 0.0, 10.0);
    assert_eq!(shown(&zoom).end, 40.0);
    zoom.fit();
    assert_eq!(zoom.axis(100.0, 900.0, 20.0), axis(0.0, 20.0));
}

#[test]
fn the_view_follows_the_playhead_unless_the_user_has_looked_elsewhere() {
    let mut zoom = Zoom::default();
    zoom.magnify(10.0, 0.0, 10.0);
    let shows = |zoom: &Zoom, time: f64| (100.0..=900.0).contains(&zoom.axis(100.0, 900.0, 10.0).x(time));
    for time in (0..300).map(|tick| f64::from(tick) / 60.0) {
        zoom.follow(time, true);
        assert!(shows(&zoom, time), "{time}");
    }
    zoom.pan(-4.0, 10.0);
    zoom.follow(5.0, true);
    zoom.follow(5.0, false);
    assert!(!shows(&zoom, 5.0));
    zoom.follow(7.0, false);
    assert!(shows(&zoom, 7.0));
}

#[test]
fn a_time_lands_on_a_marker_then_a_key_then_a_round_number() {
    let markers = [("landing".to_owned(), 3.333)];
    let snap = Snap { axis: axis(0.0, 8.0), markers: &markers, others: &[3.333, 5.01], is_on: true };
    let landed = |snap: &Snap, time| (snap.land(time).time, snap.land(time).marker.is_some());
    assert_eq!(landed(&snap, 3.38), (3.333, true));
    assert_eq!(landed(&snap, 4.97), (5.01, false));
    assert_eq!(landed(&snap, 1.4999999), (1.5, false));
    assert_eq!(landed(&snap, 0.2871), (0.3, false));
    assert_eq!(landed(&snap, -2.0), (0.0, false));
    assert_eq!(landed(&Snap { is_on: false, ..snap }, 3.3412), (3.34, false));
}

#[test]
fn a_press_keeps_a_selection_for_dragging_and_a_click_narrows_or_toggles_it() {
    let [first, second] = [1.0, 2.0].map(|time| Chosen::key(&"position".into(), time));
    let mut chosen = first.clone();
    let both = chosen.press(&second, true);
    assert_eq!((both.key_count(), &chosen), (2, &both));
    assert_eq!((chosen.press(&first, false), &chosen), (first.clone(), &both));
    assert_eq!(chosen.press(&first, true), second);
    chosen.press(&Chosen::marker("landing"), false);
    assert_eq!(chosen, Chosen::marker("landing"));
}

#[test]
fn no_more_keys_are_drawn_than_there_is_room_for() {
    let times = Vec::from_iter((0..1_000_000).map(|index| f64::from(index) / 100.0));
    assert!((200..300).contains(&spaced(&times, axis(0.0, 1e4), 3.0).count()));
    let zoomed = Vec::from_iter(spaced(&times, axis(50.0, 51.0), 3.0));
    assert!((5000..=5100).all(|index| zoomed.contains(&index)) && zoomed.len() < 110);
}
