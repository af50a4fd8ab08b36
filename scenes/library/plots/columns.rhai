// Making columns. A live plot is drawn in every tick, so the library works on whole columns wherever it can.

export const NAN = 0.0 / 0.0;

/// A column from a list of numbers, in which `()` is a gap.
fn numbers(list) {
    1.0 * column(if type_of(list) == "array" { list.map(|item| item ?? NAN) } else { list })
}

/// The same for a list of points.
fn vectors(list) {
    if type_of(list) == "Vectors" { return list; }
    if type_of(list) != "array" || list.some(|item| item != () && !is_point(item)) {
        throw "expected a function, or a list of points\nhint: write `|x| x * x`, or give x and y as two lists";
    }
    if list.len() == 0 { column(0, vec3()) } else { column(list.map(|item| as_vector(item))) }
}

fn is_point(value) {
    type_of(value) == "vec3" || type_of(value) == "array"
}

fn as_vector(item) {
    if type_of(item) == "array" && item.len() == 2 { vec3(item[0], item[1], 0) } else { vec3(item ?? NAN) }
}

/// One column of a table, as an array.
fn cells(table, name) {
    if type_of(table) != "array" || type_of(name) != "string" || table.some(|row| type_of(row) != "map") {
        throw "expected a table and the names of its columns\nhint: write `data.cycle, \"volume\", \"pressure\"`";
    }
    if table.len() > 0 && !table.some(|row| name in row) {
        throw "the table has no column `" + name + "`\nhint: its columns are " + table[0].keys();
    }
    table.map(|row| row.get(name))
}

/// What a function gives for each row: a column of numbers or of points.
fn results(function, inputs) {
    // Plain maths takes the whole column at once. One row is checked, since `random()` would be the same in all.
    try {
        let all = function.call(inputs);
        let row = inputs.len / 3;
        let one = function.call(inputs[row]);
        let agrees = all[row] == one || distance(vec3(all[row]), vec3(one)) < 1e-9 || `${all[row]}` == `${one}`;
        if agrees && type_of(all) != "array" && all.len == inputs.len { return 1.0 * all; }
    } catch {}

    let each = inputs.to_array().map(|input| function.call(input));
    let first = each.find(|result| result != ()) ?? NAN;
    if is_point(first) { return vectors(each); }
    if type_of(first) != "f64" && type_of(first) != "i64" {
        throw "the function gives " + first.to_debug() + "\nhint: it must give a number, a point, or `()` for a gap";
    }
    numbers(each)
}

/// Two columns of points, one after the other.
fn joined(first, second) {
    let both = column(first.len + second.len, vec3());
    both[column(0..first.len)] = first;
    both[column(first.len..both.len)] = second;
    both
}

/// Splits each row into a count of parts, which is 1 or more. Gives each part's `row`, and its `place` in that.
fn split_rows(counts) {
    let starts = running_sum(counts).to_int() - counts;
    let is_start = column(sum(counts), 0);
    is_start[starts] = 1;
    let row = running_sum(is_start).to_int() - 1;
    #{ row: row, place: column(0..row.len) - starts[row] }
}
