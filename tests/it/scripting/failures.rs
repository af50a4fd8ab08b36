//! A script that fails stops, with that tick's writes undone, and the rest plays on.

use super::{STAGE, Studio};

#[test]
fn every_kind_of_write_is_undone_and_the_other_scripts_writes_stay() {
    let writes = r#"scene["a"].position.y = 9; scene["a"].color = "red"; scene["lamp"].light.intensity = 9;
        scene.background = "red"; scene.camera = "eye"; scene.add("ball"); scene["b"].remove(); scene["hand"].reparent(scene);"#;
    // A large write changes how the journal undoes it.
    for many in [0, 1000] {
        let play = |faulty: &str| {
            let other =
                format!(r#"fn tick(t) {{ for i in 0..={many} {{ scene["a"].position.x += 1; }} scene.add("ball"); }}"#);
            let scene = format!(r#"Scene({STAGE}, scripts: ["before.rhai", "faulty.rhai", "after.rhai"])"#);
            let mut studio = Studio::new(&[
                ("scene.ron", &scene),
                ("before.rhai", &other),
                ("faulty.rhai", faulty),
                ("after.rhai", &other),
            ]);
            studio.player.play_to(0.2);
            let frame = studio.player.frame();
            let look = format!(
                "{:?}",
                (&frame.settings, &frame.lights, frame.view, studio.player.world().color(studio.node("a")))
            );
            (studio.errors().len(), studio.state(), look)
        };
        let failed = play(&format!(
            r#"fn tick(t) {{ if t > 0.1 {{ {writes} for i in 0..{many} {{ scene["a"].scale.x = i; }} throw "no"; }} }}"#
        ));
        let (_, state, look) = play("");
        assert_eq!(failed, (1, state, look));
    }
}

#[test]
fn one_copy_fails_alone_and_many_that_fail_alike_give_one_problem() {
    let scene = r#"Scene(nodes: [(name: "n", repeat: Line(count: 600, step: (0, 0, 0)), script: "own.rhai")])"#;
    let own = "fn tick(t) { node.position.y += 1; node.position.x = 1 / (index % 300); }";
    let mut studio = Studio::with_problems(&[("scene.ron", scene), ("own.rhai", own)]);
    studio.player.play_to(2.0 / 60.0);
    assert_eq!(studio.errors().len(), 1);
    assert_eq!([0, 1, 299, 300, 599].map(|copy| studio.position(&format!("n[{copy}]")).y), [0.0, 3.0, 3.0, 0.0, 3.0]);
}

#[test]
fn the_failed_ticks_variables_and_random_numbers_are_put_back() {
    let script = |failure: &str| {
        format!(
            r#"let list = []; let state = #{{ total: 0.0 }}; let count = 0; let step = || count += 1;
            fn tick(t) {{
                list.push(t); state.total += random(); step.call();
                {failure}
                scene["a"].position = vec3(list.len(), state.total, count);
            }}"#
        )
    };
    let failure = r#"if t > 0.1 { throw "no"; }"#;
    let mut mended = super::staged(&script(failure));
    mended.player.play_to(0.5);
    mended.assert_error("no");
    mended.save("main.rhai", failure, "");
    let mut straight = super::staged(&script(""));
    straight.player.play_to(7.0 / 60.0);
    assert_eq!(mended.position("a"), straight.position("a"));
}

#[test]
fn a_failure_in_top_level_code_leaves_the_scene_as_the_files_have_it() {
    let studio = super::staged(
        r#"scene["a"].position.x = 9; scene.add("ball"); [][0]; fn tick() { scene["a"].position.x = 8; }"#,
    );
    studio.assert_error("out of bounds");
    assert_eq!((studio.position("a").x, studio.paths("ball").len()), (1.0, 0));
}
