//! Saving a sound file, and files too long to read at once.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use pinwheel::internals::player::{Live, Snapshot, Start};
use pinwheel::{Disk, FileSystem, OpenFile};

use super::*;
use crate::support::eventually;

#[test]
fn a_saved_sound_takes_over_and_a_bad_one_changes_nothing() {
    let project = Project::new(&[("level.rhai", "fn tick(t, dt) { print(round(100 * scene.audio.level)); }")]);
    project.write("a.wav", mono(RATE, |_| 0.25));
    let mut player = open(&project, r#"audio: [(file: "a.wav")], scripts: ["level.rhai"]"#);
    player.seek(0.5);
    let mut save = |content: Option<&[u8]>, level: f64, problem: &str| {
        match content {
            Some(content) => project.write("a.wav", content),
            None => std::fs::remove_file(project.path("a.wav")).unwrap(),
        }
        assert!(player.reload(&[project.path("a.wav")]));
        player.seek(0.0);
        player.seek(0.5);
        assert_samples(&mix(&player, 0, RATE), 0.0, |_| level);
        assert_eq!(player.take_prints().last().unwrap().parse::<f64>(), Ok(100.0 * level));
        let found = problems(&player);
        assert!(found.contains(problem) && found.is_empty() == problem.is_empty(), "{found}");
    };
    let good = mono(RATE, |_| 0.5);
    save(Some(&good), 0.5, "");
    save(Some(&good[..9000]), 0.5, "a.wav` is damaged");
    save(None, 0.5, "there is no file");
    ffmpeg(&project, "-f lavfi -i anoisesrc=duration=5 b.flac");
    let mut holed = bytes(&project, "b.flac");
    holed[200_000..201_000].fill(0);
    save(Some(&holed), 0.5, "a.wav` is damaged between");
    save(Some(&mono(RATE, |_| 0.75)), 0.75, "");
}

#[test]
fn a_scene_that_names_a_missing_sound_is_held_back() {
    let project = Project::new(&[]);
    project.write("a.wav", mono(100, |_| 0.25));
    let mut player = open_file(&project, "a.wav");
    project.edit("scene.ron", "a.wav", "b.wav");
    player.reload(&[project.path("scene.ron")]);
    assert!(problems(&player).contains("b.wav") && mix(&player, 0, 1) == [[0.25; 2]]);
    project.write("b.wav", mono(100, |_| 0.5));
    player.reload(&[project.path("b.wav")]);
    assert!(problems(&player).is_empty() && mix(&player, 0, 1) == [[0.5; 2]]);
}

#[test]
fn a_large_file_that_is_overwritten_in_place_plays_on() {
    let project = Project::with_scene(r#"Scene(audio: [(file: "a.flac")])"#);
    ffmpeg(&project, "-f lavfi -i anoisesrc=duration=60:seed=1 a.flac -af volume=0.5 b.flac");
    let (expected, mut holed) = (mix(&open_file(&project, "a.flac"), 50 * RATE, 100), bytes(&project, "b.flac"));
    assert!(holed.len() > 4 << 20);
    let (sources, scene, options) = (Sources::default(), project.path("scene.ron"), Options::default());
    let live = Live::spawn(Start { sources, scene, options, time: 0.0, paused: true }, || {}).unwrap();
    let wait_for = |is_wanted: &dyn Fn(&Snapshot) -> bool| {
        eventually(|| live.latest().filter(|snapshot| is_wanted(snapshot)).ok_or("a snapshot".into()))
    };
    let first = wait_for(&|snapshot| snapshot.is_loaded).scene.soundtrack.clips[0].sound.clone();
    // The player's own thread is at this already, and this waits until one of the two is done.
    first.keep();
    holed[3_000_000..3_001_000].fill(0);
    for (content, message) in [(&holed[..], "is damaged between"), (b"nonsense", "is not a sound file")] {
        project.write("a.flac", content);
        let snapshot = wait_for(&|snapshot| {
            snapshot.problems.iter().any(|problem| problem.message.contains(message))
                && snapshot.scene.soundtrack.clips[0].sound == first
        });
        let mut samples = [[0.0; 2]; 100];
        Mixer::default().fill(&snapshot.scene.soundtrack, 50 * RATE as i64, &mut samples);
        assert!(samples[..] == expected && snapshot.problems.len() == 1);
    }
}

#[test]
fn a_large_file_that_changes_under_an_export_is_an_error() {
    let project = Project::new(&[]);
    project.write("a.wav", mono(25 * RATE, |_| 0.25));
    let player = open_file(&project, "a.wav");
    project.write("a.wav", mono(26 * RATE, |_| 0.5));
    assert!(mix(&player, 9 * RATE, 1) == [[0.0; 2]] && problems(&player).contains("overwritten"));
}

/// The disk, with a count of the bytes that are read.
#[derive(Debug)]
struct Counted<T>(T, Arc<AtomicU64>);

impl FileSystem for Counted<Disk> {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.0.read(path, limit).inspect(|bytes| _ = self.1.fetch_add(bytes.len() as u64, Ordering::Relaxed))
    }

    fn open(&self, path: &Path) -> io::Result<Option<Arc<dyn OpenFile>>> {
        Ok(self.0.open(path)?.map(|file| Arc::new(Counted(file, self.1.clone())) as _))
    }
}

impl OpenFile for Counted<Arc<dyn OpenFile>> {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn version(&self) -> u64 {
        self.0.version()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(offset, buffer).inspect(|&count| _ = self.1.fetch_add(count as u64, Ordering::Relaxed))
    }
}

#[test]
fn an_hour_of_sound_is_not_read_to_show_the_first_frame() {
    let project = Project::new(&[("level.rhai", "fn tick(t, dt) { let level = scene.audio.level; }")]);
    let mut head = mono(0, |_| 0.0);
    head[40..44].copy_from_slice(&(4 * 3600 * RATE as u32).to_le_bytes());
    project.write("a.wav", &head);
    let file = std::fs::File::options().write(true).open(project.path("a.wav")).unwrap();
    file.set_len(44 + 4 * 3600 * RATE as u64).unwrap();
    ffmpeg(&project, "-f lavfi -i anoisesrc=duration=10 -b:a 32k ten.mp3");
    ffmpeg(&project, "-stream_loop 359 -i ten.mp3 -c copy a.mp3");
    for name in ["a.wav", "a.mp3"] {
        project.write("scene.ron", format!(r#"Scene(audio: [(file: {name:?})], scripts: ["level.rhai"])"#));
        let count = Arc::new(AtomicU64::new(0));
        let sources = Sources::new(Counted(Disk, count.clone()));
        let mut player = Player::open(sources, &project.path("scene.ron"), &Options::default());
        assert!(!player.reload(&[project.path(name)]) && problems(&player).is_empty());
        assert!((3600.0..3620.0).contains(&player.scene().soundtrack.end().unwrap()));
        assert!(count.load(Ordering::Relaxed) < 1 << 20, "{count:?} bytes of {name} were read");
    }
}
