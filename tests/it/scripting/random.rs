//! Random numbers are seeded, separate for each copy, and rightly distributed.

use super::{Studio, assert_gives, assert_refused, prints};

#[test]
fn a_stream_follows_the_seed_and_the_path_and_nothing_else() {
    let draws = |seed: u32, others: &str| {
        let scene = format!(
            r#"Scene(seed: {seed}, nodes: [{others} (name: "n", repeat: Line(count: 2), script: "own.rhai")])"#
        );
        let lines = prints(Studio::new(&[("scene.ron", &scene), ("own.rhai", "print(random());")]), 0.0);
        lines[lines.len() - 2..].to_vec()
    };
    assert_eq!(draws(0, ""), draws(0, r#"(name: "other", script: "own.rhai"),"#));
    assert_ne!(draws(0, "")[0], draws(0, "")[1]);
    assert_ne!(draws(0, ""), draws(1, ""));
}

#[test]
fn a_column_is_the_same_as_so_many_single_draws() {
    for (column, one) in [
        ("random_column(3)", "random()"),
        ("random_normal(3)", "random_normal()"),
        ("random_direction(3)", "random_direction()"),
        ("random(column(3, 2), 5)", "random(2, 5)"),
    ] {
        let run = |code: String| prints(super::staged(&format!("print({code});")), 0.0);
        assert_eq!(run(column.to_owned()), run(format!("[{one}, {one}, {one}]")));
    }
}

/// The bounds are five standard errors or more.
#[test]
fn draws_have_the_right_ranges_means_and_spreads() {
    assert_gives(&[
        ("let x = random(column(10000, 2), 4); min(x) >= 2 && max(x) < 4 && abs(mean(x) - 3) < 0.03", "true"),
        ("let x = random_normal(10000); abs(mean(x)) < 0.05 && abs(mean(x * x) - 1) < 0.08", "true"),
        ("let v = random_direction(10000); length(mean(v)) < 0.04 && abs(mean(v.y * v.y) - 1.0 / 3) < 0.02", "true"),
        ("length(random_direction())", "1"),
        ("let p = random(vec3(0, 10, 20), vec3(1, 11, 21)); floor(p)", "vec3(0, 10, 20)"),
        ("let seen = [0, 0, 0]; for i in 0..300 { seen[random_int(1, 3) - 1] += 1; } min(seen) > 55", "true"),
        ("let seen = [0, 0]; for i in 0..100 { seen[random_item([0, 1])] += 1; } min(seen) > 20", "true"),
        ("let seen = #{}; for i in 0..200 { let a = [1, 2, 3]; a.shuffle(); seen[`${a}`] = 1; } seen.len()", "6"),
    ]);
    assert_refused(&[
        ("random_int(3, 1)", "smaller one first"),
        ("random_item([])", "empty"),
        ("random_column(-1)", "rows"),
    ]);
}
