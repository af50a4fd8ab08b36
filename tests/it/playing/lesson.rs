//! The gear lesson is right about gears and follows its markers, and the fly-round's sound follows its blades.

use glam::{DMat4, DVec3};

use crate::support::{Project, files_under, repository};

/// The angle of each shaft in degrees, anticlockwise seen from above.
fn shaft_angles(project: &Project, time: f64) -> [f64; 3] {
    let state = project.run(&["inspect", "gears.ron", "--time", &time.to_string()]).succeeded().json();
    ["input", "middle", "output"].map(|name| {
        let node = state["nodes"].as_array().unwrap().iter().find(|node| node["path"] == name).unwrap();
        let matrix = DMat4::from_cols_array(&serde_json::from_value(node["matrix"].clone()).unwrap());
        let side = matrix.transform_vector3(DVec3::X);
        f64::atan2(-side.z, side.x).to_degrees()
    })
}

#[test]
fn three_turns_of_the_driver_end_at_the_marker_wherever_it_is() {
    let project = Project::new(&[]);
    let folder = repository("scenes/gears");
    for path in files_under(&folder) {
        project.write(path.strip_prefix(&folder).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
    }
    project.edit("gears.ron", r#""Mesh": 19, "Ratio": 30"#, r#""Mesh": 16, "Ratio": 25"#);
    let (before, after) = (shaft_angles(&project, 16.0), shaft_angles(&project, 25.0));
    for (shaft, turns) in [3.0, -1.0, 0.25].into_iter().enumerate() {
        let error = (after[shaft] - before[shaft] - 360.0 * turns + 180.0).rem_euclid(360.0) - 180.0;
        assert!(error.abs() < 0.01, "shaft {shaft} is {error} degrees off");
    }
}

#[test]
fn the_fly_round_is_loudest_as_each_blade_passes_the_tower() {
    let (project, scene) = (Project::new(&[]), repository("scenes/fly-round/fly-round.ron").display().to_string());
    project.run(&["render", &scene, "-o", "mix.wav"]).succeeded();
    let samples =
        Vec::from_iter(hound::WavReader::open(project.path("mix.wav")).unwrap().into_samples::<i32>().flatten());
    assert_eq!(samples.len(), 20 * 2 * 48_000);
    for second in [0, 9, 19] {
        let energies = samples[second * 96_000..][..96_000].iter().map(|&sample| f64::from(sample).powi(2));
        let moment: f64 = energies.clone().zip(0..).map(|(energy, index)| energy * f64::from(index) / 96_000.0).sum();
        let time = second as f64 + moment / energies.sum::<f64>();
        let state = project.run(&["inspect", &scene, "--time", &time.to_string()]).succeeded().json();
        let blades =
            state["nodes"].as_array().unwrap().iter().filter(|node| node["path"].to_string().contains("blade"));
        let lowest = blades.map(|blade| blade["matrix"][5].as_f64().unwrap()).fold(1.0, f64::min);
        assert!(lowest < -0.99, "at {time} s, no blade points down");
    }
}
