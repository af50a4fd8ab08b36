//! Which points lie near which, found on a hashed grid, and sums over those neighbours.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use glam::{DVec3, I64Vec3};
use rhai::Dynamic;

use super::columns::len;
use super::reductions::by_component;
use super::selection::checked_row;
use super::{Column, Each, Element, Outcome, Topic, Value, all_finite, fail, fail_with, number, work};

/// The most neighbours that all points together may have.
const MAX_PAIRS: usize = 1 << 25;
/// The work units for sorting one point into the grid and looking up the cells around it.
const UNITS_PER_POINT: usize = 8;
/// How many pairs are tested, or summed, for one work unit.
const PAIRS_PER_UNIT: usize = 16;

#[derive(Clone, PartialEq)]
pub struct Neighbors(Rc<Lists>);

#[derive(PartialEq)]
struct Lists {
    points: Vec<DVec3>,
    radius: f64,
    /// For each point, where its neighbours are in `rows`.
    spans: Vec<Range<usize>>,
    rows: Vec<u32>,
}

pub fn register(api: &mut Topic) {
    api.heading("Neighbours");
    api.engine.register_type_with_name::<Neighbors>("Neighbors");
    let description = "For each of a column of points, the others that are at most `radius` away.";
    api.function("neighbors(points, radius) -> Neighbors", description, |points: Dynamic, radius: Dynamic| {
        Neighbors::find(points, &radius, usize::MAX)
    });
    let signature = "neighbors(points, radius, most: int) -> Neighbors";
    api.function(
        signature,
        "The same, keeping only the nearest few.",
        |points: Dynamic, radius: Dynamic, most: i64| Neighbors::find(points, &radius, most.max(0) as usize),
    );

    api.function("get count(near: Neighbors) -> column", "How many neighbours each point has.", |near: Neighbors| {
        near.per_point(|_, rows| rows.len() as i64).map(Value::Integers)?.into_dynamic()
    });
    let description = "The row of each point's nearest neighbour, or -1 if it has none.";
    api.function("get nearest(near: Neighbors) -> column", description, Neighbors::nearest);
    let description = "A push away from each neighbour, summed. It falls from 1 at contact to 0 at the radius.";
    api.function("get separation(near: Neighbors) -> vec3", description, Neighbors::separation);
    let description = "For each point, the total of a column over its neighbours.";
    api.function("sum(near: Neighbors, column) -> column", description, |near: Neighbors, column: Dynamic| {
        near.summarise(column, |_, total, _| total)
    });
    let description = "For each point, the average of a column over its neighbours, or its own row if it has none.";
    api.function("mean(near: Neighbors, column) -> column", description, |near: Neighbors, column: Dynamic| {
        near.summarise(column, |own, total, count| if count == 0 { own } else { total / count as f64 })
    });
    api.function("get [](near: Neighbors, row: int) -> column", "The rows of one point's neighbours.", Neighbors::rows);
}

impl Neighbors {
    fn find(points: Dynamic, radius: &Dynamic, most: usize) -> Outcome<Self> {
        let points = Value::read(points)?;
        work::charge((UNITS_PER_POINT * len(&points)?) as u64)?;
        let radius = number(radius)?;
        if !(radius > 0.0 && radius.is_finite()) {
            return Err(fail(format!("the radius must be above 0, found {radius}")));
        }
        if !points.clone().axes()?.iter().all(|axis| all_finite(axis.values())) {
            return Err(fail("one of these points is infinite or not a number"));
        }
        let points = points.points()?.values().to_vec();
        let mut lists = Lists { spans: vec![0..0; points.len()], points, radius, rows: Vec::new() };
        lists.fill(most)?;
        Ok(Self(Rc::new(lists)))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.0.points[..]) + size_of_val(&self.0.spans[..]) + size_of_val(&self.0.rows[..])
    }

    fn of(&self, row: usize) -> &[u32] {
        &self.0.rows[self.0.spans[row].clone()]
    }

    fn per_point<T: Element>(&self, function: impl Fn(usize, &[u32]) -> T) -> Outcome<Each<T>> {
        work::charge_loop(self.0.rows.len(), PAIRS_PER_UNIT)?;
        Each::tabulate(Some(self.0.points.len()), |row| function(row, self.of(row)))
    }

    fn rows(self, row: i64) -> Outcome<Column<i64>> {
        let rows = self.of(checked_row(row, self.0.points.len())?);
        work::charge(rows.len() as u64)?;
        let mut rows: Vec<_> = rows.iter().map(|&row| i64::from(row)).collect();
        rows.sort_unstable();
        Ok(rows.into())
    }

    fn nearest(self) -> Outcome<Dynamic> {
        let nearest = self
            .per_point(|row, others| others.iter().copied().min_by(self.0.by_distance_from(row)).map_or(-1, i64::from));
        Value::Integers(nearest?).into_dynamic()
    }

    fn separation(self) -> Outcome<Dynamic> {
        let Lists { points, radius, .. } = &*self.0;
        let pushes = self.per_point(|row, others| {
            let push = |&other: &u32| {
                let away = points[row] - points[other as usize];
                let distance = away.length();
                // Points in one place have no direction between them, yet must part.
                let tie_break = if row < other as usize { DVec3::NEG_X } else { DVec3::X };
                if distance > 0.0 { away * (1.0 / distance - 1.0 / radius) } else { tie_break }
            };
            others.iter().map(push).sum::<DVec3>()
        });
        Value::from_points(pushes?)?.into_dynamic()
    }

    /// `finish` takes a point's own value, its neighbours' total and their number.
    fn summarise(&self, column: Dynamic, finish: fn(f64, f64, usize) -> f64) -> Outcome<Dynamic> {
        let summary = by_component(Value::read(column)?, &|numbers| {
            let numbers = numbers.clone().into_column(self.0.points.len())?;
            let numbers = numbers.values();
            self.per_point(|row, others| {
                finish(numbers[row], others.iter().fold(0.0, |sum, &other| sum + numbers[other as usize]), others.len())
            })
        });
        summary?.into_dynamic()
    }
}

