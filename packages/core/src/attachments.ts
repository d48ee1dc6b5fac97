/** Images and attached files, which redaction cannot look into. Each leaves a note where it stood. */
import { type Part, partsOf } from "./content.js";
import { BYTES_TAG } from "./hermes/fields.js";
import { isObject, type Json } from "./json.js";

export const IMAGE_NOTE = "[Image left out]";

/** The Base64 of a PNG, JPEG, GIF or WebP file opens with one of these. */
const SIGNATURE = String.raw`(?:iVBORw0KGgo|\\?/9j\\?/|R0lGOD|UklGR)`;
const URL_START = String.raw`data:image\\?/[\w.+-]{1,30}(?:;[\w=.-]{1,40}){0,4};base64,`;
const IMAGE_START = new RegExp(`${URL_START}|(?<![A-Za-z0-9+/])${SIGNATURE}(?=[A-Za-z0-9+/\\\\]{40})`, "g");
/** One of these is in every start. Each begins with a rare character, and is far quicker to look for. */
const HINTS = [";base64,", "VBORw0", "9j", "R0lGOD", "UklGR"];
/** Base64 may be wrapped, and JSON may escape its slashes and those line breaks. */
const BASE64_PIECE = /[A-Za-z0-9+/]+|\\\/|(?:\r?\n|(?:\\r)?\\n)(?=[A-Za-z0-9+/]{60}|[A-Za-z0-9+/]+=)/y;

/** Leaves out images, and counts them. */
export class ImageRemover {
  count = 0;

  #note(): string {
    this.count++;
    return IMAGE_NOTE;
  }

  /** For the images that are spelled inside a text, be it Markdown or a tool's JSON. */
  fromText(text: string): string {
    if (!HINTS.some((hint) => text.includes(hint))) return text;
    let [kept, done] = ["", 0];
    IMAGE_START.lastIndex = 0;
    for (let found = IMAGE_START.exec(text); found; found = IMAGE_START.exec(text)) {
      let end = IMAGE_START.lastIndex;
      BASE64_PIECE.lastIndex = end;
      while (BASE64_PIECE.test(text)) end = BASE64_PIECE.lastIndex;
      // Source code that only builds such an address has no image.
      if (end - IMAGE_START.lastIndex < 4) continue;
      while (text[end] === "=") end++;
      kept += text.slice(done, found.index) + this.#note();
      done = IMAGE_START.lastIndex = end;
    }
    return done === 0 ? text : kept + text.slice(done);
  }

  /** The address of a remote image is only text, and stays. */
  fromPart(part: Part): Part {
    if (part.type === "text") return { ...part, text: this.fromText(part.text) };
    return part.url.startsWith("data:") ? { type: "text", text: this.#note() } : part;
  }

  /** For any field of a row. An attached file leaves its name. */
  fromValue(value: Json): Json {
    if (typeof value === "string") return this.fromText(value);
    if (Array.isArray(value)) return value.map((inner) => this.fromValue(inner));
    if (!isObject(value)) return value;
    const bytes = value[BYTES_TAG];
    if (typeof bytes === "string") return this.fromText(bytes) === bytes ? value : IMAGE_NOTE;
    const [part] = typeof value.type === "string" && value.type !== "text" ? partsOf([value]) : [];
    if (part?.type === "image" && part.url.startsWith("data:")) return { type: "text", text: this.#note() };
    if (part?.type === "text" && part.spells === "document") return { type: "text", text: part.text };
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, this.fromValue(inner ?? null)]));
  }
}
