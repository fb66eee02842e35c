//! Reads a signal from an entry of `set`.

use std::sync::Arc;

use avrig_config::diagnostic::Result;
use avrig_config::keys::{Key, ValueType};
use avrig_config::units::{self, decimal};
use avrig_config::yaml::{self, Entry, Fields, Node};
use avrig_sim::{Frequency, Supply};

use super::value;
use crate::rig::Rig;
use crate::stimulus::recording::{self, Recording, Selection};
use crate::stimulus::{Scale, Shape, Stimulus, Target, Value};

/// The keys of a signal.
pub(super) const KEYS: &[Key] = &[
    Key::optional("square", ValueType::Text, "A square wave of this frequency"),
    Key::optional("sine", ValueType::Text, "A sine of this frequency"),
    Key::optional("ramp", ValueType::List, "A ramp through these values"),
    Key::optional(
        "waveform",
        ValueType::Any,
        "A VCD or CSV file, or a list of levels with their spans",
    ),
    Key::optional("duty", ValueType::Percentage, "The share that is high"),
    Key::optional("between", ValueType::List, "The low and the high value"),
    Key::optional("over", ValueType::Span, "How long the ramp takes"),
    Key::optional("step", ValueType::Span, "How long each value is held"),
    Key::optional("channel", ValueType::Text, "The signal in the file"),
    Key::optional("rate", ValueType::Text, "The file's samples a second"),
    Key::optional("delay", ValueType::Span, "The time before it begins"),
    Key::optional("repeat", ValueType::Number, "How often, or `forever`"),
];

/// The steps in a period of a sine, and from one point of a ramp to the next.
const STEPS: f64 = 4096.0;
/// The fewest cycles in a step, unless `step` says otherwise.
const MIN_STEP: f64 = 16.0;
/// How many volts a recording may go beyond the rails, as noise and ringing do.
const OVERSHOOT: f64 = 1.0;
const MAX_ROUNDS: u64 = 1_000_000_000;
const FOREVER: u64 = u64::MAX;

/// Reads the values of one entry of `set`.
struct Reader<'a> {
    key: &'a Node,
    fields: Fields<'a>,
    rig: &'a Rig,
    clock: Frequency,
}

