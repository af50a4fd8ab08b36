//! Constants, imports, tables, and what scripts may not do.

use super::{Studio, assert_refused, prints, staged};

#[test]
fn constants_are_seen_everywhere_and_their_copies_can_change() {
    let script = r#"const N = 2; const NAME = "x"; const V = vec3(1, 2, 3); const LIST = [1, 2, 3]; const A = scene["a"];
        fn bump(value) { value += 1; value }
        fn inner() { LIST.map(|item| item * N + LIST.len()) }
        fn tick() {
            let map = #{ n: N, name: NAME, v: V, list: LIST };
            map.n += 1; map.name += "y"; map.v.x = 9; map.list.push(4);
            A.position.y = N;
            print([map.n, map.name, map.v, map.list, bump(N), bump(NAME), inner(), A.position, global::N, sin(0)]);
        }"#;
    let expected = r#"[3, "xy", vec3(9, 2, 3), [1, 2, 3, 4], 3, "x1", [5, 7, 9], vec3(1, 2, 3), 2, 0]"#;
    assert_eq!(prints(staged(script), 0.0), [expected]);
}

#[test]
fn a_constant_cannot_change() {
    for change in ["N += 1", "LIST.push(1)", "LIST[0] = 2", "V.x = 1"] {
        let studio = staged(&format!("const N = 1; const LIST = [1]; const V = vec3(); fn tick() {{ {change}; }}"));
        studio.assert_error("constant");
    }
}

#[test]
fn tick_takes_the_time_and_its_step_or_fewer() {
    assert_eq!(prints(staged("fn tick(now) { print(60 * now == 60 * scene.time); return; }"), 1.0 / 60.0), ["true"; 2]);
    staged("fn tick(t, dt, more) {}").assert_error("fn tick(t, dt)");
}

const SCENE: (&str, &str) = ("scene.ron", r#"Scene(nodes: [(name: "a")], scripts: ["main.rhai"])"#);

#[test]
fn imports_keep_their_own_names_and_reload() {
    let main = r#"import "lib/gears.rhai" as gears; const TEETH = 1;
        fn ratio() { 0 } fn lerp(a, b, c) { 0 }
        fn tick() { scene["a"].position = vec3(gears::speed(), gears::TEETH, ratio() + TEETH); }"#;
    let gears = r#"import "../units" as units; export const TEETH = 20;
        private fn ratio() { lerp(0, TEETH, 0.5) } fn speed() { [1].map(|x| x * ratio() * units::TURN)[0] }"#;
    let mut studio = Studio::new(&[
        SCENE,
        ("main.rhai", main),
        ("lib/gears.rhai", gears),
        ("units.rhai", "export const TURN = 360;"),
    ]);
    assert_eq!(studio.position("a").to_array(), [3600.0, 20.0, 1.0]);
    studio.save("units.rhai", "360", "1");
    assert_eq!(studio.position("a").x, 10.0);
}

#[test]
fn a_problem_in_an_import_names_that_file() {
    for (library, part, line) in [
        ("fn work() {\n    let x = [];\n    x[3]\n}", "out of bounds", 3),
        ("fn work() {\n    let = 1;\n}", "name", 2),
        ("\nimport \"main.rhai\" as main; fn work() {}", "main.rhai -> lib.rhai -> main.rhai", 2),
        ("import \"notes.txt\" as notes; fn work() {}", "not a .rhai file", 1),
    ] {
        let main = r#"import "lib.rhai" as lib; fn tick() { lib::work(); }"#;
        let studio =
            Studio::with_problems(&[SCENE, ("main.rhai", main), ("lib.rhai", library), ("notes.txt", "secret")]);
        studio.assert_error(part);
        let problem = &studio.player.problems()[0];
        assert_eq!(
            (problem.file().unwrap().to_str(), problem.line_and_column().0),
            (Some("lib.rhai"), line),
            "{problem}"
        );
    }
}

#[test]
fn tables_are_read_and_reload() {
    let scene =
        r#"Scene(data: {"planets": "planets.csv", "more": "more.json"}, nodes: [(name: "a")], scripts: ["main.rhai"])"#;
    let script = r#"let total = sum(data.planets.map(|planet| planet.moons));
        fn tick() { scene["a"].position = vec3(total, data.planets[1].mass, data.more.list[0]); }"#;
    let table = ("planets.csv", "name,moons,mass\nEarth,1,1\nMars,2,0.1\n");
    let mut studio =
        Studio::new(&[("scene.ron", scene), ("main.rhai", script), table, ("more.json", r#"{"list": [7]}"#)]);
    assert_eq!(studio.position("a").to_array(), [3.0, 0.1, 7.0]);
    studio.save("planets.csv", "Mars,2", "Mars,5");
    assert_eq!(studio.position("a").x, 6.0);
}

#[test]
fn a_maps_missing_name_is_an_error_unless_the_script_asks() {
    super::assert_gives(&[("let m = #{ a: 1 }; [m.b ?? 5, m.b == (), m.a != ()]", "[5, true, true]")]);
    assert_refused(&[("let m = #{ speed: 1 }; print(m.sped + 1)", "no `sped`")]);
}

#[test]
fn nothing_reaches_outside() {
    assert_refused(&[
        ("sleep(1)", "sleep"),
        ("sleep(0.5)", "sleep"),
        (r#"eval("1")"#, "eval"),
        ("timestamp()", "timestamp"),
    ]);
    assert_refused(&[(r#"Fn("eval").call("1")"#, "eval"), (r#"let name = "a"; import name as a"#, "written out")]);
}
