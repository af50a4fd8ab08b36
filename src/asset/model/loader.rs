//! A model while it is being read: what the readers of all formats share.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use glam::DVec3;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::budget::{Budget, MAX_MODEL_IMAGE_BYTES};
use super::{Model, ModelNode, Primitive, unseen};
use crate::asset::image::{Encoded, Image, is_ktx2};
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

/// More would bury the rest of the report.
const MAX_WARNINGS: usize = 40;
/// A type whose size estimates one node's memory, in the model and in the scene, for `Budget::spend`.
type NodeCost = [u8; 1024];

pub(super) struct Loader<'a> {
    pub sources: &'a mut Sources,
    pub path: &'a Path,
    pub budget: Budget,
    pub model: Model,
    /// False for glTF, whose specification says to ignore pictures' colour profiles.
    pub uses_profiles: bool,
    /// A specific explanation for a model with no meshes, if the reader has one.
    pub no_meshes: Option<Diagnostic>,
    /// For each masked image's key: the keys of its colour picture, if any, and of its mask.
    masks: IndexMap<String, (Option<String>, String)>,
    /// For each roughness map's key: the key of the picture whose alpha is a glossiness, and what multiplies that.
    glosses: IndexMap<String, (String, f32)>,
    /// The image files to decode, by their label.
    images: IndexMap<String, Arc<Vec<u8>>>,
    failed_images: HashSet<String>,
    /// Unlike another picture, a KTX2 texture that cannot be decoded is an error, as all damaged compressed data is.
    broken_ktx2: Option<Diagnostic>,
    image_bytes: u64,
    earlier: Option<&'a Model>,
}

impl<'a> Loader<'a> {
    pub fn new(sources: &'a mut Sources, path: &'a Path, earlier: Option<&'a Model>) -> Self {
        let (budget, model, images, failed_images, masks, no_meshes) = Default::default();
        Self {
            sources,
            path,
            budget,
            model,
            uses_profiles: true,
            no_meshes,
            masks,
            glosses: IndexMap::new(),
            images,
            failed_images,
            broken_ktx2: None,
            image_bytes: 0,
            earlier,
        }
    }