/// Reads an entry of `set` whose value is a mapping.
pub(super) fn read(Entry { key, value, .. }: &Entry, rig: &Rig) -> Result<Stimulus> {
    type Read = fn(&Reader<'_>, &Node) -> Result<Stimulus>;
    let is_list = |node: &Node| matches!(node.value, yaml::Value::List(_));
    let (own, read): (&[&str], Read) = match value.get("waveform") {
        Some(list) if is_list(list) => (&["waveform"], |r, node| r.list(node)),
        Some(_) => (&["waveform", "channel", "rate", "between"], |r, node| {
            r.file(node)
        }),
        None if value.get("square").is_some() => {
            (&["square", "duty", "between"], |r, node| r.square(node))
        }
        None if value.get("sine").is_some() => {
            (&["sine", "between", "step"], |r, node| r.sine(node))
        }
        None if value.get("ramp").is_some() => (&["ramp", "over", "step"], |r, node| r.ramp(node)),
        None => {
            value.fields("a signal", &avrig_config::keys::names(&[KEYS]))?;
            let error = value.error("this signal has no shape");
            return Err(error.help("add `square`, `sine`, `ramp` or `waveform`"));
        }
    };
    let (what, clock) = (format!("this `{}`", own[0]), rig.target.clock);
    let reader = Reader {
        key,
        fields: value.fields(&what, &[own, &["delay", "repeat"]].concat())?,
        rig,
        clock,
    };
    let mut stimulus = read(&reader, reader.fields.require(own[0])?)?;
    let delay = reader
        .fields
        .read("delay", |node| units::cycles(node, clock))?;
    stimulus.delay = delay.unwrap_or(0.0);
    stimulus.rounds = (reader.fields.read("repeat", read_rounds)?).unwrap_or(stimulus.rounds);
    Ok(stimulus)
}

fn read_rounds(node: &Node) -> Result<u64> {
    match node.text("a count")? {
        "forever" => Ok(FOREVER),
        _ => node.whole_number("a count or `forever`", 1..=MAX_ROUNDS),
    }
}

impl Reader<'_> {
    fn square(&self, node: &Node) -> Result<Stimulus> {
        let period = f64::from(self.clock.hertz()) / units::hertz(node)?;
        let duty = self.fields.read("duty", units::percentage)?.unwrap_or(0.5);
        if period * duty.min(1.0 - duty) < 1.0 - 1e-9 {
            let error = self.fields.error(
                "this wave would be high or low for less than one cycle of the chip's clock",
            );
            return Err(error.help("lower the frequency, or bring `duty` nearer to 50%"));
        }
        let (target, levels) = self.logic_levels()?;
        let halves = vec![(0.0, Value::High), (period * duty, Value::Low)];
        let shape = Shape::Samples(Arc::new(Recording::of_changes(halves, period)));
        Ok(Stimulus {
            scale: Scale::Levels(levels),
            rounds: FOREVER,
            before: Some(Value::Low),
            ..Stimulus::new(target, shape, period)
        })
    }

    fn sine(&self, node: &Node) -> Result<Stimulus> {
        let period = f64::from(self.clock.hertz()) / units::hertz(node)?;
        let (target, to) = self.numbers(pair(self.fields.require("between")?)?)?;
        let steps = 4 * self.steps(period / 4.0, STEPS / 4.0, node)?;
        Ok(Stimulus {
            scale: Scale::Linear {
                from: [-1.0, 1.0],
                to: [to[0], to[1]],
            },
            rounds: FOREVER,
            after: Some(Value::Number(0.0)),
            ..Stimulus::new(target, Shape::Sine(steps), period)
        })
    }

    fn ramp(&self, node: &Node) -> Result<Stimulus> {
        let points @ [_, _, ..] = node.list("values")? else {
            let error = node.error("a ramp needs at least two values");
            return Err(error.help("write where it begins and ends, as in `[0V, 5V]`"));
        };
        let (target, points) = self.numbers(points)?;
        let over = self.fields.require("over")?;
        let period = units::cycles(over, self.clock)?;
        let steps = self.steps(period / (points.len() - 1) as f64, STEPS, over)?;
        Ok(Stimulus {
            after: points.last().copied().map(Value::Number),
            ..Stimulus::new(target, Shape::Ramp(points, steps), period)
        })
    }

    /// Returns into how many steps so many cycles are divided. `cause` is what has set that length.
    fn steps(&self, cycles: f64, usual: f64, cause: &Node) -> Result<u64> {
        let step = |node| units::positive_span(node, self.clock);
        let (steps, cause) = match self.fields.read("step", step)? {
            Some(step) => (cycles / step.0 as f64, self.fields.require("step")?),
            None => ((cycles / MIN_STEP).clamp(cycles.min(1.0), usual), cause),
        };
        match steps as u64 {
            0 => Err(cause
                .error("this signal is over sooner than its steps")
                .help("slow it down, or shorten `step`, which is at least one cycle")),
            steps => Ok(steps),
        }
    }

    fn list(&self, node: &Node) -> Result<Stimulus> {
        let items = node.list("levels")?;
        let (mut levels, mut starts, mut period) = (Vec::new(), Vec::new(), 0.0);
        for (index, item) in items.iter().enumerate() {
            match item.entries("") {
                Ok([Entry { key, value, .. }]) => {
                    let cycles = units::cycles(value, self.clock)?;
                    if cycles < 1.0 - 1e-9 {
                        let error = value.error("this is shorter than a cycle of the chip's clock");
                        return Err(error.help("lengthen it, or leave it out"));
                    }
                    levels.push(key.clone());
                    starts.push(period);
                    period += cycles;
                }
                Err(_) if index + 1 == items.len() => levels.push(item.clone()),
                _ => {
                    let error = item.error("expected one level with its span, such as `high: 9ms`");
                    return Err(error.help("only the last level can go without a span"));
                }
            }
        }
        if levels.len() < 2 {
            let error = node.error("this waveform never changes, since its last level stays");
            return Err(error.help("end it with the level to stay at, as in `[low: 10ms, high]`"));
        }
        let (target, values) = self.values(&levels)?;
        let after = values.get(starts.len()).copied();
        let changes = starts.into_iter().zip(values).collect();
        let shape = Shape::Samples(Arc::new(Recording::of_changes(changes, period)));
        Ok(Stimulus {
            after,
            ..Stimulus::new(target, shape, period)
        })
    }

    fn file(&self, node: &Node) -> Result<Stimulus> {
        let channel = |node: &Node| node.text("a channel's name").map(str::to_owned);
        let selection = Selection {
            channel: self.fields.read("channel", channel)?,
            rate: self.fields.read("rate", units::hertz)?,
            clock: self.clock,
        };
        let recording = recording::load(&node.path("a path or a list")?, &selection)
            .map_err(|error| error.at(node.place.as_ref()))?;
        let (target, scale) = match recording.range {
            None => {
                let (target, levels) = self.logic_levels()?;
                (target, Scale::Levels(levels))
            }
            Some(range) => self.scale_of(range, &recording.unit, node)?,
        };
        if recording.has_gaps && !matches!(target, Target::Pin(_)) {
            let error =
                node.error("this recording is `x` or `z` at times, and only a pin can float");
            return Err(error.help("give those samples a value"));
        }
        let period = recording.length;
        Ok(Stimulus {
            scale,
            file: node.place.clone(),
            ..Stimulus::new(target, Shape::Samples(recording), period)
        })
    }

    /// Returns how to convert the numbers of a recording, which lie within `range` and have this unit.
    fn scale_of(&self, range: [f64; 2], unit: &str, file: &Node) -> Result<(Target, Scale)> {
        let linear = |from, (target, to): (Target, Vec<f64>)| {
            let to = [to[0], to[1]];
            (target, Scale::Linear { from, to })
        };
        if let Some(between) = self.fields.get("between") {
            return Ok(linear(range, self.numbers(pair(between)?)?));
        }
        let [min, max] = range.map(|number| format!("{}{unit}", decimal(number, 6)));
        let extent = format!("this recording goes from {min} to {max}");
        let help =
            "add `between: [LOW, HIGH]`, to say what its lowest and highest samples stand for";
        let (target, top) = match value::read(self.key, &at(file, "0V"), self.rig) {
            Ok((pin @ Target::Pin(_), _)) => {
                (pin, self.rig.target.options.supply.max(Supply::FIVE_VOLTS))
            }
            Ok((Target::Supply, _)) => (Target::Supply, Supply::MAX),
            _ => {
                let ends = range.map(|number| at(file, &format!("{number}{unit}")));
                let ends = self.numbers(&ends);
                return Ok(linear(
                    range,
                    ends.map_err(|error| error.note(extent).note(help))?,
                ));
            }
        };
        let top = f64::from(top.microvolts()) / 1e6;
        if !matches!(unit, "" | "V") || range[0] < -OVERSHOOT || range[1] > top + OVERSHOOT {
            let error = file.error(format!("{extent}, and the chip takes 0V to {top}V"));
            return Err(error.help(help));
        }
        Ok(linear([0.0, top], (target, vec![0.0, top])))
    }

    /// Returns the values that stand for low and for high.
    fn logic_levels(&self) -> Result<(Target, [Value; 2])> {
        let name = self.key.text("a name")?;
        let is_pin = self.rig.target.find_pin(name).is_some();
        let is_other = name.eq_ignore_ascii_case("VCC")
            || self.rig.parts.read_setting(self.key, self.key).is_some();
        let (target, levels) = match self.fields.get("between") {
            None if is_pin || !is_other => {
                self.values(&["low", "high"].map(|word| at(self.key, word)))?
            }
            _ => self.values(pair(self.fields.require("between")?)?)?,
        };
        Ok((target, [levels[0], levels[1]]))
    }

    /// Reads at least one value, all for the same target.
    fn values(&self, nodes: &[Node]) -> Result<(Target, Vec<Value>)> {
        let (target, _) = value::read(self.key, &nodes[0], self.rig)?;
        let read = |node| match value::read(self.key, node, self.rig)? {
            (own, value) if own.is(target) => Ok(value),
            _ => Err(node
                .error("one signal cannot set both a quantity and a fault")
                .help("give the fault an entry of its own, as `NAME.fault`")),
        };
        Ok((target, nodes.iter().map(read).collect::<Result<_>>()?))
    }

    /// Reads values between which a signal passes smoothly.
    fn numbers(&self, nodes: &[Node]) -> Result<(Target, Vec<f64>)> {
        let (target, values) = self.values(nodes)?;
        if !target.is_continuous() {
            let name = self.key.summary();
            let error = self.key.error(format!("`{name}` cannot change smoothly"));
            return Err(error.help("give it a `waveform` that lists its values with their spans"));
        }
        let number = |(value, node): (Value, &Node)| {
            value.number().ok_or_else(|| {
                node.error(format!("`{}` is not a voltage", node.summary()))
                    .help("write one with its unit, as in `2.5V`")
            })
        };
        let numbers = values.into_iter().zip(nodes).map(number);
        Ok((target, numbers.collect::<Result<_>>()?))
    }
}

fn pair(node: &Node) -> Result<&[Node]> {
    match node.list("two values")? {
        pair @ [low, high] if low.summary() != high.summary() => Ok(pair),
        _ => Err(node
            .error("`between` takes two different values")
            .help("write the low and the high one, as in `[0V, 3.3V]`")),
    }
}

/// Makes a scalar that errors blame on `place`.
fn at(place: &Node, text: &str) -> Node {
    Node {
        place: place.place.clone(),
        ..Node::of_text(text)
    }
}
