//! What the window's operations on nodes write, with a real player and no display.

use std::rc::Rc;

use pinwheel::internals::player::{Live, Start};
use pinwheel::internals::window::keys::Action;
use pinwheel::internals::window::nodes::{Destination, NewNode};
use pinwheel::internals::window::{Session, Settings};
use pinwheel::internals::world::NodeId;
use pinwheel::{Options, Quality, Sources};

use crate::support::{Project, eventually};

struct Bench {
    session: Session,
    /// The scene's fields, with `'` for `"`.
    original: String,
    _project: Project,
}

impl Bench {
    fn new(fields: &str, script: &str) -> Self {
        let model = "o part\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\no other\nf 3 2 1\n";
        let scene = format!("({})", fields.replace('\'', "\""));
        let project = Project::new(&[("scene.ron", &scene), ("main.rhai", script), ("toy.obj", model)]);
        let scene = project.path("scene.ron");
        let start = Start {
            sources: Sources::default(),
            scene: scene.clone(),
            options: Options::default(),
            time: 0.0,
            paused: true,
        };
        let live = Rc::new(Live::spawn(start, || {}).unwrap());
        let snapshot = eventually(|| live.latest().ok_or("a snapshot".to_owned()));
        assert_eq!(*snapshot.problems, []);
        // A built-in scene keeps no journal.
        let settings = Settings {
            size: None,
            is_bare: false,
            is_built_in: true,
            manner: pinwheel::internals::viewing::canvas::Manner {
                vsync: false,
                quality: Quality::default(),
                may_hurry: false,
            },
        };
        Self { session: Session::new(live, scene, snapshot, &settings), original: fields.to_owned(), _project: project }
    }

    fn node(&self, path: &str) -> NodeId {
        self.session.world().find_one(path, None).unwrap()
    }

    /// Does something to a node, waits for the player, and returns the scene's fields.
    #[track_caller]
    fn does(&mut self, path: &str, operation: impl FnOnce(&mut Session, NodeId)) -> String {
        let node = self.node(path);
        self.session.select(Some(node));
        operation(&mut self.session, node);
        self.settle()
    }

    #[track_caller]
    fn settle(&mut self) -> String {
        let session = &mut self.session;
        session.settle_edits(false);
        eventually(|| {
            session.follow_player();
            let is_answered = session.playback.snapshot().overlays == session.editing.overlays_sent();
            let is_shown = session.playback.snapshot().replay_progress.is_none() && session.trial.is_none();
            (is_answered && is_shown).then_some(()).ok_or("the player".to_owned())
        });
        assert_eq!(session.problems(), []);
        let text = session.world().catalog().scene().source.text.replace('"', "'");
        text[1..text.len() - 1].to_owned()
    }

    fn selected(&self) -> Option<String> {
        self.session.selection.node().map(|node| self.session.world().path(node))
    }

    fn notice(&mut self) -> String {
        self.session.messages.notice().map(|notice| notice.text.clone()).unwrap_or_default()
    }

    #[track_caller]
    fn undoes_in_one_step(&mut self) {
        self.session.perform(Action::Undo);
        assert_eq!(self.settle(), self.original);
    }

    #[track_caller]
    fn refuses(&mut self, path: &str, operation: impl FnOnce(&mut Session, NodeId), reason: &str) {
        assert_eq!(self.does(path, operation), self.original);
        assert!(self.notice().contains(reason), "{}", self.notice());
        assert!(!self.session.editing.edits().can_undo());
    }
}

#[test]
fn every_node_of_the_menu_loads_and_is_selected_in_the_middle_of_the_view() {
    let fields = "camera: (position: (3, 2, 10), look_at: (3, 2, 0)), prefabs: {'tree': (shape: Cone())}, nodes: [(name: 'box')]";
    let mut bench = Bench::new(fields, "");
    let others = [NewNode::Camera, NewNode::Group, NewNode::Prefab("tree".into())];
    for kind in NewNode::shapes().chain(NewNode::lights()).map(|(kind, _)| kind).chain(others) {
        let text = bench.does("box", |session, _| session.add_node(&kind));
        let name = if kind == NewNode::Shape("Box") { "box2".to_owned() } else { kind.name() };
        assert_eq!(bench.selected(), Some(name), "{text}");
        let expected = match kind {
            NewNode::Shape("Caption") => "shape: Caption())]",
            NewNode::Light("Point") => "light: Point(), position",
            NewNode::Light(_) => "look_at: (3, 2, 0))]",
            NewNode::Camera => "camera: (), position: (3, 2, 10), look_at: (3, 2, 0))]",
            _ => "position: (3, 2, 0))]",
        };
        assert!(text.replace(",\n", "").replace("\n", "").contains(expected), "{text}");
        bench.undoes_in_one_step();
    }
}

