// Makes reports, and reads what their pages show.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { avrig, folder, open } from "./support.mjs";

export const TRACE_RIG = "tests/trace/avrig.yaml";
export const MS = 16_000;

/** Runs scenarios, which are given by their names, with `--html`. */
export function report(t, rig, scenarios, ...more) {
  const scratch = folder(t);
  for (const [name, text] of Object.entries(scenarios)) writeFileSync(join(scratch, `${name}.yaml`), text);
  const file = join(scratch, "report.html");
  const args = ["test", scratch, "--rig", rig, "--failures", folder(t)];
  const { status, text } = avrig(...args, "--html", file, ...more);
  assert.ok(status < 2, text);
  return { file, text, args, scratch };
}

/** Waits until the page that the address names is built and painted. */
export async function settled(page) {
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
  await page.waitForSelector('article[aria-busy="false"]');
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
}

export async function openReport(t, browser, file, options = {}) {
  const page = await open(t, browser, pathToFileURL(file), { viewport: { width: 1400, height: 900 }, ...options });
  await settled(page);
  return page;
}

export async function choose(page, name) {
  await page.locator("nav a", { hasText: name }).first().click();
  await page.waitForFunction((name) => document.title.includes(name), name);
  await settled(page);
}

export const cycle = async (page) => Number((await page.textContent(".cycle")).replace(/\D/g, ""));

/** Types each cycle into the field of the time, and returns the pins, the lamps and the digits that are then shown. */
export function shownAt(page, cycles) {
  return page.evaluate((cycles) => cycles.map((at) => {
    Object.assign(document.querySelector("input.time"), { value: String(at) }).dispatchEvent(new Event("change"));
    const each = (selector, read) => [...document.querySelectorAll(selector)].map(read);
    const lamp = (node) => [node.closest("figure").querySelector("figcaption").textContent, Number(node.style.getPropertyValue("--strength")) ** 2.2];
    const digit = (node) => [...node.children].reduce((bits, path, bit) => bits | (path.classList.contains("lit") << bit), 0);
    return {
      lanes: Object.fromEntries(each(".lane-head", (head) => [head.title.trim(), head.querySelector(".value").textContent])),
      lamps: Object.fromEntries(each("figure .led", lamp)),
      digits: each(".segments svg", digit),
    };
  }), cycles);
}

/** Selects a lane, and returns what it shows at each of its changes up to a cycle. */
export async function walk(page, title, until) {
  await page.click(`.lane-head[title="${title}"]`);
  await page.keyboard.press("Home");
  return page.evaluate((until) => {
    const now = () => Number(document.querySelector(".cycle").textContent.replace(/\D/g, ""));
    const seen = [];
    for (let before = now(); ; before = now()) {
      document.querySelector('[aria-label="Next change"]').click();
      if (now() === before || now() > until) return seen;
      seen.push([now(), document.querySelector('[aria-pressed="true"] .value').textContent]);
    }
  }, until);
}

/** Reads the only VCD file in a folder, of a chip at 16 MHz. Each signal is a list of cycles with their levels. */
export function readVcd(path) {
  const [names, signals] = [{}, {}];
  let at = 0;
  for (const line of readFileSync(join(path, readdirSync(path)[0]), "utf8").split("\n")) {
    const [, code, name] = /^\$var wire 1 (\S+) (\S+)/.exec(line) ?? [];
    if (code) signals[(names[code] = name)] = new Map();
    else if (line[0] === "#") at = Math.round(line.slice(1) / 62.5);
    else if (/^[01xz]/.test(line)) signals[names[line.slice(1)]].set(at, line[0]);
  }
  const changes = (levels) => [...levels].filter((change, index, all) => change[1] !== all[index - 1]?.[1]);
  return Object.fromEntries(Object.entries(signals).map(([name, levels]) => [name, changes(levels)]));
}

export const levelAt = (signal, at) => signal.findLast((change) => change[0] <= at)[1];
