//! The built-in library of plots, held to the functions and the integrals that it draws.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::{DVec3, Vec3, dvec3};
use pinwheel::internals::format::Shape;

use super::booleans::assert_close;
use super::strokes::{built, geometry, length};
use crate::playing::Studio;
use crate::support::{Project, color_at, greatest_difference, is_near, repository};

/// On these axes, a point's position is the point itself.
const FLAT: &str = r#""x": (-4, 4), "y": (-2, 2), "size": (8, 4)"#;
/// On these, (x, y, z) is at (x, z, -y).
const SOLID: &str = r#""x": (-2, 2), "y": (-2, 2), "z": (-1, 1), "size": (4, 4, 2)"#;
const TABLE: &str = "a,b\n-3,1\n0,-1\n2,0.5\n";

/// The node `it` is a copy of `prefab`, on the axes `graph`. The script starts on its second line.
fn files(axes: &str, prefab: &str, script: &str) -> [(&'static str, String); 3] {
    let scene = format!(
        r#"Scene(include: ["pinwheel:plots"], data: {{"table": "table.csv"}}, scripts: ["main.rhai"], nodes: [
            (name: "graph", prefab: "axes", args: {{{axes}}}, children: [(name: "it", prefab: "{prefab}")]),
        ])"#
    );
    let script = format!("import \"pinwheel:plots\" as plots; let it = scene[\"it\"];\n{script}");
    [("scene.ron", scene), ("main.rhai", script), ("table.csv", TABLE.to_owned())]
}

fn open(files: &[(&str, String)]) -> Studio {
    Studio::with_problems(&Vec::from_iter(files.iter().map(|(name, text)| (*name, text.as_str()))))
}

#[track_caller]
fn plot(axes: &str, prefab: &str, script: &str) -> Studio {
    let studio = open(&files(axes, prefab, script));
    assert_eq!(String::from_iter(studio.player.problems().iter().map(ToString::to_string)), "", "{script}");
    studio
}

fn shape(studio: &Studio, node: &str) -> Arc<Shape> {
    studio.player.world().content(studio.node(node)).drawing.as_ref().unwrap().shape.clone().unwrap()
}

fn points(studio: &Studio) -> Vec<DVec3> {
    let points = match &*shape(studio, "it") {
        Shape::Line(line) => line.points.to_vec(),
        Shape::Points(dots) => dots.positions.to_vec(),
        Shape::Mesh(mesh) => mesh.positions.to_vec(),
        other => panic!("{other:?}"),
    };
    points.iter().map(|point| point.dvec3()).collect()
}

fn pieces(studio: &Studio) -> Vec<Vec<DVec3>> {
    let (Shape::Line(line), points) = (&*shape(studio, "it"), points(studio)) else { panic!("not a line") };
    let mut starts = Vec::from_iter(line.breaks.iter().map(|&start| start as usize).chain([0, points.len()]));
    starts.sort_unstable();
    starts.dedup();
    starts.array_windows().map(|&[start, end]| points[start..end].to_vec()).collect()
}

fn area(studio: &Studio) -> f64 {
    super::morphs::area(&geometry(studio, "it"))
}

/// The value and the position of each number that shows.
fn numbers(studio: &Studio, name: &str) -> Vec<(f64, DVec3)> {
    let world = studio.player.world();
    let shown = studio.paths(name).into_iter().filter(|path| world.is_visible(studio.node(path)));
    let number = |path: String| {
        let Shape::Label(label) = &*shape(studio, &path) else { panic!("not a label") };
        let text = label.text.replace("{\\times}10^{", "e").replace(['$', '}'], "");
        (text.parse::<f64>().unwrap(), studio.position(&path))
    };
    shown.map(number).collect()
}

