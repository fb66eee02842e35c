//! From each of Wokwi's parts to the parts of a rig.

use avrig_config::diagnostic::Result;
use avrig_config::yaml::Node;

use super::At;
use super::builder::{Builder, Keys};
use super::diagram::Part;

const BAR_GRAPH_LEDS: usize = 10;
const DIP_SWITCHES: usize = 8;
const LARGEST_READING: u64 = 1023;

pub(super) fn supply(part: &Part, _: &mut Builder<'_>) -> Result<()> {
    let voltage = part.attribute_or("voltage", "5");
    voltage.choice(
        "a `voltage` that avrig can simulate",
        &[("5", ()), ("5.0", ()), ("5V", ())],
    )
}

pub(super) fn logic_analyzer(part: &Part, _: &mut Builder<'_>) -> Result<()> {
    let said = part.at().0.error(format!(
        "the logic analyzer `{}` records nothing in avrig",
        part.id
    ));
    super::warn(&said.help("`--vcd FOLDER` records the pins"));
    Ok(())
}

pub(super) fn resistor(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    let ends = rig.pair(part, ["1", "2"]);
    // One that a wire bridges does nothing.
    if ends[0].summary() != ends[1].summary() {
        let (between, ohms) = (
            ("between", part.at().list(ends)),
            part.attribute_or("value", "1000"),
        );
        match &*ohms.summary() {
            "0" => rig.add(part, "", "wire", vec![between]),
            _ => rig.add(part, "", "resistor", vec![between, ("ohms", ohms)]),
        }
    }
    Ok(())
}

fn add_led(part: &Part, rig: &mut Builder<'_>, suffix: &str, anode: &str, cathode: &str) {
    let cathode = match rig.terminal(part, cathode) {
        ground if ground.summary() == "GND" => ground,
        _ => rig.live_terminal(part, cathode),
    };
    let keys = vec![
        ("anode", rig.live_terminal(part, anode)),
        ("cathode", cathode),
    ];
    rig.add(part, suffix, "led", keys);
}

pub(super) fn led(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    add_led(part, rig, "", "A", "C");
    Ok(())
}

pub(super) fn bar_graph(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    let (at, name) = (part.at(), rig.circuit.name(&part.id));
    for number in 1..=BAR_GRAPH_LEDS {
        add_led(
            part,
            rig,
            &format!(".{number}"),
            &format!("A{number}"),
            &format!("C{number}"),
        );
    }
    let row = (1..=BAR_GRAPH_LEDS).map(|number| at.text(format!("{name}.{number}")));
    rig.add(part, "", "grid", vec![("rows", at.list([at.list(row)]))]);
    Ok(())
}

pub(super) fn rgb_led(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    let mut keys = rig.live(
        part,
        &[
            ("red", "R"),
            ("green", "G"),
            ("blue", "B"),
            ("common", "COM"),
        ],
    );
    keys.push(("common-is", part.attribute_or("common", "anode")));
    rig.add(part, "", "rgb-led", keys);
    Ok(())
}

pub(super) fn seven_segment(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    if let Some((_, end)) = rig.circuit.wiring(&part.leg("CLN")) {
        return Err(end
            .error("avrig's seven-segment displays have no colon")
            .help("leave `CLN` unwired, or put an LED there"));
    }
    let segments = ["A", "B", "C", "D", "E", "F", "G", "DP"];
    let segments = rig.live_list(part, &segments[..7 + usize::from(rig.is_wired(part, "DP"))]);
    let common = match part.count("digits", "1", 1..=4)? {
        1 if !rig.is_wired(part, "DIG1") => rig.live_list(part, ["COM"]),
        digits => rig.live_list(part, (1..=digits).map(|digit| format!("DIG{digit}"))),
    };
    let keys = vec![
        ("segments", segments),
        ("common", common),
        ("common-is", part.attribute_or("common", "anode")),
    ];
    rig.add(part, "", "seven-segment", keys);
    Ok(())
}

/// Contacts bounce unless that is switched off.
fn with_bounce(part: &Part, mut keys: Keys) -> Keys {
    let is_off = part
        .attribute("bounce")
        .is_some_and(|bounce| bounce.summary() == "0");
    keys.extend(is_off.then(|| ("bounce", part.at().text("0ms"))));
    keys
}

pub(super) fn button(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    let [pin, to] = rig.pair(part, ["1", "2"]);
    if pin.summary() == to.summary() {
        let error = part.at().0.error(format!(
            "wires join both sides of `{}`, so pressing it does nothing",
            part.id
        ));
        return Err(error.help("`1.l` and `1.r` are one side, and `2.l` and `2.r` the other"));
    }
    rig.add(
        part,
        "",
        "button",
        with_bounce(part, vec![("pin", pin), ("to", to)]),
    );
    Ok(())
}

pub(super) fn slide_switch(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    let mut keys = rig.live(part, &[("pin", "2"), ("off", "1"), ("on", "3")]);
    keys.push(("position", part.attribute_or("value", "0")));
    rig.add(part, "", "switch", with_bounce(part, keys));
    Ok(())
}

