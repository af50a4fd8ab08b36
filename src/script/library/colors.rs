//! Making, taking apart and mixing colours. Channels are sRGB, as typed in a scene.

use std::mem::take;

use csscolorparser::Color as Css;
use glam::Vec4;

use super::rows::each::common_rows;
use super::rows::operand::clamped;
use super::{Each, Operand, number};
use crate::diagnostic::Diagnostic;
use crate::format::Color;
use crate::script::budget;
use crate::script::failure::{Outcome, fail, try_array};
use crate::script::registry::{Quick, Registry, Word};
use crate::script::value::{Array, Tag, Tags, Value};

/// What a change of colour space costs, for its powers and roots.
const STEPS_PER_CONVERSION: usize = 20;
/// What making a colour from other numbers costs.
const STEPS_PER_COLOR: usize = 3;

pub fn register(api: &mut Registry) {
    api.heading("Colours");
    register_constructors(api);
    register_channels(api);
}

fn register_constructors(api: &mut Registry) {
    let description = "A colour from a CSS string, or from an array of three or four numbers.";
    api.formula("color(css) -> color", description, |[css]| css.colors().map(Operand::Colors));
    api.function("color(css) -> color", "", |items: Array| match items.len() {
        3 | 4 => try_array(|index| items.get(index).map_or(Ok(1.0), |item| Ok(number(item)? as f32))).map(Color),
        len => Err(fail(format!("a colour has three or four numbers, not {len}"))),
    });
    constructor(
        api,
        "rgb(red, green, blue) -> color",
        "A colour from sRGB channels, each from 0 to 1.",
        STEPS_PER_COLOR,
        |[red, green, blue]| Css::new(red, green, blue, 1.0),
    );
    constructor::<4>(
        api,
        "rgba(red, green, blue, alpha) -> color",
        "As `rgb`. Alpha below 1 is see-through.",
        STEPS_PER_COLOR,
        Css::from,
    );
    let description = "A colour from a hue in degrees, and the rest from 0 to 1. Lightness 0.5 is the purest.";
    constructor(
        api,
        "hsl(hue, saturation, lightness) -> color",
        description,
        STEPS_PER_COLOR,
        |[hue, saturation, lightness]| Css::from_hsla(hue, saturation, lightness, 1.0),
    );
    constructor(
        api,
        "hsv(hue, saturation, value) -> color",
        "As `hsl`, but value 1 is the purest.",
        STEPS_PER_COLOR,
        |[hue, saturation, value]| Css::from_hsva(hue, saturation, value, 1.0),
    );
    let description = "A colour whose brightness stays even as the hue turns: try `oklch(0.75, 0.15, degrees)`.";
    constructor(
        api,
        "oklch(lightness, chroma, hue) -> color",
        description,
        STEPS_PER_CONVERSION,
        |[lightness, chroma, hue]| Css::from_oklcha(lightness, chroma, hue.to_radians(), 1.0).clamp(),
    );
    api.formula("with_alpha(color, alpha) -> color", "The same colour with another alpha.", |[color, alpha]| {
        with_channel(color, 3, alpha)
    });
    let names = COLOR_MAPS.map(|(name, _)| format!("`{name}`")).join(", ");
    let description = format!("The colour at an amount from 0 to 1 along a colour map: {names}.");
    api.formula("color_map(name, amount) -> color", &description, color_map);
}

const COLOR_MAPS: [(&str, colorous::Gradient); 13] = [
    ("viridis", colorous::VIRIDIS),
    ("magma", colorous::MAGMA),
    ("inferno", colorous::INFERNO),
    ("plasma", colorous::PLASMA),
    ("cividis", colorous::CIVIDIS),
    ("turbo", colorous::TURBO),
    ("spectral", colorous::SPECTRAL),
    ("red_blue", colorous::RED_BLUE),
    ("blues", colorous::BLUES),
    ("greens", colorous::GREENS),
    ("oranges", colorous::ORANGES),
    ("reds", colorous::REDS),
    ("greys", colorous::GREYS),
];

fn color_map([name, amount]: [Operand; 2]) -> Outcome<Operand> {
    let Operand::Text(name) = name else { return Err(name.unexpected("a colour map's name, such as \"viridis\"")) };
    let Some((_, map)) = COLOR_MAPS.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name)) else {
        let problem = Diagnostic::error(format!("there is no colour map `{name}`"));
        return Err(problem.suggest(&name, COLOR_MAPS.map(|(known, _)| known)).into());
    };
    budget::charge(STEPS_PER_CONVERSION * amount.rows().unwrap_or(1))?;
    let color_at = |amount: f64| {
        let channels = map.eval_continuous(if amount.is_nan() { 0.0 } else { amount.clamp(0.0, 1.0) }).into_array();
        let [red, green, blue] = channels.map(|channel| f32::from(channel) / 255.0);
        Color([red, green, blue, 1.0])
    };
    amount.floats()?.map(color_at).map(Operand::Colors)
}

