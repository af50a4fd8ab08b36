//! Keys in the scene file, held against the formulas that they stand for.

mod curves;
mod nodes;
mod time;
mod values;

use pinwheel::internals::world::{Part, Target};
use serde_json::Value;

use crate::playing::Studio;

/// A scene with these fields.
#[track_caller]
fn scene(fields: &str) -> Studio {
    Studio::new(&[("scene.ron", &format!("Scene({fields})"))])
}

/// A scene of one node, `a`, with these fields and tracks.
#[track_caller]
fn keyed(fields: &str, tracks: &str) -> Studio {
    Studio::of_nodes(&format!("(name: \"a\", keys: {{{tracks}}}, {fields})"))
}

/// Two keys, at 0 and 2 seconds, with a straight move between them.
fn line(from: &str, to: &str) -> String {
    format!("[(at: 0, value: {from}), (at: 2, value: {to}, ease: \"linear\")]")
}

impl Studio {
    fn at(&mut self, time: f64) -> &Self {
        self.player.seek(time);
        self.assert_clean();
        self
    }

    /// A field of a part of the node `a`, as in `light.intensity`.
    #[track_caller]
    fn field(&self, path: &str) -> Value {
        let steps = Vec::from_iter(path.split('.'));
        let part = Part::ALL.into_iter().find(|part| part.name() == steps[0]).unwrap();
        self.player.world().property(Target::Node(self.node("a"), part), &steps[1..]).unwrap()
    }

    fn color(&self, pattern: &str) -> String {
        self.player.world().color(self.node(pattern)).to_hex()
    }
}

#[track_caller]
fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}
