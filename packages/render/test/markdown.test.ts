import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, it } from "vitest";
import { archived, assistant, call, result, summaryText, user } from "../../../testing/homes.js";
import { joined, snapshotOf } from "../../../testing/snapshots.js";
import { renderMarkdown } from "../src/index.js";

const markdownOf = async (rows, session = {}, options = {}) =>
  joined(renderMarkdown(await snapshotOf(rows, session), options));
const viewer = new MarkdownIt({ html: true });
viewer.validateLink = () => true;

it("has a header, times, calls, folded parts and a divider, and no system prompt", async () => {
  const rows = [
    archived(user("List it")),
    archived(call("c", "terminal", { command: "ls" }, { reasoning: "Easy." })),
    archived(result("c", JSON.stringify({ output: "\x1b[31ma\x1b[0m\nb", exit_code: 0 }))),
    assistant(summaryText("Listed.")),
  ];
  const text = await markdownOf(rows, { title: "Files", system_prompt: "private memory" });
  expect(text).toMatch(/^# Files\n\n- \*\*Session:\*\* s1\n/);
  expect(text).toContain("## User · 2026-05-28 20:26:40 UTC\n\nList it\n");
  expect(text).toContain("<summary>Reasoning</summary>\n\nEasy.");
  expect(text).toContain('**Tool call: terminal**\n\n```json\n{"command":"ls"}\n```');
  expect(text).toContain('```json\n{"exit_code":0}\n```\n\n**output:**\n\n```text\na\nb\n```');
  expect(text).toMatch(/---\n\n\*\*Compacted here.*\n\n<details>\n<summary>Summary<\/summary>\n\nListed\./);
  expect(text).not.toContain("private memory");
});

it.each([
  "Use `Array<string>` or <https://example.com>, if a < b.",
  "1. Run:\n   ```html\n   <style>\n   ```\n2. See [the docs](https://example.com/a:b).",
  "## Steps\n\n| a | b |\n|---|---|\n| `<x>` | 2 |",
])("leaves ordinary Markdown as it is: %j", async (text) => {
  expect(await markdownOf([assistant(text)])).toContain(`UTC\n\n${text}\n\n`);
});

it("fences a result with a longer fence than any inside it, and keeps long numbers", async () => {
  expect(await markdownOf([result("c", "````\nx")])).toContain("`````text\n````\nx\n`````");
  expect(await markdownOf([result("c", '{"id":12345678901234567891,"a":"\\n"}')])).toContain("12345678901234567891");
  expect(await markdownOf([result("c", '{"version":1.10,"a":"\\n"}')])).toContain("1.10");
});

it("keeps any text whole, inside its own turn, and never as an element", async () => {
  const pieces = [
    "<style>",
    "<!--",
    "```",
    "~~~",
    "`",
    "``",
    "\n",
    "\n\n",
    "\r",
    "  ",
    "    ",
    "\t",
    "- ",
    "1. ",
    "> ",
    "|",
    "|-|-|",
  ];
  const more = [
    "\\",
    "![x](https://example.com/x)",
    "[x](javascript:x)",
    "[x](",
    ")",
    "[x]: y",
    "[x]",
    "## User",
    "word",
  ];
  const texts = fc
    .array(fc.constantFrom(...pieces, ...more), { minLength: 1, maxLength: 14 })
    .map((list) => list.join(""));
  await fc.assert(
    fc.asyncProperty(texts, async (text) => {
      const markdown = await markdownOf([user(text), call("c", text), assistant("second")], { title: text, id: text });
      const html = viewer.render(markdown);
      expect(markdown).toContain(text);
      expect(html).not.toMatch(/<style|<!--|<img|href="javascript/);
      expect(html).toMatch(/<h2>Assistant · [^<]*<\/h2>\n<p>second<\/p>\n$/);
    }),
    { seed: 3, numRuns: 5000 },
  );
});

it("leaves out tools, reasoning or all but the prompts", async () => {
  const rows = [
    user("ask"),
    call("c", "terminal"),
    result("c", "output"),
    assistant("answer", { reasoning: "pondering" }),
  ];
  expect(await markdownOf(rows, {}, { tools: false })).not.toMatch(/terminal|output/);
  expect(await markdownOf(rows, {}, { reasoning: false })).not.toContain("pondering");
  expect((await markdownOf(rows, {}, { only: "user-prompts" })).match(/^##+ \w+/gm)).toEqual(["## User"]);
});

it("leaves out reasoning and calls that stand inside an answer", async () => {
  const rows = [
    user("<think>mine</think>"),
    assistant("<think>\nhidden\n\nstill hidden\n</think>\n\nI use `<think>` tags."),
    assistant([
      { type: "thinking", thinking: "hidden" },
      { type: "tool_use", input: "hidden" },
      { type: "text", text: "Done." },
    ]),
    assistant("<think>hidden\nand cut off, hidden"),
    assistant("<think>hidden</think><think>hidden</think>```\n<think>\n```\nDone."),
    assistant("<think> tags are Done."),
  ];
  const markdown = await joined(renderMarkdown(await snapshotOf(rows), { reasoning: false, tools: false }));
  expect(markdown.match(/mine|hidden|I use `<think>` tags|Done|## Assistant/g)).toEqual([
    // The prompt is the heading too.
    "mine",
    "mine",
    "## Assistant",
    "I use `<think>` tags",
    "## Assistant",
    "Done",
    "## Assistant",
    "Done",
    "## Assistant",
    "Done",
  ]);
});
