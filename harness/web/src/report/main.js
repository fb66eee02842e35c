// The report: shows the page that the address names, and passes keys to it.
import { byId } from "../dom.js";
import { PageList, linkTo } from "./list.js";
import { scenarioPage } from "./scenario.js";
import { gradePage, sourcePage } from "./source.js";

/**
 * @import { KeyMap } from "./controls.js"
 * @import { Page, PageView } from "./list.js"
 */

/** How long the cursor must rest before the address follows it. Browsers limit how often that may change. */
const ADDRESS_DELAY_MS = 300;

/**
 * Lists the pages, failures first. A scenario goes by its file, and by its name too if the file has several.
 * @param {ReportData} report
 * @returns {Page[]}
 */
function pagesOf({ scenarios, rigs, sources, grade }) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { file } of scenarios) counts.set(file, (counts.get(file) ?? 0) + 1);
  const idOf = (/** @type {ScenarioData} */ { file, name }) => (counts.get(file) === 1 ? file : `${file}:${name}`);
  const inOrder = scenarios.toSorted((a, b) => Number(a.status === "passed") - Number(b.status === "passed"));
  return [...inOrder.map((one) => scenarioPage(one, idOf(one), rigs)), ...(grade ? [gradePage(grade)] : []), ...sources.map(sourcePage)];
}

/** @type {ReportData} */
const report = JSON.parse(byId("data", HTMLScriptElement).text);
const pages = pagesOf(report);
const pageList = new PageList(byId("pages", HTMLElement), pages);
const [article, pageFilter, keyHelp] = [byId("page", HTMLElement), byId("filter", HTMLInputElement), byId("keys", HTMLDialogElement)];
/** The page that is shown or being built. @type {{ page: Page, view?: PageView } | undefined} */
let current;
let addressTimer = 0;

async function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const page = pages.find(({ kind, id }) => address.get(kind) === id) ?? pages[0];
  if (!page) return;
  if (current?.page !== page || !current.view) {
    clearTimeout(addressTimer);
    /** @type {NonNullable<typeof current>} */
    const building = (current = { page });
    pageList.mark(page);
    article.ariaBusy = "true";
    building.view = await page.build((at) => {
      clearTimeout(addressTimer);
      addressTimer = setTimeout(() => current === building && history.replaceState(null, "", linkTo(page, at)), ADDRESS_DELAY_MS);
    });
    if (current !== building) return;
    article.replaceChildren(...building.view.nodes);
    document.title = `${page.name} · avrig`;
    scrollTo(0, 0);
  }
  const at = address.get("at") ?? "";
  current.view?.open(/^\d+$/.test(at) ? Number(at) : null);
  clearTimeout(addressTimer);
  article.ariaBusy = "false";
}

/** @type {KeyMap} */
const COMMON_KEYS = {
  "j": () => pageList.openBeside(1),
  "k": () => pageList.openBeside(-1),
  "/": () => {
    pageFilter.focus();
    pageFilter.select();
  },
  "?": () => keyHelp.showModal(),
  "e": () => article.querySelector("summary")?.click(),
};

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || keyHelp.open || !(target instanceof HTMLElement)) return;
  if (target.matches('input[type="text"]')) {
    if (target === pageFilter && key === "Enter") pageList.openBeside(0);
    if (key === "Enter" || key === "Escape") target.blur();
    return;
  }
  const action = { ...COMMON_KEYS, ...current?.view?.keys }[event.shiftKey && key.startsWith("Arrow") ? `Shift+${key}` : key];
  // Space belongs to a control that the keyboard has reached.
  if (!action || (key === " " && target.matches("summary, button:not(.lane-head, .entries *)"))) return;
  event.preventDefault();
  action();
}

byId("summary", HTMLElement).textContent = report.summary;
byId("show-keys", HTMLButtonElement).addEventListener("click", COMMON_KEYS["?"]);
pageFilter.addEventListener("input", () => pageList.filter(pageFilter.value));
addEventListener("keydown", pressKey);
addEventListener("hashchange", followAddress);
followAddress();
