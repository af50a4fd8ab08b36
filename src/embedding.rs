//! The library's public types. Each wraps the one that pinwheel itself uses, and shows only what is safe to rely on.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3, UVec2};
use image::{Rgba32FImage, RgbaImage};

use crate::{Diagnostic, NodeId, Options, ParamValue, Quality, Sources, player, render, world};

/// Loads and plays one scene. It needs no GPU, and stays on the thread that made it.
pub struct Player(player::Player);

impl Player {
    /// Loads a scene, or a model as a scene, at time 0. Whatever is wrong is in [`Self::problems`].
    pub fn open(sources: Sources, scene: &Path, options: &Options) -> Self {
        Self(player::Player::open(sources, scene, options))
    }

    /// Everything that is wrong now: with the files, the options, and the scripts so far.
    pub fn problems(&self) -> Vec<Diagnostic> {
        self.0.problems()
    }

    /// Scene time, in seconds.
    pub fn time(&self) -> f64 {
        self.0.time()
    }

    /// Goes to any time, and gives the state that playing the present files from the start would.
    pub fn seek(&mut self, time: f64) {
        self.0.seek(time);
    }

    /// Plays on to a later time. What scripts have done is carried over any save, as in the window.
    pub fn play_to(&mut self, time: f64) {
        self.0.play_to(time);
    }

    /// Sets a parameter, or with `None` gives it the file's value again. It shows after the next move of the clock.
    pub fn set_param(&mut self, name: &str, value: Option<ParamValue>) -> Result<(), Diagnostic> {
        self.0.set_param(name, value)
    }

    /// Every file that the scene names, found or not. These are the ones to watch.
    pub fn files(&self) -> &[PathBuf] {
        self.0.files()
    }

    /// For changing a file in memory. [`Self::reload`] must follow.
    pub fn sources_mut(&mut self) -> &mut Sources {
        self.0.sources_mut()
    }

    /// Reads files again, and says whether any has changed. The last good version of a broken one plays on.
    pub fn reload(&mut self, paths: &[PathBuf]) -> bool {
        self.0.reload(paths)
    }

    /// Works the present moment out again from the start, with the files and parameters as they are now.
    pub fn replay(&mut self) {
        self.0.replay();
    }

    /// Takes up changed files and parameters as a playing window does: what scripts have done so far is kept.
    pub fn resume(&mut self) {
        self.0.resume();
    }

    /// Whether such a change has made this run differ from one that starts afresh.
    pub fn may_differ(&self) -> bool {
        self.0.may_differ()
    }

    /// What scripts have printed since the last call.
    pub fn take_prints(&mut self) -> Vec<String> {
        self.0.take_prints()
    }

    /// The nodes at [`Self::time`].
    pub fn world(&self) -> World<'_> {
        World(self.0.world())
    }

    /// The picture at [`Self::time`].
    pub fn frame(&mut self) -> Frame {
        Frame(self.0.frame())
    }
}

/// The nodes at one moment, for reading. A method that takes a node panics unless the world [contains](Self::contains) it.
#[derive(Clone, Copy)]
pub struct World<'a>(&'a world::World);

impl<'a> World<'a> {
    /// Every node, parents first, in the order of the file.
    pub fn nodes(self) -> impl Iterator<Item = NodeId> + 'a {
        self.0.nodes()
    }

    /// The one node whose path ends with `pattern`, anywhere or only `below` another.
    pub fn find_one(self, pattern: &str, below: Option<NodeId>) -> Result<NodeId, Diagnostic> {
        self.0.find_one(pattern, below)
    }

    /// Whether the node still exists. Find nodes again after a reload or a seek, which can give them new ids.
    pub fn contains(self, node: NodeId) -> bool {
        self.0.contains(node)
    }

    /// The names from the top down to the node, such as `mill/rotor`.
    pub fn path(self, node: NodeId) -> String {
        self.0.path(self.checked(node))
    }

    /// `None` for a node at the top.
    pub fn parent(self, node: NodeId) -> Option<NodeId> {
        self.0.parent(self.checked(node))
    }

    /// Whether the node and all those above it are visible.
    pub fn is_shown(self, node: NodeId) -> bool {
        self.0.is_shown(self.checked(node))
    }

    /// Where the node's origin is in the world.
    pub fn world_position(self, node: NodeId) -> DVec3 {
        self.0.world_position(self.checked(node))
    }

    /// The matrix from the node's own space to the world.
    pub fn world_matrix(self, node: NodeId) -> DAffine3 {
        self.0.world_matrix(self.checked(node))
    }

    #[track_caller]
    fn checked(self, node: NodeId) -> NodeId {
        assert!(self.contains(node), "this node is no longer in the world");
        node
    }
}

/// One moment, ready to draw. It is cheap to clone, and can be sent to another thread.
#[derive(Clone, Debug)]
pub struct Frame(world::Frame);

/// A graphics device. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Gpu(render::Gpu);

impl Gpu {
    /// Opens the best adapter, with no window.
    pub fn headless() -> Result<Self, Diagnostic> {
        render::Gpu::headless().map(Self)
    }
}

/// Draws frames into pictures. Keep one for a whole film, since it keeps meshes, pipelines and buffers on the device.
pub struct Offscreen(render::Offscreen);

impl Offscreen {
    /// Nothing is built until the first picture.
    pub fn new(gpu: &Gpu, quality: Quality) -> Self {
        Self(render::Offscreen::new(&gpu.0, quality))
    }

    /// Draws a frame through its own camera and waits for it. The colours are sRGB, with straight alpha.
    pub fn picture(&mut self, frame: &Frame, size: UVec2) -> Result<RgbaImage, Diagnostic> {
        self.0.picture(&frame.0, size)
    }

    /// The cells of one of a frame's `buffers`, with a pixel for each.
    pub fn buffer(&mut self, frame: &Frame, name: &str) -> Result<Rgba32FImage, Diagnostic> {
        let rows = self.0.buffer(&frame.0, name)?;
        let (width, height) = (rows.first().map_or(0, Vec::len) as u32, rows.len() as u32);
        Ok(Rgba32FImage::from_fn(width, height, |x, y| rows[y as usize][x as usize].to_array().into()))
    }

    /// What went wrong in the last picture, such as a shader that the device refuses.
    pub fn problems(&self) -> Vec<Diagnostic> {
        self.0.problems()
    }
}
