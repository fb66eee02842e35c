//! Detects races between interrupt handlers and the code that they interrupt, as they happen.
//!
//! The detector sees every instruction. It reports only what did harm: a value that a variable never
//! had, or a change that was undone. An access that was merely unguarded is no finding.

mod access_log;
mod context;
mod data_flow;
mod data_map;
mod lost_update;
mod race;
mod timer_temp;
mod torn_read;
mod torn_write;

use std::sync::Arc;

pub use self::access_log::{AccessLog, HandlerRun, Restart, Site, Touch, Visit};
use self::context::{Context, Transfer};
use self::data_flow::{DataFlow, Origins, Use};
use self::data_map::Cell;
pub use self::data_map::{DataMap, Link};
use self::lost_update::Updates;
pub use self::race::{Race, RaceKind};
use self::torn_read::Tears;
use self::torn_write::WordUses;
use crate::isa::data_access;
use crate::isa::decode::{Instruction, Mnemonic, decode};
use crate::raw::Core;
use crate::time::Instant;

/// Follows the core instruction by instruction, and finds torn reads, torn writes and lost updates.
#[derive(Clone)]
pub(crate) struct RaceDetector {
    map: Arc<DataMap>,
    /// Holds for each task its own context, and then those of the handlers that have interrupted it.
    tasks: Vec<Vec<Context>>,
    flow: DataFlow,
    updates: Updates,
    tears: Tears,
    word_uses: WordUses,
    /// Holds one bit for each vector whose own enable bit is set.
    enabled: u64,
    pub log: Option<AccessLog>,
}

/// Describes the instruction that is about to run, with what it will overwrite.
pub(crate) struct Upcoming {
    site: u32,
    at: Instant,
    task: usize,
    instruction: Instruction,
    /// Holds the values of the registers that the operands `d` and `r` would name.
    operands: [u8; 2],
    /// Gives the address that it loads or stores, whether it stores, and what is there now.
    access: Option<(u16, bool, u8)>,
    /// Whether it moves a whole byte between that address and the register `d`.
    moves_byte: bool,
}

/// Tells where the core is, beyond what its registers show.
#[derive(Clone, Copy)]
pub(crate) struct Position<'a> {
    pub core: &'a Core,
    /// Gives the number of the running task.
    pub task: usize,
    /// Gives the stack pointer at which that task's stack is empty.
    pub stack_top: u16,
}

impl RaceDetector {
    /// Makes a detector that begins within these handlers, which are listed outermost first, each with
    /// the stack pointer at its entry.
    pub fn new(
        map: Arc<DataMap>,
        log: Option<AccessLog>,
        position: Position<'_>,
        handlers: impl Iterator<Item = (u8, u16)>,
    ) -> Self {
        let size = map.len();
        let mut detector = Self {
            map,
            tasks: Vec::new(),
            flow: DataFlow::new(size),
            updates: Updates::new(size),
            tears: Tears::default(),
            word_uses: WordUses::new(size),
            enabled: enabled_vectors(position.core),
            log,
        };
        for (depth, (vector, stack)) in handlers.enumerate() {
            let handler = Context::of_handler(vector, Instant(depth as u64), stack, depth + 1);
            contexts_of(&mut detector.tasks, position.task).push(handler);
        }
        detector
    }

    /// Forgets all that was under way, since the program has begun anew.
    pub fn restart(&mut self, position: Position<'_>) {
        let (map, log) = (Arc::clone(&self.map), self.log.take());
        *self = Self::new(map, log, position, std::iter::empty());
    }

    /// Returns whether a value has been torn, and may yet be used.
    pub fn has_open_tear(&self) -> bool {
        self.tears.is_any_open()
    }

    /// Notes that the core is about to enter a handler, which was requested at `requested`.
    pub fn enter(&mut self, position: Position<'_>, vector: u8, requested: Instant) {
        let core = position.core;
        let contexts = contexts_of(&mut self.tasks, position.task);
        let interrupted = innermost(contexts);
        interrupted.note_interruption(core);
        let stack = (core.stack_pointer()).wrapping_sub(core.address_bytes().into());
        let mut handler = Context::of_handler(vector, core.now(), stack, interrupted.depth + 1);
        if let Some(log) = &mut self.log {
            log.note_boundary(interrupted, core, self.enabled);
            log.begin_run(&mut handler, requested, core);
        }
        contexts.push(handler);
    }

    /// Looks at the instruction that is about to run.
    pub fn before(&mut self, position: Position<'_>) -> Upcoming {
        let core = position.core;
        let site = core.pc();
        if let Some(log) = &mut self.log
            && core.interrupts_enabled()
            && !core.is_in_interrupt_shadow()
        {
            let context = innermost(contexts_of(&mut self.tasks, position.task));
            log.note_boundary(context, core, self.enabled);
        }
        let instruction = decode(site as usize / 2, |word| core.flash_word(2 * word as u32));
        let (d, r) = (instruction.operands.d, instruction.operands.r);
        let access = match instruction.mnemonic {
            Mnemonic::SetBit => Some((d.into(), true)),
            Mnemonic::SkipOnIo => Some(((d & 0x7F).into(), false)),
            mnemonic
                if mnemonic.can_access_io()
                    || matches!(mnemonic, Mnemonic::Push | Mnemonic::Pop) =>
            {
                data_access(
                    core.flash_word(site),
                    core.flash_word(site + 2),
                    core.pointers(),
                )
                .map(|access| (access.address, access.is_store))
            }
            _ => None,
        };
        let access = access.filter(|access| usize::from(access.0) < self.map.len());
        let toggled = access.and_then(|(address, is_store)| match self.map.cell(address) {
            Cell::Toggles(port) if is_store => Some(port),
            _ => None,
        });
        Upcoming {
            site,
            at: core.now(),
            task: position.task,
            instruction,
            operands: [d, r].map(|register| core.get(u16::from(register % 32))),
            access: access.map(|(address, is_store)| {
                let address = toggled.unwrap_or(address);
                (address, is_store, core.get(address))
            }),
            moves_byte: toggled.is_none()
                && !matches!(instruction.mnemonic, Mnemonic::SetBit | Mnemonic::SkipOnIo),
        }
    }

