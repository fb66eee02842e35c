// The real binary, and Chromium.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { test as nodeTest } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const AVRIG = resolve(ROOT, process.env.AVRIG ?? join(process.env.CARGO_TARGET_DIR ?? "target", "debug/avrig"));

/** Declares a test that fails after five minutes. Node 18 has no flag that sets this for all tests. */
export const test = (name, body) => nodeTest(name, { timeout: 300_000 }, body);

export function avrig(...args) {
  const { status, stdout, stderr } = spawnSync(AVRIG, args, { cwd: ROOT, encoding: "utf8" });
  return { status, text: stdout + stderr };
}

export function folder(test) {
  const path = mkdtempSync(join(tmpdir(), "avrig-"));
  test.after(() => rmSync(path, { recursive: true }));
  return path;
}

/** Starts `avrig play` until the test ends. */
export async function play(test, ...args) {
  const server = spawn(AVRIG, ["play", "--port", "0", ...args], { cwd: ROOT, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "exit");
  const stop = () => (server.kill("SIGKILL"), ended);
  test.after(stop);
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), ended]);
  return { url: new URL(String(line).replace("Play at ", "")), stop, server };
}

export function launch() {
  const found = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser || command -v google-chrome"], { encoding: "utf8" });
  return chromium.launch({ executablePath: found.trim() });
}

/** A page whose script errors and outside requests fail the test. */
export async function open(test, browser, url, options = {}) {
  const page = await browser.newPage(options);
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error));
  page.on("request", (request) => request.url() === String(url) || /^(data|blob):/.test(request.url()) || trouble.push(request.url()));
  test.after(async () => {
    await page.close();
    if (trouble.length > 0) throw new Error(trouble.join("\n"));
  });
  await page.goto(String(url));
  return page;
}

export function marks(page) {
  return page.locator(".cell").evaluateAll((cells) => cells.map((cell) => cell.dataset.mark || ".").join(""));
}

/** Waits for a board such as `X...O....`. */
export async function shows(page, board) {
  for (const deadline = Date.now() + 30_000; (await marks(page)) !== board; await page.waitForTimeout(20)) {
    if (Date.now() > deadline) throw new Error(`the board shows ${await marks(page)}, not ${board}`);
  }
}

export const seconds = async (page) => parseFloat(await page.textContent("#time"));

/** Lets so much emulated time pass. */
export async function pass(page, span) {
  await page.waitForFunction((until) => parseFloat(document.getElementById("time").textContent) >= until, (await seconds(page)) + span);
}

/** Clicks buttons in turn, each once the one before has been let go. */
export async function press(page, ...names) {
  for (const name of names) {
    await page.click(`[data-button="${name}"]`);
    await pass(page, 0.35);
  }
}

/** Waits for text in the serial panel. */
export const prints = (page, text) => page.locator("#serial", { hasText: text }).waitFor();

/** Saves a recording into a folder, and returns the scenario's path. */
export async function record(page, into) {
  await page.click("#record");
  await page.locator("#yaml").waitFor();
  for (const link of await page.locator("dialog a:visible").all()) {
    const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
    await download.saveAs(join(into, download.suggestedFilename()));
  }
  return join(into, "recording.yaml");
}
