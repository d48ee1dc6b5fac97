import { describe, expect, it } from "vitest";
import { call, result, user } from "../../../testing/homes.js";
import { joined, snapshotOf } from "../../../testing/snapshots.js";
import { renderHtml, renderMarkdown } from "../src/index.js";

const COUNT = 150_000;
const LINES = "<b>🐋 & more\n".repeat(COUNT);
const countOf = (text, piece) => text.split(piece).length - 1;

async function rendered(render, tool, output) {
  const chunks = [];
  for await (const chunk of render(await snapshotOf([user("go"), call("c", tool), result("c", output)]), {}))
    chunks.push(chunk);
  expect(Math.max(...chunks.map(({ length }) => length))).toBeLessThan(2 ** 19);
  return joined(chunks);
}

describe("a long result", () => {
  it.each([
    ["Bash", LINES],
    ["Read", LINES],
    ["Task", LINES],
    ["terminal", JSON.stringify({ output: LINES, exit_code: 0 })],
    ["read_file", JSON.stringify({ content: LINES })],
    ["unknown", JSON.stringify({ anything: LINES })],
  ])("of %s reaches a page whole, as text and in small chunks", async (tool, output) => {
    const html = await rendered(renderHtml, tool, output);
    expect(countOf(html, "&lt;b&gt;🐋 &amp; more\n")).toBe(COUNT);
    expect(html).toMatch(/<code><span class="slice">&lt;b&gt;🐋/);
  });

  it("on one line is not cut inside a character, a colour code or a mask", async () => {
    expect(countOf(await rendered(renderHtml, "Bash", `a${"🐋".repeat(2 ** 20)}`), "🐋")).toBe(2 ** 20);
    const html = await rendered(renderHtml, "Bash", "\x1b[31mred [REDACTED password 1] then".repeat(40_000));
    expect([countOf(html, '<span class="mask">[REDACTED'), html.includes("␛")]).toEqual([40_000, false]);
  });

  it("reaches Markdown whole, in small chunks", async () => {
    expect((await rendered(renderMarkdown, "Bash", LINES)).includes(LINES)).toBe(true);
  });
});
