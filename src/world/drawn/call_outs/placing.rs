//! Call-outs and their leaders, as one view shows them. "The picture" is the overlay's picture space.

use std::sync::Arc;

use glam::{Affine2, Affine3A, Mat2, Mat3A, Mat4, Vec2, Vec3, Vec3A, Vec3Swizzles, vec2};

use super::{Home, PlacedCallOut, Spot};
use crate::format::Color;
use crate::geometry::{DOT_RADIUS, Geometry, LEADER, LEADER_DOT};
use crate::world::drawn::appearance::UNLIT_MATERIAL;
use crate::world::drawn::flat::Flat;
use crate::world::placement::overlay::FlatPlace;
use crate::world::{Batch, Frame, Matrix, Variation, View, affine};

/// A leader is cut short at this many heights of the picture, as it is if its target lies behind the camera.
const FAR_OUTSIDE: f32 = 10.0;

/// A view of a picture with a given shape.
struct Sight<'a> {
    view: &'a View,
    aspect: f32,
    /// As `span`, at a distance of 1.
    height: f32,
}

/// A point of the scene in the picture.
#[derive(Clone, Copy)]
struct Seen {
    /// Its position times `span`, which holds behind the camera too.
    weighted: Vec2,
    /// The length in the scene of the picture's height there. It is negative behind the camera.
    span: f32,
    ahead: f32,
}

/// A call-out's label in the picture.
struct Laid<'a> {
    call_out: &'a PlacedCallOut,
    picture_from_mesh: Affine2,
    /// Its node's position in the scene, and how that is seen. `None` in the overlay.
    in_scene: Option<(Vec3, Seen)>,
}

impl<'a> Sight<'a> {
    fn new(view: &'a View, aspect: f32) -> Self {
        Self { view, aspect, height: 2.0 * view.half_height(aspect) }
    }

    fn see(&self, point: Vec3) -> Seen {
        let camera = &self.view.world_from_camera;
        let local = camera.matrix3.transpose() * (point - Vec3::from(camera.translation));
        let span = self.height * if self.view.lens.orthographic.is_some() { 1.0 } else { -local.z };
        Seen { weighted: local.xy() + vec2(self.aspect, -1.0) / 2.0 * span, span, ahead: -local.z }
    }

    fn flat(&self, place: FlatPlace) -> Affine2 {
        let matrix = place.matrix(self.aspect.into()).as_affine3a();
        Affine2::from_cols(matrix.x_axis.xy(), matrix.y_axis.xy(), matrix.translation.xy())
    }

