//! Random scenes and scripts that keep much running state.

use fastrand::Rng;

/// Where a node may be inserted, in any list of nodes.
pub const GAP: &str = "/*gap*/";

/// Each is top-level code and a part of `tick`. `@` is a node of its own, and `%` a small number.
const BEHAVIOURS: [(&str, &str); 17] = [
    ("let @_n = 0; let @_bump = || @_n += %;", r#"@_bump.call(); scene["@"].position.x = @_n;"#),
    ("let @_next = lib::counter();", r#"scene["@"].rotation.y = @_next.call() * lib::STEP;"#),
    (
        "let @_state = #{ ticks: 0, seen: [] };",
        r#"@_state.ticks += %; @_state.seen.push(t); scene["@"].position.y = @_state.ticks + @_state.seen.len();"#,
    ),
    ("", r#"if random() < 0.% { scene["@"].position.y += 1; }"#),
    ("", r#"if random() < 0.5 { scene["@"].color = rgb(random(), 0.5, 0.5); scene["@"].visible = random() < 0.5; }"#),
    ("", r#"if random() < 0.% { scene["@"].light.intensity += 1; }"#),
    ("let @_turn = 0;", r#"@_turn += 1; if @_turn.is_odd { scene["@"].position.z += lib::STEP; }"#),
    (r#"let @_row = scene["@"].all("row");"#, "@_row[random_column(@_row.len) < 0.%].position.y += 1;"),
    (r#"let @_row = scene["@"].all("row");"#, "@_row[random_int(0, 3)].rotation.z += %;"),
    (r#"let @_top = scene["@"].add("twig"); @_top.position.x = random();"#, "@_top.position.y += %;"),
    (
        "let @_brood = [];",
        r#"if random() < 0.% { @_brood.push(scene["@"].add("parent", #{ position: vec3(t, 0, 0) })); }
        if @_brood.len() > 2 { @_brood.shift().remove(); }"#,
    ),
    ("", r#"if t == 0.05 { scene.add("parent", #{ name: "@_late" }); }"#),
    ("", r#"if t == 0.05 { scene["@"].children[1].remove(); }"#),
    (
        "let @_turn = 0;",
        r#"@_turn += 1; if @_turn == % { scene["@"]["row[0]"].reparent(scene["@"]["row[2]"]); }
        if @_turn == 12 { scene["@"]["row[2]"].remove(); }"#,
    ),
    (
        r#"let @_held = scene["@"]["row[0]"]; let @_away = false;"#,
        r#"if random() < 0.3 { @_away = !@_away; @_held.reparent(if @_away { scene["@"]["row[3]"] } else { scene["@"] }); }"#,
    ),
    (
        "let @_leaf = ();",
        r#"if t == 0.05 { let twig = scene.add("twig"); @_leaf = twig["leaf"]; @_leaf.reparent(scene["@"]); twig.remove(); }
        if t > 0.05 { @_leaf.position.x += 1; }"#,
    ),
    (r#"print("@ starts");"#, r#"if random() < 0.2 { print(`@ at ${t}`); }"#),
];

const LIBRARY: &str = "export const STEP = 2;\nfn counter() { let own = 0; || { own += 1; own } }\n";
/// For unnamed nodes.
const WALKER: &str = r#"let pace = random(); let walked = 0.0;
let hat = node.add(#{ name: "hat" }); hat.position.z = random();
fn tick(t, dt) { walked += pace; node.position.x = walked; if random() < 0.5 { hat.position.y += 1; } }
"#;
/// For nodes that ticks add.
const PARENT: &str = r#"const HOME = node.position; let born = scene.time; let age = 0;
let child = node.add("child"); let spare = node.add("twig", #{ name: "spare" });
node.position.z += 1; print(`born at ${born}`);
fn tick(t, dt) {
    age += 1; child.position = HOME + vec3(age, born, 0);
    if age == 4 { spare.remove(); }
    if age == 6 { child.add("twig"); }
}
"#;
const CHILD: &str = r#"const TAIL = node.add("twig", #{ name: "tail", position: vec3(0, random(), 0) });
fn tick(t, dt) { if random() < 0.7 { TAIL.rotation.x += 5; } }
"#;

/// The scene is first.
pub fn files(random: &mut Rng) -> Vec<(String, String)> {
    let (mut top, mut tick, mut nodes) = (String::new(), String::new(), String::new());
    for number in 0..random.usize(4..8) {
        let (name, amount) = (format!("n{number}"), random.u8(2..8).to_string());
        let fill = |code: &str| code.replace('@', &name).replace('%', &amount) + "\n";
        let (start, step) = BEHAVIOURS[random.usize(..BEHAVIOURS.len())];
        top += &fill(start);
        tick += &fill(step);
        nodes +=
            &fill(r#"(name: "@", light: Point(), shape: Box(), children: [(name: "row", repeat: Line(count: 4))]),"#);
    }
    let scene = format!(
        r#"Scene(include: ["parts.ron"], scripts: ["main.rhai"], data: {{"rows": "rows.csv"}}, camera: (position: (0, 0, 9)),
        params: {{"k": Number(value: 4)}}, nodes: [(name: "dial"), (name: "anchor"), {nodes} {}])"#,
        unnamed_nodes(random, 2)
    );
    let parts = format!(
        r#"Scene(prefabs: {{
            "twig": (children: [{GAP} (name: "leaf"), {}]),
            "parent": (script: "parent.rhai"),
            "child": (script: "child.rhai"),
        }})"#,
        unnamed_nodes(random, 0).replace("walker", "plodder")
    );
    let main = format!(
        r#"import "lib.rhai" as lib;
        const DIAL = 1; let anchor = scene["anchor"]; let flag = anchor.add("twig", #{{ color: data.rows[0].color }});
        anchor.scale = sqrt(params.k); let tally = #{{ total: 0 }};
        {top}fn tick(t, dt) {{
        scene["dial"].position.x = DIAL; tally.total += 1; flag.position.y = tally.total;
        {tick}/*end*/}}"#
    );
    let files = [
        ("scene.ron", &*scene),
        ("parts.ron", &parts),
        ("main.rhai", &main),
        ("lib.rhai", LIBRARY),
        ("walker.rhai", WALKER),
        // A copy of a prefab that is added after an edit has random numbers of its new paths.
        ("plodder.rhai", &WALKER.replace("random()", "0.25")),
        ("parent.rhai", PARENT),
        ("child.rhai", CHILD),
        ("rows.csv", "color\nblue\n"),
    ];
    files.map(|(name, text)| (name.to_owned(), text.to_owned())).into()
}

/// There are so few kinds that twins are common.
fn unnamed_nodes(random: &mut Rng, depth: u32) -> String {
    let node = |_| {
        let look = ["shape: Box()", "shape: Sphere()", "light: Point()"][random.usize(..3)];
        let script = if random.u8(..4) > 0 { r#"script: "walker.rhai","# } else { "" };
        let repeat = if random.u8(..4) == 0 { "repeat: Ring(count: 2)," } else { "" };
        let children = if depth > 0 && random.u8(..3) == 0 { unnamed_nodes(random, depth - 1) } else { String::new() };
        format!("{GAP} ({look}, {script} {repeat} children: [{children}]),\n")
    };
    (0..2 + depth).map(node).collect::<String>() + GAP
}
