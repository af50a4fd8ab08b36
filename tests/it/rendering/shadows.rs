//! Shadows, against rays traced to the light.

use glam::{DVec3, dvec3};

use super::*;

const LIGHT: DVec3 = dvec3(-3.0, 4.0, 1.0);
const BALL: DVec3 = dvec3(0.0, 1.0, 0.0);
const MATT: &str = "material: Phong(specular: 0)";

fn triple(point: DVec3) -> String {
    format!("({}, {}, {})", point.x, point.y, point.z)
}

/// A ball that rests on the ground, in a scene of some size that lies around `origin`.
fn ball_on_ground(light: &str, scale: f64, origin: DVec3, more: &str) -> String {
    let (eye, place, target) =
        (triple(origin + dvec3(2.0, 5.0, 5.0) * scale), triple(origin), triple(origin + DVec3::X * scale));
    format!(
        "camera: (position: {eye}, look_at: {target}), ambient: 0.1, nodes: [(position: {place}, scale: {scale}, {MATT}, children: [
            (light: {light}, position: {}, look_at: (0, 0, 0)), (shape: Plane(size: (400, 400))),
            (shape: Sphere(radius: 1), position: {}), {more}])]",
        triple(LIGHT),
        triple(BALL),
    )
}

/// Every pixel that is not on the edge of the ball or its shadow must be lit or dark as the rays say.
#[track_caller]
fn assert_traced(easel: &mut Easel, scale: f64, origin: DVec3, towards_light: impl Fn(DVec3) -> DVec3) {
    let (rays, dark) = (easel.rays(), std::cell::Cell::new(0));
    assert_picture(&easel.picture(), 4, |x, y| {
        let (eye, way) = ((rays(x, y).0 - origin) / scale, rays(x, y).1);
        let (on_ball, miss) = hit_ball((eye, way), BALL, 1.0);
        if miss < 1.05 {
            let facing = (on_ball - BALL).dot(towards_light(on_ball));
            return (miss < 0.9 && facing > 0.2).then(|| [encode(0.1 + 0.7 * facing); 3]);
        }
        let point = eye - way * eye.y / way.y;
        if towards_light(point).angle_between(LIGHT).to_degrees() > 55.0 {
            return None;
        }
        let miss = hit_ball((point, towards_light(point)), BALL, 1.0).1;
        dark.set(dark.get() + u32::from(miss < 0.85));
        ((miss - 1.0).abs() > 0.15)
            .then(|| [encode(0.1 + if miss < 1.0 { 0.0 } else { 0.7 * towards_light(point).y }); 3])
    });
    assert!(dark.get() > 200, "the shadow is out of view");
}

#[test]
fn shadows_fall_where_rays_say_from_centimetres_to_kilometres() {
    let mut easel = Easel::new("", &[]);
    for light in ["Directional(shadows: true)", "Point(shadows: true)", "Spot(shadows: true, angle: 119, softness: 0)"]
    {
        for (scale, origin) in [(0.01, DVec3::ZERO), (1000.0, DVec3::ZERO), (1.0, dvec3(3000.0, 200.0, -1000.0))] {
            easel.save_scene(&ball_on_ground(light, scale, origin, ""));
            let is_parallel = light.starts_with('D');
            assert_traced(&mut easel, scale, origin, |point| {
                if is_parallel { LIGHT } else { LIGHT - point }.normalize()
            });
        }
    }
}

#[test]
fn near_shadows_stay_sharp_in_a_scene_that_reaches_far() {
    let far_off = "(shape: Box(size: (9, 9, 9)), position: (0, -20, 2000), repeat: Ring(count: 5))";
    let mut easel = Easel::new(&ball_on_ground("Directional(shadows: true)", 1.0, DVec3::ZERO, far_off), &[]);
    assert_traced(&mut easel, 1.0, DVec3::ZERO, |_| LIGHT.normalize());
    // As the second directional light, too.
    let scene = ball_on_ground("Directional(shadows: true)", 1.0, DVec3::ZERO, far_off);
    easel.save_scene(&scene.replace("children: [", "children: [(light: Directional(intensity: 0, shadows: true)),"));
    assert_traced(&mut easel, 1.0, DVec3::ZERO, |_| LIGHT.normalize());
}