    /// `None` if it is behind the camera.
    fn lay<'c>(&self, frame: &Frame, call_out: &'c PlacedCallOut) -> Option<Laid<'c>> {
        let label = &call_out.label;
        if let Home::Overlay(_) = call_out.home {
            return Some(Laid { call_out, picture_from_mesh: self.flat(label.place), in_scene: None });
        }
        let matrix = affine(&frame.matrices[label.node.index()]);
        let position = Vec3::from(matrix.translation);
        let seen = Some(self.see(position)).filter(|seen| seen.span > 0.0)?;
        let scale = match label.geometry.keeps_size() {
            true => Vec2::ONE,
            false => vec2(matrix.x_axis.length(), matrix.y_axis.length()) / seen.span,
        };
        let picture_from_mesh = Affine2::from_mat2_translation(Mat2::from_diagonal(scale), seen.weighted / seen.span);
        Some(Laid { call_out, picture_from_mesh, in_scene: Some((position, seen)) })
    }

    /// The labels that lie in the picture, in the frame's order.
    fn lay_all<'c>(&self, frame: &'c Frame) -> Vec<Laid<'c>> {
        frame.call_outs.iter().filter_map(|call_out| self.lay(frame, call_out)).collect()
    }

    /// The ends of a whole leader in the picture. It starts where the label's edge is nearest to its target.
    fn leader(&self, laid: &Laid) -> Option<[Vec2; 2]> {
        let (weighted, span) = match laid.call_out.target.filter(|_| laid.drawn() > 0.0)? {
            Spot::Overlay(place) => (self.flat(place).translation, 1.0),
            Spot::Scene(point) => {
                let seen = self.see(self.view.measure(point));
                (seen.weighted, seen.span)
            }
        };
        let label = laid.picture_from_mesh.translation;
        let way = weighted - label * span;
        let end =
            label + if way.length() < FAR_OUTSIDE * span { way / span } else { way.try_normalize()? * FAR_OUTSIDE };

        let geometry = &laid.call_out.label.geometry;
        let around = || ([geometry.bounds.min.xy(), geometry.bounds.max.xy()], 0.0);
        let ([min, max], radius) = geometry.lettering.as_ref().map_or_else(around, |text| text.edge());
        let in_mesh = laid.picture_from_mesh.inverse().transform_point2(end);
        let inner = in_mesh.max(min + radius).min(max - radius);
        let is_outside = in_mesh.distance(inner) > radius;
        is_outside.then(|| [laid.picture_from_mesh.transform_point2(inner.move_towards(in_mesh, radius)), end])
    }

    /// The line and the dot of a leader that is drawn over the picture.
    fn flat_leader(&self, laid: &Laid) -> Option<[Flat; 2]> {
        let [start, end] = self.leader(laid)?;
        let tip = start.lerp(end, laid.drawn());
        // The two do not overlap, since they may be see-through.
        let along = tip.move_towards(start, DOT_RADIUS) - start;
        let part = |geometry: &Arc<Geometry>, matrix: Affine2| Flat {
            geometry: geometry.clone(),
            material: UNLIT_MATERIAL.clone(),
            color: laid.leader_color(),
            place: FlatPlace::fixed(matrix),
            ..laid.call_out.label.clone()
        };
        let line = part(&LEADER, Affine2::from_cols(along, along.perp(), start));
        Some([line, part(&LEADER_DOT, Affine2::from_translation(tip))])
    }

    /// The matrices of the line and the dot of a leader in the scene.
    fn leader_in_scene(&self, laid: &Laid) -> Option<[Matrix; 2]> {
        let (Some((position, seen)), Some(Spot::Scene(target))) = (laid.in_scene, laid.call_out.target) else {
            return None;
        };
        let camera = &self.view.world_from_camera;
        let across = (self.leader(laid)?[0] - laid.picture_from_mesh.translation) * seen.span;
        let start = position + camera.transform_vector3(across.extend(0.0));
        let tip = start.lerp(self.view.measure(target), laid.drawn());
        let line = Affine3A::from_cols((tip - start).into(), Vec3A::ZERO, Vec3A::ZERO, start.into());
        // The dot is lifted towards the viewer, so that one on a surface shows whole.
        let span = self.see(tip).span.max(0.0);
        let to_viewer = match self.view.lens.orthographic {
            Some(_) => camera.z_axis.into(),
            None => (Vec3::from(camera.translation) - tip).normalize_or_zero(),
        };
        Some([rows(line), scaled_at(span, tip + to_viewer * 3.0 * DOT_RADIUS * span)])
    }
}

impl Laid<'_> {
    /// The share of its letters that show, and so of its leader. A label with none has no leader.
    fn drawn(&self) -> f32 {
        let text = self.call_out.label.geometry.lettering.as_ref();
        text.map_or(1.0, |text| if text.glyph_count() == 0 { 0.0 } else { text.drawn })
    }

    fn leader_color(&self) -> Color {
        let label = &self.call_out.label;
        label.geometry.call_out.as_ref().and_then(|call_out| call_out.leader_color).unwrap_or(label.color)
    }

    fn ahead(&self) -> f32 {
        self.in_scene.map_or(0.0, |(_, seen)| seen.ahead)
    }

    fn as_flat(&self) -> Flat {
        Flat { place: FlatPlace::fixed(self.picture_from_mesh), ..self.call_out.label.clone() }
    }
}

fn rows(matrix: Affine3A) -> Matrix {
    [0, 1, 2].map(|row| Mat4::from(matrix).row(row).to_array())
}

fn scaled_at(scale: f32, position: Vec3) -> Matrix {
    rows(Affine3A { matrix3: Mat3A::IDENTITY * scale, translation: position.into() })
}

