// A user's folder in which agents have left conversations, under the names that they give their files.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { OpencodeLog, writeGemini, writeOpencode } from "./agent-formats.js";
import { fileAt, rolloutIn } from "./agent-homes.js";
import { GeminiLog, idAt, LOGS } from "./agent-logs.js";
import { assistant, hermesHome, tempDir, user } from "./homes.js";
import { turnkeep } from "./programs.js";

/** Gemini CLI tells its files apart by the first eight characters. */
export const sessionId = (n) => `${String(n).padStart(8, "0")}${idAt(n).slice(8)}`;

const WRITERS = {
  claude: (id, cwd) => new LOGS.claude({ sessionId: id, cwd }),
  codex: (id, cwd) => new LOGS.codex({ id, cwd }),
  pi(id, cwd) {
    const log = new LOGS.pi();
    Object.assign(log.records[0], { id, cwd });
    return log;
  },
  gemini: (id) => new GeminiLog({ sessionId: id }),
  opencode: (id) => new OpencodeLog({ id }),
};

export const CODING_AGENTS = Object.keys(WRITERS);

export class User {
  home = tempDir();
  #opencode = new Set();

  /** A conversation with a turn for each prompt. One with a higher `n` is later. */
  talk(agent, n, prompts, cwd = "/app") {
    const id = sessionId(n);
    const log = Object.assign(WRITERS[agent](id, cwd), { id, agent, start: n * 100 });
    return this.say(log, ...prompts);
  }

  say(log, ...prompts) {
    for (const prompt of prompts) {
      log.prompt(prompt);
      log.answer("done");
    }
    const [{ home }, { id, agent }, text] = [this, log, log.lines.join("")];
    if (agent === "claude") fileAt(join(home, ".claude/projects/-app", `${id}.jsonl`), text);
    if (agent === "pi") fileAt(join(home, ".pi/agent/sessions/--app--", `2026_${id}.jsonl`), text);
    if (agent === "codex") rolloutIn(join(home, ".codex"), log);
    if (agent === "gemini") writeGemini(home, log.lines, `session-2026-01-01T00-00-${id.slice(0, 8)}.jsonl`);
    if (agent === "opencode")
      writeOpencode(
        home,
        [...this.#opencode.add(log)].flatMap(({ lines }) => lines),
      );
    return log;
  }

  /** A Hermes home or profile with a conversation for each entry, whose one prompt is its value. */
  hermes(prompts, folder = ".hermes") {
    const sessions = Object.entries(prompts).map(([id, text]) => ({ id, rows: [user(text), assistant("done")] }));
    mkdirSync(join(this.home, folder), { recursive: true });
    return hermesHome(sessions, { home: join(this.home, folder) });
  }

  run(args, env = {}, options = {}) {
    return turnkeep(undefined, args, { cwd: this.home, ...options, env: { HOME: this.home, ...env } });
  }

  /** The ids of the history's conversations. */
  async kept() {
    const { stdout } = await this.run(["list", "--json"]);
    return JSON.parse(stdout || "[]").map(({ id }) => id);
  }
}

/** The prompts of a transcript, which these tests write as words that start with Q. */
export const promptsIn = (markdown) => markdown.match(/^Q\w*$/gm) ?? [];
