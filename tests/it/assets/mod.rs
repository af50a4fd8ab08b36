//! Images, tables and models: reading them, playing their clips, and writing glTF.

mod clips;
mod compressed;
mod damaged;
mod export;
mod export_losses;
mod extensions;
mod far;
mod gltf;
mod images;
mod meshes;
mod mutation;
mod opening;
mod profiles;
mod public;
pub mod samples;
mod scenes;
mod skins;
mod tables;
mod web;

use std::path::Path;

use glam::Vec3;
use pinwheel::internals::asset::{Model, load_model};
use pinwheel::internals::diagnostic::Diagnostic;
use pinwheel::internals::format::Material;
use pinwheel::internals::geometry::{Mesh, Placement};
use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::source::Sources;

/// Names and contents. The first is the one to load.
type Files<'a> = &'a [(&'a str, &'a [u8])];

fn sources_of(files: Files) -> Sources {
    let mut sources = Sources::default();
    files.iter().for_each(|&(name, content)| sources.overlay(name, content));
    sources
}

fn try_model(files: Files) -> Result<Model, Diagnostic> {
    load_model(&mut sources_of(files), Path::new(files[0].0), None)
}

/// A model that loads with no warning.
#[track_caller]
fn model(files: Files) -> Model {
    let model = try_model(files).unwrap_or_else(|problem| panic!("{problem}"));
    assert_eq!(warnings(&model), "");
    model
}

fn warnings(model: &Model) -> String {
    model.warnings.iter().map(ToString::to_string).collect()
}

/// A scene that opens with no problem.
#[track_caller]
fn play(files: Files) -> Player {
    let player = Player::open(sources_of(files), Path::new(files[0].0), &Options::default());
    assert_eq!(String::from_iter(player.problems().iter().map(ToString::to_string)), "");
    player
}

fn solids(model: &Model) -> impl Iterator<Item = &Mesh> {
    let geometries = model.nodes.iter().filter_map(|node| Some(&node.primitive.as_ref()?.geometry));
    geometries.filter(|geometry| geometry.placement == Placement::Solid).map(|geometry| &**geometry.mesh(0))
}

fn first_mesh(model: &Model) -> &Mesh {
    solids(model).next().unwrap()
}

fn first_material(model: &Model) -> &Material {
    model.nodes.iter().find_map(|node| node.primitive.as_ref()?.material.as_deref()).unwrap()
}

fn triangle_count(model: &Model) -> usize {
    solids(model).map(|mesh| mesh.triangles().len()).sum()
}

/// The world position of every corner of every triangle that is drawn, in order of their nodes.
pub fn drawn_corners(player: &mut Player) -> Vec<Vec3> {
    let frame = player.frame();
    let mut drawn = Vec::new();
    for batch in &frame.batches {
        for (instance, &slot) in batch.slots.iter().enumerate() {
            let (geometry, matrix) = frame.posed(batch, instance);
            let mesh = geometry.mesh(0);
            drawn.extend(
                mesh.indices.iter().map(|&index| (slot, matrix.transform_point3(mesh.positions[index as usize]))),
            );
        }
    }
    drawn.sort_by_key(|&(slot, _)| slot);
    drawn.into_iter().map(|(_, corner)| corner).collect()
}

#[track_caller]
fn assert_near(actual: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(actual.abs_diff_eq(expected, 1e-4), "{actual} is not {expected}");
}

fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

/// A text as other programs and systems save it.
fn saved_forms(text: &str) -> [Vec<u8>; 6] {
    let windows = text.replace('\n', "\r\n");
    [
        utf16(&windows),
        format!("\u{feff}{text}").into(),
        windows.into(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        format!("{text}\n\n").into(),
    ]
}
