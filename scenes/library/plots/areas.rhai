// Areas. An outline is a column of shares whose last point joins its first.

import "columns.rhai" as columns;
import "space.rhai" as space;

/// The outline of a curve that goes straight to y = 0 at its ends and its gaps.
fn grounded(axes, shares) {
    // Each point may have a foot before it and one after it.
    let rows = column(0..3 * shares.len);
    let own = rows / 3;
    let beside = own + rows % 3 - 1;
    let is_there = space::are_finite(shares);
    let goes_on = (beside >= 0) & (beside < shares.len) & is_there[max(min(beside, shares.len - 1), 0)];
    let kept = rows[is_there[own] & ((beside == own) | !goes_on)];
    let points = shares[kept / 3];
    vec3(points.x, select(kept % 3 == 1, points.y, -axes.low.y / axes.span.y), 0)
}

/// Gives a mesh the area between a curve and y = 0.
fn fill_under(mesh, axes, shares) {
    let steps = column(0..max(shares.len - 1, 0));
    let left = shares[steps];
    let right = shares[steps + 1];
    if all(right.x >= left.x) && all(space::are_inside(shares)) {
        // The curve's own steps are the strips.
        let ground = clamp(-axes.low.y / axes.span.y, 0, 1);
        show(mesh, axes, between(vec3(left.x, ground, 0), vec3(right.x, ground, 0), left, right));
    } else {
        fill(mesh, axes, grounded(axes, shares));
    }
}

/// Gives a mesh the area between two curves.
fn fill_between(mesh, axes, one, other) {
    let back = grounded(axes, other);
    fill(mesh, axes, columns::joined(grounded(axes, one), back[back.len - 1 - column(0..back.len)]));
}

/// Gives a mesh the inside of an outline.
fn fill(mesh, axes, outline) {
    show(mesh, axes, if outline.len < 3 { column(0, vec3()) } else { triangles(within_ranges(outline)) });
}

fn show(mesh, axes, corners) {
    if axes.is_solid { throw "an area needs axes with no `z`\nhint: `plots::surface` draws on these"; }
    mesh.shape.positions = space::placed(axes, corners);
}

fn following(outline) {
    outline[(column(0..outline.len) + 1) % outline.len]
}

/// An outline pressed into the ranges, with a corner added wherever it crosses the end of one.
fn within_ranges(outline) {
    if all(space::are_inside(outline)) { return outline; }
    for axis in [vec3(1, 0, 0), vec3(0, 1, 0)] {
        // Each edge gives its start, and then the places where it meets the two ends of the range.
        let rows = column(0..3 * outline.len);
        let start = outline[rows / 3];
        let way = following(outline)[rows / 3] - start;
        let limit = select((dot(way, axis) > 0) ^ (rows % 3 == 1), 1, 0);
        let share = select(rows % 3 == 0, 0.0, (limit - dot(start, axis)) / dot(way, axis));
        outline = (start + way * share)[(rows % 3 == 0) | ((share > 0) & (share < 1))];
    }
    clamp(outline, 0, 1)
}

/// The corners' x cut the plane into upright strips. In each, the inside lies between the lowest edge and the second,
/// the third and the fourth, and so on.
fn triangles(corners) {
    let order = ranking(corners.x);
    let borders = corners.x[order];
    let ranks = ranking(order);

    // A row for each strip that each edge crosses.
    let next_ranks = following(ranks);
    let parts = columns::split_rows(abs(ranks - next_ranks));
    let strips = min(ranks, next_ranks)[parts.row] + parts.place;
    let has_width = borders[strips + 1] > borders[strips];
    let edges = parts.row[has_width];
    strips = strips[has_width];

    let start = corners[edges];
    let way = following(corners)[edges] - start;
    let left = vec3(borders[strips], start.y + way.y * (borders[strips] - start.x) / way.x, 0);
    let right = vec3(borders[strips + 1], start.y + way.y * (borders[strips + 1] - start.x) / way.x, 0);
    let stacked = ranking(4 * strips + left.y + right.y);
    let pairs = column(0..stacked.len / 2);
    let lower = stacked[2 * pairs];
    let upper = stacked[2 * pairs + 1];
    between(left[lower], right[lower], left[upper], right[upper])
}

/// Two triangles between each lower edge and its upper one. If those cross, the triangles meet there.
fn between(low_left, low_right, high_left, high_right) {
    let left_gap = high_left.y - low_left.y;
    let right_gap = high_right.y - low_right.y;
    let do_cross = left_gap * right_gap < 0;
    let crossing = lerp(low_left, low_right, left_gap / (left_gap - right_gap));
    let first = [low_left, select(do_cross, crossing, low_right), high_left];
    let second = [select(do_cross, crossing, high_left), low_right, high_right];
    let corners = column(6 * low_left.len, vec3());
    let starts = 6 * column(0..low_left.len);
    for (corner, place) in first + second { corners[starts + place] = corner; }
    corners
}
