//! Refusing an SVG that is too large, or that would grow too large, before it does.

use foldhash::HashMap;
use svgtypes::{Length, PathParser, PathSegment};
use usvg::roxmltree::{Document, Node, NodeId};

use crate::diagnostic::Diagnostic;

const MAX_MEBIBYTES: usize = 32;
const MAX_BYTES: usize = MAX_MEBIBYTES << 20;
const MAX_ELEMENTS: usize = 100_000;
/// The space between elements counts too.
pub(super) const MAX_XML_NODES: u32 = 4 * MAX_ELEMENTS as u32;
pub(super) const MAX_NESTING: usize = 64;
/// Every rule of a style sheet is tried on every element.
const MAX_RULE_TRIES: usize = 200_000_000;
/// The XML parser lets one reference to an entity lead to this many more.
const INNER_REFERENCES: usize = 256;
/// usvg follows an arc to within a tenth of a unit, so a vast one would become millions of curves.
const MAX_COORDINATE: f64 = 1e9;
/// An arc is enlarged until its shorter radius spans its ends.
const MAX_FLATNESS: f64 = 1e6;

pub(super) fn too_large() -> Diagnostic {
    let limits = format!("{MAX_ELEMENTS} elements and {MAX_MEBIBYTES} MiB");
    Diagnostic::error(format!("this SVG is past the limits of {limits}, with each `use` and marker counted in full"))
        .hint("simplify it, or save it as a PNG and show that with `Picture`")
}

pub(super) fn too_deep() -> Diagnostic {
    Diagnostic::error(format!("this SVG is nested more than the limit of {MAX_NESTING} levels deep"))
        .hint("ungroup some of it, and see that no `use` leads back to itself")
}

pub(super) fn too_many_entities() -> Diagnostic {
    Diagnostic::error(format!("this SVG's entities could grow past the limit of {MAX_MEBIBYTES} MiB"))
        .hint("save it as plain SVG, without a DOCTYPE")
}

pub(super) fn check_file(bytes: &[u8]) -> Result<(), Diagnostic> {
    if bytes.len() > MAX_BYTES { Err(too_large()) } else { Ok(()) }
}

pub(super) fn check_entities(text: &str) -> Result<(), Diagnostic> {
    let values = text.split("<!ENTITY").skip(1).filter_map(|declaration| {
        let quoted = &declaration[declaration.find(['"', '\''])?..];
        quoted[1..].split(&quoted[..1]).next()
    });
    let (longest, is_nested) = values
        .fold((0, false), |(longest, is_nested), value| (value.len().max(longest), is_nested || value.contains('&')));
    let references = if longest == 0 { 0 } else { text.matches('&').count() };
    let growth = longest.saturating_mul(references).saturating_mul(if is_nested { INNER_REFERENCES } else { 1 });
    if growth > MAX_BYTES { Err(too_many_entities()) } else { Ok(()) }
}

/// What an element comes to once all that it refers to is put in its place.
#[derive(Clone, Copy, Default)]
struct Size {
    elements: usize,
    /// The bytes of its paths' data.
    bytes: usize,
    levels: usize,
}

struct Measure<'a, 'text> {
    by_id: HashMap<&'a str, Node<'a, 'text>>,
    /// An element that is being measured has a size of zero here, which ends a circle of references.
    known: HashMap<NodeId, Size>,
}

impl<'a, 'text> Measure<'a, 'text> {
    fn size(&mut self, element: Node<'a, 'text>, depth: usize) -> Result<Size, Diagnostic> {
        if let Some(&known) = self.known.get(&element.id()) {
            return Ok(known);
        }
        if depth > MAX_NESTING {
            return Err(too_deep());
        }
        self.known.insert(element.id(), Size::default());
        let bytes = ["d", "points"].iter().filter_map(|name| element.attribute(*name)).map(str::len).sum();
        let mut size = Size { elements: 1, bytes, levels: 1 };
        for child in element.children().filter(Node::is_element) {
            size.add(self.size(child, depth + 1)?, 1)?;
        }
        // A marker may be put on every corner, and a corner takes at least a few bytes to write.
        let corners = 1 + size.bytes / 8;
        for attribute in element.attributes() {
            let (name, value) = (attribute.name(), attribute.value());
            let used = value.strip_prefix('#').filter(|_| name == "href").map(|id| (id, name));
            let pieces = value.split("url(#");
            let named = pieces.clone().skip(1).zip(pieces).map(|(rest, before)| {
                let property = before.rsplit(';').next().filter(|_| name == "style").unwrap_or(name);
                (rest.split(')').next().unwrap_or(rest), property)
            });
            for (id, property) in used.into_iter().chain(named) {
                let is_everywhere = matches!(property.trim().trim_end_matches(':'), "marker" | "marker-mid");
                // Gradients are shared, not copied.
                if let Some(&target) = self.by_id.get(id).filter(|it| !it.tag_name().name().ends_with("Gradient")) {
                    size.add(self.size(target, depth + 1)?, if is_everywhere { corners } else { 1 })?;
                }
            }
        }
        self.known.insert(element.id(), size);
        Ok(size)
    }
}

