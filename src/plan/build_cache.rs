//! What planning has built, kept by content so that each thing is built once.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use glam::Vec3;

use super::fonts::SceneFonts;
use super::parts::artwork::Artworks;
use super::{Blueprint, Drawing};
use crate::asset::{Model, Subtitles};
use crate::diagnostic::Diagnostic;
use crate::format::{Raw, Shape, Table};
use crate::geometry::{Artwork, Fonts, Geometry, ShapeError, unit_shape};
use crate::source;

/// Meshes by the shape that they are built from.
pub type Geometries = HashMap<Shape, Arc<Geometry>>;

/// In `BuildCache::weight`, this many triangles count as one entry.
const TRIANGLES_PER_ENTRY: usize = 512;

#[derive(Debug, Default)]
pub(super) struct BuildCache {
    /// `None` for a prefab that has a problem.
    pub prefabs: HashMap<PrefabUse, Option<Arc<Blueprint>>>,
    pub models: HashMap<PathBuf, Option<PlannedModel>>,
    pub fonts: SceneFonts,
    pub subtitles: HashMap<PathBuf, Arc<Subtitles>>,
    /// The width over the height of each file that a `Picture` can show, by its key.
    pub proportions: HashMap<String, f64>,
    pub artworks: Artworks,
    pub geometries: Geometries,
    drawings: HashMap<Arc<Shape>, Arc<Drawing>>,
    /// The meshes of shapes that scripts wrote, by the shape's hash. Only the nodes that draw one keep it alive.
    scripted: HashMap<u64, (Weak<Shape>, Weak<Geometry>)>,
    pub earlier: Geometries,
    /// The total number of triangles in `geometries`.
    triangles: usize,
}

/// A prefab's name and arguments.
type PrefabUse = (String, Option<Table<Raw>>);
pub(super) type PlannedModel = (Arc<Model>, Vec<Arc<Blueprint>>);

impl BuildCache {
    /// `fonts` are those for a text's `font`.
    pub fn drawing(
        &mut self,
        shape: &Arc<Shape>,
        fonts: Result<Arc<Fonts>, Diagnostic>,
    ) -> Result<Arc<Drawing>, ShapeError> {
        // A cached text is stale if its font file has changed, which the shape alone does not show.
        let is_current = |geometry: &&Arc<Geometry>| {
            geometry.lettering.as_ref().is_none_or(|text| fonts.as_ref().is_ok_and(|fonts| **fonts == *text.fonts()))
        };
        if let Some(drawing) = self.drawings.get(shape).filter(|drawing| is_current(&&drawing.geometry())) {
            return Ok(drawing.clone());
        }
        let unit = unit_shape(shape);
        let (built_from, size) = unit.as_ref().map_or((&**shape, Vec3::ONE), |(unit, size)| (unit, *size));
        let geometry = match self.geometries.get(built_from).filter(is_current) {
            Some(geometry) => geometry.clone(),
            None => {
                let geometry = match self.earlier.get(built_from).filter(is_current) {
                    Some(geometry) => geometry.clone(),
                    None => Arc::new(Geometry::from_shape(built_from, &mut |_| fonts.clone())?),
                };
                self.keep(built_from, geometry.clone());
                geometry
            }
        };
        let drawing = Arc::new(Drawing::planned(Some(shape.clone()), geometry, size));
        self.drawings.insert(shape.clone(), drawing.clone());
        Ok(drawing)
    }

    /// For a shape that names an SVG file, which holds `artwork`.
    pub fn svg_drawing(&mut self, shape: &Arc<Shape>, artwork: &Arc<Artwork>) -> Arc<Drawing> {
        let current = |known: &Geometries| {
            let is_current = |it: &&Arc<Geometry>| it.artwork.iter().any(|(_, own)| Arc::ptr_eq(own, artwork));
            known.get(&**shape).filter(is_current).cloned()
        };
        let geometry = current(&self.geometries).unwrap_or_else(|| {
            let geometry = current(&self.earlier).unwrap_or_else(|| Arc::new(artwork.geometry(shape)));
            self.keep(shape, geometry.clone());
            geometry
        });
        Arc::new(Drawing::planned(Some(shape.clone()), geometry, Vec3::ONE))
    }

    /// The mesh of a shape that `unit_shape` gave.
    pub fn unit_geometry(&mut self, unit: &Shape) -> Result<Arc<Geometry>, ShapeError> {
        if let Some(geometry) = self.geometries.get(unit) {
            return Ok(geometry.clone());
        }
        let geometry = Arc::new(Geometry::from_shape(unit, &mut |font| self.fonts.find(font))?);
        self.keep(unit, geometry.clone());
        Ok(geometry)
    }

    fn keep(&mut self, shape: &Shape, geometry: Arc<Geometry>) {
        self.triangles += geometry.element_count();
        self.geometries.insert(shape.clone(), geometry);
    }

    /// Nodes that scripts have given equal shapes share a mesh, and so a draw.
    pub fn scripted_geometry(
        &mut self,
        shape: &Arc<Shape>,
        earlier: Option<&Geometry>,
    ) -> Result<Arc<Geometry>, ShapeError> {
        let artwork = shape.svg_file().and_then(|file| self.artworks.find(file, earlier).ok());
        let hash = source::hash((shape, artwork.as_ref().map(Arc::as_ptr)));
        let known = self.scripted.get(&hash).filter(|(known, _)| known.upgrade().as_ref() == Some(shape));
        if let Some(geometry) = known.and_then(|(_, geometry)| geometry.upgrade()) {
            return Ok(geometry);
        }
        let geometry = Arc::new(match artwork {
            Some(artwork) => artwork.geometry(shape),
            None => Geometry::rebuilt(shape, earlier, &mut |font| self.fonts.find(font))?,
        });
        self.scripted.insert(hash, (Arc::downgrade(shape), Arc::downgrade(&geometry)));
        Ok(geometry)
    }

    /// The number of entries, with large meshes counted as many.
    pub fn weight(&self) -> usize {
        let entries = self.prefabs.len() + self.drawings.len() + self.geometries.len() + self.scripted.len();
        entries + self.triangles / TRIANGLES_PER_ENTRY
    }

    /// Drops the entries that nothing outside this cache uses.
    pub fn drop_unused(&mut self) {
        self.prefabs.retain(|(_, args), _| args.is_none());
        self.drawings.retain(|_, drawing| Arc::strong_count(drawing) > 1);
        let unused = self.geometries.extract_if(|_, geometry| Arc::strong_count(geometry) == 1);
        self.triangles -= unused.map(|(_, geometry)| geometry.element_count()).sum::<usize>();
        self.scripted.retain(|_, (shape, geometry)| shape.strong_count() > 0 && geometry.strong_count() > 0);
    }
}
