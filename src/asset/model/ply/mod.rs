//! PLY files: faces, edges or a cloud of points, with colours and a texture.

mod elements;

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};

use super::loader::Loader;
use super::surface::{self, Topology};
use super::{Primitive, damaged, links, origin, polygon};
use crate::asset::text::LineError;
use crate::diagnostic::Diagnostic;
use crate::format::{Color, Material, Phong, Texture};
use crate::geometry::{Mesh, Point};
use elements::{Element, File, ScalarType};

const INDEX_LISTS: &[&str] = &["vertex_indices", "vertex_index"];

pub(super) fn read(loader: &mut Loader, bytes: &[u8]) -> Result<(), LineError> {
    let file = File::read(bytes, &mut loader.budget)?;
    let no_vertices = || damaged("it has no vertices with `x`, `y` and `z`");
    let listed = file.elements.iter().find(|element| element.name == "vertex").ok_or_else(no_vertices)?;
    let position = row_reader(listed, [&["x"], &["y"], &["z"]], DVec3::from_array).ok_or_else(no_vertices)?;
    let origin = origin::near(Vec::from_iter(origin::sample(0..listed.count).map(&position)).into_iter());

    let mut joining = Vec::new();
    for element in file.elements.iter().filter(|element| element.count > 0 && element.name != "vertex") {
        match &*element.name {
            "face" | "tristrips" | "edge" => joining.push(element),
            _ => loader.warn(Diagnostic::warning("elements other than vertices, faces and edges are left out")),
        }
    }
    if joining.is_empty() {
        // Some neighbours are enough to warn of rounding, and all would take more memory than the cloud.
        let pairs = origin::sample(1..listed.count).flat_map(|row| [row - 1, row]);
        origin::offsets(&Vec::from_iter(pairs.map(&position)), origin, loader);
        let (color, normal) = (color_reader(listed), normal_reader(listed));
        let shade = |row| surface::shade_of(normal.as_ref().map(|normal| normal(row)));
        let point = |row| {
            Point::new((position(row) - origin).as_vec3(), color.as_ref().map_or_else(|| shade(row), |it| it(row)))
        };
        let geometry = surface::cloud((0..listed.count).map(point), &mut loader.budget)?;
        let primitive = (listed.count > 0).then_some(Primitive { geometry, material: None });
        return Ok(loader.add_object(None, origin, Vec::from_iter(primitive))?);
    }

    loader.budget.spend::<DVec3>(listed.count)?;
    let vertices = read_vertices(listed, &Vec::from_iter((0..listed.count).map(position)), origin, loader);
    surface::check(&vertices, 1)?;

    let mut meshes = Vec::new();
    for element in joining {
        loader.budget.spend::<[Vec4; 3]>(vertices.positions.len())?;
        meshes.push(match &*element.name {
            "face" => (faces(loader, element, &vertices)?, Topology::Triangles),
            "tristrips" => (strips(element, &vertices), Topology::Triangles),
            _ => (edges(element, &vertices, loader)?, Topology::Lines),
        });
    }

    let material = textured_material(loader, &file.comments);
    let mut primitives = Vec::new();
    for (mesh, topology) in meshes.into_iter().filter(|(mesh, _)| !mesh.indices.is_empty()) {
        let geometry = surface::geometry(mesh, topology, &mut loader.budget)?;
        primitives.push(Primitive { geometry, material: material.clone() });
    }
    Ok(loader.add_object(None, origin, primitives)?)
}

fn read_vertices(element: &Element, points: &[DVec3], origin: DVec3, loader: &mut Loader) -> Mesh {
    const UVS: [&[&str]; 2] = [&["s", "u", "texture_u", "texture_s"], &["t", "v", "texture_v", "texture_t"]];
    let uv = row_reader(element, UVS, |uv| surface::from_bottom_left(DVec2::from(uv).as_vec2()));
    Mesh {
        positions: origin::offsets(points, origin, loader),
        normals: normal_reader(element).map(|normal| (0..element.count).map(normal).collect()).unwrap_or_default(),
        uvs: uv.map(|uv| (0..element.count).map(uv).collect()).unwrap_or_default(),
        colors: colors(element).unwrap_or_default(),
        ..Mesh::default()
    }
}

/// Gives a row's value from `N` columns, each of which may go by several names.
fn row_reader<const N: usize, T>(
    element: &Element,
    names: [&'static [&'static str]; N],
    make: impl Fn([f64; N]) -> T,
) -> Option<impl Fn(usize) -> T> {
    let columns: Vec<_> = names.iter().map(|names| element.scalar(names)).collect::<Option<_>>()?;
    Some(move |row| make(std::array::from_fn(|axis| columns[axis].value(row))))
}

fn normal_reader(element: &Element) -> Option<impl Fn(usize) -> Vec3> {
    row_reader(element, [&["nx"], &["ny"], &["nz"]], |normal| DVec3::from(normal).as_vec3())
}

