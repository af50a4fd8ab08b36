//! Single pictures.

use image::GenericImageView;

use super::{ORANGE, SKY, assert_square_at_time, decode, render, sliding_square};
use crate::support::{Project, color_at, greatest_difference, is_near};

#[test]
fn a_still_shows_its_moment_in_the_colours_typed() {
    let project = sliding_square();
    assert_eq!(render(&project, "-o new/folder/OUT.PNG --time 0.5").succeeded().stdout, "");
    let [picture] = &decode(&project, "new/folder/OUT.PNG")[..] else { panic!("a still has one frame") };
    assert_eq!(picture.dimensions(), (128, 64));
    assert_square_at_time(picture, 0.5);
    assert_eq!((color_at(picture, 64, 32), color_at(picture, 0, 0)), (ORANGE, SKY));
}

#[test]
fn a_see_through_edge_keeps_its_colour() {
    let project = sliding_square();
    // The square's left edge is then half way across pixel 16.
    for options in ["", "--supersample 2 --samples 1"] {
        render(&project, &format!("-o out.png --transparent --time 0.0078125 {options}")).succeeded();
        let picture = project.picture("out.png");
        assert_eq!([0, 32].map(|x| picture.get_pixel(x, 32)[3]), [0, 255]);
        assert!(picture.get_pixel(16, 32)[3].abs_diff(128) <= 1, "{:?}", picture.get_pixel(16, 32));
        assert!(is_near(color_at(&picture, 16, 32), ORANGE, 2), "{:?}", picture.get_pixel(16, 32));
    }
}

fn white_on_black() -> Project {
    let project = sliding_square();
    project.edit("scene.ron", "#cfe4f5", "black");
    project.edit("scene.ron", "#ff8800", "white");
    project
}

fn srgb_level(light: f64) -> u8 {
    let encoded = if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (255.0 * encoded).round() as u8
}

#[test]
fn supersampling_averages_light() {
    let project = white_on_black();
    // A quarter of pixel 48 is then covered.
    render(&project, "-o out.png --samples 1 --supersample 4 --time 0.00390625").succeeded();
    let row = [47, 48, 49].map(|x| project.picture("out.png").get_pixel(x, 32)[0]);
    assert_eq!(row, [255, srgb_level(0.25), 0]);
}

#[test]
fn motion_blur_spreads_an_edge_over_the_distance_it_travels() {
    let project = white_on_black();
    // While the shutter is open the square moves 8 pixels, one for each exposure.
    render(&project, "-o out.png --fps 4 --motion-blur 8 --shutter 0.5").succeeded();
    let picture = project.picture("out.png");
    for ahead in 0..8 {
        let expected = srgb_level(f64::from(7 - ahead) / 8.0);
        assert!(picture.get_pixel(48 + ahead, 32)[0].abs_diff(expected) <= 1, "{ahead} pixels ahead");
    }
}

#[test]
fn motion_blur_averages_light_before_it_is_cut_off_at_white() {
    let project = white_on_black();
    project.edit("scene.ron", r#"Unlit(color: "white")"#, r#"Phong(color: "black", specular: 0, emissive: 3)"#);
    render(&project, "-o out.png --fps 4 --motion-blur --passes 8").succeeded();
    let picture = project.picture("out.png");
    for ahead in 0..8 {
        let expected = srgb_level((3.0 * f64::from(7 - ahead) / 8.0).min(1.0));
        assert!(picture.get_pixel(48 + ahead, 32)[0].abs_diff(expected) <= 1, "{ahead} pixels ahead");
    }
}

#[test]
fn moved_vertices_blur_as_a_moved_node_does() {
    let project = white_on_black();
    project.edit("scene.ron", "Box(size: (2, 2, 2))", "Mesh(positions: [(0, -1, 0), (1, -1, 0), (0, 1, 0)])");
    // The shutter is open for one tick, in which the triangle moves 16 pixels.
    let blurred = |change: &str| {
        project.write("slide.rhai", format!(r#"fn tick(t, dt) {{ let x = 60 * t - 6; scene["square"].{change}; }}"#));
        render(&project, "-o out.png --time 0.1 --motion-blur 16").succeeded();
        project.picture("out.png")
    };
    let by_node = blurred("position.x = x");
    assert!((64..88).filter(|&x| (20..235).contains(&by_node.get_pixel(x, 32)[0])).count() > 16);
    let by_vertices = blurred("shape.positions = [vec3(x, -1, 0), vec3(x + 1, -1, 0), vec3(x, 1, 0)]");
    assert!(greatest_difference(&by_vertices, &by_node) <= 1);
}

#[test]
fn a_picture_wider_than_any_texture_is_whole() {
    let project = sliding_square();
    project.edit("scene.ron", "size: (2, 2, 2)", "size: (9000, 2, 2)");
    render(&project, "-o out.png --size 20000x8 --time 0.5").succeeded();
    let picture = project.picture("out.png");
    let orange: Vec<_> = (0..20_000).filter(|&x| color_at(&picture, x, 4) == ORANGE).collect();
    assert_eq!(orange, (1000..19_000).collect::<Vec<_>>());
}

#[test]
fn a_contact_sheet_holds_the_stills_of_its_moments() {
    let project = sliding_square();
    render(&project, "-o half.png --time 0.5").succeeded();
    for (moments, rows, corner) in [("4", 2, (8, 96)), ("0.5,0", 1, (8, 8)), ("markers", 1, (144, 8))] {
        render(&project, &format!("-o sheet.png --contact-sheet {moments}")).succeeded();
        let sheet = project.picture("sheet.png");
        assert_eq!(sheet.dimensions(), (280, 8 + 88 * rows));
        let cell = sheet.view(corner.0, corner.1, 128, 64).to_image();
        assert_eq!(greatest_difference(&cell, &project.picture("half.png")), 0, "{moments}");
        let caption = sheet.view(corner.0, corner.1 + 64, 128, 16).to_image();
        assert!(caption.pixels().filter(|pixel| pixel[0] > 128).count() > 20, "{moments} has no caption");
    }
}

#[test]
fn options_that_do_not_go_together_are_a_wrong_command_line() {
    let project = sliding_square();
    for (arguments, message) in [
        ("-o out.bmp", "must end in .png"),
        ("-o out.jpg --transparent", "cannot be see-through"),
        ("-o out.exr --duration 1", "numbered name"),
        ("-o out.png --bits 16 --duration 1", "numbered name"),
        ("-o out.gif --bits 16", "--bits is for"),
        ("-o out.exr --contact-sheet 4", "plain .png or .jpg"),
        ("-o out.mov --lossless", "cannot be lossless"),
        ("-o out.glb", "pinwheel export"),
        ("-o out.png --frames 0..3", "numbered name"),
        ("-o out.gif --frames 3..3", "no frames"),
        ("-o out.gif --fps 0", "expected a rate"),
        ("-o out.gif --duration -1", "above 0"),
        ("-o out.gif --contact-sheet 4", "one picture"),
        ("-o out.gif --lossless", "for .mp4, .webm and .wav"),
        ("-o out.wav --watch", "for pictures and films"),
        ("-o out.mp4 --transparent", "cannot be see-through"),
    ] {
        render(&project, arguments).failed(2, message);
    }
    render(&project, "-o out.png --size 16000x16000 --supersample 2").failed(1, "32000x32000");
    assert_eq!(project.list(""), ["scene.ron", "slide.rhai"]);
}
