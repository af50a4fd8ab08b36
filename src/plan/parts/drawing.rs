//! A shape and its mesh. One that a script wrote is built only when something needs its triangles.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use glam::Vec3;

use super::morph::{Between, Morphing};
use crate::diagnostic::Diagnostic;
use crate::format::{Color, Morph, Shape};
use crate::geometry::{self, Cloud, Fonts, Geometry, Knots, Placement, unit_shape};
use crate::plan::{Catalog, Paint};

#[derive(Debug)]
pub struct Drawing {
    /// `None` for a part of a model.
    pub shape: Option<Arc<Shape>>,
    /// A model's or a picture's own material, used unless the node is given one.
    pub fallback: Option<Paint>,
    /// Whether it is what booleans have left of its `shape`.
    is_combined: bool,
    meshes: Meshes,
}

#[derive(Debug)]
enum Meshes {
    Planned {
        geometry: Arc<Geometry>,
        size: Vec3,
        true_to_size: OnceLock<Arc<Geometry>>,
    },
    /// A shape that a script wrote. Its meshes are weak references, because checkpoints keep old drawings for long.
    Scripted {
        series: Arc<Series>,
        size: OnceLock<Vec3>,
        built: [Mutex<Weak<Geometry>>; 2],
    },
    Morphed(Between),
    /// A cloth or a rope, with its knots where physics has put them.
    Draped {
        rest: Arc<Drawing>,
        knots: Arc<Knots>,
        places: Arc<[Vec3]>,
        built: OnceLock<Arc<Geometry>>,
    },
}

/// Shared by the shapes that scripts write to one node, one after another.
#[derive(Debug)]
struct Series {
    catalog: Arc<Catalog>,
    /// The newest `geometry` and the newest `true_to_size`. The next build can reuse some of their work.
    last_built: [Mutex<Option<Arc<Geometry>>>; 2],
}

impl Series {
    /// The geometry that `own` refers to, built again if it is gone.
    fn get_or_build(
        &self,
        index: usize,
        own: &[Mutex<Weak<Geometry>>; 2],
        build: impl FnOnce(Option<&Geometry>) -> Arc<Geometry>,
    ) -> Arc<Geometry> {
        let mut own = own[index].lock().unwrap_or_else(PoisonError::into_inner);
        own.upgrade().unwrap_or_else(|| {
            let mut last_built = self.last_built[index].lock().unwrap_or_else(PoisonError::into_inner);
            let geometry = build(last_built.as_deref());
            *own = Arc::downgrade(&geometry);
            last_built.insert(geometry).clone()
        })
    }
}

impl Drawing {
    pub(crate) fn planned(shape: Option<Arc<Shape>>, geometry: Arc<Geometry>, size: Vec3) -> Self {
        let meshes = Meshes::Planned { geometry, size, true_to_size: OnceLock::new() };
        Self { shape, fallback: None, is_combined: false, meshes }
    }

    pub(crate) fn of_model(geometry: Arc<Geometry>, fallback: Option<Paint>) -> Self {
        Self { fallback, ..Self::planned(None, geometry, Vec3::ONE) }
    }

    /// Faces of a combined solid, with the colour and the fallback material of the drawing that they come from.
    pub(crate) fn combined(source: Option<&Self>, geometry: Arc<Geometry>) -> Self {
        let shape = source.and_then(|source| source.shape.clone());
        let fallback = source.and_then(|source| source.fallback.clone());
        Self { fallback, is_combined: true, ..Self::planned(shape, geometry, Vec3::ONE) }
    }

