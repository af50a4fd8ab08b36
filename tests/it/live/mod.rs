//! Following saves: the watcher alone, and then the running binary.

mod command_line;
mod watcher;
