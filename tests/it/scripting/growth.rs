//! The work of ordinary jobs grows in step with their size.

use pinwheel::internals::script::{Input, Runtime, UndoMode};

use super::Studio;

/// The steps that a job takes, which is given `N` and runs for `ticks`.
fn work(nodes: &str, [start, job]: [&str; 2], size: usize, ticks: u64) -> u64 {
    let named = String::from_iter((0..size).map(|number| format!("(name: \"n{number}\"),")));
    let nodes =
        nodes.replace("NAMED", &named).replace("NAMELESS", &"(),".repeat(size)).replace("SIZE", &size.to_string());
    let fields = format!(r#"prefabs: {{"p": (shape: Box(), children: [(name: "part")])}}, nodes: [{nodes}]"#);
    let script = format!("const N = {size}; {start} fn tick(t) {{ if t > 0 {{ {job} }} }}");
    let player = Studio::scripted(&fields, &script).player;
    let mut world = player.world().clone();
    let mut runtime = Runtime::start(player.environment().clone(), &player.params(), &mut world);
    let run = |tick| {
        assert!(runtime.tick(UndoMode::Hasty, tick, &player.params(), &Input::default(), &mut world).is_ok());
        assert_eq!(runtime.problems(), [], "{job}");
        runtime.work()
    };
    (1..=ticks).map(run).sum()
}

#[track_caller]
fn assert_linear(nodes: &str, jobs: &[&str]) {
    for job in jobs {
        let [small, large] = [600, 2400].map(|size| work(nodes, ["", job], size, 1));
        assert!(large < 6 * small, "{small} steps, and {large} for four times as much: {job}");
    }
}

#[test]
fn finding_nodes_while_they_come_and_go() {
    let adding = [
        r#"for i in 0..N { scene.add("p", #{ name: `a${i}` }); scene[`a${i}/part`].scale = 2; }"#,
        r#"for i in 0..N { scene.add("p"); scene[`p[${i}]`].scale = 2; }"#,
        r#"for i in 0..N { if scene.find(`a${i}`) == () { scene.add("p", #{ name: `a${i}` }); } }"#,
    ];
    assert_linear("", &adding);
    let among_many = [
        r#"for i in 0..N { scene["top"][`n${i}`].remove(); }"#,
        r#"for i in 0..N { scene[`n${i}`].reparent(scene["other"]); }"#,
        r#"for i in 0..N { let found = scene.all(`n${i}x*`); }"#,
        r#"for i in 0..N { scene.find("n*").remove(); }"#,
        r#"for i in 0..N { try { scene[`missing${i}`].remove(); } catch {} }"#,
        r#"for i in 0..N { scene[`n${i}`].remove(); scene["top"].add("p", #{ name: `n${i}` }); }"#,
        r#"let top = scene["top"]; for i in 0..N { top.children[i].scale = top.children.len; }"#,
    ];
    assert_linear(r#"(name: "top", children: [NAMED]), (name: "other")"#, &among_many);
}

#[test]
fn reparenting_unnamed_nodes() {
    let nodes = r#"(name: "from", children: [NAMELESS]), (name: "to")"#;
    assert_linear(nodes, &[r#"for child in scene["from"].children { child.reparent(scene["to"]); }"#]);
}

const ROW: &str = r#"(name: "box", shape: Box(), repeat: Line(count: SIZE, step: (2, 0, 0)))"#;

#[test]
fn a_ray_or_a_box_for_each_node() {
    let jobs = [
        r#"for it in scene.all("box") { scene.raycast(it.position + vec3(0, 5, 0), vec3(0, -1, 0)); }"#,
        r#"for it in scene.all("box") { scene.raycast(it.position + vec3(0.7, 0, 0), vec3(1, 0, 0)); it.position.y = 3; }"#,
        r#"for i in 0..N { scene.add("p", #{ position: scene.raycast(vec3(2 * i, 9, 0), vec3(0, -1, 0)).point }); }"#,
        r#"for it in scene.all("box") { it.position.y = it.bounds.size.y; }"#,
    ];
    assert_linear(ROW, &jobs);
}

#[test]
fn one_row_of_a_group_at_a_time() {
    let jobs = [
        r#"let all = scene.all("box"); for i in 0..N { all.position[i] = all.world_position[i] * 2; }"#,
        r#"let all = scene.all("box"); for i in 0..N { all.scale.y[i] += all.color[i].r; }"#,
        r#"let all = scene.all("box"); for it in all { it.visible = it in all; }"#,
    ];
    assert_linear(ROW, &jobs);
}

#[test]
fn one_point_of_a_line_at_a_time() {
    let nodes = r#"(name: "line", shape: Line())"#;
    let job = r#"let line = scene["line"];
        while line.shape.points.len() < N { line.shape.points.push(vec3(1)); line.shape.points += [vec3(2)]; }
        for i in 0..N { line.shape.points[i] = line.shape.points[i - 1] * 0.5; line.shape.points[i].y += 1; }"#;
    assert_linear(nodes, &[job]);
    let growing = ["let points = [];", r#"points.push(vec3(t)); scene["line"].shape.points = points;"#];
    let [short, long] = [100, 400].map(|ticks| work(nodes, growing, 0, ticks));
    assert!(long < 6 * short, "{short} and {long}");
}

#[test]
fn one_place_of_a_sequence_a_path_or_a_string_at_a_time() {
    let jobs = [
        "let state = #{ tour: sequence(0) }; for i in 0..N { state.tour = state.tour.to(i, 1).wait(1); }",
        "let path = []; for i in 0..N { path.push(vec3(i)); } for i in 0..N { let at = spline(path, 1.0 * i / N); }",
        "let tour = sequence(0); for i in 0..N { tour = tour.to(i, 1); let at = tour.at(column(0..3)); }",
        "let near = neighbors(vec3(column(0..N), 0, 0), 2); for i in 0..N { let count = near.count[i]; }",
        r#"let text = ""; for i in 0..N { text += "abcdefghij"; } for i in 0..N { text.sub_string(10 * i, text.len % 3); }"#,
    ];
    assert_linear("", &jobs);
}
