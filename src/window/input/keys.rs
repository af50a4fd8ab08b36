//! The window's keys: one table for the keyboard, the help card and the tooltips.

use winit::event::KeyEvent;
use winit::keyboard::{Key, NamedKey, PhysicalKey};

use super::handles::Tool;

/// Something that a key or a button asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    PlayOrPause,
    Restart,
    Step(i8),
    Slower,
    Faster,
    NextMarker,
    PreviousMarker,
    StartLoop,
    EndLoop,
    ToggleLoop,
    ToggleMute,
    FitTimeline,
    ToggleCurves,
    GoToKey { is_next: bool },
    AddMarker,
    ChooseAllKeys,
    CopyKeys,
    CutKeys,
    PasteKeys,
    ResetView,
    NextCamera,
    FrameSelection,
    NextViewMode,
    Toggle(Element),
    Search,
    Use(Tool),
    KeepView,
    Delete,
    KeyPose,
    AddNode,
    Duplicate,
    Rename,
    OpenSource,
    Save,
    Undo,
    Redo,
    Fullscreen,
    Screenshot,
    Dismiss,
    Quit,
}

/// A part of the interface that can be shown or hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Interface,
    Tree,
    Side,
    /// The rows below the timeline's ruler.
    Tracks,
    Timings,
    Output,
    Help,
    Axes,
    Lights,
    Colliders,
}

pub struct Binding {
    /// Key names as scripts know them, with `control+` and `shift+` before those that need them.
    pub keys: &'static [&'static str],
    pub action: Action,
    pub meaning: &'static str,
}

const fn bind(keys: &'static [&'static str], action: Action, meaning: &'static str) -> Binding {
    Binding { keys, action, meaning }
}

/// By topic.
pub const BINDINGS: [(&str, &[Binding]); 5] = [
    (
        "Time",
        &[
            bind(&["space"], Action::PlayOrPause, "Play or pause"),
            bind(&["r", "home"], Action::Restart, "Restart"),
            bind(&["left", ","], Action::Step(-1), "One tick back"),
            bind(&["right", "."], Action::Step(1), "One tick on"),
            bind(&["-"], Action::Slower, "Slower"),
            bind(&["+", "="], Action::Faster, "Faster"),
            bind(&["enter", "pagedown"], Action::NextMarker, "Play to the next marker"),
            bind(&["pageup"], Action::PreviousMarker, "Back to the marker before"),
            bind(&["i"], Action::StartLoop, "Start the loop here"),
            bind(&["o"], Action::EndLoop, "End the loop here"),
            bind(&["l"], Action::ToggleLoop, "Loop on or off"),
            bind(&["u"], Action::ToggleMute, "Sound on or off"),
        ],
    ),
    (
        "Timeline",
        &[
            bind(&["a"], Action::Toggle(Element::Tracks), "Open the timeline, to animate"),
            bind(&["g"], Action::ToggleCurves, "Keys or curves"),
            bind(&["z"], Action::FitTimeline, "Fit all in the timeline"),
            bind(&["down", "["], Action::GoToKey { is_next: false }, "Go to the key before"),
            bind(&["up", "]"], Action::GoToKey { is_next: true }, "Go to the next key"),
            bind(&["shift+m"], Action::AddMarker, "Add a marker at the playhead"),
            bind(&["control+a"], Action::ChooseAllKeys, "Select all keys"),
            bind(&["control+c"], Action::CopyKeys, "Copy the selected keys"),
            bind(&["control+x"], Action::CutKeys, "Cut the selected keys"),
            bind(&["control+v"], Action::PasteKeys, "Paste them at the playhead"),
        ],
    ),
    (
        "View",
        &[
            bind(&["v"], Action::ResetView, "Back to the scene's camera"),
            bind(&["c"], Action::NextCamera, "Look through another camera"),
            bind(&["f"], Action::FrameSelection, "Frame the selection"),
            bind(&["m"], Action::NextViewMode, "Shaded, wireframe, normals, UVs"),
            bind(&["x"], Action::Toggle(Element::Axes), "Axes"),
            bind(&["b"], Action::Toggle(Element::Lights), "Light positions"),
            bind(&["shift+b"], Action::Toggle(Element::Colliders), "Colliders"),
        ],
    ),
    (
        "Edit",
        &[
            bind(&["1"], Action::Use(Tool::Move), "Handles that move"),
            bind(&["2"], Action::Use(Tool::Turn), "Handles that turn"),
            bind(&["3"], Action::Use(Tool::Scale), "Handles that scale"),
            bind(&["delete", "backspace"], Action::Delete, "Delete what is selected"),
            bind(&["k"], Action::KeepView, "Give this view to the camera"),
            bind(&["s"], Action::KeyPose, "Key the selection, or the view"),
            bind(&["insert", "control+n"], Action::AddNode, "Add a node"),
            bind(&["control+d"], Action::Duplicate, "Duplicate what is selected"),
            bind(&["f2"], Action::Rename, "Rename the node"),
            bind(&["e"], Action::OpenSource, "Open the source in your editor"),
            bind(&["control+z"], Action::Undo, "Undo"),
            bind(&["control+shift+z", "control+y"], Action::Redo, "Redo"),
            bind(&["control+s"], Action::Save, "Save changes to the files"),
        ],
    ),
    (
        "Window",
        &[
            bind(&["tab"], Action::Toggle(Element::Interface), "Hide or show the interface"),
            bind(&["n"], Action::Toggle(Element::Tree), "Nodes"),
            bind(&["j"], Action::Toggle(Element::Side), "Parameters and fields"),
            bind(&["/", "control+f"], Action::Search, "Search the nodes"),
            bind(&["t"], Action::Toggle(Element::Timings), "Timings"),
            bind(&["p"], Action::Toggle(Element::Output), "What scripts print"),
            bind(&["h", "f1", "?"], Action::Toggle(Element::Help), "Help"),
            bind(&["f11"], Action::Fullscreen, "Fullscreen, for presenting"),
            bind(&["f12"], Action::Screenshot, "Save a screenshot"),
            bind(&["escape"], Action::Dismiss, "Close, deselect, leave fullscreen"),
            bind(&["q"], Action::Quit, "Quit"),
        ],
    ),
];

