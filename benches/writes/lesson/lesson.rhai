// Rewrites four labels, a caption, two lines, two materials and a light in each tick.
const POINTS = 200;
const SECONDS_PER_TERM = 8;

// The newest term fades in with the fraction of `terms`.
fn wave(angle, terms) {
    let total = 0.0;
    for k in 0..to_int(ceil(terms)) {
        let n = 2 * k + 1;
        total += min(terms - k, 1.0) * sin(n * angle) / n;
    }
    4 / PI * total
}

fn tick(t, dt) {
    let terms = 1 + t / SECONDS_PER_TERM;
    let points = [];
    let error = 0.0;
    for i in 0..POINTS {
        let x = 12.0 * i / (POINTS - 1) - 6;
        let y = wave(x - t, terms);
        points.push(vec3(x, 2 * y, 0));
        error += abs(1 - abs(y)) / POINTS;
    }
    scene["curve"].shape.points = points;

    let height = wave(-t, terms);
    let tip = vec3(0, 2 * height, 0);
    scene["bob"].position = tip;
    scene["drop"].shape.points = [vec3(0, 0, 0), tip];
    scene["height"].position = tip + vec3(1, 0.4, 0.3);

    scene["height"].text = `y = ${to_fixed(height, 2)}`;
    scene["clock"].text = `t = ${to_fixed(t, 2)} s`;
    scene["terms"].text = `${to_fixed(terms, 2)} terms`;
    scene["error"].text = `error ${to_fixed(100 * error, 1)}%`;
    scene["sentence"].text = `Adding harmonic ${2 * to_int(terms) + 1} makes the corners sharper.`;

    scene.materials.bob.color = hsl(120 + 90 * height, 0.8, 0.55);
    scene.materials.bob.roughness = 0.3 + error;
    scene.materials.board.color = mix(color("#263142"), color("#42263a"), t / scene.duration);
    scene["lamp"].light.intensity = 0.8 + 0.2 * height;
}
