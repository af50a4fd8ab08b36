//! Nodes, and the ways to reuse and repeat them.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::format::{
    Amount, Body, Color, Count, Fraction, Joint, Keys, Lens, Light, Material, ModelPoints, Pair, Positive, Real, Scale,
    Shape, Table, Triple, choice, record,
};

/// The most nodes in a scene.
pub const MAX_NODES: u32 = 4_000_000;
/// The most levels of nodes inside nodes.
pub const MAX_DEPTH: usize = 512;

record! {
    /// A place in the hierarchy, and what is there.
    Node {
        /// Its part of the path that scripts find it by. Unnamed siblings are `#0`, `#1`, ...
        name: Option<String> = None,
        /// Where it is in its parent. Left out, `(0, 0, 0)`.
        position: Option<Triple> = None,
        /// Degrees about X, Y and Z. It turns about Z first, then X, then Y.
        rotation: Option<Triple> = None,
        /// Its size, children included. Left out, 1.
        scale: Option<Scale> = None,
        /// A point in the parent's space to turn its -Z towards, in place of `rotation`.
        look_at: Option<Triple> = None,
        /// `false` hides it and everything below it.
        visible: Option<bool> = None,
        /// From 0 to 1, how much of it and everything below it is seen. They fade as one picture. Left out, 1.
        opacity: Option<Fraction> = None,
        /// A plane that cuts away part of it and of everything below it.
        section: Option<Arc<Section>> = None,
        /// What it draws.
        shape: Option<Arc<Shape>> = None,
        /// Another shape for its own to turn into.
        morph: Option<Arc<Morph>> = None,
        /// A glTF, GLB, OBJ, STL, PLY or JSON mesh file to place here.
        model: Option<String> = None,
        /// Which of the model's clips plays. Left out, the first one loops.
        animation: Option<Arc<Animation>> = None,
        /// One of the model's sets of materials, as glTF's `KHR_materials_variants` names them. `""` is its own.
        variant: Option<Arc<String>> = None,
        /// The size of the model's points, if it is a point cloud.
        model_points: Option<Arc<ModelPoints>> = None,
        /// A name from `materials`, or a material. It passes down to descendants that name none.
        material: Option<Named<Material>> = None,
        /// Whether its material reflects the scene, as blurred as its roughness. Its shape must be flat.
        mirror: Option<bool> = None,
        /// Merges its solid into its parent's, in place of drawing it. While it is hidden, it changes nothing.
        combine: Option<Arc<Combine>> = None,
        /// Makes it take part in physics, with its own shape and those below it.
        body: Option<Arc<Body>> = None,
        /// Ties its `Dynamic` body to another body, or to the world.
        joint: Option<Arc<Joint>> = None,
        /// The light that it gives.
        light: Option<Arc<Light>> = None,
        /// Makes it a camera, which the scene's `camera` and `--camera` can name.
        camera: Option<Arc<Lens>> = None,
        /// A line along the way that it has come.
        trail: Option<Arc<Trail>> = None,
        /// A name from `prefabs` to start from. This node's fields win, and its `children` are added.
        prefab: Option<String> = None,
        /// In a prefab, the default for each `Arg("name")` inside it. Beside `prefab`, the values to use.
        args: Option<Arc<Table<Raw>>> = None,
        /// Fields to change in inner nodes of the prefab or model, by the end of their path.
        overrides: Option<Arc<Table<Node>>> = None,
        /// Makes copies, named `name[0]`, `name[1]`, ...
        repeat: Option<Arc<Repeat>> = None,
        /// Tracks of keys, each under the path that a script would write: `"position"`, `"material.color"`.
        keys: Option<Arc<Keys>> = None,
        /// A `.rhai` file that runs once for each copy, with `node` set to it.
        script: Option<String> = None,
        /// The nodes that move with it.
        children: Vec<Arc<Node>> = Vec::new(),
    }
}

choice! {
    /// What a node's solid does to its parent's. The faces that it makes have its material.
    #[derive(Copy)]
    Combine {
        /// Cuts it out.
        Subtract,
        /// Keeps only what lies inside both.
        Intersect,
        /// Joins the two, with no faces left inside.
        Union,
    }
}

/// A name, or a value written in place.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum Named<T> {
    Name(String),
    Value(Arc<T>),
}

