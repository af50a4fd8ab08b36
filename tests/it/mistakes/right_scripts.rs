//! Scripts that look like mistakes and are not. Every line runs, which shows that they are right.

use super::{check, rendered};

const SCENE: &str = r#"Scene(
    params: {"count": Integer(value: 4), "pace": Choice(options: ["slow", "fast"]), "wind": Vector()},
    data: {"planets": "planets.csv"},
    materials: {"paint": Phong()},
    prefabs: {"ship": (children: [(name: "mast")])},
    nodes: [
        (name: "sun", light: Point(range: 5)),
        (name: "mill", children: [(name: "rotor", shape: Box(), material: "paint")]),
        (name: "cube", repeat: Grid(count: (6, 1, 1))),
    ],
    scripts: ["a.rhai"],
)"#;

const TOOLS: &str = r#"
export const GAP = 2;
fn twice(x) { 2 * x }
fn for_another_scene() { scene["tower"].position.y = params.height; }
"#;

const SCRIPTS: &[&str] = &[
    // Whole-number division that is meant.
    "for i in 0..100 { let place = vec3(i % 10, 0, i / 10) * 2.5; }",
    "const N = 7; let middle = N / 2; let exact = 360 / 4;",
    "fn row(i) { i / 10 } row(3);",
    "let n = 1; n += 0.5; let half = n / 2;",
    "let ticks = 1; fn tick() { let seconds = ticks / 60; ticks += 1; }",
    r#"let cubes = scene.all("cube"); cubes.position.y = cubes.index / 3;"#,
    // Writes that are not lost.
    r#"let n = scene["rotor"]; let r = n.rotation; r.z = 5; n.rotation = r;"#,
    r#"let r = scene["rotor"].rotation; fn tick(t, dt) { scene["rotor"].rotation = r; r.z += dt; }"#,
    r#"let p = scene["sun"].position; for c in scene.all("cube") { c.position = p; p.x += 1; }"#,
    r#"let light = scene["sun"].light; light.intensity = 2; let m = scene["rotor"].material; m.shininess = 3;"#,
    r#"for n in [scene["sun"], scene["mill"]] { n.position.y = 1; n.visible = true; }"#,
    r#"let parts = [#{ body: scene["sun"] }]; for part in parts { part.body.position.y = 1; part.body.visible = true; }"#,
    "let balls = [#{ y: 1.0 }]; fn tick(t, dt) { for (ball, i) in balls { ball.y += dt; balls[i] = ball; } }",
    "fn raised(point) { point.y += 1; point } raised(vec3());",
    r#"let p = scene["sun"].position; let height = || p.y; p.y = 2; height.call();"#,
    "let springs = [spring(0, 2, 1)]; for (s, i) in springs { s.follow(1, 0.1); springs[i] = s; }",
    "let m = #{ lid: spring(0, 2, 1) }; let lid = m.lid; fn tick(t, dt) { let x = lid.follow(1, dt); }",
    "fn median(a) { a.sort(); a[a.len / 2] } fn largest(a) { a.sort(); a.pop() } median([1]); largest([1]);",
    "fn total(a) { let sum = 0; while a.len > 0 { sum += a.pop(); } sum } total([1]);",
    "let a = [1]; let copy = a; let last = copy.pop();",
    r#"fn lift() { this.position.y += 1; } for cube in scene.all("cube") { cube.lift(); }"#,
    r#"let parts = [#{ body: scene["sun"] }]; for part in parts { part.body.remove(); }"#,
    r#"[scene["sun"]].map(|n| n.position.y += 1); [vec3()].map(|p| { p.x += 1; p });"#,
    "let rows = column(0..8) / 4; let tint = hsl(300, 1, 0.5); rgb(255 / 255.0, 0, 1);",
    // Variables that change their type, and other ways to reach them.
    r#"let target = (); fn tick(t) { if target != () { target.visible = true; } target = scene["sun"]; }"#,
    r#"let a = vec3(); let b = a; fn tick(t) { if t > 0.5 { b.radius } b = a; a = #{ radius: 1 }; }"#,
    "fn size(thing) { if type_of(thing) == \"map\" { thing.radius } else { thing.x } } size(vec3()); size(#{ radius: 1 });",
    "fn reset() { this = #{ radius: 1 }; } let thing = vec3(); thing.reset(); thing.radius;",
    "let total = 0; fn bump() { total += STEP; } const STEP = 2; fn tick() { bump!(); }",
    "fn scaled() { [1].map(|x| x * factor) } let factor = 2; scaled!();",
    "let node = 3; let scene = [node]; scene.len;",
    "fn double(x) { 2 * x } [1, 2].map(double); Fn(\"double\").call(1); [1].map(|x| |y| x + y + PI);",
    "let counter = #{ count: 0, bump: || this.count += 1 }; counter.bump();",
    "let m = #{}; m.weight = 1; m[\"wide\"] = 2; m.weight + m.wide + (m.weights ?? 0); if m.width == () { }",
    "let m = #{}; for i in 0..3 { m[\"slot\" + i] = i; } m.slot1;",
    "try { throw #{ code: 1 }; } catch (problem) { problem.code; }",
    "let kind = switch params.pace { \"slow\" => 1, \"fast\" if params.count > 1 => 2, _ => 3 };",
    "let text = `${params.count} of ${[1].len()}`; text.len; text.to_upper(); 'a' in text; 5 ^ 1; (1..3).start;",
    // Names that the scene has, or will have.
    r#"scene.mill.rotor.rotation.z = 1; scene["mill"]["rotor"].parent.name; scene["cube[2]"]; scene.all("c*");"#,
    r#"scene.add("ship"); scene["ship"]["mast"].visible = false; scene["ship[0]/mast"]; scene.all("mast");"#,
    r#"for i in 0..3 { scene.add("ship", #{ name: "boat" + i }); } scene["boat1"];"#,
    r#"scene.add ("ship"); scene["ship"];"#,
    r#"fn make(name) { scene.add(#{ name: name }) } for kind in ["oak", "elm"] { make(kind + 1); } scene["elm1"];"#,
    r#"let options = #{}; options.name = "raft"; scene.add("ship", options); scene["raft"];"#,
    r#"let names = []; names.push("a"); let name = names[0]; name += "b"; scene.add(#{ name: name }); scene["ab"];"#,
    r#"for planet in data.planets { scene.add(#{ name: planet.name, scale: planet.radius }); } scene["Mars"];"#,
    r#"scene["sun"].remove(); scene["rotor"].reparent(scene["cube[0]"]); scene["cube/rotor"];"#,
    r#"if scene.find("moon") != () { scene["moon"].visible = false; } try { scene["comet"]; } catch { }"#,
    r#"let name = "cub"; name += "e"; scene.all(name)[0].position; let rows = column([0, 1]); scene.all(name)[rows].len;"#,
    r#"scene.materials.paint.color = "red"; scene.fog = #{ end: 9 }; scene.fog.color = "gray"; scene.camera.position.y = params.wind.y;"#,
    r#"scene["mill"].bounds.size.y; let hit = scene.raycast(vec3(0, 5, 0), vec3(0, -1, 0)); hit?.point;"#,
    r#"import "tools" as tools; tools::twice(tools::GAP);"#,
];

