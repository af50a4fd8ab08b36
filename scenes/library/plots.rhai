// Draws on the axes of plots.ron, in their own units. Each `target` is a child of some axes, and each call replaces
// what it showed. Call a function once for a plot that stands still, or in `tick` for one that moves.

import "plots/areas.rhai" as areas;
import "plots/columns.rhai" as columns;
import "plots/lines.rhai" as lines;
import "plots/scales.rhai" as scales;
import "plots/space.rhai" as space;
import "plots/surfaces.rhai" as surfaces;

/// A curve from a function of x, or through an array or a column of points.
fn curve(target, source) {
    curve(target, source, (), ())
}

/// A curve from a function and its range `[from, to]`, or from a list of x and one of y.
fn curve(target, first, second) {
    curve(target, first, second, ())
}

/// A curve from a table and the names of two columns, or from lists of x, y and z.
fn curve(target, first, second, third) {
    let axes = space::around(target, "curve");
    lines::draw(target, axes, lines::read(axes, first, second, third));
}

/// The area between a curve and y = 0. It takes what `curve` takes.
fn area(target, source) {
    area(target, source, (), ())
}

fn area(target, first, second) {
    area(target, first, second, ())
}

/// It also takes two functions, with a range or without, for the area between them.
fn area(target, first, second, third) {
    let axes = space::around(target, "area");
    if type_of(second) == "Fn" {
        // A gap in either function is one in both.
        let side = |own, other| |x| (own.call(x) ?? columns::NAN) + 0 * (other.call(x) ?? columns::NAN);
        let one = lines::read(axes, side.call(first, second), third, ());
        areas::fill_between(target, axes, one, lines::read(axes, side.call(second, first), third, ()));
    } else {
        areas::fill_under(target, axes, lines::read(axes, first, second, third));
    }
}

/// The area inside a curve whose last point joins its first. It takes what `curve` takes.
fn region(target, source) {
    region(target, source, (), ())
}

fn region(target, first, second) {
    region(target, first, second, ())
}

fn region(target, first, second, third) {
    let axes = space::around(target, "area");
    let outline = lines::read(axes, first, second, third);
    areas::fill(target, axes, outline[space::are_finite(outline)]);
}

/// A dot at each point. It takes the lists and the tables that `curve` takes, or a function and a list of x.
fn dots(target, points) {
    dots(target, points, (), ())
}

fn dots(target, first, second) {
    if type_of(first) == "Fn" {
        dots(target, second, columns::results(first, columns::numbers(second)), ());
    } else {
        dots(target, first, second, ());
    }
}

fn dots(target, first, second, third) {
    let axes = space::around(target, "dots");
    let shares = lines::read(axes, first, second, third);
    target.shape.positions = space::placed(axes, shares[space::are_inside(shares)]);
}

/// The surface z = height(x, y), coloured by its height.
fn surface(target, height) {
    surfaces::draw(target, space::around(target, "surface"), height);
}

/// The `position` that puts a child of the axes at a point. It takes columns too.
fn point(axes, x, y) {
    let own = space::of(axes);
    space::placed(own, space::shares(own, vec3(x, y, own.low.z)))
}

fn point(axes, x, y, z) {
    let own = space::of(axes);
    space::placed(own, space::shares(own, vec3(x, y, z)))
}

/// Moves any node to a point of the axes. One in the overlay goes to where the camera shows that point.
fn place(target, axes, x, y) {
    place(target, axes, x, y, space::of(axes).low.z)
}

fn place(target, axes, x, y, z) {
    let position = point(axes, x, y, z);
    if target.parent != axes {
        if axes.in_overlay && !target.in_overlay {
            throw "`" + target.path + "` cannot be placed on axes in the overlay\nhint: move it to the overlay too";
        }
        position = axes.to_world(position);
        if target.in_overlay && !axes.in_overlay { position = scene.to_screen(position); }
        if target.parent != () { position = target.parent.to_local(position); }
    }
    target.position = position;
}

/// Gives the axes new ranges, each as `[from, to]`. Whatever is drawn afterwards follows them.
fn ranges(axes, x, y) {
    ranges(axes, x, y, axes.args.z ?? [0, 1])
}

fn ranges(axes, x, y, z) {
    space::of(axes);
    let ends = space::corners(axes, x, y, z);
    axes["axes_low"].position = ends[0];
    axes["axes_high"].position = ends[1];
}

/// A range with round ends that holds all of a list of numbers.
fn range_of(values) {
    scales::range_around(columns::numbers(values))
}

/// The same for a column of a table.
fn range_of(table, name) {
    range_of(columns::cells(table, name))
}
