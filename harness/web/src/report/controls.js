// The bar of buttons that moves a timeline, and the keys that do the same.
import { make } from "../dom.js";
import { grouped, readSpan, showSpan } from "./format.js";

/**
 * @import { Cursor } from "./cursor.js"
 * @import { Trace } from "./trace.js"
 * @import { Waves } from "./waves.js"
 * @typedef {Record<string, () => void>} KeyMap What each key does, by its name, with `Shift+` before an arrow's.
 */

/**
 * Makes the button that moves the cursor in real time, until anything else moves it.
 * @param {Cursor} cursor
 * @param {number} hertz
 * @returns {HTMLButtonElement}
 */
function playButton(cursor, hertz) {
  const button = Object.assign(make("button", "play", "Play"), { title: "Play or pause (Space)" });
  let request = 0;
  const pause = () => {
    cancelAnimationFrame(request);
    [request, button.textContent] = [0, "Play"];
  };
  const play = (/** @type {number} */ from, /** @type {number} */ since) => {
    cursor.seek(from + ((performance.now() - since) / 1000) * hertz);
    if (cursor.at === cursor.end || !button.isConnected) return;
    [request, button.textContent] = [requestAnimationFrame(() => play(from, since)), "Pause"];
  };
  cursor.on("seek", pause);
  button.addEventListener("click", () => (request ? pause() : play(cursor.at < cursor.end ? cursor.at : 0, performance.now())));
  return button;
}

/**
 * Makes the slider over the whole run, and the field that shows the instant and takes another.
 * @param {Trace} trace
 * @param {Cursor} cursor
 * @returns {HTMLElement[]}
 */
function clock({ rig, run }, cursor) {
  const slider = Object.assign(make("input"), { type: "range", min: "0", max: String(run.end), ariaLabel: "Instant", tabIndex: -1 });
  const field = Object.assign(make("input", "time"), { type: "text", ariaLabel: "Time", title: "Type a time, as in 1.5ms, or a cycle" });
  const [cycle, track] = [make("output", "cycle faint"), make("div", "track", slider)];
  if (run.failed_at !== null) track.appendChild(make("i")).style.setProperty("--share", String(run.failed_at / (run.end || 1)));
  slider.addEventListener("input", () => cursor.seek(slider.valueAsNumber));
  field.addEventListener("change", () => {
    cursor.seek(readSpan(field.value, rig.hertz) ?? cursor.at);
    field.blur();
  });
  cursor.on("seek", () => {
    slider.valueAsNumber = cursor.at;
    field.value = showSpan(cursor.at, rig.hertz);
    cycle.textContent = `cycle ${grouped(cursor.at)}`;
  });
  return [track, field, cycle];
}

/**
 * @param {Trace} trace
 * @param {Cursor} cursor
 * @param {Waves} waves
 * @param {{ present: number, visit(index: number): void }} steps
 * @returns {{ bar: HTMLElement, zoom: HTMLElement[], keys: KeyMap }}
 */
export function timelineControls(trace, cursor, waves, steps) {
  const [play, failedAt] = [playButton(cursor, trace.rig.hertz), trace.run.failed_at];
  /** @type {KeyMap} */
  const keys = {
    " ": () => play.click(),
    "ArrowLeft": () => waves.seekChange(-1),
    "ArrowRight": () => waves.seekChange(1),
    "Shift+ArrowLeft": () => cursor.seek(cursor.at - 1),
    "Shift+ArrowRight": () => cursor.seek(cursor.at + 1),
    "Shift+ArrowUp": () => waves.selectBeside(-1),
    "Shift+ArrowDown": () => waves.selectBeside(1),
    "p": () => steps.visit(steps.present - 1),
    "n": () => steps.visit(steps.present + 1),
    "f": () => cursor.seek(failedAt ?? cursor.at),
    "Home": () => cursor.seek(0),
    "End": () => cursor.seek(cursor.end),
    "+": () => cursor.zoom(1 / 3),
    "=": () => cursor.zoom(1 / 3),
    "-": () => cursor.zoom(3),
    "0": () => cursor.view(0, cursor.end),
  };
  /** @type {(text: string, name: string, key: string) => HTMLElement} */
  const button = (text, name, key) => {
    const node = Object.assign(make("button", "", text), { ariaLabel: name, title: `${name} (${key.replace("Arrow", "")})` });
    node.addEventListener("click", keys[key]);
    return node;
  };
  const moves = [button("‹", "Previous change", "ArrowLeft"), button("›", "Next change", "ArrowRight")];
  const toFailure = failedAt === null ? [] : [button("Failure", "Go to the failure", "f")];
  return {
    bar: make("div", "row scrubber", play, ...moves, ...toFailure, ...clock(trace, cursor)),
    zoom: [button("+", "Zoom in", "+"), button("−", "Zoom out", "-"), button("All", "Show the whole run", "0")],
    keys,
  };
}
