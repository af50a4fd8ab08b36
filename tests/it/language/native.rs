//! Native code gives the bits, errors and step counts of the evaluator.

use pinwheel::script::Evaluated;
use pinwheel::script::value::walk::identical;

use super::programs::assert_no_fault;
use crate::support::{Code, message};

/// Few enough that a program which runs away is soon stopped, which must happen at the same step on both.
const MOST_STEPS: u64 = 2_000_000;

pub fn difference(evaluated: &Evaluated, native: &Evaluated) -> Option<String> {
    let ending = |run: &Evaluated| run.value.as_ref().err().map(|failure| (message(failure), failure.place));
    let print = evaluated.prints.iter().zip(&native.prints).find(|(evaluated, native)| evaluated != native);
    if let Some((evaluated, native)) = print {
        return Some(format!("the evaluator prints {evaluated}, and native code {native}"));
    }
    let [expected, found] = [evaluated, native].map(|run| (ending(run), run.prints.len(), run.steps));
    if expected != found {
        return Some(format!(
            "failure, lines and steps are {expected:?} on the evaluator, and {found:?} in native code"
        ));
    }
    let (Ok(expected), Ok(found)) = (&evaluated.value, &native.value) else { return None };
    (!identical(expected, found)).then(|| "the values differ".to_owned())
}

fn check(kind: &str, count: u64) {
    let [mut ended, mut others] = [0; 2];
    assert_no_fault(kind, count, |code: &Code| {
        let evaluated = code.evaluate(false, MOST_STEPS).ok();
        *(if evaluated.as_ref().is_some_and(|run| run.value.is_ok()) { &mut ended } else { &mut others }) += 1;
        difference(&evaluated?, &code.evaluate(true, MOST_STEPS).unwrap())
    });
    println!("{ended} ran to their end, and {others} did not");
    assert!(ended > others);
}

#[test]
fn generated_programs_run_alike() {
    check("program", 60);
}

#[test]
fn hot_loops_run_alike() {
    check("hot_program", 60);
}
