//! Tests of `--pty`, `--real-time` and `--eeprom`, with the real pyserial and avrdude.
//!
//! No check sets an upper limit on real time, but for time-outs of a minute.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::project::{Outcome, Project, path_with_tools};

/// Counts its starts in the EEPROM, and answers commands of one letter.
const SERVANT: &str = "
    uint8_t starts = eeprom_read_byte(0) + 1;
    eeprom_write_byte(0, starts);
    serial_begin();
    for (;;) switch (get()) {
        case 's': put(starts); break;
        case 'e': TIMES(256) put(~get()); break;
        case 'd': _delay_ms(300); put('d'); break;
        case 'w': wdt_enable(WDTO_15MS); put('w'); for (;;) {}
        case 'x': print(\"bye\"); return 5;
    }";
const CLIENT: &str = "
import serial, time
port = serial.Serial('board', 9600, timeout=60)
def ask(command, count=1):
    port.write(command)
    return port.read(count)
";

/// A running avrig that offers its port at `board`. Dropping it kills it.
struct Board(Child);

impl Board {
    fn start(project: &Project, arguments: &[&str]) -> Self {
        let mut command = project.command(&[arguments, &["--pty", "board"]].concat());
        let log = std::fs::File::create(project.path("log")).unwrap();
        let mut board = Self(command.stdout(Stdio::piped()).stderr(log).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(board.0.stdout.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        assert_eq!(line, "Serial port at board\n", "{}", project.read("log"));
        board
    }

    fn status(mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[track_caller]
fn client(project: &Project, script: &str) {
    let mut python = Command::new("python3");
    python.args(["-c", &format!("{CLIENT}{script}")]);
    Outcome::of(
        python
            .env("PATH", path_with_tools())
            .current_dir(project.path("")),
    )
    .ends_with(0, "");
}

const EVERY_BYTE_AND_A_REOPENING: &str = "
assert ask(b'e' + bytes(range(256)), 256) == bytes(range(255, -1, -1))
starts = ask(b's')[0]
serial.Serial('board', 9600).close()
assert ask(b's')[0] == starts, 'a second user resets nothing'
port.close()
port.open()
assert ask(b's')[0] == starts + 1
";

#[test]
fn pyserial_talks_to_the_board_in_real_time_and_resets_it_by_opening_the_port() {
    let project = Project::running(SERVANT);
    let board = Board::start(&project, &["run", "--timeout", "2min"]);
    let rest = "
began = time.monotonic()
assert ask(b'd') == b'd'
assert time.monotonic() - began > 0.24
assert ask(b'w') == b'w'
while 'watchdog' not in open('log').read() and time.monotonic() - began < 60:
    time.sleep(0.01)
assert ask(b's')[0] == starts + 2
assert 'baud' not in open('log').read()
port.baudrate = 57600
assert ask(b'x', 3) == b'bye'";
    client(&project, &format!("{EVERY_BYTE_AND_A_REOPENING}{rest}"));
    assert_eq!(board.status(), Some(5));
    let log = project.read("log");
    assert!(
        log.contains("open at 57600 baud, but the firmware has set its USART to 10000 baud"),
        "{log}"
    );
    assert!(!project.path("board").is_symlink());
}

#[test]
fn play_offers_the_port_too_and_the_link_goes_even_when_avrig_is_killed() {
    let project = Project::running(SERVANT);
    let board = Board::start(&project, &["play", "--port", "0"]);
    client(&project, EVERY_BYTE_AND_A_REOPENING);
    drop(board);
    let began = Instant::now();
    while project.path("board").is_symlink() {
        assert!(began.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn the_eeprom_outlasts_a_run_and_no_file_is_replaced_by_a_port() {
    let project = Project::running(SERVANT);
    for starts in 0..2 {
        let board = Board::start(
            &project,
            &[
                "run",
                "--eeprom",
                "e.hex",
                "--no-auto-reset",
                "--timeout",
                "2min",
            ],
        );
        client(
            &project,
            &format!("assert ask(b's')[0] == {starts}\nassert ask(b'x', 3) == b'bye'"),
        );
        assert_eq!(board.status(), Some(5));
    }
    project
        .avrig(&["run", "--pty", "e.hex"])
        .refuses("remove what is there");
    assert!(project.read("e.hex").starts_with(':'));
    project
        .avrig(&["run", "--pty", "no/board"])
        .refuses("cannot make a serial port at no/board");
    project
        .avrig(&["run", "--eeprom", "app.c"])
        .refuses("the EEPROM file app.c");
}

#[test]
fn real_time_is_no_faster_than_the_chip_even_at_rest() {
    let project = Project::running("cli()");
    let began = Instant::now();
    project
        .avrig(&["run", "--real-time", "--timeout", "400ms"])
        .ends_with(124, "after 400 ms");
    assert!(began.elapsed() > Duration::from_millis(390));
}

/// The new program runs over the address of the old one's `abort`, and has its `exit` elsewhere.
#[test]
fn avrdude_replaces_the_firmware_through_the_megas_real_bootloader() {
    let project = Project::empty();
    let bootloader =
        "/usr/share/arduino/hardware/arduino/avr/bootloaders/stk500v2/stk500boot_v2_mega2560.hex";
    project.write(
        "avrig.yaml",
        format!("target: mega2560\nfirmware: old.elf\nbootloader: {bootloader}"),
    );
    // The old one goes back to the bootloader, so that an avrdude which is late still finds that.
    project.compile(
        "old.elf",
        "atmega2560",
        "int main(void) { if (GPIOR0) abort(); asm(\"jmp 0x3E000\"); }",
    );
    let new = "int main(void) { asm(\".rept 200\\nnop\\n.endr\"); _delay_ms(300); return 7; }";
    project.compile("new.elf", "atmega2560", new);
    project.tool("avr-objcopy", &["-O", "ihex", "new.elf", "new.hex"]);
    let board = Board::start(&project, &["run", "--timeout", "1min"]);
    project.tool(
        "avrdude",
        &[
            "-p",
            "m2560",
            "-c",
            "wiring",
            "-P",
            "board",
            "-D",
            "-U",
            "flash:w:new.hex:i",
        ],
    );
    assert_eq!(board.status(), Some(7), "{}", project.read("log"));
}

#[test]
fn a_leonardo_sees_its_port_open_and_takes_1200_baud_as_a_call_for_the_bootloader() {
    let project = Project::empty();
    project.write("avrig.yaml", "target: leonardo\nfirmware: app.ino");
    project.write(
        "app.ino",
        "void setup() { while (!Serial) {} } void loop() { if (Serial.read() > 0) Serial.println(Serial.baud()); }",
    );
    let board = Board::start(
        &project,
        &["run", "--pass-on", "never", "--timeout", "1min"],
    );
    client(
        &project,
        "port.close(); port.baudrate = 57600; port.open()\nassert ask(b'b', 7) == b'57600\\r\\n'\nport.close(); port.baudrate = 1200; port.open(); port.close()",
    );
    assert_eq!(board.status(), Some(1));
    assert!(project.read("log").contains("the watchdog reset the chip"));
}
