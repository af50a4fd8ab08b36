//! Writing a buffer from columns.

use glam::{DVec3, Vec4};

use crate::script::api::{Receiver, text};
use crate::script::budget::{self, Pace};
use crate::script::failure::{Outcome, fail_with};
use crate::script::library::Operand;
use crate::script::registry::Registry;
use crate::script::session;
use crate::script::value::Value;

pub fn register(api: &mut Registry) {
    let description =
        "Replaces a buffer's cells, row by row, with a column of numbers, vectors or colours. One value fills it.";
    Receiver::SCENE.method(api, "write_buffer(name: buffer_name, values)", description, |_, [name, values]| {
        write(name, values, None)
    });
    let (signature, description) = (
        "write_buffer(name: buffer_name, values, w)",
        "The same, with a number or a column for each cell's fourth number.",
    );
    Receiver::SCENE.method(api, signature, description, |_, [name, values, fourth]| write(name, values, Some(fourth)));
}

fn write(name: Value, values: Value, fourth: Option<Value>) -> Outcome<Value> {
    let name = text(name, "a buffer's name")?;
    let (room, space) = session::read(|world| (world.buffer_cell_count(&name), world.settings().color_space));
    let (room, values) = (room?, Operand::read(values)?);
    let fourth = fourth.map(|fourth| Operand::read(fourth)?.floats()).transpose()?;
    let count = values.rows().or(fourth.as_ref().and_then(|fourth| fourth.rows())).unwrap_or(room);
    budget::charge(200)?;
    budget::charge_rows(4 * count, Pace::Plain)?;
    let rows = 0..count;
    let mut cells: Vec<Vec4> = match values {
        Operand::Vectors([x, y, z]) => {
            rows.map(|row| DVec3::new(x.at(row), y.at(row), z.at(row)).as_vec3().extend(1.0)).collect()
        }
        Operand::Booleans(each) => rows.map(|row| grey(f32::from(each.at(row)))).collect(),
        Operand::Colors(_) | Operand::Text(_) => {
            budget::charge_rows(3 * count, Pace::Slow)?;
            let colors = values.colors()?;
            rows.map(|row| colors.at(row).in_space(space)).collect()
        }
        numbers => {
            let numbers = numbers.floats()?;
            rows.map(|row| grey(numbers.at(row) as f32)).collect()
        }
    };
    if let Some(fourth) = fourth {
        fourth.expect_len(count)?;
        cells.iter_mut().enumerate().for_each(|(row, cell)| cell.w = fourth.at(row) as f32);
    }
    if let Some(row) = cells.iter().position(|cell| !cell.is_finite()) {
        let problem = format!("value {row} is not a finite 32-bit number");
        return Err(fail_with(problem, "look for a division by zero, or a sum that grows without end"));
    }
    session::try_write(|world| world.write_buffer(&name, cells)).map(Value::from)
}

fn grey(number: f32) -> Vec4 {
    Vec4::new(number, number, number, 1.0)
}
