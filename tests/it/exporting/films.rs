//! GIF, animated PNG, MP4 and WebM: frame count, timing and colour.

use image::{Pixel, Rgba, RgbaImage};
use quantette::deps::palette::color_difference::EuclideanDistance;
use quantette::deps::palette::{FromColor, Oklab, Srgb};

use super::{ORANGE, SKY, assert_square_at_time, decode, probe, render, sliding_square};
use crate::support::{Project, center_color, color_at, greatest_difference, is_near};

fn frame_starts(project: &Project, file: &str) -> Vec<f64> {
    let mut starts: Vec<f64> = probe(project, file, "packet=pts_time").iter().flat_map(|time| time.parse()).collect();
    starts.sort_by(f64::total_cmp);
    starts
}

#[test]
fn every_format_has_the_scenes_length_with_each_frame_once_and_on_time() {
    let project = sliding_square();
    for (file, levels, seconds) in
        [("a.gif", 0, 0.0051), ("a.apng", 0, 0.001), ("a.mp4", 4, 0.001), ("a.webm", 4, 0.001)]
    {
        render(&project, &format!("-o {file} --fps 12")).succeeded();
        let (frames, starts) = (decode(&project, file), frame_starts(&project, file));
        assert_eq!((frames.len(), starts.len()), (12, 12), "{file}");
        for (number, (frame, start)) in frames.iter().zip(starts).enumerate() {
            let time = number as f64 / 12.0;
            assert!((start - time).abs() <= seconds, "frame {number} of {file} starts at {start}");
            assert_square_at_time(frame, time);
            let (square, sky) = (color_at(frame, (32.0 + 64.0 * time) as u32, 32), color_at(frame, 64, 4));
            assert!(is_near(square, ORANGE, levels) && is_near(sky, SKY, levels), "{file}: {square:?}, {sky:?}");
        }
    }
}

#[test]
fn a_png_with_a_duration_is_animated_and_equals_the_numbered_frames() {
    let project = sliding_square();
    for output in ["a.png", "a.gif", "%d.png"] {
        render(&project, &format!("-o {output} --duration 0.2 --time 0.1 --fps 30000/1001")).succeeded();
    }
    for file in ["a.png", "a.gif"] {
        let frames = decode(&project, file);
        assert_eq!(frames.len(), 6);
        for (number, frame) in frames.iter().enumerate() {
            assert_eq!(greatest_difference(frame, &project.picture(&format!("{number}.png"))), 0, "{file}");
        }
    }
    assert_eq!(probe(&project, "a.png", "stream=r_frame_rate"), ["30000/1001"]);
}

#[test]
fn a_gif_loops_for_ever_and_keeps_its_length_at_any_rate() {
    let project = sliding_square();
    for (rate, frame_count) in [(30, 30), (60, 50)] {
        let finished = render(&project, &format!("-o a.gif --fps {rate}")).succeeded();
        assert_eq!(finished.stderr.contains("at most 50 frames"), rate == 60);
        let lengths: Vec<u32> = probe(&project, "a.gif", "packet=duration").iter().flat_map(|n| n.parse()).collect();
        assert_eq!((lengths.len(), lengths.iter().sum()), (frame_count, 100));
        assert!(lengths.iter().all(|&hundredths| hundredths >= 2));
    }
    let bytes = std::fs::read(project.path("a.gif")).unwrap();
    assert!(bytes.windows(15).any(|window| window == b"NETSCAPE2.0\x03\x01\0\0"));
}

