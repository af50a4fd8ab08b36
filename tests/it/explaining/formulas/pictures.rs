//! Formulas as they are drawn and exported.

use image::RgbaImage;

use crate::support::{Project, Rgb, greatest_difference, is_near};

fn count(picture: &RgbaImage, color: Rgb) -> usize {
    picture.pixels().filter(|pixel| is_near([pixel[0], pixel[1], pixel[2]], color, 2)).count()
}

fn scene(nodes: &str) -> Project {
    Project::with_scene(&format!(
        r#"Scene(background: "black", camera: (position: (0, 0, 5), orthographic: 2), nodes: [{nodes}])"#
    ))
}

const SMALL: [&str; 4] = ["--size", "320x200", "--samples", "1"];
/// Three squares, each of which is 20 pixels wide at an em of 0.4 / 1.1 units.
const SQUARES: &str = r#"text: r"$\rule{.55em}{.55em} \, \textcolor{gold}{\rule{.55em}{.55em}} \,
    \colorbox{navy}{$\color{#0f0} \rule{.55em}{.55em}$}$", math: true, color: "blue""#;

#[test]
fn coloured_parts_keep_their_colours_in_every_kind_of_text() {
    for shape in
        ["Label(size: 0.33,", "Caption(size: 0.165, at: (0.5, 0.5),", "Text(size: 0.33,", "Text(size: 0.33, depth: 0,"]
    {
        let picture = scene(&format!("(shape: {shape} {SQUARES}), material: Unlit())")).render(&SMALL);
        for color in [[0, 0, 255], [255, 215, 0], [0, 255, 0]] {
            assert!((360..=460).contains(&count(&picture, color)), "{shape} {color:?}: {}", count(&picture, color));
        }
        assert!(count(&picture, [0, 0, 128]) > 400, "{shape}");
    }
}

#[test]
fn formulas_look_the_same_when_glyphs_are_shared() {
    let nodes = format!(
        r#"(shape: Label({SQUARES}, background: "gray"), position: (0, 0.5, 0)),
        (shape: Label(text: r"$\sqrt{{x^2}} \over \vec b$", math: true, drawn: 0.9), position: (-1, -0.4, 0)),
        (shape: Label(text: r"$\sqrt{{x^2}} \over \vec b$", math: true), position: (0, -0.4, 0)),
        (shape: Text(text: r"$\color{{red}}\frac ab$", math: true, size: 0.5, bevel: 0.01), position: (1, -0.4, 0)),"#
    );
    let crowd = (0..200).map(|at| format!(r#"(shape: Label(text: "Station number {at}"), position: (9, 0, 0)),"#));
    let (alone, crowded) =
        (scene(&nodes).render(&SMALL), scene(&String::from_iter(crowd.chain([nodes.clone()]))).render(&SMALL));
    let apart =
        alone.pixels().zip(crowded.pixels()).filter(|(one, other)| (0..3).any(|at| one[at].abs_diff(other[at]) > 3));
    assert!(apart.count() < 30);
}

#[test]
fn a_wrapped_caption_is_drawn_on_where_it_will_stand() {
    let caption =
        r#"shape: Caption(text: r"one two $x^2$ three four", math: true, width: 0.3, size: 0.1, at: (0.5, 0.5))"#;
    let keyed = scene(&format!(r#"({caption}, keys: {{"shape.drawn": [(at: 0, value: 0), (at: 1, value: 1)]}})"#));
    let [none, half, all] = ["0", "0.5", "1"].map(|time| keyed.render(&[&SMALL[..], &["--time", time]].concat()));
    assert_eq!(count(&none, [0; 3]), 320 * 200);
    assert_eq!(greatest_difference(&all, &scene(&format!("({caption})")).render(&SMALL)), 0);
    assert!(half.pixels().zip(all.pixels()).all(|(part, whole)| part[0] <= whole[0].saturating_add(2)));
    assert!((0.3..0.7).contains(&(count(&half, [255; 3]) as f32 / count(&all, [255; 3]) as f32)));
}

#[test]
fn a_gltf_file_has_a_formulas_colours() {
    let project = scene(&format!("(shape: Text(size: 0.33, {SQUARES}), material: Unlit())"));
    let before = project.render(&SMALL);
    project.run(&["export", "scene.ron", "-o", "text.glb"]).succeeded();
    project.write("scene.ron", scene(r#"(model: "text.glb")"#).read("scene.ron"));
    assert!(greatest_difference(&before, &project.render(&SMALL)) <= 2);
}
