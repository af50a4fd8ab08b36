//! The window on a card that is lost, runs out of memory or builds pipelines slowly.

use glam::{IVec2, ivec2};

use super::{BACKGROUND, CARD, LIME, MAGENTA, RED, SIZE, Window, pixel, scene};
use crate::support::{Display, FakeGpu, Project, Running, eventually, pause, wait_until};

/// The white ball keeps frames coming.
const NODES: &str = r#"scripts: ["a.rhai"], nodes: [
        (name: "cube", shape: Box(size: (2, 2, 2)), position: (-4, 0, 0), material: Unlit(color: "red")),
        (name: "ball", shape: Sphere(), position: (0, -2, 0), material: Unlit(color: "white")),
        (shape: Box(), material: Shader(path: "plain.wgsl")),
        (shape: Box(), position: (0, 2, 0), material: Shader(path: "heavy.wgsl")),
    ],"#;
const LIME_SHADER: &str = "fn shade(in: Fragment) -> vec4f { return vec4f(0, 1, 0, 1); }";
const HEAVY_SHADER: &str = "fn shade(in: Fragment) -> vec4f { var sum = 0.0; for (var i = 0; i < 9; i++) { sum += 0.01; } return vec4f(sum, 0, 0, 1); }";
const ON_ARROW: IVec2 = ivec2(60, 0);

