// What only Claude Code writes, on top of the story that every agent can tell.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { LOGS } from "./agent-logs.js";

export const NO_LEAF = "00000000-0000-0000-0000-000000000000";

export class ClaudeCodeLog extends LOGS.claude {
  turn(prompt, answer = `re ${prompt}`) {
    this.prompt(prompt);
    this.say(answer);
    return this;
  }
  say(text, message = {}, fields = {}) {
    const content = [{ type: "text", text }];
    const usage = { input_tokens: 10 };
    this.link("assistant", {
      message: { id: `m${this.start}-${this.records.length}`, model: "large", usage, content, ...message },
      ...fields,
    });
  }
  call(...ids) {
    this.say("", { content: ids.map((id) => ({ type: "tool_use", id, name: "Bash", input: {} })) });
  }
  /** A record that is no node of the tree. */
  note(type, fields) {
    this.add({ type, sessionId: "log", ...fields });
  }
  queue(operation, content, fields) {
    this.note("queue-operation", { operation, content, ...fields });
  }
  attachQueued(prompt, fields) {
    this.link("attachment", { attachment: { type: "queued_command", prompt, commandMode: "prompt", ...fields } });
  }
  command(name) {
    this.link("system", { subtype: "local_command", content: `<command-name>${name}</command-name>` });
  }
  shell(command) {
    this.link("user", { message: { content: `<bash-input>${command}</bash-input>` } });
  }
  /** Writes it into a project's folder, and returns its path. */
  save(folder, name = "log.jsonl") {
    return writeInto(folder, name, this.lines.join(""));
  }
}

export function writeInto(folder, name, text) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

export const previewOf = (path) =>
  `<persisted-output>\nOutput too large (90KB). Full output saved to: ${path}\n\nPreview (first 2KB):\nstart\n...\n</persisted-output>`;

/** A row in a few words. "~" marks an undone one, and "-" an archived one. */
export function briefOf({ role, content, display_kind, active, compacted, tool_calls }) {
  const text = tool_calls ? "call" : String(content).replace(/^\[CONTEXT COMPACTION.*/s, "summary");
  return `${active ? "" : compacted ? "-" : "~"}${display_kind ?? role}: ${text}`;
}
