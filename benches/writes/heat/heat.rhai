// Writes a colour for each of a mesh's 64 by 64 vertices in each tick.
const SIDE = 64;
let positions = [];
let indices = [];
let heat = [];
for z in 0..SIDE {
    for x in 0..SIDE {
        let i = z * SIDE + x;
        positions.push(vec3(x - 31.5, 0, z - 31.5));
        heat.push(0.0);
        if x + 1 < SIDE && z + 1 < SIDE { indices += [i, i + SIDE, i + 1, i + 1, i + SIDE, i + SIDE + 1]; }
    }
}
scene["plate"].shape = #{ Mesh: #{ positions: positions, indices: indices } };

fn tick(t, dt) {
    heat[to_int(32 + 20 * sin(t)) * SIDE + to_int(32 + 20 * cos(t))] += 20;
    let next = heat;
    for z in 1..SIDE - 1 {
        for x in 1..SIDE - 1 {
            let i = z * SIDE + x;
            next[i] = 0.2 * (heat[i] + heat[i - 1] + heat[i + 1] + heat[i - SIDE] + heat[i + SIDE]);
        }
    }
    heat = next;

    let colors = [];
    for value in heat { colors.push(hsl(240 - 240 * min(value, 1.0), 0.9, 0.5)); }
    if params.paint { scene["plate"].shape.colors = colors; }
}
