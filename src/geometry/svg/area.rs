//! Parts of the plane, cut and joined by Clipper on a grid of whole numbers, within a limit on the work.

use clipper2_rust::{
    ClipType, FillRule, Path64, Paths64, Point64, PolyTree64, Rect64, boolean_op_64, boolean_op_tree_64,
    get_bounds_path, poly_tree_to_faces64,
};

/// The grid's steps along a drawing's longer side. An `f32` holds each of them exactly.
pub(super) const GRID: f32 = 1_048_576.0;

/// What each thing costs, where testing two boxes costs 1.
const WORK_PER_POINT: u64 = 50;
const WORK_PER_CROSSING: u64 = 400;
/// Each edge is tried against this many others, to estimate how many cross.
const SAMPLES: usize = 4;

/// The work that is left. Whatever takes some gives `None` once there is too little, before it starts.
pub(super) struct Allowance(pub u64);

impl Allowance {
    pub fn spend(&mut self, work: u64) -> Option<()> {
        self.0 = self.0.checked_sub(work)?;
        Some(())
    }

    pub fn spend_on_points(&mut self, count: usize) -> Option<()> {
        self.spend(WORK_PER_POINT.saturating_mul(count as u64))
    }

    /// Clipper sweeps a line down the plane. At each point it visits every edge that the line meets.
    fn spend_on_sweep<'a>(&mut self, outlines: impl Iterator<Item = &'a Path64>) -> Option<()> {
        let edges = Vec::from_iter(outlines.flat_map(edges));
        self.spend_on_points(edges.len())?;
        if edges.len() < 500 {
            return self.spend((edges.len() * edges.len() / 8) as u64);
        }
        let mut heights = Vec::from_iter(edges.iter().map(|[from, _]| from.y));
        heights.sort_unstable();
        let rank = |point: Point64| heights.partition_point(|&height| height < point.y);
        let visits: usize = edges.iter().map(|&[from, to]| rank(from).abs_diff(rank(to))).sum();
        let mut random = fastrand::Rng::with_seed(0);
        let tried = edges.iter().flat_map(|edge| [edge; SAMPLES]);
        let crossed = tried.filter(|edge| cross(edge, &edges[random.u32(..edges.len() as u32) as usize])).count();
        self.spend(visits as u64 + WORK_PER_CROSSING * crossed as u64 * (edges.len() / (2 * SAMPLES)) as u64)
    }
}

