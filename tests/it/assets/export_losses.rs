//! Whatever a scene or a script sets is either in the exported file or named in its warning.

use std::path::Path;

use image::ImageFormat;
use pinwheel::internals::export::Observer;
use pinwheel::internals::export::gltf::{Timeline, export};
use pinwheel::internals::format::schema::{self, Field, Kind, Record};
use pinwheel::internals::plan::Part;
use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::source::Sources;

use super::samples;
use crate::support::Project;

struct Unobserved;

impl Observer for Unobserved {
    fn frame_done(&self) {}
    fn script_printed(&self, _: &str) {}
}

fn project() -> Project {
    let project = Project::new(&[("a.wgsl", "fn shade(in: Fragment) -> vec4f { return in.color; }")]);
    project.write("a.png", samples::picture(ImageFormat::Png));
    project.write("a.svg", r#"<svg viewBox="0 0 9 9"><path d="M1 1H8V8" fill="red" stroke="blue"/></svg>"#);
    project.write("arm.glb", samples::Gltf::arm().glb());
    project
}

/// The file and the list in the warning, for half a second of a scene with these fields and this `tick`.
fn exported(project: &Project, fields: &str, tick: &str) -> Result<(Vec<u8>, String), String> {
    let mut sources = Sources::default();
    sources.overlay(project.path("scene.ron"), format!("Scene({fields}, scripts: [\"a.rhai\"])"));
    sources.overlay(project.path("a.rhai"), format!("fn tick(t, dt) {{ let a = scene.find(\"a\"); {tick} }}"));
    let mut player = Player::open(sources, &project.path("scene.ron"), &Options::default());
    let output: &Path = &project.path("a.glb");
    let exported = export(&mut player, Timeline::new(0.5, 60.0).unwrap(), output, &Unobserved);
    let warning = exported.map_err(|problems| problems[0].to_string())?.warning;
    Ok((std::fs::read(output).unwrap(), warning.map(|warning| warning.message).unwrap_or_default()))
}

/// A value other than a field's default, as a script writes it. `None` for a field that holds many or names a file.
fn other_value(field: &Field) -> Option<String> {
    let number = |kind: &Kind, default: &serde_json::Value| {
        let Kind::Number(limits) = kind else { return None };
        let default = default.as_f64().unwrap_or(4.0);
        let tries = if limits.whole { [default + 1.0; 3] } else { [default * 0.75, default + 0.25, 0.75] };
        tries.into_iter().find(|&number| number != default && limits.allow(number)).map(|number| number.to_string())
    };
    Some(match &field.kind {
        Kind::Number(_) => number(&field.kind, &field.default)?,
        Kind::Bool => (field.default != true).to_string(),
        Kind::Color | Kind::Tint => "\"tomato\"".to_owned(),
        Kind::Text if field.name == "text" => "\"Other\"".to_owned(),
        Kind::Tuple(items) => {
            let numbers = items.iter().enumerate().map(|(index, kind)| number(kind, &field.default[index]));
            format!("[{}]", numbers.collect::<Option<Vec<_>>>()?.join(", "))
        }
        kind => {
            let mut variants = kind.choice()?.variants.iter();
            format!("{:?}", variants.rfind(|variant| variant.content.is_none() && field.default != *variant.name)?.name)
        }
    })
}

/// Each kind of each part of a node, as a scene file writes it.
fn parts() -> Vec<(&'static str, String, &'static Record)> {
    let mut parts = Vec::new();
    for part in Part::ALL
        .into_iter()
        .filter(|&part| {
            let has_no_fields = matches!(part, Part::Variant | Part::Mirror | Part::Combine | Part::Opacity);
            let is_baked = matches!(part, Part::Animation | Part::Morph | Part::Body | Part::Joint);
            !has_no_fields && !is_baked && part != Part::ModelPoints
        })
        .map(Part::name)
    {
        let kind = &schema::record("Node").unwrap().field(part).unwrap().kind;
        let kind = if let Kind::Named(inner) = kind { inner } else { kind };
        match kind.choice() {
            Some(choice) => parts
                .extend(choice.variants.iter().map(|variant| (part, variant.name.clone(), variant.record().unwrap()))),
            None => parts.push((part, String::new(), kind.record().unwrap())),
        }
    }
    parts
}

#[test]
fn every_field_that_a_script_writes_changes_the_file_or_is_named() {
    let project = project();
    let (mut tried, mut unnoticed) = (0, Vec::new());
    for (part, variant, record) in parts() {
        // These give effect to the fields that depend on them.
        let given = match &*variant {
            "Pbr" => {
                r#"alpha: Cutout, emissive: 0.5, normal_texture: "a.png", occlusion_texture: "a.png",
                clearcoat_normal_texture: "a.png""#
            }
            "Shader" => r#"alpha: Cutout, path: "a.wgsl""#,
            "Text" | "Label" => r#"text: "a\nline that is long enough to wrap, $x$""#,
            "Rectangle" | "Circle" => r#"outline: "red""#,
            "Picture" => r#"outline: "red", file: "a.png""#,
            "Svg" => r#"file: "a.svg""#,
            "Points" => "count: 3",
            "Line" | "Tube" => "points: [(0, 0, 0), (1, 0, 0), (1, 1, 0)]",
            _ if part == "material" => "alpha: Cutout",
            _ => "",
        };
        let shape = if ["material", "light", "section"].contains(&part) { "shape: Box()," } else { "" };
        let scene = format!("nodes: [(name: \"a\", {shape} {part}: {variant}({given}))]");
        let (plain_file, plain_warning) = exported(&project, &scene, "").unwrap();
        for (field, value) in record.fields.iter().filter_map(|field| Some((&field.name, other_value(field)?))) {
            // One places children as the scene loads, and the others need a target and a `file`.
            if field == "lifts_children" || field == "leader_color" || (variant == "Extrusion" && field == "colored") {
                continue;
            }
            let write = format!("a.{part}.{field} = {value};");
            let [always, late] =
                ["0", "0.25"].map(|start| exported(&project, &scene, &format!("if t >= {start} {{ {write} }}")));
            let (Ok(always), Ok(late)) = (always, late) else { continue };
            tried += 1;
            // What is lost whole is lost with all its fields.
            let is_lost_anyway = ["`trail`", "captions"].iter().any(|whole| plain_warning.contains(whole))
                || field == "width" && plain_warning.contains("width");
            let is_named =
                |warning: &str| warning.lines().any(|line| line.contains(field.as_str()) && line.ends_with(": `a`"));
            let is_held = always.0 != plain_file;
            let is_change_held = is_held && late.0 != plain_file && late.0 != always.0;
            if !(is_lost_anyway || (is_held || is_named(&always.1)) && (is_change_held || is_named(&late.1))) {
                unnoticed.push(format!("{variant}.{field}"));
            }
        }
    }
    assert!(tried > 120, "only {tried} fields were tried");
    assert_eq!(unnoticed, [""; 0]);
}

#[test]
fn every_setting_is_named_however_briefly_it_is_set() {
    let project = project();
    for field in &schema::record("Scene").unwrap().fields {
        if <pinwheel::internals::format::Settings as pinwheel::internals::format::Record>::FIELD_NAMES
            .contains(&&*field.name)
        {
            let value = match &*field.name {
                "sky" => "#{ Gradient: #{} }".to_owned(),
                // A script cannot add these two, and what the others do is baked.
                "passes" | "buffers" | "gravity" | "wind" | "physics_steps" => continue,
                _ => other_value(field).unwrap_or("#{}".to_owned()),
            };
            let (_, warning) =
                exported(&project, "nodes: []", &format!("if t == 0.25 {{ scene.{} = {value}; }}", field.name))
                    .unwrap();
            assert!(warning.ends_with(&format!("the scene's `{}`", field.name)), "{warning}");
        }
    }
}

#[test]
fn each_other_difference_is_named_with_its_node() {
    let project = project();
    let cases = [
        ("shape: Box()", "a.color = rgb(t, 0, 0);", "changes of `color`: `top/a`"),
        ("shape: Box()", "a.material.shininess = 1 + t;", "changes of `material.shininess`: `top/a`"),
        ("shape: Box()", "a.shape.size.x = 1 + t;", "changes of `shape` or `text`: `top/a`"),
        ("shape: Text()", "a.text = `${t}`;", "changes of `shape` or `text`: `top/a`"),
        (
            "shape: Box(), material: Shader(path: \"a.wgsl\", uniforms: {\"x\": 1})",
            "a.material.uniforms.x = t;",
            "changes of `material.uniforms`: `top/a`",
        ),
        ("shape: Box(), material: Phong(diffuse: 2)", "", "brighter than white: `top/a`"),
        ("shape: Box(), position: (500000.013, 0, 5000000.2)", "", "`position` this far out: `top/a`"),
        ("shape: Label(), repeat: Line(count: 10)", "", "`top/a[7]` and 2 more"),
        ("light: Point()", "a.color = rgb(t, 0, 0);", "changes of `light.color`: `top/a`"),
        ("light: Point()", "a.visible = t > 0.25;", "lights that come and go: `top/a`"),
        ("light: Point(), children: [(shape: Box(), repeat: Line(count: 9))]", "", "square of distance: `top/a`"),
        ("", "if t > 0.25 { a.light = #{ Point: #{} }; }", "changes of `light`: `top/a`"),
        ("", "if t > 0.25 { a.trail = #{}; }", "`trail`: `top/a`"),
        ("camera: (), visible: false", "a.fov = 30 + t;", "changes of `camera.fov`: `top/a`"),
        (
            "camera: (), children: [(name: \"b\", camera: ())]",
            "if t > 0.25 { scene.camera = \"b\"; }",
            "new parent: `top/a/b`",
        ),
        ("model: \"arm.glb\"", "a.visible = t < 0.25;", "skinned meshes that come and go: `top/a/"),
    ];
    for (fields, tick, loss) in cases {
        let (_, warning) =
            exported(&project, &format!("nodes: [(name: \"top\", children: [(name: \"a\", {fields})])]"), tick)
                .unwrap();
        assert!(warning.contains(loss), "{fields} {tick}\n{warning}");
    }
}

#[test]
fn what_the_file_holds_is_not_warned_of() {
    let project = project();
    let scene = r#"materials: {"gold": Pbr(metallic: 1)}, prefabs: {"p": (shape: Cone())}, nodes: [
        (name: "a", shape: Box(), scale: (1, 3, 1), children: [(name: "b", shape: Sphere(), material: "gold")]),
        (name: "arm", model: "arm.glb"), (light: Directional()), (name: "eye", camera: (), position: (0, 0, 9)),
        (shape: Caption(), trail: (), visible: false)]"#;
    let ticks = [
        r#"scene["b"].rotation.z = 90 * t; scene["eye"].position.x = t;"#,
        r#"a.color = if t > 0.25 { "red" } else { "blue" }; a.visible = t < 0.4;"#,
        r#"if t > 0.25 { a.material = "gold"; scene.materials.gold.roughness = 0.1; }"#,
        r#"a.shape.size = vec3(1); scene.exposure = 1; scene["eye"].fov = 45;"#,
        r#"if t == 0.25 { scene.add("p"); scene["b"].reparent(scene); a.remove(); }"#,
        r#"scene["arm"].animation.blend_clip = "swell"; scene["arm"].animation.blend = t;"#,
    ];
    for tick in ticks {
        assert_eq!(exported(&project, scene, tick).unwrap().1, "", "{tick}");
    }
}
