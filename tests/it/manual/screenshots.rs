//! Does what docs/window.md and docs/animating.md say in a real window. Their pictures are the screen at each step.

use super::page::Page;
use crate::support::{
    Display, Project, Running, eventually, greatest_difference, is_blessing, pause, repository, stale_picture,
    wait_until,
};

struct Window {
    _player: Running,
    display: Display,
    project: Project,
    page: Page,
}

impl Window {
    fn open() -> Self {
        let window = Self::of("docs/window.md", "scene.ron", "3");
        window.wait_for("paused");
        window
    }

    /// A scene of any page, paused at a time.
    fn of(page: &str, scene: &str, time: &str) -> Self {
        let page = Page::read(repository(page));
        let project = page.project();
        Self::playing(page, project, scene, time)
    }

    fn playing(page: Page, project: Project, scene: &str, time: &str) -> Self {
        let display = Display::start(1024, 576);
        let player = display.play(&project, &[scene, "--paused", "--time", time]);
        display.focus_window();
        wait_until("the first picture", || display.color_at(340, 100) != [0; 3]);
        Self { _player: player, display, project, page }
    }

    /// Runs xdotool commands, and leaves the pointer where it lights nothing up.
    fn does(&self, commands: &str) {
        self.display.xdotool(&Vec::from_iter(commands.split(' ')));
        self.display.xdotool(&["mousemove", "400", "2"]);
    }

    #[track_caller]
    fn wait_for(&self, name: &str) {
        if is_blessing() {
            // There is no picture to wait for yet.
            wait_until("the screen to hold still", || {
                let before = self.display.screenshot();
                pause(4000);
                before[(2, 2)].0[..3] != [0; 3] && greatest_difference(&before, &self.display.screenshot()) == 0
            });
        }
        let kept = repository(format!("docs/images/window/{name}.png"));
        eventually(|| stale_picture(&kept, &self.display.screenshot()).map_or(Ok(()), Err));
    }

    /// Saves, and waits for the change that a section shows.
    #[track_caller]
    fn expect_change(&self, heading: &str) {
        let (file, [old, new]) = self.page.section(heading).1.iter().find_map(|block| block.change()).unwrap();
        let expected = self.project.read(&file).replace(&old, &new);
        self.does("key ctrl+s");
        eventually(|| match self.project.read(&file) {
            text if text == expected => Ok(()),
            text => Err(format!("the change to be written, but the file is\n{text}")),
        });
    }

    /// Runs commands, and waits for the diamond beside `position` to show whether a key is at the playhead.
    #[track_caller]
    fn does_until_key_is(&self, commands: &str, is_here: bool) {
        self.does(commands);
        self.display.wait_for_color(828, 111, if is_here { [0xff, 0x9f, 0x43] } else { [0x1a, 0x1d, 0x23] });
    }

    fn change(&self, heading: &str) -> (String, [String; 2]) {
        self.page.section(heading).1[0].change().unwrap()
    }
}

#[test]
fn a_bad_save_shows_its_error_under_the_same_picture() {
    let window = Window::open();
    let (file, [right, wrong]) = window.change("Read an error");
    window.project.edit(&file, &right, &wrong);
    window.wait_for("error");
}

#[test]
fn a_typed_value_is_written_back_and_a_click_selects_a_node() {
    let window = Window::open();
    let (file, [old, new]) = window.change("Try another value, and keep it");
    let expected = window.project.read(&file).replace(&old, &new);
    window.does("mousemove 980 87 click 1 key ctrl+a 4 Return");
    window.wait_for("parameter");
    window.does("key ctrl+s");
    wait_until("the value to be written", || window.project.read(&file) == expected);

    window.does("mousemove 271 219 click 1 key n");
    window.wait_for("selected");
}

#[test]
fn insert_opens_the_menu_that_adds_a_node() {
    let window = Window::open();
    window.does("key Insert");
    window.wait_for("adding");
}

#[test]
fn a_presentation_stops_at_the_next_marker() {
    let window = Window::open();
    window.does("key F11 Return");
    window.wait_for("presenting");
}

#[test]
fn the_timeline_offers_the_values_that_can_be_keyed() {
    let window = Window::of("docs/animating.md", "scene.ron", "0");
    window.does("mousemove 346 345 click 1 key a mousemove 189 436 click 1");
    window.wait_for("timeline-new-track");
}

#[test]
fn a_key_is_tied_to_a_marker_and_eased() {
    let window = Window::of("docs/animating.md", "bounce.ron", "1");
    window.does("mousemove 346 155 click 1 key a mousemove 555 458 mousedown 1 mousemove 724 458 mouseup 1");
    window.wait_for("timeline-keys");
    window.expect_change("Change the timing");
    window.does("key j mousemove 535 554 click 1");
    window.wait_for("timeline-eases");
    window.does("mousemove 826 486 click 1 key g");
    window.wait_for("timeline-curves");
    window.expect_change("Pick an ease");
}

#[test]
fn a_node_is_posed_at_three_moments() {
    let window = Window::of("docs/animating.md", "scene.ron", "0");
    window.does_until_key_is("mousemove 346 345 click 1 key s", true);
    window.does_until_key_is("mousemove 384 556 click 1", false);
    window
        .does_until_key_is("mousemove 346 270 mousedown 1 keydown shift mousemove 346 115 mouseup 1 keyup shift", true);
    window.does_until_key_is("key Return", false);
    window.display.wait_for_color(726, 556, [255; 3]);
    window
        .does_until_key_is("mousemove 406 170 mousedown 1 keydown shift mousemove 646 170 mouseup 1 keyup shift", true);
    window.wait_for("pose-path");
    window.expect_change("Pose a node");
}

#[test]
fn the_camera_is_keyed_twice_and_seen_from_outside() {
    let window = Window::of("docs/animating.md", "scene.ron", "0");
    window.does_until_key_is("key s", true);
    window.does_until_key_is("mousemove 555 556 click 1", false);
    window.does_until_key_is("mousemove 300 100 mousedown 1 mousemove 200 100 mouseup 1 key k", true);
    window.does("mousemove 760 87 click 1");
    window.wait_for("pose-camera");
    window.expect_change("Fly the camera");
}

#[test]
fn clips_show_their_waveforms_and_the_selected_one_its_fields() {
    let clips = r#"(file: "tune.opus", looped: true, until: "end", fade_in: 1, fade_out: 2), (file: "ping.opus", at: 2, to: 1.5, looped: true)"#;
    let project =
        Project::with_scene(&format!(r#"Scene(markers: {{"end": 9}}, nodes: [(shape: Box())], audio: [{clips}])"#));
    for name in ["tune.opus", "ping.opus"] {
        project.write(name, std::fs::read(repository(format!("scenes/features/sound-{name}"))).unwrap());
    }
    let window = Window::playing(Page::read(repository("docs/sound.md")), project, "scene.ron", "0");
    window.does("key a mousemove 100 518 click 1");
    window.wait_for("timeline-clips");
}
