//! Shapes, held to the formulas of school geometry and to what every mesh must be.

mod bad_input;
mod bevels;
mod detail;
mod land;
mod layout;
mod lines;
mod measures;
mod polyhedra;
mod random;
mod rebuilding;
mod surfaces;
mod text;

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use pinwheel::internals::format::{Shape, from_ron};
use pinwheel::internals::geometry::{Font, Fonts, Geometry, Mesh, Placement, ShapeError, check_shape, is_solid};

#[track_caller]
fn shape(text: &str) -> Shape {
    from_ron(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// `mono.ttf` is a monospaced font, and other files are empty. What is said of a shape without building it must agree.
fn try_build(shape: &Shape) -> Result<Geometry, ShapeError> {
    let mut read = |font: Option<&str>| {
        let file = match font {
            None => return Ok(Fonts::built_in()),
            Some("mono.ttf") => epaint_default_fonts::HACK_REGULAR.to_vec(),
            Some(_) => Vec::new(),
        };
        let own = Font::from_file(font.unwrap_or_default(), Arc::new(file), 0)?;
        Ok(Arc::new(Fonts::new(Some(&Arc::new(own)), &[])))
    };
    let (checked, built) = (check_shape(shape, None, &mut read), Geometry::from_shape(shape, &mut read));
    assert_eq!(checked.as_ref().err().map(|error| &error.problem), built.as_ref().err().map(|error| &error.problem));
    assert!(built.iter().all(|geometry| is_solid(shape) == (geometry.placement == Placement::Solid)));
    built
}

#[track_caller]
fn build(text: &str) -> Geometry {
    try_build(&shape(text)).unwrap_or_else(|error| panic!("{text}: {}", error.problem))
}

#[track_caller]
fn mesh(text: &str) -> Arc<Mesh> {
    build(text).mesh(0).clone()
}

fn levels(geometry: &Geometry) -> impl Iterator<Item = &Arc<Mesh>> {
    (0..geometry.level_errors().len()).map(|level| geometry.mesh(level))
}

fn faces(mesh: &Mesh) -> impl Iterator<Item = [DVec3; 3]> {
    mesh.triangles().iter().map(|&triangle| mesh.corners(triangle).map(Vec3::as_dvec3))
}

/// Points out of a triangle's front, and is as long as the triangle is large.
fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

fn area(mesh: &Mesh) -> f64 {
    faces(mesh).map(|face| area_vector(face).length()).sum()
}

/// By the divergence theorem, with the field (x, 0, 0).
fn volume(mesh: &Mesh) -> f64 {
    faces(mesh).map(|face @ [a, b, c]| area_vector(face).x * (a.x + b.x + c.x) / 3.0).sum()
}

type Place = [u32; 3];

fn place(position: Vec3) -> Place {
    (position + 0.0).to_array().map(f32::to_bits)
}

/// How often each edge is run, from one place to another.
fn edges(mesh: &Mesh) -> HashMap<(Place, Place), u32> {
    let mut edges = HashMap::new();
    for &triangle in mesh.triangles() {
        let [a, b, c] = mesh.corners(triangle).map(place);
        for edge in [(a, b), (b, c), (c, a)] {
            *edges.entry(edge).or_default() += 1;
        }
    }
    edges
}

/// Whether each edge is run as often one way as the other, to the last bit: a hair's gap shows as a sparkle.
fn is_sealed(mesh: &Mesh) -> bool {
    let edges = edges(mesh);
    edges.iter().all(|(&(from, to), runs)| edges.get(&(to, from)) == Some(runs))
}

#[track_caller]
fn assert_within(share: f64, actual: f64, expected: f64, what: &str) {
    assert!((actual - expected).abs() <= share * expected.abs(), "{what}: {actual} is not {expected}");
}

#[track_caller]
fn assert_at(actual: Vec3, expected: [f32; 3]) {
    assert!(actual.abs_diff_eq(expected.into(), 1e-4), "{actual} is not {expected:?}");
}
