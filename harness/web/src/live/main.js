// The live page: sends what a person does, and shows what the board answers.
import { Board } from "../board.js";
import { byId, setText, showTime } from "../dom.js";
import { connect } from "./connection.js";
import { listFaults } from "./faults.js";
import { followKeyboard } from "./keyboard.js";
import { PinsPanel } from "./pins.js";
import { showRecording } from "./recording.js";
import { SerialPanel } from "./serial.js";
import { Synthesizer } from "./sound.js";

/** @import { Controls } from "../board.js" */

const send = connect(receive, showLoss);
const [serial, pins, synthesizer] = [new SerialPanel(send), new PinsPanel(send), new Synthesizer()];
const speed = byId("speed", HTMLSelectElement);
const sound = byId("sound", HTMLButtonElement);
/** @type {Stage} */
let stage;
/** @type {Board | null} */
let board = null;
/** @type {(faults: string[]) => void} */
let showFaults;
let paused = false;
/** The buttons that this page holds down. @type {Set<string>} */
const held = new Set();

/** @type {Controls} */
const controls = {
  press(name, down) {
    if (held.has(name) === down) return;
    held[down ? "add" : "delete"](name);
    send({ type: "button", name, down });
  },
  set: (name, value) => send({ type: "set", name, value }),
};

/**
 * Puts text into an element, which is hidden while it has none.
 * @param {string} id
 * @param {string | null | undefined} text
 */
function say(id, text) {
  const node = byId(id, HTMLElement);
  setText(node, text ?? "");
  node.hidden = !text;
}

/** @param {"running" | "paused" | "crashed" | "no connection"} state */
function showState(state) {
  say("status", state);
  document.body.dataset.state = state;
}

/** @param {Update} update */
function receive(update) {
  if (update.type === "hello") showRig(update);
  if (update.type === "frame") showFrame(update);
  if (update.type === "recorded") {
    byId("record", HTMLButtonElement).disabled = false;
    showRecording(update.recording);
  }
}

function showLoss() {
  synthesizer.follow([], false);
  showState("no connection");
}

/** @param {Extract<Update, { type: "hello" }>} hello */
function showRig(hello) {
  [stage, board] = [hello.stage, null];
  held.clear();
  synthesizer.reset();
  serial.reset(hello.ports);
  pins.reset(hello.pins, hello.volts, stage.parts.length === 0);
  showFaults = listFaults(hello.modules, send);
  say("title", hello.title);
  say("help", hello.help);
  byId("board", HTMLElement).hidden = stage.parts.length === 0;
  for (const id of ["back", "record"]) byId(id, HTMLButtonElement).disabled = !hello.can_rewind;
}

/** @param {Extract<Update, { type: "frame" }>} frame */
function showFrame({ status, changes, ...frame }) {
  board ??= new Board(byId("board", HTMLElement), stage, changes, controls);
  board.show(changes);
  serial.show(frame.ports);
  if (frame.pins) pins.show(frame.pins);
  if (frame.faults) showFaults(frame.faults);
  paused = status.paused;
  synthesizer.follow(changes, !paused && !status.crash && sound.ariaPressed === "true");
  say("time", `${status.seconds.toFixed(2)} s`);
  say("latency", status.latency === null ? "-" : showTime(status.latency));
  say("pause", paused ? "Run" : "Pause");
  say("crash", status.crash);
  say("notice", status.notice?.text);
  byId("notice", HTMLElement).classList.toggle("trouble", Boolean(status.notice?.is_error));
  showState(status.crash ? "crashed" : paused ? "paused" : "running");
  if (document.activeElement !== speed) speed.value = String(status.speed);
}

for (const type of /** @type {const} */ (["back", "reset", "cut-power", "start-over", "record", "dismiss"])) {
  const button = byId(type, HTMLButtonElement);
  button.addEventListener("click", () => {
    button.disabled = type === "record";
    send({ type });
  });
}
byId("pause", HTMLButtonElement).addEventListener("click", () => send({ type: "pause", paused: !paused }));
speed.addEventListener("change", () => {
  send({ type: "speed", factor: Number(speed.value) });
  speed.blur();
});
sound.addEventListener("click", () => {
  sound.ariaPressed = String(sound.ariaPressed !== "true");
  say("sound", sound.ariaPressed === "true" ? "Sound on" : "Sound off");
});
followKeyboard((key) => board?.shortcuts.get(key), controls.press);
// The release would go to another window.
addEventListener("blur", () => [...held].forEach((name) => controls.press(name, false)));
for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, () => synthesizer.wake());
