const BARS = 50;
const ROWS = 40;
const STEPS_PER_TICK = 400;

class Sorter {
  constructor(seed) {
    this.state = "shuffle";
    this.values = Array.from({ length: BARS }, (_, i) => i + 1);
    this.at = 0;
    this.swapped = false;
    this.seed = seed;
  }

  roll(sides) {
    this.seed = (this.seed * 16807) % 2147483647;
    return this.seed % sides;
  }

  exchange(a, b) {
    const kept = this.values[a];
    this.values[a] = this.values[b];
    this.values[b] = kept;
  }

  advance() {
    switch (this.state) {
      case "shuffle":
        this.exchange(this.at, this.roll(this.at + 1));
        this.at += 1;
        if (this.at === BARS) this.state = "rewind";
        break;
      case "rewind":
        this.at = 0;
        this.swapped = false;
        this.state = "compare";
        break;
      case "compare":
        this.state = this.values[this.at] > this.values[this.at + 1] ? "swap" : "next";
        break;
      case "swap":
        this.exchange(this.at, this.at + 1);
        this.swapped = true;
        this.state = "next";
        break;
      case "next":
        this.at += 1;
        if (this.at < BARS - 1) {
          this.state = "compare";
        } else if (this.swapped) {
          this.state = "rewind";
        } else {
          this.at = 0;
          this.state = "shuffle";
        }
    }
  }
}

export default function ({ grid }) {
  const bars = grid("bar", BARS, ROWS);
  const sorters = Array.from({ length: ROWS }, (_, row) => new Sorter(row + 1));
  return () => {
    for (let row = 0; row < ROWS; row++) {
      for (let n = 0; n < STEPS_PER_TICK; n++) sorters[row].advance();
      sorters[row].values.forEach((value, i) => {
        const bar = bars[row * BARS + i];
        bar.scale.y = 0.1 * value;
        bar.position.y = 0.05 * value;
      });
    }
  };
}
