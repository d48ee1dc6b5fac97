// TURNKEEP_FUZZ_RUNS makes it longer, and TURNKEEP_SEED takes other mutations.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { startModel } from "../../../testing/model.js";
import { damaged, randomFrom } from "../../../testing/random.mjs";
import { connect, found } from "../../../testing/rpc-client.js";

const RUNS = Number(process.env.TURNKEEP_FUZZ_RUNS ?? 60);
const SEED = process.env.TURNKEEP_SEED ?? "1";
/** Fewer than a client may have open. */
const BATCH = 8;
const model = await startModel();
/** With TURNKEEP_DEBUG, an error that nobody expected prints its stack. */
const env = { NODE_OPTIONS: "--max-old-space-size=128", TURNKEEP_DEBUG: "1" };

it("answers bad frames, and no notification", async () => {
  const { write, frames } = await connect(model.configure(), { env });
  const padded = (size) => JSON.stringify({ id: "edge", method: "session.list" }).padEnd(size);
  for (const text of ["{", "[]", "null", '{"id":1}', '{"method":"session.list"}', padded(2 ** 24 + 1), padded(2 ** 24)])
    write(text);
  await found(() => frames.find(({ id }) => id === "edge")?.result);
  expect(frames.filter(({ error }) => error).map(({ id, error }) => [id, error.code])).toEqual([
    [null, -32700],
    [null, -32600],
    [null, -32600],
    [1, -32600],
    [null, -32600],
  ]);
});

it("takes params of 200 levels, and no more", async () => {
  const { call } = await connect(model.configure(), { env });
  const nested = (levels) => (levels === 0 ? 1 : { inner: nested(levels - 1) });
  expect(await call("session.list", nested(200))).toEqual({ sessions: [] });
  expect(await call("session.list", nested(201))).toMatchObject({
    code: -32602,
    message: expect.stringContaining("200 levels"),
  });
});

it("drops a line that is larger than its memory, and bytes that are no text", async () => {
  const { write, call, server } = await connect(model.configure(), { env });
  const piece = Buffer.alloc(2 ** 20, "x");
  for (let count = 0; count < 160; count++) server.child.stdin.write(piece);
  write("");
  const seed = randomFrom(SEED).below(2 ** 31);
  for (const bytes of fc.sample(fc.uint8Array(), { seed, numRuns: 4 * RUNS })) server.child.stdin.write(bytes);
  write("");
  expect(await call("session.list")).toEqual({ sessions: [] });
  server.child.stdin.end();
  expect(await server.done).toMatchObject({ status: 0, stderr: "" });
});

describe.each([{ port: false }, { port: true }])("under a cap on memory, with %j", ({ port }) => {
  const methods = fc.constantFrom(
    ...["create", "resume", "list", "save", "title", "import", "download", "compress"].map((name) => `session.${name}`),
    "slash.exec",
    "command.dispatch",
    "__proto__",
  );
  const keys = fc.constantFrom(
    "profile",
    "title",
    "messages",
    "format",
    "command",
    "name",
    "arg",
    "limit",
    "sessions",
    "content",
    "file",
    "offset",
  );
  const calls = fc.tuple(methods, fc.dictionary(keys, fc.oneof(fc.string(), fc.jsonValue()), { maxKeys: 2 }));

  it(
    "answers each odd call once, and outlives damaged copies of them",
    async () => {
      const { write, call, frames, server } = await connect(model.configure(), { env, port });
      const { session_id } = await call("session.create");
      const random = randomFrom(`${SEED} ${port}`);
      const answersTo = (id) => frames.filter((frame) => frame.id === id);
      write(`{"id":"deep","method":"session.import","params":{"sessions":${"[".repeat(50_000)}${"]".repeat(50_000)}}}`);
      for (let id = 0; id < RUNS; id++) {
        for (const [method, given] of fc.sample(calls, { seed: random.below(2 ** 31), numRuns: BATCH })) {
          const request = { method, params: { session_id, ...given } };
          write(JSON.stringify({ id, ...request }));
          write(String(damaged(Buffer.from(JSON.stringify({ id: "damaged", ...request })), random)));
        }
        await found(() => answersTo(id).length >= BATCH);
      }
      await found(() => answersTo("deep")[0]);
      expect(await call("session.create")).toHaveProperty("session_id");
      expect(frames.filter(({ id }) => typeof id === "number")).toHaveLength(RUNS * BATCH);
      expect(server.seen.stderr).not.toMatch(/\n\s+at /);
    },
    60_000 + RUNS * 200,
  );
});
