//! The real binary in a real window, worked with xdotool and read from the screen.
#![cfg(target_os = "linux")]

mod bodies;
mod buffers;
mod clips;
mod dropping;
mod editing;
mod haste;
mod lost_device;
mod nodes;
mod overlay;
mod posing;
mod time;
mod timeline;
mod view;

use glam::{IVec2, Vec2, ivec2};

use crate::support::{Display, Project, Rgb, Running, color_at, eventually, is_near, pause};

const SIZE: IVec2 = ivec2(1144, 715);
/// Where the picture is between the usual panels, and its size there.
const CORNER: IVec2 = ivec2(6, 42);
const PICTURE: IVec2 = ivec2(800, 500);
const PIXELS_PER_UNIT: f32 = 50.0;
/// Looks along -Z with no perspective, so that `pixel` is simple.
const CAMERA: &str = "camera: (position: (0, 0, 20), look_at: (0, 0, 0), orthographic: 10)";

// Colours that the interface does not use.
const BACKGROUND: Rgb = [0, 0, 64];
const RED: Rgb = [255, 0, 0];
const LIME: Rgb = [0, 255, 0];
const MAGENTA: Rgb = [255, 0, 255];
/// Of the border of a card with an error.
const ERROR: Rgb = [0xff, 0x7b, 0x72];
/// Of conflicts, remarks and a replay's progress.
const WARNING: Rgb = [0xf2, 0xc0, 0x5c];
/// Of the interface's cards.
const CARD: Rgb = [0x1a, 0x1d, 0x23];

/// Where the side panel starts. It shows samples of the scene's colours.
const SIDE_LEFT: i32 = 812;

/// A scene with these fields, seen through `CAMERA`.
fn scene(fields: &str) -> String {
    format!("Scene(\n    {CAMERA},\n    background: \"#000040\",\n    {fields}\n)\n")
}

/// Where `CAMERA` shows a point, between the usual panels.
fn pixel(x: f32, y: f32) -> IVec2 {
    CORNER + PICTURE / 2 + (Vec2::new(x, -y) * PIXELS_PER_UNIT).round().as_ivec2()
}

/// The same for a picture that fills the window.
fn bare_pixel(x: f32, y: f32) -> IVec2 {
    SIZE / 2 + (Vec2::new(x, -y) * SIZE.y as f32 / 10.0).round().as_ivec2()
}

struct Window {
    player: Running,
    display: Display,
    project: Project,
    id: String,
}

impl Window {
    fn open(project: Project, arguments: &[&str]) -> Self {
        let display = Display::start(SIZE.x as u32, SIZE.y as u32);
        let player = display.play(&project, &[&["scene.ron", "--samples", "1"], arguments].concat());
        Self::of(player, display, project)
    }

    /// Waits for the first picture.
    fn of(player: Running, display: Display, project: Project) -> Self {
        let window = Self { id: display.focus_window(), player, display, project };
        window.wait_until_shown(BACKGROUND, true);
        window
    }

    /// Runs xdotool commands, none of whose words has a space.
    fn does(&self, commands: &str) {
        self.display.xdotool(&Vec::from_iter(commands.split_whitespace()));
    }

    fn key(&self, keys: &str) {
        self.does(&format!("key {keys}"));
    }

    fn click(&self, at: IVec2) {
        self.does(&format!("mousemove {} {} click --delay 1 1", at.x, at.y));
    }

    fn drag(&self, button: u8, from: IVec2, to: IVec2) {
        let [from, halfway, to] = [from, (from + to) / 2, to].map(|at| format!("mousemove {} {}", at.x, at.y));
        self.does(&format!("{from} mousedown {button} {halfway} {to} mouseup {button}"));
    }

    /// Replaces the text of a field.
    fn fill(&self, field: IVec2, text: &str) {
        self.click(field);
        self.key("ctrl+a");
        self.display.xdotool(&["type", "--", text]);
        self.key("Return");
    }

    #[track_caller]
    fn wait_for(&self, at: IVec2, color: Rgb) {
        self.display.wait_for_color(at.x as u32, at.y as u32, color);
    }