pub(super) fn dip_switch(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    for number in 1..=DIP_SWITCHES {
        let [pin, on] = rig.pair(part, [&format!("{number}a"), &format!("{number}b")]);
        rig.add(
            part,
            &format!(".{number}"),
            "switch",
            vec![("pin", pin), ("on", on)],
        );
    }
    Ok(())
}

pub(super) fn keypad(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    let columns = part.count("columns", "4", 3..=4)?;
    let mut keys = vec![
        ("rows", rig.live_list(part, ["R1", "R2", "R3", "R4"])),
        (
            "columns",
            rig.live_list(part, &["C1", "C2", "C3", "C4"][..columns]),
        ),
    ];
    if let Some(labels) = part.attribute("keys") {
        // There are four labels for each row, however many columns it has. A key with no label
        // of its own goes by its place.
        let (at, labels) = (At(labels), labels.list("labels")?);
        let names: Vec<String> = labels.iter().map(Node::summary).collect();
        let name = |row: usize, column: usize| match names.get(row * 4 + column) {
            Some(name)
                if !name.trim().is_empty()
                    && names.iter().filter(|other| *other == name).count() == 1 =>
            {
                at.text(name)
            }
            _ => at.text(format!("R{}C{}", row + 1, column + 1)),
        };
        keys.push((
            "keys",
            at.list((0..4).map(|row| at.list((0..columns).map(|column| name(row, column))))),
        ));
    }
    rig.add(part, "", "keypad", keys);
    Ok(())
}

pub(super) fn potentiometer(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    // The ADC reads `value` from there up to the next 1024th.
    let percent = match part.count("value", "0", 0..=LARGEST_READING)? {
        0 => 0.0,
        reading => (reading as f64 + 0.5) / 10.24,
    };
    let mut keys = rig.live(part, &[("pin", "SIG")]);
    keys.push(("position", part.at().text(format!("{percent:.6}%"))));
    rig.add(part, "", "potentiometer", keys);
    Ok(())
}

pub(super) fn joystick(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    for (suffix, leg) in [(".x", "HORZ"), (".y", "VERT")] {
        let keys = rig.live(part, &[("pin", leg)]);
        rig.add(part, suffix, "potentiometer", keys);
    }
    let keys = rig.live(part, &[("pin", "SEL")]);
    rig.add(part, "", "button", with_bounce(part, keys));
    Ok(())
}

pub(super) fn buzzer(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    let [pin, to] = rig.pair(part, ["2", "1"]);
    rig.add(part, "", "buzzer", vec![("pin", pin), ("to", to)]);
    Ok(())
}

pub(super) fn servo(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    let keys = rig.live(part, &[("pin", "PWM")]);
    rig.add(part, "", "servo", keys);
    Ok(())
}

pub(super) fn shift_register(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    let mut keys = rig.live(
        part,
        &[("data", "DS"), ("clock", "SHCP"), ("latch", "STCP")],
    );
    keys.extend(rig.optional(part, &[("enable", "OE"), ("clear", "MR")]));
    rig.add(part, "", "74hc595", keys);
    Ok(())
}

fn on_i2c(part: &Part, rig: &mut Builder<'_>, [data, clock]: [&str; 2]) -> Keys {
    let mut keys = rig.live(part, &[("sda", data), ("scl", clock)]);
    let address = part
        .attribute("i2cAddress")
        .or(part.attribute("i2c-address"));
    keys.extend(address.map(|address| ("address", address.clone())));
    keys
}

pub(super) fn lcd(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    part.attribute_or("variant", "A00")
        .choice("a `variant` that avrig can simulate", &[("A00", ())])?;
    let is_i2c = part
        .attribute_or("pins", "full")
        .choice("a value of `pins`", &[("full", false), ("i2c", true)])?;
    let (kind, mut keys) = if is_i2c {
        ("hd44780-i2c", on_i2c(part, rig, ["SDA", "SCL"]))
    } else {
        let mut keys = rig.live(part, &[("rs", "RS"), ("enable", "E")]);
        keys.extend(rig.optional(part, &[("rw", "RW")]));
        let lowest = if rig.is_wired(part, "D0") { 0 } else { 4 };
        keys.push((
            "data",
            rig.live_list(part, (lowest..8).map(|bit| format!("D{bit}"))),
        ));
        ("hd44780", keys)
    };
    let [columns, rows] = if part.kind == "wokwi-lcd2004" {
        ["20", "4"]
    } else {
        ["16", "2"]
    };
    keys.extend([
        ("columns", part.at().text(columns)),
        ("rows", part.at().text(rows)),
    ]);
    rig.add(part, "", kind, keys);
    Ok(())
}

pub(super) fn screen(part: &Part, rig: &mut Builder<'_>) -> Result<()> {
    let legs = if part.kind == "board-ssd1306" {
        ["SDA", "SCL"]
    } else {
        ["DATA", "CLK"]
    };
    let keys = on_i2c(part, rig, legs);
    rig.add(part, "", "ssd1306", keys);
    Ok(())
}
