import { expect, it } from "vitest";
import { Connection } from "../src/connection.js";

it("lets a client have 1,000 calls open, and another once they are answered", async () => {
  const codes = new Map();
  const gateway = { connect() {}, find() {} };
  const connection = new Connection(gateway, {
    write: (frame) => codes.set(JSON.parse(frame).id, JSON.parse(frame).error?.message),
    unread: () => 0,
  });
  const send = (id) => connection.receive(JSON.stringify({ id, method: "session.close", params: { session_id: "s" } }));
  // In one tick, so that none is answered before the last arrives.
  for (let id = 1; id <= 1001; id++) send(id);
  await connection.answered();
  send(1002);
  await connection.answered();
  expect(codes.size).toBe(1002);
  expect([...codes].filter(([, message]) => message)).toEqual([[1001, expect.stringMatching(/1000 calls are open/)]]);
});
