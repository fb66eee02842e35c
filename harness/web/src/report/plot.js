// Paints one lane, or the time axis, on a canvas. The work depends on its width, not on the number of changes.
import { grouped, showSpan } from "./format.js";
import { countUpTo } from "./track.js";

/**
 * @import { Cursor } from "./cursor.js"
 * @import { Box, Lane, PinLevel, Tone } from "./lanes.js"
 */

/** The fill and the outline of a box. @type {Record<Tone, [string, string]>} */
const TONES = { plain: ["#2a3244", "#7584a3"], data: ["#1c3552", "#6cb6ff"], address: ["#3d3318", "#e3b341"], bad: ["#54222a", "#ff7b72"] };
const INK = { text: "#e6e9ef", faint: "#939db0", trace: "#56d364", under: "#56d36426", busy: "#56d36499", analog: "#e3b341", hatch: "#2d3545" };
const PLOT_FONT = '11px ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace';
/** The most cycles in view for which the axis counts cycles. */
const MAX_COUNTED_CYCLES = 1000;
const TICK_SPACING = 85;
const MARGIN = 4;

export class Plot {
  #pen;
  #cursor;
  #width;
  #height;

  /**
   * Clears a canvas for what the cursor has in view.
   * @param {HTMLCanvasElement} canvas
   * @param {Cursor} cursor
   * @param {{ width: number, height: number }} size
   */
  constructor(canvas, cursor, { width, height }) {
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.#pen, { font: PLOT_FONT, textBaseline: "middle" });
    this.#cursor = cursor;
    this.#width = width;
    this.#height = height;
  }

  /** @param {number} hertz */
  axis(hertz) {
    const { from, to } = this.#cursor;
    const unit = to - from <= MAX_COUNTED_CYCLES ? 1 : hertz;
    const least = Math.max(((to - from) * TICK_SPACING) / this.#width, 1) / unit;
    const decade = 10 ** Math.floor(Math.log10(least));
    const step = unit * decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
    for (let tick = Math.ceil(from / step); tick * step <= to; tick++) {
      const x = this.#column(tick * step);
      this.#fill(INK.hatch, x, x + 1, MARGIN, this.#height);
      this.#write([unit === 1 ? grouped(Math.round(tick * step)) : showSpan(tick * step, hertz)], x, this.#width, INK.faint);
    }
  }

  /** @param {Lane} lane */
  lane({ times, gaps, level, box }) {
    if (level) this.#levels(times, level);
    if (box) this.#boxes(times, box);
    for (const [from, to] of gaps) this.#gap(this.#column(from), this.#column(to));
  }

  /** @type {(times: ArrayLike<number>, level: (index: number) => PinLevel) => void} */
  #levels(times, level) {
    const bottom = this.#height - MARGIN - 1;
    const rowOf = (/** @type {PinLevel} */ { share }) => Math.round(bottom - Math.min(share ?? 0.5, 1) * (bottom - MARGIN));
    for (let index = countUpTo(times, this.#cursor.from) - 1, left = 0; left < this.#width; ) {
      const [now, right] = [level(index), this.#column(times[index + 1] ?? Infinity)];
      const [row, ink] = [rowOf(now), { z: INK.faint, x: INK.analog }[now.logic] ?? INK.trace];
      if (now.logic === "1") this.#fill(INK.under, left, right, row, bottom + 1);
      this.#fill(ink, left, right, row, row + 1);
      // All changes within one column are painted as one stroke over the levels that they begin with.
      const last = this.#lastInColumn(times, right, index + 1);
      const rows = [row, ...[index + 1, Math.min(index + 2, last), last].map((other) => rowOf(level(other)))];
      this.#fill(last > index + 1 ? INK.busy : ink, right, right + 1, Math.min(...rows), Math.max(...rows) + 1);
      [index, left] = [last, right + 1];
    }
  }

  /** @type {(times: ArrayLike<number>, box: (index: number) => Box) => void} */
  #boxes(times, box) {
    const [top, bottom] = [MARGIN - 1, this.#height - MARGIN + 1];
    for (let index = countUpTo(times, Math.ceil(this.#cursor.from) - 1); index < times.length; ) {
      const { from, labels, tone } = box(index);
      if (from > this.#cursor.to) break;
      const [left, right] = [this.#column(from), Math.min(this.#column(times[index]), this.#width - 1)];
      const [fill, outline] = TONES[tone];
      this.#fill(outline, left, right + 1, top, bottom);
      this.#fill(fill, left + 1, right, top + 1, bottom - 1);
      const next = this.#lastInColumn(times, right, index) + 1;
      // What takes no time has its label beside it, as far as the next box allows.
      const room = from < times[index] ? right : next < times.length ? this.#column(box(next).from) : this.#width;
      if (from < times[index] || times[next - 1] === from) this.#write(labels, Math.max(left, 0), room, INK.text);
      index = times[index] > this.#cursor.to ? index + 1 : next;
    }
  }

  /** @type {(left: number, right: number) => void} */
  #gap(left, right) {
    if (right <= 0 || left >= this.#width) return;
    this.#pen.clearRect(left, 0, right - left, this.#height);
    for (let x = left; x < right; x += 4) this.#fill(INK.hatch, x, x + 1, 1, this.#height - 1);
    this.#write(["not recorded"], Math.max(left, 0), right, INK.faint);
  }

  /**
   * Returns the column of an instant, or one just outside the canvas.
   * @param {number} cycle
   */
  #column(cycle) {
    return Math.min(Math.max(Math.floor(this.#cursor.shareOf(cycle) * this.#width), -2), this.#width + 2);
  }

  /** @type {(times: ArrayLike<number>, column: number, least: number) => number} */
  #lastInColumn(times, column, least) {
    return Math.max(countUpTo(times, Math.ceil(this.#cursor.cycleAt((column + 1) / this.#width)) - 1) - 1, least);
  }

  /** @type {(ink: string, left: number, right: number, top: number, bottom: number) => void} */
  #fill(ink, left, right, top, bottom) {
    this.#pen.fillStyle = ink;
    if (right > left) this.#pen.fillRect(left, top, right - left, bottom - top);
  }

  /**
   * Writes the first label that fits between two columns, or else the start of a long one.
   * @type {(labels: string[], left: number, right: number, ink: string) => void}
   */
  #write(labels, left, right, ink) {
    if (right - left < 8) return;
    const letter = this.#pen.measureText("0").width;
    const fits = Math.floor((right - left - 2) / letter);
    const label = labels.find((text) => text.length <= fits) ?? (fits > 5 ? `${labels[0].slice(0, fits - 2)}…` : "");
    this.#pen.fillStyle = ink;
    this.#pen.fillText(label, left + Math.min(5, (right - left - label.length * letter + 1) / 2), this.#height / 2 + 1);
  }
}
