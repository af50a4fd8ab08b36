// Curves. Their points are shares of the axes, and NaN stands for a gap.

import "columns.rhai" as columns;
import "space.rhai" as space;

// A function is first read at the ends of this many even steps. Where it bends, a step is split into parts.
const STEPS = 160;
const MOST_PARTS = 8;
// How far a curve may stray from its function, and the least jump that is a gap.
const SLACK = 0.0004;
const LEAST_JUMP = 0.004;
// How often a step is halved to find a jump or an end.
const HALVINGS = 16;

/// A column of shares from any of the sources that `plots::curve` takes.
fn read(axes, first, second, third) {
    if type_of(first) == "Fn" {
        return sampled(axes, first, second ?? [axes.low.x, axes.low.x + axes.span.x]);
    }
    let points = if type_of(second) == "string" {
        let lists = [second, third].map(|name| columns::numbers(columns::cells(first, name)));
        vec3(lists[0], lists[1], axes.low.z)
    } else if second != () {
        let heights = if third == () { axes.low.z } else { columns::numbers(third) };
        vec3(columns::numbers(first), columns::numbers(second), heights)
    } else {
        columns::vectors(first)
    };
    as_shares(axes, points)
}

/// Flat axes take no notice of z.
fn as_shares(axes, points) {
    let shares = space::shares(axes, points);
    if axes.is_solid { shares } else { vec3(shares.x, shares.y, 0) }
}

/// The shares of what a function gives, which is y or a whole point.
fn shares_at(axes, function, inputs) {
    let results = columns::results(function, inputs);
    as_shares(axes, if type_of(results) == "Vectors" { results } else { vec3(inputs, results, axes.low.z) })
}

fn share_at(axes, function, input) {
    let result = function.call(input) ?? columns::NAN;
    if columns::is_point(result) { return as_shares(axes, columns::as_vector(result)); }
    as_shares(axes, vec3(input, result, axes.low.z))
}

/// Reads a function in even steps, and then more finely wherever it bends, jumps or ends.
fn sampled(axes, function, range) {
    if !space::are_numbers(range, 2) {
        throw "a function's range is two numbers, not " + range.to_debug() + "\nhint: write `[0, TAU]`";
    }
    let stride = (range[1] - range[0]) / STEPS.to_float();
    let shares = shares_at(axes, function, range[0] + stride * column(0..STEPS + 1));
    let middles = column(1..STEPS);
    let before = shares[middles - 1];
    let after = shares[middles + 1];
    let turns = before + after - 2 * shares[middles];
    if all(length(turns) < 8 * SLACK) { return shares; }

    // A step strays by the square of its length. The last row stands for the end.
    let bends = length(cross(turns, normalize(after - before))) / (8 * SLACK);
    let wanted = select(bends < 1e100, clamp(ceil(sqrt(bends)), 1, MOST_PARTS), 1).to_int();
    let steps = column(0..STEPS + 1);
    let counts = max(wanted[max(min(steps - 1, STEPS - 2), 0)], wanted[min(steps, STEPS - 2)]);
    counts[STEPS] = 1;
    let parts = columns::split_rows(counts);
    let widths = 1.0 / counts[parts.row];
    let inputs = range[0] + stride * (parts.row + parts.place * widths);
    with_edges(axes, function, inputs, widths, shares_at(axes, function, inputs))
}

/// Looks closely at each step that has only one end, or that is steeper than both beside it, and much more so than one.
fn with_edges(axes, function, inputs, widths, shares) {
    let steps = column(0..shares.len - 1);
    let reaches = distance(shares[steps], shares[steps + 1]);
    let speeds = reaches / widths[steps];
    let earlier = speeds[max(steps - 1, 0)];
    let later = speeds[min(steps + 1, steps.len - 1)];
    let stands_out = (speeds >= max(earlier, later)) & (speeds > 1.5 * min(earlier, later));
    let is_there = space::are_finite(shares);
    let may_jump = (reaches > LEAST_JUMP) & (reaches < 1e100) & stands_out;

    let added = [];
    let places = [];
    for step in indices(may_jump | (is_there[steps] ^ is_there[steps + 1])) {
        let start = shares[step];
        let end = shares[step + 1];
        if may_jump[step] && are_on_one_side(start, end) { continue; }
        added += around_edge(axes, function, inputs[step], start, inputs[step + 1], end);
        places.pad(added.len(), step);
    }
    if added.len() == 0 { return shares; }
    let order = column(0..shares.len + added.len());
    order[column(shares.len..order.len)] = column(places);
    columns::joined(shares, column(added))[ranking(order)]
}

/// The points that are met by halving a step again and again, and keeping the half that holds its edge.
fn around_edge(axes, function, from, start, to, end) {
    let before = [];
    let after = [];
    for halving in 0..HALVINGS {
        let half = (from + to) / 2;
        let middle = share_at(axes, function, half);
        let first = distance(start, middle);
        let second = distance(middle, end);
        let is_in_first = if is_finite(first + second) { first > second } else {
            is_finite(length(start)) != is_finite(length(middle))
        };
        if is_in_first {
            after.push(middle);
            to = half;
            end = middle;
        } else {
            before.push(middle);
            from = half;
            start = middle;
        }
        if distance(start, end) < LEAST_JUMP { break; }
    }
    if distance(start, end) >= LEAST_JUMP { before.push(vec3(columns::NAN)); }
    after.reverse();
    before + after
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
        let inside = is_inside.to_array();
        let points = shares.to_array();
        let kept = [];
        let is_joined = false;
        for step in 1..points.len() {
            let start = points[step - 1];
            let end = points[step];
            if !inside[step - 1] || !inside[step] {
                let part = part_inside(start, end);
                if part.x >= part.y {
                    is_joined = false;
                    continue;
                }
                end = lerp(start, end, part.y);
                start = lerp(start, points[step], part.x);
            }
            if !is_joined {
                breaks.push(kept.len());
                kept.push(start);
            }
            kept.push(end);
            is_joined = inside[step];
        }
        shares = if kept.len() == 0 { column(0, vec3()) } else { clamp(column(kept), 0, 1) };
    }
    line.shape.points = space::placed(axes, shares);
    line.shape.breaks = breaks;
}

/// How far along a segment it enters the ranges, in x, and leaves them, in y.
fn part_inside(start, end) {
    if !is_finite(distance(start, end)) || are_on_one_side(start, end) { return vec3(); }
    let part = vec3(0, 1, 0);
    for axis in 0..3 {
        let change = end[axis] - start[axis];
        if change != 0 {
            let to_low = -start[axis] / change;
            let to_high = (1 - start[axis]) / change;
            part = vec3(max(part.x, min(to_low, to_high)), min(part.y, max(to_low, to_high)), 0);
        }
    }
    part
}
