//! Glass, which is drawn in rounds from back to front. Each round shows a copy of all that was drawn before it.
//!
//! Pieces share a round unless they overlap in the picture, so most scenes need only one.

use glam::{UVec2, Vec2, Vec3, vec2};
use wgpu::{CommandEncoder, Face, RenderPass, TextureView};

use super::culling::level_for;
use super::inventory::{Inventory, Run};
use super::ordered::{Entry, send};
use super::painter::{Instances, Kind, Painter};
use super::viewpoint::Viewpoint;
use crate::format::Material;
use crate::geometry::{Bounds, Placement};
use crate::render::passes::behind::{Area, Behind, blur_levels, blur_reach};
use crate::render::region::Region;
use crate::render::store::canvas::Canvas;
use crate::render::store::resources::Resources;
use crate::render::store::targets::{Attachments, DEPTH_FORMAT, Target};
use crate::shader::{Features as F, ProgramKey, Role};
use crate::source::hash;
use crate::world::{Batch, Frame, affine};

/// Pieces that lie behind this many others, less one, do not show each other.
const MAX_ROUNDS: usize = 4;
/// Overlaps are found on a grid of this many cells along each side of the picture.
const CELLS: usize = 128;

#[derive(Default)]
struct Round {
    instances: Instances,
    /// What its pieces read of the picture.
    area: Area,
}

#[derive(Default)]
pub struct Glass {
    /// The nearest first.
    rounds: Vec<Round>,
    /// For each batch, whether it may lie in front of thick glass. Empty if none may.
    pub fronts: Vec<bool>,
}

/// Where one piece lies in the picture, and what it shows.
struct Footprint {
    /// From (0, 0) at the picture's top left corner to (1, 1).
    corners: [Vec2; 2],
    /// How many pixels aside refraction can look.
    shift: f32,
    levels: u32,
}

impl Footprint {
    fn new(frame: &Frame, batch: &Batch, instance: usize, camera: &Viewpoint) -> Self {
        let height = 2.0 * camera.half_size.y / camera.pixel_size;
        let Material::Pbr(pbr) = &*batch.material else {
            // A shader may move its vertices, and make its glass as thick and as rough as it likes.
            return Self {
                corners: [Vec2::ZERO, Vec2::ONE],
                shift: f32::INFINITY,
                levels: blur_levels(1.0, 1.5, height),
            };
        };
        let matrix = affine(&frame.world_from_mesh(batch.slots[instance]));
        let (bounds, world_from_box) = match &batch.skin {
            Some(skin) => (skin.poses[instance].bounds, glam::Affine3A::IDENTITY),
            None => (batch.geometry.bounds, matrix),
        };
        let seen = Bounds::around((0..8).map(|corner| {
            let picks = glam::BVec3::new(corner & 1 == 0, corner & 2 == 0, corner & 4 == 0);
            let point =
                camera.in_view_space(world_from_box.transform_point3(Vec3::select(picks, bounds.min, bounds.max)));
            let spread = if camera.orthographic { 1.0 } else { point.z };
            ((point.truncate() / spread - camera.center) / camera.half_size * vec2(0.5, -0.5) + 0.5).extend(point.z)
        }));
        let is_ahead = camera.orthographic || seen.min.z > 0.0;
        let corners = if is_ahead { [seen.min.truncate(), seen.max.truncate()] } else { [Vec2::ZERO, Vec2::ONE] };

        // The view goes on beyond a solid for as far again.
        let own = pbr.thickness.map_or_else(|| 2.0 * batch.geometry.thickness().max_element(), |given| given.f32());
        let scale = match batch.skin {
            Some(_) => 2.0 * bounds.half_size().length() / batch.geometry.bounds.half_size().length(),
            None => matrix.x_axis.length().max(matrix.y_axis.length()).max(matrix.z_axis.length()),
        };
        let thickness = own * scale;
        // A ray is moved aside by less than the thickness, which looks longer towards the picture's corners.
        let slant = if camera.orthographic { 1.0 } else { camera.half_size.extend(1.0).length() };
        let shift = if thickness > 0.0 { 1.1 * slant * thickness / camera.pixel_size_at(seen.min.z) } else { 0.0 };
        Self { corners, shift, levels: blur_levels(pbr.roughness.f32(), pbr.ior.f32(), height) }
    }

    /// How many pixels outside itself it reads.
    fn reach(&self) -> f32 {
        self.shift + blur_reach(self.levels)
    }

    fn is_in_view(&self) -> bool {
        self.corners[0].cmple(Vec2::ONE).all() && self.corners[1].cmpge(Vec2::ZERO).all()
    }
}

