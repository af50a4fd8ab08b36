// A breadth-first search from a moving goal on 64 by 64 tiles: a queue of pairs, and flat arrays.
const SIDE = 64;
const MOVES = [[1, 0], [-1, 0], [0, 1], [0, -1]];

fn inside(x, y) { x >= 0 && x < SIDE && y >= 0 && y < SIDE }

fn search(walls, goal_x, goal_y) {
    let steps = [];
    steps.pad(SIDE * SIDE, -1);
    steps[goal_y * SIDE + goal_x] = 0;
    let queue = [[goal_x, goal_y]];
    while !queue.is_empty() {
        let here = queue.shift();
        for way in MOVES {
            let x = here[0] + way[0];
            let y = here[1] + way[1];
            if inside(x, y) && !walls[y * SIDE + x] && steps[y * SIDE + x] < 0 {
                steps[y * SIDE + x] = steps[here[1] * SIDE + here[0]] + 1;
                queue.push([x, y]);
            }
        }
    }
    steps
}

let tiles = scene.all("tile");
let walls = [];
let seed = 1;
for i in 0..SIDE * SIDE {
    seed = seed * 16807 % 2147483647;
    walls.push(seed % 100 < 25);
}

fn tick(t, dt) {
    let steps = search(walls, to_int(31.5 + 25 * cos(t)), to_int(31.5 + 25 * sin(t)));
    for i in 0..steps.len() {
        tiles[i].position.y = if walls[i] { 6.0 } else { 0.05 * steps[i] };
    }
}
