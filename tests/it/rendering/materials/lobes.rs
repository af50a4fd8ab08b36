//! The opaque extensions and the falloff of lamps, against the formulas in Khronos's specifications.

use std::f64::consts::PI;

use glam::dvec3;

use super::*;
use crate::support::greatest_difference;

/// The light from a wall that faces the camera, under one light.
fn wall_light(easel: &mut Easel, towards: DVec3, material: &str) -> DVec3 {
    let nodes = format!("{}, ({WALL}, material: Pbr({material}))", light_from(towards));
    light_at(&easel.picture_of(&in_the_dark(&nodes)), 80, 60)
}

/// Anisotropic GGX with its masking, times pi and the light's cosine, for a normal and a view along Z.
fn ggx(light: DVec3, along: f64, across: f64) -> f64 {
    let half = (light + DVec3::Z).normalize();
    let distribution = 1.0 / (PI * along * across * (half / dvec3(along, across, 1.0)).length_squared().powi(2));
    PI * light.z * distribution * 0.5 / (light.z + (light * dvec3(along, across, 1.0)).length())
}

#[test]
fn the_reflection_follows_ior_and_specular() {
    let mut easel = Easel::new("", &[]);
    let cases = [
        ("ior: 2", DVec3::splat(1.0 / 9.0)),
        ("ior: 1", DVec3::ZERO),
        ("specular: 0.5", DVec3::splat(0.02)),
        ("specular_color: 3, specular: 0.5", DVec3::splat(0.06)),
        ("specular_color: \"yellow\"", dvec3(0.04, 0.04, 0.0)),
    ];
    for (material, reflectance) in cases {
        let found = wall_light(&mut easel, DVec3::Z, &format!("color: \"black\", {material}"));
        assert_light(found, reflectance * ggx(DVec3::Z, 0.25, 0.25), 0.008);
    }
}

#[test]
fn a_clear_coat_adds_a_highlight_of_its_own_over_any_bumps() {
    let mut easel = Easel::new("", &[("bump.png", &png(1, 1, |_, _| [220, 128, 200, 255]))]);
    let light = dvec3(0.1, 0.2, 1.0).normalize();
    let coat = "color: \"black\", specular: 0, clearcoat: 0.8, clearcoat_roughness: 0.4";
    for material in [coat.to_owned(), format!("{coat}, normal_texture: \"bump.png\"")] {
        assert_light(
            wall_light(&mut easel, light, &material),
            DVec3::splat(0.8 * 0.04 * ggx(light, 0.16, 0.16)),
            0.005,
        );
    }
    assert!(wall_light(&mut easel, light, &format!("{coat}, clearcoat_normal_texture: \"bump.png\"")).x < 0.01);
}

#[test]
fn sheen_has_the_charlie_distribution() {
    let light = dvec3(1.0, 0.0, 0.4).normalize();
    let found = wall_light(
        &mut Easel::new("", &[]),
        light,
        "color: \"black\", specular: 0, sheen_color: \"red\", sheen_roughness: 0.8",
    );
    let sine = (light + DVec3::Z).normalize().x;
    let distribution = (2.0 + 1.0 / 0.64) * sine.powf(1.0 / 0.64) / (2.0 * PI);
    assert_light(found, DVec3::X * PI * light.z * distribution / 4.0, 0.002);
}

