//! Files dropped on the window. xdotool cannot drag a file, so these tests speak XDND as a file manager does.

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask, PropMode, SELECTION_NOTIFY_EVENT};
use x11rb::protocol::xproto::{SelectionNotifyEvent, SelectionRequestEvent, WindowClass};
use x11rb::wrapper::ConnectionExt as _;

use super::{BACKGROUND, LIME, RED, Window, pixel, scene};
use crate::support::{Project, eventually};

const XDND_VERSION: u32 = 5;

impl Window {
    pub(super) fn drop_file(&self, name: &str) {
        let (x, _) = x11rb::connect(Some(&self.display.name)).unwrap();
        let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let (source, root, player) = (x.generate_id().unwrap(), x.setup().roots[0].root, self.id.parse().unwrap());
        x.create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default()).unwrap();
        x.set_selection_owner(source, atom("XdndSelection"), 0_u32).unwrap();
        let send = |message: &str, data: [u32; 5]| {
            let message = ClientMessageEvent::new(32, player, atom(message), data);
            x.send_event(false, player, EventMask::NO_EVENT, message).unwrap().check().unwrap();
        };
        send("XdndEnter", [source, XDND_VERSION << 24, atom("text/uri-list"), 0, 0]);
        send("XdndPosition", [source, 0, 0, 0, atom("XdndActionCopy")]);

        let SelectionRequestEvent { time, requestor, selection, target, property, .. } =
            eventually(|| match x.poll_for_event().unwrap() {
                Some(Event::SelectionRequest(request)) => Ok(request),
                _ => Err("the window to ask for the file".to_owned()),
            });
        let uri = format!("file://{}\r\n", self.project.path(name).display()).replace(' ', "%20");
        x.change_property8(PropMode::REPLACE, requestor, property, target, uri.as_bytes()).unwrap();
        let response_type = SELECTION_NOTIFY_EVENT;
        let answer = SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
        x.send_event(false, requestor, EventMask::NO_EVENT, answer).unwrap();
        send("XdndDrop", [source, 0, 0, 0, 0]);
        eventually(|| match x.poll_for_event().unwrap() {
            Some(Event::ClientMessage(message)) if message.type_ == atom("XdndFinished") => Ok(()),
            _ => Err("the window to take the file".to_owned()),
        });
    }
}

#[test]
fn a_dropped_scene_or_model_opens_once_unsaved_changes_are_settled() {
    let cube = |color: &str| scene(&format!("nodes: [(shape: Box(), material: Unlit(color: \"{color}\"))],"));
    let project = Project::new(&[("scene.ron", &cube("red")), ("an other.RON", &cube("lime")), ("notes.txt", "")]);
    project.run(&["export", "scene.ron", "-o", "model.glb"]).succeeded();
    let window = Window::open(project, &[]);
    window.drop_file("notes.txt");
    window.player.wait_for_stderr("`notes.txt` is not a scene or a model");

    window.drag(3, pixel(0.0, 3.0), pixel(1.0, 3.0));
    window.key("k");
    window.wait_for_title("*scene.ron - pinwheel");
    window.drop_file("an other.RON");
    window.wait_until_shown(RED, false);
    window.key("Return");
    window.wait_for_thing(LIME, pixel(0.0, 0.0));
    window.wait_for_title("an other.RON - pinwheel");
    assert!(window.project.read("scene.ron").contains("position: (-1, 0, 20)"));
    window.project.edit("an other.RON", "Box()", "Box(), position: (-2, 0, 0)");
    window.wait_for_thing(LIME, pixel(-2.0, 0.0));

    window.drop_file("model.glb");
    window.wait_until_shown(BACKGROUND, false);
    window.wait_for(pixel(0.0, 0.0), RED);
}