#[test]
fn nodes_are_added_to_the_overlay_and_keep_their_places_when_moved_within_it() {
    let mut bench = Bench::new("nodes: [(name: 'a')]", "");
    for (kind, _) in NewNode::in_overlay() {
        let text = bench.does("a", |session, _| session.add_node(&kind));
        assert_eq!(bench.selected(), Some(kind.name()), "{text}");
        assert!(bench.session.world().in_overlay(bench.node(&kind.name())), "{text}");
        bench.undoes_in_one_step();
    }
    let fields = "aspect: (2, 1), overlay: [(name: 'arm', position: (0.5, 0.5, 0), rotation: (0, 0, 90), \
                  children: [(name: 'tip', position: (0.1, 0, 0))])]";
    let mut bench = Bench::new(fields, "");
    let text = bench.does("tip", |session, node| session.move_node(node, Destination::Inside(None)));
    assert!(text.contains("(name: 'tip', position: (0.5, 0.3, 0), rotation: (0, 0, 90))"), "{text}");
    assert!(bench.session.world().in_overlay(bench.node("/tip")), "{text}");
}

#[test]
fn a_new_shape_is_in_front_of_what_is_there_and_suits_the_size_of_the_view() {
    let mut bench = Bench::new(
        "camera: (position: (0, 0, 10), look_at: (0, 0, 0)), nodes: [(name: 'a', shape: Box(size: (4, 4, 4)))]",
        "",
    );
    assert!(
        bench
            .does("a", |session, _| session.add_node(&NewNode::Shape("Cone")))
            .contains("Cone(), position: (0, 0, 3))")
    );
    let mut bench =
        Bench::new("camera: (position: (0, 0, 900), look_at: (0, 0, 0), orthographic: 600), nodes: [(name: 'a')]", "");
    assert!(bench.does("a", |session, _| session.add_node(&NewNode::Shape("Cone"))).contains("Cone(), scale: 100)"));
}

#[test]
fn a_duplicate_gets_a_free_name_and_the_camera_stays_the_same() {
    let rig = "(name: 'rig7', children: [(name: 'eye', camera: ())])";
    let mut bench = Bench::new(&format!("camera: 'eye', nodes: [{rig}, (shape: Box())]"), "");
    let text = bench.does("rig7", |session, _| session.perform(Action::Duplicate));
    assert!(text.starts_with("camera: 'rig7/eye'") && text.contains(&rig.replace('7', "8")), "{text}");
    assert_eq!(bench.selected().unwrap(), "rig8");
    bench.undoes_in_one_step();
    let twice = |session: &mut Session, _| (0..2).for_each(|_| session.perform(Action::Duplicate));
    let text = bench.does("/#0", twice);
    assert!(text.contains("(name: 'box', shape: Box())") && text.contains("(name: 'box2', shape: Box())"), "{text}");
}

#[test]
fn references_follow_a_renamed_node_and_the_selection_follows_undo() {
    let fields = "camera: 'rig/eye', keys: {'camera': [(at: 0, value: 'eye')]}, nodes: [(name: 'rig', children: [(name: 'eye', camera: ())])]";
    let mut bench = Bench::new(fields, "");
    assert_eq!(bench.does("eye", |session, node| session.rename_node(node, " lens ")), fields.replace("eye", "lens"));
    assert_eq!(bench.selected().unwrap(), "rig/lens");
    bench.undoes_in_one_step();
    assert_eq!(bench.selected().unwrap(), "rig/eye");
    assert_eq!(bench.does("rig", |session, node| session.rename_node(node, "arm")), fields.replace("rig", "arm"));

    let fields = "camera: (focus: 'ball'), nodes: [(name: 'ball'), (name: 'eye', camera: (focus: 'ball'))]";
    let text = Bench::new(fields, "").does("ball", |session, node| session.rename_node(node, "orb"));
    assert_eq!(text, fields.replace("ball", "orb"));

    let fields = "prefabs: {'car': (children: [(name: 'axle', children: [(name: 'wheel', repeat: Ring(count: 2))])])},\n\
                  nodes: [(name: 'a', prefab: 'car', overrides: {'axle/wheel[1]': (scale: 2)}),\n\
                  (name: 'b', prefab: 'car', overrides: {'wheel': (scale: 3)}), (name: 'c', prefab: 'car')]";
    let mut bench = Bench::new(fields, "");
    assert_eq!(
        bench.does("c/axle/wheel[1]", |session, node| session.rename_node(node, "tyre")),
        fields.replace("wheel", "tyre")
    );
    assert_eq!(bench.selected().unwrap(), "c/axle/tyre[1]");
    assert!(bench.notice().contains("every copy of the prefab"));
    bench.undoes_in_one_step();
    assert!(!bench.does("c/axle", |session, node| session.delete_node(node, false)).contains("overrides"));
    bench.undoes_in_one_step();
    assert_eq!(bench.selected().unwrap(), "c/axle");
}

