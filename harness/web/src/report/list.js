// The list of a report's pages, with its filter.
import { make } from "../dom.js";

/**
 * @import { KeyMap } from "./controls.js"
 * @typedef {{ nodes: Node[], keys: KeyMap, open(at: number | null): void }} PageView
 *   `open` is called once the nodes are in the document, with a cycle or a line to go to.
 * @typedef {object} Page
 * @property {"scenario" | "source" | "grade"} kind
 * @property {string} id It is unique within the kind.
 * @property {string} name
 * @property {{ text: string, tone: string }} badge
 * @property {string} flag What needs a look, such as warnings.
 * @property {string} keywords What else the filter finds it by.
 * @property {(onMove: (at: number) => void) => Promise<PageView>} build
 */

const GROUP_TITLES = { scenario: "Scenarios", source: "Source", grade: "Mutants" };

/**
 * Returns the address of a page within the report, and of a cycle or a line on it.
 * @param {Page} page
 * @param {number} [at]
 * @returns {string}
 */
export function linkTo({ kind, id }, at) {
  return `#${kind}=${encodeURIComponent(id).replaceAll("%2F", "/")}${at === undefined ? "" : `&at=${at}`}`;
}

export class PageList {
  #links;
  #groups;

  /**
   * @param {HTMLElement} root
   * @param {Page[]} pages
   */
  constructor(root, pages) {
    this.#links = new Map(pages.map((page) => {
      const parts = [make("span", `badge ${page.badge.tone}`, page.badge.text), make("span", "name", page.name, make("span", "flag", page.flag))];
      return [page, Object.assign(make("a", "", ...parts), { href: linkTo(page) })];
    }));
    this.#groups = [...new Set(pages.map((page) => page.kind))].map((kind) => {
      const links = [...this.#links].filter(([page]) => page.kind === kind).map(([, link]) => link);
      return make("div", "", make("h2", "", GROUP_TITLES[kind]), ...links);
    });
    root.append(...this.#groups);
  }

  /**
   * Shows only the pages that have every one of these words.
   * @param {string} text
   */
  filter(text) {
    const words = text.toLowerCase().split(/\s+/);
    for (const [page, link] of this.#links) {
      const known = `${page.badge.text} ${page.name} ${page.flag} ${page.keywords}`.toLowerCase();
      link.hidden = !words.every((word) => known.includes(word));
    }
    for (const group of this.#groups) group.hidden = !group.querySelector("a:not([hidden])");
  }

  /** @param {Page} current */
  mark(current) {
    for (const [page, link] of this.#links) link.ariaCurrent = page === current ? "page" : null;
    this.#links.get(current)?.scrollIntoView({ block: "nearest" });
  }

  /**
   * Opens the page that the filter shows after the current one, or with `direction` -1 before it.
   * With 0 it opens the first.
   * @param {number} direction
   */
  openBeside(direction) {
    const shown = [...this.#links.values()].filter((link) => !link.hidden);
    shown[direction === 0 ? 0 : shown.findIndex((link) => link.ariaCurrent) + direction]?.click();
  }
}
