//! Arithmetic that bypasses Rhai gives what Rhai gives.

use super::staged;

const VARIABLES: &str = r#"let i = 7; let big = 9223372036854775807; let f = 0.3; let v = vec3(1, -2, 0.5); let n = scene["a"];
    let list = [2, 0.5, v, n]; let map = #{ x: 4, position: v, node: n }; let g = scene.all("blade"); let xs = g.position.y;"#;

const LEAVES: [&str; 24] = [
    "0",
    "3",
    "2.5",
    "PI",
    "K",
    "i",
    "big",
    "f",
    "v",
    "v.y",
    "n.position",
    "n.scale.z",
    "list[1]",
    "list[i - 5]",
    "list[3].position.x",
    "map.x",
    "map.position.z",
    "map.node.rotation",
    "g[i].index",
    "xs[2]",
    "params.speed",
    "params.count",
    r#"scene["arm"]["hand"].position"#,
    "TABLE[1].x",
];

/// A random formula, as written and with each part passed through a function, which leaves it to Rhai.
fn formula(random: &mut fastrand::Rng, depth: u32) -> [String; 2] {
    let part = |random: &mut fastrand::Rng| formula(random, depth - 1);
    let (template, parts): (String, Vec<_>) = match random.u8(..if depth == 0 { 1 } else { 8 }) {
        0 => {
            let leaf = random.choice(LEAVES).unwrap();
            let (root, rest) = leaf.split_at(leaf.find(['.', '[']).filter(|_| leaf != "2.5").unwrap_or(leaf.len()));
            return [leaf.to_owned(), format!("same({root}){rest}")];
        }
        1 => ("(-(@))".to_owned(), vec![part(random)]),
        2 => (
            format!(
                "{}(@)",
                random.choice(["sin", "cos", "sqrt", "floor", "round", "exp", "ln", "log", "int", "to_float"]).unwrap()
            ),
            vec![part(random)],
        ),
        3 => ("vec3(@, @, @)".to_owned(), vec![part(random), part(random), part(random)]),
        _ => (
            format!("((@) {} (@))", random.choice(["+", "-", "*", "/", "%", "**"]).unwrap()),
            vec![part(random), part(random)],
        ),
    };
    [0, 1].map(|form| {
        let wrap = |part: &[String; 2]| if form == 0 { part[0].clone() } else { format!("same({})", part[1]) };
        parts.iter().fold(template.clone(), |text, part| text.replacen('@', &wrap(part), 1))
    })
}

#[test]
fn random_formulas_and_assignments_give_the_same_bits_and_the_same_errors() {
    let mut random = fastrand::Rng::with_seed(1);
    let targets = ["f", "i", "v", "n.position", "n.scale", "n.rotation.y", "list[3].position.x", "g[1].scale"];
    let mut forms = [Vec::new(), Vec::new()];
    for _ in 0..1500 {
        let value = formula(&mut random, 2);
        let (target, operator) =
            (random.choice(targets).unwrap(), random.choice(["=", "+=", "-=", "*=", "/="]).unwrap());
        for (lines, value) in forms.iter_mut().zip(value) {
            lines.push(format!(
                r#"try {{ print({value}); let f = f; let i = i; let v = v; {target} {operator} {value}; print({target}); }}
                catch {{ print("error"); }} n.scale = 1; n.position = v; n.rotation = v; g.scale = 1;"#
            ));
        }
    }
    let [quick, plain] = forms.map(|lines| {
        let head = "const K = 1.5; const TABLE = [1, vec3(4, 5, 6)]; fn same(value) { value }";
        let mut studio = staged(&format!("{head} {VARIABLES} {}", lines.join("\n")));
        studio.player.take_prints()
    });
    assert!(quick.iter().filter(|line| *line != "error").count() > 1500);
    assert_eq!(quick.len(), plain.len());
    quick.iter().zip(&plain).enumerate().for_each(|(line, (quick, plain))| assert_eq!(quick, plain, "print {line}"));
}

#[test]
fn a_scripts_own_function_wins_over_the_librarys() {
    let studio = staged("fn sin(x) { 42 } let t = 1; print(sin(t) + 1);");
    assert_eq!(super::prints(studio, 0.0), ["43"]);
}
