//! A user's shader: its files, the functions that it defines, and what it reads.

use std::ops::Range;

use foldhash::HashSet;

use super::assemble::Edit;
use super::builtins::{ENTRIES, Entry, LIBRARY};
use super::tokens::{LOOP_WORDS, Token, declared_names, included_file, reads_time, tokenize};
use super::{Assembly, Builtins, Features, ProgramKey, Role, Root, buffer, declarations, syntax};
use crate::diagnostic::{Diagnostic, Place, SourceText, closest};
use crate::source::{Sources, hash, resolve};

/// The most text in a shader and its includes.
pub const MAX_SOURCE_BYTES: usize = 1 << 20;
const MAX_FILES: usize = 256;

/// Where the user defines an entry function.
#[derive(Debug)]
pub(super) struct Definition {
    pub entry: &'static Entry,
    file: SourceText,
    name: Range<usize>,
    /// Whether its types are spelt as in the entry's signature.
    pub is_spelt_right: bool,
}

impl Definition {
    pub fn point(&self, problem: Diagnostic) -> Diagnostic {
        problem.at(&self.file, self.name.clone())
    }
}

/// A user's shader that naga has accepted.
#[derive(Debug)]
pub struct Program {
    /// What it was built for. After a bad save, this can differ from what the scene now declares.
    pub key: ProgramKey,
    /// A hash of its key and text.
    pub id: u64,
    /// What its text turns on in the built-in shaders.
    pub features: Features,
    pub warnings: Vec<Diagnostic>,
    /// The edits to its text that watch its loops as they run.
    pub(super) loop_edits: Vec<Edit>,
    pub(super) loop_declarations: String,
    /// The named file, then its includes.
    pub(super) files: Vec<SourceText>,
    pub(super) libraries: Vec<&'static str>,
    pub(super) declarations: SourceText,
    pub(super) definitions: Vec<Definition>,
    /// Every word outside comments.
    words: HashSet<String>,
    reads_time: bool,
}

impl Program {
    /// Loads and validates a shader. If a problem has no location, the caller points it at the text naming the file.
    pub fn load(sources: &mut Sources, builtins: &Builtins, key: &ProgramKey) -> Result<Self, Vec<Diagnostic>> {
        let mut program = Self {
            key: key.clone(),
            id: 0,
            features: Features::CUSTOM,
            warnings: Vec::new(),
            loop_edits: Vec::new(),
            loop_declarations: String::new(),
            files: vec![sources.code(&key.path, "wgsl")?],
            libraries: Vec::new(),
            declarations: declarations::declare(key)?,
            definitions: Vec::new(),
            words: HashSet::default(),
            reads_time: false,
        };
        program.read_files(sources)?;
        program.id = hash((key, &program.libraries, program.files.iter().map(|file| &file.text).collect::<Vec<_>>()));
        let reads_local = program.mentions("local_position") || program.mentions("node_position");
        program.features |= Features::LOCAL_POSITION.when(reads_local);
        program.features |= Features::AUDIO_BANDS.when(program.mentions("audio_band"));

        program.reads_time |= program.features.intersects(Features::ADVANCE);

        program.supply_missing_entry()?;
        program.supply_cell_readers();
        program.check_entries_do_not_clash()?;
        let features = Features::NORMALS | Features::UVS;
        let assembly = program.assemble_with_its_fields(builtins, features)?;
        let (warnings, additions) = assembly.examine(Some(&program))?;
        let edits = additions.edits.into_iter().filter_map(|(range, text)| {
            let (file, Range { start, .. }) = assembly.origin(&range)?;
            Some(Edit { path: file.path.clone(), range: start..start + range.len(), text })
        });
        (program.loop_edits, program.loop_declarations) = (edits.collect(), additions.declarations);
        program.warnings = warnings;
        if key.role == Role::Buffer {
            program.files.iter().try_for_each(buffer::check)?;
            let left_out = program.entries().find(|entry| !program.features.intersects(entry.feature));
            program.warnings.extend(left_out.and_then(|entry| buffer::misspelt_entry(&program.files[0], entry.name)));
        }
        Ok(program)
    }

    /// A pipeline's switches with its own. Points that are not `lit` stay unlit under a shader that only moves them.
    pub(super) fn joined_with(&self, features: Features) -> Features {
        let all = features | self.features;
        let is_unlit =
            all.contains(Features::POINTS | Features::PLAIN_SURFACE) && !all.intersects(Features::LIT_POINTS);
        all - Features::SURFACE.when(is_unlit)
    }

