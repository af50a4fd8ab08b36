//! The nodes that can be added, and where they start.

use glam::{DVec3, Vec2};
use serde_json::json;

use super::placing::short;
use crate::format::schema::{self, Kind, Variant};
use crate::format::syntax::quote;
use crate::format::{Lens, Shape};
use crate::viewing::orbit;
use crate::window::changes::locks;
use crate::window::input::rounding::{power_of_ten_below, round_to};
use crate::world::{NodeId, View, World};

/// The heights of the view, at a new shape, in which its usual size of about 1 suits it.
const USUAL_HEIGHTS: std::ops::RangeInclusive<f64> = 2.0..=30.0;
/// In any other view it is scaled to about this share of the height.
const SHARE_OF_VIEW: f64 = 1.0 / 6.0;

/// The shapes that are offered for the overlay, with fields that suit its units.
const FLAT_SHAPES: [(&str, &str); 4] = [
    ("Rectangle", "size: (0.3, 0.2)"),
    ("Circle", "radius: 0.05"),
    ("Line", "points: [(-0.1, 0, 0), (0.1, 0, 0)]"),
    ("Label", "size: 0.05"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NewNode {
    /// A variant of the schema's `Shape`, by its name.
    Shape(&'static str),
    /// The same, for the overlay.
    Flat(&'static str),
    Light(&'static str),
    /// With the present view.
    Camera,
    Group,
    Prefab(String),
}

impl NewNode {
    /// Each shape that draws something as it comes, with its description.
    pub fn shapes() -> impl Iterator<Item = (Self, &'static Variant)> {
        let is_empty = |variant: &Variant| {
            let first = variant.record().and_then(|record| record.fields.first());
            first.is_some_and(|field| field.default == "" || field.default == json!([]))
        };
        variants("Shape").filter(move |variant| !is_empty(variant)).map(|variant| (Self::Shape(&variant.name), variant))
    }

    pub fn in_overlay() -> impl Iterator<Item = (Self, &'static Variant)> {
        let offered = variants("Shape").filter(|variant| FLAT_SHAPES.iter().any(|(name, _)| *name == variant.name));
        offered.map(|variant| (Self::Flat(&variant.name), variant))
    }

    /// The scene's list that it goes into.
    pub(super) fn list(&self) -> &'static str {
        if matches!(self, Self::Flat(_)) { "overlay" } else { "nodes" }
    }

    pub fn lights() -> impl Iterator<Item = (Self, &'static Variant)> {
        variants("Light").map(|variant| (Self::Light(&variant.name), variant))
    }

    /// The name that it gets if that is free.
    pub fn name(&self) -> String {
        match self {
            Self::Shape(shape) | Self::Flat(shape) => in_lower_case(shape),
            Self::Light(_) => "light".to_owned(),
            Self::Camera => "camera".to_owned(),
            Self::Group => "group".to_owned(),
            Self::Prefab(name) => name.replace(['/', '*', '[', ']', '#'], "_"),
        }
    }

    /// The node, in the middle of the view and in front of whatever is there.
    pub(super) fn to_ron(&self, name: &str, world: &World, view: &View) -> String {
        let (start, direction) = view.ray(Vec2::ZERO, 1.0);
        let hit = world.hits(view.in_world(start), direction).first().map(|(_, distance)| *distance);
        let depth = hit.map_or(view.focus_distance, |hit| hit.min(view.focus_distance));
        let height =
            f64::from(2.0 * view.half_height(1.0) * if view.lens.orthographic.is_some() { 1.0 } else { depth });
        let size = match USUAL_HEIGHTS.contains(&height) {
            true => 1.0,
            false => round_to(height * SHARE_OF_VIEW, power_of_ten_below(height * SHARE_OF_VIEW)),
        };
        let clear = hit.map_or(f32::MAX, |hit| (hit - size as f32).max(hit / 2.0));
        let middle = view.in_world(start + direction * view.focus_distance.min(clear));
        let step = power_of_ten_below(size) / 10.0;
        let triple = |point: DVec3, step| Kind::Tuple(vec![Kind::REAL; 3]).to_ron(&json!(short(point, step)));

        let mut fields = vec![format!("name: {}", quote(name))];
        let at_middle = (short(middle, step) != [0.0; 3]).then(|| format!("position: {}", triple(middle, step)));
        match self {
            Self::Shape("Caption") => fields.push("shape: Caption()".to_owned()),
            Self::Shape(shape) => {
                fields.extend([format!("shape: {shape}()")].into_iter().chain(at_middle));
                fields.extend((size != 1.0).then(|| format!("scale: {size}")));
            }
            Self::Flat(shape) => {
                let own = FLAT_SHAPES.iter().find(|(name, _)| name == shape).map_or("", |(_, own)| own);
                fields.push(format!("shape: {shape}({own}), position: (0.5, 0.5, 0)"));
            }
            Self::Light(light) => {
                // Above the middle and on the viewer's side of it, so that it lights what is seen.
                let offset = view.world_from_camera.transform_vector3(glam::vec3(-0.2, 0.3, 0.3)).as_dvec3() * height;
                fields.extend([format!("light: {light}()"), format!("position: {}", triple(middle + offset, step))]);
                fields.extend((*light != "Point").then(|| format!("look_at: {}", triple(middle, step))));
            }
            Self::Camera => {
                let step = power_of_ten_below(view.focus_distance.into()) / 1000.0;
                let mut lens = Lens { fov: view.lens.fov, orthographic: view.lens.orthographic, ..Lens::default() };
                lens.orthographic.iter_mut().for_each(|it| it.0 = round_to(it.0, power_of_ten_below(it.0) / 1000.0));
                fields.extend([
                    format!("camera: {}", Kind::Record("Lens".into()).to_ron(&json!(lens))),
                    format!("position: {}", triple(view.in_world(view.world_from_camera.translation.into()), step)),
                    format!("look_at: {}", triple(view.in_world(orbit::focus(view)), step)),
                ]);
            }
            Self::Group => fields.extend(at_middle),
            Self::Prefab(prefab) => {
                fields.extend([format!("prefab: {}", quote(prefab)), format!("position: {}", triple(middle, step))]);
            }
        }
        format!("({})", fields.join(", "))
    }
}

fn variants(choice: &str) -> impl Iterator<Item = &'static Variant> + use<> {
    schema::choice(choice).into_iter().flat_map(|choice| &choice.variants)
}

/// `HeightField` as `height_field`.
fn in_lower_case(variant: &str) -> String {
    let parted = variant.chars().flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain([letter]));
    parted.skip(1).collect::<String>().to_lowercase()
}

/// A name for the duplicate of an unnamed node. Leaving it unnamed would renumber the unnamed nodes after it.
pub(super) fn name_for(world: &World, node: NodeId) -> String {
    let variant = |shape: &Shape| json!(shape).as_object()?.keys().next().map(|name| in_lower_case(name));
    let content = world.content(node);
    let others = [("light", content.light.is_some()), ("camera", content.lens.is_some())];
    let other = || others.iter().find(|(_, is_it)| *is_it).map_or("node", |(name, _)| name).to_owned();
    locks::shape_of(world, node).and_then(variant).unwrap_or_else(other)
}
