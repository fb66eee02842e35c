// A drawing for each kind of part. Each shows a look, and knows nothing else.
import { make, shape } from "./dom.js";

/** The rig does not say what colour a plain LED has. @type {Light} */
const AMBER = [255, 150, 20];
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
  node.style.setProperty("--strength", ((most / 255) ** (1 / 2.2)).toFixed(3));
}

/** @returns {Widget<"led">} */
export function led() {
  const node = make("div", "led");
  return { node, show: (look) => illuminate(node, look.light, look.plain) };
}

/** @type {(first: LookOf<"strip">) => Widget<"strip">} */
export function strip(first) {
  const pixels = first.pixels.map(() => make("div", "led pixel"));
  return {
    node: make("div", "strip", ...pixels),
    show: (look) => look.pixels.forEach((light, place) => illuminate(pixels[place], light, false)),
  };
}

/** @type {(set: ((value: string) => void) | null) => Widget<"knob">} */
export function knob(set) {
  const slider = Object.assign(make("input"), { type: "range", min: "0", max: "100", disabled: !set });
  const reading = make("output");
  slider.addEventListener("input", () => set?.(`${slider.value}%`));
  return {
    node: make("label", "knob", slider, reading),
    show(look) {
      reading.textContent = `${Math.round(100 * look.position)}%`;
      if (!slider.matches(":active")) slider.valueAsNumber = 100 * look.position;
    },
  };
}

/** @type {(set: ((value: string) => void) | null) => Widget<"switch">} */
export function toggle(set) {
  const node = Object.assign(make("button", "switch"), { role: "switch", disabled: !set });
  node.addEventListener("click", () => set?.(node.ariaChecked === "true" ? "off" : "on"));
  return { node, show: (look) => void (node.ariaChecked = String(look.on)) };
}

/** @returns {Widget<"buzzer">} */
export function buzzer() {
  const pitch = make("output");
  const node = make("div", "buzzer", pitch);
  return {
    node,
    show(look) {
      node.classList.toggle("sounding", look.hertz !== null);
      pitch.textContent = look.hertz === null ? "" : `${Math.round(look.hertz)} Hz`;
    },
  };
}

/** @returns {Widget<"screen">} */
export function oled() {
  const node = make("canvas", "screen");
  return {
    node,
    show({ width, height, pixels, plugged }) {
      const image = new ImageData(width, height);
      for (let pixel = 0; pixel < width * height; pixel++) {
        const lit = (parseInt(pixels[pixel >> 2], 16) << (pixel & 3)) & 8;
        if (lit) image.data.set([170, 225, 255, 255], 4 * pixel);
      }
      Object.assign(node, { width, height }).getContext("2d")?.putImageData(image, 0, 0);
      node.classList.toggle("unplugged", !plugged);
    },
  };
}

/** @returns {Widget<"lcd">} */
export function lcd() {
  const node = make("pre", "lcd");
  return {
    node,
    show(look) {
      node.textContent = look.rows.join("\n");
      node.classList.toggle("unlit", !look.backlight);
    },
  };
}

/** @type {(first: LookOf<"segments">) => Widget<"segments">} */
export function segments(first) {
  const digits = first.digits.map(() => [...SEGMENTS, "M42 64h.1"].map((d) => shape("path", { d })));
  return {
    node: make("div", "segments", ...digits.map((paths) => shape("svg", { viewBox: "0 0 47 70" }, ...paths))),
    show: (look) => digits.forEach((paths, digit) => paths.forEach((path, bit) => path.classList.toggle("lit", Boolean((look.digits[digit] >> bit) & 1)))),
  };
}

/** @returns {Widget<"shift-register">} */
export function shiftRegister() {
  const node = make("output", "chip");
  return { node, show: (look) => void (node.textContent = look.outputs.map((high) => (high === null ? "-" : Number(high))).join(" ")) };
}

/** @returns {Widget<"servo">} */
export function servo() {
  const arm = shape("path", { d: "M40 40H8" });
  const reading = make("output");
  return {
    node: make("div", "servo", shape("svg", { viewBox: "0 0 80 50" }, shape("circle", { cx: 40, cy: 40, r: 9 }), arm), reading),
    show({ degrees }) {
      if (degrees !== null) arm.setAttribute("transform", `rotate(${degrees} 40 40)`);
      reading.textContent = degrees === null ? "idle" : `${Math.round(degrees)}°`;
    },
  };
}

/** @returns {Widget<"text">} */
export function plainText() {
  const node = make("pre", "chip");
  return { node, show: (look) => void (node.textContent = look.text) };
}
