//! Lines that keep their width on screen, laid out as `Placement::Stroke` describes.

use glam::{Vec2, Vec3, Vec4, vec2, vec3};

use crate::format::{Arrowheads, Axes, Color, GridLines, Polyline, Positive};
use crate::geometry::{Bounds, Geometry, Mesh, Placement, ShapeError, curve};

const AXIS_COLORS: [Color; 3] = [Color::hex(0xe5484d), Color::hex(0x46c45f), Color::hex(0x3e86f5)];

/// A line's dashes and arrowheads. Both are measured on screen, so vertex.wgsl places them.
///
/// A vertex's tangent holds the length of its piece before its segment, split among the axes by the squares of each
/// step's direction, and then the length after it. An arrowhead is a quad with all four vertices at its tip, whose last
/// number is minus its size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Marks {
    /// A dash and a gap, in pixels of a picture 720 high.
    pub dashes: Vec2,
    /// The sizes of the heads at the start and at the end, from 0 to 1.
    pub heads: Vec2,
    /// The centre and the radius of the whole line. In perspective, a curve's dashes have their lengths there.
    pub ball: Vec4,
}

impl Marks {
    pub fn to_array(self) -> [Vec4; 2] {
        [self.dashes.extend(self.heads.x).extend(self.heads.y), self.ball]
    }
}

/// A point of a line, and its linear colour.
pub(crate) type Stop = (Vec3, Vec4);

/// All that a line has besides its stops.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub width: f32,
    pub drawn: f32,
    pub dashes: Vec2,
    pub heads: Vec2,
}

impl Style {
    pub fn of(line: &Polyline) -> Self {
        let has = |end| f32::from(line.arrow == end || line.arrow == Arrowheads::Both);
        Self {
            width: line.width.f32(),
            drawn: line.drawn.f32(),
            dashes: line.dashes.map_or(Vec2::ZERO, |lengths| lengths.map(Positive::f32).into()),
            heads: vec2(has(Arrowheads::Start), has(Arrowheads::End)),
        }
    }

    fn has_marks(self) -> bool {
        self.dashes.y > 0.0 || self.heads != Vec2::ZERO
    }
}

/// One end of a straight piece of line.
#[derive(Clone, Copy)]
struct End {
    position: Vec3,
    color: Vec4,
    /// From 0 to 1 along the whole line.
    along: f32,
}

impl Geometry {
    /// A separate line between each two of `ends`, which have a position and a linear colour.
    pub fn segments(ends: &[(Vec3, Vec4)], width: f32) -> Self {
        let end = |(position, color), along| End { position, color, along };
        pieces(ends.as_chunks().0.iter().map(|&[from, to]| [end(from, 0.0), end(to, 1.0)]), width)
    }
}

fn push_quad(mesh: &mut Mesh, corners: [(End, End); 2]) {
    let [first, second] = corners;
    let corners = [(first, 1.0), (first, -1.0), (second, 1.0), (second, -1.0)].map(|((own, other), side)| {
        mesh.colors.push(own.color);
        mesh.push(own.position, other.position, vec2(side, own.along))
    });
    mesh.push_quad(corners);
}

fn pieces(pieces: impl Iterator<Item = [End; 2]>, width: f32) -> Geometry {
    let mut mesh = Mesh::default();
    for [from, to] in pieces.filter(|[from, to]| from.position != to.position) {
        push_quad(&mut mesh, [(from, to), (to, from)]);
    }
    Geometry { placement: Placement::Stroke { width, marks: None }, ..Geometry::from_mesh(mesh) }
}

fn straight(from: Vec3, to: Vec3, color: Vec4) -> [End; 2] {
    [End { position: from, color, along: 0.0 }, End { position: to, color, along: 1.0 }]
}

/// Checks a line, building it only if it may exceed the size limit.
pub(crate) fn check_line(shape: &Polyline) -> Result<(), ShapeError> {
    ShapeError::check_one_each("colors", shape.colors.len(), "points", shape.points.len())?;
    // A closed piece has one more point than is written.
    let points = shape.points.len() + shape.breaks.len();
    if curve::is_surely_small(points, shape.curved, 4) { Ok(()) } else { stops(shape).map(drop) }
}

pub(crate) fn line(line: &Polyline) -> Result<Geometry, ShapeError> {
    Ok(through(&stops(line)?, Style::of(line)))
}

/// The stops of each of a line's pieces.
pub(crate) fn stops(line: &Polyline) -> Result<Vec<Vec<Stop>>, ShapeError> {
    ShapeError::check_one_each("colors", line.colors.len(), "points", line.points.len())?;
    let points: Vec<_> = line.points.iter().map(|point| point.vec3()).collect();
    let colors: Vec<_> = line.colors.iter().map(|color| color.linear()).collect();
    // A script writes `points` and `breaks` one after the other, so a break may lie past the end.
    let breaks = line.breaks.iter().map(|&index| points.len().min(index as usize));
    let mut starts = Vec::from_iter(breaks.chain([0, points.len()]));
    starts.sort_unstable();
    starts.dedup();
    let (mut pieces, mut count) = (Vec::new(), 0);
    for &[start, end] in starts.array_windows() {
        let path = curve::path(&points[start..end], line.curved, line.closed)?;
        count += path.len();
        ShapeError::check_size("points", 4 * count, "use fewer points, or leave out `curved`")?;
        let color = |stop: curve::Stop| colors.get(start..end).map_or(Vec4::ONE, |colors| stop.blend(colors));
        pieces.push(path.into_iter().map(|stop| (stop.position, color(stop))).collect());
    }
    Ok(pieces)
}

