//! Reading and comparing pictures.

use std::path::Path;

use image::RgbaImage;

pub type Rgb = [u8; 3];

#[track_caller]
pub fn read_picture(path: impl AsRef<Path>) -> RgbaImage {
    let path = path.as_ref();
    image::open(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display())).into_rgba8()
}

pub fn color_at(picture: &RgbaImage, x: u32, y: u32) -> Rgb {
    let [red, green, blue, _] = picture.get_pixel(x, y).0;
    [red, green, blue]
}

pub fn center_color(picture: &RgbaImage) -> Rgb {
    color_at(picture, picture.width() / 2, picture.height() / 2)
}

/// Whether no channel differs by more than `levels`.
pub fn is_near(color: Rgb, expected: Rgb, levels: u8) -> bool {
    color.iter().zip(expected).all(|(channel, expected)| channel.abs_diff(expected) <= levels)
}

/// The greatest difference in any channel of any pixel.
#[track_caller]
pub fn greatest_difference(one: &RgbaImage, other: &RgbaImage) -> u8 {
    assert_eq!(one.dimensions(), other.dimensions());
    one.iter().zip(other.iter()).map(|(one, other)| one.abs_diff(*other)).max().unwrap_or(0)
}

/// The bytes of a small PNG file of one colour.
pub fn plain_png([red, green, blue]: Rgb) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let picture = RgbaImage::from_pixel(4, 4, [red, green, blue, 255].into());
    picture.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}
