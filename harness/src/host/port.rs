//! Offers the board's serial port to programs on the host, as the board's USB cable does.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, Instant as WallClock};

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::text::display_path;
use avrig_config::unix::pty::Pty;
use avrig_config::warning::{Warning, WarningKind};
use avrig_engine::bench::Bench;
use avrig_sim::UsbAction;
use clap::Args;

use crate::report::terminal;

/// The real time from a program's opening the port until the board notices. Programs set the port up
/// and discard its input first, and must not lose the sketch's first words to that.
const OPENING_TIME: Duration = Duration::from_millis(200);
/// The real time that a program gets to read the last bytes, which are lost with the device.
const CLOSING_TIME: Duration = Duration::from_secs(1);
/// The most bytes that are taken ahead of the firmware. A sender of more then has to wait.
const MAX_INPUT: usize = 256;
/// The share by which two rates can differ before a frame's last bits are misread.
const BAUD_TOLERANCE: f64 = 0.05;

/// The options of the commands that can offer a port.
#[derive(Args)]
pub(crate) struct PortOptions {
    /// Offer the serial port to other programs, in real time, as a terminal device linked at this path
    #[arg(long, value_name = "PATH")]
    pub pty: Option<PathBuf>,
    /// Do not reset the board when a program opens that device
    #[arg(long, requires = "pty")]
    no_auto_reset: bool,
}

/// A terminal device that stands for the board's serial port.
pub(crate) struct HostPort {
    pty: Pty,
    /// Whether DTR is wired to the reset pin, as on a board with a USB-to-serial converter.
    has_auto_reset: bool,
    /// When the board will notice that the port has been opened. No byte passes until then.
    opens_at: Option<WallClock>,
    /// Whether the board has noticed, and the port is still open.
    is_connected: bool,
    /// The bytes that a program has sent, and the firmware has yet to get.
    input: VecDeque<u8>,
    /// The pairs of the program's rate and the firmware's that have been warned of.
    mismatches: Vec<(u32, u32)>,
}

impl PortOptions {
    /// Makes the port, if one was asked for, and says where it is.
    pub fn open(&self, bench: &mut Bench) -> Result<Option<HostPort>> {
        let Some(path) = &self.pty else {
            return Ok(None);
        };
        let target = &bench.rig.target;
        if !target.device.has_usart() {
            let chip = target.device.name();
            return Err(
                Diagnostic::new(format!("the {chip} has no serial port for --pty"))
                    .help("test software serial with a `serial` part in a scenario"),
            );
        }
        let shown = display_path(path);
        let pty = Pty::create(path).map_err(|error| {
            Diagnostic::new(format!("cannot make a serial port at {shown}: {error}")).help(
                match error.kind() {
                    ErrorKind::AlreadyExists => "remove what is there, or choose another path",
                    _ => "choose a path in a folder that can be written to, as in /tmp/board",
                },
            )
        })?;
        let port = HostPort {
            pty,
            has_auto_reset: target.has_auto_reset() && !self.no_auto_reset,
            opens_at: None,
            is_connected: false,
            input: VecDeque::new(),
            mismatches: Vec::new(),
        };
        bench.act_on_usb(UsbAction::Close);
        terminal::print(&format!("Serial port at {shown}\n"));
        Ok(Some(port))
    }
}

impl HostPort {
    /// Takes in what programs have sent, and follows their opening and closing of the port, which a
    /// board with USB of its own is told of.
    /// Returns whether the caller must now reset the board.
    pub fn poll(&mut self, bench: &mut Bench) -> bool {
        // Reading comes first, so that no byte gets ahead of the news that its sender has opened the port.
        let mut buffer = [0; MAX_INPUT];
        let count = self.pty.read(&mut buffer[..MAX_INPUT - self.input.len()]);
        self.input.extend(&buffer[..count]);
        let usage = self.pty.usage();
        if usage.was_opened {
            self.opens_at = Some(WallClock::now() + OPENING_TIME);
        }
        let has_opened = self
            .opens_at
            .take_if(|at| *at <= WallClock::now())
            .is_some();
        // The firmware must see even the briefest opening: at 1200 baud, it asks for the bootloader.
        let is_connected = has_opened || usage.is_open && self.opens_at.is_none();
        if let Some(baud) = has_opened.then(|| self.pty.baud()).flatten() {
            bench.act_on_usb(UsbAction::SetBaud(baud));
        }
        if std::mem::replace(&mut self.is_connected, is_connected) != is_connected {
            bench.act_on_usb(match is_connected {
                true => UsbAction::Open,
                false => UsbAction::Close,
            });
        }
        has_opened && self.has_auto_reset
    }

    /// Takes up to `limit` bytes that a program has sent. They wait while the firmware's receiver is off.
    pub fn read(&mut self, bench: &Bench, limit: usize) -> Vec<u8> {
        if self.opens_at.is_some() || !bench.is_open(bench.rig.target.console().into()) {
            return Vec::new();
        }
        let bytes = Vec::from_iter(self.input.drain(..limit.min(self.input.len())));
        if !bytes.is_empty() {
            self.check_baud(bench);
        }
        bytes
    }

    /// Passes the firmware's bytes on. They are lost while no program has the port open.
    pub fn write(&mut self, bench: &Bench, bytes: &[u8]) {
        if self.is_connected && !bytes.is_empty() {
            self.check_baud(bench);
            self.pty.write(bytes);
        }
    }

    /// Warns if the program's rate would garble the bytes on a real board.
    fn check_baud(&mut self, bench: &Bench) {
        let own = bench.baud(bench.rig.target.console());
        let Some((host, own)) = self.pty.baud().zip(own) else {
            return;
        };
        if f64::from(host.abs_diff(own)) > BAUD_TOLERANCE * f64::from(own)
            && !self.mismatches.contains(&(host, own))
            && !bench.rig.allowed.covers(WarningKind::Protocol, None)
        {
            self.mismatches.push((host, own));
            let diagnostic = Diagnostic::new(format!(
                "the port is open at {host} baud, but the firmware has set its USART to {own} baud"
            ))
            .note("the bytes pass unharmed here, but would not on a real board")
            .help("give both the same rate");
            terminal::print_warning(&Warning::new(WarningKind::Protocol, diagnostic));
        }
    }

    /// Removes the device, once the program that has it open has had time to read the last bytes.
    pub fn close(mut self) {
        let began = WallClock::now();
        while self.pty.usage().is_open && began.elapsed() < CLOSING_TIME {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
