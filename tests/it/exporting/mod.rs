//! `pinwheel render`. What it writes is decoded by ffmpeg and compared with sums or with stills.

mod deep;
#[cfg(target_os = "linux")]
mod device;
mod encoders;
mod films;
mod frames;
mod nothing_lost;
mod pages;
mod stills;
mod watching;

use image::RgbaImage;

use crate::support::{Project, Rgb};

const SKY: Rgb = [0xcf, 0xe4, 0xf5];
const ORANGE: Rgb = [0xff, 0x88, 0x00];
const SIZE: &str = "128x64";

/// At [`SIZE`] a unit is 16 pixels. A square of 32 starts around x = 32 and moves right at 64 a second.
fn sliding_square() -> Project {
    let scene = r##"Scene(
        camera: (position: (0, 0, 10), look_at: (0, 0, 0), orthographic: 4),
        background: "#cfe4f5",
        duration: 1,
        markers: {"start": 0, "middle": 0.5},
        nodes: [(name: "square", shape: Box(size: (2, 2, 2)), material: Unlit(color: "#ff8800"))],
        scripts: ["slide.rhai"],
    )"##;
    let script = r#"fn tick(t, dt) { scene["square"].position.x = -2 + 4 * t; }"#;
    Project::new(&[("scene.ron", scene), ("slide.rhai", script)])
}

/// Runs `pinwheel render scene.ron` at [`SIZE`] with arguments that are separated by spaces.
fn render(project: &Project, arguments: &str) -> crate::support::Finished {
    let size = if arguments.contains("--size") { String::new() } else { format!("--size {SIZE}") };
    project.run(&format!("render scene.ron {arguments} {size}").split_whitespace().collect::<Vec<_>>())
}

/// What ffprobe says of the first stream, such as `stream=width`, a line for each value.
fn probe(project: &Project, file: &str, entries: &str) -> Vec<String> {
    let arguments = ["-v", "error", "-show_entries", entries, "-of", "default=nw=1:nk=1", file];
    project.tool("ffprobe", &arguments).stdout.lines().map(str::to_owned).collect()
}

/// Every frame of a file, as ffmpeg decodes it.
fn decode(project: &Project, file: &str) -> Vec<RgbaImage> {
    let size: Vec<u32> = probe(project, file, "stream=width,height").iter().map(|side| side.parse().unwrap()).collect();
    // ffmpeg's own VP9 decoder drops alpha.
    let decoder: &[&str] = if file.ends_with(".webm") { &["-c:v", "libvpx-vp9"] } else { &[] };
    let output = "-fps_mode passthrough -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgba -y decoded";
    project.tool("ffmpeg", &[decoder, &["-i", file], &output.split(' ').collect::<Vec<_>>()].concat());
    let bytes = std::fs::read(project.path("decoded")).unwrap();
    let frames = bytes.chunks((4 * size[0] * size[1]) as usize);
    frames.map(|frame| RgbaImage::from_vec(size[0], size[1], frame.to_vec()).unwrap()).collect()
}

/// The middle of the square, in pixels from the left.
fn square_x(picture: &RgbaImage) -> f64 {
    let columns: Vec<_> = (0..picture.width()).filter(|&x| picture.get_pixel(x, 32)[2] < 122).collect();
    f64::from(columns[0] + columns[columns.len() - 1] + 1) / 2.0
}

#[track_caller]
fn assert_square_at_time(picture: &RgbaImage, time: f64) {
    let (found, expected) = (square_x(picture), 32.0 + 64.0 * time);
    assert!((found - expected).abs() <= 1.0, "at {time} s the square is at {found}, not {expected}");
}
