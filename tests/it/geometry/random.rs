//! Seeded scribbles, with repeats and hairpins, from the tiny to the huge.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::DVec2;

use super::{assert_within, is_sealed, levels, mesh, shape, try_build, volume};

/// Points on a coarse lattice, so that they often repeat, line up and double back.
fn scribble(random: &mut Rng, axes: usize, scale: f64) -> String {
    let count = random.usize(0..7);
    let mut point = || Vec::from_iter((0..axes).map(|_| format!("{:e}", f64::from(random.u8(0..3)) * scale))).join(",");
    Vec::from_iter((0..count).map(|_| format!("({})", point()))).join(",")
}

#[test]
fn any_points_give_an_error_or_a_sound_mesh() {
    let mut random = Rng::with_seed(3);
    let mut built = 0;
    for _ in 0..250 {
        let scale = [1e-6, 1.0, 1.0, 1e9][random.usize(0..4)];
        let (flat, solid) = (scribble(&mut random, 2, scale), scribble(&mut random, 3, scale));
        let (curved, closed, radius) = (random.bool(), random.bool(), scale / 10.0);
        for text in [
            format!("Lathe(points: [{flat}], curved: {curved}, segments: 5)"),
            format!("Extrusion(points: [{flat}], curved: {curved}, height: {scale:e})"),
            format!("Tube(points: [{solid}], curved: {curved}, closed: {closed}, radius: {radius:e}, segments: 5)"),
            format!("Mesh(positions: [{solid}])"),
        ] {
            let Ok(geometry) = try_build(&shape(&text)) else { continue };
            for mesh in levels(&geometry) {
                assert!(mesh.positions.iter().all(|position| position.is_finite()), "{text}");
                assert!(mesh.normals.iter().all(|normal| normal.is_normalized()), "{text}");
                assert!(mesh.uvs.iter().all(|uv| uv.is_finite()), "{text}");
                assert!(!geometry.closed || is_sealed(mesh), "{text}");
            }
            built += 1;
        }
    }
    assert!(built > 500, "only {built} shapes were made");
}

#[test]
fn an_extruded_star_has_the_volume_of_the_shoelace_formula() {
    let mut random = Rng::with_seed(4);
    for _ in 0..50 {
        let (count, scale) = (random.u32(3..60), 10_f64.powi(random.i32(-4..5)));
        let ray = |step| DVec2::from_angle(TAU * f64::from(step) / f64::from(count)) * scale * (0.2 + random.f64());
        let points: Vec<_> = (0..count).map(ray).collect();
        let doubled: f64 = points.iter().zip(points.iter().cycle().skip(1)).map(|(a, b)| a.perp_dot(*b)).sum();
        let written = Vec::from_iter(points.iter().map(|point| format!("({:e}, {:e})", point.x, point.y)));
        let text = format!("Extrusion(points: [{}], height: 2)", written.join(", "));
        assert_within(1e-4, volume(&mesh(&text)), doubled, &text);
    }
}
