//! SVG files, flat and extruded.
