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

it("lets a client's open calls hold 256 MiB, and more once they are answered", async () => {
  const errors = [];
  const connection = new Connection(
    { connect() {}, find() {} },
    { write: (frame) => errors.push(JSON.parse(frame).error?.message), unread: () => 0 },
  );
  const frame = JSON.stringify({ id: 1, method: "session.close", params: { session_id: "s" } }).padEnd(16 * 2 ** 20);
  for (let count = 0; count < 17; count++) connection.receive(frame);
  await connection.answered();
  connection.receive(frame);
  await connection.answered();
  expect(errors.filter(Boolean)).toEqual([expect.stringContaining("256 MiB")]);
});
