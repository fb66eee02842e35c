// Lays out the widgets of any rig. It knows no type of part.
import { make, shape } from "./dom.js";
import { Keys } from "./keys.js";
import { bitmap, bits, colourName, gauge, illuminate, lamp, lamps, pixmap, segments, slider, speaker, text, toggle } from "./widgets.js";

/**
 * @import { View, WidgetOf } from "./widgets.js"
 * @typedef {[number, Widget[]][]} Changes The parts that look different, by their places on the stage.
 * @typedef {{ press(name: string, down: boolean): void, set(name: string, value: string): void }} Controls
 *   What a person can do to the bench.
 */

/**
 * Returns the shelf on which a part stands: displays come first, then what is small, then what is wide.
 * @param {Widget[]} widgets
 * @returns {number}
 */
function shelfOf(widgets) {
  const isDisplay = (/** @type {Widget} */ widget) =>
    ["grid", "lamps", "segments", "bitmap", "pixmap"].includes(widget.kind) || (widget.kind === "text" && widget.style !== "label");
  if (widgets.some(isDisplay)) return 0;
  return widgets.some((widget) => ["slider", "keys", "bits"].includes(widget.kind)) ? 2 : 1;
}

export class Board {
  /** What shows each part's widgets, by the part's name. @type {Map<string, ((widgets: Widget[]) => void)[]>} */
  #views = new Map();
  #stage;
  #controls;
  #keys;
  #pads;
  #labels;

