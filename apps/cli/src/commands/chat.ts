import { resolveConversation } from "@turnkeep/core";
import type { Command } from "commander";
import { profileOf } from "../options.js";
import { beforeSignalExit } from "../signals.js";
import { storeOf } from "../stores.js";
import { EXIT, notice } from "../terminal.js";

export function addChat(program: Command): void {
  const command = program
    .command("chat")
    .summary("chat with the profile's model, with /save and the other commands")
    .description("Chat with the model in the profile's config.yaml. From a pipe, each line runs in turn.")
    .option("-r, --resume <id>", "go on with a conversation: an id, a unique prefix or a title")
    .action(async ({ resume }: { resume?: string }) => {
      const [{ LiveSession }, { chatFromPipe, chatOnTerminal }] = await Promise.all([
        import("@turnkeep/chat"),
        import("../chat/input.js"),
      ]);
      const store = await storeOf(command);
      const session = new LiveSession(profileOf(command), { store, source: "cli", cwd: process.cwd() });
      if (resume !== undefined)
        await session.resume(await store.read((reader) => resolveConversation(reader, resume, { resuming: true })));
      const close = async (): Promise<boolean> => {
        const isAllStored = await session.close("cli_close");
        session.takeNotices().forEach(notice);
        return isAllStored;
      };
      beforeSignalExit(close);
      session.takeNotices().forEach(notice);
      const status = await (process.stdin.isTTY ? chatOnTerminal(session) : chatFromPipe(session));
      process.exitCode = (await close()) ? status : status || EXIT.failed;
    });
}
