//! Any two solids morph by blending the distances to their surfaces on a grid, so holes can open and parts can join.

use glam::{DVec2, IVec3, Vec3, Vec4, ivec3};

use crate::geometry::{Bounds, Geometry, Mesh};

/// About how many cells the two shapes fill.
const CELLS: f32 = 200_000.0;
const MOST_CELLS_ALONG: f32 = 600.0;
/// The cells around them. It is not whole, so that a box's faces do not fall on the grid's points.
const MARGIN: f32 = 2.5;
/// A surface that encloses nothing becomes a sheet, with this many cells to each side of it.
const SHEET: f32 = 0.9;

/// Each shape is stretched to fill the same grid, so that they overlap wherever they are and whatever their sizes.
#[derive(Debug)]
pub(super) struct Distances {
    grid: Grid,
    ends: [Field; 2],
}

#[derive(Clone, Copy, Debug)]
struct Grid {
    counts: IVec3,
    /// The cells that a shape fills along each axis.
    filled: Vec3,
}

#[derive(Debug)]
struct Field {
    bounds: Bounds,
    /// In cells, and below zero inside.
    distances: Vec<f32>,
    /// Those of the nearest surface, if the shape has any.
    colors: Vec<Vec4>,
    share_inside: f32,
}

impl Grid {
    fn len(self) -> usize {
        self.counts.element_product() as usize
    }

    fn strides(self) -> [usize; 3] {
        [1, self.counts.x, self.counts.x * self.counts.y].map(|stride| stride as usize)
    }

    fn index(self, point: IVec3) -> usize {
        (point.x + self.counts.x * (point.y + self.counts.y * point.z)) as usize
    }

    /// The points from `low` to `high` that are on the grid, in the order of their indices.
    fn between(self, low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
        let (low, high) = (low.max(IVec3::ZERO), high.min(self.counts - 1));
        let row = move |y, z| (low.x..high.x + 1).map(move |x| ivec3(x, y, z));
        (low.z..high.z + 1).flat_map(move |z| (low.y..high.y + 1).flat_map(move |y| row(y, z)))
    }
}

impl Distances {
    pub fn new(geometries: [&Geometry; 2]) -> Self {
        let nothing = Bounds { min: Vec3::ZERO, max: Vec3::ZERO };
        let bounds = geometries.map(|it| if it.bounds.is_empty() { nothing } else { it.bounds });
        let size = bounds[0].half_size() + bounds[1].half_size();
        let size = (size / size.max_element().max(1e-20)).max(Vec3::splat(0.025));
        let filled = size / libm::cbrtf(size.element_product() / CELLS).max(1.0 / MOST_CELLS_ALONG);
        let grid = Grid { counts: (filled + 2.0 * MARGIN).ceil().as_ivec3() + 1, filled };
        Self { grid, ends: [0, 1].map(|end| Field::new(geometries[end], bounds[end], grid)) }
    }

