//! The fonts that a text draws on, and parley's shaping, ordering and line breaking with them.
//!
//! The system's fonts are never used, so a scene looks the same everywhere.

use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use parley::{
    FontContext, FontFamilyName, InlineBox, InlineBoxKind, LayoutContext, LineBreakContext, OverflowWrap,
    StyleProperty, VerticalAlign,
};

use super::font::{BUILT_IN, Font, empty_collection, named};
use super::formula::Formulas;
use crate::diagnostic::Diagnostic;

/// The size that parley works at. Its tolerances suit pixels, and a power of two scales back exactly.
pub(super) const EM: f32 = 64.0;
/// The character that stands for a formula among words.
pub(super) const INLINE_BOX: char = '\u{fffc}';

/// A list of fonts. Each character is drawn from the first font that has it.
pub struct Fonts {
    faces: Vec<Arc<Font>>,
    /// Made when the first text is laid out.
    shaper: Mutex<Option<Box<Shaper>>>,
    /// For each character that has been asked about, whether it is a box when it stands alone.
    pub(super) lacking: Mutex<HashMap<char, bool>>,
    /// They are kept here because they take any unusual character from these fonts.
    pub(super) formulas: Mutex<Formulas>,
}

struct Shaper {
    fonts: FontContext,
    /// One for each face.
    families: Vec<FontFamilyName<'static>>,
    context: LayoutContext<()>,
}

impl fmt::Debug for Fonts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.faces.fmt(formatter)
    }
}

impl PartialEq for Fonts {
    fn eq(&self, other: &Self) -> bool {
        self.faces.iter().map(Arc::as_ptr).eq(other.faces.iter().map(Arc::as_ptr))
    }
}

impl Fonts {
    /// The built-in fonts come first if the text has no font of its own, and otherwise last.
    pub fn new(own: Option<&Arc<Font>>, fallbacks: &[Arc<Font>]) -> Self {
        let faces = match own {
            Some(own) => [std::slice::from_ref(own), fallbacks, &*BUILT_IN].concat(),
            None => [&*BUILT_IN, fallbacks].concat(),
        };
        Self { faces, shaper: Mutex::default(), lacking: Mutex::default(), formulas: Mutex::default() }
    }

    pub fn built_in() -> Arc<Self> {
        static ALONE: LazyLock<Arc<Fonts>> = LazyLock::new(|| Arc::new(Fonts::new(None, &[])));
        ALONE.clone()
    }

    pub(super) fn face_of(&self, run: &parley::Run<()>) -> &Font {
        self.faces.iter().find(|face| face.bytes == run.font().data).expect("parley has been given no other")
    }

    /// One paragraph in lines of at most `width` ems. Its first letter gives its direction. `boxes` has the
    /// offset and the width of each `INLINE_BOX`.
    pub(super) fn paragraph(
        &self,
        text: &str,
        boxes: impl Iterator<Item = (usize, f32)>,
        width: Option<f32>,
    ) -> parley::Layout<()> {
        let mut shaper = self.shaper.lock().unwrap_or_else(PoisonError::into_inner);
        let Shaper { fonts, families, context } = &mut **shaper.get_or_insert_with(|| Shaper::new(&self.faces));
        let mut builder = context.ranged_builder(fonts, text, 1.0, false);
        builder.push_default(families.as_slice());
        builder.push_default(StyleProperty::FontSize(EM));
        builder.push_default(OverflowWrap::BreakWord);
        for (index, width) in boxes {
            let (kind, vertical_align) = (InlineBoxKind::InFlow, VerticalAlign::BASELINE);
            let width = width.max(0.0) * EM;
            builder.push_inline_box(InlineBox {
                id: 0,
                kind,
                index,
                width,
                height: 0.0,
                baseline: None,
                vertical_align,
            });
            builder.set_line_break_override(Some(&may_break_beside_box));
        }
        let mut paragraph = builder.build(text);
        paragraph.break_all_lines(width.map(|width| width * EM).filter(|width| width.is_finite()));
        paragraph
    }
}

/// Parley would break on either side of any box, but a formula is a word: it keeps its comma and its brackets.
fn may_break_beside_box(LineBreakContext { before, after, .. }: LineBreakContext) -> Option<bool> {
    const FIRST_IDEOGRAPH: char = '\u{2e80}';
    let stands_alone = |it: char| it == INLINE_BOX || (it >= FIRST_IDEOGRAPH && it.is_alphabetic());
    let ends_phrase = matches!(before, ' ' | '、' | '。' | '，');
    [before, after].contains(&INLINE_BOX).then(|| stands_alone(after) && (stands_alone(before) || ends_phrase))
}

impl Shaper {
    fn new(faces: &[Arc<Font>]) -> Box<Self> {
        let mut collection = empty_collection();
        // Two files may be styles of one family, so each gets a name of its own.
        let register = |(index, face): (usize, &Arc<Font>)| {
            let name = index.to_string();
            collection.register_fonts(face.bytes.clone(), named(&name));
            FontFamilyName::Named(name.into())
        };
        let families = faces.iter().enumerate().map(register).collect();
        let fonts = FontContext { collection, source_cache: Default::default() };
        Box::new(Self { fonts, families, context: LayoutContext::new() })
    }
}

/// The warning for characters that are drawn as boxes. The caller adds its location.
pub fn missing_characters(characters: &[char]) -> Diagnostic {
    let named = characters.iter().map(|&character| format!("{character:?} (U+{:04X})", u32::from(character)));
    let (boxes, them) = if characters.len() == 1 { ("a box is", "it") } else { ("boxes are", "them") };
    let hint = if characters.iter().all(|character| character.is_control()) {
        format!("a control character has no picture: take {them} out of the text")
    } else {
        format!("add a font that has {them} to the scene: `fonts: {{\"name\": \"file.ttf\"}}`")
    };
    Diagnostic::warning(format!("no font has {}, so {boxes} drawn", Vec::from_iter(named).join(", "))).hint(hint)
}
