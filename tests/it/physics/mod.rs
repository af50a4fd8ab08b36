//! Bodies, joints, cloth and rope, against mechanics and against a straight run.

mod colliders;
mod joints;
mod mechanics;
mod mistakes;
mod outputs;
mod scripts;
mod soft;
mod time;

use glam::DVec3;

use crate::playing::Studio;

const G: f64 = 9.81;
const FLOOR: &str = r#"(name: "floor", shape: Plane(size: (40, 40)), body: Fixed())"#;

#[track_caller]
fn scene(fields: &str) -> Studio {
    Studio::new(&[("scene.ron", &format!("Scene({fields})"))])
}

#[track_caller]
fn on_floor(nodes: &str) -> Studio {
    Studio::of_nodes(&format!("{FLOOR}, {nodes}"))
}

#[track_caller]
fn weightless(nodes: &str) -> Studio {
    scene(&format!("gravity: (0, 0, 0), nodes: [{nodes}]"))
}

#[track_caller]
fn assert_about(actual: f64, expected: f64, slack: f64) {
    assert!((actual - expected).abs() <= slack, "{actual} is not within {slack} of {expected}");
}

#[track_caller]
fn assert_at(actual: DVec3, expected: [f64; 3], slack: f64) {
    assert!(actual.distance(expected.into()) <= slack, "{actual} is not within {slack} of {expected:?}");
}

impl Studio {
    #[track_caller]
    fn place_at(&mut self, time: f64, node: &str) -> DVec3 {
        self.player.seek(time);
        self.assert_clean();
        self.position(node)
    }

    #[track_caller]
    fn velocity(&self, node: &str) -> DVec3 {
        self.player.world().velocity_and_spin(self.node(node)).unwrap()[0]
    }

    #[track_caller]
    fn spin(&self, node: &str) -> DVec3 {
        self.player.world().velocity_and_spin(self.node(node)).unwrap()[1]
    }

    /// A node's place in each tick of some seconds.
    fn path(&mut self, seconds: f64, node: &str) -> Vec<DVec3> {
        (0..=(seconds * 60.0) as u32).map(|tick| self.place_at(f64::from(tick) / 60.0, node)).collect()
    }

    /// The world position of each vertex that a node draws.
    #[track_caller]
    fn vertices(&self, node: &str) -> Vec<DVec3> {
        let (world, node) = (self.player.world(), self.node(node));
        let (drawing, matrix) = (world.content(node).drawing.as_ref().unwrap(), world.world_matrix(node));
        let place = |vertex: &glam::Vec3| matrix.transform_point3((*vertex * drawing.size()).as_dvec3());
        drawing.geometry().mesh(0).positions.iter().map(place).collect()
    }

    /// The least and the greatest corner of the box around what a node draws.
    #[track_caller]
    fn extent(&self, node: &str) -> [DVec3; 2] {
        [DVec3::min, DVec3::max].map(|pick| self.vertices(node).into_iter().reduce(pick).unwrap())
    }
}

/// The mean time between the moments at which a value rises through zero, for one value a tick.
fn period(values: impl Iterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    let rises = (0..).zip(values.windows(2)).filter(|(_, pair)| pair[0] < 0.0 && pair[1] >= 0.0);
    let times = Vec::from_iter(rises.map(|(tick, pair)| (f64::from(tick) + pair[0] / (pair[0] - pair[1])) / 60.0));
    (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64
}
