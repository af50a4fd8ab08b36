//! A web server for one scene, whose page follows every save. It answers from memory, so no request can reach the disk.

mod guard;
mod http;

use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::diagnostic::Diagnostic;
use crate::export::page::{INDEX, Page, parts, player};
use crate::source::hash;
use guard::Guard;
use http::{Request, Status};

/// Each takes a thread. A browser opens six.
const MAX_CONNECTIONS: usize = 512;
/// How often a page that follows saves is written to at least, which finds out if it has gone.
const HEARTBEAT: Duration = Duration::from_secs(15);

pub struct Server {
    pub address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    guard: Guard,
    page: Mutex<Arc<Page>>,
    has_changed: Condvar,
}

impl Server {
    /// Serves until the program ends. `host` is the name that the listener's address was found by.
    pub fn start(listener: TcpListener, host: &str, page: Page) -> Result<Self, Diagnostic> {
        let failed = |error| Diagnostic::error(format!("cannot start the server: {error}"));
        let address = listener.local_addr().map_err(failed)?;
        let (guard, page) = (Guard::new(host, address.ip()), Mutex::new(Arc::new(page)));
        let shared = Arc::new(Shared { guard, page, has_changed: Condvar::new() });
        let server = Self { address, shared: shared.clone() };
        let accept = move || {
            for connection in listener.incoming().flatten().filter(|_| Arc::strong_count(&shared) < MAX_CONNECTIONS) {
                let shared = shared.clone();
                // A connection that fails, or gets no thread, is simply closed.
                std::thread::Builder::new().name("connection".into()).spawn(move || shared.answer(connection)).ok();
            }
        };
        std::thread::Builder::new().name("server".into()).spawn(accept).map(|_| server).map_err(failed)
    }

    pub fn show(&self, page: Page) {
        *self.shared.page.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(page);
        self.shared.has_changed.notify_all();
    }
}

fn manifest(page: &Page) -> String {
    let mut manifest = page.bundle.manifest();
    // Any save may need any part, and fetching one then would lose the state.
    manifest["parts"] = Vec::from_iter(parts::all()).into();
    manifest["served_page"] = format!("{:x}", hash(page.html())).into();
    manifest.to_string()
}

impl Shared {
    fn answer(&self, mut connection: TcpStream) -> io::Result<()> {
        let request = Request::read(&mut connection).and_then(|request| self.guard.admit(request));
        let Request { path, wants_body, .. } = match request {
            Ok(request) => request,
            Err(status) => return http::refuse(&mut connection, status),
        };
        let page = self.page.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let mut send = |kind, content: &[u8]| http::send(&mut connection, kind, content, wants_body);
        let in_project = path.strip_prefix(&format!("{}/", page.folder()));
        if path.is_empty() || path == INDEX {
            send("text/html; charset=utf-8", page.html().as_bytes())
        } else if let Some((name, content)) = player::files().into_iter().flatten().find(|(name, _)| *name == path) {
            send(if name.ends_with(".js") { "text/javascript" } else { http::BYTES }, content)
        } else if path == format!("{}.json", page.source()) {
            send("application/json", manifest(&page).as_bytes())
        } else if let Some(file) = in_project.and_then(|path| page.bundle.files.get(path)) {
            // Never as what it is: an SVG can hold scripts.
            send(http::BYTES, file.bytes())
        } else if path == "saves" && wants_body {
            self.tell_of_saves(connection, page)
        } else {
            http::refuse(&mut connection, Status::NOT_FOUND)
        }
    }

    /// Sends the manifest as an event, now and after each save.
    fn tell_of_saves(&self, mut connection: TcpStream, mut told: Arc<Page>) -> io::Result<()> {
        http::begin(&mut connection, Status::OK, "text/event-stream", None)?;
        loop {
            connection.write_all(format!("retry: 500\ndata: {}\n\n", manifest(&told)).as_bytes())?;
            let page = self.page.lock().unwrap_or_else(PoisonError::into_inner);
            let waited = self.has_changed.wait_timeout_while(page, HEARTBEAT, |page| Arc::ptr_eq(page, &told));
            told = waited.unwrap_or_else(PoisonError::into_inner).0.clone();
        }
    }
}
