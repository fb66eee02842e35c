// The live page: sends what a person does, and shows what the board answers.
import { Board } from "./board.js";
import { byId, showTime } from "./dom.js";

/** @import { Changes, Controls } from "./board.js" */

const SERIAL_KEPT = 20_000;
const RETRY_MS = 1500;

const serial = byId("serial", HTMLPreElement);
const speed = byId("speed", HTMLSelectElement);
const sound = byId("sound", HTMLButtonElement);
/** @type {WebSocket} */
let socket;
/** @type {Stage} */
let stage;
/** @type {Board | null} */
let board = null;
let paused = false;
/** @type {Set<string>} */
const held = new Set();

/** @param {Command} command */
function send(command) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
}

/** @type {Controls} */
const controls = {
  press(name, down) {
    if (held.has(name) === down) return;
    held[down ? "add" : "delete"](name);
    send({ type: "button", name, down });
  },
  set: (name, value) => send({ type: "set", name, value }),
};

class Synthesizer {
  /** A browser allows sound only once a person has done something. @type {AudioContext | null} */
  #context = null;
  /** @type {Map<number, number | null>} */
  #pitches = new Map();
  /** @type {Map<number, { tone: OscillatorNode, volume: GainNode }>} */
  #voices = new Map();

  wake() {
    this.#context ??= new AudioContext();
  }

  /**
   * @param {Changes} changes
   * @param {boolean} audible
   */
  follow(changes, audible) {
    for (const [place, widgets] of changes) {
      for (const widget of widgets) if (widget.kind === "speaker") this.#pitches.set(place, widget.hertz);
    }
    const context = this.#context;
    if (!context) return;
    for (const [place, hertz] of this.#pitches) {
      let voice = this.#voices.get(place);
      if (!voice) {
        voice = { tone: new OscillatorNode(context, { type: "square" }), volume: new GainNode(context, { gain: 0 }) };
        voice.tone.connect(voice.volume).connect(context.destination);
        voice.tone.start();
        this.#voices.set(place, voice);
      }
      if (hertz) voice.tone.frequency.value = Math.min(hertz, context.sampleRate / 2);
      voice.volume.gain.value = hertz && audible ? 0.04 : 0;
    }
  }
}
const synthesizer = new Synthesizer();

/**
 * @param {string} id
 * @param {string} text
 */
function setText(id, text) {
  const node = byId(id, HTMLElement);
  if (node.textContent !== text) node.textContent = text;
}

/**
 * @param {string} text
 * @param {boolean} trouble
 */
function showStatus(text, trouble) {
  setText("status", text);
  byId("status", HTMLElement).classList.toggle("trouble", trouble);
}

/** @param {Extract<Update, { type: "frame" }>} frame */
function showFrame(frame) {
  board ??= new Board(byId("board", HTMLElement), stage, frame.changes, controls);
  board.show(frame.changes);
  paused = frame.paused;
  synthesizer.follow(frame.changes, !paused && !frame.fault && sound.ariaPressed === "true");
  setText("time", `${frame.seconds.toFixed(2)} s`);
  setText("latency", frame.latency === null ? "-" : showTime(frame.latency));
  setText("pause", paused ? "Run" : "Pause");
  setText("fault", frame.fault ?? "");
  byId("fault", HTMLElement).hidden = !frame.fault;
  showStatus(frame.fault ? "crashed" : paused ? "paused" : "running", Boolean(frame.fault));
  if (document.activeElement !== speed) speed.value = String(frame.speed);
  if (frame.serial || frame.clears_serial) {
    const atEnd = serial.scrollHeight - serial.scrollTop - serial.clientHeight < 30;
    serial.textContent = ((frame.clears_serial ? "" : serial.textContent) + frame.serial).slice(-SERIAL_KEPT);
    if (atEnd) serial.scrollTop = serial.scrollHeight;
  }
}

/** @param {Extract<Update, { type: "recorded" }>} recording */
function showRecording({ yaml, eeprom, advice }) {
  for (const [id, text] of Object.entries({ "save-yaml": yaml, "save-eeprom": eeprom })) {
    const link = byId(id, HTMLAnchorElement);
    URL.revokeObjectURL(link.href);
    Object.assign(link, { hidden: !text, href: URL.createObjectURL(new Blob([text ?? ""])) });
  }
  Object.assign(byId("yaml", HTMLTextAreaElement), { value: yaml ?? "", hidden: !yaml });
  setText("advice", advice);
  byId("record", HTMLButtonElement).disabled = false;
  byId("recording", HTMLDialogElement).showModal();
}

function connect() {
  socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
  socket.addEventListener("message", (event) => {
    /** @type {Update} */
    const message = JSON.parse(event.data);
    if (message.type === "frame") return showFrame(message);
    if (message.type === "recorded") return showRecording(message);
    [stage, board] = [message.stage, null];
    setText("title", message.title);
    for (const id of ["back", "record"]) byId(id, HTMLButtonElement).disabled = !message.can_rewind;
  });
  socket.addEventListener("close", () => {
    held.clear();
    synthesizer.follow([], false);
    showStatus("no connection", true);
    setTimeout(connect, RETRY_MS);
  });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const name = board?.shortcuts.get(event.key.toLowerCase());
  const isTyping = event.target instanceof Element && event.target.matches("input[type=text], select, dialog *");
  if (!name) return;
  if (event.type === "keyup") controls.press(name, false);
  else if (!isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) controls.press(name, true);
}

for (const type of /** @type {const} */ (["back", "reset", "cut-power", "start-over", "record"])) {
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
  setText("sound", sound.ariaPressed === "true" ? "Sound on" : "Sound off");
});
byId("sender", HTMLFormElement).addEventListener("submit", (event) => {
  const line = byId("line", HTMLInputElement);
  event.preventDefault();
  send({ type: "send", text: `${line.value}\n` });
  line.value = "";
});
addEventListener("keydown", onKey);
addEventListener("keyup", onKey);
// The release would go to another window.
addEventListener("blur", () => [...held].forEach((name) => controls.press(name, false)));
for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, () => synthesizer.wake());
connect();
