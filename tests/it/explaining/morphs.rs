//! One shape turning into another.
