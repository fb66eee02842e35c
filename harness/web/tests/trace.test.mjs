// Compares the report's timeline with the VCD file, with the terminal and with what the firmware sends.
import assert from "node:assert/strict";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { MS, TRACE_RIG, choose, cycle, levelAt, openReport, readVcd, report, settled, shownAt, walk } from "./report-support.mjs";
import { ROOT, avrig, folder, launch, marks, test } from "./support.mjs";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

const BLINKING = `steps:
  - expect: { blink: on }
  - expect: { blink: off }
  - { expect: { dimmed: { brightness: 25% } }, within: 100ms }
  - { send: hi }
  - wait: 100ms`;

test("pins and lamps agree with the VCD file, to the cycle", async (t) => {
  const waves = folder(t);
  const { file } = report(t, TRACE_RIG, { blinking: BLINKING }, "--vcd", waves);
  const [page, vcd] = [await openReport(t, browser, file), readVcd(waves)];
  const edges = Object.values(vcd).flatMap((signal) => [...signal.slice(1, 9), ...signal.slice(-3)].map((change) => change[0]));
  const instants = [...new Set([...edges.flatMap((at) => [Math.max(at - 1, 0), at]), ...Array.from({ length: 200 }, (_, ms) => ms * MS)])];
  const shown = await shownAt(page, instants);
  const pwmBegins = vcd.dimmed.find((change) => change[1] === "1")[0];
  assert.ok(instants.length > 350);
  for (const [index, at] of instants.entries()) {
    const { lanes, lamps } = shown[index];
    for (const [name, signal] of Object.entries(vcd).filter(([, signal]) => signal.length > 1)) {
      const title = Object.keys(lanes).find((title) => /^[AD]\d/.test(title) && title.split(" ").at(-1) === name);
      assert.equal(lanes[title], levelAt(signal, at), `${name} at ${at}`);
    }
    for (const name of ["blink", "flash"]) assert.equal(lamps[name], Number(levelAt(vcd[name], at) === "1"), `${name} at ${at}`);
    assert.equal(lamps.dimmed > 0, at >= pwmBegins, `dimmed at ${at}`);
    if (at > pwmBegins + 2 * MS) assert.equal(lamps.dimmed.toFixed(2), "0.25", `dimmed at ${at}`);
  }
  assert.deepEqual(await walk(page, "D6 flash", Infinity), vcd.flash.slice(1));

  // Zoomed in all the way, the painted edge of the flash lies at its cycle.
  const rise = vcd.flash.find((change) => change[1] === "1")[0];
  await shownAt(page, [rise + 2]);
  for (let press = 0; press < 14; press++) await page.keyboard.press("+");
  await settled(page);
  const view = await page.locator(".waves").evaluate((node) => [Number(node.dataset.from), Number(node.dataset.to)]);
  assert.deepEqual(view, [rise - 4, rise + 8]);
  const share = await page.locator('.lane:has([title="D6 flash"]) canvas').evaluate((canvas) => {
    const row = canvas.getContext("2d").getImageData(0, 6, canvas.width, 1).data;
    return Math.floor(row.findIndex((value) => value > 0) / 4) / canvas.width;
  });
  assert.equal((12 * share).toFixed(1), "4.0");

  for (const [step, lamp, light] of [["blink: on", "blink", "1.00"], ["blink: off", "blink", "0.00"], ["brightness", "dimmed", "0.25"]]) {
    await page.locator(".steps button", { hasText: step }).click();
    assert.ok((await page.textContent(".steps .present")).includes(step));
    assert.equal((await shownAt(page, [await cycle(page)]))[0].lamps[lamp].toFixed(2), light, step);
  }
});

