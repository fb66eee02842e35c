//! Reads what an entry of `set` drives, and a single value for it.

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::units;
use avrig_config::yaml::Node;
use avrig_sim::Level;

use crate::condition::{read_level, unknown_subject};
use crate::rig::Rig;
use crate::stimulus::{Target, Value};

/// Reads a key of `set`, and one value for it.
pub(super) fn read(key: &Node, value: &Node, rig: &Rig) -> Result<(Target, Value)> {
    if let Some(setting) = rig.parts.read_setting(key, value) {
        return setting.map(|setting| (Target::Part(setting), Value::Number(setting.value())));
    }
    let name = key.text("a name")?;
    if let Some(index) = rig.parts.index_of(name) {
        return Err(cannot_be_set(key, name, rig.parts.kind(index)));
    }
    if name.eq_ignore_ascii_case("VCC") {
        let supply = units::supply(value)?;
        return Ok((Target::Supply, volts(supply.microvolts())));
    }
    let pin = rig.target.find_pin(name);
    let pin = pin.ok_or_else(|| unknown_subject(key, name, rig, &["VCC"]))?;
    let help = "write `high`, `low`, `floating` or a voltage such as `2.5V`";
    let value = match read_level(value) {
        Ok(Level::LOW) => Value::Low,
        Ok(Level::HIGH) => Value::High,
        Ok(_) => Value::Floating,
        Err(_) => {
            let supply = rig.target.options.supply;
            volts(units::microvolts(value, "a level", help, supply)?)
        }
    };
    Ok((Target::Pin(pin), value))
}

fn volts(microvolts: u32) -> Value {
    Value::Number(f64::from(microvolts) / 1e6)
}

fn cannot_be_set(key: &Node, name: &str, kind: &str) -> Diagnostic {
    key.error(format!("`{name}` is a {kind}, which cannot be set"))
        .help("`set` takes pins, switches, the quantities of sensors, and a module's fault, as in `NAME.fault: unplugged`; a button takes `press`, `down` and `up`")
}
