// The script of the prefab "legend": a bar of a surface's colours, with the heights that they stand for.

import "scales.rhai" as scales;
import "space.rhai" as space;

const BANDS = 48;

let drawn = state();
draw(drawn);

fn tick(t, dt) {
    let now = state();
    if now != drawn {
        drawn = now;
        draw(now);
    }
}

/// All that the drawing depends on.
fn state() {
    let legend = node.args;
    let surface = if legend.of == () { scene.find("surface_wires")?.parent } else { scene[legend.of] };
    if surface == () || !("color_map" in surface.args) {
        throw "this legend has no surface\nhint: its `of` names a node that has `prefab: \"surface\"`";
    }
    let axes = space::around(surface, "surface");
    legend + #{ color_map: surface.args.color_map, low: axes.low.z, span: axes.span.z }
}

fn draw(legend) {
    let height = legend.height ?? if node.in_overlay { 0.45 } else { 3 };
    let text_size = legend.text_size ?? 0.065 * height;
    let right = space::offset(node, text_size, 0);
    let up = space::offset(node, 0, height);

    // Each band is two triangles.
    let corners = column(0..6 * BANDS);
    let shares = (corners / 6 + column([0, 0, 1, 0, 1, 1])[corners % 6]) / BANDS.to_float();
    let bar = node["legend_bar"];
    bar.shape.positions = up * (shares - 0.5) + right * (column([0, 1, 1, 0, 1, 0])[corners % 6] - 0.5);
    bar.shape.colors = color_map(legend.color_map, shares);

    let ends = [];
    let numbers = [];
    for tick in scales::ticks(legend.low, legend.span, (), height / text_size, false) {
        let edge = up * (tick.share - 0.5) + 0.5 * right;
        ends += [edge, edge + 0.25 * right];
        numbers.push(#{ text: tick.text, position: edge + 0.55 * right, align: "Left", vertical_align: "Middle" });
    }
    space::set_pieces(node["legend_ticks"], ends);
    scales::show(node.all("legend_number"), numbers, text_size);
    scales::set_label(node["legend_title"], up * (0.5 + 0.7 * text_size / height), 1.2 * text_size, "Center", "Bottom");
}
