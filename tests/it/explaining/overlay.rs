//! The overlay, and the picture's fixed shape.
