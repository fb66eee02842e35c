// The live page on a rig that is not the console.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { ROOT, avrig, folder, launch, open, pass, play, press, prints, record, seconds, test } from "./support.mjs";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** Plays a copy of a project. `more` gives further arguments for its folder. */
async function start(t, project = "tests/played", more = () => []) {
  const copy = folder(t);
  cpSync(join(ROOT, project), copy, { recursive: true });
  const rig = join(copy, "avrig.yaml");
  const { url, server } = await play(t, "--rig", rig, ...more(copy));
  const page = await open(t, browser, url);
  await says(page, "#status", "running");
  return { page, copy, rig, server };
}

const says = (page, selector, text) => page.locator(selector, { hasText: text }).waitFor();

async function send(page, line, reply) {
  await page.fill("#line", line);
  await page.press("#line", "Enter");
  await prints(page, reply);
}

test("a recording of lines, a knob, a blink and a pin fails on each broken twin", async (t) => {
  const { page, copy, rig } = await start(t);
  assert.equal(await page.textContent("#help"), "Turn the <knob>.");
  await pass(page, 0.8);
  for (const [line, reply] of [["a", "alpha"], ["b", "beta"], ["t", "21 °C"], ["c", "gamma"]]) await send(page, line, reply);
  assert.deepEqual(await page.locator("#serial .person").allTextContents(), ["a\n", "b\n", "t\n", "c\n"]);
  await page.getByRole("slider", { name: "knob (how <bright>)" }).fill("60");
  await pass(page, 0.4);
  await page.click("#pins summary");
  await says(page, '.pin[aria-label="D6"]', "490Hz 60%");
  await page.getByLabel("Drive D8").selectOption("low");
  await says(page, '.pin[aria-label="D9"] .reading', "low");
  await pass(page, 0.2);

  const recording = await record(page, copy);
  const { status, text } = avrig("test", "--deny-warnings", recording, "--rig", rig);
  assert.equal(status, 0, text);
  for (const [twin, check] of Object.entries({ WRONG_REPLY: "beta", DEAF_KNOB: "brightness: 60%", STUCK_BLINK: "blinking: 5Hz", DEAF_PIN: "D9: low" })) {
    const elf = join(copy, `${twin}.elf`);
    execFileSync("avr-gcc", ["-mmcu=atmega328p", "-Os", `-DTWIN=${twin}`, join(copy, "main.c"), "-o", elf]);
    const { status, text } = avrig("test", recording, "--rig", rig, "--firmware", elf);
    assert.equal(status, 1, text);
    assert.match(text, new RegExp(`${check}.* did not come true`));
  }
});

test("keys are let go, a crash is recorded, and a silent server is noticed", async (t) => {
  const { page, copy, rig, server } = await start(t);
  await page.keyboard.down("Shift");
  await page.keyboard.down("Digit3");
  await page.locator('[data-button="pad.#"].down').waitFor();
  await page.keyboard.up("Shift");
  await page.keyboard.up("Digit3");
  await page.locator('[data-button="pad.#"]:not(.down)').waitFor();
  await page.keyboard.down("1");
  await page.locator('[data-button="pad.1"].down').waitFor();
  await page.keyboard.up("1");

  await page.click('[data-button="crash"]');
  await says(page, "#status", "crashed");
  assert.equal(avrig("test", await record(page, copy), "--rig", rig).status, 1);
  await page.keyboard.press("Escape");
  await page.click("#reset");
  await prints(page, /ready\s+ready/);
  await pass(page, 0.2);

  server.kill("SIGSTOP");
  await says(page, "#status", "no connection");
  server.kill("SIGCONT");
  await says(page, "#status", "running");
});

test("neither going back nor a second server loses what the EEPROM's file holds", async (t) => {
  const { page, copy, rig } = await start(t, "tests/played", (copy) => ["--eeprom", join(copy, "kept.hex")]);
  const firstByte = (name) => readFileSync(join(copy, name), "utf8").slice(9, 11);
  await press(page, "count", "count");
  await prints(page, "count 2");
  const second = avrig("play", "--port", "0", "--rig", rig, "--eeprom", join(copy, "kept.hex"));
  assert.match(second.text, /another avrig keeps its EEPROM/);

  await page.click("#pause");
  await says(page, "#status", "paused");
  for (let left = await seconds(page); left > 0; left--) await page.click("#back");
  await says(page, "#time", /^0\.00 s/);
  await says(page, "#notice", "Going back undid");
  assert.equal(firstByte("kept.hex"), "01");
  await page.click("#pause");
  await press(page, "count");
  await says(page, "#notice", "kept.hex.1.bak");
  assert.deepEqual(["kept.hex", "kept.hex.1.bak"].map(firstByte), ["00", "01"]);
});

test("an edit is built and loaded, and a broken one leaves the old firmware running", async (t) => {
  const { page, copy, rig } = await start(t);
  const source = readFileSync(join(copy, "main.c"), "utf8");
  writeFileSync(join(copy, "main.c"), `${source}#error <not yet>\n`);
  await says(page, "#notice.trouble", "<not yet>");
  await send(page, "a", "alpha");
  writeFileSync(join(copy, "main.c"), source.replace("ready", "edited"));
  await prints(page, /^edited\s*$/);
  writeFileSync(rig, readFileSync(rig, "utf8").split("parts:")[0]);
  await page.locator("#board").waitFor({ state: "hidden" });
  await says(page, '.pin[aria-label="D2"] .reading', "high");
});

test("a Leonardo's keyboard is shown, and a part can be unplugged", async (t) => {
  const page = await open(t, browser, (await play(t, "--rig", "examples/usb/avrig.yaml")).url);
  await prints(page, "ready");
  await press(page, "go");
  await page.locator("#ports").getByRole("button", { name: "keyboard" }).click();
  await prints(page, "Hello<ctrl+s>");

  const other = await open(t, browser, (await play(t, "--rig", "examples/parts/ssd1306/avrig.yaml")).url);
  await other.click("#faults summary");
  await other.getByLabel("Fault of screen").selectOption("unplugged");
  await other.locator("canvas.faded").waitFor();
});
