// The instant that a timeline shows, and the stretch of time that its waveforms show. All are in cycles.

/** The fewest cycles that the waveforms can be zoomed to. */
const MIN_VISIBLE = 12;

export class Cursor {
  at = 0;
  /** The number of the step whose end the instant is, if a step led here. @type {number | null} */
  step = null;
  from = 0;
  /** @type {{ seek: (() => void)[], view: (() => void)[] }} */
  #listeners = { seek: [], view: [] };

  /** @param {number} end */
  constructor(end) {
    this.end = end;
    this.to = Math.max(end, MIN_VISIBLE);
  }

  /**
   * Calls a function whenever the instant moves, or the visible stretch does.
   * @param {"seek" | "view"} event
   * @param {() => void} listener
   */
  on(event, listener) {
    this.#listeners[event].push(listener);
  }

  /**
   * Moves to an instant, and brings it into view.
   * @param {number} cycle
   * @param {number | null} [step]
   */
  seek(cycle, step = null) {
    this.step = step;
    this.at = Math.min(Math.max(Math.round(cycle), 0), this.end);
    const half = (this.to - this.from) / 2;
    if (this.at < this.from || this.at > this.to) this.view(this.at - half, this.at + half);
    for (const listener of this.#listeners.seek) listener();
  }

  /**
   * Shows a stretch of time, or the nearest that lies within the run.
   * @param {number} from
   * @param {number} to
   */
  view(from, to) {
    const length = Math.max(Math.min(to - from, this.end), MIN_VISIBLE);
    this.from = Math.max(Math.min((from + to - length) / 2, this.end - length), 0);
    this.to = this.from + length;
    for (const listener of this.#listeners.view) listener();
  }

  /**
   * Shows so many times as much time.
   * @param {number} factor
   * @param {number} [fixed] The instant that stays in its place. By default the present one comes to the middle.
   */
  zoom(factor, fixed) {
    const length = Math.max((this.to - this.from) * factor, MIN_VISIBLE);
    const from = fixed === undefined ? this.at - length / 2 : fixed - this.shareOf(fixed) * length;
    this.view(from, from + length);
  }

  /**
   * Returns how far across the view an instant lies, from 0 to 1.
   * @param {number} cycle
   */
  shareOf(cycle) {
    return (cycle - this.from) / (this.to - this.from);
  }

  /**
   * Returns the instant that lies so far across the view.
   * @param {number} share
   */
  cycleAt(share) {
    return this.from + share * (this.to - this.from);
  }
}