fn start(gpu: &FakeGpu) -> (Running, Display, Project) {
    let project = Project::new(&[
        ("scene.ron", &scene(NODES)),
        ("a.rhai", r#"fn tick(t) { scene["ball"].position.x = sin(3 * t); }"#),
        ("plain.wgsl", LIME_SHADER),
        ("heavy.wgsl", HEAVY_SHADER),
    ]);
    let display = Display::start(SIZE.x as u32, SIZE.y as u32);
    let mut command = project.command(&["scene.ron", "--samples", "1", "--size", &format!("{}x{}", SIZE.x, SIZE.y)]);
    (display.start_program(gpu.drive(&mut command)), display, project)
}

impl Window {
    fn on(gpu: &FakeGpu) -> Self {
        let (player, display, project) = start(gpu);
        Self::of(player, display, project)
    }

    fn move_cube_unsaved(&self) {
        let cube = pixel(-4.0, 0.0);
        self.click(cube + ivec2(-15, 15));
        self.wait_for(cube + ON_ARROW, [0xf2, 0x55, 0x5a]);
        self.drag(1, cube + ON_ARROW, pixel(-3.0, 0.0) + ON_ARROW);
        self.wait_for_thing(RED, pixel(-3.0, 0.0));
        self.wait_for_title("*scene.ron - pinwheel");
    }

    #[track_caller]
    fn wait_for_title_with(&self, part: &str) {
        eventually(|| match self.display.xdotool(&["getwindowname", &self.id]) {
            title if title.contains(part) => Ok(()),
            title => Err(format!("`{part}` in the title `{title}`")),
        });
    }

    #[track_caller]
    fn wait_for_motion(&self) {
        let row = || Vec::from_iter((300..500).map(|x| self.display.color_at(x, pixel(0.0, -2.0).y as u32)));
        for _ in 0..3 {
            let before = row();
            wait_until("the ball to move", || row() != before);
        }
    }
}

#[test]
fn one_loss_anywhere_keeps_the_window_and_its_unsaved_edits() {
    // A frame with the interface makes several buffers and submissions, the last of which are egui's.
    let buffers = (1..=4).map(|call| ("buffer", call));
    let others = [("wait", 1), ("wait", 2), ("submit", 1), ("submit", 3), ("acquire", 1), ("present", 1)];
    let gpu = FakeGpu::new();
    for (round, (place, call)) in (1..).zip(buffers.chain(others)) {
        let window = Window::on(&gpu);
        window.move_cube_unsaved();
        gpu.lose(place, call, 1);
        gpu.wait_for("device", 2 * round);
        window.project.edit("plain.wgsl", "0, 1, 0", "1, 0, 1");
        window.wait_for(pixel(0.0, 0.0), MAGENTA);
        window.wait_for_thing(RED, pixel(-3.0, 0.0));
        window.wait_until_shown(CARD, true);
        window.wait_for_title("*scene.ron - pinwheel");
        let stderr = window.player.stderr();
        assert!(stderr.contains("was lost") && !stderr.contains("panic") && !stderr.contains("error"), "{stderr}");
    }
}

#[test]
fn a_loss_before_the_first_picture_is_survived() {
    let gpu = FakeGpu::new();
    for (round, (place, call)) in (1..).zip([("swapchain", 1), ("buffer", 6), ("buffer", 12), ("submit", 1)]) {
        gpu.lose(place, call, 1);
        let window = Window::on(&gpu);
        gpu.wait_for("lost", round);
        window.wait_for_motion();
        assert!(!window.player.stderr().contains("panic"), "{}", window.player.stderr());
    }
}

#[test]
fn a_screenshot_survives_a_loss() {
    let gpu = FakeGpu::new();
    let window = Window::on(&gpu);
    window.key("space");
    window.wait_for_rest(2);
    gpu.lose("wait", 1, 1);
    window.key("F12");
    window.player.wait_for_stderr("Saved scene-screenshot-1.png");
    let picture = window.project.picture("scene-screenshot-1.png");
    assert_eq!((crate::support::center_color(&picture), gpu.count("lost")), (LIME, 1));
    window.project.edit("plain.wgsl", "0, 1, 0", "1, 0, 1");
    window.wait_for(pixel(0.0, 0.0), MAGENTA);
}

#[test]
fn a_second_loss_stops_drawing_until_a_save_and_names_the_shader() {
    let gpu = FakeGpu::new();
    let window = Window::on(&gpu);
    gpu.lose("wait", 1, 2);
    window.wait_for_title_with("drawing has stopped: the graphics device was lost twice, perhaps through heavy.wgsl");
    window.player.wait_for_stderr("suspect heavy.wgsl, or else plain.wgsl");
    pause(1500);
    assert_eq!(gpu.count("device"), 2);

    // After a save it gets one more try, and the shader that was saved is the likelier.
    gpu.lose("present", 1, 1);
    window.project.edit("plain.wgsl", "0, 1, 0", "1, 1, 1");
    window.wait_for_title_with("perhaps through plain.wgsl");
    assert_eq!(gpu.count("device"), 3);

    window.project.edit("plain.wgsl", "1, 1, 1", "1, 0, 1");
    window.wait_for(pixel(0.0, 0.0), MAGENTA);
    window.wait_for_title("scene.ron - pinwheel");
    window.player.wait_for_stderr("fixed");
}

#[test]
fn a_loss_in_the_last_frame_of_a_still_picture_is_noticed() {
    let gpu = FakeGpu::new();
    let window = Window::on(&gpu);
    window.key("space");
    window.project.edit("plain.wgsl", "0, 1, 0", "1, 0, 1");
    window.wait_for(pixel(0.0, 0.0), MAGENTA);
    gpu.lose("late", 1, 2);
    window.project.edit("plain.wgsl", "1, 0, 1", "1, 1, 1");
    window.wait_for_title_with("perhaps through plain.wgsl");
}

#[test]
fn edits_can_be_saved_on_quitting_while_drawing_has_stopped() {
    let gpu = FakeGpu::new();
    let window = Window::on(&gpu);
    window.move_cube_unsaved();
    gpu.lose("submit", 1, 2);
    window.wait_for_title_with("*scene.ron - pinwheel - drawing has stopped");
    window.key("q");
    window.wait_for_title_with("Enter saves");
    window.key("Return");
    window.player.finish().succeeded();
    assert!(window.project.read("scene.ron").contains("position: (-3"));
}

#[test]
fn running_out_of_memory_is_told_and_mended_by_a_save() {
    let gpu = FakeGpu::new();
    gpu.set("memory", 64);
    let window = Window::on(&gpu);
    let picture = image::RgbaImage::from_pixel(4096, 4096, [255; 4].into());
    picture.save(window.project.path("large.png")).unwrap();
    window.project.edit("scene.ron", r#"color: "red""#, r#"texture: "large.png""#);
    window.wait_for_title_with("ran out of memory");
    window.player.wait_for_stderr("ran out of memory");
    window.project.edit("scene.ron", r#"texture: "large.png""#, r#"color: "magenta""#);
    window.wait_for(pixel(-4.0, 0.0), MAGENTA);
    window.wait_for_title("scene.ron - pinwheel");
    assert!(!window.player.stderr().contains("panic"));
}

#[test]
fn pipelines_are_built_side_by_side_while_the_old_picture_plays() {
    let gpu = FakeGpu::new();
    gpu.set("hold", "");
    let (player, display, project) = start(&gpu);
    // The interface's, and those of the three kinds of material.
    gpu.wait_for("pipeline", 4);
    assert_ne!(display.color_at(20, 60), BACKGROUND, "a frame with things missing");
    gpu.unset("hold");
    let window = Window::of(player, display, project);
    window.wait_for_motion();

    gpu.set("hold", "");
    let before = gpu.count("pipeline");
    // The new node takes the place in the file of one that moves.
    let added = r#"(shape: Box(), position: (2, 0, 0), material: Pbr()), (name: "ball""#;
    let glowing = r#"Phong(color: "black", emissive: "magenta")"#;
    let edited = scene(NODES).replace(r#"(name: "ball""#, added).replace(r#"Unlit(color: "red")"#, glowing);
    window.project.write("scene.ron", edited);
    gpu.wait_for("pipeline", before + 2);
    window.wait_for_motion();
    window.wait_for(pixel(-4.0, 0.0), RED);
    window.wait_for(pixel(2.0, 0.0), BACKGROUND);
    gpu.unset("hold");
    wait_until("the edit to show", || {
        window.display.color_at(pixel(2.0, 0.0).x as u32, pixel(2.0, 0.0).y as u32) != BACKGROUND
    });
    assert_eq!(gpu.count("pipeline"), gpu.count("pipeline on pipelines"));
}
