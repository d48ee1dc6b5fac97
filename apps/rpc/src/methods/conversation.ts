/** Talking to a live session, and changing it. */
import { COMMANDS, parseCommand } from "@turnkeep/chat";
import { z } from "zod";
import { RpcError } from "../errors.js";
import { type Dispatched, ErrorCode } from "../protocol.js";
import { type Call, type Handlers, method, text } from "./method.js";

async function dispatch(sid: string | undefined, line: string, { gateway }: Call): Promise<Dispatched> {
  const session = gateway.live(sid);
  const command = parseCommand(line.trim().replace(/^\/?/, "/"));
  if (!command)
    throw new RpcError(
      line.trim() ? ErrorCode.nothingToDo : ErrorCode.badArgument,
      "That is not a command. /help lists them.",
    );
  const result = await session.call("command", command);
  if (result.type === "exec" && result.file) gateway.savedFiles.add(result.file);
  else if (!["help", "sessions", "title"].includes(command.name)) gateway.announceChange();
  return result;
}

type Names =
  "session.history" | "session.undo" | "session.compress" | "session.title" | "session.interrupt" | "prompt.submit";

export const CONVERSATION_METHODS: Handlers<Names | "slash.exec" | "command.dispatch" | "commands.catalog"> = {
  "session.history": method({ session_id: text }, async ({ session_id }, { gateway }) => {
    const { count, messages } = await gateway.live(session_id).call("session.history", {});
    return { count, messages };
  }),

  "session.undo": method({ session_id: text }, async ({ session_id }, { gateway }) => ({
    removed: await gateway.live(session_id).call("session.undo", {}),
  })),

  "session.compress": method({ session_id: text, focus_topic: text }, ({ session_id, focus_topic }, { gateway }) =>
    gateway.live(session_id).call("session.compress", { focus: focus_topic || undefined }),
  ),

  "session.title": method({ session_id: text, title: text }, async ({ session_id, title }, { gateway }) => {
    const session = gateway.live(session_id);
    if (title === undefined) return { title: session.info.title, session_key: session.spec.session_key };
    return { pending: false as const, title: await session.call("session.title", { title }) };
  }),

  "session.interrupt": method({ session_id: text }, ({ session_id }, { gateway }) => {
    gateway.live(session_id).interrupt();
    return { status: "interrupted" as const };
  }),

  "prompt.submit": method({ session_id: text, text: z.string() }, (params, { gateway, client }) => {
    const session = gateway.live(params.session_id);
    if (!params.text.trim()) throw new RpcError(ErrorCode.badArgument, "The prompt is empty.");
    gateway.subscribe(client, session);
    return { status: session.submit(params.text) };
  }),

  "slash.exec": method({ session_id: text, command: z.string() }, async ({ session_id, command }, call) => {
    const result = await dispatch(session_id, command, call);
    // Hermes answers these three as `command.dispatch` does.
    if (result.type !== "exec" || /^\s*\/?(?:compress|compact)\b/i.test(command)) return result;
    const { type: _, ...answer } = result;
    return answer;
  }),

  "command.dispatch": method(
    { session_id: text, name: z.string(), arg: text },
    ({ session_id, name, arg = "" }, call) => dispatch(session_id, `${name} ${arg}`, call),
  ),

  "commands.catalog": method({}, () => ({
    pairs: COMMANDS.map(({ name, description }): [string, string] => [`/${name}`, description]),
  })),
};
