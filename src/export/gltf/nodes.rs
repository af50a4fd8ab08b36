//! Recorded nodes as glTF's. Each keeps its index, its name and its own matrix.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use glam::{Mat4, Vec3};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::clip::Clip;
use super::document::{Document, List};
use super::looks::Look;
use super::losses::{Losses, unheld_fields};
use super::material::Materials;
use super::mesh::Meshes;
use super::recording::{Bend, Recorded, Recording};
use super::{Timeline, drapes, light};
use crate::diagnostic::Diagnostic;
use crate::format::{Color, Shape};
use crate::geometry::{Bounds, Geometry, Placement};
use crate::plan::Drawing;
use crate::world::{Frame, TICKS_PER_SECOND, View};

/// Shapes get a mesh of their own size until those hold this many triangles. The rest scale a shared mesh.
const MAX_SIZED_TRIANGLES: usize = 250_000;

const TRANSFORM: [(&str, &[f32]); 3] =
    [("translation", &[0.0; 3]), ("rotation", &[0.0, 0.0, 0.0, 1.0]), ("scale", &[1.0; 3])];

struct Builder<'a> {
    document: Document,
    losses: Losses,
    clip: Clip,
    meshes: Meshes,
    materials: Materials<'a>,
    /// By shape, the geometry that has its size built in.
    sized: HashMap<Arc<Shape>, Arc<Geometry>>,
    sized_triangles: usize,
    /// Labels with their colour in their vertices, if a material's would spread to a panel. By geometry and colour.
    colored: HashMap<(u64, Color), Option<Arc<Drawing>>>,
    /// Nodes that only carry their parent's mesh, to scale or hide it alone. They follow the recorded ones.
    carriers: Vec<String>,
    recorded_count: usize,
    /// Around all that the first frame shows.
    bounds: Bounds,
    /// The view whose origin `bounds` is measured from.
    view: View,
}

/// Also gives the warning of what the file lacks.
pub(super) fn build(
    recording: Recording,
    timeline: Timeline,
    first: &Frame,
) -> Result<(Document, Option<Diagnostic>), Diagnostic> {
    let Recording { nodes, camera, losses, .. } = recording;
    let mut builder = Builder {
        document: Document::default(),
        losses,
        clip: Clip::new(timeline),
        meshes: Meshes::default(),
        materials: Materials::new(&first.library),
        sized: HashMap::default(),
        sized_triangles: 0,
        colored: HashMap::default(),
        carriers: Vec::new(),
        recorded_count: nodes.len(),
        bounds: first.bounds(|_| true),
        view: first.view,
    };
    let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); nodes.len()]);
    for (index, node) in nodes.iter().enumerate() {
        node.parent.map_or(&mut roots, |parent| &mut children[parent]).push(index);
    }
    // Viewers start with the first camera.
    if let Some(node) = camera.map(|index| &nodes[index]) {
        builder.camera(node);
    }
    let mut names = Vec::new();
    for (index, (mut node, children)) in nodes.into_iter().zip(children).enumerate() {
        builder.add_node(index, &mut node, children)?;
        names.push((node.name, node.parent));
        builder.document.check_size()?;
    }

    let Builder { mut document, mut losses, clip, carriers, .. } = builder;
    carriers.iter().for_each(|carrier| _ = document.push_text(List::Nodes, carrier));
    document.push(List::Scenes, json!({"nodes": roots}));
    clip.finish(&mut document);
    if document.has(List::Animations) && timeline.frames_per_second % TICKS_PER_SECOND != 0.0 {
        losses.note(&format!("the ticks between the keys of `--fps {}`", timeline.frames_per_second), None);
    }
    let path_of = |node| {
        let upwards: Vec<_> = std::iter::successors(Some(node), |&node: &usize| names[node].1).collect();
        upwards.iter().rev().map(|&node| names[node].0.as_str()).collect::<Vec<_>>().join("/")
    };
    document.check_size().map(|()| (document, losses.warning(path_of)))
}

fn is_always(shown: &[Range<u32>]) -> bool {
    shown.first() == Some(&(0..u32::MAX))
}

