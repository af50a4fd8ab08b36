//! Shapes. Each is centred on its node, with its axis along Y.

use super::{Count, Positive, choice, record};

pub type Segments = Count<3, 1024>;

choice! {
    /// What a node draws.
    Shape {
        Sphere(Sphere),
    }
}

record! {
    /// A ball.
    Sphere {
        /// The distance from its centre to its surface.
        radius: Positive = Positive(0.5),
        /// The most steps around it.
        segments: Segments = Count(48),
    }
}