test("serial, I2C and SPI are decoded, even on a rig with no parts", async (t) => {
  const page = await openReport(t, browser, report(t, TRACE_RIG, { blinking: BLINKING }).file);
  const words = async (page, title, until = Infinity) => (await walk(page, title, until)).map((change) => change[1]).join(", ");
  assert.equal(await words(page, "I2C A4, A5"), "start, write 0x20 ACK, 0x5A ACK, stop, start, write 0x21 NACK, 0x01 NACK, stop");
  assert.equal(await words(page, "SPI MOSI A0, A1"), "0xC5");
  await page.keyboard.press("End");
  const outputs = await page.locator('[data-part="bits"] tr').allTextContents();
  assert.deepEqual(outputs, ["Q7Q6Q5Q4Q3Q2Q1Q0", (0xc5).toString(2)]);
  assert.equal(await words(page, "serial to the chip"), "'h' 0x68, 'i' 0x69");
  assert.deepEqual(await page.locator(".serial h2 code").allTextContents(), ["serial", "tap"]);
  assert.equal(await page.locator(".serial button > span").first().innerText(), "  </script><img src=x>  21 °C\\x01");
  assert.equal(await page.locator("img").count(), 0);

  const [rig, waves] = [join(folder(t), "avrig.yaml"), folder(t)];
  writeFileSync(rig, `target: uno\nfirmware: ${JSON.stringify(join(ROOT, "tests/trace/build/app.elf"))}\nparts:
  sda: { type: resistor, between: [A4, 5V], ohms: 4700 }
  scl: { type: resistor, between: [A5, 5V], ohms: 4700 }`);
  const bare = await openReport(t, browser, report(t, rig, { bare: 'steps: [expect: { serial: "tick  2" }]' }, "--vcd", waves).file);
  assert.equal(await words(bare, "SPI MOSI D11, D13"), "0x5C, 0xA1, 0x83");
  assert.match(await words(bare, "I2C A4, A5"), /^start, write 0x20 NACK/);
  // A frame has ten bits of 16 × 9 cycles, and text is dated by the ends of its frames.
  const [start] = readVcd(waves).D1.find(([at, level]) => at > 10 * MS && level === "0");
  const bytes = (await walk(bare, "serial from the chip", 15 * MS)).filter(([at]) => at > start);
  assert.deepEqual(bytes.map(([at]) => at), [..."tick  1\n"].map((_, index) => start + 1440 * (index + 1)));
  for (const [at, text] of [[start + 3 * 1440 - 1, "ti"], [start + 3 * 1440, "tic"]]) {
    await shownAt(bare, [at]);
    assert.equal(await bare.locator(".serial .present > span").evaluate((line) => line.firstChild.textContent), text);
  }
});

test("among 100 scenarios, each failure shows the board, the step and the text that the terminal has", async (t) => {
  const passing = Object.fromEntries(Array.from({ length: 97 }, (_, index) => [`pass-${index}`, 'steps: [expect: { serial: "tick  1" }]']));
  const { file, text, args } = report(t, TRACE_RIG, {
    ...passing,
    late: "steps:\n  - wait: 30ms\n  - { expect: { serial: goodbye }, within: 133ms }\n  - wait: 1s",
    never: "never:\n  - { flash: on }\nsteps:\n  - wait: 10ms\n  - wait: 200ms",
    picture: "steps:\n  - wait: 75ms\n  - { snapshot: lamps, of: [blink, flash, dimmed] }\n  - wait: 50ms\n  - expect: { blink: on }",
  });
  assert.equal(avrig(...args).text, text, "recording changes nothing in the terminal");
  const page = await openReport(t, browser, file);
  assert.match(await page.textContent("#summary"), /^97 passed, 3 failed/);
  for (const [name, step, lit] of [["late", /expect.*goodbye/, ["blink", "dimmed"]], ["never", /never: .*flash: on/, ["blink", "flash"]], ["picture", /snapshot/, ["blink", "flash"]]]) {
    await choose(page, name);
    const [, line, at] = new RegExp(`--> \\S*${name}.yaml:(\\d+)[^]*?the failure, at cycle (\\d+)`).exec(text);
    assert.equal(await cycle(page), Number(at), name);
    assert.match(await page.textContent(".steps .present.failed"), step);
    assert.equal(await page.textContent(".steps .failed small"), `line ${line}`);
    assert.ok(text.replace(/\s+/g, "").includes((await page.textContent(".failure")).replace(/\s+/g, "")), name);
    const [{ lamps }] = await shownAt(page, [at]);
    assert.deepEqual(Object.keys(lamps).filter((lamp) => lamps[lamp] > 0), lit, name);
  }
  await choose(page, "late");
  const arrived = await page.locator(".serial").first().locator("button:not(.later, .more) > span").allTextContents();
  assert.deepEqual(arrived.slice(1), Array.from({ length: 16 }, (_, index) => `tick  ${index + 1}`));
  assert.ok(text.includes('tick  15\\ntick  16\\n"'), text);
});

