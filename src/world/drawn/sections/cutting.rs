//! Finding the instances that sections cross, and cutting each only when it moves against its planes.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine3A, DAffine3, DMat4, DVec3, DVec4, Vec3};
use indexmap::IndexMap;

use super::overlaps::{Solid, depths};
use crate::animation;
use crate::format::Color;
use crate::geometry::section::{CuttingPlane, Remains, Shells, cut_solids, cut_unlit};
use crate::geometry::{Bounds, Geometry, Mesh, Placement};
use crate::plan::Pose;
use crate::source::hash;
use crate::world::storage::effort;
use crate::world::storage::tree::NONE;
use crate::world::{Batch, Frame, NodeId, World, affine};

const STEPS_PER_INSTANCE: usize = 4;
const STEPS_PER_UNIT: usize = 300;

/// One instance of one of a frame's batches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Instance {
    pub batch: usize,
    pub index: usize,
}

impl Instance {
    pub fn slot(self, frame: &Frame) -> u32 {
        frame.batches[self.batch].slots[self.index]
    }

    /// For a skin, the matrices from its mesh to its node's space.
    fn joints(self, frame: &Frame) -> Option<Vec<Affine3A>> {
        let skin = frame.batches[self.batch].skin.as_ref()?;
        let mesh_from_world = affine(&frame.world_from_mesh(self.slot(frame))).inverse();
        let joints = frame.joints[skin.poses[self.index].first_joint as usize..].iter();
        Some(joints.take(skin.bending.joint_bounds.len()).map(|&joint| mesh_from_world * joint).collect())
    }
}

/// The geometries that are left of an instance, each with its colour if it is a cap that has one.
type Left = Vec<(Arc<Geometry>, Option<Color>)>;

/// The instances that are cut as one: a node's shape, or the parts of a model's mesh or of a combined solid.
struct Unit {
    members: Vec<Instance>,
    /// In the mesh's space, as the planes are.
    bounds: Bounds,
    /// The planes that cross or touch it, from the innermost section's outwards, each with that section's node.
    planes: Vec<(NodeId, DVec4)>,
}

/// Values that are kept for as long as each round of cutting asks for them.
#[derive(Debug)]
struct Recent<V> {
    used: HashMap<u64, V>,
    earlier: HashMap<u64, V>,
}

impl<V> Default for Recent<V> {
    fn default() -> Self {
        Self { used: HashMap::default(), earlier: HashMap::default() }
    }
}

impl<V> Recent<V> {
    fn get_or_make(&mut self, key: u64, make: impl FnOnce() -> V) -> &V {
        self.used.entry(key).or_insert_with(|| self.earlier.remove(&key).unwrap_or_else(make))
    }

    fn end_round(&mut self) {
        self.earlier = std::mem::take(&mut self.used);
    }
}

#[derive(Debug, Default)]
pub(super) struct Cutter {
    /// For each slot, the index among the sections of the nearest at or above it.
    nearest: Vec<u32>,
    /// The tree's stamp and the sections that `nearest` is for.
    nearest_for: (u64, Vec<u32>),
    remains: Recent<Option<Vec<Remains>>>,
    shells: Recent<Arc<Shells>>,
}

fn own_plane(world: &World, node: NodeId) -> Option<DVec4> {
    let section = world.content(node).section.as_ref()?;
    let normal = section.normal.dvec3().try_normalize()?;
    Some(normal.extend(-normal.dot(section.point.dvec3())))
}

/// A plane in the space that `matrix` leads from. Heights over it stay the same.
fn pulled_back(plane: DVec4, matrix: DAffine3) -> DVec4 {
    DMat4::from(matrix).transpose() * plane
}

pub(super) fn world_plane(world: &World, node: NodeId, origin: DVec3) -> Option<DVec4> {
    let plane = own_plane(world, node)?;
    let plane = pulled_back(plane, world.world_matrix(node).inverse() * DAffine3::from_translation(origin));
    Some(plane / plane.truncate().length()).filter(|plane| plane.is_finite())
}