  /**
   * @param {HTMLElement} root
   * @param {Stage} stage
   * @param {Changes} first The widgets of every part.
   * @param {Controls | null} controls A report has none.
   */
  constructor(root, stage, first, controls) {
    this.#stage = stage;
    this.#controls = controls;
    this.#keys = new Keys(controls);
    this.#pads = first.flatMap(([, widgets]) => widgets.filter((widget) => widget.kind === "pad"));
    this.#labels = new Map(stage.parts.map((part) => [part.name, part.label]));
    const shelves = [make("div", "shelf"), make("div", "shelf"), make("div", "shelf")];
    const hasGrid = (/** @type {Changes[0]} */ [, widgets]) => widgets.some((widget) => widget.kind === "grid");
    // A row of lamps is left out if each of them is in a grid, or has a name of its own.
    const inGrids = new Set(first.flatMap(([, widgets]) => widgets.flatMap((widget) => (widget.kind === "grid" ? widget.rows.flat() : []))));
    const isOnlyInRow = (/** @type {Changes[0]} */ [place, [widget]]) => widget.kind === "lamp" && stage.parts[place].member && !inGrids.has(stage.parts[place].name);
    const hidesRows = inGrids.size > 0 && !first.some(isOnlyInRow);
    // Grids come first, since the parts in them are not drawn again.
    for (const [place, widgets] of [...first.filter(hasGrid), ...first.filter((part) => !hasGrid(part))]) {
      const { name, member } = stage.parts[place];
      if (member || this.#views.has(name)) continue;
      const nodes = widgets.flatMap((widget, index) => (widget.kind === "lamps" && hidesRows ? [] : (this.#draw(name, index, widget) ?? [])));
      if (nodes.length > 0) shelves[shelfOf(widgets)].append(this.#figure(name, widgets, nodes));
    }
    this.#keys.assignShortcuts();
    root.replaceChildren(...shelves.filter((shelf) => shelf.childElementCount > 0));
    if (root.childElementCount === 0) root.append(make("p", "faint", "This rig has no parts to draw."));
    this.show(first);
  }

  /** The button that each key of the keyboard presses. */
  get shortcuts() {
    return this.#keys.shortcuts;
  }

  /** @param {Changes} changes */
  show(changes) {
    for (const [place, widgets] of changes) {
      for (const show of this.#views.get(this.#stage.parts[place].name) ?? []) show(widgets);
    }
  }

  /**
   * Returns a part's name with its label, as a screen reader says it.
   * @param {string} name
   * @returns {string}
   */
  #spoken(name) {
    const label = this.#labels.get(name);
    return label ? `${name} (${label})` : name;
  }

  /**
   * Frames a part's drawing, with its name and its label. A button's name is on its key.
   * @param {string} name
   * @param {Widget[]} widgets
   * @param {Element[]} nodes
   * @returns {HTMLElement}
   */
  #figure(name, widgets, nodes) {
    const label = this.#labels.get(name);
    const words = [...(label ? [make("b", "", label)] : []), ...(widgets[0].kind === "key" ? [] : [name])];
    const figure = make("figure", "", make("div", "drawing", ...nodes), ...(words.length > 0 ? [make("figcaption", "", ...words)] : []));
    figure.dataset.part = name;
    figure.ariaLabel = this.#spoken(name);
    return figure;
  }

  /**
   * Makes a view follow the widget with this index among a part's.
   * @template {Widget["kind"]} Kind
   * @param {string} name
   * @param {number} index
   * @param {View<Kind>} view
   * @returns {Element}
   */
  #attach(name, index, view) {
    const show = (/** @type {Widget[]} */ widgets) => view.show(/** @type {WidgetOf<Kind>} */ (widgets[index]));
    this.#views.set(name, [...(this.#views.get(name) ?? []), show]);
    return view.node;
  }

  /**
   * Makes the function with which a control sets a quantity, or null in a report.
   * @param {string} name
   * @param {string} quantity
   * @returns {((value: string) => void) | null}
   */
  #setter(name, quantity) {
    const controls = this.#controls;
    return controls && ((value) => controls.set(quantity ? `${name}.${quantity}` : name, value));
  }

  /**
   * Draws one widget of a part. A pad is drawn in the place of its grid.
   * @param {string} name
   * @param {number} index
   * @param {Widget} widget
   * @returns {Element | null}
   */
  #draw(name, index, widget) {
    const spoken = this.#spoken(name);
    switch (widget.kind) {
      case "lamp": return this.#attach(name, index, lamp(spoken));
      case "lamps": return this.#attach(name, index, lamps(spoken, widget));
      case "text": return this.#attach(name, index, text(widget));
      case "bits": return this.#attach(name, index, bits(widget));
      case "segments": return this.#attach(name, index, segments(spoken, widget));
      case "bitmap": return this.#attach(name, index, bitmap(spoken));
      case "pixmap": return this.#attach(name, index, pixmap(spoken));
      case "gauge": return this.#attach(name, index, gauge());
      case "speaker": return this.#attach(name, index, speaker());
      case "slider": return this.#attach(name, index, slider(spoken, widget, this.#setter(name, widget.quantity)));
      case "toggle": return this.#attach(name, index, toggle(spoken, widget, this.#setter(name, widget.quantity)));
      case "key": return this.#key(name, name, spoken, new Map(this.#pads.flatMap((pad) => pad.shortcuts)).get(name) ?? "");
      case "keys": return make("div", "keypad", ...widget.rows.map((row) => make("div", "", ...row.map((key) => this.#key(key.button, key.label, `${name} ${key.label}`, key.label.toLowerCase())))));
      case "grid": return this.#grid(name, widget);
      case "pad": return null;
    }
  }

  /**
   * Draws a key that presses the button with this name.
   * @param {string} name
   * @param {string} cap The text on it.
   * @param {string} spoken
   * @param {string} shortcut
   * @returns {Element}
   */
  #key(name, cap, spoken, shortcut) {
    return this.#button(name, Object.assign(make("button", "key", cap), { ariaLabel: spoken }), shortcut);
  }

  /**
   * Makes an element press the button with this name, and show whether that is down.
   * @param {string} name
   * @param {HTMLButtonElement} node
   * @param {string} shortcut
   * @returns {Element}
   */
  #button(name, node, shortcut) {
    this.#keys.add(name, node, shortcut);
    return this.#attach(name, 0, { node, show: (/** @type {WidgetOf<"key">} */ key) => void node.classList.toggle("down", key.down) });
  }

  /**
   * Draws a grid as its lamps, or as the pad that stands in for it.
   * @param {string} name
   * @param {WidgetOf<"grid">} grid
   * @returns {Element}
   */
  #grid(name, grid) {
    const pad = this.#pads.find((pad) => pad.grid === name);
    const cells = grid.rows.flat().map((part, place) => (pad ? this.#padCell(pad, place, part) : this.#attach(part, 0, lamp(this.#spoken(part)))));
    const node = make("div", pad ? "grid pad" : "grid", ...cells);
    node.style.setProperty("--columns", String(grid.rows[0].length));
    node.style.setProperty("--rows", String(grid.rows.length));
    return node;
  }

  /**
   * Draws one key of a pad.
   * @param {WidgetOf<"pad">} pad
   * @param {number} place
   * @param {string} part The part whose lamp lights it.
   * @returns {Element}
   */
  #padCell({ cells, symbols }, place, part) {
    const { button, shortcut } = cells[place];
    const outline = shape("path", {});
    const node = make("button", "cell", shape("svg", { viewBox: "0 0 100 100" }, outline), make("small", "", this.#labels.get(button) ?? ""));
    node.title = button;
    this.#button(button, node, shortcut);
    return this.#attach(part, 0, {
      node,
      show: (/** @type {WidgetOf<"lamp">} */ { light, plain }) => {
        illuminate(node, light, plain);
        const colour = colourName(light);
        const symbol = symbols.find((symbol) => symbol.colour === colour);
        outline.setAttribute("d", symbol?.path ?? "");
        node.classList.toggle("marked", Boolean(symbol?.path));
        node.dataset.mark = symbol?.letter ?? "";
        node.ariaLabel = `${this.#spoken(button)}: ${symbol?.letter ?? colour}`;
      },
    });
  }
}
