//! From written nodes to blueprints.

use std::sync::Arc;

use foldhash::HashSet;

use super::blueprint::Layer;
use super::build_cache::BuildCache;
use super::definitions::{Definitions, no_material, not_loaded};
use super::parts::morph::Morphing;
use super::site::Site;
use super::{Arguments, Blueprint, Content, Files, Needs, Paint};
use crate::diagnostic::{Diagnostic, Place};
use crate::format::{Lens, Light, MAX_DEPTH, MAX_NODES, Material, Named, Node, Origin, Raw, Shape, Table};
use crate::geometry::ShapeError;

/// More problems than this help nobody, and each costs a search of the text.
const MAX_PROBLEMS: usize = 50;

/// Gives the place of the value at hand. It is only called for a problem or a file name.
pub(super) type Locate<'a> = &'a dyn Fn() -> Origin;

pub(super) struct Planner<'a> {
    pub definitions: &'a Definitions,
    pub cache: &'a mut BuildCache,
    /// `None` while scripts run, when nothing more can be read.
    pub files: Option<&'a mut dyn Files>,
    pub needs: Needs,
    problems: Vec<Diagnostic>,
    /// The prefabs that are being planned, outermost first.
    open_prefabs: Vec<String>,
    /// The levels of nodes and prefabs around the node at hand.
    depth: usize,
}

pub(super) fn too_many_nodes() -> Diagnostic {
    Diagnostic::error(format!("this makes more than the limit of {MAX_NODES} nodes"))
        .hint("counts multiply where repeats and prefabs nest: lower one of them")
}

fn too_deep() -> Diagnostic {
    Diagnostic::error(format!("nodes are nested more than the limit of {MAX_DEPTH} levels deep"))
        .hint("put some of them side by side")
}

impl<'a> Planner<'a> {
    pub fn new(definitions: &'a Definitions, cache: &'a mut BuildCache, files: Option<&'a mut dyn Files>) -> Self {
        let needs = Needs::default();
        Self { definitions, cache, files, needs, problems: Vec::new(), open_prefabs: Vec::new(), depth: 0 }
    }

    pub fn finish(self) -> (Needs, Vec<Diagnostic>) {
        (self.needs, self.problems)
    }

    /// Reports a problem at the location that `at` gives, unless it already has one.
    pub fn report(&mut self, problem: Diagnostic, at: impl FnOnce() -> Origin) {
        self.report_with_hint(problem, at, |problem| problem);
    }

    /// As `report`, for a hint that is slow to find. `add_hint` is called only for a problem that will be shown.
    pub fn report_with_hint(
        &mut self,
        problem: Diagnostic,
        at: impl FnOnce() -> Origin,
        add_hint: impl FnOnce(Diagnostic) -> Diagnostic,
    ) {
        if self.problems.iter().filter(|known| known.severity == problem.severity).count() < MAX_PROBLEMS {
            let needs_place = *problem.place == Place::Nowhere || problem.part_of_string().is_some();
            let problem = if needs_place { at().point(problem) } else { problem };
            if !self.problems.iter().any(|known| known.message == problem.message && known.place == problem.place) {
                self.problems.push(add_hint(problem));
            }
        }
    }

    /// Plans the nodes of a list, which come after `earlier` under one parent.
    pub fn siblings(
        &mut self,
        earlier: &[Arc<Blueprint>],
        nodes: &[Arc<Node>],
        outer: &Arc<Site>,
        field: &'static str,
    ) -> Vec<Arc<Blueprint>> {
        let mut names: HashSet<Arc<str>> = earlier.iter().filter_map(|sibling| sibling.name.clone()).collect();
        let mut siblings = earlier.to_vec();
        for (index, node) in nodes.iter().enumerate() {
            let site = Arc::new(Site::Item(outer.clone(), field, index));
            let Some(blueprint) = self.node(node, &site) else { continue };
            match &blueprint.name {
                Some(name) if !names.insert(name.clone()) => {
                    let problem = Diagnostic::error(format!("two siblings are named `{name}`"));
                    let hint = "give each a name of its own, or use `repeat` to make numbered copies";
                    self.report(problem.hint(hint), || site.origin().join("name"));
                }
                _ => siblings.push(Arc::new(blueprint)),
            }
        }
        siblings
    }

