//! The mouse and the keyboard over the picture: orbiting, picking, dragging handles, and scripts' input.

use foldhash::HashMap;
use glam::Vec2;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{ModifiersState, PhysicalKey};

use super::actions::Answer;
use super::handles::{Drag, Handle, Tool};
use super::keys::{self, Action, Element};
use crate::player::Command;
use crate::script::Input;
use crate::window::changes::place;
use crate::window::changes::written::Written;
use crate::window::session::{Playback, Session};
use crate::world::NodeId;

/// A press that moves less than this many points is a click.
const CLICK_SLOP: f32 = 4.0;
/// What one notch of the wheel does to the distance.
const ZOOM_PER_LINE: f32 = 0.88;
const POINTS_PER_LINE: f32 = 40.0;
/// In the order of `Input::buttons`, with the names that scripts ask by.
const BUTTONS: [(MouseButton, &str); 3] =
    [(MouseButton::Left, "mouse_left"), (MouseButton::Middle, "mouse_middle"), (MouseButton::Right, "mouse_right")];

#[derive(Default)]
pub struct Controls {
    modifiers: ModifiersState,
    /// Keyed by physical key, since Shift may change a key's name while it is held.
    held_keys: HashMap<PhysicalKey, String>,
    held_buttons: [bool; 3],
    gesture: Option<(MouseButton, Gesture)>,
    /// What the player was last told.
    input: Input,
}

enum Gesture {
    /// Not yet known to be a drag.
    Click {
        start: Vec2,
    },
    Orbit,
    Pan,
    Handle {
        start: Vec2,
        has_moved: bool,
        drag: Box<Drag>,
        node: NodeId,
        written: Box<Written>,
        /// For a point of a path, its key's time.
        key_time: Option<f64>,
    },
}

impl Controls {
    pub fn is_dragging(&self) -> bool {
        self.gesture.is_some()
    }

    /// Handles an event. `is_taken` means that the interface has consumed this press or turn of the wheel.
    pub fn handle(&mut self, session: &mut Session, event: &WindowEvent, pixels_per_point: f64, is_taken: bool) {
        let mut zoom = |factor| session.view.zoom(&session.playback.snapshot().frame, factor);
        match event {
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => {
                self.held_keys.clear();
                (self.held_buttons, self.gesture) = ([false; 3], None);
            }
            WindowEvent::KeyboardInput { event, .. } if !event.state.is_pressed() => {
                self.held_keys.remove(&event.physical_key);
            }
            // Synthetic presses are of keys that were down when the window got the keyboard.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.press_key(session, event, is_taken),
            WindowEvent::CursorMoved { position, .. } => {
                let position = position.to_logical::<f32>(pixels_per_point);
                self.move_to(session, Vec2::new(position.x, position.y));
            }
            WindowEvent::CursorLeft { .. } if !self.is_dragging() => session.mouse.pointer = None,
            WindowEvent::MouseInput { state, button, .. } if !state.is_pressed() => self.release(session, *button),
            WindowEvent::MouseInput { button, .. } if !is_taken => self.press(session, *button),
            WindowEvent::MouseWheel { delta, .. } if !is_taken => {
                zoom(ZOOM_PER_LINE.powf(match delta {
                    MouseScrollDelta::LineDelta(_, lines) => *lines,
                    MouseScrollDelta::PixelDelta(pixels) => (pixels.y / pixels_per_point) as f32 / POINTS_PER_LINE,
                }));
            }
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => zoom((-*delta as f32).exp()),
            _ => {}
        }
    }

