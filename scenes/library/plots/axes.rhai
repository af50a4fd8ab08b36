// The script of the prefab "axes". It draws them, and does so again when their ranges change.

import "scales.rhai" as scales;
import "space.rhai" as space;

let drawn = state();
draw();

fn tick(t, dt) {
    let now = state();
    if now != drawn {
        drawn = now;
        draw();
    }
}

/// All that the drawing depends on.
fn state() {
    let args = node.args;
    [args, node["axes_low"].position, node["axes_high"].position, if args.z != () { near_corner() }]
}

/// The corner of the floor that the camera is nearest to, in shares.
fn near_corner() {
    let camera = node.to_local(scene.camera.world_position);
    vec3(step(0, camera.x), 1 - step(0, camera.z), 0)
}

fn draw() {
    let axes = space::of(node);
    axes.args = node.args;
    let size = axes.size;
    let usual = if node.in_overlay { clamp(0.07 * size.y, 0.021, 0.04) } else { 0.022 * (size.x + size.y) };
    let text_size = axes.args.text_size ?? usual;
    if !space::is_number(text_size) || text_size <= 0 {
        throw "`text_size` must be a number above 0\nhint: leave it out for one that suits the axes";
    }
    let parts = if axes.is_solid { box(axes, text_size) } else { cross_of_two(axes, text_size) };
    for part in ["grid", "ticks", "lines"] {
        space::set_pieces(node["axes_" + part], parts[part]);
    }
    node["axes_lines"].shape.arrow = if axes.is_solid { "Neither" } else { "End" };
    scales::show(node.all("axes_number"), parts.numbers, text_size);
}

fn ticks(axes, axis, room, side_by_side) {
    scales::ticks(axes.low[axis], axes.span[axis], axes.args["xyz"[axis] + "_step"], room, side_by_side)
}

/// Whether a title is as short as `$x$` or `kg`.
fn is_sign(title) {
    title.len() <= 2 || title.starts_with("$") && title.len() <= 10
}

fn set_title(axis, position, text_size, align, vertical_align) {
    scales::set_label(node["axes_" + "xyz"[axis] + "_title"], position, 1.2 * text_size, align, vertical_align);
}

/// Two axes that cross at zero, or at the start of a range that does not hold it.
fn cross_of_two(axes, text_size) {
    let parts = #{ grid: [], ticks: [], lines: [], numbers: [] };
    let at = |x, y| space::placed(axes, vec3(x, y, 0));
    let right = space::offset(node, text_size, 0);
    let up = space::offset(node, 0, text_size);
    let zero = space::shares(axes, vec3());
    for axis in 0..2 {
        if zero[axis] < 0 || zero[axis] >= 1 { zero[axis] = 0; }
    }

    for tick in ticks(axes, 0, axes.size.x / right.x, true) {
        let on_axis = at.call(tick.share, zero.y);
        let is_crossed = abs(tick.share - zero.x) < 1e-6;
        if !is_crossed { parts.grid += [at.call(tick.share, 0), at.call(tick.share, 1)]; }
        parts.ticks += [on_axis - 0.25 * up, on_axis + 0.25 * up];
        if is_crossed && zero.y > 0 { continue; }
        parts.numbers.push(#{ text: tick.text, position: on_axis - 0.4 * up, align: "Center", vertical_align: "Top" });
    }
    for tick in ticks(axes, 1, axes.size.y / text_size, false) {
        let on_axis = at.call(zero.x, tick.share);
        let is_crossed = abs(tick.share - zero.y) < 1e-6;
        if !is_crossed { parts.grid += [at.call(0, tick.share), at.call(1, tick.share)]; }
        parts.ticks += [on_axis - 0.25 * right, on_axis + 0.25 * right];
        if is_crossed && zero.x > 0 { continue; }
        let position = on_axis - 0.55 * right;
        parts.numbers.push(#{ text: tick.text, position: position, align: "Right", vertical_align: "Middle" });
    }

    let tips = [at.call(1, zero.y) + 1.3 * right, at.call(zero.x, 1) + 1.3 * up];
    parts.lines = [at.call(0, zero.y), tips[0], at.call(zero.x, 0), tips[1]];
    // A sign stands at the tip, and words go where there is room for them.
    if is_sign(axes.args.x_title) {
        set_title(0, tips[0] + 0.4 * right, text_size, "Left", "Middle");
    } else {
        set_title(0, at.call(0.5, 0) - up * if zero.y > 0.1 { 0.5 } else { 1.8 }, text_size, "Center", "Top");
    }
    if zero.x > 0 || is_sign(axes.args.y_title) {
        set_title(1, tips[1] + 0.2 * up, text_size, "Center", "Bottom");
    } else {
        set_title(1, tips[1] + 0.8 * right - 0.2 * up, text_size, "Left", "Middle");
    }
    parts
}

/// A floor and the two walls that are farthest from the camera, with the numbers on their outer edges.
fn box(axes, text_size) {
    let parts = #{ grid: [], ticks: [], lines: [], numbers: [] };
    let near = near_corner();
    let far = vec3(1 - near.x, 1 - near.y, 0);
    let outwards = (near - far) * vec3(1 / axes.size.x, 1 / axes.size.y, 0) * text_size;
    // The upright axis stands at whichever corner is on the left of the picture.
    let starts_x = near.x != near.y;
    let corners = [near, near, if starts_x { vec3(far.x, near.y, 0) } else { vec3(near.x, far.y, 0) }];
    let sides = [vec3(0, 1, 0), vec3(1, 0, 0), if starts_x { vec3(-0.7, 0.7, 0) } else { vec3(0.7, -0.7, 0) }];

    for axis in 0..3 {
        let side = sides[axis] * outwards;
        let on_edge = |share| moved(corners[axis], axis, share);
        parts.lines += [on_edge.call(0), on_edge.call(1)];
        let room = axes.size[axis] / text_size;
        let marks = ticks(axes, axis, if axis < 2 { 0.7 * room } else { room }, axis < 2);
        // The walls have edges, whether or not a tick falls there.
        for share in marks.map(|tick| tick.share).filter(|share| abs(share - 0.5) < 0.499) + [0, 1] {
            let start = moved(far, axis, share);
            for other in 0..3 {
                // Two planes share each of the edges that meet in the far corner.
                let is_repeat = share == far[axis] && other == (axis + 2) % 3;
                if other != axis && !is_repeat { parts.grid += [start, moved(start, other, 1 - far[other])]; }
            }
        }
        for tick in marks {
            // The foot of the upright axis is taken by a number of the floor.
            if axis == 2 && tick.share < 0.05 { continue; }
            let on_axis = on_edge.call(tick.share);
            parts.ticks += [on_axis, on_axis + 0.4 * side];
            let position = space::placed(axes, on_axis + side * if axis < 2 { 1.7 } else { 0.7 });
            let align = if axis < 2 { "Center" } else { "Right" };
            parts.numbers.push(#{ text: tick.text, position: position, align: align, vertical_align: "Middle" });
        }
        if axis < 2 {
            let apart = if is_sign(axes.args["xyz"[axis] + "_title"]) { 4.4 } else { 6.0 };
            set_title(axis, space::placed(axes, on_edge.call(0.5) + apart * side), text_size, "Center", "Middle");
        } else {
            let above = space::placed(axes, on_edge.call(1 + text_size / axes.size.z));
            set_title(axis, above, text_size, "Center", "Bottom");
        }
    }
    for part in ["grid", "ticks", "lines"] {
        parts[part] = parts[part].map(|shares| space::placed(axes, shares));
    }
    parts
}

fn moved(shares, axis, share) {
    shares[axis] = share;
    shares
}
