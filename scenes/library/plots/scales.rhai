// Round ticks, and the numbers beside them.

// The most ticks on one axis, and the most of them that get a number.
const MOST_TICKS = 400;
const MOST_NUMBERS = 16;

/// The smallest step of 1, 2 or 5 times a power of ten that makes at most `count` parts of a length.
fn round_step(length, count) {
    let least = 0.999 * length / count;
    let power = pow(10, floor(log(least)));
    [1, 2, 5, 10].find(|factor| factor * power >= least) * power
}

fn range_around(values) {
    let known = values[abs(values) < 1e100];
    if known.len == 0 { return [0, 1]; }
    let room = if min(known) == max(known) { max(abs(min(known)) / 10, 1) } else { 0 };
    let step = round_step(max(known) - min(known) + 2 * room, 8);
    [step * floor((min(known) - room) / step + 1e-9), step * ceil((max(known) + room) / step - 1e-9)]
}

/// The ticks of a range, each with its `share` of the way along, its `value` and its `text`. With no `step`, they are
/// as many as fit in `room`, which is measured in the size of the numbers. Those may stand side by side or in a stack.
fn ticks(from, span, step, room, side_by_side) {
    if step != () && (type_of(step) != "i64" && type_of(step) != "f64" || step <= 0) {
        throw "a step between ticks must be a number above 0\nhint: leave it out for a round one";
    }
    let low = min(from, from + span);
    let high = max(from, from + span);
    let largest = max(-low, high);
    if step == () {
        step = round_step(high - low, clamp(room / 2.2, 2.5, 10));
        let width = text(if low < 0 { -largest } else { largest }, step, largest).len() - 2;
        if side_by_side { step = round_step(high - low, clamp(room / (1.5 + 0.5 * min(width, 9)), 2.5, 12)); }
    }
    if (high - low) / step > MOST_TICKS {
        throw `a step of ${step} makes over ${MOST_TICKS} ticks` + "\nhint: make it larger, or leave it out";
    }
    let every = ceil((high - low) / step / (MOST_NUMBERS - 1) - 1e-9).to_int().max(1);
    let all = [];
    for count in ceil(low / step - 1e-6).to_int()..=floor(high / step + 1e-6).to_int() {
        let value = count * step;
        let label = if count % every == 0 { text(value, step, largest) } else { "" };
        all.push(#{ share: (value - from) / span, value: value, text: label });
    }
    all
}

/// How many decimals the multiples of a step need. One that is not round, such as a third, gets three figures.
fn decimals(step) {
    let most = max(2 - floor(log(step)), 0).to_int();
    for count in 0..most {
        let scaled = step * pow(10, count);
        if abs(scaled - round(scaled)) < 1e-6 * scaled { return count; }
    }
    most
}

/// A number as a formula. All on one axis have the same decimals, and the same power of ten if they need one.
fn text(value, step, largest) {
    if value == 0 { return "$0$"; }
    let exponent = floor(log(largest) + 1e-9).to_int();
    let power = pow(10, exponent);
    if (exponent >= 6 || exponent < -3) && decimals(step / power) <= 3 {
        "$" + to_fixed(value / power, decimals(step / power)) + "{\\times}10^{" + exponent + "}$"
    } else {
        "$" + to_fixed(value, decimals(step)) + "$"
    }
}

/// Puts a label at a position, by the side of it that `align` and `vertical_align` name.
fn set_label(label, position, size, align, vertical_align) {
    label.position = position;
    label.shape.size = size;
    label.shape.align = align;
    label.shape.vertical_align = vertical_align;
}

/// Shows each of `numbers` with one of a group of labels, and hides the labels that are left.
fn show(labels, numbers, size) {
    let shown = numbers.filter(|number| number.text != "");
    labels.visible = column(0..labels.len) < shown.len();
    for (number, row) in shown {
        let label = labels[row];
        label.text = number.text;
        set_label(label, number.position, size, number.align, number.vertical_align);
    }
}