#[test]
fn anisotropy_stretches_the_highlight_along_its_direction() {
    let quad = "solid\nfacet normal 0 0 1\nouter loop\nvertex -4 -2 0\nvertex 4 -2 0\nvertex 0 4 0\nendloop\nendfacet\nendsolid";
    let mut easel = Easel::new("", &[("up.png", &png(1, 1, |_, _| [128, 255, 255, 255])), ("a.stl", quad.as_bytes())]);
    let light = dvec3(0.5, 0.3, 1.0).normalize();
    for (surface, more, degrees) in [
        (WALL, "", 0.0),
        (WALL, "anisotropy_rotation: 30", 30.0),
        (WALL, "anisotropy_rotation: 30, anisotropy_texture: \"up.png\"", 120.0),
        ("model: \"a.stl\"", "anisotropy_rotation: 30", 30.0),
    ] {
        let material = format!("Pbr(color: \"black\", ior: 2, roughness: 0.5, anisotropy: 0.6, {more})");
        let picture =
            easel.picture_of(&in_the_dark(&format!("{}, ({surface}, material: {material})", light_from(light))));
        let turned = light.rotate_z(-f64::to_radians(degrees));
        assert_light(light_at(&picture, 80, 60), DVec3::splat(ggx(turned, 0.25 + 0.75 * 0.36, 0.25) / 9.0), 0.005);
    }
}

#[test]
fn anisotropy_is_as_smooth_on_a_coarse_ball_as_on_a_fine_one() {
    let mut easel = Easel::new("", &[]);
    let [coarse, fine] = [32, 256].map(|segments| {
        let material = "Pbr(metallic: 1, roughness: 0.2, anisotropy: 0.7)";
        let ball = format!("(shape: Sphere(radius: 0.9, segments: {segments}), material: {material})");
        easel.picture_of(&in_the_dark(&format!("{}, {ball}", light_from(dvec3(1.0, 3.0, 1.0)))))
    });
    let apart = share_apart(&coarse, &fine, 30);
    assert!(apart < 0.004, "{apart}");
}

#[test]
fn a_film_cancels_or_doubles_green_by_its_thickness() {
    let mut easel = Easel::new("", &[]);
    let mut reflectance = |thickness: f64| {
        let film = format!("color: \"black\", iridescence: 1, iridescence_ior: 2, iridescence_thickness: {thickness}");
        wall_light(&mut easel, DVec3::Z, &film).y / ggx(DVec3::Z, 0.25, 0.25)
    };
    // At 550 nm, a quarter wave of film reflects ((n1² - n2) / (n1² + n2))², and a half wave is as no film at all.
    let [none, quarter, half] = [0.0, 550.0 / 8.0, 550.0 / 4.0].map(&mut reflectance);
    assert!(
        (none - 0.04).abs() < 0.002 && (quarter - 0.207).abs() < 0.015 && (half - 0.04).abs() < 0.015,
        "{quarter} {half}"
    );
}

#[test]
fn no_layer_adds_or_loses_light_on_a_white_ball() {
    let mut easel = Easel::new("", &[]);
    for layers in
        ["clearcoat: 1", "sheen_color: \"white\"", "ior: 2.4, specular: 0.6", "anisotropy: 1", "transmission: 0.5"]
    {
        let ball = format!("(light: Directional(intensity: 0)), (shape: Sphere(radius: 0.9), material: Pbr({layers}))");
        let picture = easel
            .picture_of(&format!("{FLAT_CAMERA}, background: \"#bcbcbc\", ambient: {}, nodes: [{ball}]", decode(188)));
        assert_picture(&picture, 2, |_, _| Some([188; 3]));
    }
}

#[test]
fn a_lamp_can_weaken_with_the_square_of_distance() {
    let mut easel = Easel::new("", &[]);
    for (lamp, range) in
        [("Point(", f64::INFINITY), ("Point(range: 2,", 2.0), ("Spot(angle: 170, softness: 0,", f64::INFINITY)]
    {
        let lamp = format!("(light: {lamp} intensity: 0.5, falloff: InverseSquare), position: (0, 0, 0.8))");
        let picture = easel.picture_of(&in_the_dark(&format!("{lamp}, ({WALL}, material: Phong(specular: 0))")));
        assert_picture(&picture, 2, |x, y| {
            let distance = dvec3((f64::from(x) - 79.5) / 60.0, (f64::from(y) - 59.5) / 60.0, 0.8).length();
            let window = (1.0 - (distance / range).powi(4)).powi(2);
            Some([encode(0.5 * 0.8 / distance.powi(3) * window); 3])
        });
    }
}