/// Its bounds are those of the whole line, so that the view does not depend on how much is drawn.
pub(crate) fn through(pieces: &[Vec<Stop>], style: Style) -> Geometry {
    let step = |[from, to]: &[Stop; 2]| f64::from(from.0.distance(to.0));
    let length: f64 = pieces.iter().flat_map(|piece| piece.array_windows()).map(step).sum();
    let limit = if style.drawn < 1.0 { length * f64::from(style.drawn) } else { f64::INFINITY };
    let (mut mesh, mut bounds, mut passed) = (Mesh::default(), Bounds::EMPTY, 0.0);
    for piece in pieces {
        let mut segments = Vec::with_capacity(piece.len());
        for pair @ &[from, to] in piece.array_windows().filter(|[from, to]| from.0 != to.0) {
            bounds = bounds.union(Bounds::around([from.0, to.0]));
            let end = |(position, color), distance: f64| End { position, color, along: (distance / length) as f32 };
            let (next, share) = (passed + step(pair), ((limit - passed) / step(pair)) as f32);
            if share > 0.0 {
                let tip = if share < 1.0 { (from.0.lerp(to.0, share), from.1.lerp(to.1, share)) } else { to };
                segments.extend((tip.0 != from.0).then(|| [end(from, passed), end(tip, next.min(limit))]));
            }
            passed = next;
        }
        segments.iter().for_each(|&[from, to]| push_quad(&mut mesh, [(from, to), (to, from)]));
        if style.has_marks() {
            add_marks(&mut mesh, &segments, style.heads);
        }
    }
    let ball = if bounds.is_empty() { Vec4::ZERO } else { bounds.center().extend(bounds.half_size().length()) };
    let marks = style.has_marks().then_some(Marks { dashes: style.dashes, heads: style.heads, ball });
    Geometry { placement: Placement::Stroke { width: style.width, marks }, bounds, ..Geometry::from_mesh(mesh) }
}

/// Gives the segments that were added last their tangents, and adds their arrowheads.
fn add_marks(mesh: &mut Mesh, segments: &[[End; 2]], heads: Vec2) {
    let (Some(&[start, second]), Some(&[last_but_one, end])) = (segments.first(), segments.last()) else { return };
    let step = |&[from, to]: &[End; 2]| (to.position - from.position).as_dvec3();
    let length: f64 = segments.iter().map(|segment| step(segment).length()).sum();
    let mut before = glam::DVec3::ZERO;
    for step in segments.iter().map(step) {
        let next = before + step * step / step.length();
        mesh.tangents.extend([before.as_vec3().extend((length - next.element_sum()).max(0.0) as f32); 4]);
        before = next;
    }
    for (tip, neighbor, size) in [(end, last_but_one, heads.y), (start, second, heads.x)] {
        if size > 0.0 {
            push_quad(mesh, [(tip, neighbor); 2]);
            let rest = (length as f32 - tip.position.distance(neighbor.position)).max(0.0);
            mesh.tangents.extend([Vec4::new(rest, 0.0, 0.0, -size); 4]);
        }
    }
}

/// How many lines lie to each side of the middle one, along X and Z.
pub(crate) fn lines_aside(grid: &GridLines) -> Result<[f64; 2], ShapeError> {
    // Sizes such as 0.6 at a spacing of 0.1 must keep their outer lines, whichever way they round.
    let lines_aside = grid.size.map(|length| (length.0 / 2.0 / grid.spacing.0 + 1e-6).floor());
    let vertices = 8.0 * (lines_aside[0] + lines_aside[1] + 1.0);
    ShapeError::check_size("spacing", vertices as usize, "make `spacing` larger")?;
    Ok(lines_aside)
}

pub(crate) fn grid(grid: &GridLines) -> Result<Geometry, ShapeError> {
    let lines_aside = lines_aside(grid)?;
    let (half, color) = (Vec2::from(grid.size.map(|length| length.f32())) / 2.0, Vec4::ONE);
    let places = |axis: usize| {
        let count = lines_aside[axis] as i32;
        (-count..=count).map(|line| line as f32 * grid.spacing.f32())
    };
    let along_z = places(0).map(|x| straight(vec3(x, 0.0, -half.y), vec3(x, 0.0, half.y), color));
    let along_x = places(1).map(|z| straight(vec3(-half.x, 0.0, z), vec3(half.x, 0.0, z), color));
    Ok(pieces(along_z.chain(along_x), grid.width.f32()))
}

pub(crate) fn axes(axes: &Axes) -> Geometry {
    let lines = Vec3::AXES.into_iter().zip(AXIS_COLORS);
    pieces(lines.map(|(axis, color)| straight(Vec3::ZERO, axis * axes.length.f32(), color.linear())), axes.width.f32())
}
