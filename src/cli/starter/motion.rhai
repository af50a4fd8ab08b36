// How it moves. Top-level variables keep their values from tick to tick, and over a save.
let angle = 0.0;

// Every copy of the repeated node, to be changed all at once.
let cubes = scene.all("cube");

// This runs 60 times a second. `t` is the time, and `dt` the time since the last tick.
fn tick(t, dt) {
    angle += params.speed * dt;
    scene["carousel"].rotation.y = angle;

    // Each cube's `fraction` is its place around the ring, from 0 to 1.
    cubes.position.y = 0.8 + params.bounce * sin(PI() * (t + 4 * cubes.fraction));
}
