// A tree of 1,093 nested branches that lean towards the sun: recursion, `world_position` and `look_at`.
fn grow(branch, size, levels) {
    if levels == 0 { return; }
    for i in 0..3 {
        let twig = branch.add("branch");
        twig.position = vec3(0, 0, -size);
        grow(twig, 0.75 * size, levels - 1);
    }
}

fn lean(branch, direction, sun) {
    let here = branch.world_position;
    let aim = normalize(direction + normalize(sun - here) * 0.3);
    branch.look_at(here + aim);
    for (twig, i) in branch.children {
        let around = TAU * i / 3;
        lean(twig, aim + vec3(cos(around), 0, sin(around)) * 0.6, sun);
    }
}

grow(scene["trunk"], 3.0, 6);

fn tick(t, dt) {
    scene["sun"].position = vec3(20 * cos(t), 15, 20 * sin(t));
    lean(scene["trunk"], vec3(0, 1, 0), scene["sun"].world_position);
}
