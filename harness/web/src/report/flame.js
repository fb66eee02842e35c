// A flame graph that zooms to the bar that is clicked. Its shares are of the whole run, as in the terminal.
import { make } from "../dom.js";
import { counted, showSpan } from "./format.js";

/** The height of a row, as in the style sheet. */
const BAR_HEIGHT = 20;
/** The share of the width below which a bar appears only after zooming in. */
const MIN_BAR_SHARE = 0.001;
const MIN_LABELLED_SHARE = 0.025;

/**
 * Picks a warm colour that depends only on the name. Interrupts are blue.
 * @param {string} name
 */
function barColour(name) {
  const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) >>> 0, 0);
  return `hsl(${name.startsWith("(interrupt") ? 205 : 8 + (hash % 42)} 85% ${62 + ((hash >>> 6) % 12)}%)`;
}

/** @type {(data: FlameData) => HTMLElement[]} */
export function flameGraph({ hertz, cycles, awake, functions, bars }) {
  const [graph, details] = [make("div", "flame-graph"), make("p", "flame-details mono")];
  const share = (/** @type {number} */ part) => `${((100 * part) / (cycles || 1)).toFixed(2)}%`;
  /** @type {FlameData["bars"][number]} */
  const root = [-1, -1, 0, awake];

  /** @param {typeof root} bar */
  function describe([index, , , length]) {
    const own = `${counted(length, "cycle")}, ${showSpan(length, hertz)}, ${share(length)}`;
    if (index < 0) return `awake: ${own}`;
    const [name, , total] = functions[index];
    return `${name}: ${own}${total === length ? "" : ` here, and ${share(total)} in all`}`;
  }

  /** @param {typeof root} focus */
  function zoomTo(focus) {
    const [, focusDepth, from, width] = focus;
    const shown = [root, ...bars].filter(([, , start, length]) => start < from + width && start + length > from && length >= width * MIN_BAR_SHARE);
    graph.replaceChildren(...shown.map((bar) => {
      const [index, depth, start, length] = bar;
      const name = functions[index]?.[1] ?? "awake";
      const label = length < width * MIN_LABELLED_SHARE ? "" : `${length > width / 4 ? name : name.split("::").at(-1)} ${share(length)}`;
      const node = Object.assign(make("button", depth < focusDepth ? "caller" : "", label), { title: describe(bar) });
      Object.assign(node.style, {
        top: `${(depth + 1) * BAR_HEIGHT}px`,
        left: `${(100 * Math.max(start - from, 0)) / width}%`,
        width: `${100 * Math.min(length / width, 1)}%`,
        background: index < 0 ? "#aab3c5" : barColour(name),
      });
      node.addEventListener("click", () => zoomTo(bar)?.focus({ preventScroll: true }));
      for (const event of ["pointerenter", "focus"]) node.addEventListener(event, () => (details.textContent = node.title));
      return node;
    }));
    graph.style.height = `${(Math.max(-1, ...shown.map((bar) => bar[1])) + 2) * BAR_HEIGHT}px`;
    details.textContent = describe(focus);
    return /** @type {HTMLElement | undefined} */ (graph.children[shown.indexOf(focus)]);
  }

  zoomTo(root);
  return [make("p", "faint", `Shares are of all ${showSpan(cycles, hertz)}, sleep included. Click a bar to zoom to it.`), details, graph];
}
