//! The binary in a real window, with each change read from the screen.

use std::time::Instant;

use super::kit::{KINDS, Kind, Kit, TOP_SPEED, Versions, rotor_degrees, shows_all};
use super::viewers::{Viewer, Window};
use crate::support::{eventually, pause};

/// A window whose rotor must never jump.
struct Steady {
    window: Window,
    last_look: Option<(f32, Instant)>,
    turned: f32,
}

impl Viewer for Steady {
    fn picture(&mut self) -> image::RgbaImage {
        // The screen of a busy machine lags. Starting the clock or the script again would jump by 30 or more.
        const SLACK_DEGREES: f32 = 20.0;
        let picture = self.window.picture();
        let angle = rotor_degrees(&picture).expect("the rotor is in the picture");
        if let Some((earlier, at)) = self.last_look.replace((angle, Instant::now())) {
            let step = (angle - earlier + 180.0).rem_euclid(360.0) - 180.0;
            let allowed = -3.0..SLACK_DEGREES + TOP_SPEED * at.elapsed().as_secs_f32();
            assert!(allowed.contains(&step), "the rotor jumped from {earlier} to {angle} degrees");
            self.turned += step;
        }
        picture
    }
}

#[test]
fn each_kind_of_file_saved_well_and_badly_while_the_rotor_keeps_its_phase() {
    let kit = Kit::new();
    let mut steady = Steady { window: Window::open(&kit), last_look: None, turned: 0.0 };
    steady.window.player.wait_for_stderr("phong.wgsl replaces a built-in shader");
    let mut versions = Versions::default();
    for kind in KINDS {
        let mut save = |steady: &mut Steady, kind: Kind| {
            versions[kind as usize] += 1;
            kit.write(kind, versions[kind as usize]);
            steady.wait_for(versions);
            versions
        };
        steady.picture();
        let good = save(&mut steady, kind);

        let printed = steady.window.player.stderr().len();
        kit.project.write(kind.file(), kind.broken_content(good[kind as usize] + 3));
        steady.window.player.wait_for_stderr_after(printed, kind.file_name());
        assert_eq!(shows_all(&steady.picture(), good), Ok(()), "after a bad {kind:?}");

        // It holds up no other file.
        save(&mut steady, KINDS[(kind as usize + 1) % KINDS.len()]);
        save(&mut steady, kind);
        steady.window.player.wait_for_stderr_after(printed, "fixed");
        assert_eq!(steady.window.player.stderr()[printed..].matches("fixed").count(), 1);
    }
    eventually(|| {
        steady.picture();
        (steady.turned > 5.0).then_some(()).ok_or("the rotor to turn".into())
    });
}

/// Opens the kit with the C library's `inotify_add_watch` replaced by a function with this body.
fn with_watches_that(kit: &Kit, body: &str) -> Window {
    let header = "#include <errno.h>\nint inotify_add_watch(int queue, const char *path, unsigned mask)";
    kit.project.write("watches.c", format!("{header} {{ {body} }}"));
    kit.project.tool("cc", &["-shared", "-fPIC", "watches.c", "-o", "watches.so"]);
    let mut command = kit.project.command(&[]);
    command.env("LD_PRELOAD", kit.project.path("watches.so"));
    Window::open_with(command)
}

#[test]
fn saves_arrive_on_a_silent_mount_and_when_watches_have_run_out() {
    for body in ["static int last; return ++last;", "errno = ENOSPC; return -1;"] {
        let kit = Kit::new();
        let mut window = with_watches_that(&kit, body);
        // By now the one report that each new file gets is over.
        pause(500);
        kit.write_all(1);
        window.wait_for([1; _]);
        assert_eq!(window.watch_count(), 0);
        assert!(!window.player.stderr().contains("error"));
    }
}

#[test]
fn a_save_whose_events_overflow_the_queue_arrives() {
    let kit = Kit::new();
    let mut window = Window::open(&kit);
    let capacity = std::fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
    window.player.signal("STOP");
    kit.project.write("work/noise-0", "");
    // A rename raises two events.
    for turn in 0..capacity.trim().parse::<usize>().unwrap() / 2 + 10 {
        let [from, to] = [turn, turn + 1].map(|turn| kit.project.path(&format!("work/noise-{}", turn % 2)));
        std::fs::rename(from, to).unwrap();
    }
    kit.write_all(1);
    window.player.signal("CONT");
    window.wait_for([1; _]);
    kit.write_all(2);
    window.wait_for([2; _]);
}
