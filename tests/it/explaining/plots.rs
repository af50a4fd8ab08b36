//! The library's plots.
