//! Adding, renaming, dragging, duplicating and deleting nodes.

use glam::{IVec2, ivec2};

use super::{ERROR, RED, Window, scene};
use crate::support::{Project, Rgb};

/// Of the selected row, and of the mark that shows where a dragged row would go.
const SELECTED: Rgb = [0x27, 0x4a, 0x73];
const MARK: Rgb = [0x6c, 0xb4, 0xff];
/// Of a menu's entry under the pointer.
const HOVERED: Rgb = [0x39, 0x40, 0x4d];
/// Of a field to type in.
const FIELD: Rgb = [0x10, 0x12, 0x16];
/// The menu's entry for a group, in a scene with no prefabs.
const GROUP_ENTRY: IVec2 = ivec2(236, 187);

const NODES: &str = r#"nodes: [
        (name: "shelf", position: (1, 2, 0), scale: 2),
        // The red one.
        (name: "cube", shape: Box(), position: (-3, 0, 0), material: Unlit(color: "red")), // Keep it.
    ],"#;

fn row(index: i32) -> IVec2 {
    ivec2(140, 87 + 20 * index)
}

impl Window {
    fn with_tree(project: Project) -> Self {
        let window = Self::open(project, &["--paused"]);
        window.key("n");
        window.wait_for(ivec2(100, 400), super::CARD);
        window
    }

    fn select_row(&self, index: i32) {
        self.click(row(index));
        self.wait_for(row(index), SELECTED);
    }
}

#[test]
fn a_dragged_row_gets_a_new_parent_and_keeps_its_place_and_its_comments() {
    let original = scene(NODES);
    let window = Window::with_tree(Project::with_scene(&original));
    window.does(&format!("mousemove 140 {} mousedown 1 mousemove 140 {}", row(1).y, row(1).y - 8));
    window.wait_for(row(1), SELECTED);
    window.does(&format!("mousemove 140 {}", row(0).y));
    window.wait_for(row(0) + ivec2(0, 8), MARK);
    window.does("mouseup 1");
    window.wait_for_title("*scene.ron - pinwheel");
    let moved = r#"nodes: [
        (name: "shelf", position: (1, 2, 0), scale: 2, children: [
            // The red one.
            (name: "cube", shape: Box(), position: (-2, -1, 0), material: Unlit(color: "red"), scale: 0.5), // Keep it.
        ]),
    ],"#;
    window.save_expecting("scene.ron", &scene(moved));
    window.key("ctrl+z");
    window.save_expecting("scene.ron", &original);
}

#[test]
fn a_node_is_added_renamed_duplicated_and_deleted() {
    let original = scene(NODES);
    let window = Window::with_tree(Project::with_scene(&original));
    window.key("Insert");
    window.does(&format!("mousemove {} {}", GROUP_ENTRY.x, GROUP_ENTRY.y));
    window.wait_for(GROUP_ENTRY, HOVERED);
    window.click(GROUP_ENTRY);
    window.wait_for(row(2), SELECTED);
    window.key("F2");
    window.wait_for(row(2) + ivec2(0, 5), FIELD);
    window.does("type arm1");
    window.key("Return");
    window.wait_for(row(2), SELECTED);
    let with = |lines: &str| original.replace("    ],", &format!("{lines}    ],"));
    window.save_expecting("scene.ron", &with("        (name: \"arm1\"),\n"));
    window.key("ctrl+d");
    window.wait_for(row(3), SELECTED);
    window.save_expecting("scene.ron", &with("        (name: \"arm1\"),\n        (name: \"arm2\"),\n"));
    window.select_row(1);
    window.key("Delete");
    window.wait_until_shown(RED, false);
    window.key("ctrl+z ctrl+z ctrl+z ctrl+z");
    window.save_expecting("scene.ron", &original);
}

#[test]
fn a_node_that_a_script_needs_stays_even_if_the_file_is_saved_at_once() {
    let original = scene(&format!("{NODES} scripts: [\"main.rhai\"],"));
    let script = "fn tick(t, dt) { scene[\"cube\"].rotation.y = t; }";
    let window = Window::with_tree(Project::new(&[("scene.ron", &original), ("main.rhai", script)]));
    window.select_row(1);
    window.key("Delete ctrl+s");
    window.wait_until_shown(ERROR, true);
    window.wait_for_title("scene.ron - pinwheel");
    window.wait_for(row(1), SELECTED);
    assert_eq!(window.project.read("scene.ron"), original);
}
