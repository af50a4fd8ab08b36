//! CSV, JSON and RON tables.

use std::path::Path;

use pinwheel::asset::load_table;
use pinwheel::diagnostic::Diagnostic;
use serde_json::{Value, json};

use super::{saved_forms, sources_of};

pub const CSV: &str = "name,radius,moons,rings\nVénus,6051.8,0,false\n\"Saturn, \"\"lord\"\"\",58232,146,true\n";
pub const RON: &str = r#"[
    (name: "Vénus", radius: 6051.8, moons: 0, rings: false), // Hot.
    {"name": "Saturn, \"lord\"", "radius": 58232.0, "moons": 146, "rings": true},
]"#;

pub fn planets() -> Value {
    json!([
        {"name": "Vénus", "radius": 6051.8, "moons": 0, "rings": false},
        {"name": "Saturn, \"lord\"", "radius": 58232.0, "moons": 146, "rings": true},
    ])
}

pub fn load(name: &str, content: impl AsRef<[u8]>) -> Result<Value, Diagnostic> {
    load_table(&mut sources_of(&[(name, content.as_ref())]), Path::new(name))
}

#[track_caller]
fn column(text: &str) -> Value {
    let table = load("a.csv", text).unwrap_or_else(|problem| panic!("{problem}"));
    table.as_array().unwrap().iter().map(|row| row["x"].clone()).collect()
}

#[test]
fn every_format_and_encoding_gives_the_same_rows() {
    for (name, text) in [("a.CSV", CSV), ("a.ron", RON), ("a.json", &format!("{:#}", planets()))] {
        let western = encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
        for form in saved_forms(text).into_iter().chain([western]) {
            assert_eq!(load(name, form), Ok(planets()), "{name}");
        }
    }
}

#[test]
fn tables_as_spreadsheets_save_them_and_people_type_them() {
    let saturn = r#""Saturn, ""lord""""#;
    for text in [
        format!("name;radius;moons;rings\nVénus;6051,8;0;FALSE\n{saturn};58232;146;TRUE\n"),
        format!("sep=;\nname;radius;moons;rings\nVénus;6.051,8;0;False\n{saturn};58.232;146;True\n"),
        format!("name\tradius\tmoons\trings\rVénus\t6051.8\t0\tfalse\r{saturn}\t5.8232E+04\t146\ttrue\r"),
        format!("name, radius, moons, rings\n\nVénus , \"6,051.8\", 0, false\n  {saturn}, \"58,232\", 146, true"),
        format!("Planets, by size\n\nname;radius;moons;rings\nVénus;6\u{a0}051,8;0;false\n{saturn};58 232;146;true"),
        format!("# Exported: today\n#\n# Columns: a, b\n{CSV}"),
        format!("Planets,,,\nExported,today,,\n,,,\n{CSV}"),
        format!("name,radius,moons,rings,,\nVénus,6051.8,0,false,,\n,,,,,\n{saturn},58232,146,true,,\n,,,,,\n"),
    ] {
        assert_eq!(load("a.csv", &text), Ok(planets()), "{text}");
    }
}

#[test]
fn a_column_has_one_type() {
    assert_eq!(column("x\n007\n12"), json!(["007", "12"]));
    assert_eq!(column("x,y\n1,a\n,b\n2.5,c"), json!([1.0, null, 2.5]));
    assert_eq!(column("x\n1,5\n2"), json!([1.5, 2.0]));
    assert_eq!(column("x\nnan\ninf"), json!(["nan", "inf"]));
    assert_eq!(column("x\n−2\nn/a\n#DIV/0!\nNaN"), json!([-2, null, null, null]));
    assert_eq!(column("x\n1\n2\n3\nX"), json!(["1", "2", "3", "X"]));
}

#[test]
fn other_columns_and_the_delimiter_tell_the_decimal_mark() {
    assert_eq!(column("x;y\n1.234;0,5"), json!([1234]));
    assert_eq!(column("x;y\n1.234;0.5"), json!([1.234]));
    assert_eq!(column("x;y\n1,234;5"), json!([1.234]));
    assert_eq!(column("x,y\n\"1,234\",5"), json!([1234]));
}

#[test]
fn mistakes_name_their_line() {
    for (name, text, line, message) in [
        ("a.csv", "a,b\n1,2\n\n3,4,5\n", 4, "this row has 3 cells"),
        ("a.csv", "a,b\n1,\"2\n3,4\n", 2, "never closed"),
        ("a.csv", "a,b,a\n1,2,3\n", 1, "columns 1 and 3 have the same name"),
        ("a.csv", "a;b\n950;1\n1.200;2\n", 3, "in column 1, the mark in a number could be"),
        ("a.csv", "a,b\n1,secret\n2,0.5\n3,1.5\n4,2.5\n", 2, "in column 2, a cell is not a number"),
        ("a.csv", "Title,,\na,b,c\n1,2,3\n", 1, "column 2 has no name"),
        ("a.csv", "Title\na,b,c\n1,2,3\n", 2, "this row has 3 cells"),
        ("a.json", "{\"a\": 1,\n\"a\": 2}", 2, "used twice"),
        ("a.json", "[1,\n2,\n]", 3, "not valid JSON"),
        ("a.ron", "[\n(a: secret)]", 2, "double quotes"),
    ] {
        let problem = load(name, text).unwrap_err();
        assert!(problem.message.contains(message) && problem.line_and_column().0 == line, "{problem}");
        assert!(!problem.to_string().contains("secret"));
    }
}

#[test]
fn deep_nesting_and_huge_headings_are_refused() {
    let wide = ["h".repeat(1 << 20), "\n1".repeat(1000)].concat();
    for (name, text) in [("a.json", "[".repeat(100_000)), ("a.ron", "[".repeat(100_000)), ("a.csv", wide)] {
        assert!(crate::support::on_deep_stack(|| load(name, &text).is_err()), "{name}");
    }
}
