//! The gear lesson is right about gears, and takes its cues from the scene's markers.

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
