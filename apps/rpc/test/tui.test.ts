// What Hermes' own terminal interface asks for, in the shapes that it reads.
import { expect, it } from "vitest";
import { startModel } from "../../../testing/model.js";
import { connect } from "../../../testing/rpc-client.js";

const model = await startModel();

it("gives the screen's settings and no others, completes commands, and declines without an error", async () => {
  const display = { tui_theme: "light", streaming: false };
  const { call } = await connect(model.configure({ display, mcp_servers: { mail: { env: { TOKEN: "hush" } } } }));
  expect(await call("config.get", { key: "full" })).toEqual({ config: { display } });
  expect(await call("config.get", { key: "theme" })).toEqual({ value: "light" });
  expect((await call("config.get", { key: "mtime" })).mtime).toBeGreaterThan(1e9);
  for (const key of ["model", "mcp_servers", "constructor"])
    expect(await call("config.get", { key })).toMatchObject({ code: 4002 });

  expect(await call("complete.slash", { text: "/RE" })).toMatchObject({
    items: [{ text: "retry", display: "/retry" }, { text: "resume" }],
    replace_from: 1,
  });
  for (const text of ["", "re", "/save h"]) expect((await call("complete.slash", { text })).items).toEqual([]);

  expect(await call("wake.start", { surface: "tui" })).toMatchObject({ started: false });
  expect(await call("pet.info.meta")).toEqual({ enabled: false });
  expect(await call("input.detect_drop", { text: "/etc/hosts" })).toEqual({ matched: false });
  expect(await call("terminal.resize", { cols: 80 })).toEqual({ ok: true });
});

it.each([false, true])("lists the open sessions and switches between them (isolated: %s)", async (turn_isolation) => {
  const { call, turn } = await connect(model.configure({ dashboard: { turn_isolation } }));
  expect(await call("session.most_recent")).toEqual({ session_id: null });
  const [first, second] = [await call("session.create", { title: "Tides" }), await call("session.create")];
  expect(first.info.version).toContain("turnkeep");
  await turn(first.session_id, "hello");
  const { sessions } = await call("session.active_list", { current_session_id: second.session_id });
  expect(sessions).toMatchObject([
    { id: first.session_id, current: false, title: "Tides", preview: "Re: hello", message_count: 2, status: "idle" },
    { id: second.session_id, session_key: second.stored_session_id, current: true, message_count: 0 },
  ]);
  const live = { session_id: first.session_id };
  expect(await call("session.activate", live)).toMatchObject({ ...live, messages: [{ text: "hello" }, {}] });
  expect((await call("session.status", live)).output).toMatch(/Title: Tides\n.*Messages: 2\n/s);
  expect(await call("session.most_recent")).toEqual({ session_id: first.stored_session_id });

  await call("session.close", live);
  expect((await call("session.active_list")).sessions).toHaveLength(1);
  for (const name of ["session.status", "session.activate"])
    expect(await call(name, live)).toMatchObject({ code: 4001 });
});
