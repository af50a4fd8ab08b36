// Areas. An outline is a column of shares whose last point joins its first.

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

/// One outline, and then another backwards.
fn there_and_back(there, back) {
    let outline = column(there.len + back.len, vec3());
    outline[column(0..there.len)] = there;
    outline[outline.len - 1 - column(0..back.len)] = back;
    outline
}

/// Gives a mesh the inside of an outline.
fn fill(mesh, axes, outline) {
    if axes.is_solid { throw "an area needs axes with no `z`\nhint: `plots::surface` draws on these"; }
    mesh.shape.positions = if outline.len < 3 { [] } else { space::placed(axes, triangles(within_ranges(outline))) };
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
    let counts = abs(ranks - following(ranks));
    let first_rows = running_sum(counts).to_int() - counts;
    let is_first = column(sum(counts), 0);
    is_first[first_rows] = 1;
    let edges = running_sum(is_first).to_int() - 1;
    let strips = (min(ranks, following(ranks)) - first_rows)[edges] + column(0..edges.len);
    let has_width = borders[strips + 1] > borders[strips];
    edges = edges[has_width];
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