fn color_reader(element: &Element) -> Option<impl Fn(usize) -> Color> {
    const RGB: [&[&str]; 3] =
        [&["red", "r", "diffuse_red"], &["green", "g", "diffuse_green"], &["blue", "b", "diffuse_blue"]];
    let full = |kind: ScalarType| match kind {
        ScalarType::Float | ScalarType::Double => 1.0_f32,
        ScalarType::UShort => 65_535.0,
        _ => 255.0,
    };
    let brightest = full(element.scalar(RGB[0])?.kind);
    let rgb = row_reader(element, RGB, move |rgb| DVec3::from(rgb).as_vec3() / brightest)?;
    // Scanners that know no alpha write 0 for it.
    let alpha = element.scalar(&["alpha"]).filter(|alpha| (0..element.count).any(|row| alpha.value(row) > 0.0));
    Some(move |row| Color(rgb(row).extend(alpha.map_or(1.0, |it| it.value(row) as f32 / full(it.kind))).into()))
}

fn colors(element: &Element) -> Option<Vec<Vec4>> {
    color_reader(element).map(|color| (0..element.count).map(|row| color(row).linear()).collect())
}

/// Converts an index. A negative one becomes `u32::MAX`, so that the range check rejects it.
fn index(written: f64) -> u32 {
    if written >= 0.0 { written as u32 } else { u32::MAX }
}

fn faces(loader: &mut Loader, element: &Element, vertices: &Mesh) -> Result<Mesh, Diagnostic> {
    let lists = || element.lists(INDEX_LISTS).ok_or_else(|| damaged("its faces have no `vertex_indices`"));
    let mut mesh = Mesh { indices: lists()?.flatten().copied().map(index).collect(), ..vertices.clone() };
    surface::check(&mesh, 1)?;

    let (face_colors, corner_uvs) = (colors(element), element.lists(&["texcoord"]));
    if face_colors.is_some() || corner_uvs.is_some() {
        mesh = surface::unshared(&mesh, &mut loader.budget)?;
    }
    if let Some(colors) = face_colors {
        mesh.colors = lists()?.zip(colors).flat_map(|(face, color)| face.iter().map(move |_| color)).collect();
    }
    if let Some(uvs) = corner_uvs {
        let uv = |numbers: &[f64], corner: usize| match numbers.get(2 * corner..) {
            Some(&[u, v, ..]) => surface::from_bottom_left(Vec2::new(u as f32, v as f32)),
            _ => Vec2::ZERO,
        };
        mesh.uvs =
            lists()?.zip(uvs).flat_map(|(face, uvs)| (0..face.len()).map(move |corner| uv(uvs, corner))).collect();
    }

    let corners = std::mem::take(&mut mesh.indices);
    let mut start = 0;
    for face in lists()? {
        if face.len() < 3 {
            loader.warn(polygon::too_few_corners());
        }
        let position = |vertex: u32| mesh.positions[vertex as usize].as_dvec3();
        polygon::triangulate(&corners[start..start + face.len()], position, &mut mesh.indices);
        start += face.len();
    }
    Ok(mesh)
}

/// Strips of triangles, with -1 between them.
fn strips(element: &Element, vertices: &Mesh) -> Mesh {
    let strips = element.lists(INDEX_LISTS).into_iter().flatten().flat_map(|list| list.split(|&index| index < 0.0));
    let indices = strips.flat_map(polygon::strip).map(index).collect();
    Mesh { indices, ..vertices.clone() }
}

fn edges(element: &Element, vertices: &Mesh, loader: &mut Loader) -> Result<Mesh, Diagnostic> {
    loader.budget.spend::<[u32; 2]>(element.count)?;
    let ends = row_reader(element, [&["vertex1"], &["vertex2"]], |ends| ends.map(index));
    let indices = ends.map(|ends| (0..element.count).flat_map(ends).collect()).unwrap_or_default();
    Ok(Mesh { indices, ..vertices.clone() })
}

/// MeshLab and scanners name a texture in a comment.
fn textured_material(loader: &mut Loader, comments: &[String]) -> Option<Arc<Material>> {
    let mut names = comments.iter().filter_map(|comment| Some(comment.strip_prefix("TextureFile")?.trim()));
    let (name, path) = (names.next()?, loader.path);
    if names.next().is_some() {
        loader.warn(Diagnostic::warning("textures after the first are left out").hint("export the model as glTF"));
    }
    let file = loader.image(&format!("`{name}`"), |sources| {
        links::read(sources, path, name, links::IMAGE_EXTENSIONS).map(|(_, bytes)| bytes)
    })?;
    Some(Arc::new(Material::Phong(Phong { texture: Some(Texture::from_file(file)), ..Phong::default() })))
}
