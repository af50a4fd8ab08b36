//! Seeded damage to good files: nothing that reads them may panic or contradict the loader.
//!
//! `PINWHEEL_FUZZ_SECONDS=600 cargo test mutation` keeps each test going for that long.

use std::path::Path;

use fastrand::Rng;
use pinwheel::internals::diagnostic::{Diagnostic, SourceText};
use pinwheel::internals::format::syntax::{Lexer, TokenKind, meaning};
use pinwheel::internals::format::{Origin, Step, Table, parse_scene, reparse_scene, scene_mistakes, tidy};
use pinwheel::internals::shader::{Assembly, Builtins, Features, Program, ProgramKey, Role, Root};
use pinwheel::internals::source::Sources;

use crate::support::{UNTIDY_SCENE, fuzz_seeds, rewrite};

/// Pieces to insert, with `|` between them.
const SCRAPS: &str = "(|)|[|]|{|}|,|:|\"|\\|//|/*|*/|\n|\r\n| |r#\"|#|'|“|é|🌬|\u{feff}|\u{2028}|\0|-|.|1e999|NaN|0|\
    Some(|None|Arg(\"size\")|=|/* c */|// c\n|#include \"|#include \"noise.wgsl\"\n|../";

fn mutated(original: &str, rng: &mut Rng) -> String {
    let mut text = original.to_owned();
    for _ in 0..rng.usize(1..4) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + rng.usize(..12));
        match rng.u8(..20) {
            0 => text.truncate(start),
            1..5 => text.replace_range(start..end, ""),
            5..8 => {
                let (piece, place) = (text[start..end].to_owned(), rng.usize(..=text.len()));
                text.insert_str(text.floor_char_boundary(place), &piece);
            }
            8..12 => {
                // Another number still parses, and so reaches further.
                let digit = text[start..].find(|c: char| c.is_ascii_digit()).map(|distance| start + distance);
                let number = rng.choice(["0", "-1", "7", "0.5", "1e-15", "1e15"]).unwrap();
                digit.into_iter().for_each(|digit| text.replace_range(digit..=digit, number));
            }
            _ => text.insert_str(start, rng.choice(SCRAPS.split('|').collect::<Vec<_>>()).unwrap()),
        }
    }
    text
}

/// Gives `test` one damaged copy of `original` after another.
fn fuzz(original: &str, least_rounds: u64, test: impl Fn(&str, &mut Rng) + Sync) {
    fuzz_seeds(least_rounds, |rng| {
        let text = mutated(original, rng);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| test(&text, rng)));
        assert!(outcome.is_ok(), "it failed on:\n{text}");
    });
}

fn assert_presentable(problems: &[Diagnostic]) {
    assert!(!problems.is_empty());
    for problem in problems {
        assert!(problem.file().is_some() && problem.render(false).starts_with(['e', 'w']), "{problem:?}");
    }
}

#[test]
fn the_loader_and_the_explainer_agree() {
    fuzz(UNTIDY_SCENE, 1500, |text, _| {
        let source = SourceText::new("scene.ron", text);
        match parse_scene(&source) {
            Ok(_) => assert_eq!(super::rendered(&scene_mistakes(&source)), ""),
            Err(problems) => assert_presentable(&problems),
        }
    });
}

#[test]
fn parsing_only_the_changed_part_equals_parsing_it_all() {
    let original = UNTIDY_SCENE.split_once('\n').unwrap().1;
    let scene = super::parse(original).unwrap();
    let in_parts = |text: &str| reparse_scene(&scene, None, original, text).map(|(scene, _)| serde_json::json!(scene));
    let whole =
        |text: &str| parse_scene(&SourceText::new("scene.ron", text)).ok().map(|scene| serde_json::json!(scene));
    for (old, new) in [("fov: 45", "fov: 5"), ("radius: 2", "radius: 2.5"), ("\"blade", "\"é"), ("the end", "")] {
        let text = original.replace(old, new);
        assert_eq!(in_parts(&text), Some(whole(&text).unwrap()), "{new}");
    }
    for (old, new) in [("nodes: [", "// nodes: ["), ("size\": 1}", "size\": 1})//"), ("nodes: [", "scripts: [")] {
        assert_eq!(in_parts(&original.replace(old, new)), None, "{new}");
    }
    fuzz(original, 1500, |text, _| assert!(in_parts(text).is_none_or(|scene| Some(scene) == whole(text))));
}

#[test]
fn whatever_parses_can_be_planned_or_is_pointed_at() {
    const SCENE: &str = r#"Scene(camera: "eye", include: ["parts.ron"], params: {"n": Integer(value: 2, max: 9)}, nodes: [
        (name: "eye", camera: (near: 1, far: 20), look_at: (0, 0, 1), scale: (1, 0, 1), trail: (seconds: 0.1)),
        (prefab: "cart", args: {"size": 2}, overrides: {"wheel[1]": (visible: false), "*/hub": (material: "oak")}),
        (shape: Lathe(points: [(0, 0), (1, 1), (0, 2)], curved: true, segments: 4), repeat: Scatter(count: 2)),
        (shape: Extrusion(points: [(0, 0), (4, 0), (0, 4)], holes: [[(1, 1), (2, 1), (1, 2)]])),
        (shape: Mesh(positions: [(0, 0, 0), (1, 0, 0), (0, 1, 0)], indices: [0, 1, 2])),
        (shape: HeightField(heights: [[0, 1], [1, 0]]), children: [(shape: Label(text: "a"))]),
        (shape: Tube(points: [(0, 0, 0), (0, 1, 0), (0, 1, 1)], radii: [1, 0, 1], segments: 3, closed: true)),
    ])"#;
    const PARTS: &str = r#"Scene(materials: {"oak": Pbr()}, prefabs: {"cart": (args: {"size": 1}, children: [
        (name: "wheel", repeat: Grid(count: (2, 1, 1)), children: [(name: "hub", scale: Arg("size"))]),
    ])})"#;
    assert_eq!(super::check([("scene.ron", SCENE), ("parts.ron", PARTS)], "scene.ron"), []);
    fuzz(SCENE, 300, |text, rng| {
        let (scene, parts) = if rng.u8(..4) == 0 { (SCENE, mutated(PARTS, rng)) } else { (text, PARTS.to_owned()) };
        let problems = super::check([("scene.ron", scene), ("parts.ron", &parts)], "scene.ron");
        if !problems.is_empty() {
            assert_presentable(&problems);
        }
    });
}

