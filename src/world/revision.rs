//! The starting world of a revised plan, made by writing only the nodes that changed.

use std::sync::Arc;

use super::drawn::camera::Cameras;
use super::storage::tree::NONE;
use super::{Row, World};
use crate::plan::{Blueprint, Plan};

#[derive(Default)]
struct Changes {
    slots: Vec<u32>,
    /// Whether the material that reaches some other node may have changed.
    is_repainted: bool,
}

impl World {
    /// What [`Self::new`] would give, but with this world's structure, so that all that was worked out from that is
    /// kept. `None` if the nodes are not the same ones, or if there is a problem to report.
    pub fn revised(&self, plan: &Plan) -> Option<Self> {
        let (old, new) = (&self.catalog.scene().scene, &plan.file.scene);
        let mut world = Self { catalog: plan.catalog.clone(), roots: plan.nodes.as_slice().into(), ..self.clone() };
        let mut changes = Changes::default();
        world.revise_below(NONE, &self.roots, &plan.nodes, &mut changes)?;
        let own_camera = self.cameras.own;
        world.identities.get_mut(own_camera as usize).blueprint = Arc::new(Cameras::own_blueprint(plan));
        (world.cameras, world.teleported) = Default::default();
        if *self.materials != plan.materials {
            world.materials = Arc::new(plan.materials.clone());
        }
        if *self.settings != plan.settings {
            world.settings = Arc::new(plan.settings.clone());
        }

        let is_repainted = changes.is_repainted || old.materials != new.materials || old.keys != new.keys;
        let mut slots = changes.slots;
        slots.extend([own_camera, self.keyed_camera().slot()]);
        slots.extend(self.keys.slots_that_depend(is_repainted, old.markers != new.markers));
        slots.sort_unstable();
        slots.dedup();
        world.keys.forget_scene();
        for &slot in &slots {
            world.put_row(slot as usize, Row::first(&world.identities[slot as usize]));
            world.keys.forget(world.tree.id(slot));
        }
        slots.retain(|&slot| world.identities[slot as usize].blueprint.has_keys());
        world.start(plan, own_camera, &slots).is_empty().then_some(world)
    }

    fn revise_below(
        &mut self,
        parent: u32,
        old: &[Arc<Blueprint>],
        new: &[Arc<Blueprint>],
        changes: &mut Changes,
    ) -> Option<()> {
        (old.len() == new.len()).then_some(())?;
        let changed = old.iter().zip(new).enumerate().filter(|(_, (old, new))| !Arc::ptr_eq(old, new));
        let (mut passed, mut next) = (0, 0);
        let mut slots = None;
        for (place, (from, to)) in changed {
            next += old[passed..place].iter().map(|sibling| sibling.copies() as usize).sum::<usize>();
            let slots: &Vec<u32> = slots.get_or_insert_with(|| self.tree.children(parent).collect());
            (from.copies() == to.copies() && from.turn_of_copy(1) == to.turn_of_copy(1)).then_some(())?;
            for (copy, &slot) in (0..from.copies() as u32).zip(&slots[next..]) {
                let (from, to) = (from.of_copy(copy), to.of_copy(copy));
                has_same_role(from, to).then_some(())?;
                let has_same_keys = || from.keys().map(|(keys, _)| keys).eq(to.keys().map(|(keys, _)| keys));
                changes.is_repainted |=
                    !to.children.is_empty() && (from.content.paint != to.content.paint || !has_same_keys());
                changes.slots.push(slot);
                self.identities.get_mut(slot as usize).blueprint = to.clone();
                self.revise_below(slot, &from.children, &to.children, changes)?;
            }
            passed = place;
        }
        Some(())
    }
}

/// Whether two blueprints agree in all that building a world records outside a node's own values.
fn has_same_role(old: &Blueprint, new: &Blueprint) -> bool {
    let marks =
        |it: &Blueprint| (it.repeat.is_some(), it.content.trail.is_some(), it.content.lens.is_some(), it.model_node);
    let model = |it: &Blueprint| it.content.model.as_ref().map(Arc::as_ptr);
    (&old.name, &old.script, marks(old), model(old)) == (&new.name, &new.script, marks(new), model(new))
        && old.content.concerns_physics() == new.content.concerns_physics()
        && old.content.combine.is_some() == new.content.combine.is_some()
        // Keys that choose a clip move the model's nodes too.
        && (model(new).is_none() || !old.has_keys() || old.content.animation == new.content.animation)
}
