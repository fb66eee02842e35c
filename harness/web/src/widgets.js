// A view for each kind of widget. Each shows what it is given, and knows nothing else.
import { make, shape } from "./dom.js";

/**
 * @template {Widget["kind"]} Kind
 * @typedef {Extract<Widget, { kind: Kind }>} WidgetOf
 */
/**
 * @template {Widget["kind"]} Kind
 * @typedef {{ node: Element, show(widget: WidgetOf<Kind>): void }} View
 */
/** @typedef {WidgetOf<"lamp">["light"]} Light */

/** @type {Record<TextStyle, string>} */
const TEXT_CLASSES = { label: "chip", backlit: "lcd", unlit: "lcd unlit" };
/**
 * The colours of a pixel, the side of the square that it is drawn in, and how much that is enlarged.
 * @type {Record<BitmapStyle, { on: number[], off: number[], side: number, zoom: number }>}
 */
const BITMAP_STYLES = {
  oled: { on: [170, 225, 255, 255], off: [0, 0, 0, 0], side: 1, zoom: 2 },
  lcd: { on: [25, 35, 30, 255], off: [185, 205, 180, 255], side: 1, zoom: 3 },
  leds: { on: [255, 77, 66, 255], off: [36, 26, 30, 255], side: 12, zoom: 1 },
};
/** The colour of a lamp whose colour is not known. @type {Light} */
const AMBER = [255, 150, 20];
/** The least strength of a lamp that is lit at all. A dot of a scanned matrix may be on for 1% of the time. */
const MIN_STRENGTH = 0.35;
/** The names of colours, by which channels are lit: red is 1, green 2 and blue 4. */
const COLOURS = ["off", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
/** Segments a to g, in a digit of 40 by 70. */
const SEGMENTS = ["M10 6h20", "M34 10v21", "M34 39v21", "M10 64h20", "M6 39v21", "M6 10v21", "M10 35h20"];

/**
 * Sets the hue and the strength that the style sheet draws a light with.
 * @param {HTMLElement} node
 * @param {Light} light
 * @param {boolean} plain
 */
export function illuminate(node, light, plain) {
  const most = Math.max(...light);
  const [red, green, blue] = plain ? AMBER : light.map((channel) => (255 * channel) / Math.max(most, 1));
  // A screen's pure blue is far darker to the eye than an LED's.
  const hue = [Math.max(red, 0.2 * green, 0.22 * blue), Math.max(green, 0.2 * red, 0.55 * (blue - red)), Math.max(blue, 0.2 * red, 0.4 * (green - red))];
  node.style.setProperty("--hue", hue.map(Math.round).join(" "));
  node.style.setProperty("--strength", Math.max((most / 255) ** (1 / 2.2), most > 0 ? MIN_STRENGTH : 0).toFixed(3));
}

/**
 * Names a light's colour as scenarios do.
 * @param {Light} light
 * @returns {string}
 */
export function colourName(light) {
  return COLOURS[light.reduce((bits, channel, number) => bits | (Number(channel > 0) << number), 0)];
}

/**
 * Marks an element as a picture, with the name that a screen reader says.
 * @template {HTMLElement} Type
 * @param {Type} node
 * @param {string} name
 * @returns {Type}
 */
function picture(node, name) {
  return Object.assign(node, { role: "img", ariaLabel: name });
}

/** @type {(name: string) => View<"lamp">} */
export function lamp(name) {
  const node = Object.assign(picture(make("div", "led"), name), { title: name });
  return {
    node,
    show({ light, plain }) {
      illuminate(node, light, plain);
      node.ariaLabel = `${name}: ${plain && Math.max(...light) > 0 ? "on" : colourName(light)}`;
    },
  };
}

/** @type {(name: string, first: WidgetOf<"lamps">) => View<"lamps">} */
export function lamps(name, first) {
  const pixels = first.lights.map(() => make("div", "led pixel"));
  return {
    node: picture(make("div", "strip", ...pixels), name),
    show: (widget) => widget.lights.forEach((light, place) => illuminate(pixels[place], light, false)),
  };
}

/** @type {(name: string, first: WidgetOf<"slider">, set: ((value: string) => void) | null) => View<"slider">} */
export function slider(name, { quantity, range: [min, max], unit }, set) {
  const steps = max - min <= 32 ? 10 : 1;
  const input = Object.assign(make("input"), { type: "range", min: String(min), max: String(max), step: String(1 / steps), disabled: !set });
  const reading = make("span", "mono");
  input.ariaLabel = `${name} ${quantity}`.trim();
  input.addEventListener("input", () => set?.(`${input.value}${unit}`));
  return {
    node: make("label", "slider", make("span", "faint", quantity), reading, input),
    show(widget) {
      input.ariaValueText = reading.textContent = `${Number(widget.value.toFixed(2))}${unit}`;
      if (!input.matches(":active")) input.valueAsNumber = widget.value;
    },
  };
}

/** @type {(name: string, first: WidgetOf<"toggle">, set: ((value: string) => void) | null) => View<"toggle">} */
export function toggle(name, { quantity }, set) {
  const node = Object.assign(make("button", "switch"), { role: "switch", ariaLabel: `${name} ${quantity}`.trim(), disabled: !set });
  node.addEventListener("click", () => set?.(node.ariaChecked === "true" ? "off" : "on"));
  return { node: make("label", "row faint", quantity, node), show: (widget) => void (node.ariaChecked = String(widget.on)) };
}

/** @type {(first: WidgetOf<"bits">) => View<"bits">} */
export function bits({ prefix, levels }) {
  const cells = [...levels].map(() => make("td"));
  const names = cells.map((_, place) => make("th", "", `${prefix}${cells.length - 1 - place}`));
  return {
    node: make("table", "bits chip", make("tr", "", ...names), make("tr", "", ...cells)),
    show: (widget) => cells.forEach((cell, place) => (cell.textContent = cell.dataset.level = widget.levels[place])),
  };
}

/** @returns {View<"speaker">} */
export function speaker() {
  const pitch = make("span", "mono");
  const node = make("div", "speaker", make("div"), pitch);
  return {
    node,
    show(widget) {
      node.classList.toggle("sounding", widget.hertz !== null);
      pitch.textContent = widget.hertz === null ? "silent" : `${Math.round(widget.hertz)} Hz`;
    },
  };
}

/**
 * Puts an image on a canvas, which is shown `zoom` times as large.
 * @param {HTMLCanvasElement} node
 * @param {ImageData} image
 * @param {number} zoom
 * @param {boolean} faded
 */
function paint(node, image, zoom, faded) {
  Object.assign(node, { width: image.width, height: image.height }).getContext("2d")?.putImageData(image, 0, 0);
  node.style.width = `${zoom * image.width}px`;
  node.classList.toggle("faded", faded);
}

/** @type {(name: string) => View<"bitmap">} */
export function bitmap(name) {
  const node = picture(make("canvas", "screen"), name);
  return {
    node,
    show({ width, height, pixels, style, faded }) {
      const { on, off, side, zoom } = BITMAP_STYLES[style];
      const image = new ImageData(width * side, height * side);
      for (let place = 0; place < image.width * image.height; place++) {
        const [x, y] = [place % image.width, Math.floor(place / image.width)];
        // A large pixel is a disc.
        if (Math.hypot((x % side) - (side - 1) / 2, (y % side) - (side - 1) / 2) > 0.42 * side) continue;
        const pixel = Math.floor(y / side) * width + Math.floor(x / side);
        image.data.set((parseInt(pixels[pixel >> 2], 16) << (pixel & 3)) & 8 ? on : off, 4 * place);
      }
      node.classList.toggle("discs", side > 1);
      paint(node, image, zoom, faded);
    },
  };
}

/** @type {(name: string) => View<"pixmap">} */
export function pixmap(name) {
  const node = picture(make("canvas", "screen"), name);
  return {
    node,
    show({ width, height, runs, faded }) {
      const image = new ImageData(width, height);
      const view = new DataView(image.data.buffer);
      for (let run = 0, pixel = 0; run < runs.length; run += 2) {
        for (const end = pixel + runs[run + 1]; pixel < end; pixel++) view.setUint32(4 * pixel, runs[run] * 256 + 255);
      }
      paint(node, image, 1, faded);
    },
  };
}

/**
 * Draws a character of five by eight dots.
 * @param {number[]} rows
 */
function glyph(rows) {
  const dots = rows.flatMap((row, y) => [0, 1, 2, 3, 4].filter((x) => (row << x) & 16).map((x) => `M${x} ${y}h1v1h-1z`));
  return shape("svg", { viewBox: "0 0 5 8", preserveAspectRatio: "none" }, shape("path", { d: dots.join("") }));
}

/** @type {(first: WidgetOf<"text">) => View<"text">} */
export function text(first) {
  const node = make("pre");
  node.style.setProperty("--columns", String([...first.text.split("\n")[0]].length));
  return {
    node,
    show({ text, style, glyphs }) {
      const own = (/** @type {string} */ piece) => (piece.length === 1 ? glyphs["₀₁₂₃₄₅₆₇".indexOf(piece)] : undefined);
      node.className = TEXT_CLASSES[style];
      node.replaceChildren(...text.split(/([₀-₇])/).map((piece) => {
        const rows = own(piece);
        return rows ? glyph(rows) : piece;
      }));
    },
  };
}

/** @type {(name: string, first: WidgetOf<"segments">) => View<"segments">} */
export function segments(name, first) {
  const digits = first.digits.map(() => [...SEGMENTS, "M42 64h.1"].map((d) => shape("path", { d })));
  const nodes = digits.map((paths) => shape("svg", { viewBox: "0 0 47 70", "aria-hidden": "true" }, ...paths));
  const colon = shape("path", { d: "M43 22h.1M43 48h.1" });
  if (first.colon !== null) nodes[(nodes.length >> 1) - 1].append(colon);
  const node = picture(make("div", "segments", ...nodes), name);
  node.style.setProperty("--columns", String(nodes.length));
  return {
    node,
    show(widget) {
      digits.forEach((paths, digit) => paths.forEach((path, bit) => path.classList.toggle("lit", Boolean((widget.digits[digit] >> bit) & 1))));
      colon.classList.toggle("lit", Boolean(widget.colon));
    },
  };
}

/** @returns {View<"gauge">} */
export function gauge() {
  const needle = shape("path", { d: "M40 40H8" });
  const dial = shape("svg", { viewBox: "0 0 80 80", "aria-hidden": "true" }, shape("circle", { cx: 40, cy: 40, r: 39, class: "dial" }), shape("circle", { cx: 40, cy: 40, r: 9 }), needle);
  const output = make("span", "mono");
  return {
    node: make("div", "gauge", dial, output),
    show({ degrees, reading }) {
      if (degrees !== null) needle.setAttribute("transform", `rotate(${degrees} 40 40)`);
      output.textContent = reading;
    },
  };
}
