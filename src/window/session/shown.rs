//! Which panels the window shows, and whether it is bare or fullscreen.

use foldhash::HashSet;

use crate::window::input::keys::Element;

pub struct ShownPanels {
    on: HashSet<Element>,
    /// Whether even problems stay off the picture.
    pub is_bare: bool,
    is_fullscreen: bool,
}

impl ShownPanels {
    pub fn new(is_bare: bool) -> Self {
        let on = (!is_bare).then_some(Element::Interface).into_iter().chain([Element::Side]).collect();
        Self { on, is_bare, is_fullscreen: false }
    }

    /// Whether a piece of the interface is shown. Hiding the interface, or going fullscreen, hides all but the help.
    pub fn has(&self, part: Element) -> bool {
        self.on.contains(&part) && (part == Element::Help || self.on.contains(&Element::Interface))
    }

    pub fn set(&mut self, part: Element, on: bool) {
        if on {
            self.is_bare = false;
            self.on.extend([part, if part == Element::Help { part } else { Element::Interface }]);
        } else {
            self.on.remove(&part);
        }
    }

    pub fn is_fullscreen(&self) -> bool {
        self.is_fullscreen
    }

    pub fn toggle_fullscreen(&mut self) {
        self.is_fullscreen ^= true;
        self.set(Element::Interface, !self.is_fullscreen && !self.is_bare);
    }
}
