//! A shape and its mesh. One that a script wrote is built only when something needs its triangles.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::Vec3;

use super::{Catalog, Paint};
use crate::diagnostic::Diagnostic;
use crate::format::Shape;
use crate::geometry::{self, Geometry, Placement, unit_shape};

/// A mesh to draw.
#[derive(Debug)]
pub struct Drawing {
    /// `None` for a part of a model.
    pub shape: Option<Arc<Shape>>,
    /// A model's own material, used unless one passes down.
    pub fallback: Option<Paint>,
    /// The geometry and the size to draw it at.
    built: OnceLock<(Arc<Geometry>, Vec3)>,
    true_to_size: OnceLock<Arc<Geometry>>,
    /// Set if a script wrote the shape.
    series: Option<Arc<Series>>,
}

/// Shared by the shapes that scripts write to one node, one after another.
#[derive(Debug)]
struct Series {
    catalog: Arc<Catalog>,
    /// The next to be built can keep some of its work.
    last_built: Mutex<Option<Arc<Geometry>>>,
}

impl Drawing {
    pub(super) fn planned(shape: Option<Arc<Shape>>, geometry: Arc<Geometry>, size: Vec3) -> Self {
        Self { shape, fallback: None, built: (geometry, size).into(), true_to_size: OnceLock::new(), series: None }
    }

    pub(super) fn of_model(geometry: Arc<Geometry>, fallback: Option<Paint>) -> Self {
        Self { fallback, ..Self::planned(None, geometry, Vec3::ONE) }
    }

    /// Checks a shape that a script has written in place of `earlier`, and builds nothing.
    pub(super) fn scripted(shape: Shape, earlier: Option<&Self>, catalog: &Arc<Catalog>) -> Result<Self, Diagnostic> {
        let series = earlier.and_then(|earlier| earlier.series.as_ref());
        let sound = earlier.and_then(|earlier| earlier.shape.as_deref());
        geometry::check_shape(&shape, sound, &mut |name| catalog.shape_file(name)).map_err(|error| error.problem)?;
        let series = series.filter(|series| Arc::ptr_eq(&series.catalog, catalog)).cloned().unwrap_or_else(|| {
            let last_built = earlier.and_then(|earlier| earlier.built.get()).map(|(geometry, _)| geometry.clone());
            Arc::new(Series { catalog: catalog.clone(), last_built: Mutex::new(last_built) })
        });
        let (built, true_to_size) = (OnceLock::new(), OnceLock::new());
        Ok(Self { shape: Some(Arc::new(shape)), fallback: None, built, true_to_size, series: Some(series) })
    }

    pub fn is_built(&self) -> bool {
        self.built.get().is_some()
    }

    /// Whether its placement is `Solid`. Asking builds nothing.
    pub fn is_solid(&self) -> bool {
        self.shape.as_deref().map_or_else(|| self.geometry().placement == Placement::Solid, geometry::is_solid)
    }

    /// Shared by all shapes that differ only by `size`.
    pub fn geometry(&self) -> &Arc<Geometry> {
        &self.built().0
    }

    pub fn size(&self) -> Vec3 {
        self.built().1
    }

    fn built(&self) -> &(Arc<Geometry>, Vec3) {
        self.built.get_or_init(|| {
            let (shape, series) = self.shape.as_ref().zip(self.series.as_ref()).expect("others are built when made");
            if let Some((unit, size)) = unit_shape(shape) {
                return (series.catalog.unit_geometry(&unit), size);
            }
            let mut last_built = series.last_built.lock().unwrap_or_else(PoisonError::into_inner);
            let geometry = series.catalog.scripted_geometry(shape, last_built.as_deref());
            *last_built = Some(geometry.clone());
            (geometry, Vec3::ONE)
        })
    }

    /// The geometry with `size` built in, for shaders, which see a vertex's own position.
    pub fn true_to_size(&self) -> &Arc<Geometry> {
        self.true_to_size.get_or_init(|| match (&self.shape, &self.series) {
            (Some(shape), Some(series)) if self.size() != Vec3::ONE => {
                series.catalog.sized_geometry(shape).unwrap_or_else(|| self.geometry().clone())
            }
            (Some(shape), None) if self.size() != Vec3::ONE => {
                let built = Geometry::from_shape(shape, &mut |_| Ok(Arc::default()));
                built.map_or_else(|_| self.geometry().clone(), Arc::new)
            }
            _ => self.geometry().clone(),
        })
    }
}
