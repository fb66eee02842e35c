//! GDB's remote protocol, for the AVR as avr-gdb knows it.

use std::net::TcpStream;
use std::time::Duration;

use avrig_sim::Chip;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use gdbstub::arch::{Arch, Registers};
use gdbstub::common::Signal;
use gdbstub::conn::ConnectionExt;
use gdbstub::stub::run_blocking::{BlockingEventLoop, Event, WaitForStopReasonError};
use gdbstub::stub::{DisconnectReason, GdbStub};
use gdbstub::target::ext::base::BaseOps;
use gdbstub::target::ext::base::singlethread::{
    SingleThreadBase, SingleThreadResume, SingleThreadResumeOps, SingleThreadSingleStep,
    SingleThreadSingleStepOps,
};
use gdbstub::target::ext::breakpoints::{
    Breakpoints, BreakpointsOps, HwBreakpoint, HwBreakpointOps, HwWatchpoint, HwWatchpointOps,
    SwBreakpoint, SwBreakpointOps, WatchKind,
};
use gdbstub::target::{Target, TargetError, TargetResult};

use super::{DATA_SPACE, Request, StopReason, Traps};

/// The address at which the EEPROM begins for avr-gdb.
const EEPROM_SPACE: u32 = 0x81_0000;
const SPL: u16 = 0x5D;
const SPH: u16 = 0x5E;
const SREG: u16 = 0x5F;
/// The time between two checks for input from the debugger while the chip runs.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Speaks the protocol on `connection` until the debugger leaves or the bench ends.
pub(super) fn serve(connection: TcpStream, requests: Sender<Request>, stops: Receiver<StopReason>) {
    let mut remote = RemoteChip { requests, stops };
    if let Ok(DisconnectReason::Kill) =
        GdbStub::new(connection).run_blocking::<RemoteChip>(&mut remote)
    {
        _ = remote.request(Request::Kill);
    }
}

/// The error that the bench's thread has ended.
struct BenchEnded;

/// The registers in avr-gdb's order: r0 to r31, SREG and SP as bytes, and then the PC.
#[derive(Clone, Debug, Default, PartialEq)]
struct RegisterFile {
    bytes: Vec<u8>,
    pc: u32,
}

/// Returns the data addresses of the bytes of a [`RegisterFile`].
fn register_addresses() -> impl Iterator<Item = u16> {
    (0..32).chain([SREG, SPL, SPH])
}

impl Registers for RegisterFile {
    type ProgramCounter = u32;

    fn pc(&self) -> u32 {
        self.pc
    }

    fn gdb_serialize(&self, write_byte: impl FnMut(Option<u8>)) {
        self.bytes
            .iter()
            .copied()
            .chain(self.pc.to_le_bytes())
            .map(Some)
            .for_each(write_byte);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> Result<(), ()> {
        let (bytes, pc) = bytes
            .split_last_chunk()
            .filter(|parts| parts.0.len() == register_addresses().count())
            .ok_or(())?;
        (self.bytes, self.pc) = (bytes.to_vec(), u32::from_le_bytes(*pc));
        Ok(())
    }
}

enum Avr {}

impl Arch for Avr {
    type Usize = u32;
    type Registers = RegisterFile;
    type BreakpointKind = usize;
    type RegId = ();
}

/// The target that `gdbstub` debugs, which passes each operation to the bench's thread.
struct RemoteChip {
    requests: Sender<Request>,
    stops: Receiver<StopReason>,
}

impl RemoteChip {
    fn request(&self, request: Request) -> Result<(), BenchEnded> {
        self.requests.send(request).map_err(|_| BenchEnded)
    }

    /// Has the bench's thread call `callback`, and waits for its result.
    fn call<T: Send + 'static>(
        &self,
        callback: impl FnOnce(&mut Chip, &mut Traps) -> T + Send + 'static,
    ) -> TargetResult<T, Self> {
        let (result_sender, result) = crossbeam_channel::bounded(1);
        self.request(Request::Call(Box::new(move |chip, traps| {
            _ = result_sender.send(callback(chip, traps))
        })))
        .map_err(TargetError::Fatal)?;
        result.recv().map_err(|_| TargetError::Fatal(BenchEnded))
    }
}

impl BlockingEventLoop for RemoteChip {
    type Target = Self;
    type Connection = TcpStream;
    type StopReason = StopReason;

    fn wait_for_stop_reason(
        remote: &mut Self,
        connection: &mut TcpStream,
    ) -> Result<Event<StopReason>, WaitForStopReasonError<BenchEnded, std::io::Error>> {
        loop {
            match remote.stops.recv_timeout(POLL_INTERVAL) {
                Ok(reason) => return Ok(Event::TargetStopped(reason)),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(WaitForStopReasonError::Target(BenchEnded));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if ConnectionExt::peek(connection)
                .map_err(WaitForStopReasonError::Connection)?
                .is_some()
            {
                return ConnectionExt::read(connection)
                    .map(Event::IncomingData)
                    .map_err(WaitForStopReasonError::Connection);
            }
        }
    }

    fn on_interrupt(remote: &mut Self) -> Result<Option<StopReason>, BenchEnded> {
        remote.request(Request::Halt).map(|()| None)
    }
}

impl Target for RemoteChip {
    type Arch = Avr;
    type Error = BenchEnded;

