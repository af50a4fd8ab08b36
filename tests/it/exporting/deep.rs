//! JPEG, and the formats with more than 8 bits, as ffmpeg reads them back.

use std::collections::BTreeSet;

use super::{ORANGE, SKY, assert_square_at_time, decode, probe, render, sliding_square};
use crate::support::{Project, color_at, is_near};

/// The bytes of a file's frames, in one of ffmpeg's pixel formats.
fn raw(project: &Project, file: &str, format: &str) -> Vec<u8> {
    let output = ["-sws_flags", "accurate_rnd+full_chroma_int", "-f", "rawvideo", "-pix_fmt", format, "-y", "raw"];
    project.tool("ffmpeg", &[&["-i", file], &output[..]].concat());
    std::fs::read(project.path("raw")).unwrap()
}

/// The middle row of the first frame, in 8-bit levels with their fractions.
fn deep_row(project: &Project, file: &str) -> Vec<[f64; 4]> {
    let bytes = raw(project, file, "rgba64le");
    let levels = bytes.as_chunks().0.iter().map(|&pair| f64::from(u16::from_le_bytes(pair)) / 257.0);
    Vec::from_iter(levels).as_chunks().0[32 * 128..33 * 128].to_vec()
}

/// Red, green, blue and alpha at a column of the middle row.
fn light_at(project: &Project, file: &str, x: usize) -> [f32; 4] {
    // Any conversion by ffmpeg would cut the light off at 1.
    let bytes = raw(project, file, &probe(project, file, "stream=pix_fmt")[0]);
    let channel = |plane: usize| bytes.as_chunks().0.get((plane * 64 + 32) * 128 + x).copied();
    [2, 0, 1, 3].map(|plane| channel(plane).map_or(1.0, f32::from_le_bytes))
}

#[test]
fn a_jpeg_shows_its_moment_alone_numbered_or_in_a_sheet() {
    let project = sliding_square();
    render(&project, "-o OUT.JPEG --time 0.5").succeeded();
    render(&project, "-o film/%02d.jpg --fps 4 --frames 2..3").succeeded();
    render(&project, "-o sheet.jpg --contact-sheet 4").succeeded();
    for file in ["OUT.JPEG", "film/02.jpg"] {
        let picture = &decode(&project, file)[0];
        assert_square_at_time(picture, 0.5);
        assert!(is_near(color_at(picture, 64, 32), ORANGE, 2) && is_near(color_at(picture, 0, 0), SKY, 2));
    }
    assert_eq!(probe(&project, "sheet.jpg", "stream=codec_name,width"), ["mjpeg", "280"]);
}

#[test]
fn deep_formats_keep_steps_that_8_bits_lose() {
    let project = Project::new(&[
        ("scene.ron", r#"Scene(sky: Shader(path: "ramp.wgsl"))"#),
        (
            "ramp.wgsl",
            "fn shade(in: Pixel) -> vec4f { return vec4f(to_linear(vec3f(60.0 + 8.0 * in.uv.x) / 255.0), 1.0); }",
        ),
    ]);
    for (file, options, tolerance, least_steps) in [
        ("a.png", "--bits 16", 0.05, 120),
        ("b.png", "--bits 16 --supersample 2", 0.05, 120),
        ("a.mov", "--frames 0..1", 0.45, 24),
    ] {
        render(&project, &format!("-o {file} {options}")).succeeded();
        let row = deep_row(&project, file);
        for (x, pixel) in row.iter().enumerate() {
            let expected = 60.0 + 8.0 * (x as f64 + 0.5) / 128.0;
            assert!((pixel[1] - expected).abs() < tolerance, "{file} at {x}: {pixel:?}, expected {expected}");
        }
        assert!(BTreeSet::from_iter(row.iter().map(|pixel| pixel[1].to_bits())).len() >= least_steps, "{file}");
    }
}

#[test]
fn deep_formats_keep_typed_colours_and_straight_alpha() {
    let project = sliding_square();
    project.edit("scene.ron", "#ff8800", "#ff880080");
    for (file, options, tolerance) in [("a.png", "--bits 16", 0.15), ("a.mov", "--frames 0..2", 1.5)] {
        render(&project, &format!("-o {file} {options} --transparent")).succeeded();
        let row = deep_row(&project, file);
        let is_right = row[32].iter().zip([255.0, 136.0, 0.0, 128.0]).all(|(it, typed)| (it - typed).abs() < tolerance);
        assert!(is_right && row[100][3] == 0.0, "{file}: {:?}", row[32]);
    }
    assert_eq!(probe(&project, "a.mov", "stream=codec_name,profile,nb_frames"), ["prores", "4444", "2"]);
}

#[test]
fn an_exr_holds_the_exposed_light_without_tone_mapping() {
    let project = sliding_square();
    let glowing = r#"Phong(color: "rgb(0 0 0 / 50%)", specular: 0, emissive: 40)"#;
    project.edit("scene.ron", r##"Unlit(color: "#ff8800")"##, glowing);
    project.edit("scene.ron", "duration: 1,", "exposure: 2, tone_mapping: Aces,");
    for options in ["", "--motion-blur", "--supersample 2"] {
        render(&project, &format!("-o %d.exr --frames 0..1 --transparent {options}")).succeeded();
        assert_eq!([32, 100].map(|x| light_at(&project, "0.exr", x)), [[40.0, 40.0, 40.0, 0.5], [0.0; 4]], "{options}");
    }
    render(&project, "-o opaque.exr").succeeded();
    // The background's green is #e4.
    let expected = 2.0 * ((228.0 / 255.0 + 0.055) / 1.055_f32).powf(2.4);
    assert!((light_at(&project, "opaque.exr", 100)[1] - expected).abs() < 0.002);
}

#[test]
fn prores_carries_the_sound() {
    let project = sliding_square();
    project.tool("ffmpeg", &["-f", "lavfi", "-i", "sine=frequency=440:sample_rate=48000:duration=1", "tone.wav"]);
    project.edit("scene.ron", "duration: 1,", r#"duration: 0.2, audio: [(file: "tone.wav")],"#);
    for file in ["a.mov", "a.wav"] {
        render(&project, &format!("-o {file}")).succeeded();
    }
    let [film, mix] = ["a.mov", "a.wav"].map(|file| {
        project.tool("ffmpeg", &["-i", file, "-vn", "-f", "s16le", "-y", "raw"]);
        let bytes = std::fs::read(project.path("raw")).unwrap();
        Vec::from_iter(bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)))
    });
    assert!(film.len() == 2 * 9600 && film.iter().any(|&sample| sample > 2000));
    assert!(film.iter().zip(&mix).all(|(one, other)| one.abs_diff(*other) <= 2));
}