impl Cutter {
    /// What is left of each instance that loses anything. `sections` are the slots that have one, parents first.
    pub fn cut(&mut self, world: &World, sections: &[u32], frame: &Frame, origin: DVec3) -> Vec<(Instance, Left)> {
        self.find_nearest(world, sections);
        let (near, gone) = self.sort_roughly(world, sections, frame, origin);
        let mut results: Vec<_> = gone.into_iter().map(|instance| (instance, Left::new())).collect();
        let mut units = Vec::new();
        for unit in near.into_iter().map(|members| Unit::new(world, frame, members)) {
            let is_above = |&(_, plane): &(NodeId, DVec4)| {
                let [low, high] = unit.bounds.heights(plane);
                low >= 0.0 && high > 0.0
            };
            if unit.planes.iter().any(is_above) {
                results.extend(unit.members.iter().map(|&member| (member, Left::new())));
            } else if !unit.planes.is_empty() {
                units.push(unit);
            }
        }
        effort::add(STEPS_PER_UNIT * units.len());
        part_overlapping_caps(world, frame, &mut units);
        units.iter().for_each(|unit| self.cut_unit(world, frame, unit, &mut results));
        self.remains.end_round();
        self.shells.end_round();
        results
    }

    fn find_nearest(&mut self, world: &World, sections: &[u32]) {
        if self.nearest_for.0 != world.tree.stamp || self.nearest_for.1 != sections {
            self.nearest = vec![NONE; world.contents.len()];
            for (index, &top) in (0..).zip(sections) {
                world.subtree(world.tree.id(top)).for_each(|node| self.nearest[node.index()] = index);
            }
            self.nearest_for = (world.tree.stamp, sections.to_vec());
        }
    }

    /// The instances that may touch a plane, grouped into units, and those that are surely removed.
    fn sort_roughly(
        &self,
        world: &World,
        sections: &[u32],
        frame: &Frame,
        origin: DVec3,
    ) -> (Vec<Vec<Instance>>, Vec<Instance>) {
        let planes_at = |&slot: &u32| {
            let lineage = world.lineage(world.tree.id(slot));
            Vec::from_iter(lineage.filter_map(|above| world_plane(world, above, origin)).map(|plane| plane.as_vec4()))
        };
        let planes: Vec<_> = sections.iter().map(planes_at).collect();
        let (mut near, mut gone) = (IndexMap::<_, Vec<_>, foldhash::fast::RandomState>::default(), Vec::new());
        for (number, batch) in frame.batches.iter().enumerate() {
            let Geometry { placement, bounds, closed, piece, origin, .. } = &*batch.geometry;
            if matches!(placement, Placement::Caption { .. }) || bounds.is_empty() {
                continue;
            }
            effort::add(STEPS_PER_INSTANCE * batch.slots.len());
            let is_solid = *placement == Placement::Solid;
            for (index, &slot) in batch.slots.iter().enumerate() {
                let Some(planes) = self.nearest.get(slot as usize).and_then(|&at| planes.get(at as usize)) else {
                    continue;
                };
                let node = world.tree.id(slot);
                let owner = match piece {
                    // A combined solid draws its first piece itself, and has a child for each other.
                    Some(0) => Some(node),
                    Some(_) => world.parent(node),
                    None => (is_solid && !closed).then(|| owner_of_parts(world, node)).flatten(),
                };
                let bounds = frame.instance_bounds(batch, index);
                let (center, half_size) = (bounds.center(), bounds.half_size());
                let (mut is_near, mut is_gone) = (owner.is_some() || *placement == Placement::Label, false);
                for plane in planes {
                    let reach = 1.01 * plane.truncate().abs().dot(half_size) + 1e-4 * (center.length() + plane.w.abs());
                    let height = plane.dot(center.extend(1.0));
                    is_near |= height.abs() <= reach;
                    is_gone |= height > reach;
                }
                let instance = Instance { batch: number, index };
                if is_near {
                    // Only solids in one space are cut as one.
                    let space = (origin.to_array().map(f64::to_bits), (!is_solid).then_some(number));
                    near.entry((owner.map_or(slot, NodeId::slot), owner.is_some(), space)).or_default().push(instance);
                } else if is_gone {
                    gone.push(instance);
                }
            }
        }
        (near.into_values().collect(), gone)
    }

