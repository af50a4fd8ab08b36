//! Labels that point at nodes.