fn ball_of(material: &str) -> String {
    format!(
        "camera: (position: (0, 1, 3)), sky: Gradient(light: 1), nodes: [(shape: Sphere(), material: {material}),
         (light: Directional(shadows: true), rotation: (-60, 0, 0)), (shape: Plane(size: (4, 4)), position: (0, -0.5, 0))]"
    )
}

#[test]
fn a_shader_sets_the_same_fields_as_pbr() {
    let cases = [
        ("clearcoat: 1, clearcoat_roughness: 0.2", "s.clearcoat = 1; s.clearcoat_roughness = 0.2;"),
        ("sheen_color: \"red\", ior: 2", "s.sheen_color = vec3f(1, 0, 0); s.ior = 2;"),
        (
            "metallic: 1, anisotropy: 0.8, anisotropy_rotation: 30",
            "s.metallic = 1; s.anisotropy = 0.8; s.anisotropy_rotation = 30;",
        ),
        ("iridescence: 1, specular_color: 2", "s.iridescence = 1; s.specular_color *= 2;"),
        (
            "transmission: 1, roughness: 0.2, attenuation_color: \"lime\", dispersion: 2",
            "s.transmission = 1; s.roughness = 0.2; s.attenuation_color = vec3f(0, 1, 0); s.dispersion = 2;",
        ),
    ];
    let mut easel = Easel::new("", &[]);
    for (fields, code) in cases {
        easel.save(
            "a.wgsl",
            format!("fn surface(in: Fragment, base: Surface) -> Surface {{ var s = base; {code} return s; }}"),
        );
        let [written, shaded] =
            [format!("Pbr({fields})"), "Shader(path: \"a.wgsl\")".to_owned()].map(|it| easel.picture_of(&ball_of(&it)));
        assert!(share_apart(&written, &shaded, 2) < 0.002, "{fields}");
    }
}

#[test]
fn a_save_turns_a_shader_into_glass_and_back() {
    let glass = "fn surface(in: Fragment, base: Surface) -> Surface { var s = base; s.transmission = 1; return s; }";
    let flat = "fn shade(in: Fragment) -> vec4f { return vec4f(1, 0, 0, 1); }";
    let scene = ball_of("Shader(path: \"a.wgsl\")");
    let mut easel = Easel::new(&scene, &[("a.wgsl", flat.as_bytes())]);
    let first = easel.picture();
    easel.save("a.wgsl", glass);
    assert!(share_apart(&easel.picture(), &draw(&ball_of("Pbr(transmission: 1)")), 2) < 0.002);
    easel.save("a.wgsl", flat);
    assert_eq!(greatest_difference(&easel.picture(), &first), 0);
}

#[test]
fn a_shader_may_use_the_new_names_for_its_own_things() {
    let shaders = [
        "struct Own { specular: f32, transmission: f32 } const sheen = 0.5; fn schlick(thickness: f32) -> f32 { return thickness; }
         fn surface(in: Fragment, base: Surface) -> Surface {
             let own = Own(1, 0);
             return Surface(in.color, in.normal, own.transmission, schlick(sheen), vec3f(), own.specular);
         }",
        "fn surface(in: Fragment, base: Surface) -> Surface {
             var Lit: Surface;
             Lit.color = in.color; Lit.normal = in.normal; Lit.roughness = material.ior; Lit.occlusion = 1;
             return Lit;
         }",
    ];
    let mut easel = Easel::new("", &[]);
    let plain = easel.picture_of(&ball_of("Pbr()"));
    for shader in shaders {
        easel.save("a.wgsl", shader);
        assert!(
            greatest_difference(
                &easel.picture_of(&ball_of("Shader(path: \"a.wgsl\", uniforms: {\"ior\": 0.5})")),
                &plain
            ) <= 2
        );
    }
}
