//! The interface that the player runs scripts through.

pub mod library;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use glam::{Vec2, Vec3};
use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, SourceText};
use crate::format::ParamValue;
use crate::plan::Catalog;
use crate::source::Sources;
use crate::world::{NodeId, World};

pub struct Host;

impl Host {
    pub fn new() -> Rc<Self> {
        Rc::new(Self)
    }

    pub fn compile(&self, sources: &mut Sources, path: &Path) -> Result<Rc<Script>, Vec<Diagnostic>> {
        Ok(Rc::new(Script { source: sources.code(path, "rhai")? }))
    }
}

pub struct Script {
    pub source: SourceText,
}

pub struct Environment {
    pub host: Rc<Host>,
    pub scripts: foldhash::HashMap<PathBuf, Rc<Script>>,
    pub scene_scripts: Vec<PathBuf>,
    pub data: IndexMap<String, Arc<serde_json::Value>>,
    pub catalog: Arc<Catalog>,
    pub seed: u64,
}

pub type Params = IndexMap<String, ParamValue>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    pub keys: BTreeSet<String>,
    pub buttons: [bool; 3],
    pub pointer: Option<Pointer>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    pub position: Vec2,
    pub ray_origin: Vec3,
    pub ray_direction: Vec3,
}

pub struct Runtime;

impl Runtime {
    pub fn start(_: Rc<Environment>, _: &Arc<Params>, _: &mut World) -> Self {
        Self
    }
    pub fn start_new(&mut self, _: &Arc<Params>, _: &mut World) {}
    pub fn tick(&mut self, _: u64, _: &Arc<Params>, _: &Input, _: &mut World) {}
    pub fn fork(&self) -> Self {
        Self
    }
    pub fn carry_from(&mut self, _: &Self, _: &dyn Fn(NodeId) -> Option<NodeId>, _: &World) {}
    pub fn problems(&self) -> Vec<Diagnostic> {
        Vec::new()
    }
    pub fn take_prints(&mut self) -> Vec<String> {
        Vec::new()
    }
    pub fn is_idle(&self) -> bool {
        true
    }
    pub fn reads_input(&self) -> bool {
        false
    }
    pub fn approximate_bytes(&self) -> usize {
        0
    }
    pub fn variables(&self, _: Option<NodeId>) -> Vec<(PathBuf, Vec<(String, String)>)> {
        Vec::new()
    }
    pub fn timings(&self) -> Vec<(PathBuf, Duration)> {
        Vec::new()
    }
}

pub fn lint(_: &Script, _: &Environment, _: &Params, _: &World) -> Vec<Diagnostic> {
    Vec::new()
}
