//! Which texture slot each of a `Pbr` material's maps is in, and the WGSL that reads each slot once.

use std::fmt::Write;

use crate::format::Pbr;

const BITS_PER_MAP: usize = 5;

/// For each of `Pbr::MAPS`: 1 more than its slot, or 0 if it has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MapSlots(u128);

impl MapSlots {
    /// Every map in one slot, for validation.
    pub(super) fn sample() -> Self {
        (0..Pbr::MAPS.len()).fold(Self::default(), |slots, map| slots.with(map, 1))
    }

    pub fn with(self, map: usize, slot: usize) -> Self {
        Self(self.0 | (slot as u128 + 1) << (BITS_PER_MAP * map))
    }

    fn slot(self, map: usize) -> Option<usize> {
        ((self.0 >> (BITS_PER_MAP * map)) as usize % (1 << BITS_PER_MAP)).checked_sub(1)
    }

    /// Declares `Maps`, `read_maps` and a `FIELD_slot` for each map. If `has_base`, slot 0 is the material's `texture`.
    pub fn declare(self, has_base: bool) -> String {
        let (mut text, mut fields, mut reads, mut texels) = <(String, String, String, String)>::default();
        for (map, (field, _)) in Pbr::MAPS.iter().enumerate() {
            write!(fields, "{field}: vec4f, ").unwrap();
            let Some(slot) = self.slot(map) else {
                texels += "vec4f(1.0), ";
                continue;
            };
            write!(texels, "texel_{slot}, ").unwrap();
            writeln!(text, "const {field}_slot = {slot};").unwrap();
            if (0..map).any(|earlier| self.slot(earlier) == Some(slot)) {
                continue;
            }
            let mut name = "base_map".to_owned();
            if slot > 0 || !has_base {
                name = format!("map_{slot}");
                writeln!(text, "@group(1) @binding({}) var {name}: texture_2d<f32>;", 2 + 2 * slot).unwrap();
                writeln!(text, "@group(1) @binding({}) var {name}_sampler: sampler;", 3 + 2 * slot).unwrap();
            }
            writeln!(reads, "let texel_{slot} = textureSample({name}, {name}_sampler, mapped_uv({slot}, uvs));")
                .unwrap();
        }
        format!(
            "{text}struct Maps {{ {fields}}}\nfn read_maps(uvs: vec4f) -> Maps {{\n{reads}return Maps({texels});\n}}\n"
        )
    }
}
