//! What a model's variant and clips do to its materials, lights, cameras and visibility.

use std::sync::Arc;

use crate::animation;
use crate::asset::Subject;
use crate::plan::{Drawing, Paint};
use crate::world::{NodeId, Part, Rigged, TICKS_PER_SECOND, Target, World};

impl World {
    /// Brings up to date all but the pose of the model that a slot places.
    pub(in crate::world) fn update_looks(&mut self, slot: u32) {
        let content = &self.contents[slot as usize];
        if content.model.as_ref().is_none_or(|model| model.rig.pointers.is_empty() && model.rig.repainted.is_empty()) {
            return;
        }
        let (content, Some(nodes)) = (content.clone(), self.rigs.get(&slot).cloned()) else { return };
        let Some(Rigged { model, animation, .. }) = Rigged::of(&content, &nodes) else { return };
        let values = animation::pointed(model, animation, self.tick.unwrap_or(0) as f64 / TICKS_PER_SECOND);

        let variant = content.variant.as_deref().map_or("", String::as_str);
        for (node, material) in animation::materials(model, variant, &values) {
            self.set_model_paint(nodes[node], material.map(Paint::own));
        }
        for (pointer, value) in values {
            let (node, part) = match pointer.subject {
                Subject::Material(_) => continue,
                Subject::Light(node) => (nodes[node], Some(Part::Light)),
                Subject::Lens(node) => (nodes[node], Some(Part::Lens)),
                Subject::Visibility(node) => (nodes[node], None),
            };
            match part {
                _ if !self.contains(node) => {}
                None => self.visible.set(node.index(), value.x > 0.0),
                Some(part) => animation::write_pointed(pointer, value, |value| {
                    self.store_field(Target::Node(node, part), &pointer.path, value).is_ok()
                }),
            }
        }
    }

    /// Changes the material that a part has from its model. One from the scene or a script still wins.
    fn set_model_paint(&mut self, node: NodeId, paint: Option<Paint>) {
        let drawing = self.contains(node).then(|| self.content(node).drawing.clone()).flatten();
        if let Some(drawing) = drawing.filter(|drawing| drawing.shape.is_none() && drawing.fallback != paint) {
            let drawing = Drawing::of_model(drawing.geometry(), paint);
            Arc::make_mut(self.contents.get_mut(node.index())).drawing = Some(Arc::new(drawing));
        }
    }
}
