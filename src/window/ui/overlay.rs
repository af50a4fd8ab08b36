//! Which guides are drawn over the picture, and which of them the pointer lights up.

use egui::{Context, CursorIcon, LayerId, Rect};

use super::guides::Guides;
use crate::window::changes::locks;
use crate::window::input::handles::Handle;
use crate::window::input::keys::Element;
use crate::window::input::path::KeyedPath;
use crate::window::session::{Session, WindowView};
use crate::world::{Transform, picture_from_shares};

fn is_over_a_card(context: &Context) -> bool {
    let layer = context.pointer_latest_pos().and_then(|pointer| context.layer_id_at(pointer));
    layer.is_some_and(|layer| layer.order != egui::Order::Background)
}

pub fn show(context: &Context, session: &Session, room: Rect) {
    let painter = &context.layer_painter(LayerId::background()).with_clip_rect(room);
    let guides = Guides { painter, viewport: session.viewport() };
    let (snapshot, selected) = (session.playback.snapshot(), session.selection.node());
    let in_scene = selected.filter(|&node| !snapshot.world.in_overlay(node));
    if session.shown.has(Element::Axes) {
        guides.world_axes();
        in_scene.into_iter().for_each(|node| guides.node_axes(snapshot.world.world_matrix(node)));
    }
    if session.shown.has(Element::Lights) {
        snapshot.frame.lights.iter().for_each(|light| guides.light(light));
    }
    if session.shown.has(Element::Colliders) {
        guides.colliders(&snapshot.world);
    }
    let (handles, paths, now) = (session.handles(), session.keyed_paths(), session.playback.clock().time);
    if let Some(node) =
        session.subject().filter(|&node| !session.is_looked_through(node) && !snapshot.world.in_overlay(node))
    {
        let world = &snapshot.world;
        if world.content(node).lens.is_some() {
            guides.camera(&WindowView::through(snapshot, node));
        }
        if let Some(target) = world.look_at_target(node) {
            guides.sight_line([world.world_position(node), world.world_from_parent(node).transform_point3(target)]);
        }
    }
    session.flat_selection_box().into_iter().for_each(|corners| guides.selection_box(corners));
    let guides =
        Guides { viewport: session.subject().map_or(guides.viewport, |node| session.space_of(node).0), ..guides };
    // Keys tell the whole way, unless a script or physics has a hand in it.
    let is_scripted = |node| locks::running_numbers(snapshot, node, Transform::Position).iter().any(Option::is_some);
    let is_traced = |node| {
        paths.iter().all(KeyedPath::is_aim)
            || is_scripted(node)
            || snapshot.world.body(node).is_some_and(|body| body.dynamic().is_some())
    };
    if session.playback.clock().paused && selected == snapshot.selected && selected.is_some_and(is_traced) {
        let into_view = match in_scene {
            Some(_) => glam::DAffine3::IDENTITY,
            None => picture_from_shares(guides.viewport.aspect().into()),
        };
        guides.trace(
            &Vec::from_iter(snapshot.trace.iter().map(|&(time, at)| (time, into_view.transform_point3(at)))),
            now,
        );
    }
    let is_dragging = session.mouse.dragged_handle.is_some() || session.mouse.drags_point;
    let pointer = session.mouse.pointer.filter(|_| !is_over_a_card(context));
    let near = handles.as_ref().zip(pointer.filter(|_| !is_dragging)).and_then(|((handles, _), at)| handles.at(at));
    let is_free = near != Some(Handle::Centre) && session.mouse.dragged_handle.is_none();
    let point = pointer.filter(|_| is_free).and_then(|pointer| session.path_point_at(pointer));
    for path in &paths {
        guides.keyed_path(path, now, point.as_ref().filter(|it| it.is_aim == path.is_aim()).map(|it| it.time));
    }
    let lit = session.mouse.dragged_handle.or(near.filter(|_| point.is_none()));
    handles.iter().for_each(|(handles, _)| guides.handles(handles, lit));
    if is_dragging || lit.is_some() || point.is_some() {
        context.set_cursor_icon(if is_dragging { CursorIcon::Grabbing } else { CursorIcon::Grab });
    }
}