impl Frame {
    /// The frame with its call-outs among its batches and its overlay, for a view of a picture with this width over
    /// height. `None` if it has none.
    pub fn with_call_outs(&self, view: &View, aspect: f32) -> Option<Self> {
        if self.call_outs.is_empty() {
            return None;
        }
        let (sight, mut frame) = (Sight::new(view, aspect), Self { call_outs: Arc::default(), ..self.clone() });
        let (in_scene, flat): (Vec<_>, _) =
            sight.lay_all(self).into_iter().partition(|laid| laid.call_out.home == Home::Scene);
        frame.add_in_scene(&sight, &in_scene);
        frame.add_over_picture(&sight, flat);
        Some(frame)
    }

    fn add_in_scene(&mut self, sight: &Sight, labels: &[Laid]) {
        let mut batches = Vec::new();
        let look = |laid: &Laid| (laid.call_out.label.geometry.id, Arc::as_ptr(&laid.call_out.label.material));
        for alike in labels.chunk_by(|one, next| look(one) == look(next)) {
            let Flat { geometry, material, .. } = &alike[0].call_out.label;
            batches.push((geometry, material, Vec::from_iter(alike.iter().map(|it| it.call_out.label.node.slot()))));
        }
        let mut leaders = [Vec::new(), Vec::new()];
        for laid in labels {
            let label = &laid.call_out.label;
            if let Some((position, seen)) = laid.in_scene.filter(|_| label.geometry.keeps_size()) {
                self.matrices.set(label.node.index(), scaled_at(seen.span, position));
            }
            let variation = Variation { color: Some(laid.leader_color()), ..Variation::default() };
            for (slots, matrix) in leaders.iter_mut().zip(sight.leader_in_scene(laid).into_iter().flatten()) {
                slots.push(self.add_slot(matrix, variation, self.fade(label.node.slot())));
            }
        }
        let leaders =
            [&*LEADER, &*LEADER_DOT].into_iter().zip(leaders).map(|(it, slots)| (it, &*UNLIT_MATERIAL, slots));
        for (geometry, material, slots) in batches.into_iter().chain(leaders).filter(|batch| !batch.2.is_empty()) {
            let (geometry, material) = (geometry.clone(), material.clone());
            self.batches.push(Batch { geometry, material, slots: slots.into(), skin: None, mirror: None });
        }
    }

    fn add_over_picture(&mut self, sight: &Sight, labels: Vec<Laid>) {
        if labels.is_empty() {
            return;
        }
        let (mut on_top, in_overlay): (Vec<_>, Vec<_>) =
            labels.into_iter().partition(|laid| laid.call_out.home == Home::OnTop);
        on_top.sort_by(|one, other| other.ahead().total_cmp(&one.ahead()));
        // No line crosses a label, and all lines make one draw.
        let leaders = on_top.iter().filter_map(|laid| sight.flat_leader(laid));
        let (mut flats, dots): (Vec<_>, Vec<_>) = leaders.map(|[line, dot]| (line, dot)).unzip();
        flats.extend(dots.into_iter().chain(on_top.iter().map(Laid::as_flat)));
        let mut in_overlay = in_overlay.iter().peekable();
        for (index, flat) in self.overlay.iter().enumerate() {
            let label = in_overlay.next_if(|laid| laid.call_out.home == Home::Overlay(index));
            flats.extend(label.and_then(|laid| sight.flat_leader(laid)).into_iter().flatten());
            flats.push(flat.clone());
        }
        self.overlay = flats.into();
    }

    /// The labels of the scene's call-outs as a view shows them, nearest first. Each has how far ahead it is, unless it
    /// is on top.
    pub fn call_outs_in_picture(&self, view: &View, aspect: f32) -> Vec<(Flat, Option<f32>)> {
        let mut labels = Sight::new(view, aspect).lay_all(self);
        labels.retain(|laid| laid.in_scene.is_some());
        labels.sort_by(|one, other| other.ahead().total_cmp(&one.ahead()));
        let with_depth = |laid: &Laid| (laid.as_flat(), (laid.call_out.home == Home::Scene).then(|| laid.ahead()));
        labels.iter().rev().map(with_depth).collect()
    }
}
