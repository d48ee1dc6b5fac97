import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import WebSocket from "ws";
import {
  damagedHome,
  hermesHome,
  insert,
  query,
  result,
  call as toolCall,
  user,
  withDatabase,
} from "../../../testing/homes.js";
import { startModel } from "../../../testing/model.js";
import { connect, found, startServer, TOKEN } from "../../../testing/rpc-client.js";
import { hasLinux } from "../../../testing/system.mjs";

const model = await startModel();
const ISOLATED = { dashboard: { turn_isolation: true } };
const SMALL = { compression: { protect_first_n: 0, protect_last_n: 2 } };

describe.each([
  { name: "stdio", config: {}, port: false },
  { name: "a WebSocket and a compute host", config: ISOLATED, port: true },
])("on $name", ({ config, port }) => {
  it("runs a session from create to close", async () => {
    const home = model.configure({ ...config, ...SMALL });
    const { call, turn, events, frames } = await connect(home, { port });
    const created = await call("session.create", { cols: 80 });
    expect(frames[0].params).toEqual({ type: "gateway.ready", payload: { skin: {}, change_events: true } });
    expect(created).toMatchObject({
      session_id: expect.stringMatching(/^[0-9a-f]{8}$/),
      messages: [],
      info: { model: "echo", desktop_contract: 6 },
    });
    const live = { session_id: created.session_id };
    expect(await call("session.list")).toEqual({ sessions: [] });

    expect(await turn(live.session_id, "a\u2028b")).toEqual({
      text: "Re: a\u2028b",
      status: "complete",
      usage: { input: 7, output: 3, total: 10 },
    });
    await found(() => events("sessions.changed")[0]);
    expect(
      events()
        .slice(1, 6)
        .map(({ type }) => type),
    ).toEqual(["message.start", "message.delta", "message.delta", "message.complete", "session.info"]);
    for (const text of ["two", "three", "four"]) await turn(live.session_id, text);

    expect(await call("session.title", { ...live, title: "Plans" })).toEqual({ pending: false, title: "Plans" });
    expect(await call("session.title", live)).toEqual({ title: "Plans", session_key: created.stored_session_id });
    expect(await call("session.undo", live)).toEqual({ removed: 2 });
    expect(await call("command.dispatch", { ...live, name: "retry" })).toEqual({ type: "send", message: "three" });
    expect(await call("session.compress", live)).toMatchObject({
      status: "compressed",
      before_messages: 4,
      after_messages: 3,
      removed: 1,
    });
    expect(await call("slash.exec", { ...live, command: "undo" })).toMatchObject({ type: "prefill", message: "two" });
    expect(await call("slash.exec", { ...live, command: "/title" })).toEqual({ output: "Title: Plans" });
    expect(await call("session.history", live)).toMatchObject({ count: 1, messages: [{ row_id: 9 }] });
    expect(await call("session.resume", { session_id: "Plans" })).toMatchObject({
      ...live,
      session_key: created.stored_session_id,
      status: "idle",
    });
    expect(await call("session.list")).toMatchObject({
      sessions: [{ id: created.stored_session_id, title: "Plans", source: "tui" }],
    });
    expect([await call("session.close", live), await call("session.close", live)]).toEqual([
      { closed: true },
      { closed: false },
    ]);
    expect(query(home, "SELECT end_reason FROM sessions")).toEqual([{ end_reason: "tui_close" }]);
  });

  it("queues, refuses and interrupts during a turn, and stores a waiting prompt at the close", async () => {
    const home = model.configure(config);
    const { call, events } = await connect(home, { port });
    const live = { session_id: (await call("session.create")).session_id };
    for (const [text, status] of [
      ["stall 1", "streaming"],
      ["stall 2", "queued"],
      ["waiting", "queued"],
    ]) {
      expect(await call("prompt.submit", { ...live, text })).toEqual({ status });
    }
    await found(() => events("message.delta")[0]);
    for (const method of ["session.undo", "session.compress"])
      expect(await call(method, live)).toEqual({ code: 4009, message: expect.stringMatching(/^session busy/) });
    await call("session.interrupt", live);
    await found(() => events("message.delta")[1]);
    await call("session.close", live);
    expect(events("message.complete").map(({ payload }) => payload.status)).toEqual(Array(3).fill("interrupted"));
    expect(query(home, "SELECT content FROM messages WHERE role = 'user'").map(({ content }) => content)).toEqual([
      "stall 1",
      "stall 2",
      "waiting",
    ]);
  });

  it("gives each failure Hermes' code", async () => {
    const sessions = [{ id: "big", title: "Taken", rows: [user("a"), user("b")] }];
    const { call } = await connect(
      model.configure({ ...config, sessions: { max_resume_messages: 1 } }, hermesHome(sessions)),
      { port },
    );
    const live = { session_id: (await call("session.create")).session_id };
    for (const [method, params, code] of [
      ["nonsense", {}, -32601],
      ["session.list", [], -32602],
      ["session.create", { cols: "x" }, -32602],
      ["session.create", { profile: "nobody" }, 4004],
      ["session.history", { session_id: "big" }, 4001],
      ["session.save", { session_id: "bi" }, 4001],
      ["session.save", { ...live, format: "pdf" }, -32602],
      ["session.save", { session_id: "big", profile: "nobody" }, 5011],
      ["session.resume", {}, 4006],
      ["session.resume", { session_id: "bi" }, 4007],
      ["session.resume", { session_id: "big" }, 4130],
      ["session.title", { ...live, title: " " }, 4021],
      ["session.title", { ...live, title: "Taken" }, 4022],
      ["session.title", { ...live, title: "x".repeat(101) }, 4022],
      ["command.dispatch", { ...live, name: "undo" }, 4018],
      ["command.dispatch", { ...live, name: "undo", arg: "x" }, 4004],
      ["command.dispatch", { ...live, name: "dance" }, 4018],
      ["slash.exec", { ...live, command: "save md ../../out.md" }, -32602],
      ["slash.exec", { ...live, command: "resume session not found" }, 4004],
      ["session.download", { file: "state.db" }, 4004],
      ["session.import", { content: "{" }, 4004],
    ]) {
      const { message, ...rest } = await call(method, params);
      expect([method, params, rest]).toEqual([method, params, { code }]);
      expect(message.includes("session not found")).toBe(code === 4001 || code === 4007);
    }
  });
});

