//! Writes `docs/scene-reference.md` from the schema.

use indexmap::IndexSet;

use pinwheel::internals::format::schema::{self, Choice, Kind, Record};

const INTRODUCTION: &str = r##"# Scene reference

<!-- Generated from the types in src/format. To update it: PINWHEEL_BLESS=1 cargo test scene_reference -->

A scene file is one `Scene(..)` in [RON](https://github.com/ron-rs/ron). Every field can be left out, and an unknown
or repeated field is an error. Space is right-handed with Y up, angles are in degrees and times in seconds.

```ron
Scene(
    materials: {"brass": Pbr(color: "goldenrod", metallic: 1, roughness: 0.3)},
    prefabs: {
        "bead": (args: {"size": 0.5}, shape: Sphere(radius: Arg("size")), material: "brass"),
    },
    nodes: [
        (name: "large", prefab: "bead"),
        (name: "small", prefab: "bead", args: {"size": 0.1}, position: (1, 0, 0), repeat: Ring(count: 12)),
    ],
)
```

## Writing values

| Value | Written as |
|---|---|
| number | `2`, `-0.5`, `1e3`; finite, and at most 1e15 in size |
| 2 or 3 numbers | `(0, 1.5, 0)`, in round brackets |
| string | `"tower"`, in double quotes; `\n` is a line break |
| file | A string, relative to the file that names it; `/` and `\` both separate folders |
| colour | A CSS string such as `"orange"`, `"#ff8800"` or `"hsl(30 100% 50%)"`, or an sRGB tuple from 0 to 1; alpha below 1 is see-through |
| colour or number | A bare number is a linear amount of white |
| list | `[a, b]`, in square brackets |
| table | `{"name": value}`, in curly brackets; each name once |
| struct | `(field: value)`; its name in front is optional |
| choice | `Z`, or `Sphere(radius: 2)`; one that has fields keeps its brackets: `Sphere()` |
| comment | `// to the end of the line`, or `/* between these */` |

Inside a prefab, `Arg("name")` can stand for any value. The prefab's `args` gives each name its default, and a node
that uses the prefab passes other values in its own `args`. A prefab can pass an argument on to one inside it.
"##;

/// The page: each type once, in the order in which a scene comes to use them.
pub fn reference() -> String {
    let mut page = Page { text: INTRODUCTION.to_owned(), types: IndexSet::from(["Scene", "Node"].map(String::from)) };
    let mut written = 0;
    while let Some(name) = page.types.get_index(written).cloned() {
        if let Some(record) = schema::record(&name) {
            page.text += &format!("\n## {name}\n\n{}\n", record.doc);
            page.fields(record);
        } else if let Some(choice) = schema::choice(&name) {
            page.choice(choice);
        }
        written += 1;
    }
    page.text
}

struct Page {
    text: String,
    /// The types that the page has linked to so far, each of which needs a section.
    types: IndexSet<String>,
}

impl Page {
    fn fields(&mut self, record: &Record) {
        self.text += "\n| Field | Value | Default | Meaning |\n|---|---|---|---|\n";
        for field in &record.fields {
            let default = field.default_ron().map(|default| format!("`{default}`")).unwrap_or_default();
            let cells = [format!("`{}`", field.name), self.describe(&field.kind), default, field.doc.clone()];
            self.text += &format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
        }
    }

    fn choice(&mut self, choice: &Choice) {
        self.text += &format!("\n## {}\n\n{}\n\n| Choice | Meaning |\n|---|---|\n", choice.name, choice.doc);
        for variant in &choice.variants {
            self.text += &format!("| `{}` | {} |\n", variant.spelling(), variant.doc);
        }
        for variant in &choice.variants {
            if let Some(record) = variant.record() {
                self.text += &format!("\n### {}: {}\n", choice.name, variant.name);
                self.fields(record);
            }
        }
    }

    fn describe(&mut self, kind: &Kind) -> String {
        match kind {
            Kind::Record(name) | Kind::Choice(name) => {
                self.types.insert(name.clone());
                format!("[{name}](#{})", name.to_lowercase())
            }
            Kind::Prefab => "[Node](#node)".to_owned(),
            Kind::Track => format!("list of keys or {}", self.describe(&Kind::Record("Track".into()))),
            Kind::Tint => "colour or number".to_owned(),
            Kind::List(item) => format!("list of {}", self.describe(item)),
            Kind::Table(entry) => format!("table of {}", self.describe(entry)),
            Kind::Named(inner) => format!("string or {}", self.describe(inner)),
            _ => kind.to_string().trim_start_matches("a ").to_owned(),
        }
    }
}
