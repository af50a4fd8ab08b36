//! Scripts that run unchecked: with no scene, or on one that does not name them.

use std::path::Path;
use std::rc::Rc;

use pinwheel::internals::player::Player;
use pinwheel::internals::script::budget::WORK_PER_TICK;
use pinwheel::internals::script::failure::{Cause, Failure};
use pinwheel::internals::script::value::Value;
use pinwheel::internals::script::{Environment, Evaluated, Host, Input, Native, Runtime, UndoMode, show};
use pinwheel::{Diagnostic, Options, Sources};

const SCRIPT: &str = "/pinwheel-test/script.rhai";

thread_local! {
    static HOSTS: [Rc<Host>; 2] = [Native::Never, Native::AtOnce].map(Host::with);
}

pub fn host(is_native: bool) -> Rc<Host> {
    HOSTS.with(|hosts| hosts[usize::from(is_native)].clone())
}

/// A script, the file that it can import as `"module"`, and what `data` is with no scene.
#[derive(Clone, Default)]
pub struct Code {
    pub script: String,
    pub module: String,
    pub data: Value,
}

impl Code {
    pub fn of(script: &str) -> Self {
        Self { script: script.to_owned(), ..Self::default() }
    }

    fn sources(&self) -> Sources {
        let mut sources = Sources::default();
        sources.overlay(SCRIPT, self.script.as_str());
        sources.overlay(Path::new(SCRIPT).with_file_name("module.rhai"), self.module.as_str());
        sources
    }

    /// Why it does not compile, if it does not.
    pub fn problem(&self) -> Option<Diagnostic> {
        host(false).compile(&mut self.sources(), SCRIPT.as_ref()).err()?.pop()
    }

    pub fn evaluate(&self, is_native: bool, most_steps: u64) -> Result<Evaluated, Vec<Diagnostic>> {
        host(is_native).evaluate(&mut self.sources(), SCRIPT.as_ref(), self.data.clone(), most_steps)
    }

    /// Runs it as the only script of a copy of the player's scene.
    pub fn play(&self, host: Rc<Host>, player: &Player, ticks: u64) -> Runtime {
        let script = host.compile(&mut self.sources(), SCRIPT.as_ref()).unwrap();
        let (scripts, scene_scripts) = ([(SCRIPT.into(), script)].into_iter().collect(), vec![SCRIPT.into()]);
        let (catalog, (data, seed, duration, markers, audio)) =
            (player.environment().catalog.clone(), Default::default());
        let environment = Environment { host, scripts, scene_scripts, data, catalog, seed, duration, markers, audio };
        let mut world = player.world().clone();
        let mut runtime = Runtime::start(environment.into(), &player.params(), &mut world);
        for tick in 0..ticks {
            assert!(
                runtime.tick(UndoMode::Careful(None), tick, &player.params(), &Input::default(), &mut world).is_ok()
            );
        }
        runtime
    }
}

/// A scene for [`Code::play`].
pub fn stage() -> Player {
    let scene = r#"Scene(
        params: {"speed": Number(value: 1.5)},
        nodes: [
            (name: "top", rotation: (10, 20, 30), children: [(name: "ball", shape: Sphere())]),
            (name: "dot", shape: Box(), repeat: Line(count: 6)),
            (name: "lamp", light: Point()),
        ],
    )"#;
    let (mut sources, path) = (Sources::default(), Path::new(SCRIPT).with_file_name("scene.ron"));
    sources.overlay(&path, scene);
    let player = Player::open(sources, &path, &Options::default());
    assert_eq!(player.problems(), []);
    player
}

/// Without the explanation that the player adds.
pub fn message(failure: &Failure) -> String {
    match &failure.cause {
        Cause::Thrown(Value::Text(text)) => text.to_string(),
        Cause::Thrown(value) | Cause::Exit(value) => show::brief(value),
        Cause::Language(error) => error.to_string(),
        Cause::Overrun(overrun) => format!("{overrun:?}"),
    }
}

/// Runs a script that must compile on the evaluator.
#[track_caller]
pub fn evaluate(script: &str) -> Evaluated {
    Code::of(script).evaluate(false, WORK_PER_TICK).unwrap_or_else(|problems| panic!("{problems:?}\nin: {script}"))
}
