//! Users' WGSL, assembled with the built-in shaders and validated by naga. Never touches wgpu.

mod assemble;
mod buffer;
mod builtins;
mod declarations;
mod explain;
mod expression;
mod features;
mod loops;
mod maps;
mod program;
mod size;
mod stand_ins;
mod syntax;
mod tokens;

use std::path::PathBuf;

pub use assemble::Assembly;
pub use builtins::{Builtins, FOLDER as BUILTINS_FOLDER, Root};
pub use features::Features;
pub use maps::MapSlots;
pub use program::{MAX_SOURCE_BYTES, Program};

use crate::format::{Table, Texture, Uniform};

/// What a user's shader is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Material,
    Sky,
    Pass,
    Buffer,
}

/// A user's shader file with the names and types that the scene declares for it. Changing a
/// uniform's value leaves the key as it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProgramKey {
    pub role: Role,
    pub path: PathBuf,
    /// Each uniform's name and its number of floats.
    pub uniforms: Vec<(String, usize)>,
    pub textures: Vec<String>,
}

impl ProgramKey {
    pub fn new(role: Role, path: &str, uniforms: &Table<Uniform>, textures: &Table<Texture>) -> Self {
        Self {
            role,
            path: path.into(),
            uniforms: uniforms.iter().map(|(name, uniform)| (name.clone(), uniform.float_count())).collect(),
            textures: textures.keys().cloned().collect(),
        }
    }
}
