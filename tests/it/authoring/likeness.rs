//! How far a picture is from a reference.

use std::path::{Path, PathBuf};

use image::RgbaImage;

use crate::support::{color_at, is_near, read_picture};

/// Measured where either picture differs from the reference's top left corner, since the rest is background.
#[derive(Clone, Copy, Debug)]
pub struct Likeness {
    /// In levels of 255, over the three channels.
    pub mean_error: f64,
    /// The share of pixels with a channel that is off by more than 8.
    pub bad_share: f64,
    /// The intersection of the two silhouettes over their union.
    pub overlap: f64,
}

impl Likeness {
    pub fn of(reference: &RgbaImage, picture: &RgbaImage) -> Self {
        assert_eq!(reference.dimensions(), picture.dimensions());
        let background = color_at(reference, 0, 0);
        let [mut either, mut both, mut bad, mut error] = [0.0; 4];
        for (x, y, _) in reference.enumerate_pixels() {
            let colors @ [expected, actual] = [reference, picture].map(|picture| color_at(picture, x, y));
            let shown = colors.map(|color| !is_near(color, background, 1));
            if shown.contains(&true) {
                either += 1.0;
                both += f64::from(shown == [true; 2]);
                bad += f64::from(!is_near(actual, expected, 8));
                error += expected.iter().zip(actual).map(|(one, other)| f64::from(one.abs_diff(other))).sum::<f64>();
            }
        }
        Self { mean_error: error / 3.0 / either, bad_share: bad / either, overlap: both / either }
    }

    /// Says what is wrong if `picture` is less like the reference than this, and keeps it to be looked at.
    pub fn complaint(self, reference: &Path, picture: &RgbaImage) -> Option<String> {
        let found = Self::of(&read_picture(reference), picture);
        if found.mean_error <= self.mean_error && found.bad_share <= self.bad_share && found.overlap >= self.overlap {
            return None;
        }
        let kept =
            PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(reference.with_extension("png").file_name().unwrap());
        picture.save(&kept).unwrap();
        Some(format!("{} is not like {}: {found:?}", kept.display(), reference.display()))
    }
}
