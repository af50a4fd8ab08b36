//! The picture, the mouse's orbit, and the window itself.

use glam::{IVec2, ivec2};

use super::{BACKGROUND, CARD, ERROR, LIME, RED, SIZE, Window, pixel, scene};
use crate::support::{Display, Project, Running, eventually, greatest_difference, is_near, run, wait_until};

/// A red cube in the middle, and a small green one hidden behind it.
fn cubes() -> Project {
    Project::with_scene(&scene(
        r#"nodes: [
        (name: "near", shape: Box(size: (2, 2, 2)), material: Unlit(color: "red")),
        (name: "far", shape: Box(), position: (0, 0, -4), material: Unlit(color: "lime")),
    ],"#,
    ))
}

#[test]
fn the_window_and_its_screenshot_equal_a_render_of_the_same_moment() {
    let fields =
        r#"params: {"rate": Number()}, nodes: [(name: "ring", shape: Torus(), scale: 3)], scripts: ["a.rhai"]"#;
    let script = r#"fn tick(t, dt) { scene["ring"].rotation.x += params.rate * dt; }"#;
    let project =
        Project::new(&[("scene.ron", &scene(fields)), ("a.rhai", script), ("scene-screenshot-1.png", "mine")]);
    let moment = ["--time", "1.26", "--set", "rate=40"];
    let rendered = project.render(&[&moment[..], &["--size", "800x500", "--samples", "1"]].concat());
    let window = Window::open(project, &[&moment[..], &["--paused", "--no-ui"]].concat());
    eventually(|| match greatest_difference(&window.display.screenshot(), &rendered) {
        0 => Ok(()),
        levels => Err(format!("the rendered picture, but pixels differ by {levels}")),
    });

    window.key("Tab");
    window.wait_until_shown(CARD, true);
    window.key("F12");
    window.player.wait_for_stderr("Saved scene-screenshot-2.png");
    assert_eq!(greatest_difference(&window.project.picture("scene-screenshot-2.png"), &rendered), 0);
    assert_eq!(window.project.read("scene-screenshot-1.png"), "mine");
    window.key("Tab");
    window.wait_until_shown(CARD, false);
    window.key("q");
    window.player.finish().succeeded();
}

#[test]
fn the_mouse_orbits_pans_and_zooms_and_a_save_keeps_the_view() {
    let window = Window::open(cubes(), &["--no-ui"]);
    assert_eq!(window.wait_for_thing(RED, pixel(0.0, 0.0)), IVec2::splat(100));

    // A quarter turn brings what was behind to the left, since the near side follows the pointer.
    window.drag(1, ivec2(100, 100), ivec2(100 + 262, 100));
    window.wait_for_thing(LIME, pixel(-4.0, 0.0));
    window.drag(3, ivec2(100, 100), ivec2(150, 200));
    window.wait_for_thing(RED, pixel(1.0, -2.0));
    window.project.edit("scene.ron", "(0, 0, -4)", "(0, 3, -4)");
    window.wait_for_thing(LIME, pixel(-3.0, 1.0));

    window.key("v");
    window.wait_for_thing(RED, pixel(0.0, 0.0));
    window.does("click 4");
    eventually(|| window.extent_of(RED).filter(|(min, max)| (max - min).x > 110).ok_or("a larger cube".to_owned()));
}

#[test]
fn a_camera_that_only_gives_a_direction_still_orbits_the_scene() {
    let project = cubes();
    project.edit("scene.ron", "look_at: (0, 0, 0)", "look_at: (0, 0, 19)");
    let window = Window::open(project, &["--no-ui"]);
    window.drag(1, ivec2(100, 100), ivec2(100 + 262, 100));
    // The cubes reach from z = 1 to z = -4.5.
    window.wait_for_thing(RED, pixel(1.75, 0.0));
}

