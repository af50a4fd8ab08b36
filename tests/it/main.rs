//! The one integration-test binary.

mod assets;
mod audio;
mod authoring;
mod buffers;
mod editing;
mod explaining;
mod exporting;
mod geometry;
mod keys;
mod language;
mod language_server;
mod listening;
mod live;
mod manual;
mod maths;
mod mistakes;
mod physics;
mod playing;
mod rendering;
mod scripting;
mod support;
mod systems;
mod timeline;
mod window;
