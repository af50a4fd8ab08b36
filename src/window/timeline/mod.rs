//! The timeline apart from its drawing: which times show, what is chosen, where a drag lands, and the edits.

pub mod axis;
mod channels;
pub mod chosen;
pub mod clips;
pub mod commands;
pub mod drag;
pub mod snap;
pub mod state;

pub use self::state::Timeline;
