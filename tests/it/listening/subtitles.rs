//! SRT and WebVTT files as captions.

use std::path::Path;

use pinwheel::internals::asset::load_subtitles;
use pinwheel::internals::source::Sources;

use crate::playing::Studio;
use crate::support::{Project, fuzz_seeds, greatest_difference};

const SRT: &str =
    "1\n00:00:01,000 --> 00:00:02,500\nCafé près d'ici,\nà côté.\n\n2\n00:01:00,000 --> 01:00:03,000\n42\n";

fn read(file: impl Into<Vec<u8>>) -> Result<Vec<(f64, String)>, pinwheel::Diagnostic> {
    let mut sources = Sources::default();
    sources.overlay("a.srt", file);
    load_subtitles(&mut sources, Path::new("a.srt")).map(|subtitles| subtitles.changes)
}

#[track_caller]
fn assert_reads(file: impl Into<Vec<u8>>, expected: &[(f64, &str)]) {
    let changes = read(file).unwrap();
    assert_eq!(Vec::from_iter(changes.iter().map(|(time, text)| (*time, text.as_str()))), expected);
}

#[test]
fn files_as_programs_and_people_save_them_read_alike() {
    let texts = [
        SRT.to_owned(),
        format!("\u{feff}\n\n{SRT}\n\n\u{1a}"),
        SRT.trim_end().to_owned(),
        SRT.replace('\n', "\r\n"),
        SRT.replace('\n', "\r\r\n"),
        SRT.replace('\n', "\r"),
        SRT.replace('\n', " \t\0\n"),
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n\n2", "\n\n\u{feff}1"),
        SRT.replace("1\n0", "0").replace("\n2\n", "\n"),
        SRT.replace(",0", ".0").replace(",500", ".5").replace(" --> ", "-->"),
        SRT.replace("00:00:01,000", "0:0:1").replace(",500", ",500  X1:40 X2:600 Y1:20 Y2:50"),
        "WEBVTT - a title\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE 1 --> 2\nis skipped\n\nREGION\nid:a\n\n\
            first cue\n00:01.000 --> 00:02.500 align:start line:0%\nCafé près d'ici,\nà côté.\n\nNOTE\n7\n\n\
            01:00.000 --> 01:00:03.000\n \n42"
            .to_owned(),
    ];
    let wide = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(format!("\u{feff}{SRT}").encode_utf16().flat_map(bytes));
    let legacy = SRT.chars().map(|character| character as u8).collect();
    for file in
        texts.map(String::into_bytes).into_iter().chain([wide(u16::to_le_bytes), wide(u16::to_be_bytes), legacy])
    {
        assert_reads(file, &[(1.0, "Café près d'ici,\nà côté."), (2.5, ""), (60.0, "42"), (3603.0, "")]);
    }
}

#[test]
fn markup_goes_and_text_stays() {
    let cases = [
        ("<i>a</i> <B>b</B> <font color=\"#fff\">c</font>", "a b c"),
        ("<v.loud Ann Lee>a <c.red>b</c><00:00:01.500> <lang en-GB>c</lang></v>", "a b c"),
        ("{\\an8}a<br/>b", "a\nb"),
        ("<ruby>a<rt>gloss</rt></ruby> b", "a b"),
        ("&lt;i&gt; &amp;amp; R&D &eacute;&#233;&#xE9;", "<i> &amp; R&D ééé"),
        ("x < y > z, a<b and c>d, Vec<T> {1, 2} {\\alpha} <3", "x < y > z, a<b and c>d, Vec<T> {1, 2} {\\alpha} <3"),
        ("1 --> 2\nNOTE this\n10:30:15", "1 --> 2\nNOTE this\n10:30:15"),
        ("a\n\nb\n7", "a\nb\n7"),
    ];
    for (marked, plain) in cases {
        assert_reads(
            format!("00:01,000 --> 00:02,000\n{marked}\n\n00:03,000 --> 00:03,000\nx"),
            &[(1.0, plain), (2.0, "")],
        );
    }
}

#[test]
fn subtitles_that_overlap_are_shown_together_in_order_of_their_starts() {
    let file = "0:02 --> 0:04\nb\n\n0:01 --> 0:03\na\n\n0:04 --> 0:05\nc\n";
    assert_reads(file, &[(1.0, "a"), (2.0, "a\nb"), (3.0, "b"), (4.0, "c"), (5.0, "")]);
}

#[test]
fn mistakes_have_their_line_and_a_hint() {
    let cases = [
        ("00:01:00,000 -->", "00:01:00,000 ->", 7, "not the times"),
        ("00:01:00,000", "00:01:0O,000", 7, "not the times"),
        ("00:01:00,000", "00:01:75,000", 7, "not the times"),
        ("00:01:00,000", "-00:01:00,000", 7, "not the times"),
        ("01:00:03,000", "00:00:03,000", 7, "ends before it starts"),
        ("00:01:00,000 --> 01:00:03,000\n", "", 6, "no times"),
        ("1\n00:00:01,000 --> 00:00:02,500\n", "", 1, "no times"),
        ("42", &"4 ".repeat(2000), 7, "over 2000 characters"),
    ];
    assert!(read("\r\n").unwrap_err().message.contains("empty"));
    for (old, new, line, message) in cases {
        let problem = read(SRT.replace(old, new)).unwrap_err();
        assert!(problem.message.contains(message) && problem.hint.is_some(), "{problem}");
        assert_eq!((problem.file(), problem.line_and_column().0), (Some(Path::new("a.srt")), line), "{problem}");
    }
}

