//! Reading accessors of any component type, strided, normalised or sparse.

use gltf::json::Index;
use gltf::json::accessor::{Accessor, ComponentType, sparse};
use gltf::json::validation::USize64;

use super::Importer;
use super::document::known;
use crate::asset::model::damaged;
use crate::diagnostic::Diagnostic;

/// What a component can be read as.
pub(super) trait Component: bytemuck::Pod {
    fn from_integer(value: i64, normalizing_divisor: Option<f32>) -> Self;
    fn from_float(value: f32) -> Self;
}

impl Component for f32 {
    fn from_integer(value: i64, normalizing_divisor: Option<f32>) -> Self {
        normalizing_divisor.map_or(value as f32, |divisor| (value as f32 / divisor).max(-1.0))
    }

    fn from_float(value: f32) -> Self {
        value
    }
}

impl Component for u32 {
    fn from_integer(value: i64, _: Option<f32>) -> Self {
        value as u32
    }

    fn from_float(value: f32) -> Self {
        value as u32
    }
}

/// How an accessor's elements are stored.
#[derive(Clone, Copy)]
struct Layout {
    component: ComponentType,
    /// Components to an element.
    width: usize,
    is_normalized: bool,
}

impl Layout {
    /// `None` if the elements do not fit `bytes`.
    fn decode<T: Component>(self, bytes: &[u8], stride: Option<usize>, count: usize) -> Option<Vec<T>> {
        let size = self.component.size() * self.width;
        let stride = stride.unwrap_or(size);
        let length = count.checked_sub(1).map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(size))?;
        let elements = bytes.get(..length).filter(|_| stride >= size)?.chunks(stride).map(|element| &element[..size]);

        let mut values = Vec::with_capacity(count * self.width);
        macro_rules! extend {
            ($type:ty, $convert:expr) => {
                for element in elements {
                    values.extend(element.as_chunks().0.iter().map(|&bytes| $convert(<$type>::from_le_bytes(bytes))));
                }
            };
            ($type:ty) => {{
                let divisor = self.is_normalized.then_some(<$type>::MAX as f32);
                extend!($type, |value: $type| T::from_integer(value.into(), divisor))
            }};
        }
        match self.component {
            ComponentType::I8 => extend!(i8),
            ComponentType::U8 => extend!(u8),
            ComponentType::I16 => extend!(i16),
            ComponentType::U16 => extend!(u16),
            ComponentType::U32 => extend!(u32),
            ComponentType::F32 => extend!(f32, T::from_float),
        }
        Some(values)
    }
}

impl Importer<'_, '_> {
    /// An accessor's elements as vectors or matrices of `f32`, which must be of its width.
    pub(super) fn vectors<V: bytemuck::Pod>(&mut self, index: Index<Accessor>) -> Result<Vec<V>, Diagnostic> {
        let numbers = self.components::<f32>(index, size_of::<V>() / size_of::<f32>())?;
        Ok(bytemuck::try_cast_vec(numbers).unwrap_or_else(|(_, numbers)| bytemuck::pod_collect_to_vec(&numbers)))
    }

    /// How many components an accessor's elements have.
    pub(super) fn width(&self, index: Index<Accessor>) -> Result<usize, Diagnostic> {
        Ok(known(self.document.get(index)?.type_, "an accessor's type")?.multiplicity())
    }

    /// All components of an accessor, whose elements must have `width` of them.
    pub(super) fn components<T: Component>(
        &mut self,
        index: Index<Accessor>,
        width: usize,
    ) -> Result<Vec<T>, Diagnostic> {
        if self.width(index)? != width {
            return Err(damaged(format_args!("accessor {index} is of the wrong type for its use")));
        }
        let accessor = self.document.get(index)?;
        let count = size(accessor.count);
        self.loader.budget.spend::<T>(count.saturating_mul(width))?;
        let component = known(accessor.component_type, "an accessor's component type")?.0;
        let layout = Layout { component, width, is_normalized: accessor.normalized };

        let outside = || damaged(format_args!("accessor {index} reaches past the end of its data"));
        let mut values = match accessor.buffer_view {
            Some(view) => {
                let (bytes, stride) = self.document.view(view)?;
                let bytes = bytes.get(size(accessor.byte_offset.unwrap_or_default())..);
                bytes.and_then(|bytes| layout.decode(bytes, stride, count)).ok_or_else(outside)?
            }
            None => vec![T::zeroed(); count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            self.apply_sparse(sparse, layout, &mut values)?.ok_or_else(outside)?;
        }
        Ok(values)
    }

    /// `None` if something is out of range.
    fn apply_sparse<T: Component>(
        &self,
        sparse: &sparse::Sparse,
        layout: Layout,
        values: &mut [T],
    ) -> Result<Option<()>, Diagnostic> {
        let component = known(sparse.indices.component_type, "a sparse accessor's index type")?.0;
        let index_layout = Layout { component, width: 1, is_normalized: false };
        let (index_bytes, _) = self.document.view(sparse.indices.buffer_view)?;
        let (value_bytes, _) = self.document.view(sparse.values.buffer_view)?;
        let mut apply = || {
            let count = Some(size(sparse.count)).filter(|&count| count <= values.len())?;
            let indices: Vec<u32> =
                index_layout.decode(index_bytes.get(size(sparse.indices.byte_offset)..)?, None, count)?;
            let replacements: Vec<T> =
                layout.decode(value_bytes.get(size(sparse.values.byte_offset)..)?, None, count)?;
            for (index, replacement) in indices.into_iter().zip(replacements.chunks(layout.width)) {
                values.chunks_mut(layout.width).nth(index as usize)?.copy_from_slice(replacement);
            }
            Some(())
        };
        Ok(apply())
    }
}

fn size(written: USize64) -> usize {
    written.0.try_into().unwrap_or(usize::MAX)
}
