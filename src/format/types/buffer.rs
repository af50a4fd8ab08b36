//! Textures that remember: a shader advances them with each tick, or a script writes them.

use glam::UVec2;

use crate::diagnostic::Diagnostic;
use crate::format::{Count, Sampling, Table, Texture, Uniform, Wrap, record};

const MAX_BUFFERS: usize = 32;
/// All of a scene's cells then take 256 MiB.
const MAX_CELLS: u64 = 1 << 24;
const MAX_CELL_STEPS: u64 = 1 << 28;
/// Starts the `file` of a texture that has been found to name a buffer.
const KEY_PREFIX: &str = "buffer:";

record! {
    /// A grid of cells of four 32-bit floats, which lasts from tick to tick. Its name can stand wherever a texture's does.
    Buffer {
        /// The `.wgsl` file, which defines `start`, `advance` or both. Left out, it holds what scripts write to it.
        path: Option<String> = None,
        /// How many cells it has across and down.
        size: [Count<1, 4096>; 2] = [Count(256); 2],
        /// How many times `advance` runs in each tick. 0 holds it still.
        steps: Count<0, 1000> = Count(1),
        /// Values that the shader reads as `material.NAME`.
        uniforms: Table<Uniform> = Table::default(),
        /// Other buffers and pictures that the shader reads by name.
        textures: Table<Texture> = Table::default(),
        /// What lies beyond its edges.
        wrap: Wrap = Wrap::Repeat,
        /// Whether a picture between two ticks blends their cells, for smooth slow motion and motion blur.
        blend: bool = false,
    }
}

impl Buffer {
    pub fn size(&self) -> UVec2 {
        self.size.map(|side| side.0).into()
    }

    pub fn cell_count(&self) -> u64 {
        self.size().element_product().into()
    }

    /// The texture that stands for it under its name.
    pub fn texture(&self, name: &str) -> Texture {
        Texture(Box::new(Sampling { file: format!("{KEY_PREFIX}{name}"), wrap: self.wrap, ..Sampling::default() }))
    }
}

/// The buffer that a resolved texture's `file` stands for, if it is no picture.
pub fn buffer_named(file: &str) -> Option<&str> {
    file.strip_prefix(KEY_PREFIX)
}

impl Table<Buffer> {
    /// Whether any of these buffers, once resolved, reads the one of this name.
    pub fn is_read(&self, name: &str) -> bool {
        self.values().flat_map(|buffer| buffer.textures.values()).any(|it| buffer_named(&it.0.file) == Some(name))
    }

    /// The error comes with the name of the buffer that passes a limit, and the field to lower.
    pub fn check_limits(&self) -> Result<(), (&str, &'static str, Diagnostic)> {
        let (mut cells, mut cell_steps) = (0, 0);
        for (index, (name, buffer)) in self.iter().enumerate() {
            cells += buffer.cell_count();
            cell_steps += buffer.cell_count() * u64::from(buffer.steps.0) * u64::from(buffer.path.is_some());
            let (field, message, hint) = if index == MAX_BUFFERS {
                (
                    "path",
                    format!("a scene can have at most {MAX_BUFFERS} buffers"),
                    "each cell has room for four numbers",
                )
            } else if cells > MAX_CELLS {
                let message = format!("with `{name}`, the buffers have {cells} cells, and the limit is {MAX_CELLS}");
                ("size", message, "lower a `size`: the limit is one buffer of 4096 by 4096")
            } else if cell_steps > MAX_CELL_STEPS {
                let message =
                    format!("with `{name}`, a tick advances {cell_steps} cells, and the limit is {MAX_CELL_STEPS}");
                ("steps", message, "lower `steps` or `size`: each step counts every cell")
            } else {
                continue;
            };
            return Err((name, field, Diagnostic::error(message).hint(hint)));
        }
        Ok(())
    }
}
