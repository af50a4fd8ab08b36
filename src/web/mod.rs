//! The front end for web pages. It runs in a worker, where the scripts in `web/src` give it files, events and turns.

mod display;
mod host;
mod language;
mod news;
mod viewer;