impl Lists {
    fn by_distance_from(&self, row: usize) -> impl Fn(&u32, &u32) -> std::cmp::Ordering {
        let distance = move |other: u32| self.points[row].distance_squared(self.points[other as usize]);
        move |&a, &b| distance(a).total_cmp(&distance(b)).then(a.cmp(&b))
    }

    fn fill(&mut self, most: usize) -> Outcome<()> {
        let grid = Grid::new(&self.points, self.radius);
        let (mut candidates, mut found) = (Vec::new(), Vec::new());
        for cell in grid.entries.chunk_by(|a, b| a.cell == b.cell) {
            candidates.clear();
            candidates.extend(grid.around(cell[0].cell).map(|entry| (entry.row, self.points[entry.row as usize])));
            work::charge_loop(cell.len() * candidates.len(), PAIRS_PER_UNIT)?;
            for entry in cell {
                self.keep_near(entry.row, &candidates, &mut found);
                if found.len() > most {
                    work::charge_loop(found.len(), work::PLAIN_PER_UNIT)?;
                    found.select_nth_unstable_by(most, self.by_distance_from(entry.row as usize));
                    found.truncate(most);
                    found.sort_unstable();
                }
                self.spans[entry.row as usize] = self.rows.len()..self.rows.len() + found.len();
                self.rows.extend_from_slice(&found);
                if self.rows.len() > MAX_PAIRS {
                    let hint = "use a smaller radius, or keep the nearest few: `neighbors(points, radius, 10)`";
                    return Err(fail_with(format!("these points have more than {MAX_PAIRS} neighbours in all"), hint));
                }
            }
        }
        Ok(())
    }

    /// Has no branch on the distance, which the processor could not predict.
    fn keep_near(&self, row: u32, candidates: &[(u32, DVec3)], found: &mut Vec<u32>) {
        let (point, limit) = (self.points[row as usize], self.radius * self.radius);
        found.resize(candidates.len(), 0);
        let mut count = 0;
        for &(other, other_point) in candidates {
            found[count] = other;
            count += usize::from((point.distance_squared(other_point) <= limit) & (other != row));
        }
        found.truncate(count);
    }
}

/// Points sorted into cubes as wide as the radius, so that neighbours are in adjacent cubes.
struct Grid {
    entries: Vec<Entry>,
    cells: HashMap<I64Vec3, Range<usize>>,
}

struct Entry {
    cell: I64Vec3,
    row: u32,
}

impl Grid {
    fn new(points: &[DVec3], width: f64) -> Self {
        let entry = |(row, point): (u32, &DVec3)| Entry { cell: (*point / width).floor().as_i64vec3(), row };
        let mut entries: Vec<_> = (0..).zip(points).map(entry).collect();
        entries.sort_unstable_by_key(|entry| (entry.cell.to_array(), entry.row));
        let mut cells = HashMap::default();
        for (index, entry) in entries.iter().enumerate() {
            cells.entry(entry.cell).or_insert(index..index).end += 1;
        }
        Self { entries, cells }
    }

    fn around(&self, cell: I64Vec3) -> impl Iterator<Item = &Entry> {
        let adjacent = (0..27).map(move |n| cell.wrapping_add(I64Vec3::new(n / 9, n / 3 % 3, n % 3) - 1));
        adjacent.filter_map(|cell| self.cells.get(&cell)).flat_map(|span| &self.entries[span.clone()])
    }
}