    pub fn node(&mut self, node: &Node, site: &Arc<Site>) -> Option<Blueprint> {
        if self.depth > 2 * MAX_DEPTH {
            self.report(too_deep(), || site.origin());
            return None;
        }
        self.depth += 1;
        let base = match &node.prefab {
            Some(name) => self.prefab(name, node.args.as_deref(), &|| site.origin()).map(Arc::unwrap_or_clone),
            None => Some(Blueprint::default()),
        };
        let blueprint = base.and_then(|base| self.apply(base, node, site));
        self.depth -= 1;
        blueprint
    }

    /// `at` gives the node that uses the prefab.
    pub fn prefab(&mut self, name: &str, args: Option<&Table<Raw>>, at: Locate) -> Option<Arc<Blueprint>> {
        let Some((prefab, origin)) = self.definitions.prefabs.get(name) else {
            let problem =
                Diagnostic::error(format!("there is no prefab named `{name}`")).hint("define it in `prefabs`");
            let names = self.definitions.prefabs.keys();
            self.report_with_hint(problem, || at().join("prefab"), |problem| problem.suggest(name, names));
            return None;
        };
        if let Some(start) = self.open_prefabs.iter().position(|open| open == name) {
            let chain = self.open_prefabs[start..].join("` uses `");
            let problem = Diagnostic::error(format!("the prefab `{name}` contains itself"));
            self.report(problem.hint(format!("`{chain}` uses `{name}`: break this cycle")), || at().join("prefab"));
            return None;
        }
        let key = (name.to_owned(), args.cloned());
        if let Some(planned) = self.cache.prefabs.get(&key) {
            return planned.clone();
        }
        if self.cache.prefabs.len() > MAX_NODES as usize / 16 {
            self.report(
                Diagnostic::error("prefabs are used with too many different arguments")
                    .hint("use `repeat` and a script"),
                at,
            );
            return None;
        }
        let node = match args {
            Some(args) => prefab.with_args(args, self.files.is_some().then(|| at().join("args")).as_ref()),
            None => Ok(prefab.node.clone()),
        };
        self.open_prefabs.push(name.to_owned());
        let planned = match node {
            Ok(node) => self.node(&node, &self.definitions.site(origin.clone())).map(|mut blueprint| {
                blueprint.args = Arguments::over(blueprint.args.take(), [prefab.node.args.as_deref(), args]);
                Arc::new(blueprint)
            }),
            Err(problem) => {
                self.report(problem, || at().join("args"));
                None
            }
        };
        self.open_prefabs.pop();
        self.cache.prefabs.insert(key, planned.clone());
        planned
    }

    /// Lays a written node's fields over a blueprint. `None` if the result is past a limit.
    pub fn apply(&mut self, mut blueprint: Blueprint, node: &Node, site: &Arc<Site>) -> Option<Blueprint> {
        let at = |field: &str| site.origin().join(field);
        blueprint.layers.push(Layer::new(node, site.clone()));
        if let Some(name) = &node.name {
            match check_name(name) {
                Ok(()) => blueprint.name = Some(name.as_str().into()),
                Err(problem) => self.report(problem, || at("name")),
            }
        }
        if node.args.is_some() && node.prefab.is_none() && matches!(**site, Site::Item(..)) {
            self.report(Diagnostic::error("`args` needs a `prefab` beside it").hint("add `prefab: \"name\"`"), || {
                at("args")
            });
        }
        place(&mut blueprint, node);
        blueprint.in_overlay |= matches!(**site, Site::Item(_, "overlay", _));
        self.needs.has_keys |= node.keys.is_some();
        if let Some(script) = &node.script {
            blueprint.script = Some(self.script(script, site.file(), &|| at("script")).into());
        }
        self.fill(Arc::make_mut(&mut blueprint.content), node, site);
        if let Some(shape) = &node.shape {
            blueprint.subtitles = self.subtitles(shape, site);
        }
        if is_unaimed_sun(&blueprint, node, site) {
            let problem =
                Diagnostic::warning("`position` does not aim a directional light, so this one shines along -Z");
            self.report(problem.hint("add `look_at: (0, 0, 0)`, or a `rotation`"), || at("position"));
        }
        if let Some(model) = &node.model {
            self.place_model(&mut blueprint, model, site);
        }
        self.check_animation(&mut blueprint, node, site);
        self.check_model_points(&blueprint, node, site);
        self.check_variant(&mut blueprint, node, site);
        if let Some(overrides) = &node.overrides {
            self.apply_overrides(&mut blueprint, overrides, site);
        }
        if !node.children.is_empty() {
            blueprint.children = self.siblings(&blueprint.children, &node.children, site, "children");
        }
        blueprint.stand_children_on_land();
        blueprint.measure();
        if blueprint.count > u64::from(MAX_NODES) {
            self.report(too_many_nodes(), || at("repeat"));
        } else if blueprint.depth > MAX_DEPTH {
            self.report(too_deep(), || site.origin());
        } else {
            return Some(blueprint);
        }
        None
    }

