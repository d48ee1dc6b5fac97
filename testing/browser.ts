// Saved pages, opened in a real Chromium.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, onTestFinished } from "vitest";
import { available } from "./homes.js";

const onPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)));
const executablePath = process.env.CHROMIUM || onPath.find((path) => existsSync(path));

export const hasChromium = () => available("Chromium, on PATH or in $CHROMIUM", executablePath !== undefined);

let launching: ReturnType<typeof chromium.launch> | undefined;
afterAll(async () => (await launching)?.close());

/** A tab for one test. `problems` collects every console message and uncaught error, and each request that is not its own. */
export async function newPage(isOwn, options = {}) {
  launching ??= chromium.launch({ executablePath });
  const context = await (await launching).newContext(options);
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const problems = [];
  page.on("request", (request) => isOwn(request.url()) || problems.push(request.url()));
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  return { page, problems };
}

/** Opens a file, which may ask for nothing else. */
export async function openPage(file, { hash = "", ...options } = {}) {
  const url = pathToFileURL(file).href;
  const { page, problems } = await newPage((asked) => asked.split("#")[0] === url, { offline: true, ...options });
  await page.goto(url + hash);
  return { page, problems };
}

/** The serious and critical findings of axe, each with the elements at fault. */
export async function seriousFindings(page) {
  await page.evaluate(axe.source);
  // With preloading, axe itself would fetch style sheets.
  const { violations } = await page.evaluate(() => globalThis.axe.run({ preload: false }));
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join(" ")}`);
}
