//! The `set` step.

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::units;
use avrig_config::yaml::{Entry, Fields, Node};
use avrig_parts::Setting;
use avrig_parts::nets::{Signal, Strength};
use avrig_sim::{Pin, Supply};

use crate::condition::{read_level, unknown_subject};
use crate::rig::Rig;
use crate::session::{Session, StepResult};
use crate::step::{Action, Role, Step, StepKind, StepReader};

pub(super) const KIND: StepKind = StepKind::new(
    Key::required(
        "set",
        ValueType::Map,
        "Moves a part or the supply, or drives a pin",
    ),
    Role::Input,
    read,
);

/// The changes, each with the name of what is set and its new value in words.
struct Set(Vec<(Change, String, String)>);

enum Change {
    Pin(Pin, Signal),
    Supply(Supply),
    Part(Setting),
}

fn read(value: &Node, _: &Fields<'_>, reader: &mut StepReader) -> Result<Box<dyn Action>> {
    let entries = value.entries("parts or pins with their values, such as `{ D2: low }`")?;
    if entries.is_empty() {
        return Err(value
            .error("this sets nothing")
            .help("name a pin or a part, as in `{ D2: low }`"));
    }
    let read = |entry: &Entry| {
        Ok((
            read_change(entry, &reader.rig)?,
            entry.name.to_string(),
            entry.value.summary(),
        ))
    };
    Ok(Box::new(Set(entries
        .iter()
        .map(read)
        .collect::<Result<_>>()?)))
}

fn read_change(Entry { name, key, value }: &Entry, rig: &Rig) -> Result<Change> {
    if let Some(setting) = rig.parts.read_setting(key, value) {
        return setting.map(Change::Part);
    }
    if let Some(index) = rig.parts.index_of(name) {
        let error = key.error(format!(
            "`{name}` is a {}, which cannot be set",
            rig.parts.kind(index)
        ));
        return Err(error.help("`set` takes pins, switches, the quantities of sensors, and a module's fault, as in `NAME.fault: unplugged`; a button takes `press`, `down` and `up`"));
    }
    if name.eq_ignore_ascii_case("VCC") {
        return units::supply(value).map(Change::Supply);
    }
    let pin = rig
        .target
        .find_pin(name)
        .ok_or_else(|| unknown_subject(key, name, rig, &["VCC"]))?;
    let help = "write `high`, `low`, `floating` or a voltage such as `2.5V`";
    let voltage = |_| {
        units::microvolts(value, "a level", help, rig.target.options.supply)
            .map(|microvolts| Signal::at_voltage(Strength::Source, microvolts))
    };
    let level = read_level(value).map(|level| Signal::new(Strength::Source, level));
    Ok(Change::Pin(pin, level.or_else(voltage)?))
}

impl Action for Set {
    fn run(&self, session: &mut Session, step: &Step) -> StepResult {
        for (change, name, value) in &self.0 {
            session
                .bench
                .add_recent_event(format!("set {name} to {value}"));
            match *change {
                Change::Pin(pin, signal) => session.bench.force_pin(pin, signal),
                Change::Supply(supply) => session.bench.set_supply(supply),
                Change::Part(setting) => session.bench.set_part(setting),
            }
        }
        session.record_instant_input(&step.source);
        Ok(())
    }

    fn moves(&self) -> Vec<String> {
        self.0.iter().map(|change| change.1.clone()).collect()
    }
}