    fn fill(&mut self, content: &mut Content, node: &Node, site: &Site) {
        if let Some(shape) = &node.shape {
            self.shape(content, shape, site, &["shape"]);
        }
        if node.morph.is_some() || (node.shape.is_some() && content.morph.is_some()) {
            self.morph(content, node, site);
        }
        if let Some(material) = &node.material {
            content.paint = self.paint(material, &|| site.origin().join("material"));
        }
        if let Some(Err(problem)) = node.camera.as_deref().map(check_lens) {
            self.report(problem, || site.origin().join("camera").join("far"));
        }
        if node.section.as_ref().is_some_and(|section| section.normal.dvec3() == glam::DVec3::ZERO) {
            let problem = Diagnostic::error("a section's `normal` cannot be zero")
                .hint("point it at the side to remove, as in `(0, 0, 1)`");
            self.report(problem, || site.origin().join("section").join("normal"));
        }
        content.take_plain_parts(node);
        if content.mirror == Some(true) && (node.mirror.is_some() || node.shape.is_some()) {
            let problem = match &content.drawing {
                Some(drawing) if drawing.geometry().plane().is_some() => return,
                Some(_) => Diagnostic::error("a mirror's shape must be flat")
                    .hint("use a `Plane`, a `Disk` or a flat `Mesh`; on a solid, lay one just above the face"),
                // A prefab may leave the shape to the node that uses it.
                None if node.shape.is_some() || (node.model.is_none() && !matches!(site, Site::Item(..))) => return,
                None => Diagnostic::error("a mirror needs a flat `shape`")
                    .hint("give it one; for a part of a model, put `mirror: true` in `overrides`"),
            };
            self.report(problem, || site.origin().join(if node.mirror.is_some() { "mirror" } else { "shape" }));
        }
    }

    fn morph(&mut self, content: &mut Content, node: &Node, site: &Site) {
        if let Some(morph) = &node.morph {
            let mut other = Content::default();
            self.shape(&mut other, &morph.to, site, &["morph", "to"]);
            content.morph = other.drawing.map(|to| Arc::new(Morphing::planned(morph, to)));
        }
        // A prefab may leave the shape to the node that uses it.
        if content.drawing.is_none() && node.shape.is_none() && matches!(site, Site::Item(..)) {
            self.report(Morphing::without_shape(), || site.origin().join("morph"));
        }
        if let Err(problem) = content.apply_morph() {
            content.morph = None;
            self.report(problem, || site.origin().join(if node.morph.is_some() { "morph" } else { "shape" }));
        }
    }

