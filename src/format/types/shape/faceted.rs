//! Shapes made of flat faces.

use std::sync::Arc;

use super::List;
use crate::format::{Amount, Color, Count, Fraction, Pair, Positive, Real, Triple, choice, record};

pub type Subdivisions = Count<1, 2048>;

record! {
    /// A box. A texture covers each face once.
    Cuboid {
        /// Its lengths along X, Y and Z.
        size: [Positive; 3] = [Positive(1.0); 3],
        /// The radius that its edges are rounded to, inside its size.
        bevel: Amount = Amount(0.0),
        /// A colour for each face, which the material's colour multiplies.
        colors: Option<Arc<FaceColors>> = None,
    }
}

record! {
    /// The colours of a box's faces.
    FaceColors {
        /// The face towards +X.
        right: Color = Color::WHITE,
        /// The face towards -X.
        left: Color = Color::WHITE,
        /// The face towards +Y.
        top: Color = Color::WHITE,
        /// The face towards -Y.
        bottom: Color = Color::WHITE,
        /// The face towards +Z.
        front: Color = Color::WHITE,
        /// The face towards -Z.
        back: Color = Color::WHITE,
    }
}

record! {
    /// A flat rectangle that faces +Y. A texture's top lies towards -Z.
    Plane {
        /// Its lengths along X and Z.
        size: [Positive; 2] = [Positive(1.0); 2],
        /// How many cells lie along each side, for a shader's `displace` to move.
        subdivisions: Subdivisions = Count(1),
    }
}

record! {
    /// A regular solid: a die, a gem, a low-poly ball. Each face shows the middle of a texture, upright.
    Polyhedron {
        /// Which solid it is.
        kind: PolyhedronKind = PolyhedronKind::Icosahedron,
        /// The distance from its centre to each corner.
        radius: Positive = Positive(0.5),
    }
}

choice! {
    /// The regular solids other than the cube, which is a `Box`.
    #[derive(Copy)]
    PolyhedronKind {
        /// 4 triangles, with a corner up and a face down.
        Tetrahedron,
        /// 8 triangles, with a corner each way along each axis.
        Octahedron,
        /// 12 pentagons, with a face up and a face down.
        Dodecahedron,
        /// 20 triangles, with a corner up and a corner down.
        Icosahedron,
    }
}

record! {
    /// A flat outline or an SVG drawing, given a thickness along Y: a gear, a bracket, a logo.
    Extrusion {
        /// The outline, as `(x, z)` points in either order. The last joins the first.
        points: List<Pair> = [Pair::new(-0.5, 0.5), Pair::new(0.5, 0.5), Pair::new(0.0, -0.5)].into(),
        /// Outlines inside it to cut out.
        holes: List<List<Pair>> = List::default(),
        /// Its thickness along Y.
        height: Positive = Positive(1.0),
        /// Whether smooth curves join the points. A point written twice stays a corner.
        curved: bool = false,
        /// The radius that its top and bottom edges are rounded to, inside its outline. A thin outline gets less.
        bevel: Amount = Amount(0.0),
        /// An SVG file, in place of `points` and `holes`. It is centred and 1 along its longer side, with its top towards -Z.
        file: Option<String> = None,
        /// Whether the `file` keeps its colours, which the material's multiplies. If not, it is one white solid.
        colored: bool = true,
    }
}

record! {
    /// A flat, unlit drawing from an SVG file. It faces +Z, and is centred and 1 along its longer side.
    Svg {
        /// The SVG file.
        file: String = String::new(),
        /// Whether it keeps its colours, which its material's multiplies. If not, it is white.
        colored: bool = true,
        /// The share of its strokes that is drawn, one after another.
        drawn: Fraction = Fraction(1.0),
    }
}

record! {
    /// Land, from a table of heights or from noise.
    HeightField {
        /// Its lengths along X and Z.
        size: [Positive; 2] = [Positive(10.0); 2],
        /// Rows of heights. Rows run from -Z to +Z, and each row from -X to +X. Left out, noise from -1 to 1.
        heights: List<List<Real>> = List::default(),
        /// Multiplies the heights.
        height: Real = Real(1.0),
        /// Another seed gives other noise.
        seed: u32 = 0,
        /// About how far apart the noise's hills are. Left out, half the longer side.
        hill_size: Option<Positive> = None,
        /// How many layers of ever finer noise are added up.
        octaves: Count<1, 12> = Count(4),
        /// How many cells of noise lie along each side.
        subdivisions: Subdivisions = Count(96),
        /// Colours from its lowest point to its highest, which the material's colour multiplies.
        colors: List<Color> = List::default(),
        /// Whether each face is shaded flat.
        faceted: bool = false,
        /// Whether its children stand on it: the height of the land under each copy is added to its `position`.
        lifts_children: bool = false,
    }
}

record! {
    /// Triangles written in place.
    WrittenMesh {
        /// The vertices.
        positions: List<Triple> = List::default(),
        /// Three for each triangle, from 0, anticlockwise seen from the front. Left out, the positions in order.
        indices: List<u32> = List::default(),
        /// One for each position. Left out, bends of under 35 degrees are smooth and the rest are sharp.
        normals: List<Triple> = List::default(),
        /// One for each position. `(0, 0)` is a texture's top left corner.
        uvs: List<Pair> = List::default(),
        /// One for each position, which the material's colour multiplies.
        colors: List<Color> = List::default(),
    }
}
