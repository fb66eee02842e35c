//! Just enough HTTP for one page and one WebSocket.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use super::{AccessControl, RunnerHandle, client};
use crate::page;

const MAX_CONNECTIONS: usize = 64;
const MAX_BROWSERS: usize = 16;
/// The size limit of a request's head, which includes the cookies that other programs have set for
/// localhost.
const MAX_REQUEST_BYTES: usize = 16 * 1024;
const IO_TIMEOUT: Duration = Duration::from_secs(5);

/// The page's own modules, each after those that it imports.
const SCRIPT: &str = concat!(
    include_str!("../../web/src/live/sound.js"),
    include_str!("../../web/src/live/serial.js"),
    include_str!("../../web/src/live/pins.js"),
    include_str!("../../web/src/live/faults.js"),
    include_str!("../../web/src/live/keyboard.js"),
    include_str!("../../web/src/live/connection.js"),
    include_str!("../../web/src/live/recording.js"),
    include_str!("../../web/src/live/main.js"),
);

struct Server {
    access: AccessControl,
    handle: RunnerHandle,
    page: String,
    connections: Arc<AtomicUsize>,
    browsers: Arc<AtomicUsize>,
}

/// One of a limited number of slots, which is held until it is dropped.
struct Permit(Arc<AtomicUsize>);

impl Permit {
    fn take(taken: &Arc<AtomicUsize>, limit: usize) -> Option<Self> {
        let permit = Self(Arc::clone(taken));
        (taken.fetch_add(1, SeqCst) < limit).then_some(permit)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

/// Serves connections, each on a thread of its own, for as long as the process lives.
pub(crate) fn serve(listener: TcpListener, access: AccessControl, handle: RunnerHandle) {
    let page = page::assemble(
        include_str!("../../web/src/live.html"),
        include_str!("../../web/src/live.css"),
        SCRIPT,
    );
    let server = Arc::new(Server {
        access,
        handle,
        page,
        connections: Arc::default(),
        browsers: Arc::default(),
    });
    for (stream, client_id) in listener.incoming().flatten().zip(0..) {
        if let Some(permit) = Permit::take(&server.connections, MAX_CONNECTIONS) {
            let server = Arc::clone(&server);
            // A connection that fails concerns nobody else.
            _ = std::thread::Builder::new()
                .spawn(move || (server.handle_connection(stream, client_id), permit).0);
        }
    }
}

/// Reads a request up to the end of its headers, within limits of size and time.
fn read_head(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let (deadline, mut head) = (Instant::now() + IO_TIMEOUT, Vec::new());
    while !head.windows(4).any(|bytes| bytes == b"\r\n\r\n") && head.len() < MAX_REQUEST_BYTES {
        // Once the deadline has passed, the time-out is zero, which gives the error that is wanted.
        stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        let mut bytes = [0; 2048];
        match stream.read(&mut bytes)? {
            0 => break,
            count => head.extend(&bytes[..count]),
        }
    }
    Ok(head)
}

fn respond(mut stream: TcpStream, status: &str, kind: &str, body: &str) -> io::Result<()> {
    let security_headers = "Cache-Control: no-store\r\nReferrer-Policy: no-referrer\r\nX-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY";
    let length = body.len();
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/{kind}; charset=utf-8\r\nContent-Length: {length}\r\n{security_headers}\r\nConnection: close\r\n\r\n{body}"
    );
    stream.write_all(response.as_bytes())
}

impl Server {
    /// Answers one request, with the page, a WebSocket or a refusal.
    fn handle_connection(&self, mut stream: TcpStream, client_id: u64) -> io::Result<()> {
        stream.set_write_timeout(Some(IO_TIMEOUT))?;
        stream.set_nodelay(true)?;
        let head = read_head(&mut stream)?;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        if !request
            .parse(&head)
            .is_ok_and(|status| status.is_complete())
            || request.method != Some("GET")
        {
            return respond(
                stream,
                "400 Bad Request",
                "plain",
                "Only short GET requests are served.",
            );
        }
        let header = |name: &str| {
            let found = request
                .headers
                .iter()
                .find(|header| header.name.eq_ignore_ascii_case(name))?;
            Some(str::from_utf8(found.value).unwrap_or("?"))
        };
        let target = request.path.unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        if let Some(reason) = self.access.refusal(header("Host"), header("Origin"), query) {
            return respond(stream, "403 Forbidden", "plain", reason);
        }
        match (path, header("Sec-WebSocket-Key")) {
            ("/", _) => respond(stream, "200 OK", "html", &self.page),
            ("/socket", Some(key)) => {
                let Some(_permit) = Permit::take(&self.browsers, MAX_BROWSERS) else {
                    return respond(
                        stream,
                        "503 Service Unavailable",
                        "plain",
                        "Too many browsers are connected.",
                    );
                };
                let accept = tungstenite::handshake::derive_accept_key(key.as_bytes());
                let response = format!(
                    "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: {accept}\r\n\r\n"
                );
                stream.write_all(response.as_bytes())?;
                client::serve(stream, client_id, &self.handle)
            }
            _ => respond(
                stream,
                "404 Not Found",
                "plain",
                "There is only one page, at /.",
            ),
        }
    }
}
