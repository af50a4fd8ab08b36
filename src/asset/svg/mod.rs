//! SVG files, through usvg. An SVG reads no other file.

mod limits;
mod losses;

use std::path::Path;

use usvg::roxmltree::{self, Document, ParsingOptions};
use usvg::{ImageHrefResolver, Options, Resolvers, Tree};

use super::text::{LineError, decode};
use crate::diagnostic::Diagnostic;
use crate::geometry::Artwork;
use crate::source::Sources;

pub fn load_svg(sources: &mut Sources, path: &Path) -> Result<Artwork, Diagnostic> {
    let bytes = super::read_file(sources, path)?;
    let (mut artwork, losses) = read(&bytes).map_err(|error| error.in_file(path))?;
    artwork.warnings = losses.into_iter().map(|loss| loss.in_file(path)).collect();
    Ok(artwork)
}

fn read(bytes: &[u8]) -> Result<(Artwork, Vec<LineError>), LineError> {
    if bytes.starts_with(&[0x1f, 0x8b]) {
        return Err(Diagnostic::error("this SVG is compressed").hint("save it as plain SVG, not SVGZ").into());
    }
    limits::check_file(bytes)?;
    let text = decode(bytes);
    limits::check_entities(&text)?;
    let options = ParsingOptions { allow_dtd: true, nodes_limit: limits::MAX_XML_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&text, options).map_err(|error| malformed(&error, &text))?;
    let root = document.root_element();
    if !root.has_tag_name("svg") {
        return Err(Diagnostic::error("this is not an SVG").hint("its outermost element must be `<svg>`").into());
    }
    limits::check_expansion(&document)?;
    if let Some((element, problem)) = limits::vast_element(&document) {
        return Err(LineError::new(problem, losses::line_of(element)));
    }

    let image_href =
        ImageHrefResolver { resolve_data: Box::new(|_, _, _, _| None), resolve_string: Box::new(|_, _, _| None) };
    let options = Options { max_depth: 2 * limits::MAX_NESTING as u32, ..Options::default() };
    let tree = Tree::from_xmltree(&document, &options, &Resolvers { image_href }).map_err(|error| match error {
        usvg::Error::InvalidSize => LineError::new(
            Diagnostic::error("this SVG's page has no size").hint("give it a `viewBox`, or a `width` and a `height`"),
            losses::line_of(root),
        ),
        usvg::Error::ParsingFailed(roxmltree::Error::NoRootNode) => {
            Diagnostic::error("this is not an SVG").hint("its `xmlns` must be \"http://www.w3.org/2000/svg\"").into()
        }
        _ => limits::too_deep().into(),
    })?;
    let is_sized = |side: &str| root.attribute(side).is_some_and(|length| !length.contains('%'));
    let has_page = root.has_attribute("viewBox") || (is_sized("width") && is_sized("height"));
    let artwork = Artwork::new(&tree, has_page).ok_or_else(|| {
        Diagnostic::error("this SVG has too many corners or overlaps to become triangles")
            .hint("simplify it, or save it as a PNG and show that with `Picture`")
    })?;
    let mut losses = losses::find(&document, &tree);
    if artwork.is_empty() {
        let problem = Diagnostic::warning("this SVG draws nothing");
        losses.push(problem.hint("it needs a shape with a fill or a stroke, on its page").into());
    }
    Ok((artwork, losses))
}

fn malformed(error: &roxmltree::Error, text: &str) -> LineError {
    use roxmltree::Error;
    let (message, line) = match error {
        Error::NodesLimitReached => return limits::too_large().into(),
        Error::EntityReferenceLoop(_) => return limits::too_many_entities().into(),
        Error::NoRootNode => ("it has no elements", 1),
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => ("it ends too soon", text.lines().count()),
        Error::UnexpectedCloseTag(..) => ("a closing tag does not match", error.pos().row as usize),
        Error::UnknownEntityReference(..) => ("an entity is not defined in this file", error.pos().row as usize),
        Error::UnknownNamespace(..) => ("a prefix has no `xmlns`", error.pos().row as usize),
        _ => ("this is not well-formed XML", error.pos().row as usize),
    };
    LineError::new(Diagnostic::error(format!("the SVG cannot be read: {message}")), line.max(1))
}