#[test]
fn right_scripts_get_no_complaint() {
    let complaints = SCRIPTS.iter().map(|script| {
        let files =
            [("scene.ron", SCENE), ("a.rhai", script), ("tools.rhai", TOOLS), ("planets.csv", "name,radius\nMars,2\n")];
        rendered(&check(files, "scene.ron"))
    });
    let complaints: String = complaints.collect();
    assert!(complaints.is_empty(), "{complaints}");
}

#[test]
fn a_script_that_several_nodes_share_need_only_suit_one() {
    let scene =
        r#"Scene(nodes: [(name: "a", script: "a.rhai"), (name: "b", script: "a.rhai", children: [(name: "lamp")])])"#;
    let script = r#"if node.name == "b" { node["lamp"].visible = false; }"#;
    assert_eq!(check([("scene.ron", scene), ("a.rhai", script)], "scene.ron"), []);
}

#[test]
fn a_long_script_with_long_chains_of_variables_and_calls_is_still_checked() {
    const LINKS: usize = 2_000;
    let declarations =
        (0..=LINKS).map(|link| format!("let v{link} = 0;\nfn f{link}(x) {{ f{}(x) }}\n", (link + 1) % LINKS));
    // Each pass carries the map one variable further.
    let handed_on = (0..LINKS).map(|link| format!("v{link} = v{};\n", link + 1));
    let script: String = declarations.chain(handed_on).collect();
    let script = format!("{script} v{LINKS} = #{{ size: 1 }}; if false {{ v0.size; sinn(f0(1)); }}");
    let problems = check([("scene.ron", r#"Scene(scripts: ["a.rhai"])"#), ("a.rhai", &script)], "scene.ron");
    assert_eq!(Vec::from_iter(problems.iter().map(|problem| &problem.message)), ["there is no function `sinn`"]);
}

#[test]
fn ten_thousand_variables_that_hold_nodes_are_checked() {
    const COUNT: usize = 10_000;
    let each = |line: fn(usize) -> String| (0..COUNT).map(line).collect::<String>();
    let scene = format!(r#"Scene(nodes: [{}], scripts: ["a.rhai"])"#, each(|i| format!("(name: \"n{i}\"),")));
    let (variables, writes) =
        (each(|i| format!("let v{i} = scene[\"n{i}\"];\n")), each(|i| format!("v{i}.position.y = t;\n")));
    let script = format!("{variables} fn tick(t) {{ {writes} sinn(t); }}");
    let problems = check([("scene.ron", scene.as_str()), ("a.rhai", &script)], "scene.ron");
    assert_eq!(Vec::from_iter(problems.iter().map(|problem| &problem.message)), ["there is no function `sinn`"]);
}
