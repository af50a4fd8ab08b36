// 40 rows of bars being shuffled and sorted: a state machine that switches on strings, and methods with `this`.
const BARS = 50;
const ROWS = 40;
const STEPS_PER_TICK = 400;

fn roll(sides) {
    this.seed = this.seed * 16807 % 2147483647;
    this.seed % sides
}

fn exchange(a, b) {
    let kept = this.values[a];
    this.values[a] = this.values[b];
    this.values[b] = kept;
}

fn advance() {
    switch this.state {
        "shuffle" => {
            let other = this.roll(this.at + 1);
            this.exchange(this.at, other);
            this.at += 1;
            if this.at == BARS { this.state = "rewind"; }
        }
        "rewind" => {
            this.at = 0;
            this.swapped = false;
            this.state = "compare";
        }
        "compare" => {
            this.state = if this.values[this.at] > this.values[this.at + 1] { "swap" } else { "next" };
        }
        "swap" => {
            this.exchange(this.at, this.at + 1);
            this.swapped = true;
            this.state = "next";
        }
        "next" => {
            this.at += 1;
            if this.at < BARS - 1 {
                this.state = "compare";
            } else if this.swapped {
                this.state = "rewind";
            } else {
                this.at = 0;
                this.state = "shuffle";
            }
        }
    }
}

let bars = scene.all("bar");
let sorters = [];
for row in 0..ROWS {
    let values = [];
    for i in 0..BARS { values.push(i + 1); }
    sorters.push(#{ state: "shuffle", values: values, at: 0, swapped: false, seed: row + 1 });
}

fn tick(t, dt) {
    for row in 0..ROWS {
        for n in 0..STEPS_PER_TICK { sorters[row].advance(); }
        for (value, i) in sorters[row].values {
            let bar = bars[row * BARS + i];
            bar.scale.y = 0.1 * value;
            bar.position.y = 0.05 * value;
        }
    }
}