    /// Only those that it calls and does not define, so that their names are free for other uses.
    fn supply_cell_readers(&mut self) {
        let defines = |name: &str| {
            self.files.iter().any(|file| declared_names(&tokenize(&file.text)).iter().any(|own| own.text == name))
        };
        let wanted = declarations::cell_readers(&self.key).filter(|(name, _)| self.mentions(name) && !defines(name));
        let readers = String::from_iter(wanted.map(|(_, text)| text));
        self.features |= Features::CELLS.when(!readers.is_empty() || self.key.role == Role::Buffer);
        self.declarations.text = format!("{}{readers}", self.declarations.text).into();
    }

    /// `Surface` and `Vertex` get their optional fields only if the shader cannot do without them. So one that has no use
    /// for them pays nothing, and can build those structs itself or use the names for other things.
    fn assemble_with_its_fields(&mut self, builtins: &Builtins, features: Features) -> Result<Assembly, Diagnostic> {
        let mut named = Features::empty();
        let has_surface =
            self.features.intersects(Features::SURFACE) && !self.features.intersects(Features::PLAIN_SURFACE);
        for file in self.files.iter().filter(|_| self.key.role == Role::Material) {
            for [owner, dot, field] in tokenize(&file.text).array_windows() {
                let needed = Features::of_field(field.text).when(has_surface) | Features::of_vertex_field(field.text);
                named |= needed.when(dot.text == "." && owner.text != "material");
            }
        }
        let plain = Assembly::new(builtins, self.root(), features, Some(self))?;
        if named.is_empty() || naga::front::wgsl::parse_str(&plain.text).is_ok() {
            return Ok(plain);
        }
        self.features |= named;
        Assembly::new(builtins, self.root(), features, Some(self))
    }

    pub fn root(&self) -> Root {
        match self.key.role {
            Role::Material => Root::Mesh,
            Role::Sky => Root::Sky,
            Role::Pass => Root::Pass,
            Role::Buffer => Root::Buffer,
        }
    }

    /// Whether its picture can change while nothing else does.
    pub fn reads_time(&self) -> bool {
        self.reads_time
    }

    pub fn reads_audio(&self) -> bool {
        self.mentions("audio_level") || self.mentions("audio_band")
    }

    pub fn reads_depth(&self) -> bool {
        self.mentions("depth") || self.mentions("picture_depth")
    }

    /// Whether a pass's colour at one pixel can depend on others.
    pub fn reads_other_pixels(&self) -> bool {
        self.mentions("picture_color") || self.mentions("picture_depth")
    }

    /// Whether it can leave holes in a surface, which its shadow must then have too.
    pub fn discards(&self) -> bool {
        self.mentions("discard")
    }

    pub fn has_loops(&self) -> bool {
        LOOP_WORDS.iter().any(|word| self.mentions(word))
    }

    pub(super) fn mentions(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// Points a problem with the whole shader at its first entry function.
    pub fn point(&self, problem: Diagnostic) -> Diagnostic {
        match self.definitions.first() {
            Some(definition) => definition.point(problem),
            None => problem.at(&self.files[0], 0..0),
        }
    }

    fn read_files(&mut self, sources: &mut Sources) -> Result<(), Diagnostic> {
        let (mut next, mut bytes) = (0, 0);
        while let Some(file) = self.files.get(next).cloned() {
            syntax::check_size(&file, bytes)?;
            let tokens = tokenize(&file.text);
            for directive in tokens.iter().filter(|token| token.text.starts_with('#')) {
                self.include(sources, &file, directive.text).map_err(|problem| match *problem.place {
                    Place::Nowhere => problem.at(&file, directive.range()),
                    _ => problem,
                })?;
            }
            syntax::check(&file, &tokens)?;
            self.find_definitions(&file, &tokens);
            self.reads_time |= reads_time(&tokens);
            self.words.extend(tokens.iter().map(|token| token.text.to_owned()));
            (next, bytes) = (next + 1, bytes + file.text.len());
        }
        Ok(())
    }

    /// A file beside the includer wins over the library's of the same name.
    fn include(&mut self, sources: &mut Sources, includer: &SourceText, directive: &str) -> Result<(), Diagnostic> {
        let written = included_file(directive).ok_or_else(|| {
            let hint = "write `#include \"file.wgsl\"`; for a named value, `const NAME = 1.0;`";
            Diagnostic::error("the only directive is `#include`, with a file name in quotes").hint(hint)
        })?;
        let path = resolve(&*sources.system, &includer.path, written);
        if self.files.iter().any(|file| *file.path == path) {
            return Ok(());
        }
        if let Some(library) = LIBRARY.iter().find(|name| **name == written && !sources.exists(&path)) {
            self.libraries.extend((!self.libraries.contains(library)).then_some(library));
            return Ok(());
        }
        if self.files.len() == MAX_FILES {
            return Err(Diagnostic::error(format!("a shader can include at most {MAX_FILES} files")));
        }
        let file = sources.code(&path, "wgsl").map_err(|problem| match closest(written, LIBRARY) {
            Some(library) if !sources.exists(&path) => problem.hint(format!("did you mean the built-in `{library}`?")),
            _ => problem,
        })?;
        // The same text under another name is the same file, through a link or in other letter case.
        if self.files.iter().all(|known| known.text != file.text) {
            self.files.push(file);
        }
        Ok(())
    }

    fn entries(&self) -> impl Iterator<Item = &'static Entry> + use<> {
        let root = self.root();
        ENTRIES.iter().filter(move |entry| entry.roots.contains(&root))
    }

