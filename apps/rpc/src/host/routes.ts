/** What a host can do to a session. The same code runs in the server and in a compute host. */
import { savedFolderOf, saveFromStore } from "@turnkeep/archive";
import { type CommandLine, checkRemoteName, describeCompaction, type LiveSession, runCommand } from "@turnkeep/chat";
import type { SaveOptions } from "@turnkeep/core";
import { type Activity, activityOf } from "../errors.js";
import type { CompressResult, Dispatched, SaveResult, WireMessage } from "../protocol.js";
import { infoOf, wireMessages, wireSave, wireUsage } from "../wire.js";

type Nothing = Record<string, never>;

async function command(session: LiveSession, line: CommandLine): Promise<Dispatched> {
  const folder = savedFolderOf(session.profile);
  const result = await runCommand(session, line, {
    saveTarget: (file) => (file === undefined ? undefined : { folder, name: checkRemoteName(file) }),
  });
  if (result.type === "prefill") return { type: "prefill", message: result.message, notice: result.text };
  if (result.type === "send") return { type: "send", message: result.message };
  if (result.type === "output") return { type: "exec", output: result.text };
  const { file, warnings } = result.saved;
  return { type: "exec", output: `${result.text}\n${file}`, warning: warnings.join(" ") || undefined, file };
}

async function compress(session: LiveSession, { focus }: { focus?: string }): Promise<CompressResult> {
  const compacted = await session.compact({ focus });
  const { before, after, summarized } = compacted;
  return {
    status: summarized > 0 ? "compressed" : "aborted",
    removed: before.messages - after.messages,
    before_messages: before.messages,
    after_messages: after.messages,
    before_tokens: before.tokens,
    after_tokens: after.tokens,
    summary: { headline: describeCompaction(compacted), noop: summarized === 0 },
    usage: wireUsage({ input: 0, output: 0 }),
    info: await infoOf(session),
    messages: wireMessages(session.context),
  };
}

async function history(
  session: LiveSession,
  { catchUp }: { catchUp?: boolean },
): Promise<{ count: number; messages: WireMessage[]; started_at: number }> {
  if (catchUp) await session.catchUp();
  return { count: session.context.length, messages: wireMessages(session.context), started_at: session.startedAt };
}

export const ROUTES = {
  command,
  "session.compress": compress,
  "session.history": history,
  /** With `stored`, it saves that conversation of the profile, and the session only says which profile. */
  "session.save": async (
    session: LiveSession,
    { stored, ...options }: SaveOptions & { stored?: string },
  ): Promise<SaveResult> =>
    wireSave(
      await (stored === undefined
        ? session.save(options)
        : saveFromStore(session.store, { ...options, session: stored }, session.profile)),
    ),
  "session.undo": async (session: LiveSession, _: Nothing): Promise<number> => (await session.undo()).length,
  "session.title": (session: LiveSession, { title }: { title: string }): Promise<string> => session.rename(title),
  "session.close": (session: LiveSession, _: Nothing): Promise<boolean> => session.close("tui_close"),
};

export type RouteName = keyof typeof ROUTES;
export type RouteCommand<Name extends RouteName> = Parameters<(typeof ROUTES)[Name]>[1];
export type RouteResult<Name extends RouteName> = Awaited<ReturnType<(typeof ROUTES)[Name]>>;

export function activityOfRoute(route: RouteName, given: RouteCommand<RouteName>): Activity {
  return activityOf(route === "command" ? (given as CommandLine).name : route);
}