#[test]
fn a_shadow_starts_at_the_foot_of_a_thin_wall() {
    let nodes = format!(
        "(light: Directional(shadows: true), position: (-1, 1, 0), look_at: (0, 0, 0)), (shape: Plane(size: (50, 50)), {MATT}),
         (shape: Plane(size: (1, 4)), rotation: (0, 0, 90), position: (0, 0.5, 0))"
    );
    let picture = draw(&format!(
        "camera: (position: (0, 9, 0), rotation: (-90, 0, 0), orthographic: 2), ambient: 0, nodes: [{nodes}]"
    ));
    assert_picture(&picture, 1, |x, _| match x {
        ..=78 | 143.. => Some([encode(0.7 * 0.5_f64.sqrt()); 3]),
        81..=133 => Some([0; 3]),
        _ => None,
    });
}

#[test]
fn shadows_hold_still_as_the_camera_slides() {
    let mut easel = Easel::new("", &[]);
    let posts = "(shape: Box(size: (0.1, 1, 0.1)), position: (0, 0.5, 0), rotation: (0, 30, 0), repeat: Grid(count: (60, 1, 60), spacing: (1, 0, 1)))";
    let [before, after] = [0.0, 7.0 / 60.0].map(|x| {
        easel.picture_of(&format!(
            "camera: (position: ({x}, 9, 0), rotation: (-90, 0, 0), orthographic: 2), nodes: [({MATT}, children: [{posts},
             (light: Directional(shadows: true), position: (-1, 3, 0.7), look_at: (0, 0, 0)), (shape: Plane(size: (99, 99)))])]"
        ))
    });
    assert!(share_apart(&before, &after, 30) > 0.01);
    assert_picture(&after, 1, |x, y| (x < 150).then(|| color_at(&before, x + 7, y)));
}

#[test]
fn shadows_follow_holes_displacement_and_alpha() {
    let left_half = png(2, 1, |x, _| [255, 255, 255, if x == 0 { 255 } else { 0 }]);
    let shade = "fn shade(in: Fragment) -> vec4f { return in.color; }";
    let slide =
        format!("fn displace(in: Vertex) -> Vertex {{ var out = in; out.position.x += 1.0; return out; }} {shade}");
    let holed = shade.replace("return", "if in.position.x < 0.0 { discard; } return");
    let mut easel =
        Easel::new("", &[("left.png", &left_half), ("slide.wgsl", slide.as_bytes()), ("holed.wgsl", holed.as_bytes())]);
    let cases = [
        ("Unlit(texture: (file: \"left.png\", filter: Nearest), alpha: Cutout)", [0.0, 1.0]),
        ("Unlit(color: (1, 1, 1, 0.5))", [0.5, 0.5]),
        ("Shader(path: \"slide.wgsl\")", [1.0, 0.0]),
        ("Shader(path: \"holed.wgsl\")", [1.0, 0.0]),
    ];
    for (material, lit) in cases {
        // The screen stands behind the camera's near plane, between the light and the wall.
        let screen =
            format!("(shape: Plane(size: (2, 2)), rotation: (90, 0, 0), position: (0, 0, 6), material: {material})");
        let nodes = format!("(light: Directional(intensity: 1, shadows: true)), ({WALL}, {MATT}), {screen}");
        let picture = easel.picture_of(&format!(
            "camera: (position: (0, 0, 5), orthographic: 2, near: 1), ambient: 0, nodes: [{nodes}]"
        ));
        assert_picture(&picture, 1, |x, y| {
            ((10..110).contains(&y) && x % 60 == 50)
                .then(|| [encode(lit[x as usize / 60 % 2]); 3])
                .or((x < 10).then_some([255; 3]))
        });
    }
}
