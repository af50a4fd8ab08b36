//! LaTeX in text, and text that is drawn on.

mod drawn;
mod layout;
mod mistakes;
mod pictures;

use std::path::Path;

use glam::Vec2;
use pinwheel::internals::format::{Label, Positive, Shape};
use pinwheel::internals::geometry::{Fonts, Geometry, ShapeError};
use pinwheel::internals::player::{Options, Player};
use pinwheel::internals::source::Sources;

fn label(text: &str) -> Label {
    Label { text: text.to_owned(), math: true, size: Positive(1.0), ..Label::default() }
}

fn try_to_build(shape: Shape) -> Result<Geometry, ShapeError> {
    Geometry::from_shape(&shape, &mut |_| Ok(Fonts::built_in()))
}

#[track_caller]
fn built(label: Label) -> Geometry {
    try_to_build(Shape::Label(label)).unwrap_or_else(|error| panic!("{}", error.problem))
}

/// One letter or sign: the left end of its baseline, and the corners of its ink.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Sign {
    at: Vec2,
    min: Vec2,
    max: Vec2,
}

/// In reading order.
#[track_caller]
fn signs(label: Label) -> Vec<Sign> {
    let geometry = built(label);
    let pieces = geometry.lettering.as_ref().unwrap().pieces().map(|piece| {
        let (at, bounds) = (piece.offset(), piece.geometry().bounds);
        let [min, max] = [bounds.min, bounds.max].map(|corner| at + (corner * piece.size()).truncate());
        Sign { at, min, max }
    });
    pieces.collect()
}

fn open(scene: &str, script: &str) -> Player {
    let mut sources = Sources::default();
    sources.overlay("/lesson/scene.ron", scene);
    sources.overlay("/lesson/a.rhai", script);
    Player::open(sources, Path::new("/lesson/scene.ron"), &Options::default())
}
