//! `avrig play`, which runs a rig in real time and serves it to browsers.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;

use avrig_config::diagnostic::{Diagnostic, Result};
use clap::Args;

use super::Shared;
use crate::host::{EepromFile, PortOptions};
use crate::play::{self, AccessControl, Loader, Runner};
use crate::report::terminal;

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    shared: Shared,
    /// Listen on this port; 0 is any free one
    #[arg(long, value_name = "N", default_value_t = 8328)]
    port: u16,
    /// Listen on this address. Beyond loopback, browsers need the token
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// Also answer to this host name; browsers then need the token. Can be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Use this token [default: a random one, where one is needed]
    #[arg(long, value_name = "TEXT")]
    token: Option<String>,
    /// Keep the EEPROM in this Intel HEX file between runs
    #[arg(long, value_name = "FILE")]
    eeprom: Option<PathBuf>,
    #[command(flatten)]
    serial: PortOptions,
}

pub(super) fn run(arguments: &Arguments) -> Result<u8> {
    let options = arguments.shared.options();
    let access = AccessControl::new(
        arguments.host,
        &arguments.allow_host,
        arguments.token.as_deref(),
    )?;
    let read_project = || arguments.shared.project();
    let mut loader = Loader::new(&read_project, &options);
    let mut bench = loader.load()?;
    let eeprom = arguments
        .eeprom
        .as_ref()
        .map(|path| EepromFile::open(path, &mut bench));
    let (eeprom, port) = (eeprom.transpose()?, arguments.serial.open(&mut bench)?);
    let (runner, handle) = Runner::new(bench, eeprom, port);

    let wanted = SocketAddr::new(arguments.host, arguments.port);
    let refuse = |error| {
        Diagnostic::new(format!("cannot listen on {wanted}: {error}"))
            .help("choose another with --port, or 0 for any free one")
    };
    let listener = TcpListener::bind(wanted).map_err(refuse)?;
    let address = listener.local_addr().map_err(refuse)?;
    let query = access
        .token
        .as_ref()
        .map_or(String::new(), |token| format!("?token={token}"));
    terminal::print(&match address.ip().is_unspecified() {
        true => format!(
            "Play at http://localhost:{}/{query}\nFrom elsewhere, put this machine's address in place of localhost.\n",
            address.port()
        ),
        false => format!("Play at http://{address}/{query}\n"),
    });
    terminal::check_output()?;
    std::thread::spawn(move || play::serve(listener, access, handle));
    let (news, reloads) = crossbeam_channel::unbounded();
    std::thread::scope(|scope| {
        scope.spawn(move || loader.watch(&news));
        runner.run(&reloads)
    })
}
