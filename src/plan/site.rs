//! Where nodes are written, stored so that a node costs one link and not a whole path.

use std::path::Path;
use std::sync::Arc;

use crate::format::Origin;

#[derive(Debug)]
pub(super) enum Site {
    At(Origin),
    /// An item of a list in another site's field.
    Item(Arc<Site>, &'static str, usize),
}

impl Site {
    pub fn at(origin: Origin) -> Arc<Self> {
        Arc::new(Self::At(origin))
    }

    pub fn origin(&self) -> Origin {
        match self {
            Self::At(origin) => origin.clone(),
            Self::Item(outer, field, index) => {
                let mut origin = outer.origin();
                origin.steps.extend([(*field).into(), (*index).into()]);
                origin
            }
        }
    }

    pub fn file(&self) -> &Path {
        match self {
            Self::At(origin) => &origin.source.path,
            Self::Item(outer, ..) => outer.file(),
        }
    }
}
