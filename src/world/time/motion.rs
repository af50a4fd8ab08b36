//! What moves with no script, and the trails that nodes leave.

use std::sync::Arc;

use glam::{DVec4, Vec3, Vec4};

use super::track::Track;
use crate::diagnostic::Diagnostic;
use crate::format::Trail;
use crate::geometry::Geometry;
use crate::geometry::section::kept_span;
use crate::world::{Fade, Frame, NodeId, TICKS_PER_SECOND, View, World};

/// A trail reaches back at most ten minutes.
const MAX_TRAIL_TICKS: f64 = 600.0 * TICKS_PER_SECOND;
/// The most points in all trails together, at one for each tick.
const MAX_TRAIL_POINTS: usize = 2_000_000;

impl World {
    /// Whether anything would change from tick to tick with no script running.
    pub fn moves_by_itself(&self) -> bool {
        self.has_keys() || self.has_bodies() || self.has_clips_or_moving_trails()
    }

    /// Whether the picture can change with time while the columns stay the same.
    pub fn has_clips_or_moving_trails(&self) -> bool {
        self.rigged().any(|rigged| crate::animation::is_animated(rigged.model))
            || !self.trails.values().all(Track::is_one_place)
    }

    /// On how many of the ticks before it a tick depends when no script is running: as many as trails reach back,
    /// and all if it has bodies or keys steer a buffer.
    pub fn remembered_ticks(&self) -> u64 {
        if self.has_bodies() || self.has_keys_for_body() || self.has_keys_for_buffers() {
            u64::MAX
        } else if self.has_keys_for_length_of_trail() {
            MAX_TRAIL_TICKS as u64
        } else if self.moves_by_itself() {
            self.trails.keys().map(|&slot| self.trail_ticks(slot) as u64).max().unwrap_or(0)
        } else {
            0
        }
    }

    /// For a skip in time, across which no line should be drawn.
    pub fn clear_trails(&mut self) {
        Arc::make_mut(&mut self.trails).values_mut().for_each(|track| *track = Track::default());
    }

    pub(crate) fn follow_with_trail(&mut self, slot: u32, follow: bool) {
        if follow && !self.trails.contains_key(&slot) {
            Arc::make_mut(&mut self.trails).insert(slot, Track::default());
        } else if !follow && self.trails.contains_key(&slot) {
            Arc::make_mut(&mut self.trails).remove(&slot);
        }
    }

    /// How far back the trail of a slot asks to reach.
    fn trail_ticks(&self, slot: u32) -> usize {
        let seconds = self.contents[slot as usize].trail.as_ref().map_or(0.0, |trail| trail.seconds.0);
        (seconds * TICKS_PER_SECOND).round().min(MAX_TRAIL_TICKS) as usize
    }

    /// Each trail's share of the points, if together they ask for too many.
    fn trail_ration(&self) -> Option<usize> {
        let wanted: usize = self.trails.keys().map(|&slot| self.trail_ticks(slot)).sum();
        (wanted > MAX_TRAIL_POINTS).then(|| MAX_TRAIL_POINTS / self.trails.len())
    }

    pub fn trail_warning(&self) -> Option<Diagnostic> {
        let seconds = self.trail_ration()? as f64 / TICKS_PER_SECOND;
        let message =
            format!("trails are cut to {seconds:.1} s, to stay within the limit of {MAX_TRAIL_POINTS} points");
        let problem = Diagnostic::warning(message).hint("each keeps 60 points a second: use fewer, or lower `seconds`");
        let mut origins = self.trails.keys().filter_map(|&slot| self.blueprint(self.tree.id(slot)).origin_of("trail"));
        Some(origins.next().into_iter().fold(problem, |problem, origin| origin.join("trail").point(problem)))
    }

    pub(crate) fn extend_trails(&mut self) {
        if self.trails.is_empty() {
            return;
        }
        let ration = self.trail_ration().unwrap_or(usize::MAX);
        let mut trails = std::mem::take(Arc::make_mut(&mut self.trails));
        for (&slot, track) in &mut trails {
            let jumped = self.tree.lineage(slot).any(|above| self.teleported.contains(&above));
            let kept = if jumped { 0 } else { self.trail_ticks(slot).min(ration) };
            track.push(self.world_position(self.tree.id(slot)), kept);
        }
        *Arc::make_mut(&mut self.trails) = trails;
    }

    /// The shown trails as a frame measures them, each ending where its node is now. Those that are alike share a mesh.
    pub(crate) fn trail_lines(&self, frame: &Frame) -> Vec<(Fade, Geometry)> {
        let in_scene = self.trails.keys().map(|&slot| self.tree.id(slot)).filter(|&node| !self.in_overlay(node));
        self.trail_lines_of(in_scene, &frame.view, |node| frame.fade(node.slot()))
    }

    /// The trail of a node in the overlay, in shares of the picture.
    pub(crate) fn overlay_trail(&self, node: NodeId) -> Option<Geometry> {
        self.content(node).trail.as_ref().filter(|_| self.in_overlay(node))?;
        self.trail_lines_of([node].into_iter(), &View::default(), |_| Fade::NONE).pop().map(|(_, lines)| lines)
    }

    fn trail_lines_of(
        &self,
        nodes: impl Iterator<Item = NodeId>,
        view: &View,
        fade: impl Fn(NodeId) -> Fade,
    ) -> Vec<(Fade, Geometry)> {
        let shown = nodes.filter_map(|node| {
            let track = self.trails.get(&node.slot())?;
            let trail = self.content(node).trail.as_ref().filter(|_| self.is_shown(node))?;
            let trail = Trail { color: self.colors[node.index()].unwrap_or(trail.color), ..Trail::clone(trail) };
            Some((trail, track, view.measure(self.world_position(node)), fade(node), node))
        });
        let mut shown: Vec<_> = shown.collect();
        // Sorted by position, so that the order in the file does not decide which is drawn over which.
        shown.sort_by_key(|(trail, _, newest, fade, _)| {
            (fade.family, fade.opacity.to_bits(), trail.width.0.to_bits(), newest.to_array().map(f32::to_bits))
        });
        let lines = shown.chunk_by(|one, next| (one.0.width, one.3) == (next.0.width, next.3)).map(|alike| {
            let ends = alike.iter().flat_map(|(trail, track, newest, _, node)| {
                segment_ends(trail, track, view, *newest, self.planes_at(*node, view.origin))
            });
            (alike[0].3, Geometry::segments(&Vec::from_iter(ends), alike[0].0.width.f32()))
        });
        lines.filter(|(_, lines)| !lines.bounds.is_empty()).collect()
    }
}

/// The two ends of a trail's segment for each tick, with their colours, less what lies above any of `planes`.
fn segment_ends(
    trail: &Trail,
    track: &Track,
    view: &View,
    newest: Vec3,
    planes: Vec<DVec4>,
) -> impl Iterator<Item = (Vec3, Vec4)> {
    let color = trail.color.linear();
    let end = move |rank: usize, point: Vec3| {
        let opacity = if trail.fade { rank as f32 / track.len() as f32 } else { 1.0 };
        (point, color.with_w(color.w * opacity))
    };
    let points = || track.points().map(|point| view.measure(point));
    let steps = points().zip(points().skip(1).chain([newest])).enumerate();
    let kept = steps.filter_map(move |(rank, (from, to))| {
        let [start, stop] = kept_span(from, to, &planes)?;
        Some([end(rank, from + (to - from) * start), end(rank + 1, to + (from - to) * (1.0 - stop))])
    });
    kept.flatten()
}
