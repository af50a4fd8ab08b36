//! Mistakes in formulas, pointed at where they are written.

use pinwheel::internals::diagnostic::{Diagnostic, Place};
use pinwheel::internals::format::Shape;
use pinwheel::internals::player::CHECK_BUDGET;

use super::{label, open, try_to_build};
use crate::support::{fuzz_seeds, on_deep_stack};

/// `marked` is a file with « and » around the place of its one problem, whose message and hint have the words `said`.
#[track_caller]
fn assert_points(marked: &str, said: &str, problems: impl FnOnce(&str) -> Vec<Diagnostic>) {
    let problems = problems(&marked.replace(['«', '»'], ""));
    let [problem] = &problems[..] else { panic!("{marked}: {problems:?}") };
    let Place::Text(source, range) = &*problem.place else { panic!("{problem}") };
    let text = &source.text;
    assert_eq!(
        format!("{}«{}»{}", &text[..range.start], &text[range.clone()], &text[range.end..]),
        marked,
        "{problem}"
    );
    assert!(format!("{} {}", problem.message, problem.hint.as_ref().unwrap()).contains(said), "{problem}");
}

#[track_caller]
fn assert_in_scene(literal: &str, said: &str) {
    let scene = format!("Scene(nodes: [(shape: Caption(text: {literal}, math: true))])");
    assert_points(&scene, said, |scene| on_deep_stack(|| open(scene, "").problems()));
}

#[test]
fn each_mistake_is_pointed_at_with_a_true_hint() {
    let cases = [
        (r"é $a + «\farc»{1}{2}$", r"did you mean `\frac`?"),
        (r"$«\alpa»$", r"`\alpha`"),
        (r"$2«\pir»$", r"`\pi r`"),
        (r"$\color{gold} x + «\nosuchthing»$", "KaTeX"),
        (r"$\frac{a}«{»b$ and $x^{2}$", "never closed"),
        (r"$\newcommand{«\R»}{x}$", r"`\renewcommand`"),
        (r"$a«}»$", "closes nothing"),
        (r"see «$»x^2 here", r"`\$`"),
        (r"«$»x and $y$", "never closed"),
        (r"$$x«$» y", "both ends"),
        (r"$x^2«^»3$", "second superscript"),
        (r"$x«^»$", "nothing after"),
        (r"$«\frac»{\sqrt{a}}$", "needs 2 arguments"),
        (r"$\sqrt{«\frac»{a}} + 1$", "needs 2 arguments"),
        (r"$«\left»( a \left[ b \right]$", r"no `\right`"),
        (r"$a «\right»)$", r"no `\left`"),
        (r"$a «&»= b$", "aligned"),
        (r"$\begin{«pmatirx»} a \end{pmatirx}$", "`pmatrix`"),
        (r"$«\begin»{cases} a$", r"no `\end`"),
        (r"$\begin{cases} a «\end{matrix}»$", r"`\end{cases}`"),
        (r"$\textcolor{«oragne»}{x}$", "`orange`"),
        (r"$\eta = 56«%»$", r"`\%`"),
        (r"$«\\frac»{a}{b}$", "two backslashes"),
        (r"«\sqrt»{2}", "outside any formula"),
    ];
    for (text, said) in cases {
        assert_in_scene(&format!("r\"{text}\""), said);
        assert_in_scene(&format!("r##\"one\n\"two\"\n{text}\n\"##"), said);
        assert_in_scene(&format!("\"\\u{{e9}}\\n\\\"{}\"", text.replace('\\', "\\\\")), said);
    }
}

