//! Every way of saving, for every kind of file: it arrives once, and nothing wrong shows on the way.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::Path;

use super::kit::{KINDS, Kind, Kit, shows, shows_all};
use super::viewers::{Thread, Viewer};
use crate::support::{eventually, pause};

/// The kit, playing with all its files at one version.
struct Playing {
    kit: Kit,
    thread: Thread,
    version: u32,
}

impl Playing {
    fn start(kit: Kit) -> Self {
        let mut thread = Thread::start(&kit);
        thread.wait_for([0; _]);
        Self { kit, thread, version: 0 }
    }

    /// `save` brings every file to the version that it is given.
    #[track_caller]
    fn expect_to_arrive(&mut self, way: &str, save: impl FnOnce(&Kit, u32) + Send) {
        let (old, new) = (self.version, self.version + 1);
        let reloads = self.thread.snapshot().reloads;
        std::thread::scope(|scope| {
            scope.spawn(|| save(&self.kit, new));
            eventually(|| {
                let picture = self.thread.picture();
                assert_eq!(*self.thread.snapshot().problems, [], "{way}");
                for kind in KINDS {
                    assert!(
                        shows(&picture, kind, old) || shows(&picture, kind, new),
                        "{way}: a wrong {kind:?} flashed"
                    );
                }
                shows_all(&picture, [new; _]).map_err(|wrong| format!("{way}: {wrong}"))
            });
        });
        assert!(self.thread.snapshot().reloads <= reloads + KINDS.len() as u64, "{way}: a save arrived twice");
        self.version = new;
    }

    /// Saves all the files at once, each by `save`.
    #[track_caller]
    fn expect_each_to_arrive(&mut self, way: &str, save: impl Fn(&Path, &[u8]) + Sync) {
        let save = &save;
        self.expect_to_arrive(way, |kit, version| {
            std::thread::scope(|scope| {
                for kind in KINDS {
                    scope.spawn(move || save(&kit.path(kind), &kind.content(version)));
                }
            });
        });
    }
}

pub fn in_place(path: &Path, content: &[u8]) {
    fs::write(path, content).unwrap();
}

pub fn by_renaming(path: &Path, content: &[u8]) {
    let temporary = path.with_added_extension("tmp");
    in_place(&temporary, content);
    fs::rename(temporary, path).unwrap();
}

pub fn after_moving_away(path: &Path, content: &[u8]) {
    fs::rename(path, path.with_added_extension("bak")).unwrap();
    pause(20);
    in_place(path, content);
}

#[test]
fn the_ways_that_editors_write() {
    let mut playing = Playing::start(Kit::new());
    playing.expect_each_to_arrive("in place", in_place);
    playing.expect_each_to_arrive("renamed", by_renaming);
    playing.expect_each_to_arrive("moved away", after_moving_away);
    playing.expect_each_to_arrive("the same size and date", |path, content| {
        let before = path.metadata().unwrap();
        assert_eq!(before.len(), content.len() as u64);
        let mut file = File::options().write(true).open(path).unwrap();
        file.write_all(content).unwrap();
        file.set_modified(before.modified().unwrap()).unwrap();
    });
}

#[test]
fn a_slow_write_never_flashes() {
    let mut playing = Playing::start(Kit::new());
    playing.expect_each_to_arrive("kept open", |path, content| {
        let mut file = File::create(path).unwrap();
        for piece in content.chunks(content.len() / 2 + 1) {
            pause(750);
            file.write_all(piece).unwrap();
        }
    });
    playing.expect_each_to_arrive("closed after each piece", |path, content| {
        in_place(path, b"");
        for piece in content.chunks(content.len() / 3 + 1) {
            pause(100);
            File::options().append(true).open(path).unwrap().write_all(piece).unwrap();
        }
    });
}

#[test]
fn a_save_on_the_heels_of_another_never_flashes() {
    let mut playing = Playing::start(Kit::new());
    playing.expect_to_arrive("over and over", |kit, version| {
        for _ in 0..10 {
            let mut file = File::create(kit.path(Kind::Script)).unwrap();
            pause(10);
            file.write_all(&Kind::Script.content(version)).unwrap();
        }
        kit.write_all(version);
    });
}

#[test]
fn vim_with_each_backupcopy_setting() {
    let mut playing = Playing::start(Kit::new());
    for setting in ["yes", "no", "auto"] {
        playing.expect_to_arrive(setting, |kit, version| {
            KINDS.iter().for_each(|kind| kit.project.write(&format!("{}.new", kind.file()), kind.content(version)));
            // Left to itself, vim makes no backup of a temporary file.
            let settings = format!("set writebackup backupskip= backupcopy={setting}");
            let edit = "argdo execute '%!cat ' .. shellescape(@% .. '.new') | write";
            let options = ["-N", "-u", "NONE", "-i", "NONE", "-b", "-es", "-c", &settings, "-c", edit, "-c", "qall"];
            kit.project.tool("vim", &[&options[..], &KINDS.map(Kind::file)].concat());
        });
    }
}

