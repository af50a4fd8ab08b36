//! The timeline apart from its drawing: which times show, and where a drag lands.

pub mod axis;
pub mod snap;

use self::axis::Zoom;

/// What the timeline remembers, and keys can change.
#[derive(Default)]
pub struct Timeline {
    pub zoom: Zoom,
}
