// The pages of the firmware's source, with its coverage and the mutants that were not caught.
import { make } from "../dom.js";
import { counted, grouped } from "./format.js";
import { panel } from "./timeline.js";

/** @import { Page } from "./list.js" */

const MUTANT_STATES = { survived: "survived", undecided: "undecided", uncovered: "not reached" };

/**
 * Lists a file's lines, each with its number, how often it ran, and its mutants.
 * @param {SourceData} source
 * @returns {Map<number, HTMLElement>}
 */
function sourceRows({ text, counts, mutants }) {
  const [lines, runs] = [text?.replace(/\r?\n$/, "").split(/\r?\n/) ?? [], new Map(counts)];
  const numbers = new Set([...lines.map((_, index) => index + 1), ...runs.keys(), ...mutants.map((mutant) => mutant.line)]);
  const rows = new Map([...numbers].sort((a, b) => a - b).map((number) => {
    const count = runs.get(number);
    const cells = [make("span", "number", String(number)), make("span", "runs", count === undefined ? "" : grouped(count)), make("code", "", lines[number - 1] ?? "")];
    return [number, make("div", count === undefined ? "line" : count > 0 ? "line hit" : "line missed", ...cells)];
  }));
  for (const { line, address, change, status } of mutants) {
    const where = make("small", "", `0x${address.toString(16).padStart(4, "0")}`);
    rows.get(line)?.append(make("p", `mutant ${status}`, make("b", "", MUTANT_STATES[status]), change, where));
  }
  return rows;
}

/** @type {(source: SourceData) => Page} */
export function sourcePage(source) {
  const { file, text, counts, mutants } = source;
  const hit = counts.filter((count) => count[1] > 0).length;
  const survivors = mutants.filter((mutant) => mutant.status === "survived").length;
  // The percentage is rounded down, so that 100% means every line.
  const share = counts.length > 0 ? `${(Math.floor((1000 * hit) / counts.length) / 10).toFixed(1)}%` : "";
  return {
    kind: "source",
    id: file,
    name: file,
    badge: { text: share, tone: hit === counts.length ? "passed" : "partial" },
    flag: survivors > 0 ? `${grouped(survivors)} survived` : "",
    keywords: "source",
    async build(onMove) {
      const rows = sourceRows(source);
      const wanting = [...rows].filter(([, row]) => row.matches(".missed, :has(.mutant)")).map(([number]) => number);
      let present = 0;
      const mark = (/** @type {number} */ number) => {
        rows.get(present)?.classList.remove("present");
        rows.get((present = number))?.classList.add("present");
        onMove(number);
      };
      const visit = (/** @type {number | null | undefined} */ number) => {
        if (!number) return;
        mark(number);
        rows.get(number)?.scrollIntoView({ block: "center" });
      };
      const listing = make("div", "listing");
      for (const [number, row] of rows) listing.appendChild(row).firstElementChild?.addEventListener("click", () => mark(number));
      const facts = [`${grouped(hit)} of ${counted(counts.length, "line")} ran`, ...(survivors > 0 ? [`${counted(survivors, "mutant")} survived`] : [])];
      const title = make("div", "title", make("h3", "", file, make("small", "", facts.join(", and "))));
      if (text === null) title.append(make("p", "notice", "The text of this file is not in the report: it could not be read, or there was no room."));
      return {
        nodes: [title, panel("Line, runs and source", "source", listing)],
        keys: { n: () => visit(wanting.find((number) => number > present)), p: () => visit(wanting.findLast((number) => number < present)) },
        open: visit,
      };
    },
  };
}

/** @type {(grade: GradeData) => Page} */
export function gradePage({ score, mutants }) {
  const nodes = [panel("Score", "score", make("pre", "", score)), ...(mutants ? [panel("Not caught", "", make("pre", "", mutants))] : [])];
  return {
    kind: "grade",
    id: "score",
    name: "Score",
    badge: { text: "", tone: "" },
    flag: "",
    keywords: "",
    build: async () => ({ nodes, keys: {}, open() {} }),
  };
}
