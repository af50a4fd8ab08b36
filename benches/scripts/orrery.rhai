// One script for each of 4,704 nested planets and moons, which reads parameters and sets a colour.
fn chance(seed) { (seed * 7919 + 13) % 1009 / 1009.0 }

let seed = 31 * node.index_in("star") + 7 * node.index_in("planet") + node.index;
let orbit = if node.name == "moon" { 0.15 * (node.index + 1) } else { node.index + 1.0 };
let angle = 360 * chance(seed);
let hue = 360 * chance(seed + 500);

fn tick(t, dt) {
    angle += params.speed * dt / sqrt(orbit);
    let radians = to_radians(angle);
    let radius = orbit * params.spread;
    node.position = vec3(radius * cos(radians), 0, radius * sin(radians));
    node.rotation.y = 2 * angle;
    if params.tinted {
        node.color = hsl(hue, 0.7, 0.5 + 0.2 * sin(radians));
    }
}
