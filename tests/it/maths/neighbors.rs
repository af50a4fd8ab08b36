//! The neighbour query against testing every pair.

use super::{assert_fails, assert_prints, eval, number};

const POINTS: &str = "let i = column(0..120); let p = 3 * vec3(sin(i * i), sin(7 * i * i), cos(3 * i * i));";

#[test]
fn neighbours_are_those_that_a_double_loop_finds() {
    for (radius, most) in [(0.7, 1000), (2.0, 1000), (2.0, 3), (4.0, 20), (50.0, 1000)] {
        let worst = number(&format!(
            "{POINTS}
            let near = neighbors(p, {radius}, {most});
            let results = [near.count, near.nearest, near.sum(i), near.mean(p), near.separation];
            let worst = 0.0;
            for (point, row) in p {{
                let gaps = distance(p, point);
                let found = ranking(gaps).to_array().filter(|other| other != row && gaps[other] <= {radius});
                found.truncate({most});
                let nearest = found.get(0) ?? -1;
                found.sort();
                if near[row].to_array() != found {{ throw `row ${{row}}: ${{near[row]}}, not ${{found}}`; }}
                let push = vec3();
                for other in found {{ push += normalize(point - p[other]) * (1 - gaps[other] / {radius}); }}
                let middle = if found.is_empty {{ point }} else {{ mean(p[found]) }};
                for (expected, index) in [found.len, nearest, sum(found), middle, push] {{
                    worst = max(worst, length(vec3(results[index][row] - expected)));
                }}
            }}
            worst"
        ));
        assert!(worst < 1e-9, "radius {radius}: off by {worst}");
    }
}

#[test]
fn awkward_points() {
    assert_prints(&[
        ("neighbors(column(2, vec3(1)), 1).separation.x", "[-1.0, 1.0]"),
        ("neighbors([vec3(1e300), vec3(-1e300), vec3(1e300)], 1e-9).count", "[1, 0, 1]"),
        ("neighbors([vec3(), vec3(1, 0, 0)], 1).nearest", "[1, 0]"),
        ("neighbors(column(0, vec3()), 1).count", "[]"),
        ("neighbors([vec3(-1e-20, 0, 0), vec3(1, 0, 0)], 1).count", "[1, 1]"),
        ("neighbors([vec3(), vec3(2e-6), vec3(1e-6)], 1e9, 1).nearest", "[2, 2, 0]"),
    ]);
    assert_fails(&[
        ("neighbors([vec3()], 0)", "radius must be above 0"),
        ("neighbors([vec3(0.0 / 0)], 1)", "not a number"),
        ("neighbors(vec3(), 1)", "expected a column"),
        ("neighbors([vec3()], 1).mean([1, 2])", "different lengths"),
    ]);
}

#[test]
fn three_rules_make_a_flock() {
    let order = eval(&format!(
        "{POINTS}
        let v = vec3(cos(5 * i), sin(11 * i), sin(5 * i));
        let before = length(mean(normalize(v)));
        for step in 0..100 {{
            let near = neighbors(p, 3);
            v = normalize(v + 0.1 * (0.3 * near.separation + 2 * (near.mean(v) - v) + (near.mean(p) - p)));
            p += 0.1 * v;
        }}
        before < 0.2 && length(mean(v)) > 0.8"
    ));
    assert_eq!(order.get(), Some(&true));
}
