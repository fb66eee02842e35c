// Finds the way around a report: its list, its keys, its searches, its profiles and its source.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { MS, TRACE_RIG, choose, cycle, openReport, report, settled } from "./report-support.mjs";
import { ROOT, avrig, folder, launch, marks, test } from "./support.mjs";

const HOSTILE = '</script><img src=x onerror="document.title=1"><!--';
const TICKS = 'steps:\n  - expect: { serial: "tick  1" }\n  - expect: { blink: on }\n  - expect: { flash: on }';

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

test("the list is filtered, and keys and links lead to an instant of a scenario", async (t) => {
  const { file } = report(t, TRACE_RIG, {
    "a & b": TICKS,
    broken: `name: ${JSON.stringify(HOSTILE)}\nsteps: [{ expect: { flash: on }, within: 20ms }]`,
    doubtful: "steps: [{ send: x }, expect: { blink: on }]",
  });
  const page = await openReport(t, browser, file);
  const listed = () => page.locator("nav a:visible").allTextContents();
  assert.deepEqual(await listed(), [`FAIL${HOSTILE}`, "PASSa & b", "PASSdoubtful1 warning"]);
  assert.equal(await page.locator("img").count(), 0);
  await page.keyboard.type("0");
  await page.keyboard.press("End");
  assert.equal(Math.floor((await cycle(page)) / MS), 70, "the run goes on until the flash comes");
  await page.keyboard.type("f/warn");
  assert.equal(await cycle(page), 20 * MS);
  assert.deepEqual(await listed(), ["PASSdoubtful1 warning"]);
  await page.fill("#filter", "");
  await page.keyboard.press("Escape");

  await page.keyboard.type("j");
  await page.waitForFunction(() => document.title.startsWith("a & b"));
  await page.keyboard.type("p");
  assert.match(await page.textContent(".steps .present"), /blink: on/);
  const lit = await cycle(page);
  await page.click('[title="D7 blink"]');
  await page.keyboard.press("Shift+ArrowDown");
  await page.keyboard.press("ArrowRight");
  assert.equal(Math.floor((await cycle(page)) / MS), 70, "the lane below is the flash's");
  await page.keyboard.press("Shift+ArrowUp");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("Shift+ArrowLeft");
  await page.waitForFunction((at) => location.hash.endsWith(`&at=${at}`), lit - 1);
  await page.reload();
  await settled(page);
  assert.deepEqual([await page.title(), await cycle(page)], ["a & b · avrig", lit - 1]);

  await page.setViewportSize({ width: 360, height: 700 });
  await settled(page);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("a search shows its spread, and a finding its replay", async (t) => {
  const explore = (never) => `steps:\n  - { play: [1, 9], firmware-plays: O }\n  - explore: { firmware-plays: O, never: ${never} }`;
  const { file } = report(t, "tests/sketch-console/avrig.yaml", { found: explore("O wins"), proved: explore("X wins") });
  const page = await openReport(t, browser, file);
  assert.equal((await marks(page)).replace(/[^O]/g, ""), "OOO");
  assert.match(await page.textContent(".replay"), /replay.*found\.yaml/);
  await choose(page, "proved");
  assert.equal(await page.locator(".replay").count(), 0);
  const counts = await page.locator(".spread div").evaluateAll((bars) => bars.map((bar) => parseInt(bar.title)));
  assert.match(await page.textContent(".search"), new RegExp(`[a-z]${counts.reduce((a, b) => a + b)} replies`));
});

test("the flame graph zooms, and has the terminal's shares though the chip sleeps", async (t) => {
  const { file, scratch } = report(t, "scenarios/avrig.yaml", { s: "steps: [wait: 300ms, press: cell8, expect: { status: red }]" }, "--profile");
  const table = avrig("profile", join(scratch, "s.yaml"), "--rig", "scenarios/avrig.yaml", "--top", "8").text;
  assert.match(table, /[1-9]\d\.\d\d% asleep/);
  const page = await openReport(t, browser, file);
  const titles = await page.locator(".flame button").evaluateAll((bars) => bars.map((bar) => bar.title));
  const rows = /function\n([^]*?)\nand /.exec(table)[1].split("\n").map((row) => row.trim().split(/ {2,}/));
  for (const row of rows) {
    const title = titles.find((title) => title.startsWith(`${row.at(-1)}: `));
    assert.equal(title.match(/[\d.]+%/g).at(-1), row[3], title);
  }
  const bar = page.locator('.flame button[title^="(interrupt"]').first();
  const [title, narrow] = [await bar.getAttribute("title"), (await bar.boundingBox()).width];
  await bar.click();
  const [wide, whole] = await Promise.all([page.getByTitle(title, { exact: true }), page.locator(".flame-graph")].map(async (node) => (await node.boundingBox()).width));
  assert.ok(narrow < wide && wide === whole);
});

test("the source has the coverage of the LCOV file, and the survivors of the JSON file", async (t) => {
  const [lcov, json, graded] = ["out.info", "out.json", "out.html"].map((name) => join(folder(t), name));
  const { file, scratch } = report(t, TRACE_RIG, { s: 'steps: [{ expect: { serial: "tick  1" }, within: 20ms }]' }, "--coverage", lcov);
  const page = await openReport(t, browser, file);
  await choose(page, "main.c");
  const lines = await page.locator(".line").evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
  assert.equal(lines.map((line) => `${line[2]}\n`).join(""), readFileSync(join(ROOT, "tests/trace/main.c"), "utf8"));
  const counts = lines.filter((line) => line[1]).map(([number, runs]) => `DA:${number},${runs.replaceAll(",", "")}`);
  assert.deepEqual(counts, readFileSync(lcov, "utf8").match(/^DA:.*/gm));
  assert.equal(await page.locator(".missed", { hasText: "25173" }).count(), 1);

  assert.equal(avrig("mutate", scratch, "--rig", TRACE_RIG, "--only", "spi_send", "--only", "put", "--json", json, "--html", graded).status, 0);
  const survivors = JSON.parse(readFileSync(json, "utf8")).mutants.filter((mutant) => mutant.status === "survived");
  const mutants = await openReport(t, browser, graded);
  await choose(mutants, "main.c");
  const shown = await mutants.locator(".mutant.survived").evaluateAll((all) => all.map((node) => `${node.parentNode.firstChild.textContent} ${node.childNodes[1].textContent}`));
  assert.ok(survivors.length > 0);
  assert.deepEqual(shown.sort(), survivors.map(({ line, change }) => `${line} ${change}`).sort());
});
