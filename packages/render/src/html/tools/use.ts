import { isObject, oneLine, type Part } from "@turnkeep/core/internal";
import { jsonFields } from "../../tools/json-fields.js";
import { folded, partsOf } from "../blocks.js";
import { text } from "../escape.js";
import { isLong, type LongTexts } from "../long-texts.js";
import { plain, terminal } from "../terminal.js";
import { Fields } from "./fields.js";
import { type ToolView, viewOf } from "./views.js";

/** How Claude Code and Codex begin the text of a failure. */
const FAILURE = /^(?:Exit code:? [1-9]|<tool_use_error>)/;

function isFailure(result: Fields): boolean {
  const metadata = result.peek("metadata");
  const status = isObject(metadata) ? metadata.exit_code : result.peek("exit_code");
  return Boolean(status || result.peek("error")) || result.peek("success") === false;
}

/** One call of a tool, folded under a line. That line holds its main argument whole, so the body need not repeat it. */
export class ToolUse {
  readonly #view: ToolView;
  readonly #subject: string = "";
  readonly #input: string = "";
  #hasFailed = false;

  constructor(
    private readonly name: string,
    input: string,
  ) {
    const view = viewOf(name);
    const object = jsonFields(input);
    const fields = object && new Fields(object);
    this.#view = view;
    if (fields) {
      this.#subject = view.subject?.(fields) ?? "";
      this.#input = (view.input?.(fields, this.#subject) ?? "") + fields.rest();
    } else if (input) {
      const { subject, body } = view.freeText?.(input) ?? { subject: "", body: plain(input) };
      this.#subject = subject;
      this.#input = body;
    }
  }

  output(parts: Part[], long: LongTexts): string {
    return partsOf(parts, (content) => this.#textOutput(content, long)) || '<p class="note">The result is empty.</p>';
  }

  /** Call `output` first: it finds out whether the tool failed. */
  fold(output: string): string {
    const subject = this.#subject && ` <code>${text(this.#subject)}</code>`;
    const kind = `tool ${this.#view.kind}${this.#hasFailed ? " failed" : ""}`;
    return folded(kind, `<b>${text(oneLine(this.name))}</b>${subject}`, this.#input + output);
  }

  #textOutput(content: string, long: LongTexts): string {
    const view = this.#view;
    const object = view.result && jsonFields(content);
    if (!object) {
      this.#hasFailed ||= FAILURE.test(content);
      return isLong(content) ? terminal(long.standIn(content)) : (view.output ?? plain)(content, this.#subject);
    }
    for (const [name, value] of isLong(content) ? Object.entries(object) : []) {
      if (typeof value === "string" && isLong(value)) object[name] = long.standIn(value);
    }
    const fields = new Fields(object);
    this.#hasFailed ||= isFailure(fields);
    return (view.result?.(fields, this.#subject) ?? "") + fields.rest();
  }
}
