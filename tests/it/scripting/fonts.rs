//! The scene's fonts, and the warnings of characters that none has.

use std::path::{Path, PathBuf};

use pinwheel::internals::player::{CHECK_BUDGET, Options, Player};
use pinwheel::internals::source::Sources;

use crate::support::Project;
use crate::support::font::{collection, font};

/// `one.ttf` and `parts/two.ttf` give the characters that they share different glyphs.
fn open(fields: &str, script: &str, files: &[(&str, &[u8])]) -> Player {
    let mut sources = Sources::default();
    sources.overlay("/studio/scene.ron", format!(r#"Scene({fields}, scripts: ["main.rhai"])"#));
    sources.overlay("/studio/main.rhai", script);
    sources.overlay("/studio/one.ttf", font("a日"));
    sources.overlay("/studio/parts/two.ttf", font("本語a日"));
    files.iter().for_each(|(name, bytes)| sources.overlay(Path::new("/studio").join(name), *bytes));
    Player::open(sources, Path::new("/studio/scene.ron"), &Options::default())
}

fn save(player: &mut Player, name: &str, content: impl Into<Vec<u8>>) {
    let path = PathBuf::from("/studio").join(name);
    player.sources_mut().overlay(&path, content);
    player.reload(&[path]);
    player.replay();
}

/// The numbers of the glyphs of each text. Those of the built-in font are given as 0.
fn glyphs(player: &mut Player) -> Vec<Vec<u32>> {
    let number = |height: f32| Some((height * 1000.0).round() as u32).filter(|&number| number < 20).unwrap_or(0);
    let frame = player.frame();
    let geometries = frame.batches.iter().map(|batch| &batch.geometry);
    let texts =
        geometries.chain(frame.overlay.iter().map(|flat| &flat.geometry)).filter_map(|it| it.lettering.as_ref());
    texts.map(|text| text.pieces().map(|piece| number(piece.geometry().bounds.max.y)).collect()).collect()
}

fn problems(player: &Player) -> String {
    player.problems().iter().map(ToString::to_string).collect()
}

#[test]
fn a_character_comes_from_the_texts_font_or_else_the_first_that_has_it() {
    let parts = br#"Scene(fonts: {"two": "two.ttf", "one": "two.ttf"})"#;
    let fields = r#"include: ["parts/all.ron"], fonts: {"one": "one.ttf"}, nodes: [
        (shape: Label(text: "a日語b")), (shape: Text(text: "a日語b", font: "one")),
        (shape: Caption(text: "a日語b", font: "two")), (shape: Label(text: "a日語b", font: "parts/two.ttf"))]"#;
    let mut player = open(fields, "", &[("parts/all.ron", parts)]);
    assert_eq!(problems(&player), "");
    assert_eq!(glyphs(&mut player), [[0, 2, 2, 0], [1, 2, 2, 0], [3, 4, 2, 0], [3, 4, 2, 0]]);
}

#[test]
fn a_saved_font_shows_and_a_broken_one_keeps_its_last_good_version() {
    let mut player = open(r#"fonts: {"one": "one.ttf"}, nodes: [(shape: Label(text: "日"))]"#, "", &[]);
    assert_eq!(glyphs(&mut player), [[2]]);
    save(&mut player, "one.ttf", font("abc日"));
    assert_eq!(glyphs(&mut player), [[4]]);
    save(&mut player, "one.ttf", &font("日")[..300]);
    assert!(problems(&player).contains("`one.ttf` is cut short"), "{}", problems(&player));
    assert_eq!(glyphs(&mut player), [[4]]);
    save(&mut player, "one.ttf", font("日"));
    assert_eq!((glyphs(&mut player), problems(&player)), (vec![vec![1]], String::new()));
}

#[test]
fn a_face_of_a_collection_is_picked_by_its_number() {
    let fields = r#"fonts: {"first": "all.ttc", "third": "all.ttc#2"}, nodes: [(shape: Label(text: "a", font: "first")),
        (shape: Label(text: "a", font: "all.ttc#1")), (shape: Label(text: "a", font: "third"))]"#;
    let mut player = open(fields, "", &[("all.ttc", &collection(&["a", "ba", "cba"]))]);
    assert_eq!(glyphs(&mut player), [[1], [2], [3]]);
}

#[test]
fn a_font_that_cannot_be_used_says_why_at_its_line() {
    let files = [("all.ttc", &*collection(&["a", "b"])), ("web.woff2", b"wOF2 and more"), ("empty.ttf", b"")];
    for (fields, expected) in [
        (r#"fonts: {"a": "all.ttc#2"}"#, "it has #0 (unnamed), #1 (unnamed)"),
        (r#"fonts: {"a": "web.woff2"}"#, "is a web font"),
        (r#"fonts: {"a": "empty.ttf"}"#, "is not a font"),
        (r#"fonts: {"a": "gone.ttf"}"#, "gone.ttf"),
        (r#"fonts: {"a": ""}"#, "names no file"),
        (r#"fonts: {"title": "one.ttf"}, nodes: [(shape: Text(font: "titel"))]"#, "did you mean `title`?"),
        (r#"nodes: [(shape: Text(font: "Arial"))]"#, "the system's fonts are never used"),
    ] {
        let player = open(&format!("\n{fields}"), "", &files);
        let [problem] = &player.problems()[..] else { panic!("{fields}: {}", problems(&player)) };
        assert!(problem.is_error() && problem.line_and_column().0 == 2, "{problem}");
        assert!(problem.to_string().contains(expected), "{problem}");
    }
}

#[test]
fn no_damage_to_a_font_panics() {
    let (whole, mut random) = (collection(&["aب日", "b"]), fastrand::Rng::with_seed(3));
    let mut player = open(r#"fonts: {"f": "f.ttc"}, nodes: [(shape: Text(text: "aبب日", font: "f"))]"#, "", &[]);
    let mut usable = 0;
    for _ in 0..300 {
        let mut file = whole.clone();
        (0..3).for_each(|_| file[random.usize(..whole.len())] = random.u8(..));
        save(&mut player, "f.ttc", file);
        usable += usize::from(player.problems().is_empty());
        player.frame().batches.iter().for_each(|batch| _ = batch.geometry.mesh(0));
    }
    assert!((50..300).contains(&usable), "{usable}");
}

#[test]
fn a_script_picks_a_font_by_name() {
    let fields =
        r#"fonts: {"one": "one.ttf", "two": "parts/two.ttf"}, nodes: [(name: "sign", shape: Label(text: "a"))]"#;
    assert_eq!(glyphs(&mut open(fields, r#"scene["sign"].shape.font = "two";"#, &[])), [[3]]);
    let found = problems(&open(fields, r#"scene["sign"].shape.font = "tow";"#, &[]));
    assert!(found.contains("there is no font named `tow`") && found.contains("`two`"), "{found}");
}

const SIGNS: &str = r#"fonts: {"one": "one.ttf"}, prefabs: {"tag": (args: {"says": ""}, shape: Label(text: Arg("says")))},
    nodes: [(name: "sign", shape: Caption(), repeat: Line(count: 3))]"#;

#[test]
fn each_missing_character_is_named_once_at_the_line_that_first_sets_it() {
    let script = r#"scene["sign[0]"].text = "日 café ≤ \u200e\t";
        scene["sign[1]"].text = "風水風";
        scene.add("tag", #{ args: #{ says: "火" } });
        scene.add("tag", #{ text: "土" });
        let signs = scene.all("sign"); fn tick(t) {
            signs.text = `水 ${t}`;
            if t > 0.5 && t < 0.6 { signs.text = "金"; }
            if t > 0.9 { scene["sign[2]"].shape = #{ Text: #{ text: "木" } }; }
        }"#;
    let (problems, _) = open(SIGNS, script, &[]).check(CHECK_BUDGET);
    assert!(problems.iter().all(|problem| !problem.is_error()), "{problems:?}");
    let named = |message: &str| message.replace(|character: char| character.is_ascii(), "");
    let found = Vec::from_iter(problems.iter().map(|it| format!("{} {}", it.line_and_column().0, named(&it.message))));
    assert_eq!(found, ["2 風水", "3 火", "4 土", "7 金", "8 木"]);
}

#[test]
fn many_missing_characters_make_few_warnings() {
    let script = r#"let all = "一二三四五六七八九十百千万円年月火水木金土上下左右大小中山川";
        let next = 0; fn tick() { scene["sign[0]"].text = all.sub_string(next % 30, 1); next += 1; }"#;
    let (problems, _) = open(SIGNS, script, &[]).check(CHECK_BUDGET);
    assert_eq!(problems.len(), 20);
    assert_eq!(problems.iter().map(|problem| problem.message.matches("U+").count()).sum::<usize>(), 30);
}

#[test]
fn the_warning_outlasts_a_save_and_following_its_hint_ends_it() {
    let mut player = open(SIGNS, r#"fn tick(t) { if t == 0.5 { scene["sign[0]"].text = "語"; } }"#, &[]);
    player.play_to(1.0);
    let mut resume_with = |fields: String| {
        let path = PathBuf::from("/studio/scene.ron");
        player.sources_mut().overlay(&path, format!(r#"Scene({fields}, scripts: ["main.rhai"])"#));
        player.reload(&[path]);
        player.resume();
        problems(&player)
    };
    assert!(resume_with(format!("{SIGNS}, background: \"red\"")).contains("U+8A9E"));
    assert_eq!(resume_with(SIGNS.replace("one.ttf", "parts/two.ttf")), "");
}

#[test]
fn a_film_warns_once_of_text_that_is_set_along_the_way() {
    let scene = r#"Scene(duration: 0.2, nodes: [(name: "sign", shape: Caption())], scripts: ["main.rhai"])"#;
    let script = r#"fn tick(t) { scene["sign"].text = if t < 0.1 { "風" } else { "風水" }; }"#;
    let project = Project::new(&[("scene.ron", scene), ("main.rhai", script)]);
    let said = project.run(&["render", "scene.ron", "-o", "film.gif", "--size", "32x18"]).stderr;
    assert_eq!(["U+98A8", "U+6C34"].map(|code| said.matches(code).count()), [1, 1], "{said}");
}