/// How many pixels beyond its own a tile must have, for the glass in it to look as it does in the whole picture.
pub fn tile_margin(frame: &Frame, picture: UVec2) -> u32 {
    let camera = Viewpoint::camera(&frame.view, picture, Bounds::EMPTY);
    let is_glass = |batch: &&Batch| match &*batch.material {
        Material::Pbr(pbr) => pbr.transmission.0 > 0.0,
        Material::Shader(shader) => {
            let key = ProgramKey::new(Role::Material, &shader.path, &shader.uniforms, &shader.textures);
            frame.library.programs.get(&key).is_some_and(|program| program.features.intersects(F::TRANSMISSION))
        }
        _ => false,
    };
    let pieces =
        frame.batches.iter().filter(is_glass).flat_map(|batch| (0..batch.slots.len()).map(move |at| (batch, at)));
    let footprints = pieces.map(|(batch, at)| Footprint::new(frame, batch, at, &camera)).filter(Footprint::is_in_view);
    footprints.fold(0.0, |most, piece| piece.reach().max(most)).min(picture.max_element() as f32).ceil() as u32
}

impl Glass {
    pub fn is_seen(&self) -> bool {
        !self.rounds.is_empty()
    }

    /// Sorts for the whole picture, so that all its tiles agree.
    pub fn update(&mut self, resources: &mut Resources, frame: &Frame, inventory: &Inventory, camera: &Viewpoint) {
        let pieces = nearest_first(frame, inventory, camera);
        let mut rounds: Vec<(Vec<Entry>, Area)> = Vec::new();
        // For each cell, how many rounds have glass in front of it.
        let mut depths = vec![0_u8; if pieces.is_empty() { 0 } else { CELLS * CELLS }];
        let picture = 2.0 * camera.half_size / camera.pixel_size;
        // The part of the picture that has thick glass, and how far that reaches.
        let mut bending = Bounds::EMPTY;
        for entry in pieces {
            let footprint =
                Footprint::new(frame, &frame.batches[entry.run.batch], entry.run.first() + entry.index, camera);
            if !footprint.is_in_view() {
                continue;
            }
            if footprint.shift > 1.0 {
                let (item, [min, max]) = (entry.run.items[entry.index], footprint.corners);
                let farthest = camera.in_view_space(item.center).z + item.radius;
                bending = bending.union(Bounds { min: min.extend(farthest), max: max.extend(farthest) });
            }
            let [from, to] =
                footprint.corners.map(|corner| (corner * CELLS as f32).as_usizevec2().min([CELLS - 1; 2].into()));
            let rows = || (from.y..=to.y).map(|row| row * CELLS + from.x..=row * CELLS + to.x);
            let in_front = rows().filter_map(|row| depths[row].iter().copied().max()).max().unwrap_or(0);
            let round = usize::from(in_front).min(MAX_ROUNDS - 1);
            rows().for_each(|row| depths[row].fill(round as u8 + 1));
            rounds.resize_with(rounds.len().max(round + 1), Default::default);
            let ([from, to], reach) = (footprint.corners.map(|corner| corner * picture), footprint.reach());
            rounds[round].0.push(entry);
            rounds[round].1.add(from - reach, to + reach, footprint.levels);
        }
        self.fronts = fronts(inventory, camera, bending);
        self.rounds.resize_with(rounds.len(), Round::default);
        for (round, (mut entries, area)) in self.rounds.iter_mut().zip(rounds) {
            // Depth orders them within a round, so those of one batch can be drawn together.
            entries.sort_by_key(|entry| (entry.kind.see_through, entry.run.batch, entry.kind.level));
            send(&mut round.instances, resources, frame, &entries);
            round.area = area;
        }
    }

    /// Faded surfaces count too, since they also show what has been drawn behind them.
    pub fn nearest_depths(
        &self,
        resources: &mut Resources,
        encoder: &mut CommandEncoder,
        painter: Painter,
        (size, faded): (UVec2, &Instances),
    ) -> TextureView {
        let depths = resources.targets.get(Target::new("glass depth", size, DEPTH_FORMAT));
        let mut pass = Attachments::depth(&depths).begin(encoder, "glass depth");
        self.rounds.iter().for_each(|round| painter.depth_only().paint(resources, &mut pass, &round.instances));
        painter.depth_only().paint(resources, &mut pass, faded);
        depths
    }

    /// As `paint`, but more passes follow, and all stays in `so_far`.
    pub fn paint_early(
        &self,
        resources: &mut Resources,
        encoder: &mut CommandEncoder,
        painter: Painter,
        target: (&Canvas, &TextureView),
        region: Region,
    ) {
        let behind = self.behind(resources, painter, region);
        paint_rounds(&self.rounds, resources, encoder, painter, target, &behind);
    }