impl Size {
    fn add(&mut self, inner: Self, copies: usize) -> Result<(), Diagnostic> {
        self.elements = self.elements.saturating_add(inner.elements.saturating_mul(copies));
        self.bytes = self.bytes.saturating_add(inner.bytes.saturating_mul(copies));
        self.levels = self.levels.max(inner.levels + 1);
        match self {
            Self { levels, .. } if *levels > MAX_NESTING => Err(too_deep()),
            Self { elements, bytes, .. } if *elements > MAX_ELEMENTS || *bytes > MAX_BYTES => Err(too_large()),
            _ => Ok(()),
        }
    }
}

pub(super) fn check_expansion(document: &Document) -> Result<(), Diagnostic> {
    // Of elements with the same id, the first counts.
    let by_id = document.descendants().rev().filter_map(|node| Some((node.attribute("id")?, node))).collect();
    let size = Measure { by_id, known: HashMap::default() }.size(document.root_element(), 0)?;
    let sheets = document.descendants().filter(|node| node.has_tag_name("style")).flat_map(|node| node.children());
    let rules: usize = sheets.filter_map(|node| node.text()).map(|sheet| sheet.matches(['{', ',']).count()).sum();
    if rules.saturating_mul(size.elements) > MAX_RULE_TRIES {
        let problem = Diagnostic::error("this SVG has too many CSS rules for its number of elements");
        return Err(problem.hint("save it with inline styles or presentation attributes"));
    }
    Ok(())
}

/// The first element with a number that is too large, and the error for it.
pub(super) fn vast_element<'a, 'text>(document: &'a Document<'text>) -> Option<(Node<'a, 'text>, Diagnostic)> {
    let is_vast = |numbers: &[f64]| numbers.iter().any(|number| number.abs() > MAX_COORDINATE);
    let is_vast_segment = |segment| match segment {
        PathSegment::EllipticalArc { rx, ry, x, y, .. } => {
            let (shorter, longer) = (rx.abs().min(ry.abs()), rx.abs().max(ry.abs()));
            is_vast(&[longer, x, y]) || (shorter > 0.0 && longer > MAX_FLATNESS * shorter)
        }
        PathSegment::MoveTo { x, y, .. }
        | PathSegment::LineTo { x, y, .. }
        | PathSegment::CurveTo { x, y, .. }
        | PathSegment::SmoothCurveTo { x, y, .. }
        | PathSegment::Quadratic { x, y, .. }
        | PathSegment::SmoothQuadratic { x, y, .. } => is_vast(&[x, y]),
        PathSegment::HorizontalLineTo { x: place, .. } | PathSegment::VerticalLineTo { y: place, .. } => {
            is_vast(&[place])
        }
        PathSegment::ClosePath { .. } => false,
    };
    let element = document.descendants().find(|node| {
        let mut radii = ["r", "rx", "ry"].into_iter().filter_map(|name| node.attribute(name)?.parse::<Length>().ok());
        let path = PathParser::from(node.attribute("d").unwrap_or_default());
        radii.any(|radius| is_vast(&[radius.number])) || path.map_while(Result::ok).any(is_vast_segment)
    })?;
    let problem =
        Diagnostic::error(format!("this SVG has a place or a radius past the limit of {MAX_COORDINATE:e} units"));
    Some((element, problem.hint("delete the stray shape, or scale the drawing down")))
}
