//! Rhai's standard packages: the examples in their doc comments, and each function with awkward arguments.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use super::sides::{self, End, on_pinwheel, on_rhai};
use crate::support::{Code, on_deep_stack, repository, run};

/// Code with one of these is not compared.
const EXCEPTIONS: [(&str, &str); 5] = [
    ("blob", "there are no blobs: an array or a column does their work"),
    ("timestamp", "scripts never see the clock"),
    ("sleep", "a tick must end"),
    ("set_tag", "values have no tags"),
    (".tag = ", "values have no tags"),
];

fn is_compared(code: &str) -> bool {
    EXCEPTIONS.iter().all(|(word, _)| !code.to_lowercase().contains(word))
}

fn rhai_source() -> PathBuf {
    let cargo = |arguments: &[&str]| {
        run(Command::new(env!("CARGO")).args(arguments).current_dir(repository(""))).succeeded().stdout
    };
    let version = cargo(&["-vV"]);
    let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
    let metadata = cargo(&["metadata", "--offline", "--format-version=1", "--filter-platform", host]);
    let metadata: serde_json::Value = serde_json::from_str(&metadata).unwrap();
    let rhai = metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == "rhai").unwrap();
    PathBuf::from(rhai["manifest_path"].as_str().unwrap()).with_file_name("src")
}

#[test]
fn the_examples_in_rhais_doc_comments_run_as_in_rhai() {
    let mut examples = Vec::new();
    for file in rhai_source().join("packages").read_dir().unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let comments: Vec<_> = text.lines().filter_map(|line| line.trim().strip_prefix("///")).collect();
        let comments = comments.join("\n");
        examples
            .extend(comments.split("```rhai").skip(1).filter_map(|rest| rest.split("```").next()).map(str::to_owned));
    }
    let all = examples.len();
    examples.retain(|example| is_compared(example));
    println!("{} of {all} examples", examples.len());
    assert!(examples.len() > 150);
    let difference = |example: &String| {
        let code = Code::of(example);
        Some(format!("{}\n{example}", on_rhai(&code).difference(&on_pinwheel(&code))?))
    };
    let differences: Vec<_> = on_deep_stack(|| examples.iter().filter_map(difference).collect());
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// `None` for a type that no script can make.
fn samples(type_name: &str) -> Option<&'static [&'static str]> {
    Some(match type_name.trim_start_matches("&mut ") {
        "i64" => &["0", "2", "-1", "-4", "40", "9223372036854775807", "-9223372036854775807 - 1"],
        "f64" => &["0.0", "0.5", "-2.5", "3.0", "1e30", "0.0 / 0.0"],
        "bool" => &["true", "false"],
        "char" => &["'l'", "'ß'"],
        "string" => &["\"\"", "\"l\"", "\" Héllo, wörld \"", "\"12\""],
        "array" => &["[]", "[3, 1, 2, 2, 0]", "[\"b\", \"l\", \"a\"]"],
        "map" => &["#{}", "#{ l: 1, b: [2.5, (), 'c', \"\\n\"] }"],
        "range" | "std::ops::Range<i64>" => &["0..2", "-2..3", "3..1", "1..9223372036854775807"],
        "range=" => &["0..=2", "-2..=-1", "3..=1", "1..=9223372036854775807"],
        "Fn" => &["|| true", "|a| a == 2", "|a, b| a == b", "Fn(\"is_odd\")"],
        "()" => &["()"],
        "Dynamic" => &["2", "\"l\"", "[1.5]"],
        _ => return None,
    })
}

/// A function's name, and the samples for each parameter.
fn parse(signature: &str) -> Option<(&str, Vec<&'static [&'static str]>)> {
    let (name, rest) = signature.split(" -> ").next()?.split_once('(')?;
    let parameters = rest.strip_suffix(')')?.split(", ").filter(|parameter| !parameter.is_empty());
    Some((
        name,
        parameters.map(|it| samples(it.split_once(": ").map_or("Dynamic", |(_, name)| name))).collect::<Option<_>>()?,
    ))
}

/// A script that gives the result, and the first argument as it is afterwards.
fn call(name: &str, arguments: &[&str]) -> String {
    let lets: String = arguments.iter().zip('a'..).map(|(value, name)| format!("let {name} = {value}; ")).collect();
    let names: Vec<_> = ('a'..).take(arguments.len()).map(String::from).collect();
    let call = match (name.strip_prefix("get$"), arguments.len()) {
        (Some(property), _) => format!("a.{property}"),
        _ if name.starts_with(char::is_alphabetic) => format!("{name}({})", names.join(", ")),
        (_, 1) => format!("{name}a"),
        _ => format!("{{ a {name} b }}"),
    };
    let is_iterator = ["chars", "bits", "range"].contains(&name.trim_start_matches("get$"));
    let items = "let all = []; for item in result { if all.len == 9 { break; } all.push(item); } result = all;";
    let first = if arguments.is_empty() || arguments[0].starts_with(['|', 'F']) { "" } else { "a" };
    format!("{lets}let result = {call}; {} [result, {first}]", if is_iterator { items } else { "" })
}

/// The last bits of maths may differ.
fn rounded(value: &str) -> String {
    let round = |word: &str| {
        word.parse::<f64>().ok().filter(|_| word.contains(['.', 'e'])).map(|float| format!("{float:.12e}"))
    };
    value.split(['[', ',']).map(|word| round(word).unwrap_or_else(|| word.to_owned())).collect::<Vec<_>>().join(",")
}

#[test]
fn every_standard_function_that_works_in_rhai_gives_the_same() {
    let signatures = sides::engine().gen_fn_signatures(true);
    let mut scripts = BTreeSet::new();
    for (name, parameters) in signatures.iter().filter(|it| is_compared(it)).filter_map(|it| parse(it)) {
        let mut lists = vec![Vec::new()];
        for samples in parameters {
            lists = lists
                .iter()
                .flat_map(|list| samples.iter().map(move |&sample| [list, &[sample][..]].concat()))
                .collect();
        }
        scripts.extend(lists.iter().map(|arguments| call(name, arguments)));
    }
    let mut compared = 0;
    let difference = |script: &String| {
        let code = Code::of(script);
        let End::Value(theirs) = on_rhai(&code).end else { return None };
        compared += 1;
        let ours = on_pinwheel(&code).end;
        let is_same = match &ours {
            End::Value(ours) => rounded(ours) == rounded(&theirs),
            // Rhai ignores the errors of this one's callback.
            _ => script.contains("dedup(a, b)"),
        };
        (!is_same).then(|| format!("{script} is {theirs} in Rhai, and {ours:?} here"))
    };
    let differences: Vec<_> = on_deep_stack(|| scripts.iter().filter_map(difference).collect());
    println!("{compared} calls");
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(compared > 3000);
}
