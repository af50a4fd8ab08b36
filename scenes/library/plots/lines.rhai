// Curves and areas. Their points are shares of the axes, and NaN stands for a gap.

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
    if type_of(item) == "array" && item.len() == 2 { vec3(item[0], item[1], 0) } else { item ?? GAP }
}

/// The shares of what a function gives, which is y or a whole point.
fn share_at(axes, function, input) {
    let result = function.call(input) ?? NAN;
    as_shares(axes, if type_of(result) == "vec3" { result } else { vec3(input, result, axes.low.z) })
}

/// Reads a function in even steps, and then more finely wherever it bends, jumps or ends.
fn sampled(axes, function, range) {
    if !space::are_numbers(range, 2) {
        throw "a function's range is two numbers, not " + range.to_debug() + "\nhint: write `[0, TAU]`";
    }
    let inputs = lerp(range[0], range[1], column(0..STEPS + 1) / STEPS.to_float());
    let results = [];
    let has_points = false;
    for input in inputs.to_array() {
        let result = function.call(input) ?? NAN;
        has_points = has_points || type_of(result) == "vec3";
        results.push(result);
    }
    let shares = as_shares(axes, if has_points {
        column(results.map(|result| vec3(result)))
    } else {
        vec3(inputs, column(results), axes.low.z)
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
        shares = if kept.len() == 0 { column(0, GAP) } else { clamp(column(kept), 0, 1) };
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

/// A curve as an array that goes straight to y = 0 at its ends and its gaps.
fn grounded(axes, shares) {
    let ground = -axes.low.y / axes.span.y;
    let outline = [];
    let last = GAP;
    for point in shares.to_array() + [GAP] {
        let is_there = is_finite(point.x + point.y);
        if is_there != is_finite(last.x + last.y) { outline.push(vec3(if is_there { point.x } else { last.x }, ground, 0)); }
        if is_there { outline.push(point); }
        last = point;
    }
    outline
}

/// Gives a mesh the inside of an outline, as upright strips between one corner's x and the next's.
fn fill(mesh, axes, outline) {
    if axes.is_solid { throw "an area needs axes with no `z`\nhint: `plots::surface` draws on these"; }
    let triangles = [];
    if outline.len() > 2 {
        let corners = within_ranges(outline);
        let order = ranking(column(corners).x).to_array();
        let edges = [];
        let left = 0.0;
        for corner in order {
            let right = corners[corner].x;
            if right > left { triangles.add_strip(corners, edges, left, right); }
            left = right;
            // Each edge has two corners: the first that is passed starts it, and the second ends it.
            for side in 0..2 {
                let edge = (corner + corners.len() - side) % corners.len();
                let known = edges.index_of(edge);
                if known < 0 { edges.push(edge); } else { edges.remove(known); }
            }
        }
    }
    mesh.shape.positions = if triangles.len() == 0 { [] } else { space::placed(axes, column(triangles)) };
}

/// An outline pressed into the ranges, with a corner added wherever it crosses the end of one.
fn within_ranges(outline) {
    if all(space::are_inside(column(outline))) { return outline; }
    for axis in 0..2 {
        let cut = [];
        let last = outline[-1];
        for point in outline {
            if floor(last[axis]) != floor(point[axis]) {
                for limit in if point[axis] > last[axis] { [0, 1] } else { [1, 0] } {
                    let share = (limit - last[axis]) / (point[axis] - last[axis]);
                    if share > 0 && share < 1 { cut.push(lerp(last, point, share)); }
                }
            }
            cut.push(point);
            last = point;
        }
        outline = cut;
    }
    clamp(column(outline), 0, 1).to_array()
}

/// Adds the triangles between the first and the second of the edges that cross a strip, the third and the fourth, and so on.
private fn add_strip(corners, edges, left, right) {
    let heights = [];
    for edge in edges {
        let start = corners[edge];
        let way = corners[(edge + 1) % corners.len()] - start;
        heights.push(start.y + (vec3(left, right, 0) - start.x) * way.y / way.x);
    }
    if heights.len() > 2 { heights.sort(|one, other| one.x + one.y - other.x - other.y); }
    for pair in 0..heights.len() / 2 {
        let one = heights[2 * pair];
        let other = heights[2 * pair + 1];
        let apart = other - one;
        let first = vec3(right, one.y, 0);
        let second = vec3(left, other.x, 0);
        if apart.x * apart.y < 0 {
            first = lerp(vec3(left, one.x, 0), first, apart.x / (apart.x - apart.y));
            second = first;
        }
        this.push(vec3(left, one.x, 0));
        this.push(first);
        this.push(vec3(left, other.x, 0));
        this.push(second);
        this.push(vec3(right, one.y, 0));
        this.push(vec3(right, other.y, 0));
    }
}
