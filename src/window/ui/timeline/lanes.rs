//! Where the markers and the tracks lie in this frame, and what is under the pointer.

use std::sync::Arc;

use egui::{Painter, Pos2, Rect};

use super::curves::Graph;
use super::flags::Flag;
use super::key_shapes::{self, SPACING};
use crate::window::changes::keys::Track;
use crate::window::timeline::Timeline;
use crate::window::timeline::axis::Axis;
use crate::window::timeline::chosen::Chosen;
use crate::window::timeline::state::{nearest, spaced};

/// A key is hit from this many points away.
const REACH: f32 = 7.0;

/// The lane that sums up all tracks, with no name, and each track's.
pub type Rows = Vec<(Option<Arc<str>>, Rect)>;

pub struct Lanes {
    pub axis: Axis,
    pub flags: Vec<Flag>,
    /// The markers' row.
    pub markers: Rect,
    /// The part of the window in which the rows can be seen.
    pub sight: Rect,
    pub rows: Rows,
    /// In place of the rows.
    pub graph: Option<(Arc<str>, Graph)>,
}

#[derive(Clone)]
pub struct Hit {
    pub things: Chosen,
    pub time: f64,
    /// On a curve: its channel.
    pub channel: Option<usize>,
}

/// The track of a name, or with none all of them.
fn tracks<'t>(timeline: &'t Timeline, name: Option<&'t Arc<str>>) -> impl Iterator<Item = &'t Track> + Clone {
    timeline.tracks.iter().filter(move |track| name.is_none_or(|name| *name == track.name))
}

impl Lanes {
    /// The name of the track whose row or curves are at a place.
    pub fn track_at(&self, at: Pos2) -> Option<&Arc<str>> {
        let row = self.rows.iter().find(|(_, lane)| lane.contains(at)).and_then(|(name, _)| name.as_ref());
        self.graph.as_ref().map(|(name, _)| name).or(row).filter(|_| self.sight.contains(at))
    }

    pub fn hit(&self, timeline: &Timeline, at: Pos2) -> Option<Hit> {
        let on_flag = |margin: f32| self.flags.iter().rfind(|flag| flag.rect.expand(margin).contains(at));
        if let Some(flag) = on_flag(0.0).or_else(|| on_flag(3.0)) {
            return Some(Hit { things: Chosen::marker(&flag.name), time: flag.time, channel: None });
        }
        self.sight.contains(at).then_some(())?;
        if let Some((name, graph)) = &self.graph {
            let track = tracks(timeline, Some(name)).next()?;
            let around = self.axis.part(at.x - REACH, at.x + REACH);
            let places = spaced(track.times(), around, SPACING / 3.0).flat_map(|index| {
                let places = graph.places(track, index, self.axis).into_iter();
                places.map(move |(channel, place)| (place.distance(at), track.times()[index], channel))
            });
            // Of keys on top of each other, the last is the one that shows.
            let places = Vec::from_iter(places.filter(|place| place.0 <= REACH)).into_iter().rev();
            let (_, time, channel) = places.min_by(|a, b| a.0.total_cmp(&b.0))?;
            return Some(Hit { things: Chosen::key(name, time), time, channel });
        }
        let (name, _) = self.rows.iter().find(|(_, lane)| lane.contains(at))?;
        let own = tracks(timeline, name.as_ref());
        let times = if name.is_some() { own.clone().next()?.times() } else { &timeline.key_times };
        let time = times[nearest(times, self.axis.time(at.x))?];
        let things = Timeline::keys_within(own, time, time);
        ((self.axis.x(time) - at.x).abs() <= REACH).then_some(Hit { things, time, channel: None })
    }

    /// What a box holds.
    pub fn within(&self, timeline: &Timeline, area: Rect) -> Chosen {
        let (start, end) = (self.axis.time(area.left()), self.axis.time(area.right()));
        let mut found = Chosen::default();
        found.markers.extend(self.flags.iter().filter(|it| it.rect.intersects(area)).map(|flag| flag.name.clone()));
        if let Some((name, graph)) = &self.graph {
            for track in tracks(timeline, Some(name)) {
                let keys = track.times().iter().enumerate().filter(|(_, time)| (start..=end).contains(time));
                let is_in = |index| graph.places(track, index, self.axis).iter().any(|(_, at)| area.contains(*at));
                found.add_keys(name, keys.filter(|(index, _)| is_in(*index)).map(|(_, time)| *time));
            }
        }
        let is_crossed = |lane: &Rect| lane.shrink2([0.0, 6.0].into()).intersect(self.sight).intersects(area);
        for (name, _) in self.rows.iter().filter(|(_, lane)| lane.intersects(self.sight) && is_crossed(lane)) {
            found.extend(&Timeline::keys_within(tracks(timeline, name.as_ref()), start, end));
        }
        found
    }

    pub fn paint_keys(&self, painter: &Painter, timeline: &Timeline) {
        let (painter, axis) = (&painter.with_clip_rect(self.sight), self.axis);
        if let Some((name, graph)) = &self.graph {
            tracks(timeline, Some(name)).for_each(|track| graph.paint(painter, track, axis, &timeline.chosen));
        }
        for (name, lane) in self.rows.iter().filter(|(_, lane)| lane.intersects(self.sight)) {
            let own = tracks(timeline, name.as_ref());
            if name.is_some() {
                own.for_each(|track| key_shapes::row(painter, track, *lane, axis, &timeline.chosen));
            } else {
                let is_chosen = |time| own.clone().any(|track| timeline.chosen.has_key(&track.name, time));
                key_shapes::summary(painter, &timeline.key_times, axis, lane.center().y, is_chosen);
            }
        }
    }
}
