// Starts turnkeep by its absolute path and without a shell. `turnkeep uninstall` removes this file.
import { execFile, spawn } from "node:child_process";

const NODE = "{{node}}";
const SCRIPT = "{{script}}";

/**
 * @typedef {object} Conversation
 * @property {string} agent
 * @property {string} session
 * @property {string} [cwd]
 * @property {Record<string, string>} [env]
 * @property {{ leaf: string, newest: string }} [position] Tells of an undo that is not in the agent's log yet.
 */

/** @param {Conversation} conversation */
const flagsOf = ({ session, position }) => [
  `--session=${session}`,
  ...(position ? [`--leaf=${position.leaf}`, `--newest=${position.newest}`] : []),
];

/**
 * @param {Conversation} conversation
 * @param {string} typed What followed the save command.
 * @returns {Promise<{ ok: boolean, text: string }>}
 */
export function save(conversation, typed) {
  const { agent, cwd, env } = conversation;
  const args = [SCRIPT, "save", `--agent=${agent}`, ...flagsOf(conversation), `--typed=${typed}`];
  return new Promise((resolve) => {
    execFile(NODE, args, { cwd, env: { ...process.env, ...env }, windowsHide: true }, (error, stdout, stderr) => {
      const text = `${stderr}${stdout}`.trim() || "turnkeep did not start. Run `turnkeep install` again.";
      resolve({ ok: !error, text });
    });
  });
}

/**
 * Returns at once, and never throws. The sync outlives the agent, and `turnkeep status` shows if it failed.
 * @param {Conversation} conversation
 */
export function sync(conversation) {
  const args = [SCRIPT, "sync", "--background", `--from=${conversation.agent}`, ...flagsOf(conversation)];
  const env = { ...process.env, ...conversation.env };
  try {
    spawn(NODE, args, { env, detached: true, stdio: "ignore", windowsHide: true })
      .on("error", () => {})
      .unref();
  } catch {
    // The status also finds a turnkeep that cannot be started.
  }
}
