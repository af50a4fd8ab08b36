//! `pinwheel export` to a web page, and the options that it shares with `serve`.

pub mod serve;

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::args::{DEFAULT_SIZE, QualityArgs, SceneArgs};
use super::{Outcome, terminal};
use crate::diagnostic::Diagnostic;
use crate::export::page::{self, Page, ProjectFolder, Style, player};
use crate::player::Player;
use crate::render::{Gpu, Offscreen, Quality};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Web pages")]
pub struct PageArgs {
    /// The folder that files may be published from [default: the scene's or, below a folder named scenes, the one above that]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub root: Option<PathBuf>,
    /// Leave out the controls
    #[arg(long)]
    no_ui: bool,
    #[command(flatten)]
    quality: QualityArgs,
}

impl PageArgs {
    /// With no poster and no editor.
    pub fn page(&self, scene: &SceneArgs, project: &ProjectFolder, player: &Player) -> Page {
        let style = Style {
            has_controls: !self.no_ui,
            has_editor: false,
            has_aspect: false,
            samples: self.quality.samples,
            passes: self.quality.passes,
            full_detail: self.quality.full_detail,
            options: (&scene.options).into(),
        };
        Page { name: project.name(), bundle: project.bundle(player), style, poster: None }
    }
}

pub fn export(scene: &SceneArgs, args: &PageArgs, has_editor: bool, (output, is_site): (&Path, bool)) -> Outcome {
    player::files().map(drop)?;
    let starting = std::thread::spawn(Gpu::headless);
    let project = ProjectFolder::of(&scene.path, args.root.as_deref());
    let opened = project.map(|project| (project.open(&(&scene.options).into()), project));
    let gpu = starting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    let (mut player, project) = opened?;
    terminal::stop_on_errors(project.problems(&player))?;
    let mut page = args.page(scene, &project, &player);
    (page.style.has_editor, page.style.has_aspect) = (has_editor, player.scene().file.scene.aspect.is_some());
    terminal::stop_on_errors(page.bundle.naming_home(|path| project.shown(path)))?;
    project.check_output(output, &page.bundle)?;

    let poster = gpu.and_then(|gpu| {
        let offscreen = Offscreen::new(&gpu, Quality { passes: Some(1), ..Quality::default() });
        page::poster(&mut offscreen.building_with(crate::threads::pipeline_workers()), &player.frame(), DEFAULT_SIZE)
    });
    let mut warnings = Vec::from_iter(player::warning());
    match poster {
        Ok(poster) => page.poster = Some(poster),
        Err(why) => {
            let warning =
                Diagnostic::warning(format!("the page has no poster to show while it loads: {}", why.message));
            warnings.push(Diagnostic { hint: why.hint, ..warning });
        }
    }
    if is_site { page.write_site(output) } else { page.write_single_file(output) }?;
    page.bundle.files.keys().try_for_each(|path| terminal::print(project.shown(Path::new(path)).display()))?;
    terminal::report(&warnings);
    terminal::note(format_args!("wrote {}, which publishes the files above", output.display()));
    Ok(())
}
