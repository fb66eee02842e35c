// The pins panel: what each pin carries, and a control that drives it.
import { byId, make, setText } from "../dom.js";

/** The choices for a pin, each with its value in `set`. A voltage comes from the slider. */
const DRIVES = { free: "floating", high: "high", low: "low", volts: "" };

/**
 * Draws one pin.
 * @param {PinName} pin
 * @param {number} volts The supply.
 * @param {(value: string) => void} drive
 * @returns {{ node: HTMLElement, show(state: PinState): void }}
 */
function pinRow({ name, port, parts }, volts, drive) {
  const reading = make("span", "mono reading");
  const choice = make("select", "", ...Object.entries(DRIVES).map(([text, value]) => new Option(text, value)));
  const voltage = Object.assign(make("input"), { type: "range", max: String(volts), step: "0.01", value: String(volts / 2), hidden: true, ariaLabel: `${name} voltage` });
  choice.ariaLabel = `Drive ${name}`;
  choice.addEventListener("change", () => drive(choice.value || `${voltage.value}V`));
  voltage.addEventListener("input", () => drive(`${voltage.value}V`));
  const about = [...(port === name ? [] : [port]), ...parts].join(", ");
  const node = make("div", "pin", make("span", "name", make("b", "", name), make("small", "", about)), choice, reading, voltage);
  Object.assign(node, { role: "group", ariaLabel: name, title: about });
  /** @type {string | null} */
  let shown = null;
  return {
    node,
    show(state) {
      setText(reading, state.reading);
      reading.dataset.level = state.reading;
      if (state.driven === shown) return;
      shown = state.driven;
      voltage.hidden = !shown?.endsWith("V");
      choice.value = voltage.hidden ? (shown ?? DRIVES.free) : DRIVES.volts;
      if (shown && !voltage.hidden && !voltage.matches(":active")) voltage.valueAsNumber = parseFloat(shown);
    },
  };
}

export class PinsPanel {
  /** @type {ReturnType<typeof pinRow>[]} */
  #rows = [];
  #panel = byId("pins", HTMLDetailsElement);
  #send;

  /** @param {(command: Command) => void} send */
  constructor(send) {
    this.#send = send;
    this.#panel.addEventListener("toggle", () => this.#watch());
  }

  /**
   * @param {PinName[]} pins
   * @param {number} volts
   * @param {boolean} opens Whether there is nothing else to look at.
   */
  reset(pins, volts, opens) {
    this.#rows = pins.map((pin) => pinRow(pin, volts, (value) => this.#send({ type: "set", name: pin.name, value })));
    byId("pin-list", HTMLElement).replaceChildren(...this.#rows.map((row) => row.node));
    this.#panel.open ||= opens;
    this.#watch();
  }

  /** @param {PinState[]} states */
  show(states) {
    states.forEach((state, place) => this.#rows[place].show(state));
  }

  #watch() {
    if (this.#panel.open) this.#send({ type: "watch-pins" });
  }
}
