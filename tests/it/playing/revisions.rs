//! A save of one value revises the world in place. The oracle is a player that is made to load everything again.

use pinwheel::internals::format::syntax::{Lexer, TokenKind};

use super::Studio;
use crate::support::fuzz_seeds;

const SCENE: &str = r##"Scene(
    CAMERA
    exposure: 1, fog: (start: 5, end: 90), markers: {"early": 0.1, "late": 0.3},
    materials: {"paint": Pbr(color: "#102030", roughness: 0.5)},
    keys: {"exposure": [(at: 0, value: 2), (at: "late", value: 3)], "materials.paint.roughness": [(at: 0, value: 0.2)]},
    prefabs: {"cart": (args: {"size": 1}, children: [(name: "wheel", shape: Sphere(), scale: Arg("size"), repeat: Ring(count: 3))])},
    nodes: [
        (name: "eye", camera: (fov: 40), position: (1, 2, 9), look_at: (0, 1, 0), keys: {"position.x": [(at: 0, value: 1), (at: 1, value: 4)]}),
        (name: "group", position: (1, 0, 0), material: Phong(color: "#405060", shininess: 20), children: [ // 7 things
            (shape: Box(size: (1, 2, 3)), rotation: (0, 10, 0), trail: (seconds: 1)),
            (shape: Box(), keys: {"material.shininess": [(at: 0, value: 5), (at: "early", value: 9)]}),
            (name: "row", shape: Cone(radius: 0.5), repeat: Line(count: 2, step: (1, 0, 0)), children: [
                (name: "tip", position: (0, 1, 0), keys: {"scale": (keys: [(at: 0, value: 1), (at: 1, value: 2)], stagger: 0.1)}),
            ]),
        ], scale: 2, keys: {"material.color": [(at: 0, value: "#112233"), (at: 1, value: "#445566")]}),
        (name: "cart", prefab: "cart", args: {"size": 2}, overrides: {"wheel[1]": (position: (0, 3, 0))}, children: [(scale: 3)]),
        (name: "land", shape: HeightField(height: 2, subdivisions: 4, lifts_children: true), children: [(position: (1, 0, 2))]),
        (name: "painted", shape: Sphere(radius: 1), material: "paint", keys: {"material.metallic": [(at: 0, value: 0.5)]}),
        (name: "toy", model: "toy.obj", position: (0, 0, 4), light: Point(intensity: 2)),
        (name: "spinner", shape: Label(text: "a", size: 0.5), position: (2, 2, 2), script: "spin.rhai"),
    ],
    seed: 1,
)"##;

/// All that is drawn, and where each node and track says that it is written.
fn look(studio: &mut Studio) -> Vec<String> {
    let (frame, world) = (studio.player.frame(), studio.player.world());
    let mut lines =
        vec![format!("{:?} {:?} {:?}", frame.view, frame.settings, frame.lights), format!("{:?}", studio.state())];
    for batch in &frame.batches {
        for slot in batch.slots.iter().map(|&slot| slot as usize) {
            let (variation, mut material) = (frame.variations[slot], serde_json::json!(*batch.material));
            let color = variation.color.unwrap_or(batch.material.color());
            material.as_object_mut().unwrap().values_mut().for_each(|fields| fields["color"] = serde_json::Value::Null);
            let triangles = batch.geometry.triangle_count();
            lines.push(format!(
                "{slot} {:?} {:?} {color:?} {material} {triangles}",
                frame.matrices[slot], variation.size
            ));
        }
    }
    let text = &studio.player.scene().file.source.text;
    for node in world.nodes() {
        let tracks = world.tracks(Some(node));
        for origin in world.blueprint(node).origins().chain(tracks.iter().map(|played| played.track.origin.clone())) {
            assert_eq!(origin.source.text, *text);
            lines.push(format!("{} {:?}", world.path(node), origin.steps));
        }
    }
    lines.extend(studio.player.problems().iter().map(|problem| problem.message.clone()));
    lines.sort();
    lines
}

#[test]
fn saves_of_single_values_give_what_loading_everything_gives() {
    fuzz_seeds(12, |rng| {
        let cameras = ["", "camera: \"eye\",", "camera: (position: (0, 3, 20), fov: 30),", "camera: (fov: 50),"];
        let mut text = SCENE.replace("CAMERA", rng.choice(cameras).unwrap());
        let files = [
            ("scene.ron", &*text),
            ("spin.rhai", "fn tick(t, dt) { node.rotation.y += 1; }"),
            ("toy.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"),
        ];
        let [mut revised, mut loaded] = [(); 2].map(|()| Studio::new(&files));
        let mut revisions = 0;
        for round in 0..30 {
            let is_value = |kind, written: &str| kind == TokenKind::Number || written.starts_with("\"#");
            let values =
                Vec::from_iter(Lexer::new(&text).filter(|token| is_value(token.kind, &text[token.span.clone()])));
            let (span, mut next) = (rng.choice(values).unwrap().span, text.clone());
            match text[span.clone()].parse::<f64>() {
                Ok(old) if old.fract() == 0.0 => next.replace_range(span, &(old + 1.0).to_string()),
                Ok(old) => next.replace_range(span, &(old * 0.75).to_string()),
                Err(_) => next.replace_range(span, &format!("\"#{:06x}\"", rng.u32(..1 << 24))),
            }
            let stamp = revised.player.world().structure_stamp();
            revised.write("scene.ron", &next);
            // A change at both ends leaves nothing to share.
            loaded.write("scene.ron", &format!("/* {round} */ {next} // {round}"));
            let (is_playing, time) = (rng.bool(), revised.player.time() + 0.05);
            for studio in [&mut revised, &mut loaded] {
                if is_playing { studio.player.play_to(time) } else { studio.player.seek(time) }
            }
            let (seen, expected) = (look(&mut revised), look(&mut loaded));
            let difference = seen.iter().zip(&expected).find(|(seen, expected)| seen != expected);
            assert!(seen == expected, "{difference:#?} from\n{text}\nto\n{next}\nplaying: {is_playing}");
            if revised.errors().is_empty() {
                revisions += usize::from(revised.player.world().structure_stamp() == stamp);
                text = next;
            } else {
                revised.write("scene.ron", &text);
                loaded.write("scene.ron", &text);
            }
        }
        assert!(revisions >= 12, "only {revisions} saves kept the world's structure");
    });
}

#[test]
fn a_save_that_names_another_file_or_makes_a_mistake_is_loaded_whole() {
    let scene = "Scene(nodes: [(name: \"a\", script: \"a.rhai\", camera: (near: 1, far: 9)), (name: \"b\")])";
    let mut studio = Studio::new(&[("scene.ron", scene), ("a.rhai", ""), ("b.rhai", "node.position.x = 4;")]);
    studio.save("scene.ron", "a.rhai", "b.rhai");
    assert_eq!(studio.position("a").x, 4.0);
    assert!(studio.player.files().iter().all(|file| !file.ends_with("a.rhai")));
    studio.save("scene.ron", "near: 1", "near: 10");
    studio.assert_error("is not beyond");
    studio.save("scene.ron", "near: 10", "near: 2");
    studio.assert_clean();
    studio.save("scene.ron", "\"b\"", "\"a\"");
    studio.assert_error("two siblings");
}
