//! A `Picture`: a rectangle with its file's proportions, and a material that shows the file.

use std::sync::Arc;

use glam::Vec3;

use crate::diagnostic::Diagnostic;
use crate::format::{Material, Picture, Shape, Texture, Unlit, Wrap, buffer_named};
use crate::geometry::{Fonts, Geometry};
use crate::plan::planner::{Locate, Planner};
use crate::plan::{Catalog, Drawing, Paint};

/// `texture` is resolved, and `proportions` is its width over its height.
fn drawing(picture: &Picture, mut texture: Texture, proportions: f64) -> Drawing {
    if texture.0.wrap == Wrap::Repeat && texture.0.tiling.vec2() == glam::Vec2::ONE {
        // Otherwise each edge would take on some of the colour of the opposite one.
        texture.0.wrap = Wrap::Clamp;
    }
    let rectangle = Shape::Rectangle(picture.as_rectangle(proportions));
    let geometry =
        Geometry::from_shape(&rectangle, &mut |_| Ok(Fonts::built_in())).expect("any rectangle can be built");
    let mut drawing = Drawing::planned(Some(Arc::new(Shape::Picture(picture.clone()))), Arc::new(geometry), Vec3::ONE);
    drawing.fallback =
        Some(Paint::own(Arc::new(Material::Unlit(Unlit { texture: Some(texture), ..Unlit::default() }))));
    drawing
}

impl Planner<'_> {
    /// `at` gives its `file`.
    pub(in crate::plan) fn picture(&mut self, picture: &Picture, at: Locate) -> Arc<Drawing> {
        // A script may change a picture to any of the named textures.
        if self.cache.proportions.is_empty() && self.files.is_some() {
            let definitions = self.definitions;
            for (texture, origin) in definitions.textures.values() {
                self.proportions(&definitions.resolve(&origin.source.path, &texture.0.file).to_string_lossy());
            }
        }
        let mut texture = Texture::from_file(&picture.file);
        self.texture(&mut texture, at);
        let proportions = self.proportions(&texture.0.file);
        Arc::new(drawing(picture, texture, proportions))
    }

    /// A file that cannot be read is square. Loading it as a texture says what is wrong.
    fn proportions(&mut self, key: &str) -> f64 {
        if let Some(buffer) = buffer_named(key).and_then(|name| self.definitions.scene.scene.buffers.get(name)) {
            self.cache.proportions.insert(key.to_owned(), f64::from(buffer.size().x) / f64::from(buffer.size().y));
        } else if let Some(files) = self.files.as_mut().filter(|_| !key.is_empty()) {
            self.cache.proportions.entry(key.to_owned()).or_insert_with(|| files.proportions(key).unwrap_or(1.0));
        }
        self.cache.proportions.get(key).copied().unwrap_or(1.0)
    }
}

impl Catalog {
    /// The drawing of a picture that a script has written in place of `earlier`.
    pub(super) fn picture(&self, picture: &Picture, earlier: Option<&Drawing>) -> Result<Drawing, Diagnostic> {
        let kept = earlier.and_then(|earlier| match (earlier.shape.as_deref()?, earlier.fallback.as_ref()?) {
            (Shape::Picture(old), Paint::Own { material, .. }) if old.file == picture.file => material.texture(),
            _ => None,
        });
        let mut texture = kept.cloned().unwrap_or_else(|| Texture::from_file(&picture.file));
        if kept.is_none() {
            self.resolve_texture(&mut texture)?;
        }
        let measured = self.cache().0.proportions.get(&texture.0.file).copied();
        let proportions = measured.or(kept.map(|_| 1.0)).ok_or_else(|| {
            Diagnostic::error(format!("a script cannot measure the picture `{}`", picture.file))
                .hint("give a node or a prefab in the scene a `Picture` of it")
        })?;
        Ok(drawing(picture, texture, proportions))
    }
}
