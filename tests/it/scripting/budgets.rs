//! Runaway scripts stop at their line, and honest heavy ones do not.

use super::{Studio, prints, staged};
use crate::support::on_deep_stack;

/// The mistake is on the second line.
#[track_caller]
fn assert_stops(code: &str, part: &str) {
    on_deep_stack(|| {
        let studio = staged(&format!("fn tick() {{ scene[\"a\"].position.x = 9; run(); }}\nfn run() {{ {code} }}"));
        studio.assert_error(part);
        let problems = studio.player.problems();
        let error = problems.iter().find(|problem| problem.is_error()).unwrap();
        assert_eq!((error.line_and_column().0, studio.position("a").x), (2, 1.0), "{code}");
    });
}

#[test]
fn an_endless_loop_stops_though_its_work_is_in_native_calls_and_it_catches_errors() {
    let search =
        r#"let text = "x"; for i in 0..16 { text += text; } loop { try { while !text.contains('y') {} } catch {} }"#;
    assert_stops(search, "does not end");
}

#[test]
#[ignore = "takes a minute in a build with no optimisation"]
fn endless_loops_of_small_steps_stop() {
    assert_stops("loop {}", "does not end");
    assert_stops(
        r#"let a = scene["a"]; while true { a.position.y = sin(a.position.x + 1) * cos(a.position.z + 2); }"#,
        "does not end",
    );
    assert_stops("let big = []; big.pad(100000, 0); loop { let copy = big; }", "does not end");
}

#[test]
fn runaway_memory_stops() {
    assert_stops(r#"let text = "x"; loop { text += text; }"#, "memory");
    assert_stops("let list = [0]; loop { list += list; }", "memory");
    assert_stops("let list = []; list.pad(1000000000000, 0);", "memory");
    assert_stops(r#"let text = ""; text.pad(1000000, "x"); text.replace("x", text);"#, "memory");
    assert_stops(r#"let g = scene.all("blade"); loop { g = g + g; }"#, "memory");
}

#[test]
fn runaway_recursion_stops() {
    assert_stops("run()", "recursion");
    assert_stops("let again = |f| f.call(f); again.call(again)", "recursion");
}

#[test]
fn memory_that_grows_a_little_each_tick_stops_too() {
    let mut studio = staged(
        r#"let kept = []; fn tick() { let text = ""; text.pad(20, "x"); for i in 0..20 { text += text; } kept.push(text); }"#,
    );
    studio.player.play_to(1.0);
    studio.assert_error("memory");
}

#[test]
fn nodes_that_add_themselves_without_end_stop() {
    let scene = r#"Scene(prefabs: {"cell": (script: "cell.rhai")}, nodes: [(prefab: "cell")])"#;
    Studio::with_problems(&[("scene.ron", scene), ("cell.rhai", r#"scene.add("cell");"#)]).assert_error("never end");
}

#[test]
fn honest_heavy_scripts_finish() {
    let script = r#"fn depth(n) { if n == 0 { 0 } else { 1 + depth(n - 1) } }
        let bodies = []; for i in 0..20000 { bodies.push(#{ x: i, v: 1 }); }
        fn tick() {
            for i in 0..bodies.len() { bodies[i].x += bodies[i].v; }
            let text = ""; for i in 0..20000 { text += "0123456789012345678901234567890123456789012345678901234567890123456789"; }
            print([text.len(), bodies[19999].x, depth(1000), sum(column(0..1000000))]);
        }"#;
    assert_eq!(on_deep_stack(|| prints(staged(script), 1.0 / 60.0))[1], "[1400000, 20001, 1000, 499999500000]");
}
