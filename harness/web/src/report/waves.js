// The waveform view: a row for each lane, which the pointer can zoom and pan.
import { make } from "../dom.js";
import { showSpan } from "./format.js";
import { changeBeside, lanesOf, valueAt } from "./lanes.js";
import { Plot } from "./plot.js";

/**
 * @import { Cursor } from "./cursor.js"
 * @import { Trace } from "./trace.js"
 */

/** The height of a lane's canvas, as in the style sheet. */
const LANE_HEIGHT = 26;
/** The fewest pixels that the pointer must move for a drag. */
const MIN_DRAG = 5;

export class Waves {
  /** Says how long the selected lane stays as it is. */
  measurement = make("output", "measurement faint");
  #cursor;
  #trace;
  #rows;
  #selected;
  #axis = make("canvas");
  #marks = { cursor: make("i", "cursor-mark"), failure: make("i", "failure-mark"), drag: make("i", "drag-mark") };
  /** Lies over all canvases, and takes the pointer. */
  #glass = make("div", "glass", ...Object.values(this.#marks));
  #paintRequest = 0;

  /**
   * @param {Trace} trace
   * @param {Cursor} cursor
   */
  constructor(trace, cursor) {
    this.#cursor = cursor;
    this.#trace = trace;
    this.#rows = lanesOf(trace).map((lane) => {
      const [value, canvas] = [make("span", "value"), make("canvas")];
      const head = make("button", "lane-head", make("b", "", lane.name), make("small", "", lane.detail), value);
      head.title = `${lane.name} ${lane.detail}`;
      return { lane, value, canvas, head, node: make("div", "lane", head, canvas) };
    });
    for (const row of this.#rows) row.head.addEventListener("click", () => this.#select(row));
    const changing = this.#rows.slice(1).filter(({ lane }) => lane.times.length > 1);
    this.#selected = changing.find(({ lane }) => lane.name === "board" || lane.level) ?? this.#rows[0];

    const filter = Object.assign(make("input"), { type: "text", placeholder: "Filter signals", ariaLabel: "Filter signals" });
    filter.addEventListener("input", () => this.#filter(filter.value));
    const lanes = make("div", "lanes", make("div", "lane ruler", filter, this.#axis), ...this.#rows.map((row) => row.node), this.#glass);
    this.node = make("div", "waves", lanes);
    this.#followPointer();
    cursor.on("seek", () => this.#showCursor());
    cursor.on("view", () => this.#requestPaint());
    new ResizeObserver(() => this.#paint()).observe(this.#glass);
    this.#select(this.#selected);
  }

  /**
   * Moves to the next change of the selected lane, or with `direction` -1 to the one before.
   * @param {number} direction
   */
  seekChange(direction) {
    this.#cursor.seek(changeBeside(this.#selected.lane.times, this.#cursor.at, direction) ?? this.#cursor.at);
  }

  /**
   * Selects the lane below, or with `direction` -1 the one above.
   * @param {number} direction
   */
  selectBeside(direction) {
    const shown = this.#rows.filter((row) => !row.node.hidden);
    const row = shown[shown.indexOf(this.#selected) + direction];
    if (!row) return;
    this.#select(row);
    row.head.focus();
  }

  /** @param {{ head: HTMLElement }} chosen */
  #select(chosen) {
    for (const row of this.#rows) {
      row.head.ariaPressed = String(row === chosen);
      if (row === chosen) this.#selected = row;
    }
    this.#showCursor();
  }

  /** @param {string} text Words, of which a lane must have any one. */
  #filter(text) {
    const words = text.toLowerCase().match(/[^\s,]+/g) ?? [""];
    for (const { node, head } of this.#rows) node.hidden = !words.some((word) => head.title.toLowerCase().includes(word));
    this.#paint();
  }

  #followPointer() {
    const [glass, cursor, drag] = [this.#glass, this.#cursor, this.#marks.drag];
    const shareOf = (/** @type {MouseEvent} */ event) => Math.min(Math.max((event.clientX - glass.getBoundingClientRect().left) / glass.clientWidth, 0), 1);
    /** @type {number | null} */
    let began = null;
    const endDrag = () => ([began, drag.hidden] = [null, true]);
    endDrag();
    glass.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      glass.setPointerCapture(event.pointerId);
      began = shareOf(event);
    });
    glass.addEventListener("pointermove", (event) => {
      if (began === null) return;
      const length = Math.abs(shareOf(event) - began);
      drag.hidden = length * glass.clientWidth < MIN_DRAG;
      Object.assign(drag.style, { left: `${100 * Math.min(began, shareOf(event))}%`, width: `${100 * length}%` });
    });
    glass.addEventListener("pointerup", (event) => {
      if (began === null) return;
      const [from, to] = [began, shareOf(event)].sort((a, b) => a - b).map((share) => cursor.cycleAt(share));
      if (!drag.hidden) cursor.view(from, to);
      if (drag.hidden || cursor.at < from || cursor.at > to) cursor.seek((from + to) / 2);
      endDrag();
    });
    glass.addEventListener("pointercancel", endDrag);
    glass.addEventListener("wheel", (event) => {
      const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
      const shift = (event.deltaX || event.deltaY) / glass.clientWidth;
      if (event.ctrlKey || event.metaKey) cursor.zoom(2 ** (event.deltaY / 150), cursor.cycleAt(shareOf(event)));
      else if (sideways) cursor.view(cursor.cycleAt(shift), cursor.cycleAt(1 + shift));
      else return;
      event.preventDefault();
    });
  }

  #requestPaint() {
    cancelAnimationFrame(this.#paintRequest);
    this.#paintRequest = requestAnimationFrame(() => this.#paint());
  }

  #paint() {
    const size = { width: this.#glass.clientWidth, height: LANE_HEIGHT };
    if (size.width === 0) return;
    new Plot(this.#axis, this.#cursor, size).axis(this.#trace.rig.hertz);
    for (const { node, canvas, lane } of this.#rows) if (!node.hidden) new Plot(canvas, this.#cursor, size).lane(lane);
    Object.assign(this.node.dataset, { from: this.#cursor.from, to: this.#cursor.to });
    this.#showCursor();
  }

  #showCursor() {
    const { at } = this.#cursor;
    this.#place(this.#marks.cursor, at);
    this.#place(this.#marks.failure, this.#trace.run.failed_at);
    for (const { lane, value } of this.#rows) value.textContent = valueAt(lane, at);

    const { lane } = this.#selected;
    const [from, to] = [changeBeside(lane.times, at + 1, -1), changeBeside(lane.times, at, 1)];
    const isKnown = lane.level && from !== undefined && to !== undefined && !lane.gaps.some((gap) => gap[0] < to && gap[1] > from);
    this.measurement.textContent = isKnown ? `${lane.name} is ${valueAt(lane, at)} for ${showSpan(to - from, this.#trace.rig.hertz)}` : "";
  }

  /** @type {(mark: HTMLElement, cycle: number | null) => void} */
  #place(mark, cycle) {
    const share = cycle === null ? -1 : this.#cursor.shareOf(cycle);
    mark.hidden = share < 0 || share > 1;
    mark.style.left = `min(${100 * share}%, 100% - 1px)`;
  }
}
