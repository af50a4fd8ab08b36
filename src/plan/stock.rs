//! What planning has built, kept by content so that each thing is built once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use glam::Vec3;

use super::{Blueprint, Drawing};
use crate::asset::Model;
use crate::diagnostic::Diagnostic;
use crate::format::{Raw, Shape, Table};
use crate::geometry::{Geometry, ShapeError, unit_shape};

/// The files that planning cannot do without.
pub trait Files {
    fn model(&mut self, path: &Path) -> Result<Arc<Model>, Vec<Diagnostic>>;

    fn bytes(&mut self, path: &Path) -> Result<Arc<Vec<u8>>, Diagnostic>;
}

/// Meshes by the shape that they are built from.
pub type Geometries = HashMap<Shape, Arc<Geometry>>;

type ReadFile<'a> = &'a mut dyn FnMut(&str) -> Result<Arc<Vec<u8>>, Diagnostic>;

#[derive(Debug, Default)]
pub(super) struct Stock {
    /// `None` for a prefab that has a problem.
    pub prefabs: HashMap<PrefabUse, Option<Arc<Blueprint>>>,
    pub models: HashMap<PathBuf, Option<PlannedModel>>,
    /// The files that shapes read, by the name written.
    pub shape_files: HashMap<String, Arc<Vec<u8>>>,
    pub geometries: Geometries,
    drawings: HashMap<Arc<Shape>, Arc<Drawing>>,
    earlier: Geometries,
}

/// A prefab's name and arguments.
type PrefabUse = (String, Option<Table<Raw>>);
pub(super) type PlannedModel = (Arc<Model>, Vec<Arc<Blueprint>>);

impl Stock {
    pub fn reusing(earlier: Geometries) -> Self {
        Self { earlier, ..Self::default() }
    }

    pub fn forget_earlier(&mut self) {
        self.earlier = Geometries::default();
    }

    pub fn drawing(&mut self, shape: &Arc<Shape>, read: ReadFile) -> Result<Arc<Drawing>, ShapeError> {
        if let Some(drawing) = self.drawings.get(shape) {
            return Ok(drawing.clone());
        }
        let unit = unit_shape(shape);
        let (built_from, size) = unit.as_ref().map_or((&**shape, Vec3::ONE), |(unit, size)| (unit, *size));
        let mut reads_files = false;
        let geometry = match self.geometries.get(built_from).or(self.earlier.get(built_from)) {
            Some(geometry) => geometry.clone(),
            None => Arc::new(Geometry::from_shape(built_from, &mut |name| {
                reads_files = true;
                read(name)
            })?),
        };
        let drawing = Arc::new(Drawing {
            shape: Some(shape.clone()),
            geometry,
            size,
            fallback: None,
            true_to_size: OnceLock::new(),
        });
        // The shape alone does not say what a file held.
        if !reads_files {
            if !self.geometries.contains_key(built_from) {
                self.geometries.insert(built_from.clone(), drawing.geometry.clone());
            }
            self.drawings.insert(shape.clone(), drawing.clone());
        }
        Ok(drawing)
    }

    pub fn len(&self) -> usize {
        self.prefabs.len() + self.drawings.len()
    }

    /// Drops what only the stock still holds.
    pub fn drop_unused(&mut self) {
        self.prefabs.retain(|(_, args), _| args.is_none());
        self.drawings.retain(|_, drawing| Arc::strong_count(drawing) > 1);
        self.geometries.retain(|_, geometry| Arc::strong_count(geometry) > 1);
    }
}