    /// Whether both have the same surface. A cloth has, however it hangs.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        if let Some(((own, _), (theirs, _))) = self.drape().zip(other.drape()) {
            return Arc::ptr_eq(own, theirs);
        }
        if self.is_combined || other.is_combined {
            return self.geometry().id == other.geometry().id;
        }
        std::ptr::eq(self, other)
            || (self.shape.is_some() && self.shape == other.shape && self.morph() == other.morph())
    }

    /// Its shape, unless a boolean or a morph has changed that.
    pub fn plain_shape(&self) -> Option<&Shape> {
        self.shape.as_deref().filter(|_| !self.is_combined && self.morph().is_none())
    }

    /// This as a cloth or a rope whose knots are at `places`. Builds nothing.
    pub fn draped(self: &Arc<Self>, knots: Arc<Knots>, places: Arc<[Vec3]>) -> Arc<Self> {
        let meshes = Meshes::Draped { rest: self.at_rest().clone(), knots, places, built: OnceLock::new() };
        Arc::new(Self { shape: self.shape.clone(), fallback: self.fallback.clone(), is_combined: false, meshes })
    }

    /// Set if physics bends it: its knots, and where they are.
    pub fn drape(&self) -> Option<(&Arc<Knots>, &Arc<[Vec3]>)> {
        if let Meshes::Draped { knots, places, .. } = &self.meshes { Some((knots, places)) } else { None }
    }

    /// As it would be without physics.
    pub fn at_rest(self: &Arc<Self>) -> &Arc<Self> {
        if let Meshes::Draped { rest, .. } = &self.meshes { rest } else { self }
    }

    /// This with its knots `fraction` of the way to those of `next`, if they are the same knots in other places.
    pub fn draped_towards(self: &Arc<Self>, next: &Self, fraction: f32) -> Option<Arc<Self>> {
        let ((knots, from), (next_knots, to)) = self.drape().zip(next.drape())?;
        let between = || from.iter().zip(to.iter()).map(|(from, to)| from.lerp(*to, fraction)).collect();
        (Arc::ptr_eq(knots, next_knots) && !Arc::ptr_eq(from, to)).then(|| self.draped(knots.clone(), between()))
    }

    /// This shape under a morph, in place of any that it was under. Builds nothing.
    pub(super) fn under(self: &Arc<Self>, morphing: Option<&Arc<Morphing>>) -> Result<Arc<Self>, Diagnostic> {
        let rest = self.at_rest();
        let own = if let Meshes::Morphed(between) = &rest.meshes { &between.from } else { rest };
        let Some(morphing) = morphing else { return Ok(own.clone()) };
        let meshes = Meshes::Morphed(Between::new(own.clone(), morphing.clone())?);
        Ok(Arc::new(Self { shape: own.shape.clone(), fallback: None, is_combined: false, meshes }))
    }

    pub fn morph(&self) -> Option<&Morph> {
        if let Meshes::Morphed(between) = &self.meshes { Some(&between.morphing.written) } else { None }
    }

    /// Checks a shape that a script has written in place of `earlier`, and builds nothing.
    pub(crate) fn scripted(shape: Shape, earlier: Option<&Self>, catalog: &Arc<Catalog>) -> Result<Self, Diagnostic> {
        if let Shape::Picture(picture) = &shape {
            return catalog.picture(picture, earlier);
        }
        let sound = earlier.and_then(|earlier| earlier.shape.as_deref());
        if let Shape::Caption(caption) = &shape
            && caption.file.is_some()
            && !matches!(sound, Some(Shape::Caption(old)) if (&old.file, &old.start) == (&caption.file, &caption.start))
        {
            let problem = Diagnostic::error("a script cannot change a caption's `file` or `start`");
            return Err(problem.hint("give each file a caption of its own in the scene, and switch their `visible`"));
        }
        shape.svg_file().map_or(Ok(()), |file| catalog.check_svg(file))?;
        geometry::check_shape(&shape, sound, &mut |font| catalog.fonts(font)).map_err(|error| error.problem)?;
        let new_series = |last| Arc::new(Series { catalog: catalog.clone(), last_built: [last, None].map(Mutex::new) });
        let series = match earlier.map(|earlier| &earlier.meshes) {
            Some(Meshes::Scripted { series, .. }) if Arc::ptr_eq(&series.catalog, catalog) => series.clone(),
            Some(Meshes::Planned { geometry, .. }) => new_series(Some(geometry.clone())),
            _ => new_series(None),
        };
        let meshes = Meshes::Scripted { series, size: OnceLock::new(), built: Default::default() };
        Ok(Self { shape: Some(Arc::new(shape)), fallback: None, is_combined: false, meshes })
    }

    pub fn is_built(&self) -> bool {
        match &self.meshes {
            Meshes::Planned { .. } => true,
            Meshes::Morphed(between) => between.is_built(),
            Meshes::Draped { built, .. } => built.get().is_some(),
            Meshes::Scripted { built, .. } => built[0].lock().is_ok_and(|geometry| geometry.strong_count() > 0),
        }
    }

    /// Whether its placement is `Solid`. Asking builds nothing.
    pub fn is_solid(&self) -> bool {
        let is_placed_so = || self.drape().is_some() || self.geometry().placement == Placement::Solid;
        self.shape.as_deref().map_or_else(is_placed_so, geometry::is_solid)
    }

    /// Whether lights and the materials of the nodes above it apply to it.
    pub fn is_lit(&self) -> bool {
        match self.shape.as_deref() {
            Some(Shape::Points(points)) => points.lit,
            shape => self.is_solid() && !shape.is_some_and(Shape::is_flat),
        }
    }

    /// Set if it is the points of a model.
    pub fn model_cloud(&self) -> Option<&Arc<Cloud>> {
        match &self.meshes {
            Meshes::Planned { geometry, .. } if self.shape.is_none() => geometry.cloud.as_ref(),
            _ => None,
        }
    }

    /// The colour of a line or a text, which multiplies its material's. Asking builds nothing.
    pub fn color(&self) -> Color {
        match &self.meshes {
            Meshes::Morphed(between) => between.color(),
            _ => self.shape.as_deref().map_or(Color::WHITE, Shape::color),
        }
    }

    /// As `Lettering::with_color_in_vertices`.
    pub fn with_color_in_vertices(&self, color: Color) -> Option<Self> {
        let geometry = self.geometry().lettering.as_ref()?.with_color_in_vertices(color)?;
        Some(Self::planned(None, Arc::new(geometry), Vec3::ONE))
    }

    /// Shared by all shapes that differ only by `size`.
    pub fn geometry(&self) -> Arc<Geometry> {
        let (series, size, built) = match &self.meshes {
            Meshes::Planned { geometry, .. } => return geometry.clone(),
            Meshes::Morphed(between) => return between.geometry(),
            Meshes::Draped { knots, places, built, .. } => {
                return built.get_or_init(|| Arc::new(Geometry::from_mesh(knots.mesh(places)))).clone();
            }
            Meshes::Scripted { series, size, built } => (series, size, built),
        };
        series.get_or_build(0, built, |earlier| {
            let shape = self.shape.as_ref().expect("a script wrote it");
            let unit = unit_shape(shape);
            size.get_or_init(|| unit.as_ref().map_or(Vec3::ONE, |(_, size)| *size));
            match unit {
                Some((unit, _)) => series.catalog.unit_geometry(&unit),
                None => series.catalog.scripted_geometry(shape, earlier),
            }
        })
    }

    pub fn size(&self) -> Vec3 {
        match &self.meshes {
            Meshes::Planned { size, .. } => *size,
            Meshes::Morphed(_) | Meshes::Draped { .. } => Vec3::ONE,
            Meshes::Scripted { size, .. } => {
                *size.get_or_init(|| self.shape.as_deref().and_then(unit_shape).map_or(Vec3::ONE, |(_, size)| size))
            }
        }
    }

    /// The geometry with `size` built in, for shaders, which see a vertex's own position.
    pub fn true_to_size(&self) -> Arc<Geometry> {
        let Some(shape) = self.shape.as_ref().filter(|_| self.size() != Vec3::ONE) else { return self.geometry() };
        match &self.meshes {
            Meshes::Morphed(_) | Meshes::Draped { .. } => self.geometry(),
            Meshes::Planned { true_to_size, .. } => {
                let build = || Geometry::from_shape(shape, &mut |_| Ok(Fonts::built_in()));
                true_to_size.get_or_init(|| build().map_or_else(|_| self.geometry(), Arc::new)).clone()
            }
            Meshes::Scripted { series, built, .. } => series
                .get_or_build(1, built, |_| series.catalog.sized_geometry(shape).unwrap_or_else(|| self.geometry())),
        }
    }
}
