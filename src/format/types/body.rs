//! Bodies and joints.

use crate::diagnostic::Diagnostic;
use crate::format::{Amount, Count, Fraction, Pair, Positive, Real, Triple, choice, record};

/// The most nodes with a `body`.
pub const MAX_BODIES: usize = 100_000;

choice! {
    /// How a node takes part in physics.
    Body {
        /// It stays where its parent, keys and scripts put it, and pushes what it meets.
        Fixed(FixedBody),
        /// It falls, collides and tumbles.
        Dynamic(DynamicBody),
        /// Its shape hangs, drapes and flaps in the `wind`.
        Cloth(Cloth),
        /// Its `Tube` hangs, swings and pulls.
        Rope(Rope),
    }
}

/// Declares a body: its own fields, and then those that all have.
macro_rules! body {
    ($(#[$meta:meta])* $name:ident { $($fields:tt)* }) => {
        record! {
            $(#[$meta])*
            $name {
                $($fields)*
                /// 0 is ice and 1 is rubber. Of two that touch, the lower counts. Left out, the other's, or else 0.5.
                friction: Option<Amount> = None,
            }
        }
    };
}

body! {
    /// A body that physics does not move.
    FixedBody {
        /// The share of its speed that a hit gives back. Of two that touch, the higher counts.
        bounce: Fraction = Fraction(0.0),
    }
}

body! {
    /// A rigid body that physics moves.
    DynamicBody {
        /// Its mass, which is spread evenly through its shapes.
        mass: Positive = Positive(1.0),
        /// Its velocity in the world when it starts or is let go.
        velocity: Triple = Triple::default(),
        /// Its degrees a second about the world's X, Y and Z when it starts or is let go.
        spin: Triple = Triple::default(),
        /// While `true`, it follows its parent, keys and scripts. Once let go, it keeps the motion that they gave it.
        held: bool = false,
        /// How quickly the air slows its motion and its spin: 1 takes away 63% of them in a second.
        drag: Amount = Amount(0.0),
        /// The share of its speed that a hit gives back. Of two that touch, the higher counts.
        bounce: Fraction = Fraction(0.0),
    }
}

/// Declares a body that bends.
macro_rules! supple {
    ($(#[$meta:meta])* $name:ident { $($fields:tt)* }) => {
        body! {
            $(#[$meta])*
            $name {
                /// The places where it is held.
                pins: Vec<Pin> = Vec::new(),
                /// The mass of the whole.
                mass: Positive = Positive(1.0),
                /// How much it resists bending.
                stiffness: Fraction = Fraction(0.1),
                /// Multiplies the hold that the air and the `wind` have on it.
                drag: Amount = Amount(1.0),
                /// How gusty the `wind` is on it.
                flutter: Fraction = Fraction(0.3),
                $($fields)*
            }
        }
    };
}

supple! {
    /// A sheet that bends at the corners of its shape's triangles. A coarse shape is divided first.
    Cloth {
        /// Whether its folds keep out of each other, which is slower.
        self_collision: bool = false,
    }
}

supple! {
    /// A cord along the path of a `Tube`.
    Rope {
        /// How many straight links it is made of.
        links: Count<1, 1000> = Count(24),
    }
}

record! {
    /// A place where a cloth or a rope is held.
    Pin {
        /// A point in the node's own space. The nearest point of the cloth or rope is held.
        at: Triple = Triple::default(),
        /// Holds the whole line from `at` to this point.
        end: Option<Triple> = None,
        /// The name of the node that holds it. A `Dynamic` body is pulled in turn. Left out, its own node.
        to: Option<String> = None,
    }
}

choice! {
    /// What ties a `Dynamic` body to another body.
    Joint {
        /// It turns about the `axis`. Its limits and its motor count in degrees.
        Hinge(AxisJoint),
        /// It moves along the `axis`.
        Slider(AxisJoint),
        /// It swings and twists about a point.
        Ball(BallJoint),
        /// It is pulled or pushed to a distance from a point.
        Spring(SpringJoint),
        /// The two move as one.
        Rigid(RigidJoint),
    }
}

/// Declares a joint: the field that all have, and then its own.
macro_rules! joint {
    ($(#[$meta:meta])* $name:ident { $($fields:tt)* }) => {
        record! {
            $(#[$meta])*
            $name {
                /// The other body's name. A copy's own name means the copy before it. Left out, the body above it, or else the world.
                to: Option<String> = None,
                $($fields)*
            }
        }
    };
}

joint! {
    /// A joint with one way to move.
    AxisJoint {
        /// Where it is, in the space of the node's parent. Left out, the node's `position`.
        at: Option<Triple> = None,
        /// Its direction, in the space of the node's parent.
        axis: Triple = Triple::new(0.0, 1.0, 0.0),
        /// The least and the most that it moves from where it starts.
        limits: Option<Pair> = None,
        /// What drives it.
        motor: Option<Motor> = None,
        /// Whether the two bodies collide with each other.
        collides: bool = false,
    }
}

joint! {
    /// A ball in a socket.
    BallJoint {
        /// Where it is, in the space of the node's parent. Left out, the node's `position`.
        at: Option<Triple> = None,
        /// The direction that `limit` and `motor` go by, in the space of the node's parent.
        axis: Triple = Triple::new(0.0, 1.0, 0.0),
        /// The most degrees that its `axis` swings from where it starts.
        limit: Option<Amount> = None,
        /// What twists it about its `axis`, in degrees.
        motor: Option<Motor> = None,
        /// Whether the two bodies collide with each other.
        collides: bool = false,
    }
}

joint! {
    /// A spring between two points.
    SpringJoint {
        /// Its end on the other body, in the space of the node's parent. Left out, where the other body is.
        at: Option<Triple> = None,
        /// Its end on this body, in the space of the node's parent. Left out, the node's `position`.
        end: Option<Triple> = None,
        /// Its length at rest. Left out, the length that it starts with.
        length: Option<Amount> = None,
        /// Its force for each unit that it is stretched.
        stiffness: Amount = Amount(50.0),
        /// Its force against each unit a second of stretching.
        damping: Amount = Amount(0.0),
        /// The longest that it gets. With a `stiffness` of 0, this makes it a string.
        limit: Option<Positive> = None,
        /// Whether the two bodies collide with each other.
        collides: bool = true,
    }
}

joint! {
    /// A weld.
    RigidJoint {
        /// Where it is, in the space of the node's parent. Left out, the node's `position`.
        at: Option<Triple> = None,
    }
}

record! {
    /// What drives a joint.
    Motor {
        /// The degrees or units a second that it keeps to.
        speed: Real = Real(0.0),
        /// The angle or distance from the start that it goes to and holds, in place of `speed`.
        target: Option<Real> = None,
        /// Its greatest torque or force. Left out, whatever it takes.
        strength: Option<Amount> = None,
    }
}

impl Body {
    pub fn dynamic(&self) -> Option<&DynamicBody> {
        if let Self::Dynamic(body) = self { Some(body) } else { None }
    }

    pub fn is_rigid(&self) -> bool {
        matches!(self, Self::Fixed(_) | Self::Dynamic(_))
    }

    /// Whether it is rigid, and goes where its parent, keys and scripts put it.
    pub fn is_driven(&self) -> bool {
        matches!(self, Self::Fixed(_) | Self::Dynamic(DynamicBody { held: true, .. }))
    }

    /// `None` for one that nothing can move.
    pub fn mass(&self) -> Option<f64> {
        match self {
            Self::Fixed(_) => None,
            Self::Dynamic(DynamicBody { mass, .. })
            | Self::Cloth(Cloth { mass, .. })
            | Self::Rope(Rope { mass, .. }) => Some(mass.0),
        }
    }

    pub fn friction(&self) -> Option<f32> {
        let (Self::Fixed(FixedBody { friction, .. })
        | Self::Dynamic(DynamicBody { friction, .. })
        | Self::Cloth(Cloth { friction, .. })
        | Self::Rope(Rope { friction, .. })) = self;
        friction.map(Amount::f32)
    }

    pub fn bounce(&self) -> f32 {
        match self {
            Self::Fixed(FixedBody { bounce, .. }) | Self::Dynamic(DynamicBody { bounce, .. }) => bounce.f32(),
            Self::Cloth(_) | Self::Rope(_) => 0.0,
        }
    }

    pub fn pins(&self) -> &[Pin] {
        match self {
            Self::Cloth(Cloth { pins, .. }) | Self::Rope(Rope { pins, .. }) => pins,
            Self::Fixed(_) | Self::Dynamic(_) => &[],
        }
    }
}

impl Joint {
    pub fn to(&self) -> Option<&str> {
        let (Self::Hinge(AxisJoint { to, .. })
        | Self::Slider(AxisJoint { to, .. })
        | Self::Ball(BallJoint { to, .. })
        | Self::Spring(SpringJoint { to, .. })
        | Self::Rigid(RigidJoint { to, .. })) = self;
        to.as_deref()
    }

    pub fn at(&self) -> Option<Triple> {
        let (Self::Hinge(AxisJoint { at, .. })
        | Self::Slider(AxisJoint { at, .. })
        | Self::Ball(BallJoint { at, .. })
        | Self::Spring(SpringJoint { at, .. })
        | Self::Rigid(RigidJoint { at, .. })) = self;
        *at
    }

    pub fn axis(&self) -> Option<Triple> {
        match self {
            Self::Hinge(AxisJoint { axis, .. }) | Self::Slider(AxisJoint { axis, .. }) => Some(*axis),
            Self::Ball(ball) => Some(ball.axis),
            Self::Spring(_) | Self::Rigid(_) => None,
        }
    }

    /// Where a spring is tied to its own body, if that is written.
    pub fn end(&self) -> Option<Triple> {
        if let Self::Spring(spring) = self { spring.end } else { None }
    }

    /// Whether both are of one kind, and tie the same places together.
    pub fn is_placed_like(&self, other: &Self) -> bool {
        let place = |it: &Self| (std::mem::discriminant(it), it.at(), it.axis(), it.end());
        self.to() == other.to() && place(self) == place(other)
    }

    /// What is wrong with it, and the field at fault.
    pub fn fault(&self) -> Option<(&'static str, Diagnostic)> {
        if self.axis().is_some_and(|axis| axis.dvec3() == glam::DVec3::ZERO) {
            return Some((
                "axis",
                Diagnostic::error("a joint's `axis` cannot be zero").hint("use one such as `(0, 0, 1)`"),
            ));
        }
        let (Self::Hinge(joint) | Self::Slider(joint)) = self else { return None };
        let [least, most] = joint.limits?.dvec2().to_array();
        let problem = Diagnostic::error(format!("the first of the `limits` ({least}) is above the second ({most})"));
        (least > most).then(|| ("limits", problem.hint("give the lower one first")))
    }
}
