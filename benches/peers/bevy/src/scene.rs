//! The node trees of benches/README.md, with nothing to draw attached yet.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;

use crate::animate::{Cube, Head, Nose, Rotor};

/// What a node looks like.
#[derive(Component, Clone, Copy, PartialEq)]
pub enum Part {
    Tower,
    House,
    Nose,
    Blade,
    Cube,
}

impl Part {
    pub const ALL: [Self; 5] = [Self::Tower, Self::House, Self::Nose, Self::Blade, Self::Cube];

    pub fn colour(self) -> Color {
        match self {
            Self::Tower => Color::srgb_u8(0xd9, 0xa4, 0x41),
            Self::House => Color::srgb_u8(0x80, 0x90, 0xa0),
            Self::Nose => Color::srgb_u8(0xd0, 0x30, 0x30),
            Self::Blade => Color::srgb_u8(0xf0, 0xf0, 0xf0),
            Self::Cube => Color::srgb_u8(0x40, 0xb0, 0x70),
        }
    }

    pub fn mesh(self) -> Mesh {
        let cylinder = |r, length| Cylinder::new(r, length).mesh().resolution(40).build();
        let cone = ConicalFrustum { radius_top: 1.0, radius_bottom: 2.0, height: 18.0 };
        let mut mesh = match self {
            Self::Tower => cone.mesh().resolution(40).build().translated_by(Vec3::Y * 9.0),
            Self::House => cylinder(1.2, 4.0).rotated_by(Quat::from_rotation_x(FRAC_PI_2)),
            Self::Nose => Sphere::new(1.2).mesh().uv(40, 20),
            Self::Blade => cylinder(0.24, 9.0).translated_by(Vec3::Y * 4.5),
            Self::Cube => Cuboid::from_length(0.6).into(),
        };
        mesh.remove_attribute(Mesh::ATTRIBUTE_UV_0);
        mesh
    }
}

fn node(x: f32, y: f32, z: f32) -> (Transform, Visibility) {
    (Transform::from_xyz(x, y, z), Visibility::default())
}

/// Row-major positions of a square grid centred on the origin.
fn grid(side: u32, spacing: f32) -> impl Iterator<Item = (u32, f32, f32)> {
    let at = move |n: u32| (n as f32 - (side - 1) as f32 / 2.0) * spacing;
    (0..side * side).map(move |i| (i, at(i % side), at(i / side)))
}

pub fn spawn_mills(world: &mut World, side: u32) {
    for (i, x, z) in grid(side, 30.0) {
        let mill = world.spawn(node(x, 0.0, z)).id();
        world.spawn((node(0.0, 0.0, 0.0), Part::Tower, ChildOf(mill)));
        let head = world.spawn((node(0.0, 18.0, 0.0), Head(i), ChildOf(mill))).id();
        world.spawn((node(0.0, 0.0, 0.0), Part::House, ChildOf(head)));
        world.spawn((node(0.0, 0.0, 2.0), Part::Nose, Nose, ChildOf(head)));
        let rotor = world.spawn((node(0.0, 0.0, 2.8), Rotor(i), ChildOf(head))).id();
        for k in 0..3 {
            let turn = Transform::from_rotation(Quat::from_rotation_z(k as f32 * TAU / 3.0));
            let arm = world.spawn((turn, Visibility::default(), ChildOf(rotor))).id();
            world.spawn((node(0.0, 0.0, 0.0), Part::Blade, ChildOf(arm)));
        }
    }
}

pub fn spawn_cubes(world: &mut World) {
    world.spawn_batch(grid(316, 1.0).map(|(_, x, z)| (node(x, 0.0, z), Part::Cube, Cube)));
}
