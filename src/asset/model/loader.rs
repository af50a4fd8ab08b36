//! A model while it is being read: what the readers of all formats share.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::budget::{Budget, MAX_MODEL_IMAGE_BYTES};
use super::{Model, ModelNode, Primitive};
use crate::asset::image::{Encoded, Image};
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

/// More would bury the rest of the report.
const MAX_WARNINGS: usize = 40;
/// What a node takes here and in the scene that it joins.
type NodeCost = [u8; 1024];

pub(super) struct Loader<'a> {
    pub sources: &'a mut Sources,
    pub path: &'a Path,
    pub budget: Budget,
    pub model: Model,
    /// The image files to decode, by their label.
    images: IndexMap<String, Arc<Vec<u8>>>,
    failed_images: HashSet<String>,
    image_bytes: u64,
    earlier: Option<&'a Model>,
}

impl<'a> Loader<'a> {
    pub fn new(sources: &'a mut Sources, path: &'a Path, earlier: Option<&'a Model>) -> Self {
        let (budget, model, images, failed_images) = Default::default();
        Self { sources, path, budget, model, images, failed_images, image_bytes: 0, earlier }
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

    /// Adds a root node that draws `primitives`.
    pub fn add_object(&mut self, name: Option<&str>, primitives: Vec<Primitive>) -> Result<(), Diagnostic> {
        let node = self.add_node(ModelNode { name: name.map(str::to_owned), ..ModelNode::default() })?;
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
        let total = self.image_bytes + Encoded::open(&bytes)?.decoded_bytes().max(bytes.len() as u64);
        if total > MAX_MODEL_IMAGE_BYTES {
            let limit = MAX_MODEL_IMAGE_BYTES >> 20;
            let problem = Diagnostic::error(format!("the model's textures pass the limit of {limit} MiB"));
            return Err(problem.hint("make them smaller"));
        }
        self.image_bytes = total;
        self.images.insert(label.to_owned(), bytes);
        Ok(())
    }

    fn image_key(&self, label: &str) -> String {
        format!("{} {label}", self.path.display())
    }

    pub fn finish(mut self) -> Model {
        self.decode_images();
        make_names_usable(&mut self.model.nodes);
        if self.model.nodes.iter().all(|node| node.primitive.is_none() && node.light.is_none() && node.camera.is_none())
        {
            self.warn(Diagnostic::warning("this model has nothing to show"));
        }
        self.model
    }

    fn decode_images(&mut self) {
        let images = std::mem::take(&mut self.images).into_iter();
        let jobs: Vec<_> = images.map(|(label, bytes)| (self.earlier_image(&label), label, bytes)).collect();
        let decoded = jobs.into_par_iter().map(|(earlier, label, bytes)| {
            (label, Encoded::open(&bytes).and_then(|encoded| encoded.decode_as_stored(earlier)))
        });
        for (label, decoded) in decoded.collect::<Vec<_>>() {
            match decoded {
                Ok(image) => drop(self.model.images.insert(self.image_key(&label), image)),
                Err(problem) => self.fall_back(&label, problem),
            }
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
