// Puts a run's board, steps, serial text and waveforms together around one cursor.
import { Board } from "../board.js";
import { make } from "../dom.js";
import { timelineControls } from "./controls.js";
import { Cursor } from "./cursor.js";
import { serialLog, stepLog } from "./logs.js";
import { Waves } from "./waves.js";

/**
 * @import { KeyMap } from "./controls.js"
 * @import { Trace } from "./trace.js"
 */

/** How much of the time up to a failure is shown after it at first. */
const SHOWN_AFTER_FAILURE = 0.15;
const MAX_NAMES_LISTED = 6;

/** @type {(title: string | Node, classes: string, ...children: Node[]) => HTMLElement} */
export function panel(title, classes, ...children) {
  return make("section", classes, typeof title === "string" ? make("h2", "", title) : title, ...children);
}

/**
 * Draws the parts as they were at the cursor, and says which of them were not recorded then.
 * @param {Trace} trace
 * @param {Cursor} cursor
 * @returns {HTMLElement}
 */
function boardPanel({ rig, run, parts }, cursor) {
  const [root, notice] = [make("div", "board"), make("p", "notice")];
  const board = new Board(root, rig.stage, [...rig.first_frame.entries()], null);
  const shown = parts.map(() => -1);
  cursor.on("seek", () => {
    const step = cursor.step ?? (cursor.at === run.failed_at ? run.failed_step?.number : null) ?? Infinity;
    for (const [place, part] of parts.entries()) {
      let index = part.covers(cursor.at) ? part.indexAt(cursor.at) : -1;
      // A step did not see the inputs of later steps, though they may come in the same cycle.
      while (part.times[index] === cursor.at && part.values[index] > step) index--;
      if (index !== shown[place]) board.show([[place, index < 0 ? rig.first_frame[place] : part.parsed(index)]]);
      shown[place] = index;
    }
    const lost = parts.filter((part) => !part.covers(cursor.at)).map((part) => part.subject.name);
    const more = lost.length > MAX_NAMES_LISTED ? ` and ${lost.length - MAX_NAMES_LISTED} more` : "";
    notice.textContent = `Not recorded at this instant, and drawn as at power-on: ${lost.slice(0, MAX_NAMES_LISTED).join(", ")}${more}`;
    notice.hidden = lost.length === 0;
  });
  return panel("Board", "drawn", notice, root);
}

/**
 * Builds the timeline's panels. `open` must be called once they are in the document.
 * @param {Trace} trace
 * @returns {{ node: HTMLElement, keys: KeyMap, cursor: Cursor, open(at: number | null): void }}
 */
export function timelineView(trace) {
  const { rig, run } = trace;
  const cursor = new Cursor(run.end);
  const [waves, steps] = [new Waves(trace, cursor), stepLog(trace, cursor)];
  const { bar, zoom, keys } = timelineControls(trace, cursor, waves, steps);
  const ports = trace.tracks.filter((track) => track.subject.kind === "serial-out");
  const texts = ports.map((port) => {
    const title = make("h2", "", "Text from ", make("code", "", port.subject.name));
    return panel(title, "serial", serialLog(port, cursor, rig.hertz).node);
  });
  // Several texts get a row of their own, since a tall column would push the signals out of sight.
  const [beside, below] = texts.length > 1 ? [[], [make("div", "moment", make("div", "logs", ...texts))]] : [texts, []];
  const logs = make("div", "logs", panel("Steps", "steps", steps.node), ...beside);
  const moment = make("div", "moment", ...(trace.parts.length > 0 ? [boardPanel(trace, cursor)] : []), logs);
  const heading = make("div", "row heading", make("h2", "", "Signals"), waves.measurement, ...zoom);
  return {
    node: make("div", "timeline", bar, moment, ...below, panel(heading, "signals", waves.node)),
    keys,
    cursor,
    open(at) {
      cursor.view(0, run.failed_at ? run.failed_at * (1 + SHOWN_AFTER_FAILURE) : run.end);
      cursor.seek(at ?? run.failed_at ?? trace.steps.at(-1)?.ended ?? run.end);
    },
  };
}