#[test]
fn a_backslash_that_a_plain_string_has_eaten_is_named() {
    for command in [r"\theta", r"\times", r"\rho", r"\nu", r"\nabla", r"\to"] {
        assert_in_scene(&format!("\"$2 «{command}» x$\""), &format!("`{command}` has become"));
    }
    assert_in_scene(r#""$«\theta»$""#, "a tab");
    assert_in_scene(r#""$«\u{c}rac»{a}{b}$""#, "a form feed");
    assert_in_scene(r#""$\theta + «\frac»{a}{b}$""#, "raw string");
    assert!(try_to_build(Shape::Label(label("$$\ne = mc^2\n$$ $a\t+\n b$"))).is_ok());
}

#[test]
fn a_mistake_is_found_in_a_key_and_in_a_prefabs_argument() {
    let keyed = r#"Scene(nodes: [(shape: Label(math: true), keys: {"text": [(at: 1, value: r"$«\sqr»{2}$")]})])"#;
    let passed = r#"Scene(
        prefabs: {"law": (args: {"says": "x"}, shape: Label(text: Arg("says"), math: true))},
        nodes: [(prefab: "law", args: {"says": r"$«\sqr»{2}$"})],
    )"#;
    for scene in [keyed, passed] {
        assert_points(scene, r"`\sqrt`", |scene| open(scene, "").problems());
    }
}

#[test]
fn a_mistake_is_found_in_the_strings_of_a_script() {
    let scene = r#"Scene(scripts: ["a.rhai"], nodes: [(name: "a", shape: Label(math: true))])"#;
    let cases = [
        (r#"fn tick(t, dt) { scene["a"].text = `$x = ${to_fixed(t, 2)} «\cdto» y$`; }"#, r"`\cdot`"),
        (r#"fn tick(t, dt) { scene["a"].text = `$\frac{${t}}«{»2$`; }"#, "never closed"),
        (r#"scene["a"].text = "$" + 3 + " «\\cdto» y$";"#, r"`\cdot`"),
        (r#"scene["a"].text = "$2«\theta»$";"#, "backticks"),
        ("const LAW = #\"$«\\sqr»{2}$\"#;\nfn tick(t, dt) { scene[\"a\"].shape.text = LAW; }", r"`\sqrt`"),
    ];
    for (script, said) in cases {
        assert_points(script, said, |script| open(scene, script).check(CHECK_BUDGET).0);
    }
    let problems = open(scene, r#"scene["a"].text = "$\frac{a}{b}$";"#).problems();
    assert!(problems[0].hint.as_ref().unwrap().contains("backticks"), "{problems:?}");
}

#[test]
fn a_bad_save_leaves_the_last_formula() {
    let scene = |formula: &str| format!(r#"Scene(nodes: [(shape: Label(text: r"${formula}$", math: true))])"#);
    let mut player = open(&scene("x"), "");
    let mut save = |formula: &str| {
        player.sources_mut().overlay("/lesson/scene.ron", scene(formula));
        player.reload(&["/lesson/scene.ron".into()]);
        player.replay();
        (player.frame().batches[0].geometry.lettering.as_ref().unwrap().glyph_count(), player.problems().len())
    };
    assert_eq!([save("x^2"), save(r"x^2 + \frac{"), save(r"x^2 + \frac12")], [(2, 0), (2, 1), (6, 0)]);
}

fn refusal(formula: &str) -> Option<String> {
    try_to_build(Shape::Label(label(&format!("$${formula}$$")))).err().map(|error| error.problem.message)
}

#[test]
fn formulas_are_taken_up_to_their_limits_and_refused_past_them() {
    let nested = |open: &str, close: &str, depth| format!("{}x{}", open.repeat(depth), close.repeat(depth));
    for (open, close) in [("{", "}"), (r"\sqrt{", "}"), (r"\frac{1}{", "}"), ("x^{", "}"), (r"\left(", r"\right)")] {
        assert_eq!(refusal(&nested(open, close, 30)), None, "{open}");
        assert!(refusal(&nested(open, close, 200)).unwrap().contains("30 levels"), "{open}");
    }
    assert_eq!(refusal(&"x".repeat(4000)), None);
    assert!(refusal(&"x".repeat(4001)).unwrap().contains("4000 characters"));
    assert_eq!(refusal(r"\newcommand{\dd}[1]{\mathrm{d}#1} \dd{x}"), None);
    assert_eq!(refusal(r"\def\arraystretch{1.5} \begin{alignedat}{2} a & b \end{alignedat}"), None);
    let many = r"{alignedat}{99999999999} a \end{alignedat}";
    for start in [r"\begin", r"\let\b\begin{matrix} \b", r"\def\a#1#2{#1} \a\begin{matrix}", r"\verb\a\\begin"] {
        assert!(refusal(&format!("{start}{many}")).is_some(), "{start}");
    }
    let doubling = r"\def\a#1{#1#1#1#1#1#1#1#1} \a{\a{\a{\a{\a{\a{\a{\a{x}}}}}}}}";
    let huge = [r"\rule{1em}{99999999999em}", r"\left\{\rule{1em}{9999999999em}\right|", r"\kern99999999999999em x"];
    for endless in
        [r"\def\a{\a}\a", r"\def\a{\a\a}\a", r"\def\a{{\a}}\a", r"\def\a{\sqrt\a}\a", doubling].iter().chain(&huge)
    {
        assert!(refusal(endless).is_some(), "{endless}");
    }
}

#[test]
fn no_jumble_of_commands_panics_or_is_pointed_at_outside_the_text() {
    let words = r"{ } { } ^ _ & \\ $ x 1 2em -9em é 速 % # #1 ' ~ [ ] ( | . \frac \sqrt \left \right \middle \begin \end {array} {cc}
        {matrix} {cases} {aligned} {alignat} {CD} @ > {9} \text \color \colorbox {red} \def \a \let \over \above \kern \rule \char \verb
        \hat \overbrace \xrightarrow \not \cancel \phantom \pmb \tag \hline \limits \sum \big \mathchoice \substack \expandafter \";
    let words = Vec::from_iter(words.split_whitespace().chain([" ", "\n"]));
    fuzz_seeds(3000, |random| {
        let formula = String::from_iter((0..random.usize(1..12)).map(|_| words[random.usize(..words.len())]));
        let text = format!("${formula}$");
        match try_to_build(Shape::Label(label(&text))) {
            Ok(geometry) => assert!(geometry.mesh(0).positions.iter().all(|position| position.is_finite()), "{text}"),
            Err(error) => assert!(matches!(&*error.problem.place, Place::Text(source, _) if *source.text == *text)),
        }
    });
}