    /// Rewrites the text and updates the player once for a batch of events, not at every mouse move.
    pub fn update(&mut self, session: &mut Session) {
        (session.mouse.dragged_handle, session.mouse.drags_point) = (None, false);
        if let Some((_, Gesture::Handle { has_moved, drag, node, written, key_time, .. })) = &mut self.gesture {
            session.mouse.drags_point = key_time.is_some();
            session.mouse.dragged_handle = key_time.is_none().then_some(drag.handle);
            let pointer = session.mouse.pointer.filter(|_| *has_moved);
            if let Some(value) = pointer.and_then(|pointer| drag.value(pointer, self.modifiers.shift_key())) {
                // A point of a path moves only along the axes that are keyed.
                let axes = written.keyed.axes(&written.path).map(|is_keyed| is_keyed || key_time.is_none());
                session.pose(*node, written, glam::DVec3::select(axes.into(), value, written.value));
            }
        }
        if session.playback.snapshot().reads_input {
            let input = self.input_for_scripts(session);
            if self.input != input {
                session.playback.send(Command::Input(input.clone()));
                self.input = input;
            }
        }
    }

    fn input_for_scripts(&self, session: &Session) -> Input {
        let is_dragging = self.held_buttons.contains(&true);
        let pointer = session.mouse.pointer.and_then(|pointer| session.viewport().pointer(pointer, is_dragging));
        Input { keys: self.held_keys.values().cloned().collect(), buttons: self.held_buttons, pointer }
    }

    fn holds_control(&self) -> bool {
        if cfg!(target_os = "macos") { self.modifiers.super_key() } else { self.modifiers.control_key() }
    }

    fn belongs_to_scripts(&self, playback: &Playback, name: &str) -> bool {
        !playback.clock().paused && !self.holds_control() && playback.snapshot().inputs_asked.contains(name)
    }

    fn press_key(&mut self, session: &mut Session, event: &KeyEvent, is_taken: bool) {
        let Some(name) = keys::name(event) else { return };
        let action = Action::of_key(&name, self.holds_control(), self.modifiers.shift_key());
        // Keys pressed with Alt, such as Alt+Tab, are left to the desktop.
        let action = action.filter(|action| (action.repeats() || !event.repeat) && !self.modifiers.alt_key());
        if session.requests.leaving.is_some() {
            match name.as_str() {
                "enter" | "s" => session.answer(Answer::Save),
                "d" => session.answer(Answer::Discard),
                "escape" => session.answer(Answer::Cancel),
                _ => {}
            }
        } else if is_taken {
            action.into_iter().filter(|action| *action == Action::Save).for_each(|action| session.perform(action));
        } else {
            let action = action.filter(|_| !self.belongs_to_scripts(&session.playback, &name));
            if action.is_none() || !self.holds_control() {
                self.held_keys.insert(event.physical_key, name);
            }
            action.into_iter().for_each(|action| session.perform(action));
        }
    }

    fn press(&mut self, session: &mut Session, button: MouseButton) {
        let Some(index) = BUTTONS.iter().position(|(known, _)| *known == button) else { return };
        let is_on_picture = session.mouse.pointer.is_some_and(|pointer| session.viewport().contains(pointer));
        self.held_buttons[index] = is_on_picture && !self.holds_control();
        let Some(start) = session.mouse.pointer.filter(|_| !self.is_dragging()) else { return };
        let gesture = match button {
            MouseButton::Left if let Some(grab) = grab_handle(session, start) => grab,
            _ if is_on_picture && self.belongs_to_scripts(&session.playback, BUTTONS[index].1) => return,
            MouseButton::Left if !self.modifiers.shift_key() => Gesture::Click { start },
            _ => Gesture::Pan,
        };
        self.gesture = Some((button, gesture));
    }

