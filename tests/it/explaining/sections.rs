//! Cutting a subtree with a plane.
