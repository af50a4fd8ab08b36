//! Making, taking apart and mixing colours. Channels are sRGB, as typed in a scene.

use std::any::TypeId;
use std::mem::take;

use csscolorparser::Color as Css;
use glam::Vec4;
use rhai::{Array, Dynamic};

use super::each::common_rows;
use super::failure::try_array;
use super::topic::mutating;
use super::value::clamped;
use super::{Column, Each, Outcome, Topic, Value, fail, number, work};
use crate::format::Color;

/// The extra work units that a change of colour space costs, for its powers and roots.
const CONVERSION_UNITS: u64 = 4;

pub fn register(api: &mut Topic) {
    api.heading("Colours");
    register_constructors(api);
    register_channels(api);
}

fn register_constructors(api: &mut Topic) {
    let description = "A colour from a CSS string, or from an array of three or four numbers.";
    api.formula("color(css) -> color", description, |[css]| css.colors().map(Value::Colors));
    api.function("color(css) -> color", "", |items: Array| match items.len() {
        3 | 4 => try_array(|index| items.get(index).map_or(Ok(1.0), |item| Ok(number(item)? as f32))).map(Color),
        len => Err(fail(format!("a colour has three or four numbers, not {len}"))),
    });
    api.formula("rgb(red, green, blue) -> color", "A colour from sRGB channels, each from 0 to 1.", |inputs| {
        build(inputs, |[red, green, blue]| Css::new(red, green, blue, 1.0))
    });
    api.formula("rgba(red, green, blue, alpha) -> color", "As `rgb`. Alpha below 1 is see-through.", |inputs| {
        build::<4>(inputs, Css::from)
    });
    let description = "A colour from a hue in degrees, and the rest from 0 to 1. Lightness 0.5 is the purest.";
    api.formula("hsl(hue, saturation, lightness) -> color", description, |inputs| {
        build(inputs, |[hue, saturation, lightness]| Css::from_hsla(hue, saturation, lightness, 1.0))
    });
    api.formula("hsv(hue, saturation, value) -> color", "As `hsl`, but value 1 is the purest.", |inputs| {
        build(inputs, |[hue, saturation, value]| Css::from_hsva(hue, saturation, value, 1.0))
    });
    let description = "A colour whose brightness stays even as the hue turns: try `oklch(0.75, 0.15, degrees)`.";
    api.formula("oklch(lightness, chroma, hue) -> color", description, |inputs| {
        build(inputs, |[lightness, chroma, hue]| Css::from_oklcha(lightness, chroma, hue.to_radians(), 1.0).clamp())
    });
    api.formula("with_alpha(color, alpha) -> color", "The same colour with another alpha.", |[color, alpha]| {
        with_channel(color, 3, alpha)
    });
}

fn register_channels(api: &mut Topic) {
    let receivers = [(TypeId::of::<Color>(), "color"), (TypeId::of::<Column<Color>>(), "Colors")];
    for (receiver, type_name) in receivers {
        let described = |description: String| if type_name == "color" { description } else { String::new() };
        let getter = |name| format!("get {name}(color: {type_name}) -> number");
        for (index, (name, full_name)) in CHANNELS.into_iter().enumerate() {
            let description = described(format!("The {full_name} channel, from 0 to 1."));
            api.formula_on([receiver], &getter(name), &description, move |[color]| {
                color.colors()?.map(|color| f64::from(color.0[index])).map(Value::Floats)
            });
            let set = mutating(Box::new(move |arguments| {
                let (color, value) = (Value::read(arguments[0].clone())?, Value::read(arguments[1].take())?);
                *arguments[0] = with_channel(color, index, value)?.into_dynamic()?;
                Ok(Dynamic::UNIT)
            }));
            let signature = format!("set {name}(color: {type_name}, value: number)");
            api.raw(&[receiver, TypeId::of::<Dynamic>()], &signature, "", set);
        }
        for (index, name) in ["hue", "saturation", "lightness"].into_iter().enumerate() {
            let description = described(format!("The {name}, as `hsl` takes it."));
            api.formula_on([receiver], &getter(name), &description, move |[color]| {
                color.colors()?.map(|color| f64::from(css(color).to_hsla()[index])).map(Value::Floats)
            });
        }
    }
}

const CHANNELS: [(&str, &str); 4] = [("r", "red"), ("g", "green"), ("b", "blue"), ("a", "alpha")];

fn css(color: Color) -> Css {
    clamped(color).0.into()
}

fn build<const N: usize>(mut inputs: [Value; N], make: fn([f32; N]) -> Css) -> Outcome<Value> {
    let inputs: [Each<f64>; N] = try_array(|index| take(&mut inputs[index]).floats())?;
    let rows = common_rows(inputs.each_ref().map(Each::rows))?;
    let color_at = |row| Color(make(inputs.each_ref().map(|input| input.at(row) as f32)).to_array());
    Each::tabulate(rows, color_at).map(Value::Colors)
}

fn with_channel(color: Value, index: usize, value: Value) -> Outcome<Value> {
    let changed = color.colors()?.zip(&value.floats()?, |mut color, value| {
        color.0[index] = value as f32;
        color
    });
    changed.map(Value::Colors)
}

pub fn channels(color: Value) -> Outcome<[Each<f64>; 4]> {
    let colors = color.colors()?;
    try_array(|index| colors.map(|color| f64::from(color.0[index])))
}

pub fn from_channels(channels: [Each<f64>; 4]) -> Outcome<Value> {
    build(channels.map(Value::Floats), Css::from)
}

pub fn mix([from, to, amount]: [Value; 3]) -> Outcome<Value> {
    let (from, to, amount) = (from.colors()?, to.colors()?, amount.floats()?);
    let rows = common_rows([from.rows(), to.rows(), amount.rows()])?;
    work::charge(CONVERSION_UNITS * rows.unwrap_or(1) as u64)?;
    Each::tabulate(rows, |row| mix_in_oklab(from.at(row), to.at(row), amount.at(row) as f32)).map(Value::Colors)
}

fn mix_in_oklab(from: Color, to: Color, amount: f32) -> Color {
    // The way through Oklab and back is not exact, and the ends must be.
    if amount == 0.0 || from == to {
        return from;
    }
    if amount == 1.0 {
        return to;
    }
    let [from, to] = [from, to].map(|color| Vec4::from(css(color).to_oklaba()));
    let [lightness, a, b, alpha] = from.lerp(to, amount).to_array();
    Color(Css::from_oklaba(lightness, a, b, alpha).clamp().to_array())
}
