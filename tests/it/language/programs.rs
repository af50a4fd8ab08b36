//! Seeded programs, and cutting down one that shows a fault.

use fastrand::Rng;

use super::grammar::Grammar;
use crate::support::Code;

/// Fails with the first few programs in which `fault` finds one, made as short as they can be.
///
/// `PINWHEEL_PROGRAMS` is a number of programs to use in place of `count`, or a range of seeds such as `500..600`.
pub fn assert_no_fault(kind: &str, count: u64, mut fault: impl FnMut(&Code) -> Option<String>) {
    let asked = std::env::var("PINWHEEL_PROGRAMS").unwrap_or_else(|_| count.to_string());
    let (first, end) = asked.split_once("..").unwrap_or(("0", &asked));
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    let grammar = Grammar::new(&[include_str!("language.grammar"), include_str!("hot.grammar")]);
    let report = |seed: u64| {
        let mut random = Rng::with_seed(seed);
        let [script, module] = [kind, "module"].map(|kind| grammar.generate(kind, &mut random));
        let code = Code { script, module, ..Code::default() };
        if let Some(problem) = code.problem() {
            return Some(format!("seed {seed} does not compile: {problem}"));
        }
        let whole = fault(&code)?;
        let code = shrunk(code, |code| code.problem().is_none() && fault(code).is_some());
        let module = if code.script.contains("helper::") { code.module.as_str() } else { "" };
        Some(format!("seed {seed}: {whole}\ncut down: {}\n{}\n{module}", fault(&code)?, code.script))
    };
    let faults: Vec<_> = seeds.filter_map(report).take(4).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// Leaves out runs of lines for as long as the fault stays.
fn shrunk(mut code: Code, mut has_fault: impl FnMut(&Code) -> bool) -> Code {
    let mut lines: Vec<_> = code.script.lines().map(str::to_owned).collect();
    for _ in 0..2 {
        for start in (0..lines.len()).rev() {
            let mut depth = 0;
            let closes = |line: &String| {
                depth += line.matches('{').count() as i64 - line.matches('}').count() as i64;
                depth <= 0
            };
            let Some(len) = lines.iter().skip(start).position(closes) else { continue };
            let rest = [&lines[..start], &lines[start + len + 1..]].concat();
            let shorter = Code { script: rest.join("\n"), ..code.clone() };
            if has_fault(&shorter) {
                (code, lines) = (shorter, rest);
            }
        }
    }
    code
}
