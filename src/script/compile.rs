//! Reads and parses a script and the files that it imports.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;
use rhai::{AST, ASTNode, Engine, Expr, Ident, Position, Stmt};

use super::failure::at;
use super::link::{Names, Program};
use super::lint;
use crate::diagnostic::{Diagnostic, SourceText};
use crate::source::{self, Sources};

/// The most imports inside imports.
const MAX_IMPORT_DEPTH: usize = 64;

pub struct Script {
    pub source: SourceText,
    pub ir: super::ir::Program,
    /// As parsed, with nothing optimised away.
    pub ast: AST,
    /// Each file that it imports, by the path as written.
    pub imports: Vec<(String, Rc<Script>)>,
    pub(super) names: Rc<Names>,
    /// Empty in a script that is only imported.
    pub(super) program: Program,
}

impl Script {
    /// Whether they differ at most in comments and layout, imports included.
    pub fn has_same_code(&self, other: &Self) -> bool {
        fn tokens(text: &str) -> impl Iterator<Item = (bool, &str)> {
            lint::code_characters(text).filter(|(_, first)| !first.is_whitespace()).map(|(at, first)| {
                let goes_on = lint::is_word_character(first) && text[..at].ends_with(lint::is_word_character);
                (goes_on, &text[at..at + lint::string_len(&text[at..]).unwrap_or(first.len_utf8())])
            })
        }
        let [own, theirs] = [self, other].map(|script| &script.program.files);
        own.len() == theirs.len()
            && own.iter().zip(theirs).all(|(own, theirs)| tokens(&own.source.text).eq(tokens(&theirs.source.text)))
    }
}

pub fn compile(engine: &Engine, sources: &mut Sources, path: &Path) -> Result<Rc<Script>, Vec<Diagnostic>> {
    let source = sources.code(path, "rhai")?;
    let (program, imported, importing, problems) = Default::default();
    let mut compiler = Compiler { engine, sources, program, imported, importing, problems };
    let compiled = compiler.file(source, String::new());
    compiler.problems.extend(compiled.as_ref().and_then(|_| compiler.program.check_tick()));
    match compiled {
        Some(script) if compiler.problems.is_empty() => { let ir = super::ir::Parser::default().load(compiler.sources, path)?; Ok(Rc::new(Script { program: compiler.program, ir, ..script })) },
        _ => Err(compiler.problems),
    }
}

struct Compiler<'a> {
    engine: &'a Engine,
    sources: &'a mut Sources,
    program: Program,
    /// `None` for a file that has a problem.
    imported: HashMap<PathBuf, Option<Rc<Script>>>,
    /// The files whose imports are being read, outermost first.
    importing: Vec<PathBuf>,
    problems: Vec<Diagnostic>,
}

impl Compiler<'_> {
    fn file(&mut self, source: SourceText, suffix: String) -> Option<Script> {
        let parsed = self.engine.compile(&source.text);
        let ast = parsed.map_err(|error| self.problems.push(lint::parse_problem(&source, &error))).ok()?;
        let mut names = Names::of(&ast, suffix, &mut self.program.slot_count);
        self.importing.push(source.path.to_path_buf());
        let imports: Vec<_> =
            imports_of(&ast).iter().map(|(path, alias)| self.import(&source, path, alias, &mut names)).collect();
        self.importing.pop();
        let (imports, names) = (imports.into_iter().collect::<Option<_>>()?, Rc::new(names));
        self.problems.extend(self.program.link(&source, &ast, names.clone()));
        Some(Script { source, ir: Default::default(), ast, imports, names, program: Program::default() })
    }

    fn import(
        &mut self,
        from: &SourceText,
        path: &Expr,
        alias: &Ident,
        names: &mut Names,
    ) -> Option<(String, Rc<Script>)> {
        let Expr::StringConstant(written, position) = path else {
            let problem = Diagnostic::error("the file to import must be written out");
            return self.refuse(problem.hint("write `import \"file.rhai\" as name;`"), from, path.start_position());
        };
        let path = import_path(&from.path, written);
        if !self.imported.contains_key(&path) {
            let source = match self.check_nesting(&path).and_then(|()| self.sources.code(&path, "rhai")) {
                Ok(source) => source,
                Err(problem) => return self.refuse(problem, from, *position),
            };
            let compiled = self.file(source, format!("_{:x}", source::hash(&path)));
            self.imported.insert(path.clone(), compiled.map(Rc::new));
        }
        let script = self.imported[&path].clone()?;
        let earlier = names.add_import(alias.name.clone(), script.names.clone());
        if !alias.name.is_empty() && earlier.is_some_and(|earlier| !Rc::ptr_eq(&earlier, &script.names)) {
            let problem = Diagnostic::error(format!("two files are imported as `{}`", alias.name));
            return self.refuse(problem.hint("give each a name of its own"), from, alias.pos);
        }
        Some((written.to_string(), script))
    }

    fn check_nesting(&self, path: &Path) -> Result<(), Diagnostic> {
        if let Some(start) = self.importing.iter().position(|importer| importer == path) {
            let cycle = self.importing[start..].iter().map(PathBuf::as_path).chain([path]);
            let names: Vec<_> = cycle.map(|file| file.file_name().unwrap_or_default().to_string_lossy()).collect();
            let problem = Diagnostic::error(format!("these imports form a cycle: {}", names.join(" -> ")));
            return Err(problem.hint("move what the files share into one that imports neither"));
        }
        if self.importing.len() > MAX_IMPORT_DEPTH {
            let problem = format!("imports are nested more than the limit of {MAX_IMPORT_DEPTH} deep");
            return Err(Diagnostic::error(problem).hint("import the files side by side"));
        }
        Ok(())
    }

    fn refuse<T>(&mut self, problem: Diagnostic, source: &SourceText, position: Position) -> Option<T> {
        self.problems.push(if problem.file().is_some() { problem } else { at(problem, source, position) });
        None
    }
}

/// The file that an `import` in the file `importer` names. Its extension may be left out.
pub fn import_path(importer: &Path, written: &str) -> PathBuf {
    let has_extension = !source::extension(Path::new(written)).is_empty();
    source::resolve(importer, &if has_extension { written.to_owned() } else { format!("{written}.rhai") })
}

/// The path and the name of each `import`, wherever it stands, in the order written.
fn imports_of(ast: &AST) -> Vec<(Expr, Ident)> {
    let mut imports = Vec::new();
    ast.walk(&mut |path| {
        if let Some(ASTNode::Stmt(Stmt::Import(parts, _))) = path.last() {
            imports.push((**parts).clone());
        }
        true
    });
    imports.sort_by_key(|(path, _)| path.position());
    imports
}
