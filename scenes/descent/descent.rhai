import "pinwheel:plots" as plots;

const STEPS = 20;

fn loss(x, y) { 2 + (x * x + y * y) / 14 + sin(1.3 * x) * cos(1.1 * y) / 2 - 2 * exp(-((x - 0.4) ** 2 + y * y) / 2.5) }
fn slope(w) { vec3(loss(w.x + 1e-6, w.y) - loss(w.x, w.y), loss(w.x, w.y + 1e-6) - loss(w.x, w.y), 0) / 1e-6 }
fn on_surface(w) { vec3(w.x, w.y, loss(w.x, w.y)) }

plots::surface(scene["land"], loss);

fn tick(t, dt) {
    let steps = [on_surface(params.start)];
    for i in 0..STEPS { steps.push(on_surface(clamp(steps[i] - params.rate * slope(steps[i]), -3, 3))); }
    let share = progress(t, 1, 10);
    let done = to_int(share * STEPS);
    let ball = on_surface(gradient(steps, share));
    plots::curve(scene["path"], |along| on_surface(gradient(steps, along)), [0, share]);
    plots::dots(scene["steps"], steps.extract(0, done));
    plots::place(scene["ball"], scene["graph"], ball.x, ball.y, ball.z + 0.14);
    scene["readout"].text = `$L(w_{${done}}) = ${to_fixed(steps[done].z, 3)}$`;
}
