//! Holds the steps that come with avrig, a file each.
//!
//! A file has the step's `KIND` and constants, its type, the function that reads it, and then its
//! [`Action`](crate::step::Action).

mod check_bounds;
mod cut_power;
mod expect;
mod explore;
mod fuzz;
mod generated;
mod hold;
mod i2c;
mod include;
mod monkey;
mod never;
mod pause;
mod power_cycle;
mod press;
mod race;
mod repeat;
mod reset;
mod screenshot;
mod send;
mod send_file;
mod set;
mod snapshot;
mod usb;
mod wait;
mod watch_races;

pub use self::explore::{LIMIT, read_limit};
pub use self::generated::run_nodes;
pub use self::never::read_never;
pub(crate) use self::never::read_nevers;
pub use self::press::{GAP, HOLD, INPUTS};
pub use self::snapshot::shown_parts;
use crate::step::StepKinds;

/// Every built-in type of step.
pub static KINDS: StepKinds = &[
    &press::KIND,
    &hold::DOWN,
    &hold::UP,
    &set::KIND,
    &send_file::KIND,
    &send::KIND,
    &usb::KIND,
    &wait::KIND,
    &never::KIND,
    &expect::KIND,
    &snapshot::KIND,
    &screenshot::KIND,
    &i2c::KIND,
    &reset::KIND,
    &power_cycle::KIND,
    &include::KIND,
    &repeat::KIND,
    &explore::KIND,
    &monkey::KIND,
    &cut_power::KIND,
    &race::KIND,
    &watch_races::KIND,
    &pause::KIND,
    &fuzz::KIND,
    &check_bounds::KIND,
    &fuzz::hang::KIND,
];
