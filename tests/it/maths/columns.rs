//! Every operation on columns equals the loop that it replaces.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use pinwheel::internals::script::failure::Overrun;
use pinwheel::internals::script::library::{Column, Source, Vectors};
use pinwheel::internals::script::reference::{Api, Role};
use pinwheel::internals::script::value::Value;
use pinwheel::internals::script::value::walk::identical;

use super::{assert_fails, assert_prints, eval};
use crate::support::Code;

/// Columns of every kind. They are longer than a block, and `far` has angles of every size.
const COLUMNS: &str = "
    let i = column(-260..261);
    let j = (i * 7) % 11 + 12;
    let x = 4 * sin(1.7 * i) + 0.01;
    let y = 2.5 + cos(0.3 * i) * 2;
    let unit = 0.5 + 0.499 * sin(i * i);
    let far = x * 10.0 ** (j - 10);
    let v = vec3(x, y, unit);
    let w = vec3(unit, -x, 2);
    let c = hsl(i, 0.8, unit);
    let d = rgba(unit, 0.2, 0.7, unit);
    let p = x > 0;
    let q = j < 12;
    let path = sequence(vec3(1)).to(vec3(2, 0, 5), 1).wait(1).to(vec3(), 1.5, \"bounce_out\").looped();
    let lit = keyframes([[0, false], [1, true], [3, false]]);
    let tint = keyframes([[1, \"red\"], [3, \"blue\"]]);
";
const NAMES: &str = "i j x y unit far v w c d p q";

const FORMULAS: &str = "
    i + j; i - 3; 3 * i; i / j; 1000 / j; i % j; j ** 3; -i; +i; (90 + j % 60) * 0.25; i + x; x - y; 2 - x; x * y;
    x / y; i / 2.0; x % y; y ** x; y ** 2; 2 ** x; -x; x * x + x; v + w; v - 1; 2 * v; v * x; v / y; -v; i * vec3(1, 2, 3);
    c + d; d * unit; 1 - d; p & q; p | q; p ^ true; !p; i == j; i != 0; i < j; 5 <= j; x > y; x >= unit; i < x;
    x * 0.1 * 3 == x * 0.3; x * 0.1 * 3 > x * 0.3; x * 0.1 * 3 <= x * 0.3; sqrt(x) != sqrt(x); v == w; v != v; c == c; p == q;
    sin(far); cos(far); sin(i); cos(v); tan(x); asin(unit); acos(unit); atan(x); atan(x, y); atan2(x, 1); sinh(x); cosh(x);
    tanh(x); asinh(x); acosh(y + 1); atanh(unit); to_radians(far); to_degrees(far); sqrt(y); exp(x); ln(y); log(y);
    log(y, 3); hypot(x, y); pow(j, x); floor(x); ceiling(x); ceil(x); round(x); int(x); fraction(x); to_float(i); to_int(x);
    to_int(p); abs(i); abs(x); abs(v); sign(x); sign(i); min(i, j); max(i, 0); min(x, y); max(x, 1); max(v, w);
    is_nan(sqrt(x)); is_finite(1.0 / i); is_infinite(1.0 / i); is_even(i); is_odd(i); clamp(i, -5, j); clamp(x, 0, 1);
    wrap(i, 0, j); wrap(x, -1, 1); ping_pong(x, y); lerp(x, y, unit); lerp(v, w, unit); lerp(c, \"red\", unit);
    mix(c, d, unit); lerp_angle(i, far, unit); remap(x, 0, y, 5, 9); step(0, x); smoothstep(0, y, x);
    move_toward(x, y, unit); move_toward(v, w, y); bezier(v, w, vec3(), v, unit); spline([vec3(1), vec3(), vec3(4)], unit);
    gradient([\"red\", \"gold\", \"blue\"], unit); color_map(\"magma\", unit);
    vec3(x, 1, i); vec3(x); v.x; v.z; length(v); v.length; distance(v, w);
    dot(v, vec3(1, 2, 3)); angle_between(v, w); normalize(v); limit(v, y); cross(v, w); reflect(v, w); rotated(v, w, i);
    heading(v); rgb(unit, 0, 1); rgba(1, 0, 1, unit); hsl(i, 1, 0.5); hsv(i, unit, 1); oklch(0.7, 0.1, i); color(c);
    with_alpha(c, unit); d.r; d.a; c.hue; select(p, x, y); select(p, i, 0); select(p, v, vec3()); select(q, c, d); select(p, q, true);
    progress(x, 0, y); ease(unit); ease(unit, \"back_out\"); tween(x, 0, 2, v, w); tween(1, x, 2, 0, 5, \"quad_in\");
    damp(v, w, y, 0.1); path.at(x); lit.at(y); tint.at(y); noise(x); noise(v); noise(x, y); noise(x, 1, y);
    fractal_noise(v, 3); noise_vector(v); spring(x, 2, 0.3).follow(y, 0.1)";

/// The script gives the result for a column, and then that of a loop.
fn assert_same(script: &str, formula: &str) {
    let Value::Array(both) = eval(script) else { panic!("`{formula}` gives no array") };
    let shown = || super::text(&format!("to_debug({{ {script} }})"));
    assert!(identical(&both[0], &both[1]), "`{formula}` differs for a column and in a loop: {}", shown());
}

#[test]
fn each_row_of_a_formula_is_what_a_loop_gives() {
    for formula in FORMULAS.split(';') {
        let words: BTreeSet<_> = formula.split(|c: char| !c.is_alphanumeric()).collect();
        let used = NAMES.split(' ').filter(|name| words.contains(name));
        let singles: String = used.map(|name| format!("let {name} = {name}[row];")).collect();
        let script = format!(
            "{COLUMNS} let looped = []; for row in 0..i.len {{ {singles} looped.push({formula}); }} [({formula}).to_array(), looped]"
        );
        assert_same(&script, formula);
    }
}

#[test]
fn every_function_of_columns_is_among_the_formulas() {
    let is_columnar = |topic: &str| {
        ["Numbers", "Blending and ranges", "Vectors", "Colours", "Motion", "Springs", "Noise"].contains(&topic)
    };
    let forms =
        Api::get().all(Role::Call).filter(|form| form.is_listed() && form.topic.as_deref().is_some_and(is_columnar));
    let names: Vec<_> = forms.map(|form| &form.name).collect();
    assert!(names.len() > 80);
    for name in names.iter().filter(|name| **name != "to_fixed") {
        assert!(FORMULAS.contains(&format!("{name}(")), "no formula uses `{name}`");
    }
}

#[test]
fn reductions_and_selections_equal_their_loops() {
    let cases = [
        ("sum(i * j)", "let total = 0; for n in i * j { total += n; } total"),
        ("sum(x)", "let total = 0.0; for n in x { total += n; } total"),
        ("sum(v)", "let total = vec3(); for n in v { total += n; } total"),
        ("mean(v)", "let total = vec3(); for n in v { total += n; } total / v.len"),
        ("min(j)", "let best = j[0]; for n in j { best = min(best, n); } best"),
        ("max(v)", "let best = v[0]; for n in v { best = max(best, n); } best"),
        ("index_of_min(x)", "let best = 0; for (n, row) in x { if n < x[best] { best = row; } } best"),
        ("index_of_max(j)", "let best = 0; for (n, row) in j { if n > j[best] { best = row; } } best"),
        ("count(p)", "p.to_array().filter(|holds| holds).len"),
        ("[any(p), any(y < 0), all(p), all(y > 0)]", "[true, false, false, true]"),
        ("running_sum(x)", "let total = 0.0; let out = []; for n in x { total += n; out.push(total); } column(out)"),
        ("x[ranking(x)]", "let sorted = x.to_array(); sorted.sort(); column(sorted)"),
        ("v[p]", "let out = []; for (n, row) in v { if p[row] { out.push(n); } } column(out)"),
        ("indices(p)", "let out = []; for (holds, row) in p { if holds { out.push(row); } } column(out)"),
        ("c[j]", "let out = []; for row in j { out.push(c[row]); } column(out)"),
        ("x[p] += y[p]; x", "for row in 0..x.len { if p[row] { x[row] += y[row]; } } x"),
        ("v[q] = vec3(7); v", "for row in 0..v.len { if q[row] { v[row] = vec3(7); } } v"),
        ("v.y = i; v", "for row in 0..v.len { v[row].y = i[row]; } v"),
        ("c.a = unit; c", "for row in 0..c.len { c[row].a = unit[row]; } c"),
    ];
    for (formula, looped) in cases {
        assert_same(&format!("[{{ {COLUMNS} {formula} }}, {{ {COLUMNS} {looped} }}]"), formula);
    }
}

#[test]
fn a_copy_is_never_changed_by_work_on_another() {
    assert_prints(&[
        (
            "let a = column([1.0, 2.0]); let b = a; b[0] = 5; b += 1; sin(a); a * 2; `${a} ${b}`",
            "[1.0, 2.0] [6.0, 3.0]",
        ),
        ("let a = column([1.0, 2.0]); let v = vec3(a); v.y *= 2; (v * 3).x + a", "[4.0, 8.0]"),
        ("let a = column(2, 0); a[-1] = 0.5; a", "[0.0, 0.5]"),
        ("let a = column(1..=3); try { a[0] = \"red\"; } catch {} a", "[1, 2, 3]"),
        ("column(0..10)", "[0, 1, 2, 3, 4, 5, 6, 7, and 2 more]"),
        ("sum(sin(column(0, 1.0)))", "0.0"),
    ]);
}

#[test]
fn bad_columns_are_errors() {
    assert_fails(&[
        ("column(0..3) + column(0..4)", "different lengths: 3 and 4"),
        ("vec3(column(0..3), column(0..4), 0)", "different lengths"),
        ("noise(column(0..3), column(0..4))", "different lengths"),
        ("column(0..3)[column(2, true)]", "different lengths"),
        ("let v = column(3, vec3()); v.x = column(0..2);", "different lengths"),
        ("6 / column(0..3)", "division by zero: 6 / 0"),
        ("column(0..3) % 0", "division by zero"),
        ("column(0..3) * 9223372036854775807", "integer overflow"),
        ("column(0..3) ** -1", "negative power"),
        ("to_int(column(1, 1e30))", "integer overflow"),
        ("column(0..3)[3]", "no row 3 in a column of 3"),
        ("column(0..3)[1.0]", "expected a whole number"),
        ("column(0..3) == \"a\"", "cannot compare"),
        ("column(0..3) > true", "have no order"),
        ("column([1, \"two\"])", "expected a number, found a string"),
        ("column(1000000000000, 0)", "a column has from 0 to"),
        ("column(0..9223372036854775807)", "a column has from 0 to"),
        ("mean([])", "no rows"),
        ("select(column(2, true), 1, vec3())", "one kind"),
    ]);
}

#[test]
fn an_axis_that_is_not_used_is_not_read() {
    struct Counted(Rc<Cell<u32>>);
    impl Source<f64> for Counted {
        fn recipe(&self) -> pinwheel::internals::script::library::Recipe<'_> {
            unreachable!("it is too short to be fused")
        }

        fn read(&self, _: usize, out: &mut Vec<f64>) {
            self.0.set(self.0.get() + 1);
            out.extend([1.0, 2.0]);
        }
    }
    let reads = Rc::new(Cell::new(0));
    let axes = [(); 3].map(|()| Column::lazy(2, Counted(reads.clone())));
    let code = Code { data: Vectors::from(axes).into(), ..Code::of("let p = data; p.y = p.x + p.x * 2; p") };
    let Ok(Value::Vectors(Vectors(axes))) = code.evaluate(false, 1000).unwrap().value else {
        panic!("it gives vectors")
    };
    assert_eq!(reads.get(), 1);
    assert_eq!(axes[1].values(), [3.0, 6.0]);
    assert!(axes[2].source::<Counted>().is_some());
}

#[test]
fn work_on_columns_is_charged_and_its_limit_cannot_be_caught() {
    let code = Code::of("let x = column(10000, 1.0); for turn in 0..5000 { try { x += 1; } catch {} }");
    assert!(code.evaluate(false, 100_000).unwrap().value.is_err_and(|failure| failure.is(Overrun::Work)));
}
