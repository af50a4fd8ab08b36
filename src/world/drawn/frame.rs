//! One moment, ready to draw. The window, exports and benchmarks all give this to the renderer.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine3A, DAffine3, DVec3, Vec3, Vec4};

use super::call_outs::PlacedCallOut;
use crate::animation;
use crate::asset::{Bending, Image};
use crate::audio::{Analyser, Spectrum};
use crate::diagnostic::Diagnostic;
use crate::format::{Color, Lens, Light, Material, Opening, Positive, Settings};
use crate::geometry::{Bounds, Geometry, Mesh, Placement};
use crate::shader::{Builtins, Program, ProgramKey};
use crate::world::{BufferMoment, ChunkedVec, Flat};

/// Cheap to clone. Whatever has not changed since the last frame is the same allocation.
///
/// All positions in it, even those said to be "in the world", are measured from its view's `origin`.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// Scene time, in seconds.
    pub time: f64,
    pub settings: Arc<Settings>,
    pub view: View,
    /// The visible lights. Empty if the scene has none.
    pub lights: Vec<PlacedLight>,
    /// Whether the scene has no source of light, and so is lit from over the viewer's shoulder.
    pub default_lighting: bool,
    /// Every visible node that draws something, grouped by what it draws.
    pub batches: Vec<Batch>,
    /// What lies over the finished picture, from back to front. None of it is in `batches`.
    pub overlay: Arc<[Flat]>,
    /// The labels that `with_call_outs` lays out for a view. None of them is in `batches`.
    pub call_outs: Arc<[PlacedCallOut]>,
    /// By slot: each node's world matrix, by rows.
    pub matrices: ChunkedVec<Matrix>,
    /// By slot: how each node's instance differs from the rest of its batch.
    pub variations: ChunkedVec<Variation>,
    /// By slot: how opaque each node is. It is empty if nothing is faded, so read it through `fade`.
    pub fades: ChunkedVec<Fade>,
    /// For the joints of all skins: the matrix from a mesh as it was bound, to the world.
    pub joints: Arc<Vec<Affine3A>>,
    /// The planes that mirrors lie in. Each is a unit normal and an offset, whose product with (x, y, z, 1) is a height.
    pub mirrors: Vec<Vec4>,
    /// Why a node that should be a mirror is not one.
    pub mirror_warning: Option<Diagnostic>,
    pub library: Arc<Library>,
    /// The sound around this moment, if a shader reads it.
    pub audio: Option<Arc<Spectrum>>,
    /// Set if the scene has buffers.
    pub buffers: Option<Arc<BufferMoment>>,
}

/// The three rows of an affine matrix, as the GPU takes them.
pub type Matrix = [[f32; 4]; 3];

pub fn affine(rows: &Matrix) -> Affine3A {
    Affine3A::from_cols_array_2d(&std::array::from_fn(|column| rows.map(|row| row[column])))
}

/// A node's matrix, for a mesh that is drawn at a size.
#[inline]
pub(super) fn sized(rows: &Matrix, size: Vec3) -> Matrix {
    rows.map(|[x, y, z, w]| [x * size.x, y * size.y, z * size.z, w])
}

impl Frame {
    /// The matrix to draw a slot's geometry with.
    #[inline]
    pub fn world_from_mesh(&self, slot: u32) -> Matrix {
        sized(&self.matrices[slot as usize], self.variations[slot as usize].size)
    }

    #[inline]
    pub fn fade(&self, slot: u32) -> Fade {
        self.fades.get(slot as usize).copied().unwrap_or(Fade::NONE)
    }

    /// Adds a slot that is no node's, and gives its number.
    pub(super) fn add_slot(&mut self, matrix: Matrix, variation: Variation, fade: Fade) -> u32 {
        self.matrices.push(matrix);
        self.variations.push(variation);
        if !self.fades.is_empty() {
            self.fades.push(fade);
        }
        self.matrices.len() as u32 - 1
    }

    /// A box in the world around one of a batch's instances.
    pub fn instance_bounds(&self, batch: &Batch, instance: usize) -> Bounds {
        match &batch.skin {
            Some(skin) => skin.poses[instance].bounds,
            None => batch.geometry.bounds_in_scene().transformed(&affine(&self.world_from_mesh(batch.slots[instance]))),
        }
    }

