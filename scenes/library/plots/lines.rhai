// Curves. Their points are shares of the axes, and NaN stands for a gap.

import "space.rhai" as space;

// A function is first read at the ends of this many even steps.
const STEPS = 160;
// How far a curve may stray from its function, and the least jump that is a gap.
const SLACK = 0.0004;
const LEAST_JUMP = 0.004;
const NAN = 0.0 / 0.0;
const GAP = vec3(NAN);

/// A column of shares from any of the sources that `plots::curve` takes.
fn read(axes, first, second, third) {
    if type_of(first) == "Fn" {
        return sampled(axes, first, second ?? [axes.low.x, axes.low.x + axes.span.x]);
    }
    let points = if type_of(second) == "string" {
        vec3(numbers(cells(first, second)), numbers(cells(first, third)), axes.low.z)
    } else if second != () {
        vec3(numbers(first), numbers(second), if third == () { axes.low.z } else { numbers(third) })
    } else {
        vectors(first)
    };
    as_shares(axes, points)
}

/// Flat axes take no notice of z.
fn as_shares(axes, points) {
    let shares = space::shares(axes, points);
    if axes.is_solid { shares } else { vec3(shares.x, shares.y, 0) }
}

fn cells(table, name) {
    if type_of(table) != "array" || type_of(name) != "string" || table.some(|row| type_of(row) != "map") {
        throw "expected a table and the names of its columns\nhint: write `data.cycle, \"volume\", \"pressure\"`";
    }
    if table.len() > 0 && !table.some(|row| name in row) {
        throw "the table has no column `" + name + "`\nhint: its columns are " + table[0].keys();
    }
    table.map(|row| row.get(name))
}

/// A column from a list of numbers, in which `()` is a gap.
fn numbers(list) {
    1.0 * column(if type_of(list) == "array" { list.map(|item| item ?? NAN) } else { list })
}

fn vectors(list) {
    if type_of(list) == "Vectors" { return list; }
    if type_of(list) != "array" || list.some(|item| space::is_number(item)) {
        throw "expected a function, or a list of points\nhint: write `|x| x * x`, or give x and y as two lists";
    }
    if list.len() == 0 { column(0, GAP) } else { column(list.map(|item| as_vector(item))) }
}

fn as_vector(item) {
    if type_of(item) == "array" && item.len() == 2 { vec3(item[0], item[1], 0) } else { vec3(item ?? NAN) }
}

fn is_point(value) {
    type_of(value) == "vec3" || type_of(value) == "array"
}

/// The shares of what a function gives, which is y or a whole point.
fn share_at(axes, function, input) {
    let result = function.call(input) ?? NAN;
    as_shares(axes, if is_point(result) { as_vector(result) } else { vec3(input, result, axes.low.z) })
}

/// Reads a function in even steps, and then more finely wherever it bends, jumps or ends.
fn sampled(axes, function, range) {
    if !space::are_numbers(range, 2) {
        throw "a function's range is two numbers, not " + range.to_debug() + "\nhint: write `[0, TAU]`";
    }
    let inputs = lerp(range[0], range[1], column(0..STEPS + 1) / STEPS.to_float());
    let results = inputs.to_array().map(|input| function.call(input));
    let first = results.find(|result| result != ()) ?? NAN;
    if !is_point(first) && type_of(first) != "f64" && type_of(first) != "i64" {
        throw "the function gives " + first.to_debug() + "\nhint: it must give a number, a point, or `()` for a gap";
    }
    let shares = as_shares(axes, if is_point(first) {
        column(results.map(|result| as_vector(result)))
    } else {
        vec3(inputs, numbers(results), axes.low.z)
    });

    let middles = column(1..STEPS);
    let is_smooth = length(shares[middles - 1] + shares[middles + 1] - 2 * shares[middles]) < 8 * SLACK;
    if all(is_smooth) { return shares; }
    let smooth = [true] + is_smooth.to_array() + [true];
    let even = shares.to_array();
    let finer = [even[0]];
    for step in 0..STEPS {
        if !smooth[step] || !smooth[step + 1] {
            finer.add_between(axes, function, inputs[step], even[step], inputs[step + 1], even[step + 1], 0);
        }
        finer.push(even[step + 1]);
    }
    column(finer)
}

/// Adds the points between two that are known. After a few halvings it follows only the longer half, to find an edge.
private fn add_between(axes, function, from, start, to, end, depth) {
    let reach = distance(start, end);
    let is_whole = is_finite(reach);
    if !is_finite(length(start)) && !is_finite(length(end)) || is_whole && depth >= 4 && reach < LEAST_JUMP { return; }
    if is_whole && depth > 0 && are_on_one_side(start, end) { return; }
    if depth == 24 {
        this.push(GAP);
        return;
    }
    let half = (from + to) / 2;
    let middle = share_at(axes, function, half);
    if distance(middle, (start + end) / 2) < SLACK { return; }
    let is_first_longer = if is_whole { distance(start, middle) > distance(middle, end) } else {
        is_finite(length(start)) != is_finite(length(middle))
    };
    // A pole that is hit exactly has an edge on both sides.
    let takes_both = depth < 3 || is_whole && !is_finite(length(middle));
    if takes_both || is_first_longer { this.add_between(axes, function, from, start, half, middle, depth + 1); }
    this.push(middle);
    if takes_both || !is_first_longer { this.add_between(axes, function, half, middle, to, end, depth + 1); }
}

fn are_on_one_side(start, end) {
    let low = min(start, end);
    let high = max(start, end);
    max(max(low.x, low.y), low.z) > 1 || min(min(high.x, high.y), high.z) < 0
}

/// Gives a line the parts of a curve that lie within the ranges.
fn draw(line, axes, shares) {
    let is_inside = space::are_inside(shares);
    let breaks = [];
    if !all(is_inside) {
        let steps = column(0..shares.len - 1);
        let start = shares[steps];
        let way = shares[steps + 1] - start;
        // How far along each step the curve enters the ranges, and leaves them.
        let to_low = (-space::MARGIN - start) / way;
        let to_high = (1 + space::MARGIN - start) / way;
        let sooner = min(to_low, to_high);
        let later = max(to_low, to_high);
        let enters = max(max(sooner.x, sooner.y), max(sooner.z, 0));
        let leaves = min(min(later.x, later.y), min(later.z, 1));
        let crosses = space::are_finite(way) & ((leaves - enters) * length(way) > 10 * space::MARGIN);
        let kept = steps[crosses | (is_inside[steps] & is_inside[steps + 1])];

        // Each step that is kept gives its end, and also its start unless it follows on from the last.
        let rows = column(0..2 * kept.len);
        let own = kept[rows / 2];
        let is_end = rows % 2 == 1;
        let is_given = is_end | !is_inside[own] | (kept[max(rows / 2 - 1, 0)] != own - 1);
        shares = clamp(start[own] + way[own] * select(is_end, leaves[own], enters[own]), 0, 1)[is_given];
        breaks = indices(!is_end[is_given]);
    }
    line.shape.points = space::placed(axes, shares);
    line.shape.breaks = breaks;
}