#[test]
fn a_leader_follows_its_target_through_a_renaming_and_keeps_it_from_being_deleted() {
    let fields = "prefabs: {'note': (args: {'text': '', 'of': ''}, shape: Label(text: Arg('text'), points_at: Arg('of')))},\n\
                  nodes: [(name: 'ball'), (shape: Label(points_at: 'ball'), repeat: Line(count: 2)),\n\
                  (shape: Label(), keys: {'shape.points_at': [(at: 0, value: ''), (at: 1, value: 'ball')]}),\n\
                  (prefab: 'note', args: {'text': 'ball', 'of': 'ball'})], overlay: [(shape: Label(points_at: '/ball'))]";
    let mut bench = Bench::new(fields, "");
    bench.refuses("ball", |session, node| session.delete_node(node, false), "no node `ball` to point at");
    bench.refuses("ball", |session, node| session.rename_node(node, ""), "finds it by its name");
    let renamed = fields.replace("ball", "orb").replace("'text': 'orb'", "'text': 'ball'");
    assert_eq!(bench.does("ball", |session, node| session.rename_node(node, "orb")), renamed);
    bench.undoes_in_one_step();
}

#[test]
fn a_joint_and_a_pin_follow_their_node_through_a_renaming() {
    let fields = "nodes: [(name: 'post', body: Fixed()), (body: Dynamic(), joint: Ball(to: 'post'), repeat: Line(count: 2)),\n\
                  (shape: Tube(), body: Rope(pins: [(), (to: 'post')]))]";
    let mut bench = Bench::new(fields, "");
    bench.refuses("post", |session, node| session.delete_node(node, false), "no node `post`");
    assert_eq!(bench.does("post", |session, node| session.rename_node(node, "mast")), fields.replace("post", "mast"));
    bench.undoes_in_one_step();
}

#[test]
fn a_change_that_would_break_a_script_is_taken_back_unless_the_user_insists() {
    let fields = "nodes: [(name: 'sun', children: [(name: 'earth')]), (name: 'moon')], scripts: ['main.rhai']";
    let script = "let all = [\"moon\"];\nfn tick(t, dt) {\n    if t > 5 { scene[\"sun/earth\"].position.x = t; }\n}";
    let mut bench = Bench::new(fields, script);
    bench.refuses("earth", |session, node| session.rename_node(node, "mars"), "line 3 of main.rhai");
    assert_eq!(bench.selected().unwrap(), "sun/earth");
    bench.refuses("earth", |session, node| session.move_node(node, Destination::Inside(None)), "cannot move `earth`");
    bench.refuses("sun", |session, _| session.perform(Action::Delete), "cannot delete `sun`");
    assert_eq!(bench.selected().unwrap(), "sun");
    bench.session.perform(Action::Redo);
    assert!(!bench.session.editing.edits().overlays()[0].1.as_ref().unwrap().contains("sun"));
    bench.undoes_in_one_step();
    assert!(bench.does("moon", |session, node| session.rename_node(node, "luna")).contains("luna"));
    assert!(bench.notice().contains("Line 1 of main.rhai still says \"moon\""));
}

