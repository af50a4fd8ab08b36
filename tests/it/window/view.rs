//! The picture, the mouse's orbit, and the window itself.

use glam::{IVec2, ivec2};

use super::{BACKGROUND, CARD, CORNER, ERROR, LIME, PICTURE, RED, SIZE, Window, bare_pixel, pixel, scene};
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
    let rendered = project.render(&[&moment[..], &["--size", "1144x715", "--samples", "1"]].concat());
    let window = Window::open(project, &[&moment[..], &["--paused", "--no-ui"]].concat());
    eventually(|| match greatest_difference(&window.display.screenshot(), &rendered) {
        0 => Ok(()),
        levels => Err(format!("the rendered picture, but pixels differ by {levels}")),
    });

    window.key("Tab");
    window.wait_until_shown(CARD, true);
    // Between the panels, the picture is an export of the same shape.
    let smaller = window.project.render(&[&moment[..], &["--size", "800x500", "--samples", "1"]].concat());
    eventually(|| {
        let between = image::imageops::crop_imm(&window.display.screenshot(), 6, 42, 800, 500).to_image();
        (greatest_difference(&between, &smaller) == 0).then_some(()).ok_or("the smaller picture".to_owned())
    });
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
fn a_still_picture_settles_on_the_render_and_then_rests() {
    let project = Project::with_scene(
        r#"Scene(camera: (position: (0, 3, 9), aperture: 0.1), background: "rgb(0 0 64)", nodes: [
            (shape: Plane(size: (6, 6))),
            (shape: Box(), position: (0, 1, 0)),
            (light: Directional(size: 20, shadows: true), position: (-1, 3, 1), look_at: (0, 0, 0)),
        ])"#,
    );
    let render = |project: &Project| project.render(&["--size", "1144x715", "--samples", "1", "--passes", "10"]);
    let window = Window::open(project, &["--paused", "--no-ui", "--passes", "10"]);
    let settles = || {
        let rendered = render(&window.project);
        eventually(|| match greatest_difference(&window.display.screenshot(), &rendered) {
            0 => Ok(()),
            levels => Err(format!("the rendered picture, but pixels differ by {levels}")),
        });
        rendered
    };
    settles();
    window.project.edit("scene.ron", "size: 20", "size: 5");
    let rendered = settles();
    window.wait_for_rest(1);
    window.key("F12");
    window.player.wait_for_stderr("Saved scene-screenshot-1.png");
    assert_eq!(greatest_difference(&window.project.picture("scene-screenshot-1.png"), &rendered), 0);
}

#[test]
fn the_mouse_orbits_pans_and_zooms_and_a_save_keeps_the_view() {
    let window = Window::open(cubes(), &[]);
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
    window.wait_for_thing(RED, bare_pixel(1.75, 0.0));
}

#[test]
fn the_picture_follows_the_size_of_the_window_and_survives_hiding() {
    let window = Window::open(cubes(), &[]);
    let id = &window.id;
    // There is no room for the side panel, and the toolbar leaves a height of 202.
    window.does(&format!("windowsize {id} 400 250"));
    window.wait_for_thing(RED, ivec2(200, 42 + 101));
    window.wait_for_size(RED, IVec2::splat(40));

    for (size, corner) in [("1 1", RED), ("3 400", BACKGROUND), ("1 1", RED), ("500 20", BACKGROUND)] {
        window.does(&format!("windowsize --sync {id} {size}"));
        window.wait_for(IVec2::ZERO, corner);
    }
    window.does(&format!("windowunmap --sync {id} windowsize {id} {} {}", SIZE.x, SIZE.y));
    window.project.edit("scene.ron", "\"red\"", "\"lime\"");
    window.does(&format!("windowmap --sync {id}"));
    assert_eq!(window.wait_for_thing(LIME, pixel(0.0, 0.0)), IVec2::splat(100));
}

#[test]
fn at_double_scale_the_interface_doubles_and_the_pointer_still_hits() {
    let (project, display) = (cubes(), Display::start(SIZE.x as u32, SIZE.y as u32));
    let mut command = project.command(&["scene.ron", "--size", "1144x715"]);
    command.env("DISPLAY", &display.name).env("WINIT_X11_SCALE_FACTOR", "2");
    let window = Window::of(Running::start(&mut command), display, project);
    // Cards keep six points from the edge, and have a border of one.
    eventually(|| window.extent_of(CARD).filter(|(min, _)| *min == ivec2(14, 14)).ok_or("the cards".to_owned()));
    assert_eq!(window.wait_for_picture(ivec2(990, 619)).y, 2 * CORNER.y);
    window.drag(3, window.pixel(-3.0, 0.0), window.pixel(-5.0, -1.0));
    window.wait_for_thing(RED, window.pixel(-2.0, -1.0));
    window.click(window.pixel(-2.7, -1.7));
    window.wait_for(window.pixel(-2.0, -1.0) + ivec2(120, 0), [0xf2, 0x55, 0x5a]);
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
fn no_panel_problem_or_notice_covers_the_picture_or_changes_its_shape() {
    let project = cubes();
    project.edit("scene.ron", "nodes:", "duration: 5, nodes:");
    let window = Window::open(project, &["--paused"]);
    assert_eq!(window.wait_for_picture(PICTURE), CORNER);
    let wait_for_whole_picture = |wanted: &str, is_wanted: &dyn Fn(IVec2) -> bool| {
        eventually(|| {
            let (min, max) = window.extent_of(BACKGROUND).ok_or("a picture")?;
            let ([x, y], size) = (min.as_uvec2().to_array(), max - min);
            let picture =
                image::imageops::crop_imm(&window.display.screenshot(), x, y, size.x as u32, size.y as u32).to_image();
            let is_clear = picture.pixels().all(|pixel| pixel.0[..3] == BACKGROUND || pixel.0[..3] == RED);
            let has_shape = (size.x - size.y * SIZE.x / SIZE.y).abs() <= 2;
            (is_clear && has_shape && is_wanted(size))
                .then_some(())
                .ok_or(format!("{wanted}, not {size}, clear: {is_clear}"))
        })
    };
    window.project.edit("scene.ron", "Box()", "Boxx()");
    window.wait_for_strip(ERROR);
    window.key("n t p ctrl+s");
    wait_for_whole_picture("a picture between all the panels", &|size| size.x < PICTURE.x);
    window.key("Tab ctrl+s");
    wait_for_whole_picture("a picture above the problem and the notice", &|size| size.x > PICTURE.x && size.x < SIZE.x);
    window.project.edit("scene.ron", "Boxx()", "Box()");
    wait_for_whole_picture("the whole window", &|size| size == SIZE);
}

#[test]
fn a_still_or_paused_scene_rests() {
    let window = Window::open(cubes(), &["--no-vsync"]);
    window.wait_for_rest(1);
    window.project.write("a.rhai", r#"fn tick(t, dt) { scene["near"].rotation.z = 90 * t; print("turning"); }"#);
    window.project.edit("scene.ron", "nodes:", "scripts: [\"a.rhai\"], nodes:");
    window.player.wait_for_stderr("turning");
    window.key("space n t p");
    window.wait_for_picture(ivec2(574, 359));
    window.click(window.pixel(0.0, -0.5));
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
        let is_green = |x: i32| is_near(window.display.color_at(x as u32, 160), axis_y, 60);
        (pixel(0.0, 0.0).x - 1..=pixel(0.0, 0.0).x).any(is_green).then_some(()).ok_or("the Y axis".to_owned())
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