    fn cut_unit(&mut self, world: &World, frame: &Frame, unit: &Unit, results: &mut Vec<(Instance, Left)>) {
        let crossing = unit.planes.iter().filter(|(_, plane)| unit.bounds.heights(*plane)[1] > 0.0);
        let (colors, planes): (Vec<_>, Vec<_>) = crossing
            .map(|&(section, plane)| {
                let color = world.content(section).section.as_ref().and_then(|section| section.color);
                (color, CuttingPlane { plane, caps_apart: color.is_some() })
            })
            .unzip();
        if planes.is_empty() {
            return;
        }
        let batches: Vec<&Batch> = unit.members.iter().map(|member| &frame.batches[member.batch]).collect();
        let joints: Vec<_> = unit.members.iter().map(|member| member.joints(frame)).collect();
        let geometries = hash(Vec::from_iter(batches.iter().map(|batch| batch.geometry.id)));
        let key = hash((
            geometries,
            Vec::from_iter(planes.iter().map(|it| ((it.plane + 0.0).to_array().map(f64::to_bits), it.caps_apart))),
            Vec::from_iter(joints.iter().flatten().flatten().map(|joint| joint.to_cols_array().map(f32::to_bits))),
        ));
        let shells = (batches[0].geometry.placement == Placement::Solid).then(|| {
            let find = || Arc::new(Shells::of(&Vec::from_iter(batches.iter().map(|batch| &*batch.geometry))));
            self.shells.get_or_make(geometries, find).clone()
        });
        let remains = self.remains.get_or_make(key, || {
            effort::add(batches.iter().map(|batch| 2 * batch.geometry.element_count()).sum());
            let Some(shells) = shells else { return cut_unlit(&batches[0].geometry, &planes).map(|left| vec![left]) };
            let posed = |(batch, joints): (&&Batch, &Option<Vec<Affine3A>>)| -> Arc<Mesh> {
                let mesh = batch.geometry.mesh(0);
                let skin = batch.skin.as_ref().zip(joints.as_ref());
                skin.map_or_else(|| mesh.clone(), |(skin, joints)| animation::posed(mesh, &skin.bending, joints).into())
            };
            let meshes: Vec<_> = batches.iter().zip(&joints).map(posed).collect();
            let parts: Vec<_> = batches.iter().zip(&meshes).map(|(batch, mesh)| (&batch.geometry, &**mesh)).collect();
            cut_solids(&parts, unit.bounds, &shells, &planes)
        });
        for (&member, Remains { body, caps }) in unit.members.iter().zip(remains.iter().flatten()) {
            let caps = caps.iter().map(|(plane, cap)| (cap.clone(), colors[*plane]));
            results.push((member, body.iter().map(|body| (body.clone(), None)).chain(caps).collect()));
        }
    }
}

/// A model's mesh with several materials is a node with an unnamed child for each. Gives that node for such a child.
fn owner_of_parts(world: &World, node: NodeId) -> Option<NodeId> {
    let blueprint = world.blueprint(node);
    let is_part = blueprint.model_node.is_some() && blueprint.name.is_none() && world.content(node).section.is_none();
    world.parent(node).filter(|_| is_part && world.pose(node) == Pose::IDENTITY)
}

/// The matrix from an instance's mesh to its node.
fn node_from_mesh(frame: &Frame, instance: Instance) -> DAffine3 {
    let size = frame.variations[instance.slot(frame) as usize].size.as_dvec3();
    DAffine3::from_translation(frame.batches[instance.batch].geometry.origin) * DAffine3::from_scale(size)
}

