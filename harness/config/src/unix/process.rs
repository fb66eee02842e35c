//! Keeps a child process from outliving this process.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Output, Stdio};

/// The script of the group's leader. It waits for its standard input to close, and then ends the
/// group. It does the same if a member stops to wait for the terminal, which it cannot have.
const LEADER: &str =
    "trap : HUP TERM TTIN TTOU; read _; kill 0; kill -CONT 0; sleep 2; kill -KILL 0";

/// Runs a command to its end and captures its output. If this process ends first, so do the command
/// and its children.
///
/// They run in a process group whose leader reads a pipe from this process. The system closes that
/// pipe however the process ends, so this needs no signal handler, which a library must not install.
pub fn output(command: &mut Command) -> io::Result<Output> {
    let leader = Command::new("/bin/sh")
        .args(["-c", LEADER])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .map(Leader)?;
    command.process_group(leader.0.id().cast_signed()).output()
}

/// Returns whether a process was ended by SIGTERM, as one is that [`output`] finds waiting for the terminal.
pub fn was_terminated(status: ExitStatus) -> bool {
    const SIGTERM: i32 = 15;
    status.signal() == Some(SIGTERM)
}

/// A group's leader. Dropping it ends only the leader, so a server that the command started lives on.
struct Leader(Child);

impl Drop for Leader {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
