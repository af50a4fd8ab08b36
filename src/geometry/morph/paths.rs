//! Pairing paths with any numbers of points, and the lines and tubes that follow them.

use glam::{FloatExt, Vec2, Vec3, Vec4};

use crate::format::{Amount, Fraction, List, Polyline, Tube};
use crate::geometry::builders::stroke::{self, Stop, Style};
use crate::geometry::builders::tube;
use crate::geometry::{Geometry, Mesh, curve};

/// How many places round a loop are tried as its start.
const STARTS: usize = 128;

/// Two paths with as many stops as each other. Each keeps all its corners.
#[derive(Debug)]
pub(super) struct Paired(Vec<[Stop; 2]>);

/// A path, to be read at any share of its length.
struct Measured<'a> {
    stops: &'a [Stop],
    shares: Vec<f32>,
}

impl<'a> Measured<'a> {
    fn new(stops: &'a [Stop]) -> Self {
        Self { stops, shares: curve::shares_along(stops.iter().map(|stop| stop.0)) }
    }

    fn at(&self, share: f32) -> Stop {
        let next = self.shares.partition_point(|&own| own <= share);
        let (from, Some(&to)) = (self.stops[next - 1], self.stops.get(next)) else { return self.stops[next - 1] };
        between([from, to], f32::inverse_lerp(self.shares[next - 1], self.shares[next], share))
    }
}

fn between([from, to]: [Stop; 2], amount: f32) -> Stop {
    (from.0.lerp(to.0, amount), from.1.lerp(to.1, amount))
}

fn is_loop(stops: &[Stop]) -> bool {
    matches!(stops, [first, _, .., last] if first.0 == last.0)
}

/// The normal of a loop, as long as twice its area.
fn area(stops: &[Stop]) -> Vec3 {
    stops.array_windows().map(|[from, to]| (from.0 - stops[0].0).cross(to.0 - stops[0].0)).sum()
}

impl Paired {
    /// Neither path may be empty. With `may_turn`, a loop starts and runs whichever way moves it least.
    pub fn new(from: &[Stop], to: &[Stop], may_turn: bool) -> Self {
        let turns = may_turn && is_loop(from) && is_loop(to);
        if from.len() == to.len() && !turns {
            return Self(from.iter().zip(to).map(|(&from, &to)| [from, to]).collect());
        }
        let mut to = to.to_vec();
        if turns && area(from).dot(area(&to)) < 0.0 {
            to.reverse();
        }
        let (from, to) = (Measured::new(from), Measured::new(&to));
        let start = if turns { nearest_start(&from, &to) } else { 0.0 };
        let theirs = to.shares.iter().map(|share| if *share < start { share - start + 1.0 } else { share - start });
        let mut shares = Vec::from_iter(from.shares.iter().copied().chain(theirs));
        shares.sort_by(f32::total_cmp);
        // A step that is mostly rounding error has no true direction.
        let least_step = 0.01 / shares.len() as f32;
        shares.dedup_by(|share, before| *share - *before < least_step);
        shares.retain(|&share| share < 1.0 - least_step);
        let mut pairs = Vec::from_iter(shares.into_iter().map(|share| [from.at(share), to.at((share + start) % 1.0)]));
        pairs.push(if turns { pairs[0] } else { [from.at(1.0), to.at(1.0)] });
        Self(pairs)
    }

    pub fn at(&self, amount: f32) -> Vec<Stop> {
        self.0.iter().map(|&pair| between(pair, amount)).collect()
    }
}

/// The share of `to` that the start of `from` should go to.
fn nearest_start(from: &Measured, to: &Measured) -> f32 {
    let share = |step: usize| step as f32 / STARTS as f32;
    let [from, to] = [from, to].map(|path| Vec::from_iter((0..STARTS).map(|step| path.at(share(step)).0)));
    let travel = |start: usize| (0..STARTS).map(|step| from[step].distance_squared(to[(step + start) % STARTS])).sum();
    let travels = (0..STARTS).map(|start| (travel(start), start));
    travels.min_by(|one: &(f32, usize), other| one.0.total_cmp(&other.0)).map_or(0.0, |(_, start)| share(start))
}

