//! The flat faces that close a cut solid.

use foldhash::{HashMap, HashSet};
use glam::{DVec4, Vec2, Vec3, vec2};
use indexmap::IndexMap;
use lyon_tessellation::FillRule;

use super::clip::{Face, RimEdge, Surface};
use super::shells::{Sets, bits};
use crate::geometry::Mesh;
use crate::geometry::builders::region::Region;

/// One connected piece of a cap.
#[derive(Default)]
pub(super) struct Patch {
    /// The shell that its outer edge lies on.
    pub shell: u32,
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Patch {
    /// The whole patch gets the UVs and the colour of the middle of one triangle, and so is of one colour.
    pub fn add_to(self, surface: &mut Surface, face: Face, normal: Vec3, (whole, triangle): (&Mesh, usize)) {
        fn extend<T: Copy + std::iter::Sum + std::ops::Div<f32, Output = T>>(
            own: &mut Vec<T>,
            whole: &[T],
            corners: [u32; 3],
            len: usize,
        ) {
            if !whole.is_empty() {
                own.resize(len, corners.iter().map(|&corner| whole[corner as usize]).sum::<T>() / 3.0);
            }
        }
        let (mesh, corners) = (&mut surface.mesh, whole.triangles()[triangle]);
        let (first, len) = (mesh.positions.len() as u32, mesh.positions.len() + self.positions.len());
        mesh.positions.extend(self.positions);
        mesh.normals.resize(len, normal);
        extend(&mut mesh.uvs, &whole.uvs, corners, len);
        extend(&mut mesh.second_uvs, &whole.second_uvs, corners, len);
        extend(&mut mesh.colors, &whole.colors, corners, len);
        if !whole.tangents.is_empty() {
            mesh.tangents.resize(len, normal.any_orthonormal_vector().extend(1.0));
        }
        mesh.indices.extend(self.triangles.iter().flatten().map(|corner| first + corner));
        surface.faces.resize(mesh.triangles().len(), face);
    }
}

/// Fills the rim. Shells that overlap give one patch, and a hollow gives a hole, since its rim runs the other way.
pub(super) fn patches(rim: &[RimEdge], plane: DVec4) -> Vec<Patch> {
    // Dropping one coordinate keeps the others exact, so the cap meets the rest with no gap.
    let depth = plane.truncate().abs().max_position();
    let [across, up] = if plane[depth] > 0.0 { [1, 2] } else { [2, 1] }.map(|step| (depth + step) % 3);
    let flat = |point: Vec3| vec2(point[across], point[up]);
    let outlines: Vec<Vec<Vec2>> =
        loops(rim).into_iter().map(|points| points.into_iter().map(flat).collect()).collect();
    let Some(region) = (!outlines.is_empty()).then(|| Region::fill(&outlines, FillRule::NonZero)).flatten() else {
        return Vec::new();
    };

    let ends = rim.iter().flat_map(|edge| edge.ends.map(|end| (bits(flat(end).extend(0.0)), (end, edge.shell))));
    let on_rim: HashMap<_, _> = ends.collect();
    let mut sets = Sets::new(region.points.len());
    region.triangles.iter().for_each(|&corners| sets.join(corners));
    let (mut patches, mut numbers) = (IndexMap::<u32, Patch>::new(), Vec::new());
    // The points come in the order of a sweep, so the first of each patch is on its outer edge.
    for (index, &point) in (0..).zip(&region.points) {
        let (position, shell) = on_rim.get(&bits(point.extend(0.0))).copied().unwrap_or_else(|| {
            let mut position = Vec3::ZERO;
            (position[across], position[up]) = (point.x, point.y);
            position[depth] = (-super::clip::height(plane, position) / plane[depth]) as f32;
            (position, rim[0].shell)
        });
        let patch = patches.entry(sets.root(index)).or_insert_with(|| Patch { shell, ..Patch::default() });
        numbers.push(patch.positions.len() as u32);
        patch.positions.push(position);
    }
    for corners in &region.triangles {
        patches[&sets.root(corners[0])].triangles.push(corners.map(|corner| numbers[corner as usize]));
    }
    patches.into_values().collect()
}

/// Joins edges end to start. Where a seam of the mesh leaves a gap, the nearest loose start follows.
fn loops(rim: &[RimEdge]) -> Vec<Vec<Vec3>> {
    let mut onward = HashMap::<_, Vec<Vec3>>::default();
    rim.iter().for_each(|edge| onward.entry(bits(edge.ends[0])).or_default().push(edge.ends[1]));
    let reached: HashSet<_> = rim.iter().map(|edge| bits(edge.ends[1])).collect();
    let starts = || rim.iter().map(|edge| edge.ends[0]);
    let (mut closed, mut open) = (Vec::new(), Vec::new());
    for start in starts().filter(|&start| !reached.contains(&bits(start))).chain(starts()) {
        let chain: Vec<_> = std::iter::successors(Some(start), |&at| onward.get_mut(&bits(at))?.pop()).collect();
        match chain[..] {
            [_] => {}
            [first, .., last] if first == last => closed.push(chain),
            _ => open.push(chain),
        }
    }
    while let Some(mut chain) = open.pop() {
        loop {
            let gap = |other: &[Vec3]| other[0].distance_squared(chain[chain.len() - 1]);
            let nearest = (0..open.len()).min_by(|&one, &other| gap(&open[one]).total_cmp(&gap(&open[other])));
            let Some(next) = nearest.filter(|&next| gap(&open[next]) < gap(&chain)) else { break };
            chain.extend(open.swap_remove(next));
        }
        closed.push(chain);
    }
    closed
}
