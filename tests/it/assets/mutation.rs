//! Seeded damage to good files: each loads or is refused, and what loads is safe to play.
//!
//! `PINWHEEL_FUZZ_SECONDS=600 cargo test assets::mutation` keeps each test going for that long.

use std::path::Path;

use fastrand::Rng;
use pinwheel::internals::asset::{Blocks, Pixels};
use pinwheel::internals::player::{Options, Player};
use serde_json::{Value, json};

use super::samples::*;
use super::{Files, compressed, drawn_corners, extensions, images, sources_of, tables};
use crate::support::fuzz_seeds;

/// Pieces to insert, with `|` between them.
const SCRAPS: &str = "0|-1|9|4294967295|99999999999999999999|1e38|1e999|nan|-|.|,|;|/|\"|\\|\n|\r| |\t|[|]|{|(|é|\0|\
    \nf 1 2 3 4 2 1\n|\nl 1 2\n|\np 1\n|\nvn 0 0 0\n|\nmap_Kd -s |\nelement edge 1\n|\nproperty list int float texcoord\n";

fn mutated(original: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=bytes.len());
        let end = bytes.len().min(start + rng.usize(..5));
        let extreme = rng.choice([0, 1, u32::MAX, 1 << 31, f32::INFINITY.to_bits(), f32::MAX.to_bits()]).unwrap();
        match rng.u8(..20) {
            0 => bytes.truncate(start),
            1..3 => drop(bytes.drain(start..end)),
            3..8 => bytes[start..end].fill_with(|| rng.u8(..)),
            8..12 => bytes[start..end].copy_from_slice(&extreme.to_le_bytes()[..end - start]),
            _ => drop(bytes.splice(start..end, rng.choice(Vec::from_iter(SCRAPS.split('|'))).unwrap().bytes())),
        }
    }
    bytes
}

/// Changes one value somewhere in a tree, which damage to its text would seldom leave readable.
fn mutate_tree(value: &mut Value, rng: &mut Rng) {
    let children: Vec<_> = match value {
        Value::Array(items) if rng.u8(..12) > 0 => items.iter_mut().collect(),
        Value::Object(fields) if rng.u8(..12) > 0 => fields.values_mut().collect(),
        Value::Object(fields) if !fields.is_empty() => {
            let name = rng.choice(Vec::from_iter(fields.keys().cloned())).unwrap();
            return drop(fields.remove(&name));
        }
        Value::Array(items) => {
            items.extend(rng.choice(items.clone()));
            return items.truncate(rng.usize(..=2 * items.len()));
        }
        Value::String(_) => {
            let words = ["", "VEC2", "VEC4", "SCALAR", "MAT3", "STEP", "CUBICSPLINE", "weights", "scale", "point"];
            return *value = json!(rng.choice(words));
        }
        _ => {
            let numbers = [json!(rng.u8(..12)), json!(rng.u32(5120..5127)), json!(u32::MAX), json!(-1e30), json!(1e39)];
            return *value = numbers[rng.usize(..10).saturating_sub(5)].clone();
        }
    };
    rng.choice(children).into_iter().for_each(|child| mutate_tree(child, rng));
}

fn assert_safe_to_play(files: Files) {
    let mut player = Player::open(sources_of(files), Path::new(files[0].0), &Options::default());
    player.seek(0.305);
    player.problems().iter().for_each(|problem| assert!(problem.file().is_some(), "{problem}"));
    drawn_corners(&mut player);
    for batch in player.frame().batches {
        let mesh = batch.geometry.mesh(0);
        let count = mesh.positions.len();
        assert!(mesh.indices.len().is_multiple_of(3) && mesh.indices.iter().all(|&index| (index as usize) < count));
        assert!(mesh.normals.len() == count && mesh.normals.iter().all(|normal| normal.is_finite()));
        assert!([mesh.uvs.len(), mesh.second_uvs.len(), mesh.colors.len()].iter().all(|own| [0, count].contains(own)));
    }
}

#[test]
fn meshes() {
    let files = [
        ("a.obj", OBJ.into()),
        ("a.stl", text_stl().into()),
        ("a.stl", binary_stl()),
        ("a.ply", text_ply().into()),
        ("a.ply", binary_ply("big", f32::to_be_bytes)),
        ("a.json", json_mesh().into()),
        ("a.glb", Gltf::arm().glb()),
    ];
    fuzz_seeds(400, |rng| {
        let (name, file) = rng.choice(&files).unwrap();
        assert_safe_to_play(&[(name, &mutated(file, rng)), ("paint.mtl", &mutated(MTL.as_bytes(), rng))]);
    });
}