    /// Says once that something in the model is not shown.
    pub fn warn(&mut self, warning: Diagnostic) {
        let warning = if warning.file().is_some() { warning } else { warning.in_file(self.path, None) };
        let warnings = &mut self.model.warnings;
        if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
            if warnings.len() == MAX_WARNINGS {
                warnings.push(Diagnostic::warning("further warnings are not listed").in_file(self.path, None));
            }
        }
    }

    /// Warns that the model shows without `what`, because of `problem`.
    pub fn go_without(&mut self, what: &str, problem: Diagnostic) {
        self.warn_because(&format!("{what} is left out"), problem);
    }

    fn warn_because(&mut self, outcome: &str, problem: Diagnostic) {
        let warning = Diagnostic::warning(format!("{outcome}: {}", problem.message));
        self.warn(Diagnostic { severity: warning.severity, message: warning.message, ..problem });
    }

    pub fn add_node(&mut self, node: ModelNode) -> Result<usize, Diagnostic> {
        self.budget.spend::<NodeCost>(1)?;
        self.model.nodes.push(node);
        Ok(self.model.nodes.len() - 1)
    }

    /// Gives a node its one primitive, or a child for each of several. Returns the nodes that draw them.
    pub fn add_primitives(&mut self, node: usize, primitives: Vec<Primitive>) -> Result<Vec<usize>, Diagnostic> {
        if let [only] = &primitives[..] {
            self.model.nodes[node].primitive = Some(only.clone());
            return Ok(vec![node]);
        }
        let child = |primitive| ModelNode { parent: Some(node), primitive: Some(primitive), ..ModelNode::default() };
        primitives.into_iter().map(|primitive| self.add_node(child(primitive))).collect()
    }

    /// Adds a root node at `position` that draws `primitives`.
    pub fn add_object(
        &mut self,
        name: Option<&str>,
        position: DVec3,
        primitives: Vec<Primitive>,
    ) -> Result<(), Diagnostic> {
        let node = self.add_node(ModelNode { name: name.map(str::to_owned), position, ..ModelNode::default() })?;
        self.add_primitives(node, primitives).map(drop)
    }

    /// The key for a texture's `file`, or a warning. `read` fetches the image the first time that `label` is met.
    pub fn image(
        &mut self,
        label: &str,
        read: impl FnOnce(&mut Sources) -> Result<Arc<Vec<u8>>, Diagnostic>,
    ) -> Option<String> {
        let key = self.image_key(label);
        if !self.images.contains_key(label)
            && !self.failed_images.contains(label)
            && let Err(problem) = read(self.sources).and_then(|bytes| self.admit(label, bytes))
        {
            self.fall_back(label, problem);
        }
        (self.images.contains_key(label) || self.model.images.contains_key(&key)).then_some(key)
    }

    /// The key for the picture `colors`, or white, with the opacity that the picture `mask` gives it.
    pub fn masked_image(&mut self, colors: Option<String>, mask: String) -> String {
        let key = format!("{} with {mask}", colors.as_deref().unwrap_or("white"));
        self.masks.insert(key.clone(), (colors, mask));
        key
    }

    /// The key for a roughness map, made from the glossiness in the alpha of the picture `gloss`.
    pub fn roughness_image(&mut self, gloss: &str, glossiness: f32) -> String {
        let key = format!("{gloss} at glossiness {glossiness}");
        self.glosses.insert(key.clone(), (gloss.to_owned(), glossiness));
        key
    }

    fn earlier_image(&self, label: &str) -> Option<&'a Arc<Image>> {
        self.earlier?.images.get(&self.image_key(label))
    }

    fn fall_back(&mut self, label: &str, problem: Diagnostic) {
        self.failed_images.insert(label.to_owned());
        let Some(image) = self.earlier_image(label) else {
            return self.go_without(&format!("the texture {label}"), problem);
        };
        self.model.images.insert(self.image_key(label), image.clone());
        self.warn_because(&format!("the texture {label} stays as it was"), problem);
    }

    fn admit(&mut self, label: &str, bytes: Arc<Vec<u8>>) -> Result<(), Diagnostic> {
        let size =
            Encoded::open(&bytes).inspect_err(|problem| self.note_broken(label, &bytes, problem))?.decoded_bytes();
        self.spend_on_image(size.max(bytes.len() as u64))?;
        self.images.insert(label.to_owned(), bytes);
        Ok(())
    }

    fn note_broken(&mut self, label: &str, bytes: &[u8], problem: &Diagnostic) {
        if is_ktx2(bytes) && self.broken_ktx2.is_none() {
            let message = format!("the texture {label} cannot be unpacked: {}", problem.message);
            self.broken_ktx2 = Some(Diagnostic { message, ..problem.clone() }.in_file(self.path, None));
        }
    }

    fn spend_on_image(&mut self, bytes: u64) -> Result<(), Diagnostic> {
        let total = self.image_bytes + bytes;
        if total > MAX_MODEL_IMAGE_BYTES {
            let limit = MAX_MODEL_IMAGE_BYTES >> 20;
            let problem = Diagnostic::error(format!("the model's textures pass the limit of {limit} MiB"));
            return Err(problem.hint("make them smaller"));
        }
        self.image_bytes = total;
        Ok(())
    }

    fn image_key(&self, label: &str) -> String {
        format!("{} {label}", self.path.display())
    }

    pub fn finish(mut self) -> Result<Model, Diagnostic> {
        self.decode_images();
        self.broken_ktx2.take().map_or(Ok(()), Err)?;
        self.apply_masks();
        self.convert_glosses();
        make_names_usable(&mut self.model.nodes);
        let nodes = &self.model.nodes;
        let unseen = if nodes.iter().any(|node| node.primitive.is_some()) {
            unseen::explain(&self.model)
        } else {
            let is_bare = nodes.iter().all(|node| node.light.is_none() && node.camera.is_none());
            let no_faces = || unseen::nothing_to_show("it has no faces, lines or points");
            self.no_meshes.take().or(is_bare.then(|| no_faces().hint("export it again, with its meshes selected")))
        };
        self.model.warnings.splice(..0, unseen.map(|warning| warning.in_file(self.path, None)));
        Ok(self.model)
    }

    fn decode_images(&mut self) {
        let images = std::mem::take(&mut self.images).into_iter();
        let jobs: Vec<_> = images.map(|(label, bytes)| (self.earlier_image(&label), label, bytes)).collect();
        let uses_profiles = self.uses_profiles;
        let decoded = jobs.into_par_iter().map(|(earlier, label, bytes)| {
            let decoded = Encoded::open(&bytes).and_then(|encoded| encoded.decode_as_stored(uses_profiles, earlier));
            (label, bytes, decoded)
        });
        for (label, bytes, decoded) in decoded.collect::<Vec<_>>() {
            match decoded {
                Ok(image) => {
                    if let Some(warning) = image.warning.clone() {
                        self.warn_because(&format!("the texture {label} may have the wrong colours"), warning);
                    }
                    self.model.images.insert(self.image_key(&label), image);
                }
                Err(problem) => {
                    self.note_broken(&label, &bytes, &problem);
                    self.fall_back(&label, problem);
                }
            }
        }
    }

    fn convert_glosses(&mut self) {
        for (key, (gloss, glossiness)) in std::mem::take(&mut self.glosses) {
            let Some(gloss) = self.model.images.get(&gloss).cloned() else { continue };
            match self.spend_on_image(4 * u64::from(gloss.width) * u64::from(gloss.height)) {
                Ok(()) => drop(self.model.images.insert(key, Arc::new(gloss.roughness_from_gloss(glossiness)))),
                Err(problem) => self.go_without("a glossiness texture", problem),
            }
        }
    }

    fn apply_masks(&mut self) {
        for (key, (colors, mask)) in std::mem::take(&mut self.masks) {
            let images = &self.model.images;
            let (colors, mask) = (colors.and_then(|colors| images.get(&colors)).cloned(), images.get(&mask).cloned());
            let pixels = colors.iter().chain(&mask).map(|image| u64::from(image.width) * u64::from(image.height)).max();
            let masked = mask.and_then(|mask| {
                let room = self.spend_on_image(4 * pixels.unwrap_or(0));
                room.map_err(|problem| self.go_without("a `map_d` texture", problem)).ok()?;
                Some(Image::masked(colors.as_ref(), &mask, self.earlier.and_then(|earlier| earlier.images.get(&key))))
            });
            self.model.images.extend(masked.or(colors).map(|image| (key, image)));
        }
    }
}

/// Replaces the characters that mean something in a path, and numbers siblings of one name: `leg`, `leg_2`.
fn make_names_usable(nodes: &mut [ModelNode]) {
    let is_special = |(index, c): (usize, char)| c.is_control() || "/*[]".contains(c) || (index, c) == (0, '#');
    for node in nodes.iter_mut() {
        let name = node.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
        node.name = name.map(|name| name.char_indices().map(|c| if is_special(c) { '_' } else { c.1 }).collect());
    }
    let mut taken: HashSet<_> = nodes.iter().filter_map(|node| Some((node.parent, node.name.clone()?))).collect();
    let mut counts = HashMap::default();
    for node in nodes {
        let Some(name) = &mut node.name else { continue };
        let count = counts.entry((node.parent, name.clone())).or_insert(0);
        *count += 1;
        if *count > 1 {
            while !taken.insert((node.parent, format!("{name}_{count}"))) {
                *count += 1;
            }
            *name = format!("{name}_{count}");
        }
    }
}
