// From the axes' own units to positions. Between the two are shares, which run from 0 to 1 along each axis.

// What is less than this share outside a range is inside it, since rounding may have put it there.
export const MARGIN = 1e-6;

/// All that drawing needs to know of some axes.
fn of(axes) {
    let args = if type_of(axes) == "Node" { axes.args } else { #{} };
    if !("x_step" in args) {
        throw "expected axes here\nhint: give a node that has `prefab: \"axes\"`, such as `scene[\"graph\"]`";
    }
    let is_solid = args.z != ();
    let is_flat = axes.in_overlay;
    if is_solid && is_flat {
        throw "axes with a `z` cannot be in the overlay\nhint: move them to `nodes`";
    }
    let ends = [axes["axes_low"].position, axes["axes_high"].position];
    if ends[0] == ends[1] { ends = corners(axes, args.x, args.y, args.z ?? [0, 1]); }
    let size = args.size ?? if is_solid { [5, 5, 3] } else if is_flat { [0.3, 0.3] } else { [8, 4.5] };
    if !are_numbers(size, if is_solid { 3 } else { 2 }) || size.some(|length| length <= 0) {
        throw "`size` needs a length above 0 for each axis\nhint: write `(8, 4.5)`, or `(5, 5, 3)` with a `z`";
    }
    #{
        low: ends[0],
        span: ends[1] - ends[0],
        size: vec3(size[0], size[1], if is_solid { size[2] } else { 0 }),
        is_solid: is_solid,
        // In the overlay, y runs down.
        up: if is_flat { -1.0 } else { 1.0 },
    }
}

/// The same for the axes that a node lies below. `prefab` is what that node should be.
fn around(target, prefab) {
    // Each kind of shape is known by a field that the others lack.
    let field = switch prefab { "curve" => "breaks", "dots" => "pixels", _ => "indices" };
    try { target.shape[field]; } catch {
        throw "expected a node to draw with\nhint: give a child of the axes that has `prefab: \"" + prefab + "\"`";
    }
    let axes = target.parent;
    while axes != () && axes.find("axes_low")?.parent != axes { axes = axes.parent; }
    if axes == () {
        throw "`" + target.path + "` is not on any axes"
            + "\nhint: put it among the `children` of a node that has `prefab: \"axes\"`";
    }
    of(axes)
}

fn is_number(value) {
    (type_of(value) == "i64" || type_of(value) == "f64") && is_finite(value)
}

fn are_numbers(list, count) {
    type_of(list) == "array" && list.len() == count && list.all(|item| is_number(item))
}

/// The corners at which three ranges start and end.
fn corners(axes, x, y, z) {
    for (range, axis) in [x, y, z] {
        if !are_numbers(range, 2) || range[0] == range[1] {
            throw "the range of `" + "xyz"[axis] + "` must be two different numbers, not " + range.to_debug()
                + "\nhint: write `(0, 10)` in a scene, or `[0, 10]` in a script";
        }
    }
    [vec3(x[0], y[0], z[0]), vec3(x[1], y[1], z[1])]
}

fn shares(axes, points) {
    (points - axes.low) / axes.span
}

/// The axes are centred on their node. With three, x runs right, y away and z up.
fn placed(axes, shares) {
    let at = (shares - 0.5) * axes.size;
    if axes.is_solid { vec3(at.x, at.z, -at.y) } else { at * vec3(1, axes.up, 0) }
}

/// For each of a column of shares, whether it lies within the ranges. NaN does not.
fn are_inside(shares) {
    let off = abs(shares - 0.5);
    (off.x <= 0.5 + MARGIN) & (off.y <= 0.5 + MARGIN) & (off.z <= 0.5 + MARGIN)
}

fn are_finite(shares) {
    length(shares) < 1e100
}

/// What a length to the right and one upwards, both in heights of the picture in the overlay, add to a position.
fn offset(owner, right, up) {
    if !owner.in_overlay { return vec3(right, up, 0); }
    let aspect = scene.aspect ?? [16, 9];
    vec3(right * aspect[1] / aspect[0], -up, 0)
}

/// Gives a line separate straight pieces, one for each two points.
fn set_pieces(line, ends) {
    line.shape.points = ends;
    line.shape.breaks = 2 * column(0..ends.len() / 2);
}
