//! The numbers that place, turn or size a node, as its file has them: in a plain field, in keys, or some in each.

use glam::DVec3;
use serde_json::{Value as Json, json};

use super::editing::Editing;
use super::keyed::{KeyEdit, Keyed};
use super::{locks, place};
use crate::format::{Caption, Origin};
use crate::plan::quaternion;
use crate::player::Snapshot;
use crate::window::input::rounding::{power_of_ten_below, rounded};
use crate::world::{NodeId, Part, Target, Transform, World};

pub struct Written {
    /// The plain field.
    pub origin: Origin,
    /// What `keyed` knows it by.
    pub path: Vec<&'static str>,
    pub keyed: Keyed,
    pub value: DVec3,
    /// What the plain field has.
    unkeyed: DVec3,
    spelling: Spelling,
    /// A `look_at` that would win over a new rotation.
    in_the_way: Option<Origin>,
    /// For the rotation of a node that aims as it moves: its `look_at`, which changes in its place, and its position.
    aim: Option<Box<(Written, DVec3)>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    /// Three numbers. With `is_written`, the file has them, and they can be changed one by one.
    Triple { is_scale: bool, is_written: bool },
    /// A caption's `at`.
    Pair,
    /// A caption's `size`, which stands for all three axes.
    Single,
}

/// Whether a node is turned by a `look_at`, and not by a `rotation`.
pub fn aims(world: &World, node: NodeId, keyed: &Keyed) -> bool {
    world.look_at_target(node).is_some() && !keyed.holds(&["rotation"])
}

impl Written {
    fn new(origin: Origin, path: Vec<&'static str>, keyed: &Keyed, unkeyed: DVec3, spelling: Spelling) -> Self {
        let value = match spelling {
            Spelling::Triple { .. } => keyed.vector(&path, unkeyed),
            // What is shown has the keys in it.
            Spelling::Pair | Spelling::Single => unkeyed,
        };
        Self { origin, path, keyed: keyed.clone(), value, unkeyed, spelling, in_the_way: None, aim: None }
    }

    fn triple(world: &World, node: NodeId, keyed: &Keyed, field: &'static str, unkeyed: DVec3) -> Option<Self> {
        let is_written = match place::written_camera(world, node) {
            Some(camera) => !json!(camera)[field].is_null(),
            None => world.blueprint(node).origin_of(field).is_some(),
        };
        let spelling = Spelling::Triple { is_scale: field == "scale", is_written };
        Some(Self::new(place::of_field(world, node, field)?, vec![field], keyed, unkeyed, spelling))
    }

    /// `None` if no file holds it, or a change there would not show.
    pub fn find(world: &World, node: NodeId, keyed: &Keyed, transform: Transform) -> Option<Self> {
        let (blueprint, field) = (world.blueprint(node), place::field_name(transform));
        let is_set_by_clip = place::is_set_by_clip(world, node, transform) && !keyed.touches(&[field]);
        if !locks::has_effect(world, node, transform) || is_set_by_clip {
            return None;
        }
        if transform == Transform::Rotation && aims(world, node, keyed) {
            let mut turn = Self::triple(world, node, keyed, field, rounded(world.pose(node).rotation, 0.1))?;
            turn.spelling = Spelling::Triple { is_scale: false, is_written: false };
            let look_at = Self::look_at(world, node, keyed)?;
            if ["position", "look_at"].iter().any(|field| keyed.touches(&[field])) || node == world.own_camera() {
                turn.aim = Some(Box::new((look_at, world.pose(node).position)));
            } else {
                turn.origin = blueprint.origin_of("look_at")?.join(field);
                turn.in_the_way = Some(look_at.origin);
            }
            return Some(turn);
        }
        let unkeyed = match place::is_framing(world, node) {
            true => rounded(world.vector(node, transform), 0.01),
            false => place::vector_of(&blueprint.pose, transform),
        };
        Self::triple(world, node, keyed, field, unkeyed)
    }

    pub fn look_at(world: &World, node: NodeId, keyed: &Keyed) -> Option<Self> {
        Self::triple(world, node, keyed, "look_at", world.blueprint(node).look_at.unwrap_or_default())
    }

