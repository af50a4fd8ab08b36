//! Other people's files: the shared test models, and Debian's assimp-testmodels.

use std::path::{Path, PathBuf};

use pinwheel::internals::asset::{Model, load_image, load_model};
use pinwheel::internals::diagnostic::Diagnostic;
use pinwheel::internals::source::{Sources, extension};

use super::{first_mesh, triangle_count, warnings};
use crate::support::shared;

fn models_under(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| models_under(&entry.unwrap().path())).collect(),
        Err(_) if ["gltf", "glb", "obj", "stl", "ply"].contains(&&*extension(path)) => vec![path.to_owned()],
        Err(_) => Vec::new(),
    }
}

fn load(path: &Path) -> Result<Model, Diagnostic> {
    load_model(&mut Sources::default(), path, None)
}

/// The count in the row of the credits that names the file, or its folder under `gltf`. Some rows give none.
fn credited_triangles(credits: &str, path: &Path) -> Option<usize> {
    let is_named = |cell: &str| cell.split(", ").any(|name| path.iter().any(|step| step == name));
    let rows = credits.lines().map(|line| Vec::from_iter(line.split('|').map(str::trim))).filter(|row| row.len() > 4);
    let mut rows = rows.filter(|row| is_named(row[if extension(path).starts_with("gl") { 1 } else { 2 }]));
    let count = rows.next().unwrap()[3].trim_end_matches(" faces");
    (!count.is_empty()).then(|| count.parse().unwrap())
}

#[test]
#[ignore = "needs the shared models"]
fn every_shared_model_has_its_credited_triangles() {
    let credits = std::fs::read_to_string(shared("models/CREDITS.md")).unwrap();
    let files = models_under(&shared("models"));
    assert!(files.len() >= 45);
    for path in files {
        let model = load(&path).unwrap_or_else(|problem| panic!("{problem}"));
        let (found, credited) = (triangle_count(&model), credited_triangles(&credits, &path));
        assert!(found > 0 && credited.is_none_or(|credited| credited == found), "{}", path.display());
        assert_eq!(!model.warnings.is_empty(), path.ends_with("cube-vertexcol.obj"), "{}", warnings(&model));
    }
}

#[test]
#[ignore = "needs the shared models"]
fn the_tutorials_teapot_and_a_panorama() {
    let teapot = load(&shared("classics/teapot/Teapot.json")).unwrap();
    assert_eq!((triangle_count(&teapot), first_mesh(&teapot).uvs.len()), (992, 792));
    let sunset = load_image(&mut Sources::default(), &shared("models/hdr/venice_sunset_1k.hdr")).unwrap();
    assert_eq!((sunset.width, sunset.height), (1024, 512));
}

#[test]
#[ignore = "needs the package assimp-testmodels"]
fn assimps_ordinary_models_load() {
    const BROKEN: [&str; 10] = [
        // A conversion of line endings has taken 69 bytes out of this binary file.
        "pond.0.ply",
        "number_formats.obj",
        "BoxWithInfinites",
        "IncorrectVertexArrays",
        "IndexOutOfRange",
        "MissingBin",
        "RecursiveNodes",
        "SchemaFailures",
        "issue_3269",
        "wrongTypes",
    ];
    let folders = std::env::var("XDG_DATA_DIRS").unwrap_or_default() + ":/usr/share";
    let mut folders = folders.split(':').map(|folder| Path::new(folder).join("assimp/models"));
    let root = folders.find(|folder| folder.is_dir()).expect("assimp-testmodels is installed");
    let mut files = ["OBJ", "PLY", "STL", "glTF2"].map(|folder| models_under(&root.join(folder))).concat();
    files.retain(|path| !BROKEN.iter().any(|name| path.to_string_lossy().contains(name)));
    assert!(files.len() >= 60);
    let failures = files.iter().filter_map(|path| load(path).err());
    let failures: String = failures
        .filter(|problem| !problem.message.contains("requires KHR_"))
        .map(|problem| format!("{problem}\n"))
        .collect();
    assert_eq!(failures, "");

    // One model in three formats.
    let counts = ["OBJ/WusonOBJ.obj", "PLY/Wuson.ply", "STL/Wuson.stl"]
        .map(|name| triangle_count(&load(&root.join(name)).unwrap()));
    assert_eq!(counts, [3732; 3]);
}
