//! Refining a still picture. Each pass draws it through another point of the lens, lit from other points of the lights
//! and the sky, and perhaps at another moment. Their light is averaged before bloom and tone mapping.

pub mod average;
pub mod lens;
pub mod moments;
pub mod pass;
pub mod sky_directions;
