//! Generated programs give the values, prints and errors that Rhai gives.

use super::programs::assert_no_fault;
use super::sides::{End, on_pinwheel, on_rhai};
use crate::support::on_deep_stack;

#[test]
fn generated_programs_run_as_in_rhai() {
    let [mut ended, mut failed, mut unjudged] = [0; 3];
    let difference = |code: &_| {
        let theirs = on_rhai(code);
        if theirs.has_given_up() {
            unjudged += 1;
            return None;
        }
        *(if matches!(theirs.end, End::Value(_)) { &mut ended } else { &mut failed }) += 1;
        theirs.difference(&on_pinwheel(code))
    };
    on_deep_stack(|| assert_no_fault("program", 400, difference));
    println!("{ended} ran to their end, {failed} failed alike, and Rhai gave up on {unjudged}");
    assert!(ended > 2 * (failed + unjudged));
}
