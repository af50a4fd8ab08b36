//! Shapes that are combined.
