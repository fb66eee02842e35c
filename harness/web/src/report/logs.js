// The lists of steps and of serial text, which follow the cursor and move it when a row is clicked.
import { make } from "../dom.js";
import { characters, counted, showSpan } from "./format.js";
import { countUpTo } from "./track.js";

/**
 * @import { Cursor } from "./cursor.js"
 * @import { Trace } from "./trace.js"
 * @import { Track } from "./track.js"
 * @typedef {{ began: number, at: number, classes: string, title?: string, step?: number | null, content(): (Node | string)[] }} LogRow
 *   `at` is its end, to which a click leads. The content may depend on the cursor.
 */

/** The number of rows on either side of the present one that are in the document. */
const ROWS_AROUND = 100;
const MAX_LINE_BYTES = 256;
const [CR, LF] = [13, 10];

class Log {
  node = make("div", "entries");
  present = -1;
  #rows;
  #ends;
  #cursor;
  #hertz;
  /** The buttons that are in the document, by the index of their rows. @type {Map<number, HTMLElement>} */
  #buttons = new Map();

  /**
   * @param {LogRow[]} rows In order of time.
   * @param {[number, number][]} gaps Each gets a row of its own.
   * @param {Cursor} cursor
   * @param {number} hertz
   */
  constructor(rows, gaps, cursor, hertz) {
    /** @type {LogRow[]} */
    const ofGaps = gaps.map(([from, to]) => ({ began: from, at: from, classes: "gap", content: () => [`not recorded, up to ${showSpan(to, hertz)}`] }));
    this.#rows = [...rows, ...ofGaps].sort((a, b) => a.at - b.at);
    this.#ends = this.#rows.map((row) => row.at);
    this.#cursor = cursor;
    this.#hertz = hertz;
    if (this.#rows.length === 0) this.node.append(make("p", "faint", "Nothing."));
    else cursor.on("seek", () => this.#show(this.#indexAt(cursor.at)));
  }

  /**
   * Moves the cursor to a row, if there is one with this index.
   * @param {number} index
   */
  visit(index) {
    if (!this.#rows[index]) return;
    this.#cursor.seek(this.#rows[index].at, this.#rows[index].step);
    this.#show(index);
  }

  /**
   * Returns the index of the row that ends at an instant or is under way then, or else of the last that is over.
   * @param {number} cycle
   */
  #indexAt(cycle) {
    const [before, over] = [countUpTo(this.#ends, cycle - 1), countUpTo(this.#ends, cycle)];
    const failed = this.#rows.slice(before, over).findIndex((row) => row.classes === "failed");
    if (failed >= 0) return before + failed;
    return before === over && this.#rows[over]?.began <= cycle ? over : over - 1;
  }

  /**
   * Marks a row as the present one, and scrolls to it if it is out of sight.
   * @param {number} present
   */
  #show(present) {
    this.present = present;
    if (!this.#buttons.has(Math.max(present, 0))) this.#fill(present);
    for (const [index, button] of this.#buttons) {
      const row = this.#rows[index];
      button.className = `${row.classes} ${["", "present", "later"][Math.sign(index - present) + 1]}`;
      if (index === present || button.dataset.stale) button.lastElementChild?.replaceChildren(...row.content());
      button.dataset.stale = index === present ? "yes" : "";
    }
    const button = this.#buttons.get(Math.max(present, 0));
    const top = button?.offsetTop ?? 0;
    if (top < this.node.scrollTop || top + (button?.offsetHeight ?? 0) > this.node.scrollTop + this.node.clientHeight) {
      this.node.scrollTop = top - this.node.clientHeight / 2;
    }
  }

  /** @param {number} middle */
  #fill(middle) {
    const [first, end] = [Math.max(middle - ROWS_AROUND, 0), Math.min(middle + ROWS_AROUND, this.#rows.length)];
    /** @type {(index: number, classes: string, ...children: (Node | string)[]) => HTMLElement} */
    const link = (index, classes, ...children) => {
      const button = Object.assign(make("button", classes, ...children), { tabIndex: -1, title: this.#rows[index].title ?? "" });
      button.addEventListener("click", () => this.visit(index));
      return button;
    };
    this.#buttons.clear();
    for (let index = first; index < end; index++) {
      const { at, content } = this.#rows[index];
      this.#buttons.set(index, link(index, "", make("time", "", showSpan(at, this.#hertz)), make("span", "", ...content())));
    }
    const earlier = first > 0 ? [link(first - 1, "more", counted(first, "earlier row"))] : [];
    const later = end < this.#rows.length ? [link(end, "more", counted(this.#rows.length - end, "later row"))] : [];
    this.node.replaceChildren(...earlier, ...this.#buttons.values(), ...later);
  }
}

/**
 * Lists the steps. Each leads to its end, which for a check is an instant at which it held.
 * @param {Trace} trace
 * @param {Cursor} cursor
 * @returns {Log}
 */
export function stepLog({ steps, stepGaps, rig }, cursor) {
  const rows = steps.map((step) => {
    const line = step.place?.match(/\d+$/)?.[0];
    const content = () => [step.text, ...(line ? [make("small", "", `line ${line}`)] : [])];
    return { began: step.began, at: step.ended, classes: step.hasFailed ? "failed" : "", title: step.place ?? "", step: step.number, content };
  });
  return new Log(rows, stepGaps, cursor, rig.hertz);
}

/**
 * Splits a port's bytes into lines, each as the index of its first byte and of the one after its last.
 * @param {Track} track
 * @returns {[number, number][]}
 */
function serialLines({ times, values, gaps }) {
  const afterGaps = new Set(gaps.map(([from]) => countUpTo(times, from)));
  /** @type {[number, number][]} */
  const lines = [];
  for (let first = 0, end = 1; end <= values.length; end++) {
    const splitsCharacter = values[end] >> 6 === 2 && end - first < MAX_LINE_BYTES + 3;
    const isLong = end - first >= MAX_LINE_BYTES && !splitsCharacter;
    if (values[end - 1] === LF || isLong || end === values.length || afterGaps.has(end)) lines.push([first, (first = end)]);
  }
  return lines;
}

/**
 * Lists what a port has sent. Each character is faint until its last byte has arrived.
 * @param {Track} track
 * @param {Cursor} cursor
 * @param {number} hertz
 * @returns {Log}
 */
export function serialLog(track, cursor, hertz) {
  const { times, values } = track;
  const rows = serialLines(track).map(([first, end]) => {
    const content = () => {
      const ending = values[end - 1] !== LF ? 0 : values[end - 2] === CR && end - first > 1 ? 2 : 1;
      const letters = characters(values.slice(first, end - ending)).map(([letter, last]) => ({ letter, hasCome: times[first + last] <= cursor.at }));
      const joined = (/** @type {boolean} */ hasCome) => letters.map((one) => (one.hasCome === hasCome ? one.letter : "")).join("");
      return times[first] > cursor.at ? [joined(false)] : [joined(true), make("span", "to-come", joined(false))];
    };
    return { began: times[first], at: times[end - 1], classes: "", content };
  });
  return new Log(rows, track.gaps, cursor, hertz);
}
