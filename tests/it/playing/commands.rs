//! `check`, `inspect` and `bench`, through the binary.

use serde_json::{Value, json};

use crate::support::Project;

fn project() -> Project {
    let scene = r##"Scene(
        params: {"yaw": Number(min: -180, max: 180), "tint": Color(), "at": Vector(), "on": Toggle(), "kind": Choice(options: ["a", "b"])},
        nodes: [
            (name: "head", position: (0, 18, 0), children: [(name: "cube", shape: Box(), position: (0, 0, 2), repeat: Line(count: 2))]),
            (shape: Box(), visible: false),
        ],
        scripts: ["main.rhai"],
    )"##;
    Project::new(&[
        ("scene.ron", scene),
        ("main.rhai", r#"print("hello"); fn tick(t, dt) { scene["head"].rotation.y = params.yaw * t; }"#),
    ])
}

fn json_of(project: &Project, arguments: &[&str]) -> Value {
    serde_json::from_str(&project.run(arguments).succeeded().stdout).unwrap()
}

#[test]
fn inspect_gives_the_state_at_a_time_with_parameters_set() {
    let sets = ["yaw=45", "tint=#ff8800", "at=8,10,-10", "on=true", "kind=b"].map(|set| ["--set", set]);
    let state = json_of(&project(), &[&["inspect", "scene.ron", "--time", "2"], sets.as_flattened()].concat());
    assert_eq!(
        state["params"],
        json!({"yaw": 45.0, "tint": "#ff8800", "at": [8.0, 10.0, -10.0], "on": true, "kind": "b"})
    );
    assert_eq!((&state["time"], &state["triangles"]), (&json!(2.0), &json!(24)));
    let nodes = state["nodes"].as_array().unwrap();
    assert_eq!(Vec::from_iter(nodes.iter().map(|node| &node["path"])), ["head", "head/cube[0]", "head/cube[1]", "#0"]);
    let rounded = |numbers: &Value| {
        Vec::from_iter(numbers.as_array().unwrap().iter().map(|n| (n.as_f64().unwrap() * 1e9).round() / 1e9))
    };
    assert_eq!(rounded(&nodes[2]["position"]), [2.0, 18.0, -1.0]);
    assert_eq!(rounded(&nodes[2]["matrix"]), [0., 0., -1., 0., 0., 1., 0., 0., 1., 0., 0., 0., 2., 18., -1., 1.]);
}

#[test]
fn a_wrong_parameter_is_named_with_a_hint() {
    for (set, hint) in [
        ("yow=1", "did you mean `yaw`?"),
        ("yaw=200", "`max` of 180"),
        ("kind=c", "options"),
        ("at=1,2", "three numbers"),
    ] {
        let finished = project().run(&["inspect", "scene.ron", "--set", set]);
        assert!(
            finished.status != Some(0) && finished.stderr.contains(hint) && finished.stdout.is_empty(),
            "{}",
            finished.stderr
        );
    }
}

#[test]
fn check_reports_a_failure_in_the_first_second_as_json() {
    let project = project();
    assert_eq!(json_of(&project, &["check", "scene.ron", "--json"]), json!({"diagnostics": []}));
    project.write("main.rhai", "fn tick(t, dt) {\n    if t > 0.9 { scene[\"head\"].position.x = sqrt(-t); }\n}");
    let finished = project.run(&["check", "scene.ron", "--json"]);
    let problem = &serde_json::from_str::<Value>(&finished.stdout).unwrap()["diagnostics"][0];
    assert_eq!(finished.status, Some(1));
    assert_eq!(
        [&problem["severity"], &problem["file"], &problem["line"]],
        [&json!("error"), &json!("main.rhai"), &json!(2)]
    );
}

#[test]
fn check_plays_the_whole_duration_or_says_how_far_it_got() {
    let project = Project::new(&[("main.rhai", r#"fn tick(t, dt) { if t > 29 { throw "late"; } }"#)]);
    let write = |fields: &str| project.write("scene.ron", format!(r#"Scene({fields}, scripts: ["main.rhai"])"#));
    write("duration: 28");
    assert_eq!(json_of(&project, &["check", "scene.ron", "--json"]), json!({"diagnostics": []}));
    write("duration: 30");
    let finished = project.run(&["check", "scene.ron"]);
    assert!(finished.status == Some(1) && finished.stderr.contains("late"), "{}", finished.stderr);

    write("duration: 30, nodes: [(repeat: Line(count: 500000))]");
    let report = json_of(&project, &["check", "scene.ron", "--json"]);
    let expected = json!([{"file": "scene.ron", "reached": 16.65, "duration": 30.0}]);
    assert_eq!((&report["diagnostics"], &report["stopped_short"]), (&json!([]), &expected));
    assert!(project.run(&["check", "scene.ron"]).succeeded().stderr.contains("16.65 s of its 30 s"));
}

#[test]
fn bench_says_where_the_time_goes() {
    let update = json_of(&project(), &["bench", "scene.ron", "--update-only", "--json"]);
    assert!(
        update["update_ms"].as_f64().unwrap() > 0.0
            && update["scripts_ms"]["main.rhai"].is_number()
            && update["adapter"].is_null()
    );
    let drawn = json_of(&project(), &["bench", "scene.ron", "--size", "64x64", "--json"]);
    assert!(drawn["frame_ms"].as_f64() > drawn["update_ms"].as_f64() && drawn["stages_ms"]["draw"].is_number());
    assert_eq!(drawn["drawn"]["instances"], 2);
}