    /// The caption's `at` or `size`, which its handles change in place of a position or scale.
    pub fn of_caption(
        snapshot: &Snapshot,
        node: NodeId,
        keyed: &Keyed,
        caption: &Caption,
        transform: Transform,
    ) -> Option<Self> {
        let (field, value, spelling) = match transform {
            Transform::Position => ("at", DVec3::new(caption.at.0[0].0, caption.at.0[1].0, 0.0), Spelling::Pair),
            Transform::Scale => ("size", DVec3::splat(caption.size.0), Spelling::Single),
            Transform::Rotation => return None,
        };
        let scripted = locks::scripted_paths(snapshot, Target::Node(node, Part::Shape));
        let origin = snapshot.world.blueprint(node).origin_of("shape")?.join("shape").join(field);
        let is_free = scripted.iter().all(|path| path.first().is_some_and(|first| first != field));
        is_free.then(|| Self::new(origin, vec!["shape", field], keyed, value, spelling))
    }

    /// The value that a change really goes to.
    pub fn target(&self) -> &Self {
        self.aim.as_ref().map_or(self, |aim| &aim.0)
    }

    pub fn is_keyed(&self) -> bool {
        self.keyed.touches(&self.target().path)
    }

    /// Where a change is written, in keys or in the plain field.
    pub fn place(&self) -> &Origin {
        self.keyed.origin(&self.target().path).unwrap_or(&self.target().origin)
    }

    /// For each number that is not keyed, the prefab's argument that gives it.
    pub fn arguments(&self, editing: &Editing) -> [Option<String>; 3] {
        let keyed = self.keyed.axes(&self.path);
        [0, 1, 2].map(|axis| editing.argument_at(&self.origin.join(axis)).filter(|_| !keyed[axis]))
    }

    /// Whether the Z number cannot change, since a `look_at` leaves no way to roll but a track of `rotation.z`.
    pub fn lacks_roll(&self) -> bool {
        self.aim.is_some() && !self.keyed.axes(&self.path)[2]
    }

    pub fn json(&self) -> Json {
        self.spelled(self.value)
    }

    fn spelled(&self, value: DVec3) -> Json {
        match self.spelling {
            Spelling::Triple { .. } => json!(value.to_array()),
            Spelling::Pair => json!([value.x, value.y]),
            Spelling::Single => json!(value.x),
        }
    }

    /// Writes the numbers that are not keyed, and returns what the others need.
    pub fn set(&mut self, editing: &mut Editing, mut value: DVec3) -> Vec<KeyEdit> {
        match self.spelling {
            Spelling::Pair => value.z = self.value.z,
            Spelling::Single => value = DVec3::splat(if value.x != self.unkeyed.x { value.x } else { value.y }),
            Spelling::Triple { .. } => {}
        }
        let (mut edits, is_left) = self.keyed.change(&self.path, &self.json(), &self.spelled(value));
        if let Some((look_at, position)) = self.aim.as_deref_mut().filter(|_| is_left) {
            let distance = look_at.keyed.vector(&look_at.path, look_at.unkeyed).distance(*position).max(1e-3);
            let target = *position + quaternion(value) * DVec3::NEG_Z * distance;
            edits.extend(look_at.set(editing, rounded(target, power_of_ten_below(distance) / 1000.0)));
        } else if is_left {
            self.set_field(editing, DVec3::select(self.keyed.axes(&self.path).into(), self.unkeyed, value));
        }
        self.value = value;
        edits
    }

    fn set_field(&mut self, editing: &mut Editing, value: DVec3) {
        match &mut self.spelling {
            Spelling::Pair => editing.set_numbers(&self.origin, self.unkeyed, value),
            Spelling::Single => editing.set(&self.origin, &json!(value.x)),
            Spelling::Triple { is_scale, is_written } => {
                let is_one_number = *is_scale && value == DVec3::splat(value.x);
                let has_arguments = || (0..3).any(|axis| editing.argument_at(&self.origin.join(axis)).is_some());
                if std::mem::replace(is_written, true) && (!is_one_number || has_arguments()) {
                    editing.set_numbers(&self.origin, self.unkeyed, value);
                } else {
                    editing.set(&self.origin, &json!(value.to_array()));
                }
            }
        }
        if let Some(look_at) = self.in_the_way.take() {
            editing.set(&look_at, &Json::Null);
        }
        if self.spelling != Spelling::Single {
            self.unkeyed = value;
        }
    }
}
