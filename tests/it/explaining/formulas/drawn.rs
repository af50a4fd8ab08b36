//! The share of a text that is drawn.

use pinwheel::internals::format::{Amount, Fraction, Label, Shape, SolidText};
use pinwheel::internals::geometry::{Bounds, Mesh};

use super::{built, label, open, signs, try_to_build};

/// The area of a flat text, weighed by its alpha.
fn ink(mesh: &Mesh) -> f32 {
    let alpha = |index: u32| mesh.colors.get(index as usize).map_or(1.0, |color| color.w);
    let triangles = mesh.triangles().iter().map(|&triangle| (mesh.corners(triangle), alpha(triangle[0])));
    triangles.map(|([a, b, c], alpha)| (b - a).cross(c - a).z / 2.0 * alpha).sum()
}

#[test]
fn equal_letters_come_in_at_an_even_rate_and_never_move() {
    let whole = built(label("HHH HH\nHH HHH"));
    for step in 0..=40 {
        let drawn = f64::from(step) / 40.0;
        let part = built(Label { drawn: Fraction(drawn), ..label("HHH HH\nHH HHH") });
        assert!((ink(part.mesh(0)) / ink(whole.mesh(0)) - drawn as f32).abs() < 1e-3, "{drawn}");
        assert!(whole.mesh(0).positions.starts_with(&part.mesh(0).positions));
        assert_eq!((part.bounds, part.triangle_count()), (whole.bounds, part.mesh(0).triangles().len()));
    }
}

#[test]
fn a_formula_comes_in_reading_order() {
    let text = r"a $\frac{b}{c} = d$";
    let all = signs(label(text));
    let [a, b, bar, c, equals, d] = all[..] else { panic!() };
    assert!(
        a.at.x < bar.at.x && b.at.y > bar.at.y && bar.at.y > c.at.y && c.at.x < equals.at.x && equals.at.x < d.at.x
    );
    let half = built(Label { drawn: Fraction(0.5), ..label(text) });
    let shown = Bounds::around(half.mesh(0).positions.iter().copied());
    assert!((shown.max.x - bar.max.x).abs() < 1e-5 && shown.min.y > c.min.y);
}

#[test]
fn solid_letters_grow_in_turn_and_stay_closed() {
    let volume = |drawn| {
        let text = SolidText { text: "HH".into(), bevel: Amount(0.01), drawn: Fraction(drawn), ..SolidText::default() };
        let mesh = try_to_build(Shape::Text(text)).unwrap().mesh(0).clone();
        assert!(mesh.is_watertight() && mesh.colors.is_empty());
        mesh.volume()
    };
    assert!((volume(0.5) / volume(1.0) - 0.5).abs() < 1e-3);
    assert!((volume(0.75) / volume(1.0) - 0.5625).abs() < 1e-3);
}

#[test]
fn keys_draw_a_text_on_alike_however_a_moment_is_reached() {
    let node = |more: &str| {
        format!(r#"Scene(nodes: [(shape: Label(text: r"So $\color{{red}} x^2 = 4$", math: true, {more})])"#)
    };
    let mut player =
        open(&node(r#"), keys: {"shape.drawn": [(at: 0, value: 0), (at: 2, value: 1, ease: "linear")]}"#), "");
    for time in [0.5, 0.75, 2.0, 0.25, 0.0, 1.5] {
        player.seek(time);
        let expected = open(&node(&format!("drawn: {})", time / 2.0)), "").frame().batches[0].geometry.clone();
        assert_eq!(player.frame().batches[0].geometry.mesh(0), expected.mesh(0), "{time}");
    }
}
