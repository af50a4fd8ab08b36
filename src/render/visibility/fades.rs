//! The opaque surfaces of faded nodes, which hide each other as they do at full opacity.
//!
//! Their depth is drawn first, a little too far, and then their colour, so each sample blends only the nearest, once.
//! All that is seen through the nearest is drawn before that, in the pixels where a picture of the nearest says so.

use glam::UVec2;
use wgpu::{CommandEncoder, RenderPass, TextureView};

use super::ordered::{Entry, send};
use super::painter::{Fading, Instances, Painter};
use crate::render::pipeline::recipe::Output;
use crate::render::store::resources::Resources;
use crate::render::store::targets::{Attachments, DEPTH_FORMAT, LIGHT_FORMAT, Target};
use crate::shader::Features as F;
use crate::world::{Fade, Frame};

/// With more groups than this, those that are about as far are drawn together behind the nearest, and hide each other.
const MAX_ROUNDS: usize = 8;

#[derive(Default)]
pub struct Fades {
    pub all: Instances,
    /// The same again, from back to front. Empty if all are faded alike, so that none shows through another.
    rounds: Vec<Instances>,
    /// The picture of the nearest, if anything needs it. Mirrors fade.wgsl.
    pub nearest: Option<TextureView>,
}

fn fade_of(entry: &Entry) -> Fade {
    entry.run.fade(entry.index)
}

impl Fades {
    pub fn are_seen(&self) -> bool {
        !self.all.draws.is_empty()
    }

    /// Each entry comes with a measure of its distance.
    pub fn update(&mut self, resources: &mut Resources, frame: &Frame, entries: Vec<(f32, Entry)>) {
        let mut distances = foldhash::HashMap::<u32, f32>::default();
        for (distance, entry) in &entries {
            let nearest = distances.entry(fade_of(entry).family).or_insert(*distance);
            *nearest = nearest.min(*distance);
        }
        let mut entries = Vec::from_iter(entries.into_iter().map(|(_, entry)| entry));
        let mut send_by_batch = |instances: &mut Instances, entries: &[Entry]| {
            let mut entries = entries.to_vec();
            entries.sort_by_key(|entry| (entry.run.batch, entry.kind.level, entry.kind.mirrored));
            send(instances, resources, frame, &entries);
        };
        send_by_batch(&mut self.all, &entries);

        // Within a family the more opaque come first, so that they hide what lies behind them.
        entries.sort_by(|one, other| {
            let (one, other) = (fade_of(one), fade_of(other));
            let by_distance = distances[&other.family].total_cmp(&distances[&one.family]);
            by_distance.then(one.family.cmp(&other.family)).then(other.opacity.total_cmp(&one.opacity))
        });
        let groups = Vec::from_iter(entries.chunk_by(|one, next| fade_of(one) == fade_of(next)));
        let rounds = groups.chunks(groups.len().div_ceil(MAX_ROUNDS).max(1)).filter(|_| groups.len() > 1);
        self.rounds.resize_with(rounds.clone().count(), Instances::default);
        self.rounds.iter_mut().zip(rounds).for_each(|(instances, round)| send_by_batch(instances, &round.concat()));
    }

    /// `is_wanted` says whether anything but the faded surfaces themselves would read it.
    pub fn find_nearest(
        &mut self,
        resources: &mut Resources,
        encoder: &mut CommandEncoder,
        painter: Painter,
        (size, is_wanted): (UVec2, bool),
    ) {
        self.nearest = (self.are_seen() && (is_wanted || !self.rounds.is_empty())).then(|| {
            let [nearest, depth] =
                [LIGHT_FORMAT, DEPTH_FORMAT].map(|it| resources.targets.get(Target::new("nearest fades", size, it)));
            let mut pass = Attachments { depth: Some(&depth), ..Attachments::color(&nearest) }.begin(encoder, "fades");
            let output = Output { has_depth: true, ..Output::color(LIGHT_FORMAT) };
            Painter { output, fading: Fading::Nearest, ..painter.depth_only() }.paint(resources, &mut pass, &self.all);
            nearest
        });
    }

    /// A painter of only what lies behind the nearest faded surfaces, if there are any to draw it for.
    pub fn behind<'a>(&'a self, painter: Painter<'a>) -> Option<Painter<'a>> {
        let features = painter.features - F::OCCLUSION;
        Some(Painter { features, behind_fades: Some(self.nearest.as_ref()?), counts: false, ..painter })
    }

    /// The faded surfaces that are seen through others.
    pub fn paint_hidden(&self, resources: &mut Resources, pass: &mut RenderPass, painter: Painter) {
        if let Some(painter) = self.behind(painter) {
            self.rounds.iter().for_each(|round| paint_once(resources, pass, painter, round));
        }
    }

    pub fn paint_nearest(&self, resources: &mut Resources, pass: &mut RenderPass, painter: Painter) {
        paint_once(resources, pass, painter, &self.all);
    }
}

fn paint_once(resources: &mut Resources, pass: &mut RenderPass, painter: Painter, instances: &Instances) {
    Painter { fading: Fading::Depth, counts: false, ..painter }.paint(resources, pass, instances);
    painter.paint(resources, pass, instances);
}
