import assert from "node:assert/strict";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { pathToFileURL } from "node:url";
import { avrig, folder, launch, marks, open, test } from "./support.mjs";

const HOSTILE = '</script><img src=x onerror="document.title=1"><!--';

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

function report(t, rig, scenarios, ...more) {
  const scratch = folder(t);
  for (const [name, text] of Object.entries(scenarios)) writeFileSync(join(scratch, `${name}.yaml`), text);
  const file = join(scratch, "report.html");
  const { status, text } = avrig("test", scratch, "--rig", rig, "--html", file, "--failures", folder(t), ...more);
  assert.ok(status < 2, text);
  return file;
}

test("a report opens at its failure, and can be scrubbed", async (t) => {
  const file = report(t, "scenarios/avrig.yaml", {
    a: "steps: [press: cell8, expect: { status: red }]",
    b: `name: ${JSON.stringify(HOSTILE)}
steps:
  - press: [cell8, start]
  - play: [1, 2]
    firmware-plays: O
  - expect: { board: XXX/.O./... }
    within: 300ms`,
  });
  const page = await open(t, browser, pathToFileURL(file));
  assert.equal(await page.textContent("#summary"), "1 passed, 1 failed");
  assert.ok((await page.textContent("h3")).startsWith(HOSTILE));
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await marks(page), "XXO.O....");
  assert.match(await page.textContent(".steps .present.unfinished"), /expect/);
  assert.match(await page.textContent(".failure"), /did not come true within 300 ms/);
  assert.match(await page.textContent(".serial"), /stats games=0/);

  // Cell 1 is pressed at 320 ms, and cell 2 at 480 ms.
  await page.locator(".track input").fill("0.45");
  assert.equal(await marks(page), "X...O....");
  assert.match(await page.textContent(".steps .present"), /play/);
  await page.click(".scrubber >> text=Failure");
  assert.equal(await marks(page), "XXO.O....");
  await page.click("nav >> text=PASS");
  assert.equal(await page.locator(".failure").count(), 0);
});

test("searches show their spread, profiles their flame graph, and a finding its replay", async (t) => {
  const explore = (never) => `steps:\n  - { play: [1, 9], firmware-plays: O }\n  - explore: { firmware-plays: O, never: ${never} }`;
  const file = report(t, "tests/sketch-console/avrig.yaml", { found: explore("O wins"), proved: explore("X wins") }, "--profile");
  const page = await open(t, browser, pathToFileURL(file));
  assert.equal((await marks(page)).replace(/[^O]/g, ""), "OOO");
  await page.click("nav >> text=proved");
  const counts = await page.locator(".spread div").evaluateAll((bars) => bars.map((bar) => parseInt(bar.title)));
  assert.match(await page.textContent(".search"), new RegExp(`[a-z]${counts.reduce((a, b) => a + b)} replies`));
  assert.ok((await page.locator(".flame svg title", { hasText: "chooseMove" }).count()) > 0);
});

test("the report of a long run stays small", (t) => {
  const size = (span) => statSync(report(t, "scenarios/avrig.yaml", { s: `steps: [expect: { status: green }, wait: ${span}]` })).size;
  assert.ok(size("5min") < 500_000);
});
