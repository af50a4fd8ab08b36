//! Labels that point at a node, keep their size on screen or stay on top.
//!
//! How these lie depends on the view, which the window changes without the player. So a frame only lists them, and
//! whoever draws it turns them into ordinary batches and items of the overlay.

mod placing;
mod targets;

use glam::DVec3;

use super::flat::Flat;
use crate::world::placement::overlay::FlatPlace;

#[derive(Clone, Debug)]
pub struct PlacedCallOut {
    /// Its place counts only in the overlay. In the scene, its node's matrix does.
    pub(super) label: Flat,
    pub(super) home: Home,
    pub(super) target: Option<Spot>,
}

/// Where a call-out is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Home {
    Scene,
    /// Over the finished picture, and under the overlay.
    OnTop,
    /// It is this item of the frame's overlay.
    Overlay(usize),
}

/// Where a leader ends.
#[derive(Clone, Copy, Debug)]
pub(super) enum Spot {
    Scene(DVec3),
    Overlay(FlatPlace),
}
