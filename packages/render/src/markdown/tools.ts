import { withoutControls } from "../controls.js";
import { type Block, extensionOf, type Field, isLarge, spell, type Task } from "../tools/blocks.js";
import { codeSpan, fenced, inline } from "./escape.js";
import { prose } from "./texts.js";

export const code = (text: string, language?: string): string => fenced(withoutControls(text), language);

const fieldOf = ([name, value]: Field): string =>
  `${inline(name)}: ${codeSpan(withoutControls(spell(value)).replaceAll("\r", "␍"))}`;

function fieldsOf(fields: Field[]): string {
  const small = fields.filter(([, value]) => !isLarge(value)).map((field) => `- ${fieldOf(field)}\n`);
  const large = fields
    .filter(([, value]) => isLarge(value))
    .map(([name, value]) => `${inline(name)}:\n\n${code(spell(value), typeof value === "string" ? "text" : "json")}`);
  return (small.length > 0 ? `${small.join("")}\n` : "") + large.join("");
}

function taskOf({ text, state, fields }: Task): string {
  const notes = fields.map(([name, value]) => fieldOf([name, isLarge(value) ? JSON.stringify(value) : value]));
  if (state === "in_progress" || state === "cancelled") notes.unshift(state.replace("_", " "));
  return `- [${state === "completed" ? "x" : " "}] ${inline(text)}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}\n`;
}

export function blockOf(block: Block, image: (url: string) => string): string {
  switch (block.type) {
    case "command":
      return code(block.text, "sh");
    case "diff":
      return code(block.text, "diff");
    case "file":
      return code(block.text, extensionOf(block.path) || "text");
    case "prose":
      return prose(block.text);
    case "note":
      return `${block.text}:\n\n`;
    case "image":
      return image(block.url);
    case "checklist":
      return `${block.tasks.map(taskOf).join("")}\n`;
    case "fields":
      return fieldsOf(block.fields);
    default:
      return code(block.text);
  }
}