impl Unit {
    fn new(world: &World, frame: &Frame, members: Vec<Instance>) -> Self {
        let own_bounds = |member: &Instance| {
            let Batch { geometry, skin, .. } = &frame.batches[member.batch];
            match skin {
                Some(skin) => {
                    let mesh_from_world = affine(&frame.world_from_mesh(member.slot(frame))).inverse();
                    skin.poses[member.index].bounds.transformed(&mesh_from_world)
                }
                None if geometry.placement == Placement::Label => {
                    Bounds::around([Vec3::splat(-1e-6), Vec3::splat(1e-6)])
                }
                None => geometry.bounds,
            }
        };
        let bounds = members.iter().map(own_bounds).fold(Bounds::EMPTY, Bounds::union);
        // Only the matrices below a section count, so that moving it with all that it cuts changes no bit.
        let (mut planes, mut from_mesh) = (Vec::new(), node_from_mesh(frame, members[0]));
        for above in world.lineage(world.tree.id(members[0].slot(frame))) {
            let plane = own_plane(world, above).map(|plane| pulled_back(plane, from_mesh));
            let plane = plane.map(|plane| plane / plane.truncate().length());
            planes.extend(plane.filter(|&plane| bounds.heights(plane)[1] >= 0.0).map(|plane| (above, plane)));
            from_mesh = world.local_matrix(above) * from_mesh;
        }
        Self { members, bounds, planes }
    }
}

/// Lowers the planes of those solids whose caps would lie in each other.
fn part_overlapping_caps(world: &World, frame: &Frame, units: &mut [Unit]) {
    // By where a plane lies in the world, since two sections may share one: the first, and the units that it crosses.
    let mut coplanar = HashMap::<_, (NodeId, Vec<(usize, usize)>)>::default();
    let mut places = HashMap::default();
    for (number, unit) in units.iter().enumerate() {
        let is_solid = frame.batches[unit.members[0].batch].geometry.placement == Placement::Solid;
        for (index, &(section, _)) in unit.planes.iter().enumerate().filter(|_| is_solid) {
            let place = *places.entry(section.slot()).or_insert_with(|| {
                let plane = world_plane(world, section, DVec3::ZERO).unwrap_or_default();
                (plane * 8192.0).round().as_i64vec4()
            });
            coplanar.entry(place).or_insert((section, Vec::new())).1.push((number, index));
        }
    }
    for (section, crossed) in coplanar.into_values().filter(|(_, crossed)| crossed.len() > 1) {
        let section_from_world = world.world_matrix(section).inverse();
        let from_mesh = |&(number, _): &(usize, usize)| {
            let member = units[number].members[0];
            section_from_world * world.world_matrix(world.tree.id(member.slot(frame))) * node_from_mesh(frame, member)
        };
        let matrices: Vec<_> = crossed.iter().map(from_mesh).collect();
        let solid = |(&(number, index), matrix): (&(usize, usize), &DAffine3)| {
            let (Unit { bounds, planes, .. }, matrix) = (&units[number], matrix.as_affine3a());
            let lengths = Vec3::new(matrix.x_axis.length(), matrix.y_axis.length(), matrix.z_axis.length());
            let sides = 2.0 * bounds.half_size() * lengths;
            let size = sides.max(Vec3::splat(0.01 * sides.max_element())).map(f32::cbrt).element_product();
            Solid { bounds: bounds.transformed(&matrix), size, is_whole: bounds.heights(planes[index].1)[1] <= 0.0 }
        };
        let depths = depths(&Vec::from_iter(crossed.iter().zip(&matrices).map(solid)));
        let plane = own_plane(world, section).unwrap_or_default();
        for (((number, index), matrix), depth) in crossed.into_iter().zip(matrices).zip(depths) {
            // Rounding it coarsely keeps it the same while the section moves.
            let depth = depth / pulled_back(plane, matrix).truncate().length() as f32;
            if depth.is_normal() {
                units[number].planes[index].1.w += f64::from(f32::from_bits((depth.to_bits() + 0x800) & !0xfff));
            }
        }
    }
}
