//! Variables of every kind are copied for seeks and carried over saves.

use super::{Studio, staged};

/// Moves `a` by all of its state: an array, a map, closures that share a cell, handles, a column, a spring and chance.
const SCRIPT: &str = r#"
    const STEP = 1;
    let list = [[0]]; let map = #{ inner: #{ n: 0 } };
    let count = 0; let bump = || count += STEP; let read = || count;
    fn counter() { let own = 0; || { own += 1; own } }
    let next = counter();
    let balls = []; let newest = (); let blades = scene.all("blade"); let lamp = scene["lamp"].light;
    let speeds = column(8, 0.0); let lid = spring(0, 1, 0.5);
    fn tick(t, dt) {
        list[0][0] += 1; map.inner.n += 2; bump.call(); speeds += random_column(8); lamp.intensity += 1;
        newest = scene.add("ball"); balls.push(newest);
        if balls.len() > 3 { balls.shift().remove(); }
        for ball in balls { ball.position.x += random(); }
        blades.rotation.y = speeds;
        scene["a"].position = vec3(list[0][0] + map.inner.n, read.call() + count + next.call(), lid.follow(1, dt) + lamp.intensity);
    }"#;

fn straight(time: f64) -> Studio {
    let mut studio = staged(SCRIPT);
    studio.player.play_to(time);
    studio.assert_clean();
    studio
}

#[test]
fn a_checkpoint_is_untouched_by_what_is_played_after_it() {
    let mut studio = straight(0.0);
    studio.player.keep_checkpoints(1 << 30);
    for time in [2.5, 1.5, 1.1, 2.2] {
        studio.player.seek(time);
        assert_eq!(studio.state(), straight(time).state(), "at {time}");
    }
}

#[test]
fn saves_that_change_no_value_change_nothing() {
    let mut studio = straight(0.5);
    studio.save("main.rhai", "const STEP", "// The closures are on other lines now.\n\nconst STEP");
    studio.save("scene.ron", r#"(name: "a","#, r#"(name: "new"), (name: "a","#);
    studio.save("scene.ron", r#"(name: "new"), "#, "");
    studio.save("main.rhai", "let list", "let extra = 5; let unused = || extra; let list");
    studio.player.play_to(1.0);
    studio.assert_clean();
    assert_eq!(studio.state(), straight(1.0).state());
}

#[test]
fn an_edited_initial_value_resets_that_variable_alone() {
    let mut studio = straight(1.0);
    studio.save("main.rhai", "n: 0", "n: 1000");
    assert_eq!(studio.position("a").truncate().to_array(), [62.0 + 1002.0, 3.0 * 62.0]);
}

#[test]
fn an_edited_closure_runs_its_new_code_on_the_old_state() {
    let mut studio = straight(1.0);
    studio.save("main.rhai", "count += STEP", "count += 100 * STEP");
    assert_eq!(studio.position("a").y, 2.0 * 161.0 + 62.0);
    studio.save("main.rhai", "STEP = 1", "STEP = 2");
    assert_eq!(studio.position("a").y, 2.0 * 361.0 + 63.0);
}

#[test]
fn a_handle_on_a_node_that_a_save_took_away_says_so() {
    let mut studio = staged(
        r#"let held = (); fn tick(t) { if t == 0 { held = scene.find("b"); } scene["a"].visible = held.exists; }"#,
    );
    studio.save("scene.ron", r#"name: "b""#, r#"name: "c""#);
    studio.assert_clean();
    assert!(!studio.player.world().is_visible(studio.node("a")));
}

#[test]
fn copies_and_added_nodes_keep_their_own_state_over_a_save() {
    let scene = r#"Scene(prefabs: {"late": (script: "own.rhai")}, scripts: ["main.rhai"],
        nodes: [(name: "n", repeat: Line(count: 2), script: "own.rhai")])"#;
    let own = "let born = scene.time; let total = random(); fn tick() { total += random(); node.position = vec3(born, total, 0); }";
    let files = [
        ("scene.ron", scene),
        ("own.rhai", own),
        ("main.rhai", r#"fn tick(t) { if t == 0.5 { scene.add("late"); } }"#),
    ];
    let (mut saved, mut straight) = (Studio::new(&files), Studio::new(&files));
    saved.player.play_to(1.0);
    saved.save("scene.ron", "count: 2", "count: 3");
    saved.save("own.rhai", "fn tick", "// Edited.\nfn tick");
    for studio in [&mut saved, &mut straight] {
        studio.player.play_to(2.0);
    }
    for name in ["n[0]", "n[1]", "late[0]"] {
        assert_eq!(saved.position(name), straight.position(name), "{name}");
    }
}
