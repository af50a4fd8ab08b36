//! Where formulas stand among words, and which dollar signs make them.

use std::sync::Arc;

use pinwheel::internals::format::{Align, Amount, Label, Positive, Shape, SolidText};
use pinwheel::internals::geometry::{Fonts, Geometry};

use super::{Sign, built, label, open, signs, try_to_build};

fn line_count(signs: &[Sign]) -> usize {
    signs.chunk_by(|one, next| (one.at.y - next.at.y).abs() < 0.01).count()
}

#[test]
fn a_formula_stands_on_the_baseline_of_its_words() {
    let [before, x, two, after] = signs(label("H $x^2$ H"))[..] else { panic!() };
    assert_eq!([x.at.y, after.at.y], [before.at.y; 2]);
    assert_eq!(before.at.y, signs(label("H"))[0].at.y, "a low formula moves no line");
    assert!(before.max.x < x.min.x && x.max.x < two.max.x && two.max.x < after.min.x);
    // TeX raises a superscript by 0.363 em in running text, and a formula's em is 1.1 of the words'.
    assert!((two.at.y - x.at.y - 0.363 * 1.1).abs() < 0.002);
}

#[test]
fn formulas_wrap_with_words_and_keep_their_punctuation() {
    for tenths in 40..120 {
        let width = f64::from(tenths) / 10.0;
        let all = signs(Label { width: Some(Positive(width)), ..label("so we say ($a+b$), and the $n$th too") });
        assert!(all.iter().all(|sign| f64::from(sign.max.x.abs()) < width / 2.0 + 0.1), "{width}");
        assert_eq!((line_count(&all[7..13]), line_count(&all[19..22])), (1, 1), "{width}");
    }
}

#[test]
fn a_formula_that_fits_no_line_breaks_after_its_operators() {
    let all = signs(Label { width: Some(Positive(4.0)), ..label("$a + b + c + d = e + f + g$") });
    let lines = Vec::from_iter(all.chunk_by(|one, next| one.at.y == next.at.y));
    assert!(lines.len() > 2 && lines[..lines.len() - 1].iter().all(|line| line.len() % 2 == 0));
    assert!(all.iter().all(|sign| sign.max.x < 2.1));
}

#[test]
fn a_displayed_formula_has_a_line_of_its_own_and_touches_no_other() {
    let expected = signs(label(r"gy $$\frac{a}{b}$$ Hl"));
    let [g, _, a, bar, b, h, _] = expected[..] else { panic!() };
    assert!(g.min.y > a.max.y && a.min.y > bar.max.y && bar.min.y > b.max.y && b.min.y > h.max.y);
    for text in ["gy\n$$\\frac{a}{b}$$\nHl", "gy \r\n$$\r\n  \\frac{a}{b} % half\r\n$$ \r\nHl"] {
        let heights = |signs: &[Sign]| Vec::from_iter(signs.iter().map(|sign| sign.at.y));
        assert_eq!(heights(&signs(label(text))), heights(&expected), "{text:?}");
    }
    let tall = signs(label("gy\n$\\dfrac{a}{b}$\nHl"));
    assert!(tall[0].min.y > tall[2].max.y && tall[4].min.y > tall[5].max.y);
}

#[test]
fn prices_and_lone_dollar_signs_stay_as_typed() {
    let plain = |text: &str| signs(Label { math: false, ..label(text) });
    for text in
        ["$5", "from $5 to $10", "$5-$10", "5$ or 6$", "$", "in US$", "cost ($) and gain ($)", "a $ sign", "$1,$2"]
    {
        assert_eq!(signs(label(text)), plain(text), "{text}");
    }
    assert_eq!(signs(label(r"\$x\$")), plain("$x$"));
    let counts = [("$2x$", 2), ("$ x $", 1), ("10$^3$", 3), ("$5 for $x$", 6), ("$5 ($x$)", 5), (r"$\$5$", 2)];
    for (text, count) in counts.into_iter().chain([(r"$\text{if $x$}$", 3), ("$a$$b$", 2), ("$$$$", 0)]) {
        assert_eq!(signs(label(text)).len(), count, "{text}");
    }
}

