//! What lessons are made of: the overlay, formulas, plots, fades, cut-aways and drawings.

mod booleans;
mod call_outs;
mod formulas;
mod morphs;
mod opacity;
mod overlay;
mod plots;
mod sections;
mod strokes;
mod svg;
