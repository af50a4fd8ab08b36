//! Pictures free of fringes, blotches, cracks and steps, and the shapes and skies that are there to look good.

mod edges;
mod points;
mod skies;
