// Turns a trace into the rows of the waveform view: levels for pins, and labelled boxes for all else.
import { characters, hex } from "./format.js";
import { countUpTo } from "./track.js";

/**
 * @import { Trace } from "./trace.js"
 * @import { Track } from "./track.js"
 * @typedef {"plain" | "data" | "address" | "bad"} Tone
 * @typedef {{ from: number, labels: string[], tone: Tone }} Box Its labels go from the longest to the shortest.
 * @typedef {{ logic: string, share: number | null }} PinLevel `logic` is as in a VCD file, and `share` is of the supply.
 * @typedef {object} Lane
 * @property {string} name
 * @property {string} detail
 * @property {ArrayLike<number>} times When each level begins, or each box ends.
 * @property {[number, number][]} gaps
 * @property {(index: number) => PinLevel} [level] The index -1 stands for the time before the first.
 * @property {(index: number) => Box} [box]
 */

const I2C = { address: 0x100, nack: 0x200, start: 0x400, stop: 0x800 };
const FLOATING = 2;

/** @type {(code: number) => PinLevel} */
function pinLevel(code) {
  const share = code > 3 ? ((code >> 2) - 1) / 100 : code;
  return { logic: "01zx"[code & 3], share: code === FLOATING ? null : share };
}

/** @type {(word: number) => Omit<Box, "from">} */
function i2cBox(word) {
  if (word & (I2C.start | I2C.stop)) return { labels: word & I2C.start ? ["start", "S"] : ["stop", "P"], tone: "plain" };
  const [byte, answer] = [word & 0xff, word & I2C.nack ? "NACK" : "ACK"];
  if (!(word & I2C.address)) return { labels: [`0x${hex(byte)} ${answer}`, hex(byte)], tone: word & I2C.nack ? "bad" : "data" };
  const [address, direction] = [hex(byte >> 1), byte & 1 ? "read" : "write"];
  return {
    labels: [`${direction} 0x${address} ${answer}`, `${direction[0].toUpperCase()} ${address}`, address],
    tone: word & I2C.nack ? "bad" : "address",
  };
}

/** @type {(data: number) => Omit<Box, "from">} */
function serialBox(data) {
  const [[letter]] = characters([data & 0xff]);
  const isText = data < 0x80 && !letter.startsWith("\\x");
  return { labels: isText ? [`'${letter}' 0x${hex(data)}`, letter] : [`0x${hex(data)}`, hex(data)], tone: "data" };
}

/** @type {(track: Track) => Lane[]} */
function lanesOfTrack(track) {
  const { subject, times, values, lengths, gaps } = track;
  const lane = { name: subject.name, detail: subject.detail, times, gaps };
  /** @type {(label: (value: number) => Omit<Box, "from">) => Lane[]} */
  const boxes = (label) => [{ ...lane, box: (index) => ({ from: times[index] - lengths[index], ...label(values[index]) }) }];
  switch (subject.kind) {
    case "pin": return [{ ...lane, level: (index) => pinLevel(values[index] ?? FLOATING) }];
    case "serial-out": case "serial-in": return boxes(serialBox);
    case "i2c": return boxes(i2cBox);
    case "spi": return boxes((byte) => ({ labels: [`0x${hex(byte)}`, hex(byte)], tone: "data" }));
    case "events": return [{ ...lane, box: (index) => ({ from: times[index], labels: [track.parsed(index)], tone: "address" }) }];
    case "steps": case "part": return [];
  }
}

/**
 * Makes the lane that has a tick for each change of any part's drawing.
 * @param {Track[]} parts
 * @returns {Lane}
 */
function boardLane(parts) {
  const times = Float64Array.from(new Set(parts.flatMap((part) => part.times))).sort();
  const changed = (/** @type {number} */ at) => parts.filter((part) => part.times[part.indexAt(at)] === at).slice(0, 9);
  return {
    name: "board",
    detail: "what changes",
    times,
    gaps: parts.flatMap((part) => part.gaps),
    box: (index) => ({ from: times[index], labels: [changed(times[index]).map((part) => part.subject.name).join(", ")], tone: "plain" }),
  };
}

/** @type {(trace: Trace) => Lane[]} */
export function lanesOf({ steps, stepGaps, parts, tracks }) {
  /** @type {Lane} */
  const ofSteps = {
    name: "steps",
    detail: "",
    times: steps.map((step) => step.ended),
    gaps: stepGaps,
    box: (index) => ({ from: steps[index].began, labels: [steps[index].text], tone: steps[index].hasFailed ? "bad" : "plain" }),
  };
  // A pin that keeps its first level comes last.
  const isStill = (/** @type {Lane} */ { level, times, gaps }) => Number(Boolean(level) && times.length < 2 && gaps.length === 0);
  const others = tracks.flatMap(lanesOfTrack).sort((a, b) => isStill(a) - isStill(b));
  return [ofSteps, ...(parts.length > 0 ? [boardLane(parts)] : []), ...others];
}

/**
 * Says what a lane shows at an instant.
 * @param {Lane} lane
 * @param {number} cycle
 * @returns {string}
 */
export function valueAt({ times, gaps, level, box }, cycle) {
  if (gaps.some(([from, to]) => from <= cycle && cycle < to)) return "not recorded";
  const latest = countUpTo(times, cycle) - 1;
  if (level) {
    const { logic, share } = level(latest);
    return share === null || share === Number(logic) ? logic : `${logic} (${Math.round(share * 100)}%)`;
  }
  const index = times[latest] === cycle ? latest : latest + 1;
  const found = index < times.length ? box?.(index) : undefined;
  return found && found.from <= cycle ? found.labels[0] : "";
}

/**
 * Returns the instant of the change after this one, or with `direction` -1 of the one before.
 * @param {ArrayLike<number>} times
 * @param {number} cycle
 * @param {number} direction
 * @returns {number | undefined}
 */
export function changeBeside(times, cycle, direction) {
  return direction > 0 ? times[countUpTo(times, cycle)] : times[countUpTo(times, cycle - 1) - 1];
}