#[test]
fn a_padded_number_moves_nothing_around_it() {
    let scene = r#"Scene(scripts: ["a.rhai"], nodes: [(name: "a", shape: Label(math: true))])"#;
    for text in [r"`$p = a + ${n}\,x$`", "`p = ${n} x`"] {
        let numbers = "[0, -0.01, 7.1, -7.1, 11.1, -88.8, 111.1, 1.0]";
        let script =
            format!("fn tick(t, dt) {{ let n = to_fixed({numbers}[to_int(t)], 1, 5); scene[\"a\"].text = {text}; }}");
        let mut player = open(scene, &script);
        let ends = Vec::from_iter((0..8).map(|second| {
            player.seek(f64::from(second) + 0.5);
            assert_eq!(player.problems(), []);
            player.frame().batches[0].geometry.bounds
        }));
        let is_still = |one: f32, other: f32| (one - other).abs() < 1e-5;
        assert!(
            ends.iter().all(|it| is_still(it.min.x, ends[0].min.x) && is_still(it.max.x, ends[0].max.x)),
            "{ends:?}"
        );
    }
}

#[test]
fn characters_that_the_fonts_of_formulas_lack_come_from_the_texts() {
    assert!(built(label(r"$\text{скорость} = 5\,°, ℝ ∮ é$")).warning.is_none());
    let word = signs(Label { align: Align::Left, ..label(r"$\text{жшщ}$") });
    assert!(word.len() == 3 && word.array_windows().all(|[one, next]| one.max.x < next.min.x));
    assert!(built(label(r"$\text{速}$")).warning.unwrap().problem.message.contains("U+901F"));
}

#[test]
fn solid_formulas_enclose_their_area_times_their_depth() {
    let text = r"$\sqrt{\frac{a}{2}} \overrightarrow{AB} \left(\sum_i \cancel{x}\right)$".to_owned();
    let solid = |depth, bevel| {
        let shape = SolidText { text: text.clone(), math: true, depth, bevel: Amount(bevel), ..SolidText::default() };
        try_to_build(Shape::Text(shape)).unwrap().mesh(0).clone()
    };
    let flat = solid(Some(Amount(0.0)), 0.0);
    let triangles = flat.triangles().iter().map(|&triangle| flat.corners(triangle));
    let area: f64 = triangles.map(|[a, b, c]| f64::from((b - a).cross(c - a).z) / 2.0).sum();
    assert!((solid(None, 0.0).volume() / (0.2 * area) - 1.0).abs() < 1e-3);
    assert!((0.8..0.999).contains(&(solid(None, 0.01).volume() / (0.2 * area))));
}

#[test]
fn a_formula_with_new_digits_is_what_typesetting_it_afresh_gives() {
    let templates = [
        r"$x = \textcolor{gold}{D.DD} + \frac{D}{DD} \sqrt[D]{D}$",
        r"$$\sum_{D}^{DD} a_D^D \hat D \left( \overline{D} \right) \text{ D m}$$",
        r"$\color{#D0D0D0} a \hspace{Dem} b \rule{1em}{0.Dem} \mathbf{D} \mathit{D} \phantom{D} \char4D$",
        r"$\def\twice#1{#1#1} \twice D$",
    ];
    let used = Arc::new(Fonts::new(None, &[]));
    for template in templates {
        let mut digits = vec![b'1'; template.matches('D').count()];
        for step in 0..12 * digits.len() {
            // One place counts through all digits, and the next then goes on from there.
            digits[step / 12] = b'0' + (step % 12 * 7 % 10) as u8;
            let mut left = digits.iter();
            let fill = |it: char| if it == 'D' { char::from(*left.next().unwrap()) } else { it };
            let shape = Shape::Label(label(&String::from_iter(template.chars().map(fill))));
            let [known, fresh] = [used.clone(), Arc::new(Fonts::new(None, &[]))].map(|fonts| {
                let geometry = Geometry::from_shape(&shape, &mut |_| Ok(fonts.clone())).unwrap();
                (geometry.mesh(3).positions.clone(), geometry.mesh(3).colors.clone())
            });
            assert!(known == fresh, "{shape:?}");
        }
    }
}

#[test]
fn a_degree_sign_and_a_bare_decimal_point_are_taken_as_meant() {
    assert_eq!(signs(label("$20°$")).len(), 3);
    let [typed, spelt] =
        [r"$20°C \text{ 5°}$", r"$20^\circ C \text{ 5$^\circ$}$"].map(|text| built(label(text)).bounds);
    assert!(typed.max.distance(spelt.max) < 0.02, "{typed:?} {spelt:?}");
    assert_eq!([r"$.5$", "$.50 or $.75"].map(|text| signs(label(text)).len()), [2, 10]);
}
