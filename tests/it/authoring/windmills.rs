//! The built-in windmill and the wind farm.

use glam::{DMat4, DVec3};

use super::likeness::Likeness;
use super::{assert_at, matrices, matrix, play, render, turn};
use crate::support::repository;

const FARM: &str = "wind-farm/wind-farm";

#[test]
fn the_windmill_follows_its_parameters_and_its_timeline_loops() {
    let rotor = matrix(&play("windmill", 2.5, &[("rotor_speed", "-50"), ("yaw", "40")]), "rotor");
    assert_at(rotor.x_axis.truncate(), (turn(40.0, DVec3::Y) * turn(-125.0, DVec3::Z)).x_axis.truncate());

    let start = play("windmill", 0.0, &[]);
    let end = play("windmill", start.scene().duration.unwrap(), &[]);
    assert!(matrix(&start, "rotor").abs_diff_eq(matrix(&end, "rotor"), 1e-6));
}

/// Where the blades of each of the farm's mills end.
fn tips(time: f64, params: &[(&str, &str)]) -> Vec<[DVec3; 3]> {
    let blades = matrices(&play(FARM, time, params), "blade");
    blades.as_chunks().0.iter().map(|mill| mill.map(|blade: DMat4| blade.transform_point3(DVec3::Y * 15.0))).collect()
}

/// The moment after the seam is compared too, so that speeds match as well as places.
#[test]
fn the_farm_repeats_after_ten_seconds_whatever_the_wind() {
    let storm = [("wind_speed", "2.37"), ("gusts", "1.6"), ("wind_direction", "75")];
    for (time, params) in [(0.0, &[][..]), (0.25, &[]), (0.0, &storm)] {
        let (first, second) = (tips(time, params), tips(time + 10.0, params));
        assert_eq!(first.len(), 50);
        for (before, after) in first.iter().zip(second) {
            assert!(before.iter().all(|tip| after.iter().any(|other| tip.distance(*other) < 1e-3)), "at {time} s");
        }
    }
    let [start, end] = ["--time=0", "--time=10"]
        .map(|time| render(&repository(format!("scenes/{FARM}.ron")), &[time, "--size=160x90"]));
    let likeness = Likeness::of(&start, &end);
    assert!(likeness.mean_error < 0.02, "{likeness:?}");
}

#[test]
fn each_mill_has_its_own_height_heading_and_speed() {
    let spread = |values: Vec<f64>| {
        values.iter().copied().fold(f64::MIN, f64::max) - values.into_iter().fold(f64::MAX, f64::min)
    };
    let [now, soon] = [3.0, 3.1].map(|time| matrices(&play(FARM, time, &[]), "rotor"));
    assert!(spread(now.iter().map(|rotor| rotor.w_axis.y).collect()) > 15.0);
    assert!(spread(now.iter().map(|rotor| rotor.z_axis.x.atan2(rotor.z_axis.z).to_degrees()).collect()) > 15.0);
    let speed = |(now, soon): (&DMat4, &DMat4)| {
        let step = now.inverse() * *soon;
        -step.x_axis.y.atan2(step.x_axis.x).to_degrees() / 0.1
    };
    let speeds: Vec<_> = now.iter().zip(&soon).map(speed).collect();
    assert!(speeds.iter().all(|&speed| speed > 20.0) && spread(speeds) > 40.0);
}
