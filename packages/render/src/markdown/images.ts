import { isImageFile, isInlineImage } from "../images.js";
import { slicesOf } from "../slices.js";
import { code } from "./tools.js";

/** The data of images waits for the end of the file. Past so many characters, what has gathered is written early. */
const MAX_HELD = 64 * 1024 * 1024;

/** Each image is a short reference in the text, and its data a definition further down. */
export class Images {
  /** An image's data → its label. */
  readonly #held = new Map<string, string>();
  #length = 0;
  #count = 0;

  reference(url: string): string {
    // Obsidian finds a file only through an inline link.
    if (isImageFile(url)) return `![Image](${url})\n\n`;
    if (!isInlineImage(url)) return `Image, not loaded:\n\n${code(url)}`;
    if (!this.#held.has(url)) {
      this.#held.set(url, `turnkeep-image-${++this.#count}`);
      this.#length += url.length;
    }
    return `![Image][${this.#held.get(url)}]\n\n`;
  }

  get isFull(): boolean {
    return this.#length > MAX_HELD;
  }

  *definitions(): Generator<string> {
    for (const [url, label] of this.#held) yield* [`[${label}]: `, ...slicesOf(url), "\n\n"];
    this.#held.clear();
    this.#length = 0;
  }
}
