import fc from "fast-check";
import { expect, it } from "vitest";
import { assistant, call, result, user } from "../../../testing/homes.js";
import { joined, snapshotOf } from "../../../testing/snapshots.js";
import { renderArticles, renderHtml, renderMarkdown } from "../src/index.js";
import { diffOf } from "../src/tools/diff.js";

const message = (role, text, more = {}) => ({
  type: "message",
  role,
  parts: text ? [{ type: "text", text }] : [],
  calls: [],
  ...more,
});
const calling = (...ids) =>
  message("assistant", "", {
    calls: ids.map((id) => ({ id, name: "Task", arguments: `{"description":"call-${id}"}` })),
  });
const answering = (callId) => message("tool", `result-${callId}`, { callId });
const subagent = (callId, ...entries) => [
  { type: "subagent", id: "s", callId, title: "" },
  ...entries,
  { type: "subagent-end" },
];

async function rendered(render, entries) {
  const transcript = async function* () {
    yield entries;
  };
  return joined(render({ ...(await snapshotOf([user("x")])), transcript }));
}

/** The folds as brackets, around the marked words. */
const shapeOf = (text) =>
  (
    text
      .slice(text.search(/<main|^## /m))
      .split("</main>")[0]
      .match(/<details|<\/details|\b(?:call|result|said)-\w+/g) ?? []
  )
    .join(" ")
    .replaceAll("<details", "[")
    .replaceAll("</details", "]");

it.each([renderHtml, renderMarkdown])("puts each subagent under its own call", async (render) => {
  const inner = [calling("c"), answering("c"), ...subagent("c", message("assistant", "said-deep"))];
  const entries = [
    message("user", "said-ask"),
    calling("a", "b", "d", "e"),
    answering("b"),
    ...subagent("b", message("user", "said-task"), ...inner),
    ...subagent("b", message("assistant", "said-twin")),
    answering("a"),
    ...subagent("d", message("assistant", "said-cut")),
    message("assistant", "said-end"),
  ];
  const text = await rendered(render, entries);
  expect(shapeOf(text)).toBe(
    "said-ask [ call-b [ said-task [ call-c [ said-deep ] result-c ] ] [ said-twin ] result-b ] " +
      "[ call-a result-a ] [ call-d [ said-cut ] ] [ call-e ] said-end",
  );
  expect(text.match(/<h2>\w+|^## \w+/gm)).toHaveLength(2);
});

it("writes every message and call once, in elements that close, whatever the order of entries", async () => {
  const kinds = fc.constantFrom("user", "assistant", "notice", "calls", "result", "open", "end", "compaction");
  const steps = fc.array(fc.tuple(kinds, fc.constantFrom("a", "b", undefined), fc.boolean()), { size: "medium" });
  await fc.assert(
    fc.asyncProperty(steps, async (list) => {
      let count = 0;
      const word = () => `W${count++}W`;
      const entries = list.map(([kind, id, archived]) => {
        if (kind === "open") return { type: "subagent", id: "s", callId: id, title: word() };
        if (kind === "end") return { type: "subagent-end" };
        if (kind === "compaction") return { type: "compaction", summary: word() };
        if (kind === "result") return message("tool", word(), { callId: id, archived });
        if (kind !== "calls") return message(kind, word(), { archived });
        return message("assistant", "", { calls: [id, "b"].map((id) => ({ id, name: "x", arguments: word() })) });
      });
      const [main] = /<main.*<\/main>/s.exec(await rendered(renderHtml, entries));
      expect((main.match(/W\d+W/g) ?? []).sort()).toEqual(Array.from({ length: count }, (_, n) => `W${n}W`).sort());
      const ids = main.match(/<article id="[^"]*/g) ?? [];
      expect([ids.length, new Set(ids).size]).toEqual(Array(2).fill(entries.filter(({ role }) => role).length));
      const open = [];
      for (const [, slash, tag] of main.matchAll(/<(\/?)(article|details)/g)) {
        if (slash) expect(open.pop()).toBe(tag);
        else open.push(tag);
      }
      expect(open).toEqual([]);
    }),
    { seed: 5, numRuns: 300 },
  );
});

it("cuts a run that does not end, so that it need not be held", async () => {
  const rows = Array.from({ length: 450 }, () => [call("c", "Bash", { command: "ls" }), result("c", "a")]).flat();
  const text = await joined(renderMarkdown(await snapshotOf(rows)));
  expect(text.match(/Ran \d+ commands/g)).toEqual(["Ran 200 commands", "Ran 200 commands", "Ran 50 commands"]);
});

it("lists the changed files at the end of a transcript that is too long for its header to wait", async () => {
  const rows = [assistant("x ".repeat(5 * 2 ** 20)), call("c", "Write", { file_path: "a.ts" }), result("c", "ok")];
  const snapshot = await snapshotOf(rows);
  expect((await joined(renderMarkdown(snapshot))).slice(-100)).toContain("1 file changed</summary>\n\n- `a.ts`");
  expect((await joined(renderHtml(snapshot))).split("</main>")[1]).toMatch(/^\n<footer>.*1 file changed.*a\.ts/s);
});

it("renders a range of turns as the whole page has it", async () => {
  const turn = [message("user", "ask"), calling("a", "b"), answering("a"), answering("b"), message("assistant", "$x$")];
  const part = await joined(renderArticles([turn], {}, { message: 6, turn: 2 }));
  expect(part).toMatch(/^<article id="m6".*turn 2.*<math/s);
  expect(await rendered(renderHtml, [...turn, ...turn, ...turn])).toContain(part);
});

it("marks only the lines that a replacement changed", () => {
  const lines = Array.from({ length: 30 }, (_, n) => `line ${n}`);
  const diff = diffOf(lines.join("\n"), lines.with(1, "first").with(20, "second").join("\n"));
  expect(diff.match(/^[^ ].*/gm)).toEqual([
    "-line 1",
    "+first",
    "@@ 12 unchanged lines @@",
    "-line 20",
    "+second",
    "@@ 6 unchanged lines @@",
  ]);
});

it("gives up matching lines when too many differ, and still has them all", () => {
  const side = (name) => Array.from({ length: 40_000 }, (_, n) => (n % 2 ? "same" : `${name} ${n}`)).join("\n");
  expect(diffOf(side("old"), side("new")).match(/^[-+]/gm)).toHaveLength(2 * 39_999);
});
