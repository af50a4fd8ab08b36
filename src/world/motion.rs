//! What moves with no script, and the trails that nodes leave.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::{TICKS_PER_SECOND, World};
use crate::geometry::Geometry;

/// A trail reaches back at most ten minutes.
const MAX_TRAIL_TICKS: f64 = 600.0 * TICKS_PER_SECOND;

/// A node's world position at each recent tick, oldest first.
pub(super) type Track = Arc<VecDeque<Vec3>>;

impl World {
    /// Whether anything would change from tick to tick with no script running.
    pub fn moves_by_itself(&self) -> bool {
        let is_shrinking = |track: &Track| track.iter().any(|point| Some(point) != track.back());
        !self.rigs.is_empty() || self.trails.values().any(is_shrinking)
    }

    /// Whether a tick with no script running depends on the ticks before it.
    pub fn needs_every_tick(&self) -> bool {
        !self.trails.is_empty() && self.moves_by_itself()
    }

    pub(super) fn follow_with_trail(&mut self, slot: u32, follow: bool) {
        if follow && !self.trails.contains_key(&slot) {
            Arc::make_mut(&mut self.trails).insert(slot, Track::default());
        } else if !follow && self.trails.contains_key(&slot) {
            Arc::make_mut(&mut self.trails).remove(&slot);
        }
    }

    pub(super) fn extend_trails(&mut self) {
        if self.trails.is_empty() {
            return;
        }
        let mut trails = std::mem::take(&mut self.trails);
        for (&slot, track) in Arc::make_mut(&mut trails) {
            let seconds = self.contents[slot as usize].trail.as_ref().map_or(0.0, |trail| trail.seconds.0);
            let jumped = self.tree.lineage(slot).any(|above| self.teleported.contains(&above));
            let kept = if jumped { 0 } else { (seconds * TICKS_PER_SECOND).round().min(MAX_TRAIL_TICKS) as usize };
            let track = Arc::make_mut(track);
            track.drain(..track.len().saturating_sub(kept));
            track.push_back(self.world_position(self.tree.id(slot)).as_vec3());
        }
        self.trails = trails;
    }

    /// Each shown trail as a line in world space, ending where its node is now.
    pub(super) fn trail_lines(&self) -> impl Iterator<Item = Geometry> {
        self.trails.iter().filter_map(|(&slot, track)| {
            let node = self.tree.id(slot);
            let trail = self.content(node).trail.as_ref().filter(|_| self.is_shown(node))?;
            let newest = self.world_position(node).as_vec3();
            let color = trail.color.linear();
            let mut points: Vec<(Vec3, Vec4)> = Vec::with_capacity(track.len() + 1);
            for (age_rank, &point) in track.iter().chain([&newest]).enumerate() {
                let opacity = if trail.fade { age_rank as f32 / track.len().max(1) as f32 } else { 1.0 };
                points.push((point, color.with_w(color.w * opacity)));
            }
            points.dedup_by_key(|(point, _)| *point);
            let (points, colors): (Vec<_>, Vec<_>) = points.into_iter().unzip();
            (points.len() > 1).then(|| Geometry::stroke(&points, &colors, trail.width.f32()))
        })
    }
}
