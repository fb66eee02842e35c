import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { avrig, folder, launch, marks, open, pass, play, press, prints, record, seconds, shows, test } from "./support.mjs";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

test("a whole game is played by clicking, and its recording passes", async (t) => {
  const [scratch, eeprom] = [folder(t), join(folder(t), "records.hex")];
  const first = await play(t, "--eeprom", eeprom);
  const page = await open(t, browser, first.url);
  await prints(page, "games=0");
  await press(page, "cell8", "start", "cell1");
  await shows(page, "X...O....");
  // The press counts after 50 ms.
  assert.match(await page.textContent("#latency"), /^5\d\.\d ms$/);
  await press(page, "cell2");
  await shows(page, "XXO.O....");
  await press(page, "cell4");
  await shows(page, "XXOXO.O..");
  await prints(page, "games=1 x=0 o=1");
  await pass(page, 0.5);

  const recording = await record(page, scratch);
  const yaml = readFileSync(recording, "utf8");
  for (const words of ["press: cell4", "board: X../.O./...", "game: O wins", "line: result O wins"]) assert.ok(yaml.includes(words), yaml);
  assert.doesNotMatch(yaml, /cycles/);
  const rerun = () => avrig("test", "--deny-warnings", recording, "--rig", "scenarios/avrig.yaml");
  assert.equal(rerun().status, 0, rerun().text);
  // Against another level, it does not.
  writeFileSync(recording, yaml.replace("press: cell8", "press: cell2"));
  assert.equal(rerun().status, 1);

  await first.stop();
  const again = await open(t, browser, (await play(t, "--eeprom", eeprom)).url);
  await prints(again, "games=1 x=0 o=1");
  await pass(again, 0.3);
  await record(again, scratch);
  assert.match(readFileSync(recording, "utf8"), /eeprom: recording.hex[^]*games=1/);
  assert.equal(rerun().status, 0, rerun().text);
});

test("two people play from two pages, by touch and by keyboard", async (t) => {
  const { url } = await play(t);
  const phone = await open(t, browser, url, { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true });
  const desk = await open(t, browser, url);
  await prints(desk, "stats");
  await press(desk, "cell8", "cell8", "start");
  await phone.tap('[data-button="cell5"]');
  await shows(desk, "....X....");
  await desk.keyboard.press("1");
  await shows(phone, "O...X....");
  assert.equal(await phone.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("time stops, goes back and goes on another way", async (t) => {
  const page = await open(t, browser, (await play(t)).url);
  await prints(page, "stats");
  await press(page, "cell8", "start", "cell1");
  await shows(page, "X...O....");
  await pass(page, 1.5);
  await press(page, "cell9");
  await page.click("#pause");
  await page.locator("#status", { hasText: "paused" }).waitFor();
  while ((await marks(page)) !== "X...O....") {
    const paused = await seconds(page);
    await page.click("#back");
    await page.waitForFunction((limit) => parseFloat(document.getElementById("time").textContent) <= limit, paused - 0.99);
  }
  assert.doesNotMatch(await page.textContent("#serial"), /X 9/);
  await page.click("#pause");
  await press(page, "cell2");
  await shows(page, "XXO.O....");
  await page.selectOption("#speed", "10");
  await page.click("#cut-power");
  await page.locator("#serial", { hasText: /stats[^]*stats/ }).waitFor();
  await pass(page, 1);

  const recording = await record(page, folder(t));
  assert.match(readFileSync(recording, "utf8"), /cell1[^]*cell2[^]*- power-cycle/);
  assert.doesNotMatch(readFileSync(recording, "utf8"), /cell9/);
  assert.equal(avrig("test", "--deny-warnings", recording, "--rig", "scenarios/avrig.yaml").status, 0);
});

test("every kind of part is drawn, and a recording of any rig passes", async (t) => {
  const drawn = { hd44780: "pre.lcd", keypad: ".keypad .key", "seven-segment": ".segments .lit", servo: "div.gauge", ssd1306: "canvas", ili9341: "canvas[width='320']", max7219: "canvas", tm1637: ".segments", switch: "button.switch", ws2812: ".grid .led", "74hc595": ".bits" };
  for (const [part, selector] of Object.entries(drawn)) {
    const rig = `examples/parts/${part}/avrig.yaml`;
    const server = await play(t, "--rig", rig);
    const page = await open(t, browser, server.url);
    // A straight stroke has no area, so Playwright would take a segment for hidden.
    await page.locator(selector).first().waitFor({ state: part === "seven-segment" ? "attached" : "visible" });
    if (part === "switch" || part === "keypad") {
      await page.locator(selector).first().click();
      await pass(page, 0.4);
      const { status, text } = avrig("test", "--deny-warnings", await record(page, folder(t)), "--rig", rig);
      assert.equal(status, 0, text);
    }
    await Promise.all([server.stop(), page.close()]);
  }
});
