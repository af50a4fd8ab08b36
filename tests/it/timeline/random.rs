//! Seeded sequences of gestures, made whether or not the player has caught up.

use pinwheel::internals::window::animating::{Chosen, Edit, Lift};

use super::Desk;
use crate::support::Project;

const SCENE: &str = r#"Scene(
    markers: {"a": 1, "b": 2.5},
    keys: {"exposure": [(at: "a", value: 1), (at: 2, value: 2), (at: "b", value: 1)]},
    prefabs: {"p": (keys: {"position": [(at: 0, value: (0, 0, 0)), (at: "b", value: (1, 1, 1))]})},
    nodes: [
        // First.
        (name: "one", prefab: "p", keys: {
            "rotation.y": (keys: [
                (at: 0.5, value: 0),
                // Above.
                (at: "a", value: 90),
                (at: 3, value: 180, ease: "linear"),
            ], looped: true),
        }),
        (name: "two", keys: {"visible": [(at: 0, value: true), (at: "a", value: false), (at: 1.5, value: true)]}),
    ],
)"#;

fn gesture(desk: &mut Desk, random: &mut fastrand::Rng) {
    let time = |random: &mut fastrand::Rng| f64::from(random.u8(0..10)) / 2.0;
    if random.u8(0..4) == 0 {
        desk.select([None, Some("one"), Some("two")][random.usize(0..3)]);
    }
    let (mut chosen, timeline) = (Chosen::default(), &desk.timeline);
    for track in &timeline.tracks {
        chosen.add_keys(&track.name, track.times().iter().copied().filter(|_| random.u8(0..3) == 0));
    }
    chosen.markers.extend(timeline.markers.iter().filter(|_| random.u8(0..3) == 0).map(|(name, _)| name.clone()));
    let track = random.choice(&timeline.tracks).map_or("scale".to_owned(), |track| track.name.to_string());
    (desk.timeline.chosen, desk.playhead) = (chosen, time(random));
    let edit = match random.u8(0..14) {
        0 => Edit::KeyNow(track),
        1 => Edit::AddKey(track, time(random)),
        2 => Edit::AddMarker(time(random)),
        3 => Edit::Delete,
        4 => Edit::Copy,
        5 => Edit::Paste,
        6 => Edit::SetEase(random.bool().then(|| "step".into())),
        7 => Edit::RenameMarker(random.char('a'..='d').into()),
        8 => Edit::SetLooped(track, random.bool()),
        _ if desk.timeline.chosen.is_empty() => return,
        _ => {
            let lift = Some(Lift { track: &track, channel: 0, by: time(random) - 2.0, step: 0.5 });
            return drop(desk.try_drag(&[(); 4].map(|()| time(random)), lift.filter(|_| random.bool())));
        }
    };
    desk.try_edit(edit).ok();
}

#[test]
fn no_gesture_leaves_an_invalid_scene_and_each_is_one_step_of_undo() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let scene = if seed % 3 == 0 { SCENE.replace('\n', "\r\n") } else { SCENE.into() };
        let mut desk = Desk::open(Project::with_scene(&scene), Some("one"));
        let mut texts = vec![scene];
        for _ in 0..30 {
            gesture(&mut desk, &mut random);
            texts.push(desk.text());
            if random.bool() {
                desk.load();
            }
        }
        desk.load();
        assert!(desk.editing.conflicts().is_empty(), "seed {seed}");
        texts.dedup();
        assert!(texts.len() > 8, "seed {seed}");
        for earlier in texts.iter().rev().skip(1) {
            desk.editing.undo();
            assert_eq!(desk.text(), *earlier, "seed {seed}");
        }
    }
}
