//! One builder for each family of shapes.

pub mod bevel;
pub mod cuboid;
pub mod extrusion;
pub mod flat;
mod inset;
pub mod lathe;
pub mod polyhedron;
pub mod region;
pub mod round;
pub mod stroke;
pub mod terrain;
pub mod tube;
pub mod written;