    /// Follows an instruction that has just run, and returns the race that it has completed.
    /// `temp_of` gives the TEMP register of a timer, by its index.
    pub fn after(
        &mut self,
        done: &Upcoming,
        position: Position<'_>,
        temp_of: impl Fn(u8) -> u8,
    ) -> Option<Race> {
        let (core, mnemonic) = (position.core, done.instruction.mnemonic);
        let context = innermost(contexts_of(&mut self.tasks, done.task));
        context.instructions += 1;
        let used = self.flow.execute(&done.instruction, done.operands);
        if let Some(Use::Decision { origins, .. }) = &used {
            self.updates
                .note_decision(context, origins, core.stack_pointer());
        }
        let mut race = self.tears.judge(context, used.as_ref(), &self.updates);
        race = race.or_else(|| torn_write::conclude(context, &self.word_uses, false));

        let register = done.instruction.operands.d;
        match (mnemonic, done.access) {
            (Mnemonic::Push, Some((address, ..))) => self.flow.push(register, address),
            (Mnemonic::Pop, Some((address, ..))) => self.flow.pop(register, address),
            (_, Some(access)) => race = race.or(self.access(done, access, position, temp_of)),
            (Mnemonic::Ret | Mnemonic::Reti, _) => self.leave_handlers(position),
            _ => {}
        }
        race.filter(|race| !self.map.is_ignored(race.addresses.start))
    }

    /// Follows a load or a store.
    fn access(
        &mut self,
        done: &Upcoming,
        (address, is_store, old): (u16, bool, u8),
        position: Position<'_>,
        temp_of: impl Fn(u8) -> u8,
    ) -> Option<Race> {
        let core = position.core;
        let contexts = contexts_of(&mut self.tasks, done.task);
        let context = innermost(contexts);
        let register = done.instruction.operands.d;
        let is_on_stack = (core.stack_pointer()..=position.stack_top).contains(&address);
        let transfer = Transfer {
            site: done.site,
            at: done.at,
            address,
            register,
            old,
            new: core.get(address),
        };
        let cell = self.map.cell(address);
        let mut origins = Origins::default();
        match (done.moves_byte, is_store) {
            (false, _) => {}
            (true, true) => origins = self.flow.store(register, address, is_on_stack),
            (true, false) => self.flow.load(register, address, done.at),
        }
        if is_store && self.map.is_register(address) {
            let before = std::mem::replace(&mut self.enabled, enabled_vectors(core));
            if let Some(log) = &mut self.log {
                log.note_register_write(context, &transfer, before & !self.enabled, &self.map);
            }
        }
        let exposed = match is_store && !is_on_stack {
            true => self
                .tears
                .note_store(context, &origins, self.map.is_register(address)),
            false => None,
        };
        if is_on_stack && context.owns_frame_at(address) {
            return exposed;
        }

        let race = match cell {
            Cell::Volatile | Cell::Toggles(_) => return exposed,
            Cell::Wide(wide) => {
                if !is_store && !wide.is_read_through_temp {
                    return exposed;
                }
                if let Some(log) = &mut self.log {
                    log.note_access(context, Touch::of_temp(wide.temp_address), false);
                }
                let temp = temp_of(wide.timer);
                return exposed.or(timer_temp::access(
                    contexts, &transfer, is_store, wide, temp,
                ));
            }
            Cell::Memory if is_store => {
                let torn =
                    torn_write::store(context, &transfer, &mut self.word_uses, &self.map, core);
                let origins = done.moves_byte.then_some(&origins);
                self.updates.store(context, &transfer, origins).or(torn)
            }
            Cell::Memory => {
                self.updates.load(context, &transfer, core);
                if done.moves_byte
                    && let Some(low) =
                        self.tears
                            .load(context, &transfer, &self.map, &self.updates, core)
                {
                    self.word_uses.note(low, context, &transfer, true);
                    if let Some(log) = self
                        .log
                        .as_mut()
                        .filter(|_| context.was_open_before(done.site))
                    {
                        log.split_reads.insert(low);
                    }
                }
                None
            }
        };
        if let Some(log) = &mut self.log {
            log.note_access(context, Touch::of(&transfer, is_store), is_on_stack);
        }
        exposed.or(race)
    }

    /// Ends the handlers that a return has left. It goes by the stack pointer, since a kernel may leave
    /// one by RET.
    fn leave_handlers(&mut self, position: Position<'_>) {
        let stack = position.core.stack_pointer();
        let contexts = contexts_of(&mut self.tasks, position.task);
        while let Some(handler) = contexts.pop_if(|context| context.has_ended_at(stack)) {
            if let Some(log) = &mut self.log {
                log.end_run(handler, position.core.now());
            }
        }
    }
}

fn contexts_of(tasks: &mut Vec<Vec<Context>>, task: usize) -> &mut Vec<Context> {
    while tasks.len() <= task {
        tasks.push(vec![Context::of_task(tasks.len())]);
    }
    &mut tasks[task]
}

fn innermost(contexts: &mut [Context]) -> &mut Context {
    contexts
        .last_mut()
        .expect("a task's own context never ends")
}

fn enabled_vectors(core: &Core) -> u64 {
    let is_enabled = |&vector: &u8| core.is_set(core.vector_bits(vector).enable);
    (1..64).filter(is_enabled).map(|vector| 1 << vector).sum()
}
