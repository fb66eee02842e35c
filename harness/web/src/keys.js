// The keys that press a rig's buttons, by pointer and by keyboard.
import { make } from "./dom.js";

/** @import { Controls } from "./board.js" */

const SPARE_SHORTCUTS = "1234567890qwertyuiopadfghjklzxcvbnm";

export class Keys {
  /** The button that each key of the keyboard presses. @type {Map<string, string>} */
  shortcuts = new Map();
  /** @type {{ name: string, node: HTMLButtonElement, preferred: string }[]} */
  #all = [];
  #controls;

  /** @param {Controls | null} controls A report has none. */
  constructor(controls) {
    this.#controls = controls;
  }

  /**
   * Makes a key press the button with this name.
   * @param {string} name
   * @param {HTMLButtonElement} node
   * @param {string} preferred The shortcut that it gets if that is free.
   */
  add(name, node, preferred) {
    const controls = this.#controls;
    node.dataset.button = name;
    node.disabled = !controls;
    if (!controls) return;
    this.#all.push({ name, node, preferred });
    node.addEventListener("pointerdown", (event) => {
      node.setPointerCapture(event.pointerId);
      controls.press(name, true);
    });
    node.addEventListener("contextmenu", (event) => event.preventDefault());
    for (const ending of ["pointerup", "pointercancel"]) node.addEventListener(ending, () => controls.press(name, false));
    // Space, Enter and screen readers click with no pointer.
    node.addEventListener("click", (event) => {
      if (event.detail === 0) [true, false].forEach((down) => controls.press(name, down));
    });
  }

  /** Gives each key a shortcut. Those that ask for one, as a keypad's do, choose first. */
  assignShortcuts() {
    const rest = this.#all.filter((key) => !this.#claim(key, [key.preferred]));
    for (const key of rest) this.#claim(key, [...SPARE_SHORTCUTS]);
  }

  /**
   * Gives a key the first of these shortcuts that is free, and returns whether there was one.
   * @param {{ name: string, node: HTMLButtonElement }} key
   * @param {string[]} wanted
   * @returns {boolean}
   */
  #claim({ name, node }, wanted) {
    const shortcut = wanted.find((key) => key.length === 1 && !this.shortcuts.has(key));
    if (!shortcut) return false;
    this.shortcuts.set(shortcut, name);
    node.ariaKeyShortcuts = shortcut;
    if (shortcut !== node.textContent?.toLowerCase()) node.append(Object.assign(make("kbd", "", shortcut), { ariaHidden: "true" }));
    return true;
  }
}
