const RAINBOW = ["#ee6352", "#fac05e", "#59cd90", "#3fa7d6", "#9a6fe0"];
const NOTES = ["e", "d", "c", "a", "g"];
let tiles = scene.all("tile");
for row in [tiles, scene.all("bar"), scene.all("marble")] { row.color = gradient(RAINBOW, row.fraction); }

// Evenly along a spiral, and then straight on to the cup.
let radius = sqrt(2.2 + 0.2 * min(tiles.index, 69));
let angle = (radius - 4) / 0.19;
tiles.position = vec3(radius * sin(angle) + 0.53 * max(tiles.index - 69, 0), 0.5, radius * cos(angle));
tiles.rotation.y = to_degrees(angle);
tiles[0].rotation.z = -12;

fn tick(t, dt) {
    let hit = tiles.impact.max();
    if hit > 0.5 { scene.play_sound("click", min(hit / 6, 1)); }
    for bar in scene.all("bar") { if bar.impact > 0.5 { scene.play_sound(NOTES[bar.index], bar.impact / 15); } }
}