pub fn bindings() -> impl Iterator<Item = &'static Binding> {
    BINDINGS.iter().flat_map(|(_, bindings)| *bindings)
}

impl Action {
    /// The action of a key. A modifier that no binding of that key asks for is ignored.
    pub fn of_key(name: &str, control: bool, shift: bool) -> Option<Self> {
        let prefixes = [("control+shift+", control && shift), ("control+", control), ("shift+", shift), ("", true)];
        prefixes.into_iter().filter(|(_, held)| *held).find_map(|(prefix, _)| {
            let chord = format!("{prefix}{name}");
            bindings().find(|binding| binding.keys.contains(&chord.as_str())).map(|binding| binding.action)
        })
    }

    /// Whether holding its key does it again and again.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Step(_) | Self::GoToKey { .. } | Self::Undo | Self::Redo)
    }

    pub fn meaning_and_key(self) -> (&'static str, String) {
        let binding = bindings().find(|binding| binding.action == self);
        binding.map(|binding| (binding.meaning, label(binding.keys[0]))).unwrap_or_default()
    }

    pub fn tooltip(self) -> String {
        let (meaning, key) = self.meaning_and_key();
        format!("{meaning} ({key})")
    }
}

/// A key as it is printed on a keyboard.
pub fn label(chord: &str) -> String {
    let control = if cfg!(target_os = "macos") { "cmd" } else { "ctrl" };
    let chord = chord.replace("control", control).replace("page", "page ").replace("escape", "esc");
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    chord.split_inclusive(['+', ' ']).map(capitalised).collect()
}

/// A key as scripts know it.
pub fn name(event: &KeyEvent) -> Option<String> {
    match &event.logical_key {
        // On a Greek or Cyrillic keyboard, a letter key is named by its physical position.
        Key::Character(text)
            if !text.is_ascii()
                && let PhysicalKey::Code(code) = event.physical_key =>
        {
            Some(format!("{code:?}").trim_start_matches("Key").to_lowercase())
        }
        Key::Character(text) => Some(text.to_lowercase()),
        Key::Named(NamedKey::Super) if cfg!(target_os = "macos") => Some("control".to_owned()),
        Key::Named(named) => Some(format!("{named:?}").trim_start_matches("Arrow").to_lowercase()),
        Key::Unidentified(_) | Key::Dead(_) => None,
    }
}
