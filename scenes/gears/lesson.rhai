// Runs the lesson: turns the gears and shows each chapter's words, labels and arrows.
import "outline.rhai" as outline;

const TEETH = #{ driver: 12, wheel: 36, pinion: 12, load: 48 };
const FIRST_RATIO = to_float(TEETH.wheel) / TEETH.driver;
const SECOND_RATIO = to_float(TEETH.load) / TEETH.pinion;
const RATIO = FIRST_RATIO * SECOND_RATIO;

// Each chapter ends just after its marker, by when the crank has made `turns` more turns.
const CHAPTERS = [
    #{
        marker: "Title", heading: "How a gear train works", turns: 0.5,
        sentence: "Four gears on three shafts trade speed for strength.",
        notes: [],
    },
    #{
        marker: "Driver", heading: "1  The driver", turns: 1.25,
        sentence: "The crank turns a small gear, the driver.",
        notes: ["driver_tag", "driver_turn"],
    },
    #{
        marker: "Mesh", heading: "2  Teeth push teeth", turns: 0.25,
        sentence: "Each tooth pushes one of the next gear, which turns the other way.",
        notes: ["push", "driver_turn", "wheel_turn"],
    },
    #{
        marker: "Ratio", heading: "3  The ratio", turns: FIRST_RATIO,
        sentence: "36 teeth against 12: three turns of the driver make one turn of the wheel.",
        notes: ["driver_tag", "wheel_tag"],
    },
    #{
        marker: "Compound", heading: "4  A second stage", turns: 7,
        sentence: "A small gear on the wheel's shaft drives a larger one: four times slower again.",
        notes: ["pinion_tag", "load_tag", "load_turn"],
    },
    #{
        marker: "Torque", heading: "5  Speed becomes torque", turns: RATIO,
        sentence: "Twelve turns go in and one comes out, with twelve times the turning force.",
        notes: ["driver_tag", "load_tag", "driver_turn", "wheel_turn", "load_turn"],
    },
    #{
        marker: "Summary", heading: "3 × 4 = 12", turns: 3,
        sentence: "Ratios multiply. A clock's hour hand follows its minute hand by the same 12 : 1.",
        notes: [],
    },
];
const FADE_SECONDS = 0.4;

// The time at which a chapter hands over to the next.
fn end_of(chapter) { scene.markers[chapter.marker] + 1 }

for name in TEETH.keys() {
    scene[name].shape = outline::gear(TEETH[name]);
}
// Half a tooth's turn puts a gap opposite each driving tooth.
scene["wheel"].rotation.y = 180.0 / TEETH.wheel;
scene["load"].rotation.y = 180.0 / TEETH.load;

let crank = sequence(0);
let start = 0.0;
let total = 0.0;
for chapter in CHAPTERS {
    total += chapter.turns;
    crank = crank.to(total, scene.markers[chapter.marker] - start).wait(1);
    start = end_of(chapter);
}

fn tick(t, dt) {
    let turns = crank.at(t);
    scene["input"].rotation.y = 360 * turns;
    scene["middle"].rotation.y = -360 * turns / FIRST_RATIO;
    scene["output"].rotation.y = 360 * turns / RATIO;

    let lift = tween(t, end_of(CHAPTERS[0]), 2, 0, 1) - tween(t, end_of(CHAPTERS[-2]) + 1, 3, 0, 1);
    scene["housing"].position = vec3(0, 7 * lift, -9 * lift * lift);
    scene["housing"].visible = lift < 1;

    let number = 0;
    while number + 1 < CHAPTERS.len() && end_of(CHAPTERS[number]) < t { number += 1; }
    let chapter = CHAPTERS[number];
    let began = if number == 0 { 0 } else { end_of(CHAPTERS[number - 1]) };
    let fade_in = if number == 0 { 1 } else { progress(t, began, FADE_SECONDS) };
    for name in ["heading", "sentence"] {
        scene[name].text = chapter[name];
        scene[name].color = rgba(1, 1, 1, fade_in);
    }
    for note in scene["notes"].children {
        note.visible = note.name in chapter.notes && t > began + 1;
    }

    let made = turns - crank.at(began);
    let counts = chapter.marker in ["Ratio", "Torque"];
    let slowing = #{ driver: 1, wheel: FIRST_RATIO, pinion: FIRST_RATIO, load: RATIO };
    for name in TEETH.keys() {
        let counter = if counts { "\n" + to_fixed(made / slowing[name], 1) + " turns" } else { "" };
        scene[name + "_tag"].text = `${TEETH[name]} teeth${counter}`;
    }
}