#[test]
fn the_picture_follows_the_size_of_the_window_and_survives_hiding() {
    let window = Window::open(cubes(), &[]);
    let id = &window.id;
    window.does(&format!("windowsize {id} 400 250"));
    assert_eq!(window.wait_for_thing(RED, SIZE / 4), IVec2::splat(50));

    for (size, corner) in [("1 1", RED), ("3 400", BACKGROUND), ("1 1", RED), ("500 20", BACKGROUND)] {
        window.does(&format!("windowsize --sync {id} {size}"));
        window.wait_for(IVec2::ZERO, corner);
    }
    window.does(&format!("windowunmap --sync {id} windowsize {id} 800 500"));
    window.project.edit("scene.ron", "\"red\"", "\"lime\"");
    window.does(&format!("windowmap --sync {id}"));
    assert_eq!(window.wait_for_thing(LIME, SIZE / 2), IVec2::splat(100));
}

#[test]
fn at_double_scale_the_interface_doubles_and_the_pointer_still_hits() {
    let (project, display) = (cubes(), Display::start(800, 500));
    let mut command = project.command(&["scene.ron", "--size", "800x500"]);
    command.env("DISPLAY", &display.name).env("WINIT_X11_SCALE_FACTOR", "2");
    let window = Window::of(Running::start(&mut command), display, project);
    // Cards keep ten points from the edge, and have a border of one.
    eventually(|| window.extent_of(CARD).filter(|(min, _)| *min == ivec2(22, 22)).ok_or("the cards".to_owned()));
    window.drag(3, pixel(-3.0, 0.0), pixel(-5.0, -1.0));
    assert_eq!(window.wait_for_thing(RED, pixel(-2.0, -1.0)), IVec2::splat(100));
}

#[test]
fn a_problem_stays_along_the_edge_and_in_the_terminal_until_it_is_fixed() {
    let project = cubes();
    project.edit("scene.ron", "nodes:", "duration: 5, nodes:");
    let window = Window::open(project, &[]);
    window.project.edit("scene.ron", "Box()", "Boxx()");
    window.player.wait_for_stderr("did you mean `Box");
    let top = window.wait_for_strip(ERROR);
    assert!(top > SIZE.y * 2 / 3, "it starts at {top}");
    window.wait_for_thing(RED, pixel(0.0, 0.0));

    window.key("Tab");
    wait_until("the problem to take the timeline's place", || window.wait_for_strip(ERROR) > top);
    window.project.edit("scene.ron", "Boxx()", "Box()");
    window.wait_until_shown(ERROR, false);
    window.player.wait_for_stderr("fixed");
}

#[test]
fn a_still_or_paused_scene_rests() {
    let window = Window::open(cubes(), &["--no-vsync"]);
    window.wait_for_rest(1);
    window.project.write("a.rhai", r#"fn tick(t, dt) { scene["near"].rotation.z = 90 * t; print("turning"); }"#);
    window.project.edit("scene.ron", "nodes:", "scripts: [\"a.rhai\"], nodes:");
    window.player.wait_for_stderr("turning");
    window.key("space n t p");
    window.click(pixel(0.0, -0.5));
    window.wait_for(ivec2(486, 400), CARD);
    window.wait_for_rest(1);
}

#[test]
fn the_views_for_learners_change_the_picture() {
    let window = Window::open(cubes(), &[]);
    window.key("m m");
    // The face towards the viewer has the normal (0, 0, 1).
    window.wait_for(pixel(0.3, 0.5), [128, 128, 255]);
    window.key("m m x");
    window.wait_for(pixel(0.3, 0.5), RED);
    let axis_y = [0x6f, 0xcf, 0x4f];
    eventually(|| {
        let is_green = |x: i32| is_near(window.display.color_at(x as u32, 120), axis_y, 60);
        (SIZE.x / 2 - 1..=SIZE.x / 2).any(is_green).then_some(()).ok_or("the Y axis".to_owned())
    });
    window.key("h");
    window.wait_until_shown(RED, false);
    window.key("Escape");
    window.wait_until_shown(RED, true);
}

#[test]
fn a_library_that_cannot_be_loaded_is_named_with_its_package() {
    let project = cubes();
    project.write("libraries/libxkbcommon-x11.so.0", "");
    let display = Display::start(64, 64);
    let mut command = project.command(&["scene.ron"]);
    command.env("DISPLAY", &display.name).env("LD_LIBRARY_PATH", project.path("libraries"));
    run(&mut command).failed(1, "apt install libxkbcommon-x11-0");
}