#[test]
fn drawings() {
    const SVG: &str = r##"<!DOCTYPE svg [<!ENTITY c "#f80">]><svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 60">
<style>.a { fill: &c;; stroke: blue }</style><radialGradient id="g" fx="0.3"><stop/><stop offset="1" stop-color="#111"/></radialGradient>
<clipPath id="c"><circle cx="40" cy="30" r="28"/></clipPath><marker id="m" overflow="visible"><path d="M0 0l2 1v-2z"/></marker>
<g id="p" opacity="0.7" clip-path="url(#c)"><path class="a" d="M5 5C90 9 0 70 60 50A20 9 30 1 0 9 40z" stroke-width="3"/></g>
<use href="#p" transform="matrix(0.5 0.1 0 -0.5 40 50)"/><rect x="3" y="4" width="20" height="9" rx="2" fill="url(#g)"/>
<polyline points="9 50 30 20 70 55" fill="none" stroke="red" stroke-dasharray="7 2" stroke-linecap="round" marker-end="url(#m)"/></svg>"##;
    let shapes = [r#"Svg(file: "a.svg", drawn: 0.6)"#, r#"Extrusion(file: "a.svg", bevel: 0.01)"#];
    fuzz_seeds(200, |rng| {
        // Most damage leaves no XML to draw, so half of the rounds only change numbers.
        let mut file = if rng.bool() { mutated(SVG.as_bytes(), rng) } else { SVG.into() };
        for _ in 0..3 {
            let digits = Vec::from_iter((90..file.len()).filter(|&at| file[at].is_ascii_digit()));
            let number = rng.choice(["0", "7", "-40", "0.00001", "99999", "1e12", "3e38", "1e-38"]).unwrap();
            rng.choice(digits).into_iter().for_each(|at| drop(file.splice(at..=at, number.bytes())));
        }
        let scene = format!("Scene(nodes: [(shape: {})])", rng.choice(shapes).unwrap());
        assert_safe_to_play(&[("scene.ron", scene.as_bytes()), ("a.svg", &file)]);
    });
}

#[test]
fn gltf() {
    let originals = [Gltf::arm(), Gltf::furnished(), extensions::instanced(), extensions::changing()];
    fuzz_seeds(800, |rng| {
        let mut gltf = rng.choice(&originals).unwrap().clone();
        gltf.primitive()["mode"] = rng.choice([0, 1, 2, 3, 4, 4, 4, 4, 4, 4, 5, 6]).into();
        (0..rng.usize(1..3)).for_each(|_| mutate_tree(&mut gltf.json, rng));
        if rng.u8(..4) == 0 {
            gltf.buffer = mutated(&gltf.buffer, rng);
        }
        assert_safe_to_play(&[("a.glb", &gltf.glb())]);
    });
}

#[test]
fn compressed_meshes() {
    let originals = compressed::MODELS.map(compressed::opened);
    fuzz_seeds(1000, |rng| {
        let mut gltf = rng.choice(&originals).unwrap().clone();
        if rng.u8(..4) == 0 {
            mutate_tree(&mut gltf.json, rng);
        }
        // The length stays, so that the damage reaches the decoders.
        let length = gltf.buffer.len();
        gltf.buffer = mutated(&gltf.buffer, rng);
        gltf.buffer.resize(length, 0);
        assert_safe_to_play(&[("a.glb", &gltf.glb())]);
    });
}

#[test]
fn compressed_pictures() {
    fuzz_seeds(2000, |rng| {
        let Ok(image) = images::load(&mutated(rng.choice(compressed::TEXTURES).unwrap(), rng)) else { return };
        let blocks = rng.choice([Blocks::Bc7, Blocks::Astc, Blocks::Etc2]).unwrap();
        for (level, bytes) in image.as_blocks(blocks, true).into_iter().flatten().enumerate() {
            let [across, down] = [image.width, image.height].map(|side| (side >> level).max(1).div_ceil(4) as usize);
            assert_eq!(bytes.len(), 16 * across * down);
        }
    });
}

#[test]
fn pictures() {
    let files = [&images::FORMATS.map(picture)[..], &[images::tiff(3, &[4], &[0x5c])]].concat();
    fuzz_seeds(1000, |rng| {
        let Ok(image) = images::load(&mutated(rng.choice(&files).unwrap(), rng)) else { return };
        let length = match &image.pixels {
            Pixels::Rgba8(channels) => channels.len(),
            Pixels::Rgba32F(channels) => channels.iter().filter(|channel| channel.is_finite()).count(),
        };
        assert!(length > 0 && length == 4 * (image.width * image.height) as usize);
    });
}

#[test]
fn data() {
    let framed = "Title\n\n# t x\n# s m\n\"a\" 1.5\n\"b\" 1.10\n\nSource: é\n";
    let files = [
        ("a.csv", tables::CSV.into()),
        ("a.csv", framed.into()),
        ("a.csv", framed[7..].replace(' ', ";")),
        ("a.ron", tables::RON.into()),
        ("a.json", tables::planets().to_string()),
    ];
    fuzz_seeds(3000, |rng| {
        let (name, text) = rng.choice(&files).unwrap();
        let file =
            tables::load(name, mutated(text.as_bytes(), rng)).err().map(|problem| problem.file().map(Path::to_owned));
        assert!(file.is_none_or(|file| file == Some(name.into())));
    });
}