it("keeps the order of calls that come together, and catches up at a second resume", async () => {
  const home = model.configure({}, hermesHome([{ id: "s", rows: [user("one")] }]));
  const { call } = await connect(home);
  const { session_id } = await call("session.resume", { session_id: "s" });
  withDatabase(home, (db) => insert(db, "messages", { session_id: "s", timestamp: 1_790_000_000, ...user("two") }));
  expect(await call("session.resume", { session_id: "s" })).toMatchObject({ session_id, message_count: 2 });
  const undo = () => call("session.undo", { session_id });
  const replies = await Promise.all([
    undo(),
    undo(),
    call("prompt.submit", { session_id, text: "stall" }),
    call("session.save", { session_id }),
  ]);
  expect(replies).toMatchObject([{ removed: 1 }, { removed: 1 }, {}, { messages: 1, warnings: [] }]);
});

it("lets a client download what it saved, and import that elsewhere", async () => {
  const rows = [user("wörd ".repeat(300_000)), toolCall("c", "terminal", { command: "ls" }), result("c", "out")];
  const [here, there] = [await connect(hermesHome([{ id: "s", rows }])), await connect(model.configure())];
  const { file } = await here.call("session.save", { session_id: "s" });
  const chunks = [];
  for (let offset = 0; offset !== null; ) {
    const piece = await here.call("session.download", { file, offset });
    chunks.push(Buffer.from(piece.data, "base64"));
    offset = piece.next_offset;
  }
  expect([chunks.length, Buffer.concat(chunks).equals(readFileSync(file))]).toEqual([2, true]);
  expect(await there.call("session.import", { data: Buffer.concat(chunks).toString("base64") })).toMatchObject({
    added: 1,
  });
  const { messages } = await there.call("session.resume", { session_id: "s" });
  expect(messages[1]).toEqual({ role: "tool", name: "terminal", context: '{"command":"ls"}', args: { command: "ls" } });
});

it("guards the WebSocket with a token, an origin and a frame size", async () => {
  const { url } = await startServer(model.configure(), { port: true });
  const closeCode = async (query, options = {}, text = "{}") => {
    const socket = new WebSocket(url + query, options).on("error", () => {});
    socket
      .on("open", () => socket.send(text))
      .on("message", (data) => String(data).includes("error") && socket.close(1000));
    return (await once(socket, "close"))[0];
  };
  expect([await closeCode(""), await closeCode("?token=wrong")]).toEqual([4401, 4401]);
  for (const origin of ["https://example.com", "null", "http://localhost.example.com"])
    expect(await closeCode(`?token=${TOKEN}`, { origin })).toBe(4403);
  expect(await closeCode(`?token=${TOKEN}`, {}, "x".repeat(2 ** 24 + 1))).toBe(1009);
  expect(await closeCode(`?token=${TOKEN}`, { origin: "http://localhost:5173" })).toBe(1000);
});

it.runIf(hasLinux())(
  "fails the open turn of a compute host that dies, restarts it, and gives up in the end",
  async () => {
    const home = model.configure(ISOLATED);
    const { call, turn, events, server } = await connect(home);
    const { session_id } = await call("session.create");
    const dying = turn(session_id, "stall");
    await found(() => events("message.delta")[0]);
    await server.killHost();
    expect((await dying).status).toBe("error");
    expect(events("error")[0].payload.message).toMatch(/compute host stopped/);
    expect((await turn(session_id, "again")).status).toBe("complete");
    expect(query(home, "SELECT content FROM messages").map(({ content }) => content)).toEqual([
      "stall",
      "again",
      "Re: again",
    ]);

    writeFileSync(join(home, "config.yaml"), "a: [");
    expect(await call("session.save", { session_id })).toMatchObject({
      code: 5011,
      message: expect.stringContaining("not valid YAML"),
    });
    for (let more = 0; more < 3; more++) await server.killHost();
    expect((await call("session.history", { session_id })).code).toBe(5019);
    model.configure(ISOLATED, home);
    expect((await turn(session_id, "unanswered")).status).toBe("error");
    expect(query(home, "SELECT content FROM messages").at(-1)).toEqual({ content: "unanswered" });
  },
);

it("lists the conversations beside a damaged page, and names that one", async () => {
  const { call } = await connect(model.configure({}, damagedHome("messages")));
  const { sessions, unreadable } = await call("session.list");
  expect(sessions).toHaveLength(8);
  expect(unreadable).toEqual([{ id: "s4", reason: expect.stringContaining("damaged") }]);
});