/// Any value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Raw(pub String);

/// A node to reuse. Any value inside it may be `Arg("name")`, with a default in its `args`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Prefab {
    /// The node with every argument at its default.
    pub node: Arc<Node>,
    /// Its text, kept only if it takes arguments.
    #[serde(skip)]
    pub template: Option<Arc<str>>,
}

choice! {
    /// How copies of a node are laid out.
    Repeat {
        Ring(Ring),
        Grid(Grid),
        Line(Row),
        Scatter(Scatter),
    }
}

pub type Copies = Count<0, MAX_NODES>;

record! {
    /// Copies turned about the parent's origin. The turn stays outside each copy's own `position` and `rotation`.
    Ring {
        /// How many. Copy i is turned by 360 i / count degrees.
        count: Copies = Count(1),
        /// The axis to turn about.
        axis: Axis = Axis::Y,
    }
}

record! {
    /// Copies in rows, centred on `position`. X runs fastest, then Z, then Y.
    Grid {
        /// How many along X, Y and Z.
        count: [Copies; 3] = [Count(1); 3],
        /// The distance between neighbours along X, Y and Z.
        spacing: Triple = Triple::new(1.0, 1.0, 1.0),
    }
}

record! {
    /// Copies along a line that starts at `position`.
    Row {
        /// How many.
        count: Copies = Count(1),
        /// What each copy adds to the position of the one before.
        step: Triple = Triple::new(1.0, 0.0, 0.0),
    }
}

record! {
    /// Copies at random places in a box centred on `position`.
    Scatter {
        /// How many. Adding more leaves the earlier ones in place.
        count: Copies = Count(1),
        /// The box's size.
        size: Triple = Triple::new(10.0, 0.0, 10.0),
        /// The same seed gives the same places.
        seed: u64 = 0,
        /// The most degrees added at random to each copy's `rotation`.
        rotation: Triple = Triple::default(),
        /// The least and greatest factor on each copy's `scale`.
        scale: Pair = Pair::new(1.0, 1.0),
    }
}

choice! {
    /// One of the three axes.
    #[derive(Copy)]
    Axis {
        /// To the right.
        X,
        /// Up.
        Y,
        /// Towards the viewer.
        Z,
    }
}

record! {
    /// How a model's clips play. The clip's own time is `time + speed * t`.
    Animation {
        /// The clip's name, or `#0`, `#1`, ... Left out, the first; `""` for none, and `"*"` for all at once.
        clip: Option<String> = None,
        /// Where in the clip it is at scene time 0, in seconds. With `speed: 0`, this seeks.
        time: Real = Real(0.0),
        /// How fast it plays.
        speed: Real = Real(1.0),
        /// Whether it starts again at its end.
        looped: bool = true,
        /// A second clip to mix in.
        blend_clip: Option<String> = None,
        /// The second clip's share.
        blend: Fraction = Fraction(0.0),
        /// Weights of morph targets, by name or as `#0`, `#1`, ... They win over the clips'.
        morphs: Table<Real> = Table::default(),
    }
}

record! {
    /// A plane in a node's own space. What lies on the side that `normal` points to is removed, and solids are capped.
    Section {
        /// A point of the plane.
        point: Triple = Triple::default(),
        /// The direction, at right angles to the plane, of what is removed.
        normal: Triple = Triple::new(0.0, 0.0, 1.0),
        /// The colour of the cut faces. Left out, each solid's are in its own material.
        color: Option<Color> = None,
    }
}

record! {
    /// How far a node's shape has turned into another.
    Morph {
        /// The other shape. A `Line`, a `Label` or a `Caption` needs another of its kind.
        to: Arc<Shape> = Arc::new(Shape::Sphere(Default::default())),
        /// 0 is the node's own `shape`, and 1 is `to`.
        amount: Fraction = Fraction(0.0),
    }
}

record! {
    /// A line through a node's recent world positions.
    Trail {
        /// How many seconds it reaches back.
        seconds: Amount = Amount(2.0),
        /// Its width, in pixels of a picture 720 high.
        width: Positive = Positive(3.0),
        /// Its colour.
        color: Color = Color::WHITE,
        /// Whether it fades towards its old end.
        fade: bool = true,
    }
}