    fn move_to(&mut self, session: &mut Session, pointer: Vec2) {
        let moved = pointer - session.mouse.pointer.replace(pointer).unwrap_or(pointer);
        let Some((_, gesture)) = &mut self.gesture else { return };
        if let Gesture::Click { start } = *gesture
            && start.distance(pointer) > CLICK_SLOP
            && let Some(grab) = grab_flat_selection(session, start)
        {
            *gesture = grab;
        }
        let frame = &session.playback.snapshot().frame;
        match gesture {
            Gesture::Click { start } if start.distance(pointer) > CLICK_SLOP => {
                session.view.turn(frame, pointer - *start, true);
                *gesture = Gesture::Orbit;
            }
            Gesture::Orbit => session.view.turn(frame, moved, false),
            Gesture::Pan => session.view.pan(frame, moved),
            Gesture::Handle { start, has_moved, node, written, .. }
                if !*has_moved && start.distance(pointer) > CLICK_SLOP =>
            {
                *has_moved = true;
                if let Some(reach) = place::sharing(session.world(), *node, written.place()) {
                    session.messages.notify(reach);
                }
            }
            Gesture::Click { .. } | Gesture::Handle { .. } => {}
        }
    }

    fn release(&mut self, session: &mut Session, button: MouseButton) {
        if let Some(index) = BUTTONS.iter().position(|(known, _)| *known == button) {
            self.held_buttons[index] = false;
        }
        match self.gesture.take_if(|(pressed, _)| *pressed == button) {
            Some((_, Gesture::Click { start })) if session.shown.has(Element::Interface) => {
                session.select(pick(session, start));
            }
            Some((_, Gesture::Handle { has_moved: false, key_time: Some(time), .. })) => {
                session.playback.set_paused(true);
                session.playback.seek(time.max(0.0));
            }
            _ => {}
        }
    }
}

/// The first click on a model selects all of it, the next the piece under the pointer, and later ones what is behind.
fn pick(session: &Session, position: Vec2) -> Option<NodeId> {
    let (world, viewport) = (session.world(), session.viewport());
    let (origin, direction) = viewport.contains(position).then(|| viewport.ray(position))?;
    let mut hits = session.flat_nodes_at(position);
    let mut in_scene = session.call_outs_at(position);
    in_scene.extend(world.hits(viewport.view.in_world(origin), direction));
    in_scene.sort_by(|one, other| one.1.total_cmp(&other.1));
    hits.extend(in_scene.into_iter().map(|(hit, _)| hit));
    let selected = hits.iter().position(|hit| Some(*hit) == session.selection.node());
    let hit = *hits.get(selected.map_or(0, |place| (place + 1) % hits.len()))?;
    let whole = place::placer(world, hit)?;
    let is_entered = session.selection.node().is_some_and(|selected| place::placer(world, selected) == Some(whole));
    Some(if is_entered { hit } else { whole })
}

/// A point of a path wins over an arrow or a ring, which can be grabbed elsewhere.
fn grab_handle(session: &mut Session, start: Vec2) -> Option<Gesture> {
    let own = session.handles().and_then(|(handles, written)| Some((handles.at(start)?, handles, written)));
    let point = session.path_point_at(start).filter(|_| !matches!(own, Some((Handle::Centre, ..))));
    let (node, drag, written, key_time) = match (point, own) {
        (Some(point), _) => (point.node, point.drag(start), point.written, Some(point.time)),
        (None, own) => {
            let (handle, handles, written) = own?;
            (session.subject()?, Drag::new(handles, handle, start, written.value), written, None)
        }
    };
    Some(start_drag(session, start, node, drag, written, key_time))
}

/// A selected node of the overlay, or a caption, can be moved by any part of it.
fn grab_flat_selection(session: &mut Session, start: Vec2) -> Option<Gesture> {
    let (handles, written) = session.is_on_flat_selection(start).then(|| session.handles())??;
    let node = session.subject().filter(|_| handles.tool == Tool::Move && handles.has_centre())?;
    Some(start_drag(session, start, node, Drag::new(handles, Handle::Centre, start, written.value), written, None))
}

fn start_drag(
    session: &mut Session,
    start: Vec2,
    node: NodeId,
    drag: Drag,
    written: Written,
    key_time: Option<f64>,
) -> Gesture {
    if written.is_keyed() {
        session.hold_still();
    }
    session.steady_view(node);
    Gesture::Handle { start, has_moved: false, drag: drag.into(), node, written: written.into(), key_time }
}