#[test]
fn ticks_are_round_and_stand_where_their_values_are() {
    for (from, to) in [(0.0, 10.0), (-0.37, 0.91), (1990.0, 2027.0), (5.0, -5.0), (0.0, 3e-7), (-2e9, 7e9)] {
        let studio = plot(&format!(r#""x": ({from:?}, {to:?}), "y": (1, 2), "size": (8, 4)"#), "curve", "");
        let below = Vec::from_iter(numbers(&studio, "axes_number").into_iter().filter(|(_, at)| at.y < -2.01));
        assert!((4..=13).contains(&below.len()), "{from} to {to}: {below:?}");
        let step = below[1].0 - below[0].0;
        let figures = step / 10_f64.powf((step.log10() + 1e-9).floor());
        assert!([1.0, 2.0, 5.0].iter().any(|round| (figures - round).abs() < 1e-6), "{step}");
        for (value, at) in &below {
            assert!((at.x - (8.0 * (value - from) / (to - from) - 4.0)).abs() < 1e-6, "{value} is at {at}");
            assert!((value / step - (value / step).round()).abs() < 1e-6, "{value}");
        }
        assert!(below[0].0 - 0.999 * step < from.min(to) && below[below.len() - 1].0 + 0.999 * step > from.max(to));
    }
}

#[test]
fn a_curve_stays_on_its_function_between_its_points() {
    type Function = fn(f64) -> f64;
    let functions: [(&str, Function); 3] = [
        ("sin(9 * x)", |x| (9.0 * x).sin()),
        ("abs(x - 0.013) / 3", |x| (x - 0.013).abs() / 3.0),
        ("x ** 3", |x| x.powi(3)),
    ];
    for (text, function) in functions {
        let [piece] = &pieces(&plot(FLAT, "curve", &format!("plots::curve(it, |x| {text});")))[..] else { panic!() };
        for &[from, to] in piece.array_windows() {
            let (middle, way) = (from.midpoint(to), (to - from).normalize());
            let aside = (middle.y - function(middle.x)) * way.x;
            assert!(aside.abs() < 0.01, "{text} at {middle}: {aside}");
        }
    }
    let helix = plot(SOLID, "curve", "plots::curve(it, |a| vec3(cos(a), sin(a), a / TAU), [-TAU, TAU]);");
    assert_close(length(&geometry(&helix, "it")).into(), (4.0 * PI).hypot(2.0), 1e-3);
    assert!(points(&helix)[20].abs_diff_eq(dvec3(0.0, -0.75, -1.0), 1e-9), "z is up, and y away");
}

#[test]
fn a_curve_is_cut_at_the_ranges_at_poles_at_jumps_and_where_it_has_no_value() {
    let reach = 2_f64.atan();
    let cases = [
        ("tan(x)", vec![[-4.0, reach - PI], [-reach, reach], [PI - reach, 4.0]]),
        ("1 / x", vec![[-4.0, -0.5], [0.5, 4.0]]),
        ("floor(x / 3.1)", vec![[-4.0, -3.1], [-3.1, 0.0], [0.0, 3.1], [3.1, 4.0]]),
        ("sqrt(1.1 - x * x)", vec![[-1.1_f64.sqrt(), 1.1_f64.sqrt()]]),
        ("if abs(x) > 1.01 { 1 }", vec![[-4.0, -1.01], [1.01, 4.0]]),
        ("9", vec![]),
    ];
    for (function, expected) in cases {
        let found = pieces(&plot(FLAT, "curve", &format!("plots::curve(it, |x| {function});")));
        assert_eq!(found.len(), expected.len(), "{function}");
        for (piece, [from, to]) in found.iter().zip(expected) {
            let ends = [piece[0].x, piece[piece.len() - 1].x];
            assert!((ends[0] - from).abs() < 0.003 && (ends[1] - to).abs() < 0.003, "{function}: {ends:?}");
            assert!(piece.iter().all(|point| point.y.abs() <= 2.0));
        }
    }
    let through = plot(FLAT, "curve", "plots::curve(it, [[-10, -10], [10, 10]]);");
    assert_close(length(&geometry(&through, "it")).into(), 32_f64.sqrt(), 1e-5);
}

#[test]
fn a_function_that_is_not_plain_maths_is_called_for_each_point() {
    let noisy = points(&plot(FLAT, "dots", "plots::dots(it, |x| 0 * x + random(), [0, 1, 2, 3]);"));
    assert!(noisy.len() == 4 && noisy.array_windows().all(|[one, next]| one.y != next.y), "{noisy:?}");
    for function in ["if x < 0 { -x } else { x }", "[-x, x][if x < 0 { 0 } else { 1 }]", "abs(x)"] {
        let found = points(&plot(FLAT, "dots", &format!("plots::dots(it, |x| {function}, [-1, 2]);")));
        assert_eq!(found, [dvec3(-1.0, 1.0, 0.0), dvec3(2.0, 2.0, 0.0)], "{function}");
    }
}

#[test]
fn tables_lists_and_columns_give_the_same_points() {
    let sources = [
        r#"data.table, "a", "b""#,
        "[-3, 0, 2], [1, -1, 0.5]",
        "column([-3, 0, 2]), column([1, -1, 0.5])",
        "[[-3, 1], [0, -1], vec3(2, 0.5, 0)]",
        "vec3(column([-3, 0, 2]), column([1, -1, 0.5]), 0)",
    ];
    let expected = [dvec3(-3.0, 1.0, 0.0), dvec3(0.0, -1.0, 0.0), dvec3(2.0, 0.5, 0.0)];
    for (source, prefab) in sources.into_iter().flat_map(|source| [(source, "curve"), (source, "dots")]) {
        assert_eq!(points(&plot(FLAT, prefab, &format!("plots::{prefab}(it, {source});"))), expected, "{source}");
    }
    assert_eq!(points(&plot(FLAT, "dots", "plots::dots(it, |x| x * x, [1, 2, 9]);")), [dvec3(1.0, 1.0, 0.0)]);
    assert_eq!(pieces(&plot(FLAT, "curve", "plots::curve(it, [0, 1, 2, 3, 4], [0, 1, (), 1, 0]);")).len(), 2);
}

#[test]
fn a_source_with_little_or_nothing_in_it_draws_nothing() {
    let sources = ["[]", "[], []", "[[9, 9]]", "[()]", "[[9, 9], [9, 9], [9, 9]]"];
    for (function, prefab) in [("curve", "curve"), ("dots", "dots"), ("area", "area"), ("region", "area")] {
        let calls = sources.map(|source| format!("plots::{function}(it, {source});"));
        assert_eq!(points(&plot(FLAT, prefab, &calls.concat())), [], "{function}");
    }
    assert_eq!(points(&plot(SOLID, "surface", "plots::surface(it, |x, y| 5);")), []);
}

#[test]
fn areas_are_their_integrals() {
    let cases = [
        ("area(it, |x| sin(x), [-PI, PI])", 4.0),
        ("area(it, |x| -1, [1, -2])", 3.0),
        ("area(it, |x| x * x)", 16.0 - 8.0 * 2_f64.sqrt() / 3.0),
        ("area(it, |x| sqrt(1 - x * x))", PI / 2.0),
        ("area(it, |x| 1 / x)", 2.0 + 2.0 * 8_f64.ln()),
        (r#"area(it, data.table, "a", "b")"#, 1.5 + 5.0 / 6.0),
        ("area(it, |x| sin(x), |x| cos(x), [0, PI])", 2.0 * 2_f64.sqrt()),
        ("area(it, |x| if x > 0 { 1 }, |x| x / 4)", 2.0),
        ("region(it, |a| [3 * cos(a), sin(a)], [0, TAU])", 3.0 * PI),
        ("region(it, |a| [sin(a), sin(2 * a)], [0, TAU])", 8.0 / 3.0),
        ("region(it, [[-9, 0], [0, 9], [9, 0], [0, -9]])", 32.0),
        ("region(it, [[0, 0], [3, 0], [3, 0.5], [1, 0.5], [1, 1], [3, 1], [3, 2], [0, 2]])", 5.0),
    ];
    for (call, expected) in cases {
        let found = area(&plot(FLAT, "area", &format!("plots::{call};")));
        assert!((found / expected - 1.0).abs() < 0.002, "{call}: {found} is not {expected}");
    }
}

#[test]
fn a_flat_mesh_faces_as_each_triangle_is_wound() {
    let corners = "(0, 0, 2), (1, 0, 2), (0, 1, 2), (0, 0, 2), (-1, 0, 2), (0, 1, 2)";
    let flat = built(&format!("shape: Mesh(positions: [{corners}])"));
    assert_eq!(flat.mesh(0).normals, [[Vec3::Z; 3], [Vec3::NEG_Z; 3]].concat());
}

#[test]
fn a_surface_lies_on_its_function_in_the_colours_of_its_legend() {
    let mut files = files(SOLID, "surface", "plots::surface(it, |x, y| sin(x) * y / 2);");
    files[0].1 = (files[0].1.replace(r#""surface")"#, r#""surface", args: {"color_map": "magma", "cells": 20})"#))
        .replace("nodes: [", r#"nodes: [(prefab: "legend", args: {"height": 2}),"#);
    let studio = open(&files);
    studio.assert_clean();
    for node in ["it", "legend_bar"] {
        let Shape::Mesh(mesh) = &*shape(&studio, node) else { panic!("not a mesh") };
        assert!(mesh.positions.len() > 200 && mesh.colors.len() == mesh.positions.len());
        for (position, color) in mesh.positions.iter().zip(mesh.colors.iter()) {
            let expected = colorous::MAGMA.eval_continuous((position.dvec3().y + 1.0) / 2.0).into_array();
            assert!(is_near([0, 1, 2].map(|channel| (255.0 * color.0[channel]).round() as u8), expected, 1));
        }
    }
    assert!(points(&studio).iter().all(|at| (at.y - at.x.sin() * -at.z / 2.0).abs() < 1e-9));
    let marks = numbers(&studio, "legend_number");
    assert!(marks.len() >= 3 && marks.iter().all(|(value, at)| (value - at.y).abs() < 1e-9), "{marks:?}");
}

#[test]
fn a_surface_ends_where_it_leaves_the_range_or_has_no_value() {
    let bowl = PI / 6.0 * (9_f64.powf(1.5) - 1.0);
    for (function, expected) in [("x * x + y * y - 1", bowl), ("if hypot(x, y) < 1.5 { 0 }", 2.25 * PI)] {
        let studio = plot(SOLID, "surface", &format!("plots::surface(it, |x, y| {function});"));
        assert_close(area(&studio), expected, 0.02);
    }
}

#[test]
fn a_live_plot_can_be_revisited_and_follows_saves() {
    let script = "fn tick(t) { plots::ranges(scene.graph, [0, 1 + t], [0, 4]); plots::curve(it, |x| x); }";
    let mut studio = plot(FLAT, "curve", script);
    let state = |studio: &Studio| (points(studio), numbers(studio, "axes_number"));
    let states = [0.25, 1.0, 0.25].map(|time| {
        studio.player.seek(time);
        assert!(points(&studio)[160].abs_diff_eq(dvec3(4.0, time - 1.0, 0.0), 1e-9));
        let (_, one) = numbers(&studio, "axes_number").into_iter().find(|(value, _)| *value == 1.0).unwrap();
        assert_close(one.x + 4.0, 8.0 / (1.0 + time), 1e-9);
        state(&studio)
    });
    assert_eq!(states[0], states[2]);

    let mut studio = plot(FLAT, "curve", "plots::curve(it, |x| 1);");
    studio.player.seek(0.1);
    studio.save("main.rhai", "|x| 1", "|x| 1.5");
    assert_eq!(points(&studio)[0].y, 1.5);
    studio.save("scene.ron", r#""y": (-2, 2)"#, r#""y": (0, 6)"#);
    assert_eq!(state(&studio), state(&studio.reopened()));
    assert_eq!(points(&studio)[0].y, -1.0);
    studio.save("scene.ron", "(0, 6)", "(6, 6)");
    studio.assert_error("two different numbers");
    assert_eq!(points(&studio)[0].y, -1.0);
}

#[test]
fn keys_draw_a_curve_on_and_still_axes_build_nothing() {
    let mut files = files(FLAT, "curve", "fn tick(t) { plots::curve(it, |x| t); }");
    let keys = r#"keys: {"shape.drawn": [(at: 0, value: 0), (at: 1, value: 1, ease: "linear")]}"#;
    files[0].1 = files[0].1.replace(r#""curve""#, &format!(r#""curve", {keys}"#));
    let mut studio = open(&files);
    let ids = [0.25, 0.5].map(|time| {
        studio.player.seek(time);
        assert_close(length(&geometry(&studio, "it")).into(), 8.0 * time, 1e-5);
        ["axes_grid", "axes_number[0]"].map(|part| geometry(&studio, part).id)
    });
    assert_eq!(ids[0], ids[1]);
}

#[test]
fn mistakes_are_shown_in_the_users_own_files() {
    let cases = [
        (FLAT, "curve", r#"plots::curve(it, data.table, "a", "c");"#, "has no column `c`", "main.rhai"),
        (FLAT, "curve", "plots::curve(it, [1, 2, 3]);", "a list of points", "main.rhai"),
        (FLAT, "curve", r#"plots::curve(it, |x| "high");"#, "must give a number", "main.rhai"),
        (FLAT, "curve", "plots::curve(it, [1, 2, 3], [1, 2]);", "different lengths", "main.rhai"),
        (FLAT, "curve", "plots::curve(it, |x| x, [1]);", "range is two numbers", "main.rhai"),
        (FLAT, "curve", "plots::curve(it, |x| [1][5]);", "index", "main.rhai"),
        (FLAT, "curve", "plots::curve(scene.graph, |x| x);", "a node to draw with", "main.rhai"),
        (FLAT, "area", "plots::curve(it, |x| x);", "prefab: \"curve\"", "main.rhai"),
        (FLAT, "surface", "plots::surface(it, |x, y| x);", "a range for `z`", "main.rhai"),
        (SOLID, "area", "plots::area(it, |x| x);", "no `z`", "main.rhai"),
        (r#""x": (1, 1)"#, "curve", "", "two different numbers", "scene.ron"),
        (r#""x_step": 1e-9"#, "curve", "", "over 400 ticks", "scene.ron"),
        (r#""size": (1, 0)"#, "curve", "", "a length above 0", "scene.ron"),
    ];
    for (axes, prefab, script, message, file) in cases {
        let errors = open(&files(axes, prefab, script)).errors();
        let [error] = &errors[..] else { panic!("{script}: {errors:?}") };
        assert!(error.contains(message) && error.contains(&format!("{file}:2:")), "{error}");
    }
}

#[test]
fn a_plot_in_the_overlay_is_where_its_numbers_say_and_a_copy_of_the_library_draws_the_same() {
    let scene = r#"Scene(include: ["pinwheel:plots"], aspect: (2, 1), background: "black", scripts: ["main.rhai"], overlay: [
        (name: "graph", prefab: "axes", args: {"size": (0.5, 0.8)}, position: (0.5, 0.5, 0), children: [
            (name: "it", prefab: "area", args: {"color": "red"}),
        ]),
        (name: "mark", shape: Circle(radius: 0.03, color: "lime")),
    ])"#;
    let script = r#"import "pinwheel:plots" as plots;
        plots::area(scene["it"], |x| x, [0, 6]);
        plots::place(scene["mark"], scene["graph"], 2, 9);"#;
    let project = Project::new(&[("scene.ron", scene), ("main.rhai", script)]);
    let picture = project.render(&["--size", "400x200"]);
    let at = |x: u32, y: u32| color_at(&picture, 100 + 20 * x, 180 - 16 * y);
    assert_eq!([at(5, 3), at(2, 9)], [[255, 0, 0], [0, 255, 0]]);
    assert!(at(3, 5)[0] < 80 && at(7, 3)[0] < 80);

    project.run(&["library", "copy"]).succeeded();
    assert_eq!(project.list("copy/plots").len(), repository("scenes/library/plots").read_dir().unwrap().count());
    project.edit("scene.ron", "pinwheel:plots", "copy/plots.ron");
    project.edit("main.rhai", "pinwheel:plots", "copy/plots.rhai");
    assert_eq!(greatest_difference(&picture, &project.render(&["--size", "400x200"])), 0);
    assert!(project.run(&["library", "copy"]).stderr.contains("already exists"));
}

#[test]
fn the_descent_is_short_and_ends_at_the_bottom() {
    let files = ["descent.ron", "descent.rhai"]
        .map(|name| (name, std::fs::read_to_string(repository("scenes/descent").join(name)).unwrap()));
    assert!(files.iter().map(|(_, text)| text.lines().count()).sum::<usize>() <= 45);
    let mut studio = open(&files);
    studio.player.seek(12.0);
    studio.assert_clean();
    let Shape::Mesh(land) = &*shape(&studio, "land") else { panic!("not a mesh") };
    let lowest = land.positions.iter().map(|at| at.dvec3()).min_by(|one, other| one.y.total_cmp(&other.y)).unwrap();
    assert!(studio.position("ball").distance(lowest) < 0.13);
}