fn constructor<const N: usize>(
    api: &mut Registry,
    signature: &str,
    description: &str,
    steps: usize,
    make: fn([f32; N]) -> Css,
) {
    api.formula(signature, description, move |inputs| {
        budget::charge(steps * inputs.iter().find_map(Operand::rows).unwrap_or(1))?;
        build(inputs, make)
    });
    let quick = Quick::new(vec![Tag::Float; N], Tag::Color, move |words| {
        Color(make(std::array::from_fn(|index| f64::from_bits(words[index]) as f32)).to_array()).write(words);
        true
    });
    api.add_quick(signature, quick.costing(steps as u32));
}

fn register_channels(api: &mut Registry) {
    let receivers = [(Tags::from(Tag::Color), "color"), (Tag::Colors.into(), "Colors")];
    for (receiver, type_name) in receivers {
        let described = |description: String| if type_name == "color" { description } else { String::new() };
        let getter = |name| format!("get {name}(color: {type_name}) -> number");
        for (index, (name, full_name)) in CHANNELS.into_iter().enumerate() {
            let description = described(format!("The {full_name} channel, from 0 to 1."));
            api.formula_on(receiver, &getter(name), &description, move |[color]| {
                color.colors()?.map(|color| f64::from(color.0[index])).map(Operand::Floats)
            });
            let set = move |arguments: &mut [Value]| {
                let (color, value) = (Operand::read(arguments[0].clone())?, Operand::read(arguments[1].take())?);
                arguments[0] = with_channel(color, index, value)?.into_value()?;
                Ok(Value::Unit)
            };
            let signature = format!("set {name}(color: {type_name}, value: number)");
            api.raw_mutator(&[receiver, Tags::ANY], &signature, "", set);
        }
        for (index, name) in ["hue", "saturation", "lightness"].into_iter().enumerate() {
            let description = described(format!("The {name}, as `hsl` takes it."));
            api.formula_on(receiver, &getter(name), &description, move |[color]| {
                color.colors()?.map(|color| f64::from(css(color).to_hsla()[index])).map(Operand::Floats)
            });
        }
    }
}

const CHANNELS: [(&str, &str); 4] = [("r", "red"), ("g", "green"), ("b", "blue"), ("a", "alpha")];

fn css(color: Color) -> Css {
    clamped(color).0.into()
}

fn build<const N: usize>(mut inputs: [Operand; N], make: fn([f32; N]) -> Css) -> Outcome<Operand> {
    let inputs: [Each<f64>; N] = try_array(|index| take(&mut inputs[index]).floats())?;
    let rows = common_rows(inputs.each_ref().map(Each::rows))?;
    let color_at = |row| Color(make(inputs.each_ref().map(|input| input.at(row) as f32)).to_array());
    Each::tabulate(rows, color_at).map(Operand::Colors)
}

fn with_channel(color: Operand, index: usize, value: Operand) -> Outcome<Operand> {
    let changed = color.colors()?.zip(&value.floats()?, |mut color, value| {
        color.0[index] = value as f32;
        color
    });
    changed.map(Operand::Colors)
}

pub fn channels(color: Operand) -> Outcome<[Each<f64>; 4]> {
    let colors = color.colors()?;
    try_array(|index| colors.map(|color| f64::from(color.0[index])))
}

pub fn from_channels(channels: [Each<f64>; 4]) -> Outcome<Operand> {
    build(channels.map(Operand::Floats), Css::from)
}

pub fn mix([from, to, amount]: [Operand; 3]) -> Outcome<Operand> {
    let (from, to, amount) = (from.colors()?, to.colors()?, amount.floats()?);
    let rows = common_rows([from.rows(), to.rows(), amount.rows()])?;
    budget::charge(3 * STEPS_PER_CONVERSION * rows.unwrap_or(1))?;
    Each::tabulate(rows, |row| mix_in_oklab(from.at(row), to.at(row), amount.at(row) as f32)).map(Operand::Colors)
}

fn mix_in_oklab(from: Color, to: Color, amount: f32) -> Color {
    // Converting to Oklab and back is not exact, and a mix must give its end colours exactly.
    if amount == 0.0 || from == to {
        return from;
    }
    if amount == 1.0 {
        return to;
    }
    let [from, to] = [from, to].map(|color| Vec4::from(clamped(color).to_oklab()));
    Color::from_oklab(from.lerp(to, amount).to_array())
}