pub(super) fn edges(outline: &Path64) -> impl Iterator<Item = [Point64; 2]> {
    outline.iter().zip(outline.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

fn cross(one: &[Point64; 2], other: &[Point64; 2]) -> bool {
    let parts = |[a, b]: &[Point64; 2], ends: &[Point64; 2]| {
        let side = |c: Point64| (b.x - a.x) as f64 * (c.y - a.y) as f64 - (b.y - a.y) as f64 * (c.x - a.x) as f64;
        side(ends[0]) * side(ends[1]) < 0.0
    };
    parts(one, other) && parts(other, one)
}

/// Outlines that do not cross, with the inside on their left, and the box around each.
#[derive(Clone, Debug, Default)]
pub(super) struct Area {
    outlines: Vec<(Path64, Rect64)>,
    pub bounds: Rect64,
}

impl Area {
    fn new(outlines: Paths64) -> Self {
        let outlines = Vec::from_iter(outlines.into_iter().map(|outline| {
            let bounds = get_bounds_path(&outline);
            (outline, bounds)
        }));
        Self { bounds: around(outlines.iter().map(|(_, bounds)| *bounds)), outlines }
    }

    /// What any outlines enclose under a rule.
    pub fn inside(outlines: &Paths64, rule: FillRule, allowance: &mut Allowance) -> Option<Self> {
        allowance.spend_on_sweep(outlines.iter())?;
        Some(Self::new(boolean_op_64(ClipType::Union, rule, outlines, &Paths64::new())))
    }

    pub fn union(mut areas: Vec<Self>, allowance: &mut Allowance) -> Option<Self> {
        if areas.len() <= 1 {
            return Some(areas.pop().unwrap_or_default());
        }
        // Halves lose their inner edges before they meet, so a heap of shapes has few crossings.
        let later = areas.split_off(areas.len() / 2);
        let halves = [Self::union(areas, allowance)?, Self::union(later, allowance)?];
        if !halves[0].bounds.intersects(&halves[1].bounds) {
            return Some(Self::new(halves.into_iter().flat_map(Self::into_outlines).collect()));
        }
        Self::inside(&halves.into_iter().flat_map(Self::into_outlines).collect(), FillRule::NonZero, allowance)
    }

    pub fn is_empty(&self) -> bool {
        self.outlines.is_empty()
    }

    pub fn into_outlines(self) -> Paths64 {
        self.outlines.into_iter().map(|(outline, _)| outline).collect()
    }

    /// The outlines that matter within `bounds`.
    fn near(&self, bounds: Rect64) -> impl Iterator<Item = &Path64> {
        self.outlines.iter().filter(move |(_, own)| own.intersects(&bounds)).map(|(outline, _)| outline)
    }

    pub fn without<'a>(self, others: impl IntoIterator<Item = &'a Self>, allowance: &mut Allowance) -> Option<Self> {
        let mut cutters = Paths64::new();
        for other in others {
            allowance.spend(1)?;
            if other.bounds.intersects(&self.bounds) {
                allowance.spend(other.outlines.len() as u64)?;
                cutters.extend(other.near(self.bounds).cloned());
            }
        }
        if cutters.is_empty() || self.is_empty() {
            return Some(self);
        }
        Self::combined(ClipType::Difference, &self.into_outlines(), &cutters, allowance)
    }

    pub fn within(&self, other: &Self, allowance: &mut Allowance) -> Option<Self> {
        allowance.spend(1)?;
        if !self.bounds.intersects(&other.bounds) {
            return Some(Self::default());
        }
        if other.is_box() && other.bounds.contains_rect(&self.bounds) {
            return Some(self.clone());
        }
        let (own, theirs) = (self.near(other.bounds).cloned().collect(), other.near(self.bounds).cloned().collect());
        Self::combined(ClipType::Intersection, &own, &theirs, allowance)
    }

    fn is_box(&self) -> bool {
        let is_square_to_axes = |[from, to]: [Point64; 2]| from.x == to.x || from.y == to.y;
        matches!(&self.outlines[..], [(only, _)] if only.len() == 4 && edges(only).all(is_square_to_axes))
    }

    fn combined(how: ClipType, own: &Paths64, theirs: &Paths64, allowance: &mut Allowance) -> Option<Self> {
        allowance.spend_on_sweep(own.iter().chain(theirs))?;
        Some(Self::new(boolean_op_64(how, FillRule::NonZero, own, theirs)))
    }
}

pub(super) fn around(boxes: impl Iterator<Item = Rect64>) -> Rect64 {
    let join = |one: Rect64, other: Rect64| Rect64 {
        left: one.left.min(other.left),
        top: one.top.min(other.top),
        right: one.right.max(other.right),
        bottom: one.bottom.max(other.bottom),
    };
    boxes.reduce(join).unwrap_or_default()
}

/// The connected parts of what `outlines` enclose: for each, its outer edge and then its holes.
pub(super) fn islands(outlines: &Paths64, allowance: &mut Allowance) -> Option<Vec<Paths64>> {
    allowance.spend_on_sweep(outlines.iter())?;
    let mut tree = PolyTree64::new();
    boolean_op_tree_64(ClipType::Union, FillRule::NonZero, outlines, &Paths64::new(), &mut tree);
    Some(poly_tree_to_faces64(&tree).into_iter().map(|face| [vec![face.outer], face.holes].concat()).collect())
}