    /// `fields` lead from the node to the shape.
    fn shape(&mut self, content: &mut Content, shape: &Arc<Shape>, site: &Site, fields: &[&str]) {
        let at = || fields.iter().fold(site.origin(), |at, &field| at.join(field));
        if let Shape::Picture(picture) = &**shape {
            content.drawing = Some(self.picture(picture, &|| at().join("file")));
            return;
        }
        if let Some(written) = shape.svg_file() {
            return self.svg(content, shape, written, site, &|| at().join("file"));
        }
        let font = shape.text_and_font().and_then(|(_, font)| font);
        let fonts = match &mut self.files {
            Some(files) if font.is_some() => self.cache.fonts.load(font, site.file(), *files),
            _ => self.cache.fonts.find(font),
        };
        let fault = match self.cache.drawing(shape, fonts) {
            Ok(drawing) => content.drawing.insert(drawing).geometry().warning.clone(),
            Err(error) => Some(error),
        };
        if let Some(ShapeError { problem, steps }) = fault {
            self.report(problem, || steps.into_iter().fold(at(), |at, step| at.join(step)));
        }
    }

    fn svg(&mut self, content: &mut Content, shape: &Arc<Shape>, written: &str, site: &Site, at: Locate) {
        let (path, files) = (self.definitions.resolve(site.file(), written), &mut self.files);
        let read = || files.as_mut().ok_or_else(|| not_loaded(written))?.svg(&path);
        let problems = match self.cache.artworks.get_or_read(written, &path, read) {
            Ok(artwork) => {
                content.drawing = Some(self.cache.svg_drawing(shape, &artwork));
                artwork.warnings.clone()
            }
            Err(problem) => vec![problem],
        };
        problems.into_iter().for_each(|problem| self.report(problem, at));
    }

    fn paint(&mut self, material: &Named<Material>, at: Locate) -> Option<Paint> {
        match material {
            Named::Value(material) => Some(Paint::own(self.material(material, at))),
            Named::Name(name) => {
                let definitions = self.definitions;
                let index = definitions.materials.get_index_of(name);
                if index.is_none() {
                    self.report_with_hint(no_material(name), at, |problem| definitions.hint_at_material(problem, name));
                }
                index.map(Paint::Named)
            }
        }
    }
}

/// Whether a directional light has a position but no aim, as if it shone at the origin the way three.js's do.
fn is_unaimed_sun(blueprint: &Blueprint, node: &Node, site: &Site) -> bool {
    matches!((node.light.as_deref(), site), (Some(Light::Directional(_)), Site::Item(..)))
        && node.position.is_some_and(|position| position.dvec3().truncate() != glam::DVec2::ZERO)
        && (node.rotation, node.look_at) == (None, None)
        && blueprint.script.is_none()
        && !blueprint.has_keys()
        && node.prefab.is_none()
}

fn place(blueprint: &mut Blueprint, node: &Node) {
    let pose = &mut blueprint.pose;
    pose.position = node.position.map_or(pose.position, |position| position.dvec3());
    pose.scale = node.scale.map_or(pose.scale, |scale| scale.0.dvec3());
    if let Some(rotation) = node.rotation {
        pose.rotation = rotation.dvec3();
        blueprint.look_at = None;
    }
    blueprint.look_at = node.look_at.map(|target| target.dvec3()).or(blueprint.look_at);
    blueprint.visible = node.visible.unwrap_or(blueprint.visible);
    blueprint.repeat = node.repeat.clone().or(blueprint.repeat.take());
}

/// Checks that a name can be part of a path.
pub fn check_name(name: &str) -> Result<(), Diagnostic> {
    if name.is_empty() {
        return Err(Diagnostic::error("a node's name cannot be empty").hint("leave `name` out for an unnamed node"));
    }
    match name.chars().find(|c| "/*[]".contains(*c)).or(name.starts_with('#').then_some('#')) {
        Some(reserved) => Err(Diagnostic::error(format!("a node's name cannot have `{reserved}` there"))
            .hint("paths use `/`, `*`, `[`, `]` and a leading `#`")),
        None => Ok(()),
    }
}

/// Checks that a camera can see something.
pub fn check_lens(lens: &Lens) -> Result<(), Diagnostic> {
    match lens.near.zip(lens.far) {
        Some((near, far)) if near >= far => {
            Err(Diagnostic::error(format!("`far` ({}) is not beyond `near` ({})", far.0, near.0))
                .hint("leave both out to clip nothing"))
        }
        _ => Ok(()),
    }
}