    /// Naive surface nets: a vertex in each cell that the surface crosses, and a quad across each edge that it does.
    pub fn at(&self, amount: f32) -> Mesh {
        let (grid, [from, to], values) = (self.grid, &self.ends, self.values(amount));
        let low = from.bounds.min.lerp(to.bounds.min, amount);
        let cell = (from.bounds.max.lerp(to.bounds.max, amount) - low) / grid.filled;
        let cell = cell.max(Vec3::splat(1e-4 * cell.max_element()));
        let offsets: [IVec3; 8] = std::array::from_fn(|corner| (IVec3::splat(corner as i32) >> ivec3(0, 1, 2)) & 1);
        let (steps, strides) = (offsets.map(|offset| grid.index(offset)), grid.strides());
        let (mut mesh, mut vertices) = (Mesh::default(), vec![0; grid.len()]);
        grid.between(IVec3::ZERO, grid.counts - 2).for_each(|point| {
            let index = grid.index(point);
            let corners = steps.map(|step| values[index + step]);
            if corners.iter().all(|&value| (value < 0.0) == (corners[0] < 0.0)) {
                return;
            }
            let place = crossing(corners, offsets);
            let slope = offsets.iter().map(|&offset| {
                let nearness = (1.0 - (place - offset.as_vec3()).abs()).element_product();
                let value =
                    |step: IVec3| values[grid.index((point + offset + step).clamp(IVec3::ZERO, grid.counts - 1))];
                Vec3::from(IVec3::AXES.map(|axis| value(axis) - value(-axis))) * nearness
            });
            vertices[index] = mesh.positions.len() as u32;
            mesh.positions.push(low + (point.as_vec3() + place - MARGIN) * cell);
            mesh.normals.push((slope.sum::<Vec3>() * (cell.min_element() / cell)).normalize_or(Vec3::Y));
            if !from.colors.is_empty() || !to.colors.is_empty() {
                let color = |end: &Field| end.colors.get(index).copied().unwrap_or(Vec4::ONE);
                mesh.colors.push(color(from).lerp(color(to), amount));
            }
            for axis in (0..3).filter(|&axis| (corners[1 << axis] < 0.0) != (corners[0] < 0.0)) {
                let [one, other] = [1, 2].map(|turn| strides[(axis + turn) % 3]);
                let [a, b, c, d] = [0, one, one + other, other].map(|back| vertices[index - back]);
                mesh.push_quad(if corners[0] < 0.0 { [a, b, c, d] } else { [d, c, b, a] });
            }
        });
        mesh
    }

    /// Below zero inside the blended shape, and above it on the whole border of the grid.
    fn values(&self, amount: f32) -> Vec<f32> {
        let [from, to] = &self.ends;
        let blended = from.distances.iter().zip(&to.distances).map(|(from, to)| from + (to - from) * amount);
        let mut values = Vec::from_iter(blended);
        // Thin parts that do not overlap would vanish on the way, so the surface moves out until the volume is kept.
        let mut sample = Vec::from_iter(values.iter().copied().step_by(7));
        let rank = (from.share_inside + (to.share_inside - from.share_inside) * amount) * (sample.len() - 1) as f32;
        let level = *sample.select_nth_unstable_by(rank as usize, f32::total_cmp).1;
        let level = level.max(0.0) * (16.0 * amount.min(1.0 - amount)).min(1.0);
        values.iter_mut().for_each(|value| *value -= level);
        let last = self.grid.counts - 1;
        for axis in IVec3::AXES {
            let sides = self.grid.between(IVec3::ZERO, last * (1 - axis)).chain(self.grid.between(last * axis, last));
            sides.map(|point| self.grid.index(point)).for_each(|index| values[index] = values[index].max(0.1));
        }
        values
    }
}

/// The mean of the places where the surface crosses a cell's edges.
fn crossing(corners: [f32; 8], offsets: [IVec3; 8]) -> Vec3 {
    let mut sum = Vec4::ZERO;
    for (from, bit) in (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, bit))).filter(|(from, bit)| from & bit == 0) {
        let (own, other) = (corners[from], corners[from | bit]);
        if (own < 0.0) != (other < 0.0) {
            sum += offsets[from].as_vec3().lerp(offsets[from | bit].as_vec3(), own / (own - other)).extend(1.0);
        }
    }
    sum.truncate() / sum.w
}

impl Field {
    fn new(geometry: &Geometry, bounds: Bounds, grid: Grid) -> Self {
        let (mesh, size) = (geometry.mesh(0), bounds.max - bounds.min);
        let share = |point: Vec3| Vec3::select(size.cmpgt(Vec3::ZERO), (point - bounds.min) / size, Vec3::splat(0.5));
        let on_grid = |&triangle: &[u32; 3]| mesh.corners(triangle).map(|point| MARGIN + share(point) * grid.filled);
        let triangles = Vec::from_iter(mesh.triangles().iter().map(on_grid));
        let nearest = nearest_points(&triangles, grid);
        let windings = (geometry.closed || mesh.is_watertight()).then(|| windings(&triangles, grid));
        let signed = grid.between(IVec3::ZERO, grid.counts).enumerate().map(|(index, point)| {
            let distance = nearest[index].0.distance(point.as_vec3()).min(MOST_CELLS_ALONG);
            windings.as_ref().map_or(distance - SHEET, |all| if all[index] > 0 { -distance } else { distance })
        });
        let distances = Vec::from_iter(signed);
        let color = |&(_, triangle): &(Vec3, u32)| mesh.colors.get(*mesh.indices.get(3 * triangle as usize)? as usize);
        let share_inside = distances.iter().filter(|&&distance| distance < 0.0).count() as f32 / grid.len() as f32;
        Self { bounds, distances, colors: nearest.iter().map_while(color).copied().collect(), share_inside }
    }
}

