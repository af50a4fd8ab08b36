//! Tells a picture whose alpha is a shape with hard edges from one whose alpha fades.

/// The side of the blocks that are judged, and the step from one to the next. The step is longer, and odd, so that the
/// edges of a regular pattern do not all fall between blocks.
const BLOCK: usize = 16;
const STEP: usize = 23;
/// An antialiased wire one texel wide reaches about 0.5, white noise 0.33, and a fade almost 0.
const LEAST_CRISPNESS: f32 = 0.4;

/// Compares the variance of `alpha` in each block with that of a block of the same mean that has only 0 and 1.
pub fn is_crisp(width: usize, height: usize, alpha: impl Fn(usize, usize) -> f32) -> bool {
    let (mut variance, mut most) = (0.0, 0.0);
    for top in (0..height).step_by(STEP) {
        for left in (0..width).step_by(STEP) {
            let (xs, ys) = (left..width.min(left + BLOCK), top..height.min(top + BLOCK));
            let count = (xs.len() * ys.len()) as f32;
            let values = ys.flat_map(|y| xs.clone().map(move |x| (x, y))).map(|(x, y)| alpha(x, y));
            let (sum, squares) = values.fold((0.0, 0.0), |(sum, squares), it| (sum + it, squares + it * it));
            let mean = sum / count;
            variance += squares / count - mean * mean;
            most += mean - mean * mean;
        }
    }
    variance >= LEAST_CRISPNESS * most
}