/// Pairs two lists in order, so that an item of the shorter may split into several. `vanished` gives what an item
/// becomes if the other list is empty.
pub(super) fn in_order<T: Clone>(lists: [&[T]; 2], vanished: impl Fn(&T) -> T) -> Vec<[T; 2]> {
    let count = lists[0].len().max(lists[1].len());
    let pair = |index: usize| {
        let items = lists.map(|list| list.get((index as u64 * list.len() as u64 / count as u64) as usize));
        [0, 1].map(|end| items[end].cloned().or_else(|| items[1 - end].map(&vanished)).expect("one list is not empty"))
    };
    (0..count).map(pair).collect()
}

#[derive(Debug)]
pub(super) struct Lines {
    pieces: Vec<Paired>,
    styles: [Style; 2],
}

impl Lines {
    pub fn new(lines: [&Polyline; 2]) -> Self {
        let mut styles = lines.map(Style::of);
        let is_plain = styles.iter().all(|style| style.heads == Vec2::ZERO && style.drawn == 1.0);
        // A line with no dashes gains them by opening gaps.
        let dash = styles[0].dashes.x.max(styles[1].dashes.x);
        styles.iter_mut().filter(|style| style.dashes.y == 0.0).for_each(|style| style.dashes.x = dash);
        let [from, to] = lines.map(|line| stroke::stops(line).unwrap_or_default());
        let pieces = in_order([&from[..], &to[..]], |piece| piece[..1].to_vec());
        let paired = |[from, to]: &[Vec<Stop>; 2]| Paired::new(from, to, is_plain && from.len() != to.len());
        Self { pieces: pieces.iter().map(paired).collect(), styles }
    }

    pub fn at(&self, amount: f32) -> Geometry {
        let [from, to] = self.styles;
        let style = Style {
            width: from.width.lerp(to.width, amount),
            drawn: from.drawn.lerp(to.drawn, amount),
            dashes: from.dashes.lerp(to.dashes, amount),
            heads: from.heads.lerp(to.heads, amount),
        };
        stroke::through(&Vec::from_iter(self.pieces.iter().map(|piece| piece.at(amount))), style)
    }
}

/// A stop holds a radius in place of a colour.
#[derive(Debug)]
pub(super) struct Tubes {
    path: Paired,
    ends: [Tube; 2],
}

impl Tubes {
    pub fn new(tubes: [&Tube; 2]) -> Self {
        let [from, to] = tubes.map(|tube| {
            let points = Vec::from_iter(tube.points.iter().map(|point| point.vec3()));
            let mut radii = Vec::from_iter(tube.radii.iter().map(|radius| Vec4::splat(radius.f32())));
            radii.resize(points.len(), Vec4::splat(tube.radius.f32()));
            let stops = curve::path(&points, tube.curved, tube.closed).expect("the tube has been built");
            Vec::from_iter(stops.into_iter().map(|stop| (stop.position, stop.blend(&radii))))
        });
        let may_turn = from.len() != to.len() && tubes.iter().all(|tube| tube.drawn.0 == 1.0);
        Self { path: Paired::new(&from, &to, may_turn), ends: tubes.map(Tube::clone) }
    }

    pub fn at(&self, amount: f32) -> Geometry {
        let ([from, to], stops) = (&self.ends, self.path.at(amount));
        let between = Tube {
            points: stops.iter().map(|stop| stop.0.as_dvec3().into()).collect::<List<_>>(),
            radii: stops.iter().map(|stop| Amount(stop.1.x.into())).collect(),
            curved: false,
            closed: from.closed && to.closed,
            capped: from.capped || to.capped,
            drawn: Fraction(from.drawn.0.lerp(to.drawn.0, amount.into())),
            ..self.ends[usize::from(amount > 0.5)].clone()
        };
        // On the way, a tube may have no length.
        tube::tube(&between).unwrap_or_else(|_| Geometry::from_mesh(Mesh::default()))
    }
}
