//! language_server
