// A surface over the floor of some axes, as a grid of vertices.

import "columns.rhai" as columns;
import "lines.rhai" as lines;
import "space.rhai" as space;

const MOST_CELLS = 500;
// About how many wires run each way.
const WIRES = 16;

fn draw(mesh, axes, height) {
    if !axes.is_solid { throw "a surface needs axes with a range for `z`\nhint: add `\"z\": (0, 1)` to their `args`"; }
    if type_of(height) != "Fn" { throw "a surface needs a function of x and y\nhint: write `|x, y| x * y`"; }
    let cells = mesh.args.cells ?? 96;
    if type_of(cells) != "i64" || cells < 1 || cells > MOST_CELLS {
        throw "`cells` must be a whole number from 1 to " + MOST_CELLS;
    }
    let side = cells + 1;
    let vertices = column(0..side * side);
    let shares = vec3(vertices % side, vertices / side, 0) / cells;
    let heights = columns::results(|point| height.call(point.x, point.y), axes.low + shares * axes.span);
    shares.z = (heights - axes.low.z) / axes.span.z;

    // Each cell is two triangles.
    let corners = column(0..6 * cells * cells);
    let cell = corners / 6;
    let triangles = cell + cell / cells + column([0, 1, side + 1, 0, side + 1, side])[corners % 6];
    let is_inside = space::are_inside(shares);
    let wired = shares;
    if !all(is_inside) {
        shares = with_rim(axes, height, shares, is_inside, side);
        let first = corners - corners % 3;
        let is_kept = is_inside[triangles];
        triangles = triangles[is_kept[first] | is_kept[first + 1] | is_kept[first + 2]];
        let is_missing = !space::are_finite(wired);
        wired[is_missing] = shares[is_missing];
        shares[!space::are_inside(shares)] = vec3(0.5);
    }
    // Until it has its indices, a mesh must have three positions for each triangle.
    shares = shares[min(column(0..(shares.len + 2) / 3 * 3), shares.len - 1)];
    mesh.shape = #{ Mesh: #{} };
    if triangles.len > 0 {
        mesh.shape.positions = space::placed(axes, shares);
        mesh.shape.indices = triangles;
        mesh.shape.colors = color_map(mesh.args.color_map ?? "viridis", shares.z);
    }
    let wires = mesh.find("surface_wires");
    if wires != () { lines::draw(wires, axes, along_wires(wired, side)); }
}

/// Moves each vertex that is outside the range, but beside one that is inside, to the rim between them.
fn with_rim(axes, height, shares, is_inside, side) {
    let inside = is_inside.to_array();
    let points = shares.to_array();
    let moved = points;
    for vertex in indices(!is_inside).to_array() {
        let place = vertex % side;
        let row = vertex / side;
        let nearest = 2.0;
        for way in 0..9 {
            let other_place = place + way % 3 - 1;
            let other_row = row + way / 3 - 1;
            if min(other_place, other_row) < 0 || max(other_place, other_row) >= side { continue; }
            if !inside[other_row * side + other_place] { continue; }
            // A vertex on the border of the floor stays there if it can.
            let leaves_border = place % (side - 1) == 0 && other_place != place
                || row % (side - 1) == 0 && other_row != row;
            let rim = last_inside(axes, height, points[other_row * side + other_place], points[vertex]);
            let reach = hypot(rim.x - points[vertex].x, rim.y - points[vertex].y);
            if leaves_border { reach += 0.5; }
            if reach < nearest {
                nearest = reach;
                moved[vertex] = rim;
            }
        }
    }
    column(moved)
}

fn last_inside(axes, height, inner, outer) {
    for halving in 0..12 {
        let middle = (inner + outer) / 2;
        let point = axes.low + middle * axes.span;
        middle.z = ((height.call(point.x, point.y) ?? columns::NAN) - axes.low.z) / axes.span.z;
        if middle.z >= 0 && middle.z <= 1 { inner = middle; } else { outer = middle; }
    }
    inner
}

/// Some rows and columns of the grid as one curve, with a gap after each.
fn along_wires(shares, side) {
    let count = min(WIRES, side - 1) + 1;
    let steps = column(0..2 * count * (side + 1));
    let along = steps % (side + 1);
    let wire = steps / (side + 1);
    let across = wire % count * (side - 1) / (count - 1);
    let vertex = min(along, side - 1);
    let path = shares[select(wire < count, across * side + vertex, vertex * side + across)];
    path[along == side] = vec3(columns::NAN);
    path
}
