//! SVG files, flat and extruded, held to the areas and colours that the standard gives them.

use std::f64::consts::PI;
use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles, Vec4, dvec3, vec2};
use pinwheel::internals::format::Color;
use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::source::Sources;

use super::booleans::{assert_close, is_sealed, triangles, volume};
use crate::playing::Studio;
use crate::support::{Project, color_at, fuzz_seeds, is_near};

const FLAT: &str = r#"Scene(nodes: [(shape: Svg(file: "a.svg"))])"#;
/// Dots in two corners, so that the drawing is the whole page.
const CORNERS: &str = r#"<path d="M0 0h.01v.01zM100 100h-.01v-.01z"/>"#;
const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn svg(body: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{body}</svg>"#)
}

fn open(scene: &str, file: impl Into<Vec<u8>>) -> Player {
    let mut sources = Sources::default();
    sources.overlay("scene.ron", scene);
    sources.overlay("a.svg", file);
    Player::open(sources, Path::new("scene.ron"), &Options::default())
}

fn problems(player: &Player) -> String {
    player.problems().iter().map(ToString::to_string).collect()
}

/// A flat drawing of a whole page 100 wide.
#[track_caller]
fn page(body: &str) -> Player {
    let player = open(FLAT, svg(&format!("{CORNERS}{body}")));
    assert_eq!(problems(&player), "");
    player
}

/// In the units of a page 100 wide.
fn area(player: &mut Player) -> f64 {
    triangles(&player.frame()).iter().map(|([a, b, c], _)| (b - a).cross(c - a).z * 5000.0).sum()
}

