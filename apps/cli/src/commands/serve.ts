import { type Command, InvalidArgumentError } from "commander";
import { homeOptionsOf, profileOf } from "../options.js";
import { withFreshHistory } from "../stores.js";
import { notice, print } from "../terminal.js";

/** It stays the same from run to run, so that bookmarks do. */
const PORT = 7468;

function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text.trim()) && Number(text) < 2 ** 16) return Number(text);
  throw new InvalidArgumentError("Use a number from 1 to 65535, or 0 for a free port.");
}

export function addServe(program: Command): void {
  program
    .command("serve")
    .summary("open the history in a browser")
    .description("Serve the history to a browser on this machine, and keep it in sync meanwhile. Prints the address.")
    .option("--port <n>", "0 takes a free one", portNumber, PORT)
    .action(async ({ port }: { port: number }, command: Command) => {
      const [{ serve }, { historySettings }] = [await import("@turnkeep/web"), await import("@turnkeep/history")];
      const scope = homeOptionsOf(command);
      // An unknown profile, or a history that cannot be read, fails here before anything listens.
      if (scope.profile !== undefined) profileOf(command);
      const secretsFrom = await withFreshHistory(command, async (_, profiles) => profiles);
      const { url } = await serve({
        ...scope,
        place: (await historySettings()).place,
        secretsFrom,
        port,
        onWarning: notice,
      });
      notice("Open this address in a browser. Whoever has it can read the history. Ctrl-C stops the server.");
      print(url);
    });
}