    fn base_ops(&mut self) -> BaseOps<'_, Avr, BenchEnded> {
        BaseOps::SingleThread(self)
    }

    fn support_breakpoints(&mut self) -> Option<BreakpointsOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadBase for RemoteChip {
    fn read_registers(&mut self, registers: &mut RegisterFile) -> TargetResult<(), Self> {
        *registers = self.call(|chip, _| RegisterFile {
            bytes: register_addresses()
                .filter_map(|address| chip.data(address))
                .collect(),
            pc: chip.pc(),
        })?;
        Ok(())
    }

    fn write_registers(&mut self, registers: &RegisterFile) -> TargetResult<(), Self> {
        let RegisterFile { bytes, pc } = registers.clone();
        self.call(move |chip, _| {
            for (address, byte) in register_addresses().zip(bytes) {
                if chip.data(address) != Some(byte) {
                    chip.set_data(address, byte);
                }
            }
            chip.set_pc(pc);
        })
    }

    fn read_addrs(&mut self, start: u32, buffer: &mut [u8]) -> TargetResult<usize, Self> {
        let addresses = start..start.saturating_add(buffer.len() as u32);
        let bytes: Vec<u8> = self.call(move |chip, _| {
            let eeprom = chip.eeprom();
            let read = |address| match address {
                EEPROM_SPACE.. => eeprom.get((address - EEPROM_SPACE) as usize).copied(),
                DATA_SPACE.. => chip.data(address as u16),
                _ => chip.flash(address),
            };
            addresses.map_while(read).collect()
        })?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        if bytes.is_empty() {
            Err(TargetError::NonFatal)
        } else {
            Ok(bytes.len())
        }
    }

    /// Writes to data memory or the EEPROM. Flash is the image under test, so a write to it is
    /// refused.
    fn write_addrs(&mut self, start: u32, bytes: &[u8]) -> TargetResult<(), Self> {
        let bytes = bytes.to_vec();
        let written = self.call(move |chip, _| {
            if let Some(offset) = start.checked_sub(EEPROM_SPACE) {
                let mut eeprom = chip.eeprom();
                eeprom
                    .get_mut(offset as usize..)?
                    .get_mut(..bytes.len())?
                    .copy_from_slice(&bytes);
                chip.load_eeprom(&eeprom);
                return Some(());
            }
            let first = start.checked_sub(DATA_SPACE)? as u16;
            chip.data(first.checked_add(u16::try_from(bytes.len().saturating_sub(1)).ok()?)?)?;
            (first..)
                .zip(bytes)
                .for_each(|(address, byte)| chip.set_data(address, byte));
            Some(())
        });
        written?.ok_or(TargetError::NonFatal)
    }

    fn support_resume(&mut self) -> Option<SingleThreadResumeOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadResume for RemoteChip {
    fn resume(&mut self, _: Option<Signal>) -> Result<(), BenchEnded> {
        self.request(Request::Continue)
    }

    fn support_single_step(&mut self) -> Option<SingleThreadSingleStepOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadSingleStep for RemoteChip {
    fn step(&mut self, _: Option<Signal>) -> Result<(), BenchEnded> {
        self.request(Request::Step)
    }
}

impl Breakpoints for RemoteChip {
    fn support_sw_breakpoint(&mut self) -> Option<SwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_breakpoint(&mut self) -> Option<HwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_watchpoint(&mut self) -> Option<HwWatchpointOps<'_, Self>> {
        Some(self)
    }
}

/// Converts a breakpoint's address to one in flash. avr-gdb puts some code addresses, such as that
/// of `break *0x100`, into data space.
fn flash_address(address: u32) -> u32 {
    address % DATA_SPACE
}

impl SwBreakpoint for RemoteChip {
    fn add_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.call(move |_, traps| traps.breakpoints.insert(flash_address(address)))
            .map(|_| true)
    }

    fn remove_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.call(move |_, traps| traps.breakpoints.remove(&flash_address(address)))
            .map(|_| true)
    }
}

impl HwBreakpoint for RemoteChip {
    fn add_hw_breakpoint(&mut self, address: u32, kind: usize) -> TargetResult<bool, Self> {
        self.add_sw_breakpoint(address, kind)
    }

    fn remove_hw_breakpoint(&mut self, address: u32, kind: usize) -> TargetResult<bool, Self> {
        self.remove_sw_breakpoint(address, kind)
    }
}

impl HwWatchpoint for RemoteChip {
    fn add_hw_watchpoint(
        &mut self,
        address: u32,
        length: u32,
        kind: WatchKind,
    ) -> TargetResult<bool, Self> {
        self.call(move |_, traps| {
            traps
                .watchpoints
                .push((address..address.saturating_add(length), kind))
        })
        .map(|()| true)
    }

    fn remove_hw_watchpoint(
        &mut self,
        address: u32,
        length: u32,
        kind: WatchKind,
    ) -> TargetResult<bool, Self> {
        let removed = (address..address.saturating_add(length), kind);
        self.call(move |_, traps| {
            traps
                .watchpoints
                .retain(|watchpoint| *watchpoint != removed)
        })
        .map(|()| true)
    }
}
