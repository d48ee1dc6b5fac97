import { expect, it, onTestFinished } from "vitest";
import { query } from "../../../testing/homes.js";
import { startModel } from "../../../testing/model.js";
import { found } from "../../../testing/rpc-client.js";
import { Connection } from "../src/connection.js";
import { Gateway } from "../src/gateway.js";

const model = await startModel();

/** A gateway in this process, where a client leaves at a known moment. */
function serverHere() {
  const home = model.configure();
  const gateway = new Gateway({ name: "default", home, dir: home }, "");
  onTestFinished(() => gateway.shutdown());
  function join() {
    const waiting = [];
    const write = (frame) => {
      const { id, result, error } = JSON.parse(frame);
      waiting[id]?.(result ?? error);
    };
    const connection = new Connection(gateway, { write, unread: () => 0 });
    const call = (method, params) =>
      new Promise((resolve) => connection.receive(JSON.stringify({ id: waiting.push(resolve) - 1, method, params })));
    const create = async () => (await call("session.create")).session_id;
    const fill = (count) => Promise.all(Array.from({ length: count }, create));
    return { call, create, fill, leave: () => gateway.disconnect(connection) };
  }
  return { home, gateway, join };
}

it("closes the oldest session that is idle and has no client, and only past 1,000", async () => {
  const { home, gateway, join } = serverHere();
  const [stays, leaves] = [join(), join()];
  const ids = [await stays.create(), await leaves.create(), await leaves.create(), await leaves.create()];
  const [watched, running, older] = ids;
  await leaves.call("prompt.submit", { session_id: running, text: "stall" });
  await leaves.call("session.title", { session_id: older, title: "Older" });
  leaves.leave();
  const open = () => ids.filter((id) => gateway.find(id));

  await stays.fill(996);
  expect(open()).toEqual(ids);
  await stays.create();
  expect(open()).toEqual(ids.toSpliced(2, 1));
  await stays.create();
  expect(open()).toEqual([watched, running]);
  expect((await stays.call("session.create")).message).toMatch(/1000 sessions are open/);
  await found(() => query(home, "SELECT 1 FROM sessions WHERE title = 'Older' AND end_reason = 'tui_close'")[0]);
});

it("closes a session whose client left before it had opened", async () => {
  const { join } = serverHere();
  const hasty = join();
  const opening = hasty.fill(1000);
  hasty.leave();
  await opening;
  expect(await join().call("session.create")).toHaveProperty("session_id");
});
