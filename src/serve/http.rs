//! One request and its answer, on a connection that is then closed.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use percent_encoding::percent_decode_str;

pub const BYTES: &str = "application/octet-stream";
/// Other programs on `localhost` can leave large cookies.
const MAX_REQUEST_BYTES: usize = 64 << 10;
const MAX_HEADERS: usize = 100;
/// For a whole request, and for each write of an answer.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy)]
pub struct Status {
    line: &'static str,
    explanation: &'static str,
}

impl Status {
    pub const OK: Self = Self { line: "200 OK", explanation: "" };
    pub const NOT_FOUND: Self = Self { line: "404 Not Found", explanation: "Only the scene's files are served." };
    const BAD_REQUEST: Self = Self { line: "400 Bad Request", explanation: "This server speaks plain HTTP." };
    const READ_ONLY: Self = Self { line: "405 Method Not Allowed", explanation: "This server changes nothing." };

    pub const fn forbidden(explanation: &'static str) -> Self {
        Self { line: "403 Forbidden", explanation }
    }
}

pub struct Request {
    /// Decoded, without its first slash or its query.
    pub path: String,
    pub wants_body: bool,
    pub host: String,
    pub origin: Option<String>,
}

impl Request {
    pub fn read(connection: &mut TcpStream) -> Result<Self, Status> {
        let (mut bytes, mut length, started) = (vec![0; MAX_REQUEST_BYTES], 0, Instant::now());
        loop {
            let timed = connection.set_read_timeout(Some(PATIENCE.saturating_sub(started.elapsed())));
            let count = timed.and_then(|()| connection.read(&mut bytes[length..])).ok().filter(|&count| count > 0);
            length += count.ok_or(Status::BAD_REQUEST)?;
            let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
            let mut request = httparse::Request::new(&mut headers);
            if request.parse(&bytes[..length]).map_err(|_| Status::BAD_REQUEST)?.is_complete() {
                return Self::of(&request);
            }
        }
    }

    fn of(request: &httparse::Request) -> Result<Self, Status> {
        let header = |name: &str| {
            let found = request.headers.iter().filter(|header| header.name.eq_ignore_ascii_case(name));
            found
                .map(|header| String::from_utf8_lossy(header.value).to_lowercase())
                .reduce(|all, next| format!("{all},{next}"))
        };
        let target = request.path.and_then(|target| target.split('?').next()?.strip_prefix('/'));
        let (target, host) = target.zip(header("host")).ok_or(Status::BAD_REQUEST)?;
        let method = request.method.filter(|method| ["GET", "HEAD"].contains(method)).ok_or(Status::READ_ONLY)?;
        let path = percent_decode_str(target).decode_utf8_lossy().into_owned();
        Ok(Self { path, wants_body: method == "GET", host, origin: header("origin") })
    }
}

/// No other site may use the answer, even as a picture or a script.
pub fn begin(connection: &mut TcpStream, status: Status, kind: &str, length: Option<usize>) -> io::Result<()> {
    connection.set_nodelay(true)?;
    connection.set_write_timeout(Some(PATIENCE))?;
    let length = length.map(|length| format!("Content-Length: {length}\r\n")).unwrap_or_default();
    let head = format!(
        "HTTP/1.1 {}\r\nContent-Type: {kind}\r\n{length}Allow: GET, HEAD\r\nCache-Control: no-store\r\n\
         X-Content-Type-Options: nosniff\r\nCross-Origin-Resource-Policy: same-origin\r\nConnection: close\r\n\r\n",
        status.line
    );
    connection.write_all(head.as_bytes())
}

pub fn send(connection: &mut TcpStream, kind: &str, content: &[u8], wants_body: bool) -> io::Result<()> {
    begin(connection, Status::OK, kind, Some(content.len()))?;
    connection.write_all(if wants_body { content } else { &[] })
}

pub fn refuse(connection: &mut TcpStream, status: Status) -> io::Result<()> {
    begin(connection, status, "text/plain", Some(status.explanation.len()))?;
    connection.write_all(status.explanation.as_bytes())
}
