import { once } from "node:events";
import { expect, it, onTestFinished } from "vitest";
import WebSocket from "ws";
import { hermesHome, query, user } from "../../../testing/homes.js";
import { found, startServer, TOKEN } from "../../../testing/rpc-client.js";
import { Backlog } from "../src/backlog.js";
import { Connection } from "../src/connection.js";

const MIB = 2 ** 20;

it("keeps a client with 256 MiB unread, counted in bytes, and drops it at one more", () => {
  const outlet = { unread: 0, drops: 0, frames: [] };
  const connection = new Connection(
    { connect() {} },
    { write: (bytes) => outlet.frames.push(bytes), unread: () => outlet.unread, drop: () => outlet.drops++ },
  );
  for (const unread of [256 * MIB, 256 * MIB + 1, 0]) {
    outlet.unread = unread;
    connection.receive('{"id":"🐋"}');
  }
  expect([outlet.frames.length, outlet.drops]).toEqual([1, 1]);
  expect(outlet.frames[0].length).toBe(Buffer.byteLength(String(outlet.frames[0])));
});

it("holds 256 MiB for all clients together, and drops those that are furthest behind", () => {
  const [backlog, dropped, served] = [new Backlog(), [], []];
  const connections = [100, 200, 1, 180].map((size) => {
    const outlet = { write: () => served.push(size), unread: () => size * MIB, drop: () => dropped.push(size) };
    return new Connection({ connect() {} }, outlet, backlog);
  });
  for (const connection of connections) connection.receive("{}");
  expect({ dropped, served }).toEqual({ dropped: [200, 180], served: [100, 1] });
});

/**
 * Has the server write just under the limit to a client that reads nothing, and sees it still served. Then it goes
 * past the limit, by more than the system's own buffers hold.
 */
async function fallBehind(home, write) {
  // The refusal repeats the id.
  const mebibyte = Buffer.from(JSON.stringify({ id: "x".repeat(MIB - 200) }));
  for (let count = 0; count < 256; count++) write(mebibyte);
  const sessions = [{ id: "served", messages: [user("hi")] }];
  write(JSON.stringify({ method: "session.import", params: { sessions } }));
  await found(() => query(home, "SELECT id FROM sessions")[0]);
  for (let count = 0; count < 32; count++) write(mebibyte);
}

it("drops a WebSocket client that has stopped reading, and goes on serving", async () => {
  const home = hermesHome();
  const { url } = await startServer(home, { port: true });
  // With a mask of zeros, neither side has to go over every byte.
  const generateMask = (mask) => mask.fill(0);
  const socket = new WebSocket(`${url}?token=${TOKEN}`, { generateMask }).on("error", () => {});
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  socket.pause();
  await fallBehind(home, (frame) => socket.send(frame));
  await found(() => {
    // Only by writing can it notice.
    socket.ping();
    return socket.readyState !== WebSocket.OPEN;
  });
  const [greeting] = await once(new WebSocket(`${url}?token=${TOKEN}`), "message");
  expect(JSON.parse(String(greeting)).params.type).toBe("gateway.ready");
});

it("exits, and says why, when its client on stdio has stopped reading", async () => {
  const home = hermesHome();
  const { child, seen } = await startServer(home);
  child.stdout.pause();
  onTestFinished(() => void child.stdout.destroy());
  await fallBehind(home, (frame) => {
    child.stdin.write(frame);
    child.stdin.write("\n");
  });
  await found(() => child.exitCode !== null && seen.stderr !== "");
  expect([child.exitCode, seen.stderr]).toEqual([1, expect.stringContaining("more than 256 MiB unread")]);
});