#[test]
fn links_are_followed_and_can_be_pointed_elsewhere() {
    let point_elsewhere = |kit: &Kit, version: u32| {
        for kind in KINDS {
            let target = format!("store-{version}/{}", kind.file_name());
            kit.project.write(&target, kind.content(version));
            symlink(kit.project.path(&target), kit.project.path("link")).unwrap();
            fs::rename(kit.project.path("link"), kit.path(kind)).unwrap();
        }
    };
    let at_the_target = |path: &Path, content: &[u8]| by_renaming(&path.read_link().unwrap(), content);
    let kit = Kit::new();
    point_elsewhere(&kit, 0);
    let mut playing = Playing::start(kit);
    playing.expect_each_to_arrive("the target edited", at_the_target);
    playing.expect_to_arrive("pointed elsewhere", point_elsewhere);
    playing.expect_each_to_arrive("the new target edited", at_the_target);
}

#[test]
fn the_folder_deleted_and_made_again() {
    let mut playing = Playing::start(Kit::new());
    playing.expect_to_arrive("made again", |kit, version| {
        fs::remove_dir_all(kit.project.path("work")).unwrap();
        pause(50);
        kit.write_all(version);
    });
    playing.expect_each_to_arrive("in the new folder", in_place);
}

#[test]
fn git_checkout_changes_every_file_together() {
    let kit = Kit::new();
    let git = |kit: &Kit, command: &str| {
        let settings = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false";
        kit.project.tool("git", &format!("{settings} {command}").split(' ').collect::<Vec<_>>());
    };
    git(&kit, "init");
    for version in [2, 1, 0] {
        kit.write_all(version);
        for command in ["add .", "commit --message=version", &format!("branch v{version}")] {
            git(&kit, command);
        }
    }
    let mut playing = Playing::start(kit);
    for _ in 0..2 {
        playing.expect_to_arrive("checkout", |kit, version| git(kit, &format!("checkout v{version}")));
    }
}

#[test]
fn files_that_are_broken_or_missing_at_the_start() {
    let kit = Kit::new();
    fs::remove_dir_all(kit.project.path("work")).unwrap();
    let mut thread = Thread::start(&kit);
    thread.wait_for_problem("there is no file");

    kit.project.write(Kind::Scene.file(), Kind::Scene.broken_content(0));
    thread.wait_for_problem("scene.ron:");
    kit.write(Kind::Scene, 0);
    thread.wait_for_problem("paint.png");
    kit.write_users();
    for &kind in &KINDS[1..] {
        kit.project.write(kind.file(), kind.broken_content(0));
    }
    kit.write(Kind::Include, 0);
    thread.wait_for_problem("oops");
    thread.wait_for_problem("damaged");

    kit.write_all(1);
    thread.wait_for([1; _]);
    assert_eq!(*thread.snapshot().problems, []);
}

#[test]
fn a_second_level_of_files_added_while_running() {
    let Playing { kit, mut thread, .. } = Playing::start(Kit::new());
    let nested = [
        (Kind::Include, r#"Scene(include: ["deeper/parts.ron"])"#),
        (Kind::Import, r#"import "deeper/tint.rhai" as deeper; fn paint() { deeper::paint() }"#),
        (Kind::ShaderInclude, r#"#include "deeper/tint.wgsl""#),
    ];
    let mut versions = [0; _];
    for (kind, text) in nested {
        kit.project.write(kind.file(), text);
        thread.wait_for_problem(&format!("deeper/{}", kind.file_name()));
        thread.wait_for(versions);
        for version in [1, 2] {
            kit.project.write(&format!("work/deeper/{}", kind.file_name()), kind.content(version));
            versions[kind as usize] = version;
            thread.wait_for(versions);
        }
    }
}

#[test]
fn our_own_exports_swap_files_and_unchanged_saves_cause_no_reload() {
    let Playing { kit, mut thread, .. } = Playing::start(Kit::new());
    kit.project.run(&["render", super::kit::SCENE, "-o", "work/art/out.png", "--size=8x8"]).succeeded();
    for neighbour in [".scene.ron.swp", "scene.ron~", "#main.rhai#", ".#own.wgsl", "4913"] {
        kit.project.write(&format!("work/{neighbour}"), "noise");
    }
    kit.write_all(0);
    pause(700);
    kit.write(Kind::Table, 1);
    eventually(|| shows(&thread.picture(), Kind::Table, 1).then_some(()).ok_or("the table".into()));
    assert_eq!(thread.snapshot().reloads, 1);
}
