import { expect, it } from "vitest";
import { hermesHome, user } from "../../../testing/homes.js";
import { startModel } from "../../../testing/model.js";
import { connect, found } from "../../../testing/rpc-client.js";

const model = await startModel();
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

it("lets 100 prompts wait, and no more", async () => {
  const { call, events } = await connect(model.configure());
  const { session_id } = await call("session.create");
  await call("prompt.submit", { session_id, text: "stall" });
  await found(() => events("message.delta")[0]);
  const submit = () => call("prompt.submit", { session_id, text: "next" });
  expect(await Promise.all(times(100, submit))).toMatchObject(times(100, () => ({ status: "queued" })));
  expect((await submit()).message).toMatch(/100 prompts are waiting/);
});

it("lets 64 MiB of prompts wait, and no more", async () => {
  const { call, events } = await connect(model.configure());
  const { session_id } = await call("session.create");
  await call("prompt.submit", { session_id, text: "stall" });
  await found(() => events("message.delta")[0]);
  const submit = (text) => call("prompt.submit", { session_id, text });
  for (let count = 0; count < 8; count++) expect(await submit("x".repeat(2 ** 23))).toMatchObject({ status: "queued" });
  expect((await submit("x")).message).toMatch(/64 MiB of prompts/);
});

it("keeps 1,000 sessions open, and takes another only once one is closed", async () => {
  const { call } = await connect(model.configure());
  const ids = new Set();
  for (let batch = 0; batch < 10; batch++)
    for (const { session_id } of await Promise.all(times(100, () => call("session.create")))) ids.add(session_id);
  expect([ids.size, ids.has(undefined)]).toEqual([1000, false]);
  expect((await call("session.create")).message).toMatch(/1000 sessions are open/);
  await call("session.close", { session_id: [...ids][0] });
  expect(await call("session.create")).toHaveProperty("session_id");
});

it("lists 200 sessions unless it is asked for more", async () => {
  const { call } = await connect(hermesHome(times(201, (at) => ({ id: `s${at}`, rows: [user("hi")] }))));
  expect((await call("session.list")).sessions).toHaveLength(200);
  expect((await call("session.list", { limit: 201 })).sessions).toHaveLength(201);
});

it("takes a title of 100 characters, however many bytes they are", async () => {
  const { call } = await connect(model.configure());
  const { session_id } = await call("session.create");
  const title = "🐋".repeat(100);
  expect(await call("session.title", { session_id, title })).toMatchObject({ title });
  expect(await call("session.title", { session_id, title: `${title}x` })).toMatchObject({ code: 4022 });
});

it("resumes 20,000 live messages, and no more", async () => {
  const sessions = [20_000, 20_001].map((size) => ({ id: `s${size}`, rows: times(size, (at) => user(`${at}`)) }));
  const { call } = await connect(model.configure({}, hermesHome(sessions)));
  expect((await call("session.resume", { session_id: "s20000" })).messages).toHaveLength(20_000);
  expect(await call("session.resume", { session_id: "s20001" })).toMatchObject({ code: 4130 });
});
