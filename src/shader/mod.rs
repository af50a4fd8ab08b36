//! Users' WGSL, assembled with the built-in shaders and validated by naga. Never touches wgpu.

use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::format::{Table, Texture, Uniform};
use crate::source::Sources;

/// The built-in shaders, with the replacements that lie beside or above a scene.
#[derive(Debug, Default)]
pub struct Builtins {
    /// A hash of their text.
    pub id: u64,
    /// The files that stand in for compiled-in ones.
    pub replacements: Vec<PathBuf>,
}

impl Builtins {
    /// Asks `sources` for every place where a replacement could be, so that new ones are noticed.
    pub fn load(_sources: &mut Sources, _scene: &Path) -> Result<Self, Vec<Diagnostic>> {
        Ok(Self::default())
    }
}

/// What a user's shader is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Material,
    Sky,
    Pass,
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
        let floats = |uniform: &Uniform| match uniform {
            Uniform::Number(_) => 1,
            Uniform::Vector(numbers) => numbers.len(),
            Uniform::Color(_) => 4,
        };
        Self {
            role,
            path: path.into(),
            uniforms: uniforms.iter().map(|(name, uniform)| (name.clone(), floats(uniform))).collect(),
            textures: textures.keys().cloned().collect(),
        }
    }
}

/// A user's shader that naga has accepted.
#[derive(Debug)]
pub struct Program {
    /// What it was built for. After a bad save, this can differ from what the scene now declares.
    pub key: ProgramKey,
}

impl Program {
    /// A problem with no place is pointed by the caller at the text that named the file.
    pub fn load(_sources: &mut Sources, _builtins: &Builtins, key: &ProgramKey) -> Result<Self, Vec<Diagnostic>> {
        Ok(Self { key: key.clone() })
    }
}
