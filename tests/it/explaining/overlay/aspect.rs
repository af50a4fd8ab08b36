//! A picture of a fixed shape in outputs of any other.

use glam::{UVec2, uvec2};
use image::{GenericImageView, RgbaImage};

use super::{draw_with, offscreen, open};
use crate::support::{Project, greatest_difference};

const FIELDS: &str = r#"aspect: (2, 1), background: "teal", nodes: [(shape: Box()), (shape: Caption())],
    overlay: [(shape: Circle(radius: 0.1), position: (0.9, 0.2, 0))]"#;

#[track_caller]
fn assert_barred(barred: &RgbaImage, plain: &RgbaImage, corner: UVec2, bar: [u8; 4]) {
    // Scaling down dithers by a pattern that starts at the output's corner.
    assert!(
        greatest_difference(&barred.view(corner.x, corner.y, plain.width(), plain.height()).to_image(), plain) <= 1
    );
    let is_inside = |at: UVec2| at.cmpge(corner).all() && at.cmplt(corner + UVec2::from(plain.dimensions())).all();
    assert!(barred.enumerate_pixels().all(|(x, y, pixel)| is_inside(uvec2(x, y)) || pixel.0 == bar));
}

#[test]
fn another_shape_gets_bars_around_the_same_picture() {
    let (mut studio, mut offscreen) = (open(FIELDS), offscreen());
    for side in [offscreen.max_texture_side, 128] {
        offscreen.max_texture_side = side;
        let plain = draw_with(&mut offscreen, &mut studio, uvec2(200, 100));
        for (size, corner) in [(uvec2(200, 300), uvec2(0, 100)), (uvec2(311, 100), uvec2(55, 0))] {
            assert_barred(&draw_with(&mut offscreen, &mut studio, size), &plain, corner, [0, 0, 0, 255]);
        }
    }
    // It is a pixel off the shape.
    assert_eq!(draw_with(&mut offscreen, &mut studio, uvec2(201, 100))[(200, 0)].0, [0, 128, 128, 255]);
}

#[test]
fn bars_are_sharp_in_every_kind_of_still_and_clear_if_the_background_is() {
    let project = Project::with_scene(&format!("Scene({FIELDS})"));
    for (options, bar) in [(["--supersample", "2"], 255), (["--bits", "16"], 255), (["--transparent", "--time=0"], 0)] {
        let [plain, barred] =
            ["100x50", "100x81"].map(|size| project.render(&[options[0], options[1], "--size", size]));
        assert_barred(&barred, &plain, uvec2(0, 15), [0, 0, 0, bar]);
    }
}

#[test]
fn default_sizes_follow_it() {
    for (aspect, size) in
        [("16, 9", (1280, 720)), ("9, 16", (720, 1280)), ("2.39, 1", (1720, 720)), ("1000, 1", (2880, 2))]
    {
        let project = Project::with_scene(&format!("Scene(aspect: ({aspect}), background: \"red\")"));
        let picture = project.render(&["--samples", "1"]);
        assert_eq!(picture.dimensions(), size);
        assert!(size.1 < 10 || picture.pixels().all(|pixel| pixel.0 == [255, 0, 0, 255]));
    }
    let sheet = Project::with_scene("Scene(aspect: (1, 1))").render(&["--contact-sheet", "0,1"]);
    assert_eq!(sheet.width(), 2 * 270 + 3 * 8);
}