    fn find_definitions(&mut self, file: &SourceText, tokens: &[Token]) {
        for entry in self.entries() {
            let Some(at) = tokens.windows(2).position(|pair| pair[0].text == "fn" && pair[1].text == entry.name) else {
                continue;
            };
            let is_spelt_right = types_of(&tokens[at + 2..]) == types_of(&tokenize(entry.signature));
            self.definitions.push(Definition {
                entry,
                file: file.clone(),
                name: tokens[at + 1].range(),
                is_spelt_right,
            });
            self.features |= entry.feature;
        }
    }

    fn check_entries_do_not_clash(&self) -> Result<(), Diagnostic> {
        match self.definitions.iter().find(|definition| definition.entry.feature == Features::SURFACE) {
            Some(surface) if self.features.intersects(Features::SHADE) => {
                let problem = Diagnostic::error("this shader defines both `shade` and `surface`");
                Err(surface.point(problem.hint("keep `shade` for a final colour, or `surface` to be lit")))
            }
            _ => Ok(()),
        }
    }

    /// A shader that only moves vertices gets a plain surface.
    fn supply_missing_entry(&mut self) -> Result<(), Diagnostic> {
        if self.features.intersects(Features::SHADE | Features::SURFACE | Features::START | Features::ADVANCE) {
            return Ok(());
        }
        let wanted = || self.entries().filter(|entry| entry.feature != Features::DISPLACE);
        let names: Vec<_> = wanted().map(|entry| format!("`{}`", entry.name)).collect();
        let examples: Vec<_> = wanted().map(|entry| format!("`{}`", entry.example())).collect();
        let problem = Diagnostic::error(format!("this shader defines no function named {}", names.join(" or ")));
        let tokens = tokenize(&self.files[0].text);
        let mut functions = tokens.windows(2).filter(|pair| pair[0].text == "fn").map(|pair| pair[1]);
        let misspelt = functions.find_map(|name| Some((name, closest(name.text, wanted().map(|entry| entry.name))?)));
        if let Some((name, meant)) = misspelt {
            return Err(problem.hint(format!("did you mean `{meant}`?")).at(&self.files[0], name.range()));
        }
        let surface =
            wanted().find(|entry| entry.feature == Features::SURFACE && self.features.intersects(Features::DISPLACE));
        let surface = surface.ok_or_else(|| self.point(problem.hint(format!("add {}", examples.join(" or ")))))?;
        self.declarations.text = format!("{}{}\n", self.declarations.text, surface.example()).into();
        self.features |= surface.feature | Features::PLAIN_SURFACE;
        Ok(())
    }
}

/// A function's head, from its opening bracket, without the names of its parameters.
fn types_of(head: &[Token]) -> String {
    let head: Vec<&str> = head.iter().map(|token| token.text).take_while(|text| *text != "{").collect();
    let unnamed = head.iter().enumerate().filter(|(index, _)| head.get(index + 1) != Some(&":"));
    unnamed.map(|(_, text)| *text).collect::<String>().replace("vec4<f32>", "vec4f").replace(",)", ")")
}
