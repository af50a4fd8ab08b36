//! Where nodes are: their transforms, and the matrices that follow from them.

pub mod local_matrices;
pub mod matrices;
pub mod movers;
pub mod nesting;
pub mod origin;
pub mod overlay;
pub mod transform;
