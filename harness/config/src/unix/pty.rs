//! Makes a pseudo-terminal, which other programs open as they would a serial port.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};

/// The rate that the device has until a program sets one. No program asks for it.
const UNSET_BAUD: u32 = 50;
/// The script that removes the link `$1` to the device `$2` when its standard input closes. The system
/// does that however this process ends. A link that stayed would come to lead to another terminal.
const REMOVER: &str = r#"read _; [ "$(readlink "$1")" != "$2" ] || rm -f "$1""#;

/// The near end of a pseudo-terminal, and a link to its device. No method of it waits.
pub struct Pty {
    master: File,
    /// The queue of the device's opens and closes. It shows a close that an open follows at once.
    events: OwnedFd,
    /// How many times the device is open, as far as those events tell.
    users: usize,
    is_open: bool,
    remover: Child,
}

/// What other programs have done with a [`Pty`]'s device.
pub struct Usage {
    /// Whether one has opened it since the last look, while no other had it open.
    pub was_opened: bool,
    /// Whether one has it open now.
    pub is_open: bool,
}

impl Pty {
    /// Makes a pseudo-terminal that passes bytes unchanged, and links `link` to its device.
    ///
    /// An older link to such a device is replaced. Anything else at that path is an error.
    pub fn create(link: &Path) -> io::Result<Self> {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        let device = PathBuf::from(&*pty::ptsname(&master, [])?.to_string_lossy());
        rustix::fs::fcntl_setfl(&master, OFlags::NONBLOCK)?;
        let mut settings = tcgetattr(&master)?;
        settings.make_raw();
        settings.set_speed(UNSET_BAUD)?;
        tcsetattr(&master, OptionalActions::Now, &settings)?;
        // A device reports that it is closed only once it has been open.
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        drop(rustix::fs::open(&device, flags, Mode::empty())?);
        let events = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC)?;
        inotify::add_watch(&events, &device, WatchFlags::OPEN | WatchFlags::CLOSE)?;

        // The remover holds the device, so that its name is not given out again while the link exists.
        let remover = Command::new("/bin/sh")
            .args(["-c", REMOVER, "sh"])
            .args([&std::path::absolute(link)?, &device])
            .stdin(Stdio::piped())
            .stdout(master.try_clone()?)
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let pty = Self {
            master: master.into(),
            events,
            users: 0,
            is_open: false,
            remover,
        };
        if fs::read_link(link).is_ok_and(|old| old.parent() == device.parent()) {
            _ = fs::remove_file(link);
        }
        symlink(&device, link).map(|()| pty)
    }

    /// Returns what has been done with the device since the last call.
    pub fn usage(&mut self) -> Usage {
        let mut was_opened = false;
        let mut buffer = [MaybeUninit::uninit(); 512];
        let mut events = inotify::Reader::new(&self.events, &mut buffer);
        while let Ok(event) = events.next() {
            if event.events().contains(ReadFlags::OPEN) {
                was_opened |= self.users == 0;
                self.users += 1;
            } else {
                self.users = self.users.saturating_sub(1);
            }
        }
        let mut polled = [PollFd::new(&self.master, PollFlags::empty())];
        _ = poll(&mut polled, Some(&Timespec::default()));
        let is_open = !polled[0].revents().contains(PollFlags::HUP);
        if !is_open {
            // Equal events in a row come as one, so the count can be too high.
            self.users = 0;
        }
        if std::mem::replace(&mut self.is_open, is_open) && !is_open {
            self.discard_unread();
        }
        Usage {
            was_opened,
            is_open,
        }
    }

    /// Discards what the last program left unread, as closing a serial port does.
    fn discard_unread(&self) {
        if let Ok(settings) = tcgetattr(&self.master) {
            _ = tcsetattr(&self.master, OptionalActions::Flush, &settings);
        }
    }

    /// Returns the rate that a program has set on the device, if one has. It slows nothing down.
    pub fn baud(&self) -> Option<u32> {
        let baud = tcgetattr(&self.master).ok()?.output_speed();
        (baud > UNSET_BAUD).then_some(baud)
    }

    /// Reads what programs have written to the device, and returns the number of bytes.
    pub fn read(&mut self, buffer: &mut [u8]) -> usize {
        self.master.read(buffer).unwrap_or(0)
    }

    /// Offers bytes to the program that reads the device. Those that its buffer has no room for are lost.
    pub fn write(&mut self, bytes: &[u8]) {
        _ = self.master.write_all(bytes);
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        // Waiting closes the remover's standard input.
        _ = self.remover.wait();
    }
}
