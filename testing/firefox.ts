// A real Firefox, with the few calls of Playwright's page that tests need. Playwright drives only a build of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { afterAll, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { tempDir } from "./homes.js";
import { has, homeAt } from "./system.mjs";

const onPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["firefox-esr", "firefox"].map((name) => join(folder, name)));
const executable = process.env.FIREFOX || onPath.find((path) => existsSync(path));

/** Chromium runs the same tests, so a missing Firefox fails nothing. */
export const hasFirefox = () => has("Firefox, on PATH or in $FIREFOX", executable);

async function launch() {
  const profile = tempDir();
  const settings = { "dom.events.testing.asyncClipboard": true, "network.proxy.type": 1, "network.dns.disabled": true };
  const lines = Object.entries(settings).map(([name, value]) => `user_pref("${name}", ${value});\n`);
  writeFileSync(join(profile, "user.js"), lines.join(""));
  const args = ["--headless", "--no-remote", "--offline", "--profile", profile, "--remote-debugging-port", "0"];
  const child = spawn(executable, args, {
    env: { PATH: process.env.PATH, ...homeAt(profile) },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let address = "";
  for await (const line of createInterface(child.stderr)) {
    address = /ws:\/\/\S+/.exec(line)?.[0] ?? "";
    if (address) break;
  }
  child.stderr.resume();
  const socket = new WebSocket(`${address}/session`, { maxPayload: 0 });
  await once(socket, "open");

  const waiting = new Map();
  const problems = [];
  socket.on("message", (data) => {
    const reply = JSON.parse(String(data));
    if (reply.method === "log.entryAdded") problems.push(reply.params.text);
    else waiting.get(reply.id)?.(reply);
  });
  async function send(method, params = {}) {
    const id = waiting.size;
    socket.send(JSON.stringify({ id, method, params }));
    const reply = await new Promise((resolve) => waiting.set(id, resolve));
    const failure = reply.message ?? reply.result.exceptionDetails?.text;
    if (failure) throw new Error(`${method}: ${failure}`);
    return reply.result;
  }
  await send("session.new", { capabilities: {} });
  await send("session.subscribe", { events: ["log.entryAdded"] });
  return { send, problems, close: () => Promise.all([once(child, "exit"), child.kill()]) };
}

let launching: ReturnType<typeof launch> | undefined;
afterAll(async () => (await launching)?.close());

const KEYS = { Enter: "\uE007", Escape: "\uE00C" };

/** Opens a file for one test, as `openPage` does in Chromium. */
export async function openInFirefox(file, { hash = "", viewport = { width: 1280, height: 720 } } = {}) {
  launching ??= launch();
  const { send, problems } = await launching;
  problems.length = 0;
  const { context } = await send("browsingContext.create", { type: "tab" });
  onTestFinished(() => send("browsingContext.close", { context }));
  const command = (name, params) => send(`browsingContext.${name}`, { context, ...params });
  const act = (source, actions) => send("input.performActions", { context, actions: [{ ...source, actions }] });
  const keys = (values) =>
    act(
      { type: "key", id: "keys" },
      values.flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value }))),
    );
  const page = {
    goto: (url) => command("navigate", { url, wait: "complete" }),
    reload: () => command("reload", { wait: "complete" }),
    goBack: () => command("traverseHistory", { delta: -1 }),
    keyboard: { type: (text) => keys([...text]), press: (key) => keys([KEYS[key] ?? key]) },
    async evaluate(run, argument) {
      const expression = `(async () => JSON.stringify(await (${run})(${JSON.stringify(argument)}) ?? null))()`;
      const { result } = await send("script.evaluate", {
        expression,
        target: { context },
        awaitPromise: true,
        userActivation: true,
      });
      return JSON.parse(result.value);
    },
  };
  await command("setViewport", { viewport });
  await page.goto(pathToFileURL(file).href + hash);
  return { page, problems };
}
