/** How each known tool is shown. To add a tool, add a row to the table at the end. */
import { asNumber, asText, isObject, type Json, shellWord } from "@turnkeep/core/internal";
import { file } from "../blocks.js";
import { diff, replacement } from "../diff.js";
import { text } from "../escape.js";
import { prose } from "../prose.js";
import { plain, terminal } from "../terminal.js";
import type { Fields } from "./fields.js";

export interface ToolView {
  /** The class of the fold. */
  kind: "shell" | "read" | "edit" | "search" | "plan" | "agent" | "other";
  /** Takes the argument that stands in the summary line. */
  subject?(input: Fields): string | undefined;
  /** Takes and shows other arguments. */
  input?(input: Fields, subject: string): string;
  /** Shows arguments that are no JSON object. */
  freeText?(input: string): { subject: string; body: string };
  /** Takes and shows the fields of a result. Without it, a result is text even where it looks like JSON. */
  result?(result: Fields, subject: string): string;
  /** Shows a result that is text. */
  output?(output: string, subject: string): string;
}

const shown = (value: string | undefined, show: (value: string) => string): string => (value ? show(value) : "");
const path = (input: Fields): string | undefined => input.text("path", "file_path");
const nothing = (): string => "";

function commandLine(value: Json | undefined): string | undefined {
  const isWords = Array.isArray(value) && value.every((word) => typeof word === "string");
  return isWords ? value.map(shellWord).join(" ") : asText(value);
}

function change(input: Fields): string {
  const before = input.text("old_string", "oldText");
  const after = input.text("new_string", "newText");
  return before === undefined && after === undefined ? "" : replacement(before ?? "", after ?? "");
}

function changes(input: Fields): string {
  const several = input.list("edits").map((edit) => change(edit) + edit.rest());
  return change(input) + several.join("") + shown(input.text("patch", "input"), diff);
}

function patchedFiles(patch: string): string {
  return Array.from(patch.matchAll(/^\*\*\* \w+ File: (.+)/gm), (match) => match[1]).join(", ");
}

function matches(result: Fields): string {
  const items = result.list("matches").map((match) => {
    const line = match.take("line", asNumber);
    const place = [path(match), line].filter((piece) => piece !== undefined).join(":");
    return `<li><span class="name">${text(place)}</span> ${text(match.text("content") ?? "")}${match.rest()}</li>`;
  });
  return items.length > 0 ? `<ul class="matches">${items.join("")}</ul>` : "";
}

function progress(input: Fields): string | undefined {
  const items = input.peek("todos") ?? input.peek("plan");
  if (!Array.isArray(items)) return undefined;
  return `${items.filter((item) => isObject(item) && item.status === "completed").length} of ${items.length} done`;
}

const STATES = ["pending", "in_progress", "completed", "cancelled"];

function checklist(fields: Fields): string {
  const items = [...fields.list("todos"), ...fields.list("plan")].map((item) => {
    const state = item.take("status", (value) => STATES.find((known) => known === value));
    const label = state ? ` <small>${state.replace("_", " ")}</small>` : "";
    return `<li class="${state ?? "pending"}">${text(item.text("content", "step") ?? "")}${label}${item.rest()}</li>`;
  });
  return items.length > 0 ? `<ul class="checklist">${items.join("")}</ul>` : "";
}

const SHELL: ToolView = {
  kind: "shell",
  subject: (input) => input.take("command", commandLine) ?? input.take("cmd", commandLine),
  output: terminal,
};
const SHELL_WITH_JSON: ToolView = { ...SHELL, result: (result) => shown(result.text("output"), terminal) };
const READ: ToolView = { kind: "read", subject: path, output: file };
const WRITE: ToolView = {
  kind: "edit",
  subject: path,
  input: (input, name) => shown(input.text("content"), (content) => file(content, name, false)),
  result: nothing,
};
const EDIT: ToolView = {
  kind: "edit",
  subject: (input) => path(input) ?? patchedFiles(asText(input.peek("patch") ?? input.peek("input")) ?? ""),
  input: changes,
  freeText: (patch) => ({ subject: patchedFiles(patch), body: diff(patch) }),
  result: (result) => shown(result.text("diff"), (patch) => `<p class="note">Applied</p>${diff(patch)}`),
};
const SEARCH: ToolView = { kind: "search", subject: (input) => input.text("pattern", "query"), result: matches };
const PLAN: ToolView = { kind: "plan", subject: progress, input: checklist, result: checklist };
const AGENT: ToolView = {
  kind: "agent",
  subject: (input) => input.text("description", "goal"),
  input: (input) => shown(input.text("prompt", "context"), prose),
  result: nothing,
  output: prose,
};
const OTHER: ToolView = {
  kind: "other",
  subject: (input) => input.text("query", "url", "path", "file_path", "name", "subject", "description", "action"),
  result: nothing,
  output: plain,
};

const VIEWS = new Map<string, ToolView>(
  Object.entries({
    // Hermes
    terminal: SHELL_WITH_JSON,
    read_file: { ...READ, result: (result, name) => shown(result.text("content"), (content) => file(content, name)) },
    write_file: WRITE,
    patch: EDIT,
    search_files: SEARCH,
    todo: PLAN,
    delegate_task: AGENT,
    // Claude Code
    Bash: SHELL,
    Read: READ,
    Write: WRITE,
    Edit: EDIT,
    MultiEdit: EDIT,
    Grep: SEARCH,
    Glob: SEARCH,
    TodoWrite: PLAN,
    Task: AGENT,
    Agent: AGENT,
    // Codex
    shell: SHELL_WITH_JSON,
    shell_command: SHELL,
    exec_command: SHELL,
    apply_patch: EDIT,
    update_plan: PLAN,
    // pi
    bash: SHELL,
    read: READ,
    write: WRITE,
    edit: EDIT,
    grep: SEARCH,
    find: SEARCH,
  } satisfies Record<string, ToolView>),
);

export function viewOf(tool: string): ToolView {
  return VIEWS.get(tool) ?? OTHER;
}
