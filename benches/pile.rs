//! Times a pile of 2,000 bodies in pinwheel and in bare rapier, and seeks into it. Prints JSON, for `pile.py`.

use std::path::Path;
use std::time::Instant;

use pinwheel::internals::player::{CHECKPOINT_BUDGET_BYTES, Player};
use pinwheel::{Options, STACK_BYTES, Sources};
use rapier3d::prelude::*;

/// The ticks that are timed: from when half the boxes have landed until the pile has nearly settled.
const FIRST_TICK: u32 = 121;
const LAST_TICK: u32 = 300;
/// Seeks go to anywhere in this many ticks, which have been played.
const PLAYED_TICKS: u32 = 600;
const SEEKS: u32 = 20;

fn open() -> Player {
    let scene = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers/pinwheel/pile.ron");
    let player = Player::open(Sources::default(), &scene, &Options::default());
    assert_eq!(player.problems(), []);
    player
}

/// The same boxes in the same places, with rapier's own defaults.
fn bare(player: &Player) -> PhysicsWorld {
    let (mut bare, world) = (PhysicsWorld::new(), player.world());
    for (node, body) in world.bodies() {
        let (_, rotation, position) = world.world_matrix(node).to_scale_rotation_translation();
        let pose =
            Pose::from_parts(position.as_vec3().to_array().into(), Rotation::from_array(rotation.as_quat().to_array()));
        let half = world.content(node).drawing.as_ref().unwrap().size() / 2.0;
        let body = if body.is_driven() { RigidBodyBuilder::fixed() } else { RigidBodyBuilder::dynamic() };
        bare.insert(body.pose(pose), ColliderBuilder::cuboid(half.x, half.y, half.z));
    }
    bare
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1000.0
}

fn run() {
    let mut player = open();
    let (mut rapier, mut sums) = (bare(&player), [0.0; 2]);
    // They take turns, so that a busy machine slows both alike.
    for tick in 1..=LAST_TICK {
        let own = milliseconds(|| {
            player.play_to(f64::from(tick) / 60.0);
            player.world().matrices();
        });
        let theirs = milliseconds(|| rapier.step());
        if tick >= FIRST_TICK {
            sums = [sums[0] + own, sums[1] + theirs];
        }
    }
    let [update_ms, rapier_ms] = sums.map(|sum| sum / f64::from(LAST_TICK + 1 - FIRST_TICK));

    let mut player = open();
    player.keep_checkpoints(CHECKPOINT_BUDGET_BYTES);
    player.play_to(f64::from(PLAYED_TICKS) / 60.0);
    let checkpoints_mib = player.checkpoint_bytes() >> 20;
    let seek = |number: u32| {
        milliseconds(|| {
            player.seek(f64::from(number * 373 % PLAYED_TICKS) / 60.0);
            player.frame();
        })
    };
    let mut seeks = Vec::from_iter((1..=SEEKS).map(seek));
    seeks.sort_by(f64::total_cmp);
    let report = serde_json::json!({
        "update_ms": update_ms,
        "rapier_ms": rapier_ms,
        "median_seek_ms": seeks[seeks.len() / 2],
        "worst_seek_ms": seeks[seeks.len() - 1],
        "checkpoints_mib": checkpoints_mib,
    });
    println!("{report}");
}

fn main() {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run).unwrap().join().unwrap();
}
