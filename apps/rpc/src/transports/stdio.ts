import { OVERLONG, splitLines } from "@turnkeep/core";
import { Connection, MAX_FRAME } from "../connection.js";
import type { Gateway } from "../gateway.js";

/** Resolves when the input has ended and all that it asked for is done. */
export async function serveStdio(gateway: Gateway): Promise<void> {
  // With nobody reading, turns still finish and are stored.
  process.stdout.on("error", () => {});
  const connection = new Connection(gateway, (text) => process.stdout.write(`${text}\n`));
  for await (const line of splitLines(process.stdin.setEncoding("utf8"), MAX_FRAME)) {
    if (line === OVERLONG) connection.refuseOverlong();
    else connection.receive(line.replace(/^\ufeff/, ""));
  }
  await connection.answered();
  await gateway.idle();
}
