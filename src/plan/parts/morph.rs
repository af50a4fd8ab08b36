//! A node's `morph`, and the drawing that it makes of the node's shape. A write builds nothing.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use glam::Vec4;

use crate::diagnostic::Diagnostic;
use crate::format::{Color, Morph, Shape};
use crate::geometry::{Geometry, Pairing, check_morph};
use crate::plan::{Catalog, Drawing};

#[derive(Debug)]
pub struct Morphing {
    pub written: Morph,
    to: Arc<Drawing>,
    /// Shared by the morphs that one node has, one after another, so that checkpoints keep no meshes alive.
    latest: Arc<Mutex<Option<Latest>>>,
}

/// The work done for the last picture.
#[derive(Debug)]
struct Latest {
    ends: [Weak<Drawing>; 2],
    pairing: Pairing,
    geometry: Option<Arc<Geometry>>,
}

impl Morphing {
    pub(crate) fn planned(written: &Morph, to: Arc<Drawing>) -> Self {
        Self { written: written.clone(), to, latest: Arc::default() }
    }

    pub(super) fn scripted(written: Morph, earlier: Option<&Self>, catalog: &Arc<Catalog>) -> Result<Self, Diagnostic> {
        let to = match earlier {
            Some(earlier) if earlier.written.to == written.to => earlier.to.clone(),
            _ => Arc::new(Drawing::scripted(Shape::clone(&written.to), earlier.map(|it| &*it.to), catalog)?),
        };
        Ok(Self { written, to, latest: earlier.map(|earlier| earlier.latest.clone()).unwrap_or_default() })
    }

    pub(crate) fn without_shape() -> Diagnostic {
        Diagnostic::error("a `morph` needs a `shape` to start from")
            .hint("give the node one; a model has `animation: (morphs: {..})` instead")
    }
}

/// A shape on its way to another.
#[derive(Debug)]
pub(super) struct Between {
    pub from: Arc<Drawing>,
    pub morphing: Arc<Morphing>,
    shape: Arc<Shape>,
    built: Mutex<Weak<Geometry>>,
}

impl Between {
    pub fn new(from: Arc<Drawing>, morphing: Arc<Morphing>) -> Result<Self, Diagnostic> {
        let shape = from.shape.clone().ok_or_else(Morphing::without_shape)?;
        check_morph(&shape, &morphing.written.to)?;
        Ok(Self { from, morphing, shape, built: Mutex::default() })
    }

    /// The drawing that this is exactly, at either end of the morph.
    fn end(&self) -> Option<&Drawing> {
        match self.morphing.written.amount.0 {
            0.0 => Some(&self.from),
            1.0 => Some(&self.morphing.to),
            _ => None,
        }
    }

    pub fn is_built(&self) -> bool {
        self.end().map_or_else(|| self.built.lock().is_ok_and(|built| built.strong_count() > 0), Drawing::is_built)
    }

    pub fn color(&self) -> Color {
        let [from, to] = [&self.from, &self.morphing.to].map(|end| Vec4::from(end.color().0));
        let mixed = || Color(from.lerp(to, self.morphing.written.amount.f32()).to_array());
        self.end().map_or_else(mixed, Drawing::color)
    }

    pub fn geometry(&self) -> Arc<Geometry> {
        if let Some(end) = self.end() {
            return end.true_to_size();
        }
        let mut built = self.built.lock().unwrap_or_else(PoisonError::into_inner);
        built.upgrade().unwrap_or_else(|| {
            let Morphing { written, to, latest } = &*self.morphing;
            let ends = [&self.from, to].map(Arc::downgrade);
            let mut latest = latest.lock().unwrap_or_else(PoisonError::into_inner);
            latest.take_if(|latest| latest.ends.each_ref().map(Weak::as_ptr) != ends.each_ref().map(Weak::as_ptr));
            let latest = latest.get_or_insert_with(|| {
                let geometries = [&self.from, to].map(|end| end.true_to_size());
                Latest { ends, pairing: Pairing::new([&self.shape, &written.to], geometries), geometry: None }
            });
            let geometry = Arc::new(latest.pairing.at(written.amount.f32()));
            *built = Arc::downgrade(&geometry);
            latest.geometry.insert(geometry).clone()
        })
    }
}
