//! What a rewritten mesh has in common with the one before it, so that only the rest is sent to the device.

use super::{Geometry, Mesh};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inheritance {
    /// The `id` of the earlier geometry. Both have one level of detail.
    pub from: u64,
    /// Which of `Mesh::streams` are unchanged.
    pub streams: [bool; 6],
    pub indices: bool,
}

impl Inheritance {
    pub(super) fn of(mesh: &Mesh, earlier: &Geometry) -> Self {
        let (own, theirs) = (mesh.streams(), earlier.mesh(0).streams());
        Self {
            from: earlier.id,
            streams: std::array::from_fn(|stream| own[stream] == theirs[stream]),
            indices: mesh.indices == earlier.mesh(0).indices,
        }
    }
}