    /// The box around the chosen slots, less any captions.
    pub fn bounds(&self, is_chosen: impl Fn(u32) -> bool) -> Bounds {
        let batches =
            self.batches.iter().filter(|batch| !matches!(batch.geometry.placement, Placement::Caption { .. }));
        let instances = batches.flat_map(|batch| (0..batch.slots.len()).map(move |instance| (batch, instance)));
        let chosen = instances.filter(|&(batch, instance)| is_chosen(batch.slots[instance]));
        chosen.map(|(batch, instance)| self.instance_bounds(batch, instance)).fold(Bounds::EMPTY, Bounds::union)
    }

    /// An instance as it stands, with any skin applied to its positions, and the matrix from that to the world.
    pub fn posed(&self, batch: &Batch, instance: usize) -> (Arc<Geometry>, Affine3A) {
        let Some(skin) = &batch.skin else {
            return (batch.geometry.clone(), affine(&self.world_from_mesh(batch.slots[instance])));
        };
        let (mesh, joints) = (batch.geometry.mesh(0), &self.joints[skin.poses[instance].first_joint as usize..]);
        let positions = animation::skinned(&mesh.positions, &skin.bending, joints);
        (Arc::new(Geometry::from_mesh(Mesh { positions, ..Mesh::clone(mesh) })), Affine3A::IDENTITY)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variation {
    /// Scales the mesh alone, so that shapes of one kind and many sizes share it.
    pub size: Vec3,
    /// Replaces the material's colour.
    pub color: Option<Color>,
}

impl Default for Variation {
    fn default() -> Self {
        Self { size: Vec3::ONE, color: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fade {
    /// The product of the `opacity` of the node and of each above it.
    pub opacity: f32,
    /// The same for all nodes below one outermost faded node. They hide each other.
    pub family: u32,
}

impl Fade {
    pub const NONE: Self = Self { opacity: 1.0, family: 0 };
}

#[derive(Clone, Debug)]
pub struct Batch {
    pub geometry: Arc<Geometry>,
    /// Its textures' `file` and its shader's `path` are keys into the `Library`.
    pub material: Arc<Material>,
    /// Indices into `Frame::matrices` and `Frame::variations`.
    pub slots: Arc<[u32]>,
    /// If set, joints place the vertices, and the slots' matrices do not.
    pub skin: Option<Skin>,
    /// If its instances are mirrors, the index of their plane in `Frame::mirrors`.
    pub mirror: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Skin {
    pub bending: Arc<Bending>,
    /// One for each slot.
    pub poses: Arc<[SkinPose]>,
}

#[derive(Clone, Copy, Debug)]
pub struct SkinPose {
    /// Where its joints start in `Frame::joints`.
    pub first_joint: u32,
    /// In the world.
    pub bounds: Bounds,
}

#[derive(Clone, Debug)]
pub struct PlacedLight {
    pub light: Arc<Light>,
    pub position: Vec3,
    /// The way that the light travels, of unit length.
    pub direction: Vec3,
}

/// A `Lens` at one moment, with its focus measured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Optics {
    pub fov: Opening,
    pub orthographic: Option<Positive>,
    pub near: Option<Positive>,
    pub far: Option<Positive>,
    pub aperture: f32,
    /// How far ahead things are sharp, if not at the view's point of interest.
    pub focus: Option<f32>,
}

impl Optics {
    pub fn new(lens: &Lens, focus: Option<f32>) -> Self {
        let Lens { fov, orthographic, near, far, aperture, .. } = *lens;
        Self { fov, orthographic, near, far, aperture: aperture.f32(), focus }
    }
}

impl Default for Optics {
    fn default() -> Self {
        Self::new(&Lens::default(), None)
    }
}

/// A camera at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The world point that the view and its frame are measured from. It is zero unless the camera is far out.
    pub origin: DVec3,
    /// A turn and a move, with no scale. The camera looks along its -Z.
    pub world_from_camera: Affine3A,
    pub lens: Optics,
    /// How far ahead the point of interest is, to orbit about.
    pub focus_distance: f32,
    /// Whether the lens widens in an upright picture, to keep a framed scene whole.
    pub fits_width: bool,
}

impl Default for View {
    fn default() -> Self {
        let (origin, world_from_camera) = Default::default();
        Self { origin, world_from_camera, lens: Optics::default(), focus_distance: 1.0, fits_width: false }
    }
}

impl View {
    /// The view that shows the overlay's picture space, for a picture with this width over height.
    pub fn of_overlay(aspect: f32) -> Self {
        let world_from_camera = Affine3A::from_translation(glam::vec3(aspect / 2.0, -0.5, 0.0));
        Self {
            world_from_camera,
            lens: Optics { orthographic: Some(Positive(1.0)), ..Optics::default() },
            ..Self::default()
        }
    }

    /// How far ahead the plane in focus is.
    pub fn sharp_distance(&self) -> f32 {
        self.lens.focus.unwrap_or(self.focus_distance)
    }

    /// A point of the world, as measured from `origin`.
    pub fn measure(&self, point: DVec3) -> Vec3 {
        (point - self.origin).as_vec3()
    }

    /// A world matrix, as measured from `origin`.
    pub fn measure_matrix(&self, matrix: DAffine3) -> Affine3A {
        DAffine3 { translation: matrix.translation - self.origin, ..matrix }.as_affine3a()
    }

    /// The same view, for a frame that is measured from another point.
    pub fn measured_from(mut self, origin: DVec3) -> Self {
        self.world_from_camera.translation += (self.origin - origin).as_vec3a();
        Self { origin, ..self }
    }

    /// The inverse of `measure`.
    pub fn in_world(&self, point: Vec3) -> DVec3 {
        self.origin + point.as_dvec3()
    }

    /// Half the picture's height: in world units if orthographic, or else at a distance of 1.
    pub fn half_height(&self, aspect: f32) -> f32 {
        let half_height = match self.lens.orthographic {
            Some(height) => height.f32() / 2.0,
            None => libm::tanf(self.lens.fov.f32().to_radians() / 2.0),
        };
        if self.fits_width { half_height / aspect.min(1.0) } else { half_height }
    }

    /// The origin and unit direction of the ray through a point, from (-1, -1) at the bottom left to (1, 1).
    pub fn ray(&self, point: glam::Vec2, aspect: f32) -> (Vec3, Vec3) {
        let across = point * glam::vec2(aspect, 1.0) * self.half_height(aspect);
        let (origin, direction) = match self.lens.orthographic {
            Some(_) => (across.extend(0.0), Vec3::NEG_Z),
            None => (Vec3::ZERO, across.extend(-1.0).normalize()),
        };
        (self.world_from_camera.transform_point3(origin), self.world_from_camera.transform_vector3(direction))
    }
}

/// The files that materials and settings refer to. One that never loaded is absent.
#[derive(Debug, Default)]
pub struct Library {
    pub images: HashMap<String, Arc<Image>>,
    pub programs: HashMap<ProgramKey, Arc<Program>>,
    pub builtins: Arc<Builtins>,
    /// What measures the sound, if a shader reads it.
    pub audio: Option<Arc<Analyser>>,
    /// A hash of the shaders, pictures and sound that buffers are advanced with, or 0 if none is.
    pub buffer_files: u64,
}

impl Library {
    /// Whether both hold the very same things.
    pub fn is_same(&self, other: &Self) -> bool {
        fn is_same<K: Eq + std::hash::Hash, V>(a: &HashMap<K, Arc<V>>, b: &HashMap<K, Arc<V>>) -> bool {
            a.len() == b.len() && a.iter().all(|(key, own)| b.get(key).is_some_and(|theirs| Arc::ptr_eq(own, theirs)))
        }
        (self.builtins.id, self.buffer_files) == (other.builtins.id, other.buffer_files)
            && self.audio.as_ref().map(Arc::as_ptr) == other.audio.as_ref().map(Arc::as_ptr)
            && is_same(&self.images, &other.images)
            && is_same(&self.programs, &other.programs)
    }

    /// Whether a shader may change the picture with time alone.
    pub fn reads_time(&self) -> bool {
        self.builtins.reads_time() || self.audio.is_some() || self.programs.values().any(|program| program.reads_time())
    }
}
