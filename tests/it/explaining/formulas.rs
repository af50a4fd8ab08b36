//! LaTeX in text.
