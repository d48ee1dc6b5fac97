import { isObject, type Json, type JsonObject } from "@turnkeep/core/internal";
import { highlighted } from "../blocks.js";
import { text } from "../escape.js";
import { plain } from "../terminal.js";

function isBlock(value: Json | undefined): boolean {
  if (typeof value === "string") return value.length > 100 || value.includes("\n") || value.includes("\x1b");
  return typeof value === "object" && JSON.stringify(value).length > 100;
}

function fieldOf([name, value]: [string, Json | undefined]): string {
  const term = `<dt>${text(name)}</dt> `;
  if (!isBlock(value)) {
    return `<div>${term}<dd>${text(typeof value === "string" && value ? value : JSON.stringify(value))}</dd></div>`;
  }
  const block =
    typeof value === "string"
      ? plain(value)
      : `<pre><code>${highlighted(JSON.stringify(value, null, 2), "json")}</code></pre>`;
  return `<div class="block">${term}<dd>${block}</dd></div>`;
}

/** A tool's JSON. A view takes the fields that it knows and the rest is listed, so none is lost or shown twice. */
export class Fields {
  readonly #left: Map<string, Json | undefined>;

  constructor(object: JsonObject) {
    this.#left = new Map(Object.entries(object));
  }

  peek(name: string): Json | undefined {
    return this.#left.get(name);
  }

  /** Takes a field if `read` can make something of it. */
  take<T>(name: string, read: (value: Json | undefined) => T | undefined): T | undefined {
    const result = read(this.#left.get(name));
    if (result !== undefined) this.#left.delete(name);
    return result;
  }

  /** Takes the first of these fields that holds a text. */
  text(...names: string[]): string | undefined {
    const name = names.find((candidate) => typeof this.peek(candidate) === "string");
    return name === undefined ? undefined : this.take(name, String);
  }

  /** Takes a list of objects. */
  list(name: string): Fields[] {
    const read = (value: Json | undefined): Fields[] | undefined =>
      Array.isArray(value) && value.length > 0 && value.every(isObject)
        ? value.map((item) => new Fields(item))
        : undefined;
    return this.take(name, read) ?? [];
  }

  rest(): string {
    return this.#left.size > 0 ? `<dl class="fields">${Array.from(this.#left, fieldOf).join("")}</dl>` : "";
  }
}