impl Builder<'_> {
    fn add_node(&mut self, index: usize, node: &mut Recorded, mut children: Vec<usize>) -> Result<(), Diagnostic> {
        let mut written = json!({"name": node.name, "camera": self.camera(node)});
        if let Some(lens) = &node.lens {
            self.losses.note_all(&unheld_fields("camera", lens, &light::LENS_FIELDS), index);
        }
        for ((property, identity), keys) in TRANSFORM.into_iter().zip(std::mem::take(&mut node.transform)) {
            if keys.first() != identity {
                written[property] = json!(keys.first());
            }
            self.clip.add(&mut self.document, index, property, keys);
        }
        if let Some((source, position)) = &node.light {
            let position = self.view.measure(*position);
            let light = self.document.share(List::Lights, light::light(source, position, self.bounds));
            written["extensions"] = self.document.extension("KHR_lights_punctual", json!({"light": light}));
            self.losses.note_all(&light::losses(source), index);
            if !is_always(&node.looks.frames(|_| true)) {
                self.losses.note("lights that come and go", index);
            }
        }

        if let Some((bend, is_whole)) =
            node.looks.all.first().and_then(|look| drapes::bend(&look.drawing, &node.drapes))
        {
            node.looks.keep_only_first(&mut self.losses, index);
            node.bend = Some(Box::new(bend));
            if !is_whole {
                self.losses.note("some of the forms that a cloth or a rope passes through", index);
            }
        }
        // A cut mesh has other vertices, which are already where its skin and its morph targets put them.
        if node.bend.is_some() && node.looks.all.iter().any(|look| look.pieces.is_some()) {
            node.looks.keep_only_first(&mut self.losses, index);
            node.bend.take_if(|_| node.looks.all[0].pieces.is_some());
        }
        // A skinned mesh takes no notice of its node's scale, so nothing can hide it.
        let is_skinned = node.bend.as_ref().is_some_and(|bend| !bend.joints.is_empty());
        if is_skinned {
            node.looks.keep_only_first(&mut self.losses, index);
        }
        // Looks that differ only in what glTF cannot hold have the same mesh.
        let mut meshes: IndexMap<(usize, [u32; 3], [u64; 3]), Vec<usize>> = IndexMap::new();
        let parts = node.looks.all.iter().map(|look| look.parts(node.opacity.unwrap_or(1.0))).enumerate();
        for (number, look) in parts.flat_map(|(number, parts)| parts.into_iter().map(move |part| (number, part))) {
            if let Some((mesh, size)) = self.mesh(&look, node, index)? {
                let origin = look.drawing.geometry().origin.to_array().map(f64::to_bits);
                meshes.entry((mesh, size.to_array().map(f32::to_bits), origin)).or_default().push(number);
            }
        }
        for (number, ((mesh, size, origin), looks)) in meshes.into_iter().enumerate() {
            let (size, origin) = (Vec3::from(size.map(f32::from_bits)), origin.map(f64::from_bits));
            let shown = node.looks.frames(|look| look.is_some_and(|look| looks.contains(&look)));
            if is_skinned && !is_always(&shown) {
                self.losses.note("skinned meshes that come and go", index);
            }
            if is_skinned || (number == 0 && is_always(&shown) && size == Vec3::ONE && origin == [0.0; 3]) {
                self.attach_mesh(&mut written, index, mesh, node.bend.as_deref());
            } else {
                let carrier = self.recorded_count + self.carriers.len();
                let first_scale = if shown[0].start == 0 { size } else { Vec3::ZERO };
                let ending = if number == 0 { String::new() } else { format!(" {}", number + 1) };
                let mut carrying =
                    json!({"name": format!("{} mesh{ending}", node.name), "scale": first_scale.to_array()});
                if origin != [0.0; 3] {
                    carrying["translation"] = json!(origin);
                }
                self.attach_mesh(&mut carrying, carrier, mesh, node.bend.as_deref());
                self.clip.add_switch(&mut self.document, carrier, &shown, size.into());
                self.carriers.push(carrying.to_string());
                children.push(carrier);
            }
        }
        written["children"] = json!(children);
        self.document.push(List::Nodes, written);
        Ok(())
    }

    fn camera(&mut self, node: &Recorded) -> Option<usize> {
        Some(self.document.share(List::Cameras, light::camera(&node.name, node.lens.as_deref()?, self.bounds)))
    }

    /// The mesh of a node that draws something glTF can hold, and the scale that it needs.
    fn mesh(&mut self, look: &Look, node: &Recorded, index: usize) -> Result<Option<(usize, Vec3)>, Diagnostic> {
        match look.drawing.geometry().placement {
            Placement::Solid => {}
            Placement::Stroke { marks: None, .. } => self.losses.note("the width of lines", index),
            Placement::Stroke { .. } => self.losses.note("the width, dashes and arrowheads of lines", index),
            Placement::Points { style, .. } => {
                self.losses.note("the size of points, in the world or in pixels", index);
                if style != Default::default() {
                    self.losses.note("the softness and the shading of points", index);
                }
            }
            Placement::Label => self.losses.note("labels turning to face the camera", index),
            Placement::Caption { .. } => {
                self.losses.note("captions", index);
                return Ok(None);
            }
        }
        if let Some(call_out) = &look.drawing.geometry().call_out {
            let fields = [
                ("points_at", call_out.points_at.is_some()),
                ("leader_color", call_out.leader_color.is_some()),
                ("pixels", call_out.keeps_size),
                ("on_top", call_out.on_top),
            ];
            for (field, _) in fields.into_iter().filter(|(_, is_set)| *is_set) {
                self.losses.note(&format!("`shape.{field}`"), index);
            }
        }
        if look.drawing.geometry().outline.is_some() {
            self.losses.note("`shape.outline`", index);
        }
        let colored = self.with_color_in_vertices(look);
        let look = colored.as_ref().unwrap_or(look);
        let (geometry, size) = self.geometry(look);
        if geometry.element_count() == 0 {
            return Ok(None);
        }
        let material = self.materials.add(&mut self.document, look, size)?;
        self.losses.note_all(self.materials.losses(look), index);
        Ok(Some((self.meshes.add(&mut self.document, &geometry, material, node.bend.as_deref()), size)))
    }

    fn with_color_in_vertices(&mut self, look: &Look) -> Option<Look> {
        look.drawing.geometry().lettering.as_ref()?;
        let colored = self.colored.entry((look.drawing.geometry().id, look.color));
        let drawing =
            colored.or_insert_with(|| look.drawing.with_color_in_vertices(look.color).map(Arc::new)).clone()?;
        Some(Look { drawing, color: Color::WHITE, ..look.clone() })
    }

    fn geometry(&mut self, Look { drawing, .. }: &Look) -> (Arc<Geometry>, Vec3) {
        let scaled = (drawing.geometry(), drawing.size());
        let Some(shape) = drawing.shape.as_ref().filter(|_| drawing.size() != Vec3::ONE) else { return scaled };
        let triangles = self.sized_triangles + drawing.geometry().triangle_count();
        if triangles <= MAX_SIZED_TRIANGLES && !self.sized.contains_key(shape) {
            self.sized.insert(shape.clone(), drawing.true_to_size());
            self.sized_triangles = triangles;
        }
        self.sized.get(shape).map_or(scaled, |sized| (sized.clone(), Vec3::ONE))
    }

    fn attach_mesh(&mut self, written: &mut Value, index: usize, mesh: usize, bend: Option<&Bend>) {
        written["mesh"] = mesh.into();
        let Some(Bend { joints, weights, .. }) = bend else { return };
        if !joints.is_empty() {
            let (joints, matrices): (Vec<_>, Vec<_>) =
                joints.iter().map(|&(joint, matrix)| (joint, Mat4::from(matrix))).unzip();
            let matrices = self.document.accessor::<f32>(bytemuck::cast_slice(&matrices), 16, None);
            let skin = json!({"joints": joints, "inverseBindMatrices": matrices});
            written["skin"] = self.document.push(List::Skins, skin).into();
        }
        if weights.width() > 0 {
            written["weights"] = json!(weights.first());
            self.clip.add(&mut self.document, index, "weights", weights.clone());
        }
    }
}
