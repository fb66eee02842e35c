//! Serves one browser's WebSocket.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Error, Message, WebSocket};

use super::{LiveFrame, Request, RunnerHandle};
use crate::page::live::{Command, Update};

const MAX_MESSAGE_BYTES: usize = 4096;
const FRAME_INTERVAL: Duration = Duration::from_millis(16);
const PING_INTERVAL: Duration = Duration::from_secs(1);
/// The time after which a browser that has not answered a ping counts as gone.
const PONG_TIMEOUT: Duration = Duration::from_secs(5);

/// Serves a browser until it leaves, falls silent or sends something that is not a command. Its
/// buttons are then released.
pub(super) fn serve(stream: TcpStream, client: u64, handle: &RunnerHandle) -> io::Result<()> {
    let limits = WebSocketConfig::default()
        .max_message_size(Some(MAX_MESSAGE_BYTES))
        .max_frame_size(Some(MAX_MESSAGE_BYTES));
    let mut socket = WebSocket::from_raw_socket(
        DeadlineStream {
            stream,
            deadline: Instant::now(),
        },
        Role::Server,
        Some(limits),
    );
    let (reply, replies) = crossbeam_channel::bounded(1);
    let send_request = |command| {
        _ = handle.requests.send(Request {
            client,
            command,
            reply: reply.clone(),
        })
    };

    let mut exchange_messages = || {
        let (mut shown, mut last_pong, mut last_ping): (Option<Arc<LiveFrame>>, _, _) =
            (None, Instant::now(), Instant::now());
        while last_pong.elapsed() < PONG_TIMEOUT {
            let latest = Arc::clone(&handle.latest.lock().unwrap_or_else(PoisonError::into_inner));
            if shown
                .as_ref()
                .is_none_or(|shown| !Arc::ptr_eq(shown, &latest))
            {
                latest
                    .messages(shown.as_deref())
                    .try_for_each(|text| socket.send(Message::text(text)))?;
                shown = Some(latest);
            }
            replies
                .try_iter()
                .try_for_each(|text: String| socket.send(Message::text(text)))?;
            if last_ping.elapsed() >= PING_INTERVAL {
                socket.send(Message::Ping(Default::default()))?;
                // A script is not told of pings.
                socket.send(Message::text(Update::Alive.to_json()))?;
                last_ping = Instant::now();
            }
            socket.get_mut().deadline = Instant::now() + FRAME_INTERVAL;
            match socket.read() {
                Ok(Message::Text(text)) => {
                    send_request(serde_json::from_str(&text).map_err(io::Error::other)?)
                }
                Ok(Message::Pong(_)) => last_pong = Instant::now(),
                Ok(Message::Ping(_)) => {}
                Ok(_) => break,
                Err(Error::Io(error))
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    };
    let result = exchange_messages();
    send_request(Command::Leave);
    result.map_err(io::Error::other)
}

/// A stream whose reads give up at a deadline, however slowly the bytes trickle in.
struct DeadlineStream {
    stream: TcpStream,
    deadline: Instant,
}

impl Read for DeadlineStream {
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

impl Write for DeadlineStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
