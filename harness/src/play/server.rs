//! Just enough HTTP for one page and one WebSocket.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use super::{Gate, Seat, client};
use crate::page;

const MAX_CONNECTIONS: usize = 64;
const MAX_BROWSERS: usize = 16;
/// Cookies that other programs have set for localhost count too.
const LONGEST_REQUEST: usize = 16 * 1024;
const PATIENCE: Duration = Duration::from_secs(5);

struct Server {
    gate: Gate,
    seat: Seat,
    page: String,
    connections: Arc<AtomicUsize>,
    browsers: Arc<AtomicUsize>,
}

/// One of a bounded number of places, until it is dropped.
struct Ticket(Arc<AtomicUsize>);

impl Ticket {
    fn take(taken: &Arc<AtomicUsize>, most: usize) -> Option<Self> {
        let ticket = Self(Arc::clone(taken));
        (taken.fetch_add(1, SeqCst) < most).then_some(ticket)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

/// For as long as the process lives.
pub(crate) fn serve(listener: TcpListener, gate: Gate, seat: Seat) {
    let page = page::assemble(
        include_str!("../../web/src/live.html"),
        include_str!("../../web/src/live.css"),
        include_str!("../../web/src/live.js"),
    );
    let server = Arc::new(Server {
        gate,
        seat,
        page,
        connections: Arc::default(),
        browsers: Arc::default(),
    });
    for (stream, number) in listener.incoming().flatten().zip(0..) {
        if let Some(ticket) = Ticket::take(&server.connections, MAX_CONNECTIONS) {
            let server = Arc::clone(&server);
            // A connection that fails concerns nobody else.
            _ = std::thread::Builder::new()
                .spawn(move || (server.answer(stream, number), ticket).0);
        }
    }
}

fn read_head(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let (deadline, mut head) = (Instant::now() + PATIENCE, Vec::new());
    while !head.windows(4).any(|bytes| bytes == b"\r\n\r\n") && head.len() < LONGEST_REQUEST {
        // A time-out of zero is an error, which is what is wanted then.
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
    let guards = "Cache-Control: no-store\r\nReferrer-Policy: no-referrer\r\nX-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY";
    let length = body.len();
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/{kind}; charset=utf-8\r\nContent-Length: {length}\r\n{guards}\r\nConnection: close\r\n\r\n{body}"
    );
    stream.write_all(response.as_bytes())
}

impl Server {
    fn answer(&self, mut stream: TcpStream, number: u64) -> io::Result<()> {
        stream.set_write_timeout(Some(PATIENCE))?;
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
        if let Some(reason) = self.gate.refusal(header("Host"), header("Origin"), query) {
            return respond(stream, "403 Forbidden", "plain", reason);
        }
        match (path, header("Sec-WebSocket-Key")) {
            ("/", _) => respond(stream, "200 OK", "html", &self.page),
            ("/socket", Some(key)) => {
                let Some(_ticket) = Ticket::take(&self.browsers, MAX_BROWSERS) else {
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
                client::attend(stream, number, &self.seat)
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
