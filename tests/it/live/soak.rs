//! Many mixed saves, a third of them broken, end on the right picture with nothing piled up.

use super::kit::{KINDS, Kit, Versions};
use super::saving::{after_moving_away, by_renaming, in_place};
use super::viewers::{Thread, Viewer, Window};
use crate::support::{eventually, pause};

/// Waits for each good save to show, and ends with every file good.
fn soak(kit: &Kit, viewer: &mut impl Viewer, versions: &mut Versions, saves: u32) {
    let mut random = fastrand::Rng::with_seed(versions.iter().sum::<u32>().into());
    for _ in 0..saves {
        let kind = KINDS[random.usize(..KINDS.len())];
        let save = [in_place, by_renaming, after_moving_away][random.usize(..3)];
        if random.u8(..3) == 0 {
            save(&kit.path(kind), &kind.broken_content(random.u32(..10_000)));
            // A few stay long enough to be reported.
            pause(if random.u8(..10) == 0 { 150 } else { 5 });
        } else {
            versions[kind as usize] += 1;
            save(&kit.path(kind), &kind.content(versions[kind as usize]));
            viewer.wait_for(*versions);
        }
    }
    for kind in KINDS {
        versions[kind as usize] += 1;
        kit.write(kind, versions[kind as usize]);
    }
    viewer.wait_for(*versions);
}

/// Live buffers, texture views, bind groups, pipelines, shader modules and samplers, as wgpu counts them.
/// Its count of Vulkan textures only ever falls, so their views stand for them.
fn gpu_objects(thread: &Thread) -> [isize; 6] {
    thread.gpu.wait();
    let hal = thread.gpu.device.get_internal_counters().hal;
    [hal.buffers, hal.texture_views, hal.bind_groups, hal.render_pipelines, hal.shader_modules, hal.samplers]
        .map(|counter| counter.read())
}

#[test]
#[ignore = "takes a minute"]
fn gpu_objects_stay_level() {
    let kit = Kit::new();
    let (mut thread, mut versions) = (Thread::start(&kit), Versions::default());
    let [early, late] = [200, 400].map(|saves| {
        soak(&kit, &mut thread, &mut versions, saves);
        gpu_objects(&thread)
    });
    eprintln!("GPU objects: {early:?}, then {late:?}");
    assert!(early.iter().sum::<isize>() > 0);
    // Caches keep a few recent things, and each kind of file is saved well about 27 times.
    assert!(early.iter().zip(late).all(|(early, late)| late <= early + 10));
}

#[test]
#[ignore = "takes minutes"]
fn a_window_stays_level_through_2000_saves() {
    let kit = Kit::new();
    let (mut window, mut versions) = (Window::open(&kit), Versions::default());
    let counts = |window: &Window| {
        let open_files = std::fs::read_dir(format!("/proc/{}/fd", window.player.id())).unwrap().count();
        [window.player.status_number("Threads") as usize, window.watch_count(), open_files]
    };
    soak(&kit, &mut window, &mut versions, 500);
    let (early, early_kib) = (counts(&window), window.player.status_number("VmRSS"));
    soak(&kit, &mut window, &mut versions, 1500);
    let late_kib = window.player.status_number("VmRSS");
    eprintln!("threads, watches, files: {early:?}, then {:?}; {early_kib} KiB, then {late_kib} KiB", counts(&window));
    eventually(|| {
        let late = counts(&window);
        late.iter().zip(early).all(|(&late, early)| late <= early).then_some(()).ok_or(format!("{late:?} to fall"))
    });
    assert!(late_kib < early_kib + early_kib / 10);
}
