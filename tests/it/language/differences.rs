//! Where we mean to differ from Rhai, and corners that the generated programs do not reach.

use super::sides::{End, on_pinwheel, on_rhai};
use crate::support::{Code, on_deep_stack};

/// Each script, with our value or part of our error.
const INTENDED: &[(&str, &str)] = &[
    ("0.1 + 0.2 == 0.3", "false"),
    ("let all = [2.5, 0.5]; all.sort(|a, b| a - b); all", "[0.5, 2.5]"),
    ("[2, 0.5, 1].order()", "[0.5, 1, 2]"),
    ("[2, 1].order(|a, b| \"less\")", "a comparison gives a number or a boolean"),
    ("[1].filter(|x| x)", "expecting bool"),
    ("[1].some(|x| x)", "`true` or `false`"),
    ("let all = [1, 1]; all.dedup(|a, b| a.missing); all", "Unknown property"),
    ("let x = 1; x.tag = 2; x.tag", "no tags"),
    ("#{}.missing ?? 1", "1"),
    ("let map = #{}; map.missing == ()", "true"),
    ("const ALL = []; push(ALL, 1); ALL", "constant"),
    ("let all = []; let f = || all; push(all, 1); all", "[1]"),
    ("let all = [1, 2]; all.map(|x| x + all.len)", "[3, 4]"),
    ("fn is_two(x) { x == 2 } [2, \"is_two\"].index_of(\"is_two\")", "1"),
    ("let text = \"ab\"; text[1..0].split(' '); text", "ab"),
    ("type_of(\"a\".chars())", "array"),
    ("try { [][0] } catch (e) { return e.keys(); }", "[\"error\", \"line\", \"message\", \"position\"]"),
    ("fn f() { [][0] } try { f() } catch (e) { return e.error; }", "ErrorArrayBounds"),
];

const ALIKE: &[&str] = &[
    "for index in 0..3 { print([10].map(|x| x + index)[0]); }",
    "const R = 2; fn times(R) { [1].map(|x| x * R)[0] } times(10)",
    "fn x_of(node) { [0].map(|k| node[k])[0] } x_of([4])",
    "const A = 1; let f = || A; const A = 2; [f.call(), A]",
    "const A = 1; { const A = 2; print(A); } fn f() { global::A } f()",
    "let x = 1; let f = || x; let x = 2; [f.call(), x]",
    "fn f(x) { x = 2; x } let y = 1; [f(y), y]",
    "fn f(a, b) { a - b } let x = 1; x = f(x + 5, x); x",
    "fn f(a) { try { return 1 / a; } catch { } a } let x = 0; x = f(x); x",
    "fn f(other) { this.push(1); other } let a = [0]; [a.f(a), a]",
    "fn f() { this = 2; throw 1; } let a = [1]; try { a[0].f(); } catch { } a",
    "fn f() { this } f()",
    "print(missing)",
    "missing += 1",
    "let x = 1; fn f() { x } f()",
    "fn f() { this += 1; } const A = 1; try { A.f(); } catch { print(1); } A",
    "fn f() { this.n = 1; } const A = #{ n: 0 }; try { A.f(); } catch { print(1); } A",
    "fn f() { exit(3); } f(); 4",
    "fn f() { 1 } fn f(a) { 2 } [f(), f(0), Fn(\"f\").call(0), is_def_fn(\"f\", 2)]",
    "fn abs(x) { 7 } [abs(1), Fn(\"abs\").call(1), (-1).abs()]",
    "fn string.f() { 1 } fn f() { 2 } [\"a\".f(), 1.f()]",
    "let m = #{ len: || 7 }; [m.len(), len(m)]",
    "let m = #{ f: Fn(\"keys\") }; m.f()",
    "let a = [1]; a.call(Fn(\"push\"), 2); a",
    "[[1], [2]].map(Fn(\"len\"))",
    "let a = [[1], [2]]; a.for_each(Fn(\"clear\")); a",
    "[1, 2].reduce(Fn(\"max\"), 0)",
    "[\"a\"].reduce(Fn(\"starts_with\"), \"ab\")",
    "fn double() { this *= 2; } let a = [1]; a.for_each(Fn(\"double\")); a.map(\"double\"); a",
    "[].map(|a, b, c| 1)",
    "let x = 1; [is_def_var(\"x\"), is_def_var(\"y\"), is_shared(x)]",
    "try { try { throw 1; } catch { try { throw; } catch (e) { print(e); } } } catch (e) { print(e + 1); }",
    "switch 9223372036854775807 { 5.. => 1, _ => 2 }",
    "switch -0.0 { 0.0 => 1, _ => 2 }",
    "let x = 1; switch x { 1 if { x = 2; false } => 1, 2 => 2, _ => 3 }",
    "let s = \"abc\"; s[1].make_upper(); s[0..1] += \"x\"; s",
    "let s = \"abc\"; s[1..].len + s[..=1].len",
    "let n = 0; n[1] |= true; n[4..8] += 3; n",
    "let a = [1, 2, 3]; a.split(1).zip(a, |x, y| x - y)",
    "let x = 1; [{ x += 1; 5 }].map(|item| item + x)",
    "let a = [1, 2]; for x in a { a.push(x); } a",
    "let a = [0]; a[{ a.push(1); 1 }] = 5; a",
    "let a = [1]; a += a; a.push(a); a[0] = a; a",
    "let x = do { break 1; } while true; let y = while false { }; [x, y]",
    "[`${Fn(\"a\")}`, `${0..2}`, `${(5..)}`, `${[0..=2, 'a', (), 1e20, Fn(\"a\")]}`, `${1e-20}`]",
];

#[test]
fn the_intended_differences_are_differences() {
    on_deep_stack(|| {
        for (script, expected) in INTENDED {
            let code = Code::of(script);
            let ours = on_pinwheel(&code).end;
            assert!(
                matches!(&ours, End::Value(text) | End::Error(text, _) if text.contains(expected)),
                "{script}: {ours:?}"
            );
            assert_ne!(ours, on_rhai(&code).end, "{script}");
        }
    });
}

#[test]
fn corners_of_the_language_run_as_in_rhai() {
    let difference = |script: &&str| {
        let code = Code::of(script);
        Some(format!("{script}\n{}", on_rhai(&code).difference(&on_pinwheel(&code))?))
    };
    let differences: Vec<_> = on_deep_stack(|| ALIKE.iter().filter_map(difference).collect());
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
