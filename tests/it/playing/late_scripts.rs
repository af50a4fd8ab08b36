//! Saves, and the scripts of nodes that ticks have added.

use super::Studio;

const SCENE: &str = r#"Scene(prefabs: {"p": (shape: Box()), "q": (script: "q.rhai")}, nodes: [(name: "gun"), (name: "flag")], scripts: ["main.rhai"])"#;
const SPAWNER: &str = r#"fn tick(t, dt) { scene["gun"].position.x = t; if t == 0.1 { scene.add("q"); } }"#;
const TAILED: &str = r#"let tail = node.add("p", #{ name: "tail" }); scene["gun"].position.y += 1; print("born");
    fn tick(t, dt) { tail.position.y += 1; }"#;

fn playing(own: &str) -> Studio {
    let mut studio = Studio::new(&[("scene.ron", SCENE), ("main.rhai", SPAWNER), ("q.rhai", own)]);
    studio.player.play_to(0.5);
    studio.player.take_prints();
    studio
}

#[track_caller]
fn assert_comments_change_nothing(own: &str) {
    for (name, first) in [("scene.ron", "Scene"), ("main.rhai", "fn tick"), ("q.rhai", "fn tick")] {
        let (mut saved, mut straight) = (playing(own), playing(own));
        saved.save(name, first, &format!("// A note.\n{first}"));
        for studio in [&mut saved, &mut straight] {
            studio.player.play_to(1.0);
        }
        saved.assert_clean();
        assert_eq!((saved.state(), saved.player.take_prints()), (straight.state(), Vec::new()), "{name}");
    }
}

#[test]
fn their_top_level_code_does_nothing_twice() {
    assert_comments_change_nothing(TAILED);
    assert_comments_change_nothing(&TAILED.replace(r#"node.add("p", #{ name: "tail" })"#, r#"scene.add("p")"#));
}

#[test]
fn their_variables_keep_what_they_saw_of_an_earlier_moment() {
    assert_comments_change_nothing(r#"let aim = scene["gun"].position; fn tick() { node.position += aim; }"#);
}

#[test]
fn their_constants_keep_what_they_saw_of_an_earlier_moment() {
    assert_comments_change_nothing(r#"const AIM = scene["gun"].position; fn tick() { node.position += AIM; }"#);
}

#[test]
fn they_outlive_a_node_that_their_top_level_code_needed() {
    assert_comments_change_nothing(
        r#"let start = scene["flag"].position;
        fn tick() { scene.all("flag").remove(); node.position.x += 1; }"#,
    );
}

#[test]
fn edited_top_level_code_gains_and_loses_nodes_and_keeps_the_rest() {
    let mut studio = playing(TAILED);
    let height = studio.position("tail").y;
    let hat = r#"let hat = node.add("p", #{ name: "hat", position: vec3(0, 3, 0) }); let tail"#;
    studio.save("q.rhai", "let tail", hat);
    assert_eq!((studio.position("hat").y, studio.position("tail").y), (3.0, height + 1.0));
    studio.save("q.rhai", hat, "let tail");
    studio.assert_clean();
    assert_eq!(studio.paths("*"), ["gun", "flag", "q[0]", "q[0]/tail"]);
    assert_eq!((studio.position("gun").y, studio.position("tail").y), (1.0, height + 2.0));
}