/// The colour at a point of such a page. Only one triangle may lie there.
#[track_caller]
fn color(player: &mut Player, x: f32, y: f32) -> Option<[u8; 4]> {
    let (frame, point) = (player.frame(), vec2(x - 50.0013, 50.0029 - y) / 100.0);
    let mesh = frame.batches[0].geometry.mesh(0);
    let found = mesh.triangles().iter().filter_map(|&triangle| {
        let [a, b, c] = mesh.corners(triangle).map(|corner| (corner.xy() - point).as_dvec2());
        let weights = dvec3(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let colors = triangle.map(|corner| mesh.colors[corner as usize]);
        let shares = (weights / weights.element_sum()).as_vec3();
        let mixed: Vec4 = colors[0] * shares.x + colors[1] * shares.y + colors[2] * shares.z;
        (weights.min_element() > 0.0).then(|| Color::from_linear(mixed).0.map(|it| (it * 255.0).round() as u8))
    });
    let found = Vec::from_iter(found);
    assert!(found.len() <= 1, "triangles overlap at ({x}, {y})");
    found.first().copied()
}

#[track_caller]
fn assert_color(player: &mut Player, [x, y]: [f32; 2], expected: [u8; 4]) {
    let found = color(player, x, y).unwrap();
    assert!(found.iter().zip(expected).all(|(own, wanted)| own.abs_diff(wanted) <= 3), "{found:?} at ({x}, {y})");
}

fn size(player: &Player) -> Vec3 {
    let bounds = player.world().bounds(None).measured;
    assert!(bounds.center().length() < 1e-5, "{bounds:?}");
    2.0 * bounds.half_size()
}

#[test]
fn a_drawing_is_centred_and_one_long_and_not_mirrored() {
    // An L, on a page that it does not fill. Its upright is on the left and its foot below.
    let letter = svg(r#"<path d="M10 20h10v30h10v10H10z"/>"#);
    let mut flat = open(FLAT, letter.as_str());
    assert!(size(&flat).abs_diff_eq(Vec3::new(0.5, 1.0, 0.0), 1e-5));
    assert_close(area(&mut flat), 3125.0, 1e-5);
    let is_hit = |player: &Player, start, way| player.world().pick(start, way).is_some();
    assert!(is_hit(&flat, dvec3(0.2, -0.4, 1.0), Vec3::NEG_Z) && !is_hit(&flat, dvec3(0.2, 0.4, 1.0), Vec3::NEG_Z));
    assert!(is_hit(&flat, dvec3(-0.2, 0.4, 1.0), Vec3::NEG_Z));

    let mut solid = open(r#"Scene(nodes: [(shape: Extrusion(file: "a.svg", height: 0.2))])"#, letter);
    assert!(size(&solid).abs_diff_eq(Vec3::new(0.5, 0.2, 1.0), 1e-5) && is_sealed(&mut solid));
    assert_close(volume(&mut solid), 0.3125 * 0.2, 1e-5);
    assert!(is_hit(&solid, dvec3(0.2, 1.0, 0.4), Vec3::NEG_Y) && !is_hit(&solid, dvec3(0.2, 1.0, -0.4), Vec3::NEG_Y));
}

#[test]
fn fills_and_strokes_cover_their_areas() {
    let line = r#"<path d="M20 50H80" stroke="red" stroke-width="10""#;
    let corner = r#"<path d="M20 20H80V80" fill="none" stroke="red" stroke-width="10""#;
    for (body, expected) in [
        (r#"<circle cx="50" cy="50" r="40"/>"#.to_owned(), 1600.0 * PI),
        (r#"<path d="M10 10H90V90H10zM30 30H70V70H30z"/>"#.to_owned(), 6400.0),
        (r#"<path d="M10 10H90V90H10zM30 30V70H70V30z"/>"#.to_owned(), 4800.0),
        (r#"<path d="M10 10H90V90H10zM30 30H70V70H30z" fill-rule="evenodd"/>"#.to_owned(), 4800.0),
        (r#"<path d="M10 10L90 90V10L10 90z"/>"#.to_owned(), 3200.0),
        (r#"<rect x="50" y="-50" width="500" height="100"/>"#.to_owned(), 2500.0),
        (r#"<rect width="20" height="10" transform="translate(50 50) rotate(30) scale(-2 1)"/>"#.to_owned(), 400.0),
        (r#"<circle cx="50" cy="50" r="30" fill="none" stroke="red" stroke-width="4"/>"#.to_owned(), 240.0 * PI),
        (format!("{line}/>"), 600.0),
        (format!(r#"{line} stroke-linecap="square"/>"#), 700.0),
        (format!(r#"{line} stroke-linecap="round"/>"#), 600.0 + 25.0 * PI),
        (format!(r#"{line} stroke-dasharray="10 15"/>"#), 300.0),
        (format!(r#"{line} transform="scale(1 0.5)"/>"#), 300.0),
        (format!("{corner}/>"), 1200.0),
        (format!(r#"{corner} stroke-linejoin="bevel"/>"#), 1187.5),
        (format!(r#"{corner} stroke-linejoin="round"/>"#), 1175.0 + 6.25 * PI),
        (r##"<defs><rect id="a" width="10" height="10"/></defs><use href="#a" x="20"/><use href="#a" x="25"/>"##.into(), 150.0),
        (r#"<style>.gone { display: none } g > rect { fill: none }</style><rect x="5" width="9" height="9"/>
            <circle class="gone" r="70"/><g><rect width="80" height="80"/></g>"#.to_owned(), 81.0),
        (r#"<clipPath id="c"><circle cx="50" cy="50" r="20"/></clipPath><rect width="50" height="99" clip-path="url(#c)"/>"#.into(), 200.0 * PI),
    ] {
        assert_close(area(&mut page(&body)), expected, 3e-3);
    }
}

#[test]
fn later_paint_covers_earlier_and_opacity_blends_as_in_a_browser() {
    let pair = r#"<rect x="10" y="10" width="50" height="50" fill="red"/><rect x="40" y="40" width="50" height="50" fill="blue""#;
    let mut opaque = page(&format!("{pair}/>"));
    assert_eq!([20.0, 50.0, 95.0].map(|at| color(&mut opaque, at, at)), [Some(RED), Some(BLUE), None]);
    assert_close(area(&mut opaque), 4600.0, 1e-5);

    let mut clear = page(&format!(r#"{pair} fill-opacity="0.5"/>"#));
    assert_color(&mut clear, [50.0, 50.0], [128, 0, 128, 255]);
    assert_color(&mut clear, [80.0, 80.0], [0, 0, 255, 128]);
    assert_color(&mut page(&format!(r#"<g opacity="0.5">{pair}/></g>"#)), [50.0, 50.0], [0, 0, 255, 128]);

    let edged = r#"<rect x="20" y="20" width="60" height="60" fill="red" stroke="blue" stroke-width="10""#;
    assert_color(&mut page(&format!("{edged}/>")), [22.0, 50.0], BLUE);
    assert_color(&mut page(&format!(r#"{edged} paint-order="stroke"/>"#)), [22.0, 50.0], RED);
}

#[test]
fn heaps_of_discs_have_the_colours_that_painting_them_in_order_gives() {
    fuzz_seeds(8, |random| {
        let disc = |_| {
            let (center, radius) = (vec2(random.f32(), random.f32()) * 60.0 + 20.0, 3.0 + 16.0 * random.f32());
            (center, radius, [(); 3].map(|()| 255 * random.u8(..2)), random.choice([1.0, 1.0, 0.5]).unwrap())
        };
        let discs: Vec<(Vec2, f32, [u8; 3], f32)> = (0..25).map(disc).collect();
        let body = discs.iter().map(|(Vec2 { x, y }, radius, [red, green, blue], opacity)| {
            format!(r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="rgb({red},{green},{blue})" opacity="{opacity}"/>"#)
        });
        let mut player = page(&format!(r#"<rect width="100" height="100" fill="white"/>{}"#, String::from_iter(body)));
        assert_close(area(&mut player), 10_000.0, 1e-5);
        for point in (0..60).map(|_| vec2(random.f32(), random.f32()) * 98.0 + 1.0) {
            if discs.iter().all(|disc| (disc.0.distance(point) - disc.1).abs() > 0.1) {
                let over = discs.iter().filter(|disc| disc.0.distance(point) < disc.1);
                let seen = over.fold(Vec3::splat(255.0), |below, it| below.lerp(it.2.map(f32::from).into(), it.3));
                assert_color(&mut player, point.into(), seen.extend(255.0).to_array().map(|it| it.round() as u8));
            }
        }
    });
}

#[test]
fn gradients_have_their_colours() {
    let stops = r#"<stop stop-color="red"/><stop offset="1" stop-color="blue"/>"#;
    let fill = r#"<rect width="100" height="100" fill="url(#g)"/>"#;
    let mut linear = page(&format!(r#"<linearGradient id="g">{stops}</linearGradient>{fill}"#));
    let mut radial = page(&format!(r#"<radialGradient id="g">{stops}</radialGradient>{fill}"#));
    let between = |share: f64| [255.0 * (1.0 - share), 0.0, 255.0 * share, 255.0].map(|it| it.round() as u8);
    for [x, y] in [[20.0, 33.0], [41.0, 60.0], [75.0, 75.0], [85.0, 3.0]] {
        assert_color(&mut linear, [x, y], between(f64::from(x) / 100.0));
        assert_color(
            &mut radial,
            [x, y],
            between((vec2(x, y).as_dvec2().distance(DVec2::splat(50.0)) / 50.0).min(1.0)),
        );
    }
    assert_close(area(&mut radial), 10_000.0, 1e-5);
}

#[test]
fn files_from_editors_give_the_same_drawing() {
    let inkscape = r##"<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<!-- Café -->
<svg width="210mm" height="297mm" viewBox="0 0 210 297" xmlns="http://www.w3.org/2000/svg"
  xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" xmlns:sodipodi="http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd">
  <sodipodi:namedview pagecolor="#ffffff"/><defs><filter id="unused"><feGaussianBlur stdDeviation="2"/></filter></defs>
  <g inkscape:groupmode="layer" style="display:none"><text>Notes</text></g>
  <g inkscape:label="Calque é" transform="translate(5,-80)"><rect style="fill:#ff0000;stroke:none" x="30" y="120" width="4" height="2"/></g>
  <circle cx="-90" r="20"/>
</svg>"##;
    let figma = r##"<svg width="80" height="40" viewBox="0 0 80 40" fill="none" xmlns="http://www.w3.org/2000/svg">
<g clip-path="url(#clip0_1_2)"><path d="M-9 0H99V40H-9V0Z" fill="#FF0000"/></g>
<defs><clipPath id="clip0_1_2"><rect width="80" height="40" fill="white"/></clipPath></defs></svg>"##;
    let illustrator = r##"<?xml version="1.0" encoding="iso-8859-1"?>
<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "http://www.w3.org/Graphics/SVG/1.1/DTD/svg11.dtd" [
  <!ENTITY ns_svg "http://www.w3.org/2000/svg"> <!ENTITY ns_ai "http://ns.adobe.com/AdobeIllustrator/10.0/"> ]>
<svg xmlns="&ns_svg;" xmlns:i="&ns_ai;" width="2in" height="72pt" xml:space="preserve">
<style type="text/css">.st0{fill:#FF0000;}</style>
<switch><foreignObject requiredExtensions="&ns_ai;" width="1" height="1"><i:pgfRef/></foreignObject>
<g i:extraneous="self" id="Ebène"><rect class="st0" width="2.54cm" height="0.5in"/></g></switch></svg>"##;
    for text in [inkscape, figma, illustrator] {
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let forms: [Vec<u8>; 5] = [
            text.into(),
            text.chars().map(|character| character as u8).collect(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into(),
        ];
        for bytes in forms {
            let mut player = open(FLAT, bytes);
            assert_eq!(problems(&player), "");
            assert!(size(&player).abs_diff_eq(Vec3::new(1.0, 0.5, 0.0), 1e-4), "{}", size(&player));
            assert_eq!(color(&mut player, 50.0, 50.0), Some(RED));
        }
    }
}

#[test]
fn strokes_are_drawn_on_one_after_another() {
    let strokes = svg(&format!(
        r#"{CORNERS}<g stroke="red" stroke-width="2" fill="none"><path d="M10 10H90M10 20H30"/>
        <rect x="30" y="50" width="25" height="25" stroke-dasharray="5"/></g>"#
    ));
    let scene = r#"Scene(nodes: [
        (shape: Svg(file: "a.svg"), keys: {"shape.drawn": [(at: 0, value: 0), (at: 2, value: 1, ease: "linear")]}),
    ])"#;
    let mut studio = Studio::new(&[("scene.ron", scene), ("a.svg", &strokes)]);
    for (time, expected) in [(0.4, 80.0), (0.9, 180.0), (1.2, 220.0), (0.4, 80.0)] {
        studio.player.seek(time);
        assert_close(area(&mut studio.player), expected, 1e-3);
    }
    assert_eq!([[45.0, 10.0], [55.0, 10.0]].map(|[x, y]| color(&mut studio.player, x, y)), [Some(RED), None]);
    studio.save("a.svg", "red", "blue");
    assert_eq!(color(&mut studio.player, 45.0, 10.0), Some(BLUE));
    studio.player.seek(0.0);
    assert!(area(&mut studio.player) < 0.01);
}

#[test]
fn an_extrusion_is_closed_with_any_bevel_and_can_cut() {
    let badge =
        svg(r#"<circle cx="50" cy="50" r="50" fill="red"/><path d="M30 30H99V70H30zM40 40V60H60V40z" fill="blue"/>"#);
    let washer = svg(r#"<circle cx="50" cy="50" r="40" fill="none" stroke="red" stroke-width="20"/>"#);
    let solid = |fields: &str, file: &str| {
        let mut player =
            open(&format!(r#"Scene(nodes: [(shape: Extrusion(file: "a.svg", height: 0.2, {fields}))])"#), file);
        assert!(is_sealed(&mut player), "{fields}");
        volume(&mut player)
    };
    assert_close(solid("", &washer), 0.2 * PI * 0.16, 2e-3);
    // Each of the four edges loses a square less a quarter of a circle.
    assert_close(
        solid("bevel: 0.05", &washer),
        0.2 * PI * 0.16 - 4.0 * 0.0025 * (1.0 - PI / 4.0) * 2.0 * PI * 0.4,
        5e-3,
    );
    let whole = solid("colored: false", &badge);
    assert_close(solid("", &badge), whole, 1e-5);
    assert!(solid("bevel: 0.02", &badge) < solid("bevel: 0.02, colored: false", &badge));

    let cutter = r#"(shape: Extrusion(file: "a.svg", height: 0.2), position: (0, 0.9, 0), combine: Subtract)"#;
    let mut engraved = open(&format!("Scene(nodes: [(shape: Box(size: (2, 2, 2)), children: [{cutter}])])"), badge);
    assert_eq!(problems(&engraved), "");
    assert_close(8.0 - volume(&mut engraved), whole, 1e-4);
    let walls = triangles(&engraved.frame()).into_iter().map(|([a, b, c], _)| (a, (b - a).cross(c - a) / 2.0));
    let inner = walls.filter(|(at, _)| at.xz().length() < 0.45).map(|(_, area): (DVec3, DVec3)| area.xz().length());
    assert!(inner.sum::<f64>() < 1e-5, "there are walls between the colours");
}

#[test]
fn what_cannot_be_drawn_is_named_with_its_line_and_no_other_file_is_read() {
    let square = r#"<rect width="9" height="9""#;
    for (body, word) in [
        ("<text>Hi</text>".to_owned(), "text"),
        (r#"<image href="b.svg" width="900" height="900"/>"#.to_owned(), "images"),
        (r#"<use href="b.svg#a"/>"#.to_owned(), "another file"),
        (
            format!(r#"<filter id="a"><feGaussianBlur stdDeviation="1"/></filter>{square} filter="url(#a)"/>"#),
            "filters",
        ),
        (format!(r#"<mask id="a">{square} fill="white"/></mask>{square} mask="url(#a)"/>"#), "masks"),
        (format!(r#"<pattern id="a" width="1" height="1">{square}/></pattern>{square} fill="url(#a)"/>"#), "patterns"),
        (format!(r#"{square} style="mix-blend-mode:multiply"/>"#), "blend modes"),
    ] {
        let project = Project::new(&[
            ("scene.ron", FLAT),
            ("a.svg", &svg(&format!("\n{CORNERS}\n{body}"))),
            ("b.svg", &svg(r#"<rect id="a" width="100" height="100"/>"#)),
        ]);
        let mut player = Player::open(Sources::default(), &project.path("scene.ron"), &Options::default());
        let said = problems(&player);
        assert!(said.contains(word) && said.contains("a.svg:3") && player.problems().len() == 1, "{said}");
        assert!(!player.problems()[0].is_error() && area(&mut player) < 82.0);
        assert!(player.files().iter().any(|file| file.ends_with("a.svg")));
        assert!(!player.files().iter().any(|file| file.ends_with("b.svg")));
    }
}

#[test]
fn bad_files_and_those_past_a_limit_are_refused() {
    let doubling = (1..40).map(|n| format!(r##"<g id="n{n}"><use href="#n{0}"/><use href="#n{0}"/></g>"##, n - 1));
    let doubling = svg(&format!(r#"<rect id="n0" width="1" height="1"/>{}"#, String::from_iter(doubling)));
    let entity = format!(r#"<!DOCTYPE svg [<!ENTITY a "{}">]>{}"#, "x".repeat(50_000), svg(&"&a;".repeat(50_000)));
    let mut random = fastrand::Rng::with_seed(1);
    let scribble =
        String::from_iter((0..20_000).map(|_| format!("{} {} ", 100.0 * random.f32(), 100.0 * random.f32())));
    for (file, expected) in [
        (svg("\n\n<g></svg>"), "a.svg:3"),
        (String::new(), "no elements"),
        ("<html></html>".to_owned(), "not an SVG"),
        (r#"<svg width="0" height="0"/>"#.to_owned(), "no size"),
        (format!(r#"<!DOCTYPE svg [<!ENTITY a SYSTEM "scene.ron">]>{}"#, svg("&a;")), "not defined in this file"),
        (svg(&["<g>", "</g>"].map(|tag| tag.repeat(50_000)).concat()), "64 levels"),
        (doubling, "100000 elements"),
        (entity, "entities"),
        (svg(r#"<path d="M0 0A3e38 3e38 0 1 0 9 40"/>"#), "1e9 units"),
        (svg(r#"<circle r="1e12"/>"#), "1e9 units"),
        (svg(&format!(r#"<polygon points="{scribble}"/>"#)), "too many corners"),
        (svg(r#"<path d="M0 0L99 99" stroke="red" stroke-dasharray="0.00001"/>"#), "too many corners"),
    ] {
        let player = open(FLAT, file);
        assert!(problems(&player).contains(expected) && player.problems()[0].is_error(), "{}", problems(&player));
    }
    let missing = Studio::with_problems(&[("scene.ron", FLAT)]);
    missing.assert_error("scene.ron:1:");
}

#[test]
fn a_save_shows_and_a_bad_one_changes_nothing() {
    let drawing = svg(&format!(r#"{CORNERS}<rect width="50" height="50"/>"#));
    let mut studio = Studio::new(&[("scene.ron", FLAT), ("a.svg", &drawing)]);
    studio.save("a.svg", r#"width="50""#, r#"width="20""#);
    assert_close(area(&mut studio.player), 1000.0, 1e-4);
    let built = studio.player.frame().batches[0].geometry.id;
    studio.save("scene.ron", "nodes", r#"background: "red", prefabs: {"a": ()}, nodes"#);
    studio.save("a.svg", "</svg>", "</sv");
    studio.assert_error("a.svg:1");
    assert_eq!(studio.player.frame().batches[0].geometry.id, built);
    assert!(studio.player.files().contains(&PathBuf::from("a.svg")));
}

#[test]
fn a_script_switches_among_the_files_that_the_scene_names() {
    let scene =
        r#"Scene(prefabs: {"b": (shape: Svg(file: "b.svg"))}, nodes: [(shape: Svg(file: "a.svg"), script: "a.rhai")])"#;
    let script =
        r#"fn tick(t, dt) { node.shape.file = if t < 1 { "a.svg" } else if t < 2 { "b.svg" } else { "c.svg" }; }"#;
    let [a, b] = [50, 25].map(|height| svg(&format!(r#"<rect width="100" height="{height}"/>"#)));
    let mut studio = Studio::new(&[("scene.ron", scene), ("a.rhai", script), ("a.svg", &a), ("b.svg", &b)]);
    studio.player.seek(1.5);
    assert_close(area(&mut studio.player), 2500.0, 1e-5);
    studio.player.seek(2.5);
    studio.assert_error("no shape in the scene names the SVG `c.svg`");
}

#[test]
fn a_picture_has_the_colours_typed_from_near_and_far_and_from_behind() {
    let flag = svg(r##"<rect width="100" height="100" fill="#c84"/><rect width="50" height="50" fill="#248"/>"##);
    for (distance, left) in [(2, 16), (900, 16), (-2, 48)] {
        let camera = format!("camera: (position: (0, 0, {distance}), look_at: (0, 0, 0), orthographic: 1), nodes");
        let picture = Project::new(&[("scene.ron", &FLAT.replace("nodes", &camera)), ("a.svg", &flag)])
            .render(&["--size", "64x64"]);
        for (x, y, expected) in
            [(left, 16, [0x22, 0x44, 0x88]), (64 - left, 16, [0xcc, 0x88, 0x44]), (left, 48, [0xcc, 0x88, 0x44])]
        {
            assert!(is_near(color_at(&picture, x, y), expected, 2), "{:?}", color_at(&picture, x, y));
        }
    }
}
