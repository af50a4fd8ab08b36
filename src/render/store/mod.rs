//! What is kept on the device from one frame to the next.

mod blocks;
pub mod buffers;
pub mod cache;
pub mod canvas;
pub mod clouds;
pub mod frame_uniform;
pub mod half_floats;
pub mod joints;
pub mod materials;
pub mod meshes;
pub mod resources;
pub mod targets;
pub mod textures;
