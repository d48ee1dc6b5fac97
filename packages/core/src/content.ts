import { asText, isObject, type Json, type JsonObject, unwrapJson } from "./json.js";
import type { Row } from "./rows.js";
import { formatCount } from "./text.js";

/** `spells` is the type of a part that is no text and is shown as one: a document's marker, or any other's JSON. */
export type Part = { type: "text"; text: string; spells?: string } | { type: "image"; url: string };

export interface ToolCall {
  id: string | undefined;
  name: string;
  /** As the model wrote them: JSON as a rule, but any text may stand here. */
  arguments: string;
}

function imageUrl(part: JsonObject): string | undefined {
  if (!["image_url", "input_image", "image"].includes(asText(part.type) ?? "")) return undefined;
  const { image_url: link, source } = part;
  if (isObject(source) && asText(source.data)) return `data:${asText(source.media_type)};base64,${source.data}`;
  return asText(isObject(link) ? link.url : link) ?? (isObject(source) ? asText(source.url) : undefined);
}

/**
 * An attached file, as Anthropic's and OpenAI's models take it. A transcript names it and leaves its bytes out, since
 * redaction cannot look into them. One that is plain text is shown.
 */
function documentText(part: JsonObject): string | undefined {
  if (!["document", "file", "input_file"].includes(asText(part.type) ?? "")) return undefined;
  const file = [part.source, part.file].find(isObject) ?? part;
  const [header = "", urlType] = /^data:([^;,]*)[^,]*,/.exec(asText(file.file_data) ?? "") ?? [];
  const encoded = file.type === "base64" ? asText(file.data) : asText(file.file_data)?.slice(header.length);
  const text = file.type === "text" ? asText(file.data) : textOf(partsOf(file.content));
  const name = asText(part.title ?? file.filename ?? file.url ?? file.file_url ?? file.file_id);
  if (!encoded && !text && !name) return undefined;
  const size = encoded && `${formatCount(Math.ceil(Buffer.byteLength(encoded, "base64") / 1000))} kB`;
  const facts = [name, asText(file.media_type) ?? urlType, size].filter(Boolean).join(", ");
  return `[Attached document${facts && `: ${facts}`}]${text ? `\n\n${text}` : ""}`;
}

function partOf(value: Json): Part {
  if (typeof value === "string") return { type: "text", text: value };
  if (isObject(value)) {
    const isText = value.type === undefined || asText(value.type)?.endsWith("text");
    const isPlain = value.type !== undefined || Object.keys(value).length === 1;
    if (isText && isPlain && typeof value.text === "string") return { type: "text", text: value.text };
    const url = imageUrl(value);
    if (url) return { type: "image", url };
    const text = documentText(value);
    if (text) return { type: "text", text, spells: "document" };
  }
  // A part that we cannot show as what it is still belongs to the message.
  return { type: "text", text: JSON.stringify(value), spells: isObject(value) ? asText(value.type) : undefined };
}

/** Any spelling of `content` as a list of texts and images. */
export function partsOf(content: Json | undefined): Part[] {
  if (content === null || content === undefined || content === "") return [];
  if (Array.isArray(content)) return content.map(partOf);
  // Hermes wraps tool results that hold an image.
  if (isObject(content) && content._multimodal && Array.isArray(content.content)) return content.content.map(partOf);
  return [partOf(content)];
}

export function textOf(parts: Part[]): string {
  const [only] = parts;
  if (parts.length === 1 && only?.type === "text") return only.text;
  return parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

/** The text that somebody wrote, without attachments. */
export const typedTextOf = (parts: Part[]): string =>
  textOf(parts.filter((part) => part.type === "text" && !part.spells));

function toolCallOf(entry: Json): ToolCall {
  const call = isObject(entry) ? entry : {};
  const target = isObject(call.function) ? call.function : call;
  const name = asText(target.name);
  const given = name ? (target.arguments ?? "") : entry;
  return {
    id: asText(call.id) ?? asText(call.call_id),
    name: name ?? "unknown",
    arguments: typeof given === "string" ? given : JSON.stringify(given),
  };
}

export function toolCallsOf(row: Row): ToolCall[] {
  if (!row.tool_calls) return [];
  const calls = unwrapJson(row.tool_calls);
  if (calls === null) return [];
  return (Array.isArray(calls) ? calls : [calls ?? row.tool_calls]).map(toolCallOf);
}
