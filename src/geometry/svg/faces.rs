//! Painted areas that lie over each other, turned into ones that do not, each in the colour that is seen there.
//!
//! Nothing then depends on the order of drawing or on depth, so a drawing cannot fight with itself at any distance,
//! fades as one picture, and looks the same in a glTF file.

use clipper2_rust::{Path64, Paths64, Point64};
use glam::{DVec2, dvec2};
use indexmap::IndexMap;

use super::area::{self, Allowance, Area};
use super::ink::Ink;

/// A point this many steps of the grid from an edge was meant to be on it.
const SEAM: i64 = 3;

#[derive(Clone, Debug)]
pub(super) struct Face {
    pub area: Area,
    pub ink: Ink,
}

/// What is seen of faces that are painted in order.
pub(super) fn visible(mut painted: Vec<Face>, allowance: &mut Allowance) -> Option<Vec<Face>> {
    // Going from the top down: the faces that are finished, those that are still see-through, and all that is opaque.
    let (mut opaque, mut clear, mut covers) = (Vec::new(), Vec::<Face>::new(), Vec::<Area>::new());
    while let Some(Face { area, ink }) = painted.pop() {
        let mut alike = vec![area];
        while let Some(below) = painted.pop_if(|below| ink.is_opaque() && below.ink.key() == ink.key()) {
            alike.push(below.area);
        }
        let whole = Area::union(alike, allowance)?;
        let seen = whole.clone().without(&covers, allowance)?;
        if seen.is_empty() {
            continue;
        }
        let mut made = Vec::new();
        for above in &mut clear {
            let both = above.area.within(&seen, allowance)?;
            if !both.is_empty() {
                above.area = std::mem::take(&mut above.area).without([&seen], allowance)?;
                made.push(Face { area: both, ink: above.ink.over(&ink) });
            }
        }
        clear.retain(|face| !face.area.is_empty());
        let alone = seen.without(made.iter().map(|face| &face.area), allowance)?;
        made.extend((!alone.is_empty()).then(|| Face { area: alone, ink: ink.clone() }));
        if ink.is_opaque() {
            opaque.extend(made);
            // Joining only the covers that lie in its box keeps each cover small, and a stack of them cheap.
            let mut joined = Vec::from_iter(covers.extract_if(.., |cover| whole.bounds.contains_rect(&cover.bounds)));
            joined.push(whole);
            covers.push(Area::union(joined, allowance)?);
        } else {
            clear.extend(made);
        }
    }
    opaque.extend(clear);
    Some(opaque)
}

/// The connected parts of each colour, from faces that do not overlap. Where two meet, both have the same points.
pub(super) fn islands(faces: Vec<Face>, allowance: &mut Allowance) -> Option<Vec<(Paths64, Ink)>> {
    let mut by_ink = IndexMap::<_, (Paths64, Ink)>::new();
    for Face { area, ink } in faces {
        by_ink.entry(ink.key()).or_insert_with(|| (Paths64::new(), ink)).0.extend(area.into_outlines());
    }
    let corners = Corners::new(by_ink.values().flat_map(|(outlines, _)| outlines.iter().flatten().copied()));
    let mut all = Vec::new();
    for (outlines, ink) in by_ink.into_values() {
        let sewn: Paths64 = outlines.iter().map(|outline| corners.sewn(outline, allowance)).collect::<Option<_>>()?;
        all.extend(area::islands(&sewn, allowance)?.into_iter().map(|island| (island, ink.clone())));
    }
    Some(all)
}

/// The same points twice: as (x, y) and as (y, x), each sorted.
struct Corners([Vec<[i64; 2]>; 2]);

impl Corners {
    fn new(points: impl Iterator<Item = Point64>) -> Self {
        let (by_x, by_y) = points.map(|point| ([point.x, point.y], [point.y, point.x])).unzip();
        Self([by_x, by_y].map(|mut points: Vec<_>| {
            points.sort_unstable();
            points.dedup();
            points
        }))
    }

    /// An outline with the corners that lie on its edges put into it. Otherwise cracks would show there.
    fn sewn(&self, outline: &Path64, allowance: &mut Allowance) -> Option<Path64> {
        let mut sewn = Path64::new();
        for [from, to] in area::edges(outline) {
            let strip = |axis: usize, ends: [i64; 2]| {
                let rank = |place: i64| self.0[axis].partition_point(|point| point[0] < place);
                &self.0[axis][rank(ends[0].min(ends[1]) - SEAM)..rank(ends[0].max(ends[1]) + SEAM + 1)]
            };
            let (by_x, by_y) = (strip(0, [from.x, to.x]), strip(1, [from.y, to.y]));
            let (nearby, is_swapped) = if by_x.len() < by_y.len() { (by_x, false) } else { (by_y, true) };
            allowance.spend(nearby.len() as u64 / 2)?;
            let offset = |point: Point64| dvec2((point.x - from.x) as f64, (point.y - from.y) as f64);
            let (way, length): (DVec2, f64) = (offset(to), offset(to).length());
            let on_edge = |&[one, other]: &[i64; 2]| {
                let point = if is_swapped { Point64::new(other, one) } else { Point64::new(one, other) };
                let along = offset(point).dot(way);
                let is_between = along > 0.0 && along < way.length_squared();
                (is_between && offset(point).perp_dot(way).abs() <= SEAM as f64 * length).then_some((along, point))
            };
            let mut between = Vec::from_iter(nearby.iter().filter_map(on_edge));
            between.sort_by(|one, other| one.0.total_cmp(&other.0));
            sewn.push(from);
            sewn.extend(between.into_iter().map(|(_, point)| point));
        }
        Some(sewn)
    }
}
