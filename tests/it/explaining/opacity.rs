//! Fading a subtree.
