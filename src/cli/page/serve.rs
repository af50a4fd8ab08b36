//! `pinwheel serve`: a web page that follows every save.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc::channel;
use std::time::Duration;

use clap::Args;

use super::PageArgs;
use crate::cli::args::SceneArgs;
use crate::cli::{Outcome, terminal};
use crate::diagnostic::Diagnostic;
use crate::export::page::{ProjectFolder, player};
use crate::serve::Server;
use crate::watch::{Change, Watcher};

const USUAL_PORT: u16 = 7146;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  pinwheel serve scenes/windmill.ron\n  pinwheel serve garden --host 0.0.0.0 --port 8000"
)]
pub struct ServeArgs {
    #[command(flatten)]
    scene: SceneArgs,
    /// The port to listen on, or 0 for any [default: 7146, or any if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The address or name to listen on. With 0.0.0.0, anyone on your network can read the scene's files
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.to_string())]
    host: String,
    #[command(flatten)]
    page: PageArgs,
}

pub fn run(args: ServeArgs) -> Outcome {
    player::files().map(drop)?;
    terminal::report(player::warning().as_slice());
    let project = ProjectFolder::of(&args.scene.path, args.page.root.as_deref())?;
    let listener = listen(&args.host, args.port)?;
    let mut player = project.open(&(&args.scene.options).into());
    let page = |player: &_| args.page.page(&args.scene, &project, player);
    let server = Server::start(listener, &args.host, page(&player))?;
    announce(&server)?;

    let (sender, changes) = channel();
    let watcher = Watcher::new(move |change| drop(sender.send(change)));
    let (mut log, mut grace) = (terminal::ProblemLog::default(), Duration::ZERO);
    loop {
        let files = Vec::from_iter(player.files().iter().map(|path| (project.on_disk(path), path.clone())));
        watcher.watch(&Vec::from_iter(files.iter().map(|(on_disk, _)| on_disk.clone())));
        // Problems wait in case more of the save is coming.
        let first = changes.recv_timeout(grace).or_else(|_| {
            player.seek(0.0);
            log.update(&project.problems(&player));
            changes.recv().map_err(|_| Diagnostic::error("the file watcher has stopped"))
        })?;
        let change = changes.try_iter().fold(first, Change::merge);
        let changed = foldhash::HashSet::from_iter(&change.paths);
        let saved = Vec::from_iter(files.into_iter().filter(|it| changed.contains(&it.0)).map(|(_, path)| path));
        grace = change.grace();
        if player.reload(&saved) {
            server.show(page(&player));
        }
    }
}

fn listen(host: &str, port: Option<u16>) -> Result<TcpListener, Diagnostic> {
    let bind = |port| TcpListener::bind((host.trim_matches(['[', ']']), port));
    let bound = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind);
    bound.map_err(|error| {
        let hint = match error.kind() {
            ErrorKind::AddrInUse | ErrorKind::PermissionDenied => "choose another --port, or leave it out",
            _ => "--host takes one of this machine's addresses, or 0.0.0.0 for all",
        };
        Diagnostic::error(format!("cannot listen on {host}, port {}: {error}", port.unwrap_or(USUAL_PORT))).hint(hint)
    })
}

fn announce(server: &Server) -> Outcome {
    let (mut address, port) = (server.address, server.address.port());
    let advice = match address.ip().is_loopback() {
        true => format!(
            "over SSH, connect with `ssh -L {port}:localhost:{port}`; in a container or for a phone, pass --host 0.0.0.0"
        ),
        false => format!(
            "anyone who can reach port {port} can read the scene's files; on another device, use this machine's address"
        ),
    };
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    terminal::print(format_args!("http://{address}/"))?;
    terminal::note(format_args!("that page follows every save\n{advice}"));
    Ok(())
}