    /// The corners of the box around all pixels of a colour.
    fn extent_of(&self, color: Rgb) -> Option<(IVec2, IVec2)> {
        let screen = self.display.screenshot();
        let width = screen.width() as usize;
        let pixels = screen.as_chunks::<4>().0.iter().enumerate().filter(|(_, pixel)| pixel[..3] == color);
        let places = pixels.map(|(index, _)| ivec2((index % width) as i32, (index / width) as i32));
        let has_side = color_at(&screen, SIDE_LEFT as u32 + 4, 100) == CARD;
        let places = places.filter(|at| !has_side || at.x < SIDE_LEFT);
        places.map(|at| (at, at + 1)).reduce(|(min, max), (start, end)| (min.min(start), max.max(end)))
    }

    /// Waits for the picture to have a size, and returns its top left corner.
    #[track_caller]
    fn wait_for_picture(&self, size: IVec2) -> IVec2 {
        self.wait_for_size(BACKGROUND, size);
        self.extent_of(BACKGROUND).unwrap().0
    }

    /// Where `CAMERA` shows a point in the picture as it is now, whichever panels are open.
    fn pixel(&self, x: f32, y: f32) -> IVec2 {
        let (min, max) = self.extent_of(BACKGROUND).unwrap();
        (min + max) / 2 + (Vec2::new(x, -y) * (max - min).y as f32 / 10.0).round().as_ivec2()
    }

    /// Waits until what has a colour is centred on a pixel, and returns its size.
    #[track_caller]
    fn wait_for_thing(&self, color: Rgb, centre: IVec2) -> IVec2 {
        eventually(|| match self.extent_of(color) {
            Some((min, max)) if ((min + max) / 2 - centre).abs().max_element() <= 2 => Ok(max - min),
            extent => Err(format!("{color:?} around {centre}, where it covers {extent:?}")),
        })
    }

    #[track_caller]
    fn wait_for_size(&self, color: Rgb, size: IVec2) {
        eventually(|| match self.extent_of(color) {
            Some((min, max)) if (max - min - size).abs().max_element() <= 2 => Ok(()),
            extent => Err(format!("{color:?} of size {size}, where it covers {extent:?}")),
        });
    }

    /// Waits until some pixel is near a colour, or until none is.
    #[track_caller]
    fn wait_until_shown(&self, color: Rgb, is_shown: bool) {
        eventually(|| {
            let screen = self.display.screenshot();
            let is_it = |&[red, green, blue, _]: &[u8; 4]| red == color[0] && is_near([red, green, blue], color, 1);
            (screen.as_chunks().0.iter().any(is_it) == is_shown).then_some(()).ok_or(format!("{color:?}: {is_shown}"))
        });
    }

    /// Waits for a card across the window with a border of this colour, and returns its top.
    #[track_caller]
    fn wait_for_strip(&self, border: Rgb) -> i32 {
        eventually(|| {
            let screen = self.display.screenshot();
            let is_border = |y: &u32| [30, 400, SIZE.x as u32 - 30].iter().all(|&x| color_at(&screen, x, *y) == border);
            (0..screen.height()).find(is_border).map(|y| y as i32).ok_or(format!("a card with a border of {border:?}"))
        })
    }

    #[track_caller]
    fn wait_for_title(&self, title: &str) {
        eventually(|| match self.display.xdotool(&["getwindowname", &self.id]) {
            found if found == title => Ok(()),
            found => Err(format!("the title `{title}`, which is `{found}`")),
        });
    }

    /// Presses Ctrl+S, and waits for a file to hold exactly `expected`.
    #[track_caller]
    fn save_expecting(&self, file: &str, expected: &str) {
        self.key("ctrl+s");
        eventually(|| match self.project.read(file) {
            text if text == expected => Ok(()),
            text => Err(format!("{file} to be\n{expected}\nbut it is\n{text}")),
        });
    }

    /// Waits for a second in which the player uses at most this many hundredths of a second.
    #[track_caller]
    fn wait_for_rest(&self, hundredths: u64) {
        let used = || -> u64 {
            let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.player.id())).unwrap();
            // User and system time are the 14th and 15th fields.
            stat.split(' ').skip(13).take(2).map(|field| field.parse::<u64>().unwrap()).sum()
        };
        eventually(|| {
            let before = used();
            pause(1000);
            let spent = used() - before;
            (spent <= hundredths).then_some(()).ok_or(format!("rest, but it used {spent}% of a core"))
        });
    }
}
