import "pinwheel:plots" as plots;

fn loss(x, y) { 1.9 + 0.07 * (x * x + y * y) + 0.5 * sin(1.3 * x) * cos(1.1 * y) - 2 * exp(-((x - 1) ** 2 + (y + 0.6) ** 2) / 2.5) }
fn on_surface(w) { vec3(w.x, w.y, loss(w.x, w.y)) }
fn slope(w) { vec3(loss(w.x + 1e-6, w.y) - loss(w.x, w.y), loss(w.x, w.y + 1e-6) - loss(w.x, w.y), 0) / 1e-6 }

plots::surface(scene["land"], |x, y| loss(x, y));
let steps = [on_surface(params.start)];
for i in 0..40 { steps.push(on_surface(steps[i] - params.rate * slope(steps[i]))); }

fn tick(t, dt) {
    let done = 40 * progress(t, 1, 10);
    let ball = on_surface(gradient(steps, done / 40));
    plots::curve(scene["path"], |i| on_surface(gradient(steps, i / 40)), [0, done]);
    plots::dots(scene["steps"], steps.extract(0..=done.to_int()));
    plots::place(scene["ball"], scene["graph"], ball.x, ball.y, ball.z + 0.12);
    scene["readout"].text = `step ${done.to_int()}:  $L = ${to_fixed(ball.z, 3)}$`;
}
