// How a crowded rig is laid out and named, on both pages.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { pathToFileURL } from "node:url";
import { avrig, folder, launch, open, play, test } from "./support.mjs";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

const LONG = "a_long_name".repeat(8);
const WALL = Array.from({ length: 8 }, (_, row) => Array.from({ length: 32 }, (_, column) => `strip.${32 * row + column + 1}`));
const PARTS = {
  wall: { type: "grid", rows: WALL },
  lcd: { type: "hd44780-i2c", columns: 40 },
  digits: { type: "max7219-digits", cs: "D10", digits: 8 },
  [`${LONG}_lamp`]: { type: "led", anode: "D2", label: "<i>lit</i>" },
  [`${LONG}_key`]: { type: "button", pin: "D3" },
  latch: { type: "74hc595", data: "D11", clock: "D13", latch: "D4" },
  imu: { type: "mpu6050" },
  mode: { type: "switch", pin: "D5" },
  knob: { type: "potentiometer", pin: "A0" },
  stick: { type: "joystick", horizontal: "A1", vertical: "A2", button: "D6" },
};

/** Lists what is wrong with the board as it is laid out now. */
function flaws() {
  const board = document.querySelector(".board").getBoundingClientRect();
  const width = (selector) => document.querySelector(selector).getBoundingClientRect().width;
  const cut = [...document.querySelectorAll(".board figure, .board figure > *, .drawing > *")].filter((node) => {
    const { left, right } = node.getBoundingClientRect();
    return node.checkVisibility() && (left < board.left - 1 || right > board.right + 1 || node.scrollWidth > node.clientWidth + 1);
  });
  return [
    ...cut.map((node) => `${node.closest("figure").dataset.part} overflows`),
    ...(document.documentElement.scrollWidth > innerWidth ? ["the page overflows"] : []),
    ...(width(".grid .led") < 6 || width(".segments svg") < 25 ? ["specks"] : []),
  ];
}

test("a crowded rig fits both pages, wide and narrow, and all of it is named", async (t) => {
  const scratch = folder(t);
  const [rig, scenario, report] = ["avrig.yaml", "wait.yaml", "report.html"].map((name) => join(scratch, name));
  const firmware = { path: "app.elf", build: "echo 'int main() { for (;;); }' | avr-gcc -mmcu=atmega328p -xc - -o app.elf" };
  writeFileSync(rig, JSON.stringify({ target: "uno", firmware, parts: { strip: { type: "ws2812", pin: "D8", pixels: 256 }, ...PARTS } }));
  writeFileSync(scenario, "steps: [{ expect: { D7: high }, within: 1ms }]");
  assert.equal(avrig("test", scenario, "--html", report).status, 1);

  for (const url of [(await play(t, "--rig", rig)).url, pathToFileURL(report)]) {
    const page = await open(t, browser, url);
    await page.locator(".bits").waitFor();
    for (const width of [1400, 1024, 360]) {
      await page.setViewportSize({ width, height: 768 });
      assert.deepEqual(await page.evaluate(flaws), [], `${url} at ${width}`);
    }
    const text = await page.locator(".board").innerText();
    for (const words of [...Object.keys(PARTS), "<i>lit</i>"]) assert.ok(text.includes(words), words);
    assert.deepEqual(await page.locator(".bits th").allTextContents(), ["Q7", "Q6", "Q5", "Q4", "Q3", "Q2", "Q1", "Q0"]);
    const tree = await page.locator(".board").ariaSnapshot();
    assert.match(tree, /slider "imu accel-x"/);
    assert.doesNotMatch(tree, /- (button|slider|switch|img|figure)(?! ")/);
  }
});

test("all of the console is in sight on a small screen", async (t) => {
  const page = await open(t, browser, (await play(t)).url, { viewport: { width: 1024, height: 640 } });
  await page.getByRole("button", { name: "cell8 (next choice)" }).waitFor();
  const [start, stage] = await Promise.all(['[data-button="start"]', ".stage"].map((selector) => page.locator(selector).boundingBox()));
  assert.ok(start.y + start.height <= Math.min(640, stage.y + stage.height));
});
