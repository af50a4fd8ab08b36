//! Choosing an adapter, counting its losses, and building pipelines on other threads.

use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use pinwheel::internals::render::{AdapterWish, Losses, Overlays, Patience, Renderer, Task, Tuning};
use pinwheel::internals::threads::pipeline_workers;
use wgpu::{AdapterInfo, Backend, DeviceType};

use super::caches::{BUSY, MOTION};
use super::*;
use crate::support::greatest_difference;

#[test]
fn any_card_comes_before_software_and_opengl_comes_last() {
    let adapter = |name: &str, kind, backend| AdapterInfo { name: name.into(), ..AdapterInfo::new(kind, backend) };
    let adapters = [
        adapter("softpipe", DeviceType::Other, Backend::Gl),
        adapter("lavapipe", DeviceType::Cpu, Backend::Vulkan),
        adapter("Old Intel", DeviceType::IntegratedGpu, Backend::Gl),
        adapter("Intel", DeviceType::IntegratedGpu, Backend::Vulkan),
        adapter("Radeon", DeviceType::DiscreteGpu, Backend::Vulkan),
    ];
    let order = |name: Option<&str>, saves_power| {
        let wish = AdapterWish { name: name.map(Into::into), saves_power };
        let mut ranked = Vec::from_iter(adapters.iter().filter_map(|one| Some((wish.rank(one)?, one.name.as_str()))));
        ranked.sort();
        Vec::from_iter(ranked.into_iter().map(|(_, name)| name))
    };
    assert_eq!(order(None, false), ["Radeon", "Intel", "Old Intel", "lavapipe", "softpipe"]);
    assert_eq!(order(None, true)[..2], ["Intel", "Radeon"]);
    assert_eq!(order(Some("INTEL"), false), ["Intel", "Old Intel"]);
    assert_eq!(order(Some("pipe"), false), ["lavapipe", "softpipe"]);
}

#[test]
fn losses_hours_apart_are_each_the_first_and_five_never_come_in_a_minute() {
    let at = |seconds: u64| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
    let mut losses = Losses::default();
    for hour in 0..9 {
        assert!(losses.count(at(3600 * hour)).is_ok() && losses.rest_needed(at(3600 * hour)).is_zero());
    }
    let verdicts = [0, 3, 6, 9].map(|second| losses.count(at(90_000 + second)).is_ok());
    assert_eq!(verdicts, [true, false, false, false]);
    assert_eq!(losses.rest_needed(at(90_010)), Duration::from_secs(50));
}

#[test]
fn both_tunings_draw_the_same_picture() {
    let mut easel = Easel::new(BUSY, &[("a.rhai", MOTION)]);
    let [(hardware, many), (software, few)] = [Tuning::HARDWARE, Tuning::SOFTWARE].map(|tuning| {
        let mut gpu = GPU.clone();
        gpu.tuning = tuning;
        easel.offscreen = Offscreen::new(&gpu, UNSMOOTHED);
        easel.save_scene(&BUSY.replace("Sphere(radius: 0.2)", "Box(size: (0.3, 0.3, 0.3))"));
        (easel.picture(), easel.stats().triangles)
    });
    assert!(share_apart(&hardware, &software, 1) < 0.001 && few < many, "{few} and {many} triangles");
}

#[test]
fn pipelines_from_other_threads_give_the_same_bytes_after_any_edit() {
    let checks = png(64, 64, |x, y| [(x % 2 * 255) as u8, (y * 4) as u8, 0, 255]);
    let terms = vec!["in.uv.x"; 4000].join("+");
    let long = format!("fn shade(in: Fragment) -> vec4f {{ return vec4f(({terms}) / 4000.0, 0, 0, 1); }}");
    let edits = [
        ("Plane(size: (60, 60))", "Plane(size: (60, 60)), material: Pbr(texture: \"a.png\")"),
        ("sky: Daylight()", "sky: Panorama(file: \"a.png\"), bloom: ()"),
        ("range: 3", "range: 3, shadows: true"),
        ("Phong(color: \"#20a0ff90\")", "Shader(path: \"a.wgsl\")"),
    ];
    crate::support::on_deep_stack(|| {
        let mut easel = Easel::new(BUSY, &[("a.rhai", MOTION), ("a.png", &checks), ("a.wgsl", long.as_bytes())]);
        easel.offscreen = Offscreen::new(&GPU, UNSMOOTHED).building_with(pipeline_workers());
        let (mut scene, mut alone) = (BUSY.to_owned(), Offscreen::new(&GPU, UNSMOOTHED));
        for (old, new) in [("", "")].into_iter().chain(edits) {
            scene = scene.replacen(old, new, 1);
            let picture = easel.picture_of(&scene);
            assert_eq!(greatest_difference(&picture, &alone.picture(&easel.player.frame(), SIZE).unwrap()), 0, "{new}");
        }
    });
}

#[test]
fn a_frame_is_drawn_whole_or_not_at_all_and_a_saved_shader_waits_its_turn() {
    let shader = |color| format!("fn shade(in: Fragment) -> vec4f {{ return vec4f({color}); }}");
    let nodes = "nodes: [(shape: Box(), material: Shader(path: \"a.wgsl\")), (shape: Sphere())]";
    let mut easel = Easel::new(nodes, &[("a.wgsl", shader(1).as_bytes())]);
    let target = GPU.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    let (mut renderer, tasks) = (Renderer::new(&GPU, UNSMOOTHED), Arc::<Mutex<Vec<Task>>>::default());
    let queue = tasks.clone();
    renderer.build_with(Arc::new(move |task| queue.lock().unwrap().push(task)));
    // Whether the frame is drawn, and how many pipelines it asks for. Those are built before the next.
    let mut draw = |easel: &mut Easel| {
        let frame = easel.player.frame();
        let is_drawn = renderer.draw(&frame, &frame.view, &target, &Overlays::default(), Patience::Brief).unwrap();
        (is_drawn, tasks.lock().unwrap().drain(..).map(pollster::block_on).count())
    };
    let lacking = |count| if GPU.builds_in_parallel() { count } else { 0 };
    assert_eq!([draw(&mut easel), draw(&mut easel)], [(lacking(2) == 0, lacking(2)), (true, 0)]);
    easel.save("a.wgsl", shader(0));
    assert_eq!([draw(&mut easel), draw(&mut easel)], [(true, lacking(1)), (true, 0)]);
}