#[test]
fn no_mutation_of_a_file_panics_or_puts_times_out_of_order() {
    let pieces = ["<", ">", "{", "}", "\n", "-->", "&", "é", ":", ",", "9999999999", "<rt>", "{\\", "NOTE", "WEBVTT\n"];
    fuzz_seeds(300, |random| {
        let mut file = SRT.as_bytes().to_vec();
        for _ in 0..random.usize(1..8) {
            let start = random.usize(..file.len());
            file.splice(start..start + random.usize(..2), random.choice(pieces).unwrap().bytes());
        }
        assert!(read(file).unwrap_or_default().is_sorted_by(|a, b| a.0 < b.0));
    });
}

fn text_at(studio: &mut Studio, time: f64) -> String {
    studio.player.seek(time);
    shown(studio)
}

fn shown(studio: &Studio) -> String {
    let drawing = studio.player.world().content(studio.node("words")).drawing.as_ref().unwrap();
    drawing.shape.as_ref().unwrap().text_and_font().unwrap().0.to_owned()
}

const SCENE: &str =
    r#"Scene(markers: {"talk": 10}, nodes: [(name: "words", shape: Caption(file: "a.srt", start: "talk"))])"#;

#[test]
fn a_caption_shows_the_subtitle_of_any_moment_and_follows_saves() {
    let mut studio = Studio::new(&[("scene.ron", SCENE), ("a.srt", SRT)]);
    for (time, text) in
        [(0.0, ""), (3612.99, "42"), (11.0, "Café près d'ici,\nà côté."), (12.5, ""), (1e6, ""), (70.0, "42")]
    {
        assert_eq!(text_at(&mut studio, time), text);
    }
    assert!(studio.player.world().tracks(Some(studio.node("words"))).is_empty());
    studio.save("a.srt", "42", "43");
    assert_eq!(shown(&studio), "43");
    studio.save("a.srt", "--> 01:00:03,000\n43", "- 01:00:03,000\n44");
    studio.assert_error("a.srt:7");
    assert_eq!(shown(&studio), "43");
    studio.save("scene.ron", "10", "20");
    assert_eq!(shown(&studio), "");
    studio.player.play_to(90.0);
    studio.save("scene.ron", r#"file: "a.srt", start: "talk""#, r#"text: "Plain""#);
    assert_eq!(shown(&studio), "Plain");
}

#[test]
fn a_missing_file_or_marker_and_a_script_that_changes_the_file_are_errors() {
    Studio::with_problems(&[("scene.ron", SCENE)]).assert_error("a.srt");
    Studio::with_problems(&[("scene.ron", &SCENE.replace("start: \"talk", "start: \"tlak")), ("a.srt", SRT)])
        .assert_error("did you mean `talk`");
    let scene = SCENE.replace("nodes", r#"scripts: ["main.rhai"], nodes"#);
    let files = [("scene.ron", &*scene), ("a.srt", SRT), ("main.rhai", r#"scene["words"].shape.file = "b.srt";"#)];
    Studio::with_problems(&files).assert_error("cannot change a caption's `file`");
}

#[test]
fn a_subtitle_is_drawn_as_the_same_text_would_be() {
    let scene = |caption: &str| format!(r#"Scene(nodes: [(shape: Caption({caption}, color: "red", at: (0.5, 0.5)))])"#);
    let project = Project::new(&[("scene.ron", &scene(r#"file: "a.srt""#)), ("a.srt", SRT)]);
    let from_file = project.render(&["--size", "160x90", "--time", "61"]);
    project.write("scene.ron", scene(r#"text: "42""#));
    assert_eq!(greatest_difference(&from_file, &project.render(&["--size", "160x90"])), 0);
}

#[test]
fn long_subtitles_stay_inside_the_picture() {
    let caption = r#"Caption(file: "a.srt", background: "red", at: (0.8, 0.95))"#;
    let project = Project::with_scene(&format!(r#"Scene(background: "black", nodes: [(shape: {caption})])"#));
    for (text, size) in
        [("many words ".repeat(15), "320x180"), ("w".repeat(1500), "180x320"), ("line\n".repeat(40), "320x180")]
    {
        project.write("a.srt", format!("0:00 --> 0:01\n{text}"));
        let picture = project.render(&["--size", size]);
        let (width, height) = picture.dimensions();
        let lit = Vec::from_iter(picture.enumerate_pixels().filter(|(_, _, pixel)| pixel[1] > 40));
        assert!(
            lit.len() > 50 && lit.iter().all(|&(x, y, _)| x > 0 && y > 0 && x + 1 < width && y + 1 < height),
            "{size}"
        );
    }
}
