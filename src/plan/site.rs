//! Where nodes are written, stored so that a node costs one link and not a whole path.

use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};

use crate::diagnostic::SourceText;
use crate::format::{Origin, Step};

/// The text that is playing, of those that have a file's nodes in the same places. Revised plans share their sites.
pub(super) type PlayingText = Arc<RwLock<Arc<str>>>;

#[derive(Debug)]
pub(super) enum Site {
    At(Arc<Path>, PlayingText, Vec<Step>),
    /// An item of a list in another site's field.
    Item(Arc<Site>, &'static str, usize),
}

impl Site {
    pub fn origin(&self) -> Origin {
        match self {
            Self::At(path, text, steps) => {
                let text = text.read().unwrap_or_else(PoisonError::into_inner).clone();
                Origin { source: SourceText { path: path.clone(), text }, steps: steps.clone() }
            }
            Self::Item(outer, field, index) => {
                let mut origin = outer.origin();
                origin.steps.extend([(*field).into(), (*index).into()]);
                origin
            }
        }
    }

    pub fn file(&self) -> &Path {
        match self {
            Self::At(path, ..) => path,
            Self::Item(outer, ..) => outer.file(),
        }
    }
}