#[test]
fn what_cannot_be_done_says_why() {
    let fields = "camera: 'eye', prefabs: {'p': (children: [(name: 'inner')])}, scripts: ['main.rhai'], nodes: [(name: 'eye', camera: ()), \
                  (name: 'toy', model: 'toy.obj'), (name: 'post', repeat: Line(count: 3)), (name: 'user', prefab: 'p')]";
    let mut bench = Bench::new(fields, "scene.add(\"p\");");
    let delete = |session: &mut Session, _| session.perform(Action::Delete);
    bench.refuses("part", delete, "a part of a model");
    bench.refuses("part", |session, _| session.perform(Action::Rename), "a part of a model");
    bench.refuses("post[1]", delete, "one of the 3 copies");
    bench.refuses("p*[0]/inner", |session, _| session.perform(Action::Duplicate), "a script put it there");
    bench.refuses("eye", delete, "no camera node `eye`");
    bench.refuses("eye", |session, node| session.rename_node(node, "toy"), "another node there is named `toy`");
    bench.refuses("eye", |session, node| session.rename_node(node, "a/b"), "cannot have `/`");
    bench.refuses("eye", |session, node| session.rename_node(node, ""), "finds it by its name");
    let (inner, part) = (bench.node("user/inner"), bench.node("part"));
    bench.refuses("user", |session, node| session.move_node(node, Destination::Inside(Some(inner))), "inside itself");
    bench.refuses("eye", |session, node| session.move_node(node, Destination::After(inner)), "the prefab `p`");
    bench.refuses("eye", |session, node| session.move_node(node, Destination::Inside(Some(part))), "a part of a model");
    assert!(!bench.does("post[1]", |session, node| session.delete_node(node, true)).contains("post"));
    assert_eq!(bench.selected(), None);
}

#[test]
fn a_moved_node_keeps_its_place_in_the_world() {
    let fields = "camera: 'a/eye', nodes: [\n\
                  (name: 'a', position: (1, 2, 3), rotation: (10, 20, 30), scale: 2, children: [\n\
                  (name: 'eye', camera: (), position: (0, 1, 5), look_at: (0, 0, 0)),\n\
                  (name: 'box', position: (1.50, 0, 0), rotation: (0, 45, 0), scale: (1, 2, 3)),\n]),\n\
                  (name: 'b', position: (-4, 0, 0), rotation: (0, 90, 0), scale: 0.5),\n\
                  (name: 'c', position: (0, 1, 0)),\n\
                  (name: 'd', position: (2.50, 1, 0), rotation: (0, 400, 0)),\n\
                  (name: 'keyed', keys: {'position.x': [(at: 0, value: 1)]}),\n]";
    let mut bench = Bench::new(fields, "");
    for (node, parent) in [("box", Some("b")), ("box", None), ("eye", Some("b")), ("b", Some("box")), ("d", Some("c"))]
    {
        let place = |bench: &Bench| bench.session.world().world_matrix(bench.node(node));
        let (before, parent) = (place(&bench), parent.map(|parent| bench.node(parent)));
        let text = bench.does(node, |session, node| session.move_node(node, Destination::Inside(parent)));
        let [before, after] = [before, place(&bench)];
        // Neither an aim nor an unevenly scaled parent leaves the axes free.
        let has_axes = !["eye", "b"].contains(&node);
        assert!(before.translation.abs_diff_eq(after.translation, 1e-3), "{text}");
        assert!(!has_axes || before.abs_diff_eq(after, 1e-3), "{text}");
        assert!(node != "eye" || (text.contains("'b/eye'") && before.z_axis.abs_diff_eq(after.z_axis, 1e-3)), "{text}");
        assert!(node != "d" || text.contains("position: (2.50, 0, 0), rotation: (0, 400, 0)"), "{text}");
        assert_eq!(bench.session.selection.node(), Some(bench.node(node)));
        bench.undoes_in_one_step();
    }
    let parent = bench.node("b");
    bench.does("keyed", |session, node| session.move_node(node, Destination::Inside(Some(parent))));
    assert!(bench.notice().contains("keys move it") && bench.selected().unwrap() == "b/keyed");
}

#[test]
fn unnamed_nodes_are_reordered_unless_an_override_counts_them() {
    let mut bench = Bench::new("nodes: [(scale: 1), (scale: 2), (scale: 3)]", "");
    let last = bench.node("#2");
    let text = bench.does("#0", |session, node| session.move_node(node, Destination::Before(last)));
    assert_eq!((&*text, bench.selected().unwrap()), ("nodes: [(scale: 2), (scale: 1), (scale: 3)]", "#1".to_owned()));
    let fields =
        "prefabs: {'p': (children: [(), (), ()])}, nodes: [(name: 'a', prefab: 'p', overrides: {'#1': (scale: 2)})]";
    let mut bench = Bench::new(fields, "");
    bench.refuses("#0", |session, _| session.perform(Action::Delete), "`#1` would then mean another");
    assert!(bench.does("#1", |session, node| session.rename_node(node, "b")).contains("{'b': (scale: 2)}"));
}
