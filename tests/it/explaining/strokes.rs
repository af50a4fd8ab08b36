//! Drawing on, dashes and arrowheads.