#[test]
fn a_gif_of_many_colours_is_close_and_its_still_parts_do_not_flicker() {
    let project = sliding_square();
    project.write("ramp.wgsl", "fn shade(in: Fragment) -> vec4f { return vec4f(in.uv * in.uv, 0.8, 1.0); }");
    let backdrop = r#"(shape: Box(size: (8, 4, 1)), position: (0, 0, -3), material: Shader(path: "ramp.wgsl")),"#;
    project.edit("scene.ron", "nodes: [", &format!("nodes: [{backdrop}"));
    render(&project, "-o a.gif --fps 4").succeeded();
    render(&project, "-o a.png").succeeded();
    let (frames, still) = (decode(&project, "a.gif"), project.picture("a.png"));
    let blurred = |picture: &RgbaImage| image::imageops::thumbnail(picture, 16, 8);
    let as_seen = |pixel: &Rgba<u8>| Oklab::from_color(Srgb::from(pixel.to_rgb().0).into_linear::<f32>());
    for (shown, wanted) in blurred(&frames[0]).pixels().zip(blurred(&still).pixels()) {
        // CSS Color 4 takes 0.02 in Oklab for the least difference that can be seen.
        assert!(as_seen(shown).distance(as_seen(wanted)) < 0.02, "{shown:?} for {wanted:?}");
    }
    assert_eq!(color_at(&frames[0], 32, 32), ORANGE);
    let top_rows = |frame: &RgbaImage| frame.as_raw()[..4 * 128 * 15].to_vec();
    assert!(frames.iter().all(|frame| top_rows(frame) == top_rows(&frames[0])));
}

#[test]
fn a_colour_that_flashes_for_one_frame_is_in_the_gif() {
    let project = sliding_square();
    let flash =
        r##"fn tick(t, dt) { scene["square"].color = if abs(t - 0.05) < 0.001 { "lime" } else { "#ff8800" }; }"##;
    project.write("slide.rhai", flash);
    render(&project, "-o a.gif --fps 20 --duration 2").succeeded();
    let colors: Vec<_> = decode(&project, "a.gif").iter().take(3).map(center_color).collect();
    assert_eq!(colors, [ORANGE, [0, 255, 0], ORANGE]);
}

#[test]
fn see_through_films_leave_no_trail() {
    let project = sliding_square();
    for file in ["a.gif", "a.apng", "a.webm"] {
        render(&project, &format!("-o {file} --fps 4 --transparent")).succeeded();
        let last = decode(&project, file).pop().unwrap();
        let (where_it_was, where_it_is) = (last.get_pixel(32, 32)[3], last.get_pixel(80, 32)[3]);
        assert!(where_it_was <= 4 && where_it_is >= 251, "{file}: alphas {where_it_was} and {where_it_is}");
    }
}

#[test]
fn video_is_tagged_with_its_colours_and_takes_odd_sizes() {
    let project = sliding_square();
    render(&project, "-o a.png --size 127x63").succeeded();
    let still = project.picture("a.png");
    for (file, codec, size) in [("a.mp4", "h264", (128, 64)), ("a.webm", "vp9", (127, 63))] {
        render(&project, &format!("-o {file} --size 127x63 --frames 0..2")).succeeded();
        let tags =
            probe(&project, file, "stream=codec_name,pix_fmt,color_range,color_space,color_transfer,color_primaries");
        assert_eq!(tags, [codec, "yuv420p", "tv", "bt709", "iec61966-2-1", "bt709"]);
        let frame = &decode(&project, file)[0];
        assert_eq!(frame.dimensions(), size);
        assert!(is_near(color_at(frame, size.0 - 1, size.1 - 1), SKY, 4), "{file} has a border");

        render(&project, &format!("-o {file} --size 127x63 --frames 0..2 --lossless")).succeeded();
        assert!(greatest_difference(&decode(&project, file)[0], &still) <= 2, "{file}");
    }
}

#[test]
fn a_videos_name_is_only_a_name() {
    let project = sliding_square();
    for name in ["-y $(touch x); é.mp4", "concat:a|b %d.webm"] {
        project.run(&["render", "scene.ron", &format!("--output={name}"), "--size=16x16", "--frames=0..1"]).succeeded();
        assert_eq!(project.list(""), [name, "scene.ron", "slide.rhai"]);
        std::fs::remove_file(project.path(name)).unwrap();
    }
}
