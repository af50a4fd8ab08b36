//! Round numbers, for the steps of drags, rulers and grids, and for what is written into files.

pub fn power_of_ten_below(number: f64) -> f64 {
    10f64.powf(number.log10().floor())
}

pub fn rounded(vector: glam::DVec3, step: f64) -> glam::DVec3 {
    vector.map(|number| round_to(number, step))
}

/// The nearest multiple of `step`, cleaned of float error, so that it is written as 0.3 and not 0.30000000000000004.
pub fn round_to(number: f64, step: f64) -> f64 {
    let multiple = (number / step).round() * step;
    // Adding zero turns -0 into 0.
    format!("{multiple:.11e}").parse().unwrap_or(multiple) + 0.0
}
