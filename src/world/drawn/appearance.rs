//! Whether nodes are shown, and in what colour and material.

use std::sync::{Arc, LazyLock};

use crate::format::{Color, Light, Material, Origin, Phong, Unlit};
use crate::plan::{Content, Drawing, Paint};
use crate::world::{Field, Group, NodeId, World};

/// A node that draws nothing reports the colour of the first shape below it. Only this many nodes are searched.
const MAX_SEARCHED_FOR_COLOR: usize = 256;

/// For trails and outlines, which take no material.
pub static UNLIT_MATERIAL: LazyLock<Arc<Material>> = LazyLock::new(|| Arc::new(Material::Unlit(Unlit::default())));

/// The material of a node that is given none.
pub(crate) fn default_paint(drawing: Option<&Drawing>) -> &Paint {
    static LIT: LazyLock<Paint> = LazyLock::new(|| Paint::own(Arc::new(Material::Phong(Phong::default()))));
    static UNLIT: LazyLock<Paint> = LazyLock::new(|| Paint::own(UNLIT_MATERIAL.clone()));
    match drawing {
        Some(Drawing { fallback: Some(paint), .. }) => paint,
        Some(drawing) if !drawing.is_lit() => &UNLIT,
        _ => &LIT,
    }
}

impl World {
    /// What is at a node now: its shape, light, lens and so on.
    #[inline]
    pub fn content(&self, node: NodeId) -> &Content {
        &self.contents[node.index()]
    }

    /// The node's own switch. A node above it may still hide it.
    #[inline]
    pub fn is_visible(&self, node: NodeId) -> bool {
        self.visible[node.index()]
    }

    /// Whether the node is hidden by its own switch, or by an `opacity` of 0.
    #[inline]
    pub fn hides_itself(&self, node: NodeId) -> bool {
        !self.is_visible(node) || self.content(node).opacity() == 0.0
    }

    /// Whether neither the node nor any above it is hidden.
    pub fn is_shown(&self, node: NodeId) -> bool {
        !self.lineage(node).any(|above| self.hides_itself(above))
    }

    #[inline]
    pub fn set_visible(&mut self, node: NodeId, visible: bool) {
        self.visible.set(node.index(), visible);
        self.writes.note_node(node, Field::Visible.bit());
    }

    /// Writes one value to each node of a group that `living` has returned.
    pub fn set_all_visible(&mut self, group: &Group, values: &[bool]) {
        self.visible.scatter(group.slots(), values);
        self.writes.note_group(group, Field::Visible);
    }

    /// The colour that the node shows: the one that a script gave it, or else its own.
    pub fn color(&self, node: NodeId) -> Color {
        self.given_color(node).unwrap_or_else(|| self.own_color(node))
    }

    /// The colour that the node would show if it had not been given one itself.
    pub(crate) fn color_but_for_own(&self, node: NodeId) -> Color {
        self.color_from_above(node).unwrap_or_else(|| self.own_color(node))
    }

    /// The colour that a script gave the node, or gave an ancestor that passes it down.
    #[inline]
    pub(super) fn given_color(&self, node: NodeId) -> Option<Color> {
        self.colors[node.index()].or_else(|| self.color_from_above(node))
    }

    fn color_from_above(&self, node: NodeId) -> Option<Color> {
        for above in self.lineage(node).skip(1).take_while(|_| self.content(node).takes_color_from_above()) {
            let content = self.content(above);
            let color = self.colors[above.index()].filter(|_| content.passes_color_down());
            if color.is_some() || content.paint.is_some() {
                return color;
            }
        }
        None
    }

    fn own_color(&self, node: NodeId) -> Color {
        match self.content(node) {
            Content { drawing: Some(drawing), .. } => self.material(node).color().times(drawing.color()),
            Content { light: Some(light), .. } => *Light::clone(light).color_mut(),
            Content { trail: Some(trail), .. } => trail.color,
            _ => {
                let is_colored_by_it = |&below: &NodeId| {
                    self.content(below).drawing.is_some()
                        && self
                            .lineage(below)
                            .take_while(|&it| it != node)
                            .all(|it| self.content(it).takes_color_from_above())
                };
                let first = self.subtree(node).take(MAX_SEARCHED_FOR_COLOR).find(is_colored_by_it);
                first.map_or_else(|| self.material(node).color(), |first| self.color(first))
            }
        }
    }

    /// `None` returns the node to its own colour.
    #[inline]
    pub fn set_color(&mut self, node: NodeId, color: Option<Color>) {
        self.colors.set(node.index(), color);
        self.writes.note_node(node, Field::Color.bit());
    }

    /// Writes one value to each node of a group that `living` has returned.
    pub fn set_all_colors(&mut self, group: &Group, values: &[Option<Color>]) {
        self.colors.scatter(group.slots(), values);
        self.writes.note_group(group, Field::Color);
    }

    /// The material that the node is drawn with, whether its own, passed down or the default.
    pub fn material(&self, node: NodeId) -> &Arc<Material> {
        self.material_of(self.paint(node))
    }

    /// The name of the node's material, if it is one of the scene's `materials`.
    pub fn material_name(&self, node: NodeId) -> Option<&str> {
        match self.paint(node) {
            Paint::Named(index) => Some(self.catalog.material_definition(*index).0),
            Paint::Own { .. } => None,
        }
    }

    /// Where the node's material is written in the files, if anywhere.
    pub fn material_origin(&self, node: NodeId) -> Option<Origin> {
        let blueprint =
            self.painters(node).map(|above| self.blueprint(above)).find(|made| made.content.paint.is_some())?;
        match blueprint.content.paint {
            Some(Paint::Named(index)) => Some(self.catalog.material_definition(index).1.clone()),
            _ => Some(blueprint.origin_of("material")?.join("material")),
        }
    }

    /// The nodes that this node could take its material from, starting with itself.
    pub(crate) fn painters(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.lineage(node).take(if self.content(node).takes_paint_from_above() { usize::MAX } else { 1 })
    }

    /// The light that a node gives. If it draws nothing, the colour that a script gives it is its light's.
    pub fn light(&self, node: NodeId) -> Option<Arc<Light>> {
        let Content { light, drawing, .. } = self.content(node);
        let mut light = light.clone()?;
        if let Some(color) = self.colors[node.index()].filter(|_| drawing.is_none()) {
            *Arc::make_mut(&mut light).color_mut() = color;
        }
        Some(light)
    }

    #[inline]
    pub(crate) fn paint(&self, node: NodeId) -> &Paint {
        self.content(node).paint.as_ref().unwrap_or_else(|| self.paint_from_elsewhere(node))
    }

    fn paint_from_elsewhere(&self, node: NodeId) -> &Paint {
        let passed_down = self.painters(node).find_map(|above| self.content(above).paint.as_ref());
        passed_down.unwrap_or_else(|| default_paint(self.content(node).drawing.as_deref()))
    }

    pub(crate) fn material_of<'a>(&'a self, paint: &'a Paint) -> &'a Arc<Material> {
        match paint {
            Paint::Named(index) => &self.materials[*index],
            Paint::Own { material, .. } => material,
        }
    }
}
