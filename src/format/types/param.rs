//! Parameters: the values that a scene offers to the panel, `--set` and scripts.

use glam::DVec3;
use serde::Serialize;

use crate::diagnostic::Diagnostic;
use crate::format::{Color, MAX_MAGNITUDE, Positive, Real, Table, Triple, choice, record};

choice! {
    /// A value that scripts read as `params.NAME`, and that the panel and `--set` can change.
    Param {
        Number(NumberParam),
        Integer(IntegerParam),
        Toggle(ToggleParam),
        Choice(ChoiceParam),
        Color(ColorParam),
        Vector(VectorParam),
    }
}

record! {
    /// A number, shown as a slider.
    NumberParam {
        /// Its value.
        value: Real = Real(0.0),
        /// The least value allowed.
        min: Option<Real> = None,
        /// The greatest value allowed.
        max: Option<Real> = None,
        /// The slider's step.
        step: Option<Positive> = None,
    }
}

record! {
    /// A whole number, shown as a slider.
    IntegerParam {
        /// Its value.
        value: i64 = 0,
        /// The least value allowed.
        min: Option<i64> = None,
        /// The greatest value allowed.
        max: Option<i64> = None,
    }
}

record! {
    /// On or off, shown as a checkbox.
    ToggleParam {
        /// Its value.
        value: bool = false,
    }
}

record! {
    /// One of several strings, shown as a menu.
    ChoiceParam {
        /// Its value. Left out, the first option.
        value: Option<String> = None,
        /// The strings to choose from.
        options: Vec<String> = Vec::new(),
    }
}

record! {
    /// A colour, shown as a picker.
    ColorParam {
        /// Its value.
        value: Color = Color::WHITE,
    }
}

record! {
    /// Three numbers.
    VectorParam {
        /// Its value.
        value: Triple = Triple::default(),
        /// The least value allowed for each number.
        min: Option<Real> = None,
        /// The greatest value allowed for each number.
        max: Option<Real> = None,
    }
}

/// What a parameter is set to.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum ParamValue {
    /// For a `Number`.
    Number(f64),
    /// For an `Integer`.
    Integer(i64),
    /// For a `Toggle`.
    Toggle(bool),
    /// One of a `Choice`'s options.
    Choice(String),
    /// For a `Color`.
    Color(Color),
    /// For a `Vector`. Make it from a `DVec3` with `into`.
    Vector(Triple),
}

impl Param {
    /// The parameter of a name. An error has no source location.
    pub fn find<'a>(params: &'a Table<Self>, name: &str) -> Result<&'a Self, Diagnostic> {
        params.get(name).ok_or_else(|| {
            let problem = Diagnostic::error(format!("there is no parameter named `{name}`"));
            problem.hint("this scene has no `params`").suggest(name, params.keys())
        })
    }

    /// The strings that a `Choice` offers.
    pub fn options(&self) -> &[String] {
        if let Self::Choice(choice) = self { &choice.options } else { &[] }
    }

    /// The value in the file.
    pub fn value(&self) -> ParamValue {
        match self {
            Self::Number(number) => ParamValue::Number(number.value.0),
            Self::Integer(integer) => ParamValue::Integer(integer.value),
            Self::Toggle(toggle) => ParamValue::Toggle(toggle.value),
            Self::Choice(choice) => {
                ParamValue::Choice(choice.value.as_ref().or(choice.options.first()).cloned().unwrap_or_default())
            }
            Self::Color(color) => ParamValue::Color(color.value),
            Self::Vector(vector) => ParamValue::Vector(vector.value),
        }
    }

    /// Reads a value as `--set` writes it.
    pub fn parse(&self, text: &str) -> Result<ParamValue, Diagnostic> {
        let text = text.trim();
        let wrong = |expected: &str| Diagnostic::error(format!("expected {expected}, found `{text}`"));
        let numbers = || -> Option<Vec<f64>> {
            text.trim_matches(['(', ')']).split(',').map(|number| number.trim().parse().ok()).collect()
        };
        let value = match self {
            Self::Number(_) => ParamValue::Number(text.parse().map_err(|_| wrong("a number"))?),
            Self::Integer(_) => ParamValue::Integer(text.parse().map_err(|_| wrong("a whole number"))?),
            Self::Toggle(_) => ParamValue::Toggle(text.to_lowercase().parse().map_err(|_| wrong("`true` or `false`"))?),
            Self::Choice(_) => ParamValue::Choice(text.to_owned()),
            Self::Color(_) => ParamValue::Color(match numbers().filter(|channels| channels.len() > 1) {
                Some(channels) => {
                    serde_json::from_value(channels.into()).map_err(|e| Diagnostic::error(e.to_string()))?
                }
                None => Color::parse(text).map_err(Diagnostic::error)?,
            }),
            Self::Vector(_) => match numbers().as_deref() {
                Some(&[x, y, z]) => ParamValue::Vector(DVec3::new(x, y, z).into()),
                _ => return Err(wrong("three numbers such as `8,10,-10`")),
            },
        };
        self.allows(&value).map(|()| value)
    }

    /// Checks a value's kind and range.
    pub fn allows(&self, value: &ParamValue) -> Result<(), Diagnostic> {
        let real = |limit: Option<Real>| limit.map(|limit| limit.0);
        let whole = |limit: Option<i64>| limit.map(|limit| limit as f64);
        match (self, value) {
            (Self::Number(param), ParamValue::Number(number)) => within(*number, real(param.min), real(param.max)),
            (Self::Integer(param), ParamValue::Integer(integer)) => {
                within(*integer as f64, whole(param.min), whole(param.max))
            }
            (Self::Vector(param), ParamValue::Vector(vector)) => {
                vector.0.iter().try_for_each(|number| within(number.0, real(param.min), real(param.max)))
            }
            (Self::Choice(param), ParamValue::Choice(option)) if !param.options.contains(option) => {
                let problem = Diagnostic::error(format!("`{option}` is not one of the options"));
                Err(problem.hint("list them as `options: [\"a\", \"b\"]`").suggest(option, &param.options))
            }
            (Self::Choice(_), ParamValue::Choice(_))
            | (Self::Toggle(_), ParamValue::Toggle(_))
            | (Self::Color(_), ParamValue::Color(_)) => Ok(()),
            _ => Err(Diagnostic::error("this value is of another kind than its parameter")),
        }
    }
}

fn within(value: f64, min: Option<f64>, max: Option<f64>) -> Result<(), Diagnostic> {
    let problem = match (min, max) {
        _ if value.is_nan() || value.abs() > MAX_MAGNITUDE => {
            format!("{value} is not a finite number, at most 1e15 in size")
        }
        (Some(min), Some(max)) if min > max => format!("`min` ({min}) is above `max` ({max})"),
        (Some(min), _) if value < min => format!("{value} is below the parameter's `min` of {min}"),
        (_, Some(max)) if value > max => format!("{value} is above the parameter's `max` of {max}"),
        _ => return Ok(()),
    };
    Err(Diagnostic::error(problem).hint("change the value, or the range in the scene's `params`"))
}
