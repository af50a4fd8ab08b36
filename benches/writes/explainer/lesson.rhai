// Gives each text its own words once. Each tick then moves the call-outs, and rewrites 5 formulas and 5 curves.
import "pinwheel:plots" as plots;

const LIVE = 5;

for (label, i) in scene.all("label") { label.text = `Station ${i}`; }
for (note, i) in scene.all("note*") { note.text = `Bearing ${i}`; }

let formulas = scene.all("formula");
let waves = scene.all("wave");
for (formula, i) in formulas {
    formula.text = `$W_{${i}} = \oint p\,dV = \frac{nRT}{\gamma - 1} \sqrt{${i + 2}}$`;
}

fn tick(t, dt) {
    scene["wheel"].rotation.y = 10 * t;
    for i in 0..LIVE {
        let wave = |x| exp(-x / 4) * cos((2 + i) * x - t);
        plots::curve(waves[i], wave);
        formulas[i].text = `$y_{${i}} = e^{-t/4} \cos \omega t = \textcolor{gold}{${to_fixed(wave.call(0.0), 3, 6)}}$`;
    }
}
