import { join } from "node:path";
import { Contents, conversationAt } from "@turnkeep/history";
import { expect, it } from "vitest";
import { tempDir, user } from "../../../testing/homes.js";
import { historyAt, Machine } from "../../../testing/machines.js";
import { mergeHistory, syncHistory } from "../src/index.js";

const keptTurnsIn = (history) =>
  history.read(
    async (reader) => (await Contents.kept(reader, await conversationAt(reader, "s")))?.parts.at(-1).lastTurn,
  );

it("renews the contents of a large conversation that it has written", async () => {
  const machine = new Machine().withHermes([{ id: "s", rows: Array.from({ length: 500 }, (_, at) => user(`${at}`)) }]);
  const [history, other] = [await historyAt(join(tempDir(), "one")), await historyAt(join(tempDir(), "two"))];
  await syncHistory(history, machine.options);
  machine.append("s", user("more", { timestamp: 1_790_000_000 }));
  await syncHistory(history, machine.options);
  await mergeHistory(other, history);
  expect([await keptTurnsIn(history), await keptTurnsIn(other)]).toEqual([501, 501]);
});