/// For each point of the grid, the nearest point of the surface and its triangle. Those beside the surface are measured,
/// and the rest take the best of their neighbours'.
fn nearest_points(triangles: &[[Vec3; 3]], grid: Grid) -> Vec<(Vec3, u32)> {
    let mut nearest = vec![(Vec3::splat(1e6), 0); grid.len()];
    let offer = |own: &mut (Vec3, u32), point: Vec3, other: (Vec3, u32)| {
        if other.0.distance_squared(point) < own.0.distance_squared(point) {
            *own = other;
        }
    };
    for (number, &corners @ [a, b, c]) in (0..).zip(triangles) {
        let (bounds, normal) = (Bounds::around(corners), (b - a).cross(c - a).normalize_or_zero());
        for point in grid.between(bounds.min.floor().as_ivec3() - 1, bounds.max.ceil().as_ivec3() + 1) {
            let place = point.as_vec3();
            if normal.dot(place - a).abs() < 2.0 {
                offer(&mut nearest[grid.index(point)], place, (nearest_on(corners, normal, place), number));
            }
        }
    }
    let places = Vec::from_iter(grid.between(IVec3::ZERO, grid.counts).map(|point| point.as_vec3()));
    for stride in grid.strides().repeat(2) {
        let forwards = (stride..grid.len()).map(|index| (index, index - stride));
        for (index, neighbor) in forwards.clone().chain(forwards.rev().map(|(later, earlier)| (earlier, later))) {
            let other = nearest[neighbor];
            offer(&mut nearest[index], places[index], other);
        }
    }
    nearest
}

fn nearest_on([a, b, c]: [Vec3; 3], normal: Vec3, point: Vec3) -> Vec3 {
    let edges = [(a, b), (b, c), (c, a)];
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return point - normal * normal.dot(point - a);
    }
    let on_edges = edges.map(|(from, to)| {
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to).max(1e-20)).clamp(0.0, 1.0))
    });
    let nearer =
        |one: Vec3, other: Vec3| if one.distance_squared(point) < other.distance_squared(point) { one } else { other };
    nearer(nearer(on_edges[0], on_edges[1]), on_edges[2])
}

/// For each point of the grid, how many more surfaces a ray along Z has entered than left on its way there.
fn windings(triangles: &[[Vec3; 3]], grid: Grid) -> Vec<i32> {
    /// Keeps the rays off the edges, where both triangles would count or neither.
    const ASIDE: DVec2 = DVec2::new(1.37e-5, 2.93e-5);
    let mut windings = vec![0; grid.len()];
    for &corners in triangles {
        let bounds = Bounds::around(corners);
        for point in grid.between(bounds.min.as_ivec3().with_z(0), bounds.max.as_ivec3().with_z(0)) {
            let [a, b, c] = corners.map(|corner| corner.truncate().as_dvec2() - point.truncate().as_dvec2() - ASIDE);
            let weights = [b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)];
            let area: f64 = weights.iter().sum();
            if weights.iter().all(|weight| weight * area > 0.0) {
                let depth: f64 = corners.iter().zip(weights).map(|(it, weight)| f64::from(it.z) * weight / area).sum();
                windings[grid.index(point.with_z(depth.ceil() as i32))] -= area.signum() as i32;
            }
        }
    }
    let layer = grid.strides()[2];
    for index in layer..grid.len() {
        windings[index] += windings[index - layer];
    }
    windings
}
