import { text } from "./escape.js";

/** Markup as it is put together, and the text that a browser will find in it. */
export class Markup {
  html = "";
  readonly shown: string[] = [];

  /** Adds tags, which hold no text. */
  tag(html: string): this {
    this.html += html;
    return this;
  }

  /** Adds text, as `html` if that has been marked up already. */
  text(raw: string, html: string = text(raw)): this {
    this.shown.push(raw);
    return this.tag(html);
  }
}
