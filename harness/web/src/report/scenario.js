// The page of one scenario: its verdict, its timeline and what it measured.
import { make, showTime } from "../dom.js";
import { flameGraph } from "./flame.js";
import { counted } from "./format.js";
import { panel, timelineView } from "./timeline.js";
import { loadTrace } from "./trace.js";

/** @import { Page } from "./list.js" */

const VERDICTS = { passed: "PASS", failed: "FAIL", error: "ERROR" };

/** @type {(replies: Histogram) => HTMLElement[]} */
function histogram({ from, to, counts }) {
  const bars = counts.map((count, index) => {
    const bar = Object.assign(make("div"), { title: `${count} from ${showTime(from + ((to - from) * index) / counts.length)}` });
    bar.style.height = count === 0 ? "0" : `${Math.max(2, (100 * count) / Math.max(...counts))}%`;
    return bar;
  });
  return [make("div", "spread", ...bars), make("div", "row axis", ...[showTime(from), "reply time", showTime(to)].map((text) => make("span", "", text)))];
}

/** @type {(search: SearchData) => HTMLElement} */
function searchPanel({ lines, replies }) {
  return panel("Search", "search", ...lines.map((line, index) => make("p", index > 0 ? "faint" : "", line)), ...(replies ? histogram(replies) : []));
}

/**
 * Makes the scenario's title, with its failure and a word on what the timeline shows.
 * @param {ScenarioData} scenario
 * @returns {HTMLElement}
 */
function scenarioTitle({ name, file, failure, warnings, searches, timeline }) {
  const title = make("div", "title", make("h3", "", name, make("small", "", file)));
  /** @type {(classes: string, summary: string, text: string) => HTMLDetailsElement} */
  const unfolding = (classes, summary, text) => title.appendChild(make("details", classes, make("summary", "", summary), make("pre", "", text)));
  if (failure) {
    const [headline, ...rest] = failure.split("\n");
    unfolding("failure", headline, rest.join("\n")).open = !timeline || timeline.failed_at === null;
  }
  if (warnings.length > 0) unfolding("warnings", `${counted(warnings.length, "warning")}: ${warnings[0].split("\n")[0].replace(/^warning\S*: /, "")}`, warnings.join("\n"));
  if (timeline?.replay) title.append(make("p", "notice replay", `This is a replay of the run in which the search found the failure: ${timeline.replay}`));
  else if (searches.length > 0) title.append(make("p", "faint", "The timeline shows the scenario's own steps, and not the runs of its searches."));
  return title;
}

/**
 * @param {ScenarioData} scenario
 * @param {string} id
 * @param {RigData[]} rigs
 * @returns {Page}
 */
export function scenarioPage(scenario, id, rigs) {
  const { name, file, status, measured, warnings, searches, flame, timeline } = scenario;
  return {
    kind: "scenario",
    id,
    name,
    badge: { text: VERDICTS[status], tone: status },
    flag: warnings.length > 0 ? counted(warnings.length, "warning") : "",
    keywords: `${file} ${status}`,
    async build(onMove) {
      const view = timeline && timelineView(await loadTrace(rigs[timeline.rig], timeline));
      const nodes = [scenarioTitle(scenario), ...searches.map(searchPanel), ...(view ? [view.node] : [])];
      if (measured) nodes.push(panel("Measured", "", make("pre", "", measured)));
      if (flame) nodes.push(panel("Profile", "flame", ...flameGraph(flame)));
      view?.cursor.on("seek", () => onMove(view.cursor.at));
      return { nodes, keys: view?.keys ?? {}, open: (at) => view?.open(at) };
    },
  };
}
