// The guards of `avrig play`, from clients that are no browser.
import assert from "node:assert/strict";
import { on, once } from "node:events";
import { get } from "node:http";
import WebSocket from "ws";
import { avrig, play, test } from "./support.mjs";

const status = async (url, headers = {}) => (await once(get(url, { headers }), "response"))[0].resume().statusCode;

/** Rejects if it is refused. */
async function connect(test, url, options = {}) {
  const socket = new WebSocket(`ws://${url.host}/socket${url.search}`, options);
  const messages = on(socket, "message");
  await once(socket, "open");
  test.after(() => socket.terminate());
  async function next() {
    const message = JSON.parse((await messages.next()).value[0]);
    return message.type === "alive" ? next() : message;
  }
  const { stage } = await next();
  return {
    socket,
    next,
    send: (command) => socket.send(JSON.stringify(command)),
    async seesButton(name, down) {
      while (!(await next()).changes.some(([place, [key]]) => stage.parts[place].name === name && key.down === down));
    },
  };
}

test("foreign hosts and origins are refused", async (t) => {
  const { url } = await play(t);
  assert.equal(url.hostname, "127.0.0.1");
  assert.equal(await status(url), 200);
  assert.equal(await status(url, { Host: `localhost:${url.port}` }), 200);
  assert.equal(await status(url, { Host: `elsewhere.example:${url.port}` }), 403);
  assert.equal(await status(new URL("/Cargo.toml", url)), 404);
  for (const origin of ["http://elsewhere.example", "http://127.0.0.1:1", "null"]) await assert.rejects(connect(t, url, { origin }), /403/);
  await connect(t, url, { origin: url.origin });
});

test("a token is needed once another name is allowed", async (t) => {
  const { url } = await play(t, "--allow-host", "bench.example");
  assert.match(url.search, /^\?token=[0-9a-f]{32}$/);
  assert.equal(await status(url, { Host: "bench.example" }), 200);
  for (const wrong of ["/", `/${url.search.slice(0, -1)}`].map((path) => new URL(path, url))) {
    assert.equal(await status(wrong), 403);
    await assert.rejects(connect(t, wrong), /403/);
  }
  await connect(t, url);
  assert.equal(avrig("play", "--token", "short").status, 2);
});

test("messages and clients are bounded", async (t) => {
  const { url } = await play(t);
  for (const message of [JSON.stringify({ type: "send", text: "x".repeat(5000) }), "{", Buffer.alloc(1)]) {
    const { socket } = await connect(t, url);
    socket.on("error", () => {}).send(message);
    await new Promise((resolve) => socket.on("close", resolve));
  }
  const accepted = await Promise.allSettled(Array.from({ length: 20 }, () => connect(t, url)));
  assert.equal(accepted.filter((attempt) => attempt.status === "fulfilled").length, 16);
});

test("a browser that leaves or vanishes lets go of its button, and the board runs on", async (t) => {
  const { url } = await play(t);
  const watcher = await connect(t, url);
  for (const vanish of [(socket) => socket.terminate(), (socket) => socket.pause()]) {
    const holder = await connect(t, url);
    holder.send({ type: "button", name: "cell5", down: true });
    await watcher.seesButton("cell5", true);
    const pressed = (await watcher.next()).status.seconds;
    vanish(holder.socket);
    await watcher.seesButton("cell5", false);
    assert.ok((await watcher.next()).status.seconds > pressed);
  }
});