#[test]
fn the_formatter_keeps_meaning_and_comments() {
    let comments = |text: &str| -> Vec<String> {
        let comments = Lexer::new(text).filter(|token| token.kind == TokenKind::Comment);
        comments.map(|comment| text[comment.span].trim_end().to_owned()).collect()
    };
    fuzz(UNTIDY_SCENE, 800, |text, _| {
        let source = SourceText::new("scene.ron", text);
        let Ok(tidied) = tidy(&source) else { return assert!(parse_scene(&source).is_err()) };
        let after = SourceText::new("scene.ron", &tidied);
        assert!(meaning(text).eq(meaning(&tidied)), "{tidied}");
        assert_eq!(comments(text), comments(&tidied));
        assert_eq!(parse_scene(&source).is_ok(), parse_scene(&after).is_ok());
        assert_eq!(tidy(&after).unwrap(), tidied);
    });
}

#[test]
fn the_locator_and_the_rewriter_take_any_text() {
    let fields =
        ["nodes", "children", "camera", "position", "scale", "materials", "paint", "material", "color", "shape"];
    fuzz(UNTIDY_SCENE, 1500, |text, rng| {
        let source = SourceText::new("scene.ron", text);
        let mut steps = vec![Step::from("nodes"), rng.usize(..3).into()];
        steps.truncate(rng.usize(..8));
        steps.extend(
            (0..rng.usize(..3)).map(|_| if rng.u8(..4) == 0 { 1.into() } else { fields[rng.usize(..10)].into() }),
        );
        let origin = Origin { source: source.clone(), steps };
        assert_presentable(&[origin.point(Diagnostic::error("here")), origin.point_at_key(Diagnostic::error("here"))]);
        let edits =
            [rewrite::set(&source.text, &origin.steps, "(1, 0, 0.5)"), rewrite::remove(&source.text, &origin.steps)];
        for edited in edits.into_iter().flatten().filter(|_| parse_scene(&source).is_ok()) {
            assert!(parse_scene(&SourceText::new("scene.ron", &edited)).is_ok(), "{:?} gave {edited}", origin.steps);
        }
    });
}

#[test]
fn the_shader_include_step_takes_any_text() {
    const MAIN: &str = "// Ünïcode.\n#include \"noise.wgsl\"\n  #include \"lib/../noise.wgsl\" // again\n\
        /* #include \"absent.wgsl\" */\nfn shade(in: Fragment) -> vec4f {\n    return vec4f(grain(in.uv));\n}\n";
    const NOISE: &str = "#include \"main.wgsl\"\nfn grain(p: vec2f) -> f32 { return fract(p.x); }\n";
    let builtins = Builtins::load(&mut Sources::default(), Path::new("scene.ron")).unwrap();
    let key = ProgramKey::new(Role::Material, "main.wgsl", &Table::default(), &Table::default());
    fuzz(MAIN, 100, |text, rng| {
        let mut sources = Sources::default();
        sources.overlay("main.wgsl", text);
        sources.overlay("noise.wgsl", if rng.bool() { NOISE.to_owned() } else { mutated(NOISE, rng) });
        for problem in Program::load(&mut sources, &builtins, &key).err().unwrap_or_default() {
            assert!(problem.render(false).starts_with(['e', 'w']));
        }
    });
}

#[test]
fn a_damaged_shader_is_refused_at_its_own_text_or_builds_in_every_pass() {
    const SHADER: &str = "#include \"noise.wgsl\"\nconst PI = 3.0;\nstruct Wave { size: f32, way: vec2<f32> }\n\
        fn height(p: vec3f) -> f32 {\n    var sum = 0.0;\n    for (var i = 0; i < 3; i++) { sum += noise(p * f32(i)); }\n\
        while sum > PI { sum -= Wave(1.0, p.xy).size; }\n    return sum;\n}\n\
        fn displace(in: Vertex) -> Vertex { var out = in; out.position.y += height(in.position); return out; }\n\
        fn surface(in: Fragment, base: Surface) -> Surface {\n    if in.uv.x > frame.time { discard; }\n    return base;\n}\n";
    let builtins = Builtins::default();
    let key = ProgramKey::new(Role::Material, "main.wgsl", &Table::default(), &Table::default());
    fuzz(SHADER, 150, |text, _| {
        let mut sources = Sources::default();
        sources.overlay("main.wgsl", text);
        match Program::load(&mut sources, &builtins, &key) {
            Err(problems) => assert!(problems.iter().all(|problem| problem.file() == Some(&key.path)), "{problems:?}"),
            Ok(program) => {
                for pass in [Features::DEPTH_ONLY, Features::SUN | Features::SUN_SHADOW | Features::LAMPS] {
                    let assembly = Assembly::new(&builtins, Root::Mesh, pass | Features::COUNT_TURNS, Some(&program));
                    assembly.and_then(|assembly| assembly.validate(Some(&program))).unwrap();
                }
            }
        }
    });
}
