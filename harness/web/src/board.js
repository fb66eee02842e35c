// Draws any rig from the looks of its parts. It knows no rule of any game.
import { make, shape } from "./dom.js";
import { buzzer, illuminate, knob, lcd, led, oled, plainText, segments, servo, shiftRegister, strip, toggle } from "./widgets.js";

/** By which channels are lit: red is 1, green 2 and blue 4. */
const COLOURS = ["off", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const SHORTCUTS = "1234567890qwertyuiopadfghjklzxcvbnm";

export class Board {
  /** @type {Map<string, ((look: never) => void)[]>} */
  #views = new Map();
  /** The button that each key of the keyboard presses. @type {Map<string, string>} */
  shortcuts = new Map();
  #stage;
  #hands;

  /**
   * @param {HTMLElement} root
   * @param {Stage} stage
   * @param {Changes} first Every part's look.
   * @param {Hands | null} hands
   */
  constructor(root, stage, first, hands) {
    this.#stage = stage;
    this.#hands = hands;
    const [grids, others] = [make("div", "grids"), make("div", "parts")];
    for (const [place, look] of first) {
      if (look.kind === "grid") grids.append(this.#grid(stage.parts[place].name, look));
    }
    for (const [place, look] of first) {
      const { name, member } = stage.parts[place];
      const isShown = member || this.#views.has(name) || (look.kind === "strip" && grids.childElementCount > 0 && !stage.parts.some((part) => part.member));
      const node = isShown ? null : this.#part(name, look);
      if (node) others.append(make("figure", look.kind, node, make("figcaption", "", look.kind === "button" ? "" : name)));
    }
    root.replaceChildren(...[grids, others].filter((group) => group.childElementCount > 0));
    if (root.childElementCount === 0) root.append(make("p", "faint", "This rig has no parts to draw."));
    this.show(first);
  }

  /** @param {Changes} changes */
  show(changes) {
    for (const [place, look] of changes) {
      for (const view of this.#views.get(this.#stage.parts[place].name) ?? []) view(/** @type {never} */ (look));
    }
  }

  /**
   * @template {Look["kind"]} Kind
   * @param {string} name
   * @param {Widget<Kind>} widget
   * @returns {Element}
   */
  #attach(name, widget) {
    this.#views.set(name, [...(this.#views.get(name) ?? []), widget.show]);
    return widget.node;
  }

  /**
   * @param {string} name
   * @param {Look} look
   * @returns {Element | null}
   */
  #part(name, look) {
    const hands = this.#hands;
    const set = hands && ((/** @type {string} */ value) => hands.set(name, value));
    switch (look.kind) {
      case "led": return this.#attach(name, led());
      case "strip": return this.#attach(name, strip(look));
      case "button": return this.#button(name, make("button", "key", name), this.#stage.games.some((game) => game.start === name) ? "s" : "");
      case "knob": return this.#attach(name, knob(set));
      case "switch": return this.#attach(name, toggle(set));
      case "buzzer": return this.#attach(name, buzzer());
      case "screen": return this.#attach(name, oled());
      case "lcd": return this.#attach(name, lcd());
      case "segments": return this.#attach(name, segments(look));
      case "shift-register": return this.#attach(name, shiftRegister());
      case "servo": return this.#attach(name, servo());
      case "text": return this.#attach(name, plainText());
      case "keypad": return make("div", "keypad", ...look.rows.map((row) => make("div", "", ...row.map((key) => this.#button(key.name, make("button", "key", key.label), key.label.toLowerCase())))));
      case "grid": return null;
    }
  }

  /**
   * @param {string} name
   * @param {HTMLButtonElement} node
   * @param {string} wish The shortcut that it would like.
   * @returns {Element}
   */
  #button(name, node, wish) {
    const hands = this.#hands;
    node.dataset.button = name;
    node.disabled = !hands;
    if (hands) {
      const shortcut = [wish, ...SHORTCUTS].find((key) => key.length === 1 && !this.shortcuts.has(key));
      if (shortcut) this.shortcuts.set(shortcut, name);
      if (shortcut && shortcut !== node.textContent?.toLowerCase()) node.append(make("kbd", "", shortcut));
      node.addEventListener("pointerdown", (event) => {
        node.setPointerCapture(event.pointerId);
        hands.press(name, true);
      });
      node.addEventListener("contextmenu", (event) => event.preventDefault());
      for (const ending of ["pointerup", "pointercancel"]) node.addEventListener(ending, () => hands.press(name, false));
      // Space, Enter and screen readers click with no pointer.
      node.addEventListener("click", (event) => {
        if (event.detail === 0) [true, false].forEach((down) => hands.press(name, down));
      });
    }
    return this.#attach(name, { node, show: (/** @type {LookOf<"button">} */ look) => void node.classList.toggle("down", look.down) });
  }

  /**
   * @param {string} name
   * @param {LookOf<"grid">} look
   * @returns {Element}
   */
  #grid(name, look) {
    const game = this.#stage.games.find((game) => game.grid === name);
    const node = make("div", game ? "grid game" : "grid");
    node.style.setProperty("--columns", String(look.rows[0].length));
    look.rows.flat().forEach((lamp, place) => {
      if (!game) return node.append(this.#attach(lamp, led()));
      const marks = shape("svg", { viewBox: "0 0 100 100" }, shape("path", { class: "X", d: "M28 28l44 44m0-44l-44 44" }), shape("circle", { class: "O", cx: 50, cy: 50, r: 25 }));
      const cell = make("button", "cell", marks);
      node.append(this.#button(game.buttons[place], cell, String(place + 1)));
      this.#attach(lamp, {
        node: cell,
        show(/** @type {LookOf<"led">} */ { light, plain }) {
          illuminate(cell, light, plain);
          const colour = COLOURS[light.reduce((bits, channel, number) => bits | (Number(channel > 0) << number), 0)];
          cell.dataset.mark = look.legend.find((entry) => entry[1] === colour)?.[0] ?? "";
          cell.ariaLabel = `cell ${place + 1}: ${cell.dataset.mark || colour}`;
        },
      });
    });
    return node;
  }
}
