//! Datasheet, "Power Management and Sleep Modes". simavr ignores both the mode and its enable bit.

use crate::device::Device;
use crate::raw::Core;
use crate::register::Bit;
use crate::time::Span;

const SMCR: u16 = 0x53;
const SLEEP_ENABLE: Bit = Bit::new(SMCR, 0);
/// What the fuses of the Uno and the Mega select: 16K cycles for the crystal to settle.
const OSCILLATOR_START_UP: Span = Span(16 * 1024);
const STANDBY_START_UP: Span = Span(6);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum SleepMode {
    #[default]
    Idle,
    AdcNoiseReduction,
    PowerDown,
    PowerSave,
    Standby,
    ExtendedStandby,
}

/// A clock that sleep can stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClockDomain {
    /// Needs no clock, or has an oscillator of its own.
    Always,
    Io,
    Adc,
    /// Timer 2, on its watch crystal.
    Asynchronous,
}

impl SleepMode {
    /// The mode that a SLEEP instruction would enter now. `None` if it would do nothing.
    pub fn selected(core: &Core, device: &Device) -> Option<Self> {
        if device.peripherals.is_none() {
            // Its sleep bits may be anywhere.
            return Some(Self::Idle);
        }
        let mode = match core.get(SMCR) >> 1 & 7 {
            1 => Self::AdcNoiseReduction,
            2 => Self::PowerDown,
            3 => Self::PowerSave,
            6 => Self::Standby,
            7 => Self::ExtendedStandby,
            _ => Self::Idle,
        };
        core.is_set(SLEEP_ENABLE).then_some(mode)
    }

    pub fn keeps(self, domain: ClockDomain) -> bool {
        match domain {
            ClockDomain::Always => true,
            ClockDomain::Io => self == Self::Idle,
            ClockDomain::Adc => matches!(self, Self::Idle | Self::AdcNoiseReduction),
            ClockDomain::Asynchronous => !matches!(self, Self::PowerDown | Self::Standby),
        }
    }

    /// Whether this vector ends the sleep.
    pub fn is_woken_by(self, device: &Device, vector: u8) -> bool {
        match device
            .vectors
            .get(usize::from(vector))
            .copied()
            .unwrap_or_default()
        {
            _ if self == Self::Idle => true,
            "WDT" | "TWI" => true,
            "ADC" | "EE_READY" | "SPM_READY" => self.keeps(ClockDomain::Adc),
            name if name.starts_with("TIMER2") => self.keeps(ClockDomain::Asynchronous),
            name => name.starts_with("INT") || name.starts_with("PCINT"),
        }
    }

    /// From the waking event until the clocks run again.
    pub fn start_up(self) -> Span {
        match self {
            Self::Idle | Self::AdcNoiseReduction => Span::ZERO,
            Self::Standby | Self::ExtendedStandby => STANDBY_START_UP,
            Self::PowerDown | Self::PowerSave => OSCILLATOR_START_UP,
        }
    }
}
