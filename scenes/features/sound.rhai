let bars = scene.all("bar");
bars.color = gradient(["#ee6352", "#fac05e", "#3fa7d6"], bars.fraction);
let ball = scene["ball"];
let landings = 0;

fn tick(t, dt) {
    // Each bar is a third of an octave wide.
    for bar in bars {
        let low = 45 * 2.0 ** (bar.index / 3.0);
        let height = 0.05 + 8 * sqrt(scene.audio.band(low, 1.26 * low));
        bar.scale.y = height;
        bar.position.y = height / 2;
    }

    ball.position.y = 0.3 + 2 * abs(sin(PI * t / 2));
    if t >= 2 * landings {
        landings += 1;
        scene.play_sound("ping", 0.5);
    }
}
