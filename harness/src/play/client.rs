//! One browser's WebSocket.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use avrig_parts::stage;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Error, Message, WebSocket};

use super::{Command, LiveFrame, Request, Seat};
use crate::page::live::Update;

const LONGEST_MESSAGE: usize = 4096;
const FRAME: Duration = Duration::from_millis(10);
const PING: Duration = Duration::from_secs(1);
/// A browser that has not answered a ping for this long has vanished.
const SILENCE: Duration = Duration::from_secs(5);

/// Gives up reading at a deadline, however the bytes trickle in.
struct Timed {
    stream: TcpStream,
    deadline: Instant,
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self
            .deadline
            .checked_duration_since(Instant::now())
            .filter(|left| !left.is_zero());
        self.stream
            .set_read_timeout(Some(left.ok_or(ErrorKind::WouldBlock)?))?;
        self.stream.read(buffer)
    }
}

impl Write for Timed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// Until it leaves, falls silent or sends what is no command. Its buttons are then let go.
pub(super) fn attend(stream: TcpStream, client: u64, seat: &Seat) -> io::Result<()> {
    let limits = WebSocketConfig::default()
        .max_message_size(Some(LONGEST_MESSAGE))
        .max_frame_size(Some(LONGEST_MESSAGE));
    let mut socket = WebSocket::from_raw_socket(
        Timed {
            stream,
            deadline: Instant::now(),
        },
        Role::Server,
        Some(limits),
    );
    let (reply, replies) = crossbeam_channel::bounded(1);
    let ask = |command| {
        _ = seat.requests.send(Request {
            client,
            command,
            reply: reply.clone(),
        })
    };

    let mut converse = || {
        socket.send(Message::text(&seat.hello))?;
        let (mut shown, mut heard, mut pinged): (Option<Arc<LiveFrame>>, _, _) =
            (None, Instant::now(), Instant::now());
        while heard.elapsed() < SILENCE {
            let latest = Arc::clone(&seat.latest.lock().unwrap_or_else(PoisonError::into_inner));
            if shown
                .as_ref()
                .is_none_or(|shown| !Arc::ptr_eq(shown, &latest))
            {
                socket.send(Message::text(news(shown.as_deref(), &latest)))?;
                shown = Some(latest);
            }
            replies
                .try_iter()
                .try_for_each(|text: String| socket.send(Message::text(text)))?;
            if pinged.elapsed() >= PING {
                socket.send(Message::Ping(Default::default()))?;
                pinged = Instant::now();
            }
            socket.get_mut().deadline = Instant::now() + FRAME;
            match socket.read() {
                Ok(Message::Text(text)) => {
                    ask(serde_json::from_str(&text).map_err(io::Error::other)?)
                }
                Ok(Message::Pong(_)) => heard = Instant::now(),
                Ok(Message::Ping(_)) => {}
                Ok(_) => break,
                Err(Error::Io(error))
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    };
    let ending = converse();
    ask(Command::Leave);
    ending.map_err(io::Error::other)
}

/// A frame, less what the browser already shows.
fn news(shown: Option<&LiveFrame>, frame: &LiveFrame) -> String {
    let added = shown.and_then(|shown| frame.serial.strip_prefix(&*shown.serial));
    Update::Frame {
        seconds: frame.seconds,
        latency: frame.latency,
        paused: frame.paused,
        speed: frame.speed,
        fault: frame.fault.as_deref(),
        changes: stage::changes(
            shown.map_or(&[], |shown| &shown.render_states),
            &frame.render_states,
        ),
        serial: added.unwrap_or(&frame.serial),
        clears_serial: added.is_none(),
    }
    .to_json()
}
