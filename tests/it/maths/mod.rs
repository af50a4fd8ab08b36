//! The script library, run on a bare engine with no world.

mod columns;
mod flock;
mod motion;
mod neighbors;
mod reference;
mod trigonometry;
mod values;

use glam::DVec3;
use pinwheel::script::library;
use rhai::{Dynamic, Engine};

thread_local! {
    static ENGINE: Engine = {
        let mut engine = Engine::new();
        engine.set_max_expr_depths(0, 0);
        library::register(&mut engine);
        engine
    };
}

fn try_eval(script: &str) -> Result<Dynamic, String> {
    ENGINE.with(|engine| engine.eval(script).map_err(|problem| problem.to_string()))
}

#[track_caller]
fn eval(script: &str) -> Dynamic {
    try_eval(script).unwrap_or_else(|problem| panic!("{problem}\nin: {script}"))
}

#[track_caller]
fn number(script: &str) -> f64 {
    library::number(&eval(script)).unwrap()
}

#[track_caller]
fn vector(script: &str) -> DVec3 {
    library::vector(&eval(script)).unwrap()
}

/// Checks what each script's result prints as.
#[track_caller]
fn assert_prints(cases: &[(&str, &str)]) {
    for (script, expected) in cases {
        assert_eq!(eval(&format!("to_string({{ {script} }})")).to_string(), *expected, "{script}");
    }
}

#[track_caller]
fn assert_near(cases: &[(&str, f64)]) {
    for (script, expected) in cases {
        let actual = number(script);
        assert!((actual - expected).abs() < 1e-6, "{script} is {actual}, not {expected}");
    }
}

#[track_caller]
fn assert_fails(cases: &[(&str, &str)]) {
    for (script, expected) in cases {
        let problem = try_eval(script).expect_err(script);
        assert!(problem.contains(expected), "{script} fails with: {problem}");
    }
}