    fn behind<'a>(&self, resources: &mut Resources, painter: Painter<'a>, region: Region) -> Behind<'a> {
        let levels = self.rounds.iter().map(|round| round.area.levels).max().unwrap_or(0);
        Behind::new(resources, region, levels, painter.view, painter.features)
    }

    /// Draws the glass over `so_far`, which an earlier pass of `canvas` has drawn. The last pass, which is returned,
    /// ends up in the canvas's picture.
    pub fn paint<'e>(
        &self,
        resources: &mut Resources,
        encoder: &'e mut CommandEncoder,
        painter: Painter,
        (canvas, so_far): (&Canvas, &TextureView),
        region: Region,
    ) -> RenderPass<'e> {
        let behind = self.behind(resources, painter, region);
        paint_rounds(&self.rounds[1..], resources, encoder, painter, (canvas, so_far), &behind);
        let painter = Painter { seen: Some(&behind.texture), ..painter };
        canvas.settle(encoder, so_far);
        behind.copy(resources, encoder, so_far, self.rounds[0].area);
        let mut pass = canvas.attachments(&canvas.picture, None).begin(encoder, "glass");
        if canvas.samples.is_none() && *so_far != canvas.picture {
            behind.restore(resources, &mut pass, so_far, painter.output);
        }
        painter.paint(resources, &mut pass, &self.rounds[0].instances);
        pass
    }
}

fn paint_rounds(
    rounds: &[Round],
    resources: &mut Resources,
    encoder: &mut CommandEncoder,
    painter: Painter,
    (canvas, so_far): (&Canvas, &TextureView),
    behind: &Behind,
) {
    for round in rounds.iter().rev() {
        canvas.settle(encoder, so_far);
        behind.copy(resources, encoder, so_far, round.area);
        let mut pass = Attachments { is_continued: true, ..canvas.attachments(so_far, None) }.begin(encoder, "glass");
        Painter { seen: Some(&behind.texture), ..painter }.paint(resources, &mut pass, &round.instances);
    }
}

/// As `Glass::fronts`. `glass` has a part of the picture in x and y, and distances ahead in z.
fn fronts(inventory: &Inventory, camera: &Viewpoint, glass: Bounds) -> Vec<bool> {
    let is_in_front = |run: &&Run| {
        let nearest = camera.in_view_space(run.bounds.center()).z - camera.axis(2).abs().dot(run.bounds.half_size());
        let overlaps = |own: Bounds| own.min.max(glass.min).truncate().cmplt(own.max.min(glass.max).truncate()).all();
        let is_opaque = !run.traits.glass && run.traits.see_through != Some(true);
        is_opaque
            && !matches!(run.traits.placement, Placement::Points { .. })
            && nearest < glass.max.z
            && (!run.traits.bounded || camera.outline(run.bounds, glam::Affine3A::IDENTITY).is_some_and(overlaps))
    };
    let mut fronts = Vec::new();
    for run in inventory.runs.iter().take_while(|_| !glass.is_empty()).filter(is_in_front) {
        fronts.resize(inventory.looks.len(), false);
        fronts[run.batch] = true;
    }
    fronts
}

/// The sides of each piece that may be in view. A two-sided one has its back apart, so that its front can show it.
fn nearest_first<'a>(frame: &Frame, inventory: &'a Inventory, camera: &Viewpoint) -> Vec<Entry<'a>> {
    let (sees, mut pieces) = (camera.frustum(), Vec::new());
    for run in inventory.runs.iter().filter(|run| run.traits.glass) {
        let Batch { geometry, material, .. } = &frame.batches[run.batch];
        let errors = if run.traits.full_detail { &[0.0] } else { geometry.level_errors() };
        let is_sheet = geometry.bounds.half_size().min_element() == 0.0;
        let sides: &[_] = match inventory.looks[run.batch].two_sided && !is_sheet {
            true => &[(Some(Face::Back), -1.0), (Some(Face::Front), 1.0)],
            false => &[(None, -1.0)],
        };
        let look = hash((material, geometry.triangle_count()));
        for (index, item) in run.items.iter().enumerate() {
            let center = camera.in_view_space(item.center);
            if run.traits.bounded && !sees(center, item.radius) {
                continue;
            }
            let level = level_for(errors, camera, item, center.z, run.traits.antialiased);
            for &(culled, side) in sides {
                let (see_through, mirrored) = (run.is_see_through(index), item.mirrored);
                let entry = Entry { run, index, kind: Kind { level, see_through, mirrored, octant: None, culled } };
                // A side lies about as far before or behind the centre as the piece is deep at its thinnest.
                let depth =
                    (geometry.bounds.half_size() / geometry.bounds.half_size().length()).min_element() * item.radius;
                let distance = if camera.orthographic { center.z } else { center.length() };
                pieces.push((distance + side * depth, look, entry));
            }
        }
    }
    let tie_break = |(_, look, entry): &(f32, u64, Entry)| (entry.content(frame), *look);
    pieces.sort_by(|one, other| one.0.total_cmp(&other.0).then_with(|| tie_break(one).cmp(&tie_break(other))));
    pieces.into_iter().map(|(.., entry)| entry).collect()
}