test("a failure keeps what a pass has no room for, and that is marked", async (t) => {
  const noisy = (lamp) => `steps: [{ send: n }, wait: 3s, { expect: { blink: ${lamp} }, for: 1ms, within: 1ms }]`;
  const { file } = report(t, TRACE_RIG, { passing: noisy("off"), failing: `never: [D8: high]\nsteps: [{ send: n }, wait: 3s, set: { D8: high }, wait: 1ms]` });
  assert.ok(statSync(file).size < (2.5 + 0.2) * 2 ** 20);
  const page = await openReport(t, browser, file);
  const levels = async () => (await shownAt(page, [20, 700, 2990].map((ms) => ms * MS))).map(({ lanes }) => lanes.D2.replace(/[01]/, "kept"));
  assert.deepEqual(await levels(), ["kept", "kept", "kept"]);
  await choose(page, "passing");
  assert.deepEqual(await levels(), ["kept", "not recorded", "kept"]);
  assert.equal(await page.locator(".drawn .notice").isVisible(), false);
});

test("the console's board is the terminal's, though an LED's PWM has only just begun", async (t) => {
  const scenario = "steps:\n  - press: [cell8, cell1, start]\n  - expect: { board: O../.../... }\n  - { expect: { board: XXX/.../... }, within: 1ms }";
  const { file, text } = report(t, "scenarios/avrig.yaml", { s: scenario });
  const rows = /expected +actual\n(.*)\n(.*)\n(.*)/.exec(text).slice(1).map((row) => row.replace(/[ <]/g, "").slice(3));
  assert.equal(rows.join(""), "O........");
  assert.equal(await marks(await openReport(t, browser, file)), rows.join(""));
});

test("a step shows the board that it saw, before an input in the same cycle and while a duty changes", async (t) => {
  const steps = "[expect: { lamp: { brightness: 20% } }, wait: 1us, set: { knob: 75% }, expect: { lamp: { brightness: 75% } }, wait: 5ms, set: { knob: 12.5% }, wait: 1us]";
  const page = await openReport(t, browser, report(t, "examples/parts/potentiometer/avrig.yaml", { dim: `steps: ${steps}` }).file);
  const seen = async (step) => {
    await page.locator(".steps button").nth(step).click();
    const lamp = await page.locator("figure .led").evaluate((node) => node.style.getPropertyValue("--strength") ** 2.2);
    return { at: await cycle(page), knob: await page.textContent(".slider .mono"), lamp: lamp.toFixed(2) };
  };
  assert.deepEqual([(await seen(0)).lamp, (await seen(3)).lamp], ["0.20", "0.75"]);
  const [before, after] = [await seen(4), await seen(5)];
  assert.deepEqual([before.at, before.knob, after.knob], [after.at, "75%", "12.5%"]);
});

test("scanned digits show only segments that were driven together", async (t) => {
  const file = join(folder(t), "report.html");
  assert.equal(avrig("test", "examples/parts/seven-segment", "--html", file).status, 0);
  const page = await openReport(t, browser, file);
  const changes = (await walk(page, "board what changes", Infinity)).map((change) => change[0]);
  const digits = (await shownAt(page, changes)).map((shown) => shown.digits);
  const [number, word] = [[0x06, 0xdb, 0x4f], [0x00, 0x76, 0x30]];
  for (const shown of digits) assert.ok(shown.every((bits, place) => [number, word].some((whole) => (bits & ~whole[place]) === 0)), String(shown));
  assert.deepEqual([digits[2], digits.at(-1)], [number, word]);
});
