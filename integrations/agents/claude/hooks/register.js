// A mod for Claude Code. Mods have no access to Node, so this one starts programs through the engine.
const NODE = "{{node}}";
const SCRIPT = "{{script}}";
const HOOK = "{{hook-file}}";

/** @type {Map<string, string>} For a session that was rewound since its last turn: the last row that it had before. */
const beforeRewind = new Map();

/** @param {Claude.Engine} $ */
async function standing($) {
  const session = await $.session.id();
  const leaf = (await $.session.messages({ last: 1 })).at(-1)?.uuid ?? "";
  return { session, leaf, newest: beforeRewind.get(session) ?? leaf };
}

/**
 * @param {Claude.Engine} $
 * @param {string} [ending] The session that ends, which need not be the current one any more.
 */
async function sync($, ending) {
  try {
    const { session, ...position } = await standing($);
    const event = ending && ending !== session ? { session_id: ending } : { session_id: session, position };
    await $.process.run([NODE, HOOK, "claude"], { stdin: JSON.stringify(event) });
  } catch {
    // `turnkeep status` shows what the history lacks.
  }
}

/** @param {Claude.On} on */
export function register(on) {
  on("session.start", async ($, event, next) => {
    const argumentHint = "<json|md|html> [FILE] [redact]";
    await $.command.register({ name: "save", description: "Save this conversation with turnkeep", argumentHint });
    return next(event);
  });

  on("command.run", { command: "save" }, async ($, { args }) => {
    const { session, leaf, newest } = await standing($);
    const flags = [`--session=${session}`, `--leaf=${leaf}`, `--newest=${newest}`, `--typed=${args}`];
    const { stdout, stderr, exitCode } = await $.process
      .run([NODE, SCRIPT, "save", "--agent=claude", ...flags], { timeoutMs: 600_000 })
      .catch(() => ({ stdout: "", stderr: "turnkeep did not start. Run `turnkeep install` again.", exitCode: 1 }));
    return { text: `${stderr}${stdout}`.trim(), exitCode, isTextDisplayOnly: true };
  });

  // This is also a resume, a clear or a branch. Only a rewind keeps the session's id.
  on("session.load", async ($, event, next) => {
    const before = await standing($);
    const result = await next(event);
    if ((await $.session.id()) !== before.session) beforeRewind.clear();
    else {
      beforeRewind.set(before.session, before.newest);
      void sync($);
    }
    return result;
  });

  on("turn.complete", async ($, event, next) => {
    if (event.agentId === undefined) {
      beforeRewind.clear();
      void sync($);
    }
    return next(event);
  });

  on("session.end", async ($, event, next) => {
    await sync($, event.sessionId);
    return next(event);
  });
}
