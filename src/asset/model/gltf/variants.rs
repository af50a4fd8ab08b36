//! `KHR_materials_variants`: the other materials that a model's parts can take.

use gltf::json::{self, Index};
use serde::Deserialize;

use super::Importer;
use crate::asset::model::damaged;
use crate::diagnostic::Diagnostic;

const EXTENSION: &str = "KHR_materials_variants";

#[derive(Deserialize)]
struct Mapping {
    material: Index<json::Material>,
    variants: Vec<usize>,
}

impl Importer<'_, '_> {
    pub(super) fn add_variant_names(&mut self) {
        let given = self.document.root.extensions.as_ref().and_then(|all| all.others.get(EXTENSION));
        let variants = given.and_then(|given| given["variants"].as_array()).into_iter().flatten().enumerate();
        let name = |(index, variant): (usize, &serde_json::Value)| {
            variant["name"].as_str().filter(|name| !name.is_empty()).map_or(format!("#{index}"), str::to_owned)
        };
        self.loader.model.rig.variants = variants.map(name).collect();
    }

    /// Reads the materials that a primitive has in some variant, and pairs each variant with its material's index.
    pub(super) fn variants(&mut self, source: &json::mesh::Primitive) -> Result<Vec<(usize, usize)>, Diagnostic> {
        let Some(given) = source.extensions.as_ref().and_then(|all| all.others.get(EXTENSION)) else {
            return Ok(Vec::new());
        };
        let mappings = Vec::<Mapping>::deserialize(&given["mappings"]);
        let mut pairs = Vec::new();
        for Mapping { material, variants } in mappings.map_err(|_| damaged("a variant names no material"))? {
            self.material(material)?;
            pairs.extend(variants.into_iter().map(|variant| (variant, material.value())));
        }
        Ok(pairs)
    }
}
