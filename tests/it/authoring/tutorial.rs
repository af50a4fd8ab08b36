//! Follows docs/tutorial.md as a reader would, and checks what each step says will happen.

use glam::DVec3;
use image::RgbaImage;

use super::gallery::stale_picture;
use super::{assert_at, matrices, matrix, play_file, position, turn};
use crate::support::{Project, center_color, color_at, repository};

const SCENE: &str = "mill.ron";

struct Reader {
    project: Project,
    /// The sections that are still to be read.
    steps: std::vec::IntoIter<String>,
}

impl Reader {
    /// Types in the next section's blocks, and gives its text. A `diff` block changes the file that it names.
    #[track_caller]
    fn follow(&mut self, title: &str) -> String {
        let step = self.steps.next().unwrap();
        assert!(step.lines().next().unwrap().ends_with(title), "expected `{title}`, found {step}");
        for block in step.split("```").skip(1).step_by(2) {
            let (header, body) = block.split_once('\n').unwrap();
            let side = |without: char| {
                String::from_iter(
                    body.lines().filter(|line| !line.starts_with(without)).map(|line| format!("{}\n", &line[1..])),
                )
            };
            match header.split_once('=') {
                Some(("diff of", name)) => self.project.edit(name, &side('+'), &side('-')),
                Some((_, name)) => self.project.write(name, body),
                None => {}
            }
        }
        step
    }

    #[track_caller]
    fn at(&self, time: f64, params: &[(&str, &str)]) -> pinwheel::player::Player {
        play_file(&self.project.path(SCENE), time, params)
    }

    fn picture(&self) -> RgbaImage {
        super::render(&self.project.path(SCENE), &["--size=160x100"])
    }
}

#[test]
fn each_step_does_what_it_says() {
    let page = std::fs::read_to_string(repository("docs/tutorial.md")).unwrap().replace("\r\n", "\n");
    let steps = Vec::from_iter(page.split("\n## ").skip(1).map(String::from)).into_iter();
    let mut reader = Reader { project: Project::new(&[]), steps };

    reader.follow("A first shape");
    let cone = reader.picture();
    assert!(center_color(&cone)[0] > color_at(&cone, 0, 0)[0] + 60, "the cone is not framed and lit");

    reader.follow("A tower on the ground");
    assert_at(matrix(&reader.at(0.0, &[]), "tower").transform_point3(DVec3::NEG_Y * 9.0), DVec3::ZERO);
    let [red, green, blue] = color_at(&reader.picture(), 20, 97);
    assert!(green > red && green > blue, "there is no grass");

    reader.follow("Parts that belong together");
    let mill = reader.at(0.0, &[]);
    assert_at(position(&mill, "head/rotor"), [0.0, 18.0, 2.5]);
    assert_at(position(&mill, "blade[1]"), [-2.5 * 3.0_f64.sqrt(), 15.5, 2.5]);
    assert_eq!(matrices(&mill, "blade").len(), 3);

    reader.follow("Make it turn");
    assert_at(position(&reader.at(0.75, &[]), "blade[0]"), [-5.0, 18.0, 2.5]);

    let step = reader.follow("Make a mistake");
    let message = step.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    reader.project.run(&["check", SCENE]).failed(1, message.trim_end());
    reader.project.edit("spin.rhai", "rotr", "rotor");

    reader.follow("Add sliders");
    let rotor = matrix(&reader.at(1.0, &[("speed", "30"), ("yaw", "90")]), "rotor");
    assert_at(rotor.x_axis.truncate(), (turn(90.0, DVec3::Y) * turn(30.0, DVec3::Z)).x_axis.truncate());

    reader.follow("Sun and sky");
    assert_eq!(stale_picture(&reader.project.path(SCENE), "--time=0.2", &repository("docs/images/tutorial.jpg")), None);

    let step = reader.follow("Make a film");
    for command in step.lines().filter_map(|line| line.strip_prefix("pinwheel ")) {
        let quicker = command.contains("--duration").then_some("--fps=4");
        reader.project.run(&Vec::from_iter(command.split(' ').chain(["--size=48x32"]).chain(quicker))).succeeded();
    }
    assert_eq!(reader.project.picture("mill.png").dimensions(), (48, 32));
    let film = gif::Decoder::new(std::fs::File::open(reader.project.path("mill.gif")).unwrap()).unwrap();
    assert_eq!(film.into_iter().map(|frame| frame.unwrap().delay).sum::<u16>(), 100);

    let typed = [SCENE, "spin.rhai"].map(|name| reader.project.read(name));
    reader.follow("The finished files");
    assert_eq!([SCENE, "spin.rhai"].map(|name| reader.project.read(name)), typed);
}
