//! Holds a running core to a budget.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::units::show_span;
use avrig_config::warning::{Warning, WarningKind};
use avrig_config::yaml::Node;
use avrig_sim::{CoreView, Event, Frequency, Image, Instant, Span};

use super::{Awake, Budget, BudgetUsage, Unit};
use crate::symbols::{Symbols, is_named};

#[derive(Clone, Copy)]
struct OpenCall {
    function: usize,
    entry: u32,
    stack: u16,
    began: Instant,
}

/// The part of a watch that is saved with its bench.
#[derive(Clone, Default)]
pub struct BudgetState {
    /// Outermost first.
    open: Vec<OpenCall>,
    slept: Span,
}

#[derive(Clone)]
pub struct BudgetMonitor {
    budget: Arc<Budget>,
    /// Where each function, and each copy of it, begins.
    entries: Vec<(u32, usize)>,
    clock: Frequency,
    ram_end: u16,
    pub run: BudgetState,
    functions: Vec<BudgetUsage>,
    stack: BudgetUsage,
    flash_bytes: u64,
    awake: Option<Awake>,
    pub warnings: Vec<Warning>,
    /// Why it stopped the chip.
    pub overrun: Option<Diagnostic>,
    /// Within the call that has just returned too late, which the chip's backtrace no longer holds.
    pub late_call: Option<u32>,
}

fn find_function(
    key: &Node,
    symbols: &Symbols<'_>,
    inlined: &BTreeSet<String>,
) -> Result<Vec<u32>> {
    let wanted = key.text("a function")?;
    if !symbols.has_names() {
        let error = key.error(format!(
            "the firmware has no symbols, so `{wanted}` cannot be found in it"
        ));
        return Err(error.help("use the ELF file, and do not strip it"));
    }
    let mut found: Vec<(String, u32)> = symbols
        .function_names()
        .filter(|(name, _)| is_named(name, wanted))
        .collect();
    if found.iter().any(|found| found.0 == wanted) {
        found.retain(|found| found.0 == wanted);
    }
    let names: BTreeSet<&str> = found.iter().map(|found| &*found.0).collect();
    match names.len() {
        1 => Ok(found.iter().map(|found| found.1).collect()),
        0 if inlined.iter().any(|name| is_named(name, wanted)) => Err(key
            .error(format!(
                "`{wanted}` was inlined away, so it has no calls to time"
            ))
            .help("mark it `__attribute__((noinline))` or `#[inline(never)]`, or name its caller")),
        0 => {
            let known = symbols
                .function_names()
                .map(|(name, _)| name.rsplit("::").next().unwrap_or_default().to_owned());
            let error = key.error(format!("the firmware has no function `{wanted}`"));
            Err(match avrig_config::diagnostic::nearest(wanted, &known.collect::<Vec<_>>()) {
                Some(near) => error.help(format!("did you mean `{near}`?")),
                None => error.help("it may be unused, or inlined in a build without debug information; `avrig profile` lists what runs"),
            })
        }
        _ => Err(key
            .error(format!("more than one function is named `{wanted}`"))
            .suggest("", names)),
    }
}

impl BudgetMonitor {
    pub fn new(budget: &Budget, image: &Image, clock: Frequency) -> Result<Self> {
        budget.check_against(image.device())?;
        let symbols = Symbols::of(image);
        let mut inlined = BTreeSet::new();
        for address in (0..image.flash().len() as u32)
            .step_by(2)
            .filter(|_| !budget.functions.is_empty())
        {
            inlined.extend(symbols.inlined_at(address));
        }
        let inlined = inlined
            .iter()
            .map(|name| crate::symbols::short_name(name))
            .collect();
        let (mut entries, mut warnings) = (Vec::new(), Vec::new());
        for (index, (key, _)) in budget.functions.iter().enumerate() {
            entries.extend(
                find_function(key, &symbols, &inlined)?
                    .into_iter()
                    .map(|entry| (entry, index)),
            );
            if inlined.iter().any(|name| is_named(name, &key.summary())) {
                let diagnostic = key.error(format!(
                    "`{}` is also inlined in places, and its time there is not checked",
                    key.summary()
                ));
                warnings.push(Warning::new(
                    WarningKind::InlinedFunction,
                    diagnostic.help("mark it `__attribute__((noinline))` or `#[inline(never)]`"),
                ));
            }
        }
        entries.sort_unstable();
        entries.dedup();
        Ok(Self {
            budget: Arc::new(budget.clone()),
            entries,
            clock,
            ram_end: *image.device().ram().end(),
            run: BudgetState::default(),
            awake: budget.awake.clone(),
            functions: budget
                .functions
                .iter()
                .map(|(key, limit)| {
                    BudgetUsage::of(key.summary(), limit.0, Unit::Cycles { calls: 0 })
                })
                .collect(),
            stack: BudgetUsage::of(
                "stack".to_owned(),
                budget.stack.as_ref().map_or(u64::MAX, |stack| stack.1),
                Unit::Bytes,
            ),
            flash_bytes: image.flash().len() as u64,
            warnings,
            overrun: None,
            late_call: None,
        })
    }

    pub fn breakpoints(&self) -> impl Iterator<Item = u32> {
        self.entries.iter().map(|entry| entry.0)
    }

    pub fn fork(&self) -> Self {
        let mut fork = self.clone();
        fork.functions
            .iter_mut()
            .for_each(|usage| usage.unit = Unit::Cycles { calls: 0 });
        fork
    }

    pub fn merge(&mut self, other: &Self) {
        for (own, other) in self
            .functions
            .iter_mut()
            .zip(&other.functions)
            .chain([(&mut self.stack, &other.stack)])
            .chain(
                self.awake
                    .iter_mut()
                    .zip(&other.awake)
                    .map(|(own, other)| (&mut own.usage, &other.usage)),
            )
        {
            own.note(other.most, &other.after);
            own.add_calls(other.calls().unwrap_or(0));
        }
    }

