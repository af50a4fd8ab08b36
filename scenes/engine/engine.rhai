import "pinwheel:plots" as plots;

// Angles are the crank's, in degrees: 0 is the top of the intake stroke, and a cycle takes 720.
fn lean(angle) { asin(0.3 * sin(to_radians(angle))) }
fn gap(angle) { 2.75 - 0.6 * cos(to_radians(angle)) - 2 * cos(lean(angle)) }
fn lift(angle, opens) { 0.2 * sin(PI * clamp((angle - opens) / 180, 0, 1)) }

// Volume and pressure. The shut gas keeps p V^1.4 constant, apart from the heat of its burning.
fn state(angle) {
    let shut = 0.9 * (1.35 / gap(max(angle, 180))) ** 1.4 * mix(1, 3, smoothstep(350, 370, angle));
    vec3(gap(angle) * 1000 / 3, mix(shut, 1.2, smoothstep(520, 560, angle)), 0)
}

plots::region(scene["work"], state, [180, 560]);

fn tick(t, dt) {
    let angle = params.crank % 720;
    scene["crank"].rotation.z = -angle;
    scene["link"].position = vec3(sin(to_radians(angle)), cos(to_radians(angle)), 0) * 0.6;
    scene["link"].rotation.z = to_degrees(lean(angle));
    scene["piston"].position.y = 2.85 - gap(angle);
    scene["intake valve"].position.y = 3.22 - lift(angle, 0);
    scene["exhaust valve"].position.y = 3.22 - lift(angle, 540);

    let burnt = mix(color("#f71e"), color("#6669"), smoothstep(400, 600, angle));
    scene["gas"].color = mix(color("#4af8"), burnt, smoothstep(350, 365, angle));
    scene["gas"].scale.y = gap(angle);
    scene["gas"].position.y = 3.25 - gap(angle) / 2;
    plots::curve(scene["cycle"], state, [0, min(params.crank, 720)]);
    plots::place(scene["now"], scene["graph"], state(angle).x, state(angle).y);
}
