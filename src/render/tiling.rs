//! How a picture is cut into tiles, where it is too large for one texture or for the device's memory.

use glam::UVec2;

use super::refining::lens::WIDEST_BLUR;
use super::visibility::glass;
use super::{Failure, ViewMode};
use crate::diagnostic::Diagnostic;
use crate::shader::{Program, Role};
use crate::world::Frame;

/// Below this, tiles take little memory beside all else that a scene needs.
const LEAST_SIDE: u32 = 128;
/// Tiles start at multiples of this, so that their blocks of pixels are those of the whole picture.
const ALIGNMENT: u32 = 4;
/// How far dithering looks for a gradient. Mirrors screen.wgsl.
const DITHER_REACH: u32 = 12;

#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    pub side: u32,
    /// Drawn around each tile, for effects that read nearby pixels.
    pub margin: u32,
    pub effects: Effects,
    /// Whether low memory has narrowed the margin for a pass that may read any pixel, so the tiling must be tested.
    pub needs_trial: bool,
}

impl Tiling {
    pub fn whole(size: UVec2) -> Self {
        Self { side: size.max_element(), margin: 0, effects: Effects::InEachTile, needs_trial: false }
    }

    /// A picture of the same shape that fits in one tile.
    pub fn smaller(self, size: UVec2) -> UVec2 {
        (size.as_u64vec2() * u64::from(self.side) / u64::from(size.max_element())).as_uvec2().max(UVec2::ONE)
    }

    /// This tiling scaled down to the `smaller` picture. Draw that picture whole first, as the tiles reuse its glow.
    pub fn in_smaller(self, size: UVec2) -> Self {
        let [side, margin] = [self.side, self.margin].map(|length| {
            (u64::from(length) * u64::from(self.side) / u64::from(size.max_element())) as u32 / ALIGNMENT * ALIGNMENT
        });
        Self { side: side.max(ALIGNMENT), margin, ..Self::whole(size) }
    }
}

/// Where bloom and the user's passes run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effects {
    InEachTile,
    /// On the whole picture, whose light is drawn in tiles first. This is exact however far they reach, and still spares
    /// most of the memory, which goes on antialiasing.
    OnJoinedLight,
    /// In each tile, with the glow of a smaller drawing of the whole.
    GlowFromSmaller,
}

/// The limits on tiling that have been learnt from running out of video memory.
#[derive(Clone, Copy, Default)]
pub struct TilingLimits {
    longest_side: Option<u32>,
    cannot_join: bool,
}

impl TilingLimits {
    pub fn tiling(self, frame: &Frame, size: UVec2, mode: ViewMode, max_texture_side: u32) -> Tiling {
        let (settings, longest_side) = (&frame.settings, self.longest_side.unwrap_or(u32::MAX));
        if size.max_element() <= max_texture_side.min(longest_side) {
            return Tiling::whole(size);
        }
        let is_shaded = mode == ViewMode::Shaded;
        let glows = is_shaded && settings.bloom.as_ref().is_some_and(|bloom| bloom.strength.0 > 0.0);
        let pass_reads_around = is_shaded && pass_that_reads_around(frame).is_some();
        let can_join = size.max_element() <= max_texture_side && !self.cannot_join;
        let effects = match () {
            () if can_join && (glows || pass_reads_around) => Effects::OnJoinedLight,
            () if glows => Effects::GlowFromSmaller,
            () => Effects::InEachTile,
        };
        let stand_in = settings.sky.as_ref().filter(|sky| sky.casts_shadows()).map(|_| Default::default());
        // As in occlusion.wgsl, with a few pixels for its blur.
        let occlusion_reach = settings.ambient_occlusion.clone().or(stand_in).map_or(0, |occlusion| {
            let share = if occlusion.radius.is_some() { 0.25 } else { 0.06 };
            (share * size.y as f32) as u32 + 12
        });
        let (side, is_cut_off) = (longest_side.min(max_texture_side / 2), pass_reads_around && !can_join);
        let lens_reach = if frame.view.lens.aperture > 0.0 { (WIDEST_BLUR * size.y as f32) as u32 + 1 } else { 0 };
        let reach = occlusion_reach
            + lens_reach
            + glass::tile_margin(frame, size)
            + DITHER_REACH
            + if is_cut_off { side / 2 } else { 0 };
        let margin = reach.next_multiple_of(ALIGNMENT).min(max_texture_side / 4);
        Tiling { side, margin, effects, needs_trial: is_cut_off && self.longest_side.is_some() }
    }

    /// Goes on to the next way to draw a picture, after one has run out of memory.
    pub fn lower(&mut self, failed: Tiling, size: UVec2) -> Result<(), Diagnostic> {
        let half = |side: u32| side.div_ceil(2).next_multiple_of(ALIGNMENT);
        if half(failed.side) >= LEAST_SIDE {
            self.longest_side = Some(half(failed.side));
        } else if failed.effects == Effects::OnJoinedLight {
            *self = Self { longest_side: Some(half(size.max_element())), cannot_join: true };
        } else {
            let hint = "small tiles do not fit either: try a smaller picture, fewer lights with shadows, or smaller textures or models";
            return Err(self.give_up().hint(hint));
        }
        Ok(())
    }

    /// The error for a tiling that failed its test. It points at the pass that reads distant pixels.
    pub fn blame_pass(&mut self, frame: &Frame) -> Diagnostic {
        let problem = self.give_up().hint("this pass reads pixels too far apart for tiles: try a smaller picture");
        pass_that_reads_around(frame).into_iter().fold(problem, |problem, pass| pass.point(problem))
    }

    /// Resets the limits, since a save may make the scene lighter, and returns the out-of-memory error.
    fn give_up(&mut self) -> Diagnostic {
        *self = Self::default();
        Failure::OutOfMemory.into()
    }

    /// Says so if lack of memory has changed the picture.
    pub fn warning(self, tiling: Tiling) -> Option<Diagnostic> {
        let warning = Diagnostic::warning("for lack of video memory, the bloom is taken from a smaller drawing");
        let warning =
            warning.hint("the glow of thin bright things may differ by a few levels; a smaller picture is exact");
        (self.longest_side.is_some() && tiling.effects == Effects::GlowFromSmaller).then_some(warning)
    }
}

fn pass_that_reads_around(frame: &Frame) -> Option<&Program> {
    let programs = frame.library.programs.values().filter(|_| !frame.settings.passes.is_empty());
    let passes = programs.filter(|program| program.key.role == Role::Pass && program.reads_other_pixels());
    passes.min_by_key(|program| &program.key.path).map(|program| &**program)
}