    /// No deeper than it has been, and within the innermost call that is being timed.
    pub(crate) fn dull_stack(&self) -> RangeInclusive<u16> {
        let lowest = self
            .budget
            .stack
            .as_ref()
            .map_or(0, |_| self.ram_end + 1 - self.stack.most as u16);
        lowest..=self.run.open.last().map_or(u16::MAX, |call| call.stack)
    }

    /// False if the budget is now broken. A call is timed from its first instruction, however that
    /// was reached, to the end of the return that takes the stack above where it was then.
    #[inline]
    pub fn observe(&mut self, event: &Event, core: CoreView<'_>, label: &Arc<str>) -> bool {
        match *event {
            Event::Breakpoint { address } => self.enter(address, core),
            Event::Return { stack, target, .. } => {
                let is_kept = self.leave(stack, core.now(), label);
                self.late_call = (!is_kept).then(|| target.saturating_sub(2));
                return is_kept;
            }
            Event::Slept { time } => self.run.slept = self.run.slept + time,
            Event::Reset => {
                self.overrun = self.unfinished_overrun(core.now());
                self.run.open.clear();
                return self.overrun.is_none();
            }
            Event::Call { stack, .. }
            | Event::Interrupt { stack, .. }
            | Event::StackPointer { stack, .. } => {
                let depth = u64::from(self.ram_end.saturating_sub(stack));
                if depth >= self.stack.most {
                    self.stack.note(depth, label);
                }
                if depth > self.stack.limit
                    && let Some((node, limit)) = &self.budget.stack
                {
                    self.overrun = Some(node.error(format!(
                        "the stack grew to {depth} bytes, and its budget is {limit}"
                    )));
                    self.late_call = None;
                    return false;
                }
            }
            _ => {}
        }
        true
    }

    fn enter(&mut self, address: u32, core: CoreView<'_>) {
        for &(entry, function) in self.entries.iter().filter(|entry| entry.0 == address) {
            let stack = core.stack();
            // A function can begin with a loop.
            if !self
                .run
                .open
                .iter()
                .rev()
                .take_while(|call| call.stack == stack)
                .any(|call| (call.entry, call.function) == (entry, function))
            {
                self.run.open.push(OpenCall {
                    function,
                    entry,
                    stack,
                    began: core.now(),
                });
                self.functions[function].add_calls(1);
            }
        }
    }

    #[inline]
    fn leave(&mut self, stack: u16, now: Instant, label: &Arc<str>) -> bool {
        while let Some(call) = self.run.open.pop_if(|call| call.stack < stack) {
            self.functions[call.function].note((now - call.began).0, label);
            if let Some(diagnostic) = self.check(call, now, "took") {
                self.overrun = Some(diagnostic);
                return false;
            }
        }
        true
    }

    fn check(&self, call: OpenCall, now: Instant, verb: &str) -> Option<Diagnostic> {
        let ((key, limit), time) = (&self.budget.functions[call.function], now - call.began);
        let show = |span: Span| format!("{} ({} cycles)", show_span(span, self.clock), span.0);
        (time > *limit).then(|| {
            key.error(format!(
                "a call of `{}` {verb} {}, and its budget is {}",
                key.summary(),
                show(time),
                show(*limit)
            ))
        })
    }

    pub(crate) fn has_call_open_since(&self, instant: Instant) -> bool {
        self.run
            .open
            .first()
            .is_some_and(|call| call.began <= instant)
    }

    /// A call that never returns must not pass for that.
    pub(crate) fn unfinished_overrun(&self, now: Instant) -> Option<Diagnostic> {
        self.run
            .open
            .iter()
            .find_map(|&call| self.check(call, now, "had not returned after"))
    }

    /// At the end of a run, by the chip's own time.
    pub(crate) fn awake_overrun(&mut self, now: Instant, label: &Arc<str>) -> Option<Diagnostic> {
        self.awake.as_mut()?.overrun(self.run.slept, now, label)
    }

    pub(crate) fn flash_overrun(&self) -> Option<Diagnostic> {
        let (node, limit) = self
            .budget
            .flash
            .as_ref()
            .filter(|flash| self.flash_bytes > flash.1)?;
        Some(node.error(format!(
            "the firmware takes {} bytes of flash, and its budget is {limit}",
            self.flash_bytes
        )))
    }

    /// At the end of a scenario.
    pub(crate) fn check_that_all_ran(&self) -> Result<()> {
        match self
            .functions
            .iter()
            .zip(&self.budget.functions)
            .find(|(usage, _)| usage.most == 0)
        {
            Some((usage, (key, _))) => {
                let what = if usage.calls() == Some(0) {
                    "never ran"
                } else {
                    "never returned"
                };
                let error = key.error(format!(
                    "`{}` {what}, so its budget checked nothing",
                    usage.what
                ));
                Err(error.help("add steps that make the firmware run it to its end"))
            }
            None => Ok(()),
        }
    }

    pub fn usage(&self) -> Vec<BudgetUsage> {
        let flash = self.budget.flash.as_ref().map(|flash| BudgetUsage {
            most: self.flash_bytes,
            ..BudgetUsage::of("flash".to_owned(), flash.1, Unit::Bytes)
        });
        let stack = self.budget.stack.as_ref().map(|_| self.stack.clone());
        self.functions
            .iter()
            .cloned()
            .chain(stack)
            .chain(flash)
            .chain(self.awake.iter().map(|awake| awake.usage.clone()))
            .collect()
    }
}
