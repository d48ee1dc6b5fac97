/** The messages that an agent hands in and gets back. They may have OpenAI's, Anthropic's or the AI SDK's shape. */
import type { JsonObject } from "./json.js";

/** Bytes are stored as Base64 and a URL as its text. The AI SDK takes both back in that form. */
type Data = string | Uint8Array | ArrayBuffer | URL | object;

type KnownBlock =
  | { type: "text"; text: string; citations?: unknown }
  // OpenAI
  | { type: "image_url"; image_url: { url: string; detail?: string } }
  | { type: "input_audio"; input_audio: object }
  | { type: "file"; file: object }
  // Anthropic
  | { type: "image" | "document"; source: object; title?: string | null; context?: string | null; citations?: unknown }
  | { type: "thinking"; thinking: string; signature?: string }
  | { type: "redacted_thinking"; data: string }
  | { type: "tool_use"; id: string; name: string; input: unknown }
  | { type: "tool_result"; tool_use_id: string; content?: string | readonly ContentBlock[]; is_error?: boolean }
  // The AI SDK
  | { type: "image"; image: Data; mediaType?: string }
  | { type: "file"; data: Data; mediaType: string; filename?: string }
  | { type: "reasoning"; text: string }
  | { type: "tool-call"; toolCallId: string; toolName: string; input: unknown; providerExecuted?: boolean }
  | { type: "tool-result"; toolCallId: string; toolName: string; output: unknown };

/** The SDKs keep adding kinds of block. One that we do not know is stored whole, and shown as JSON. */
export type ContentBlock = (KnownBlock | { type: string }) & { cache_control?: unknown; providerOptions?: unknown };

type Content = string | readonly ContentBlock[];

type ListedCall =
  | { id: string; type?: "function"; function: { name: string; arguments: string } }
  | { id: string; type: "custom"; custom: { name: string; input: string } };

interface Common {
  /** In seconds since 1970. The default is now. */
  timestamp?: number;
  /** Anything of your own that should be kept with the message. */
  display_metadata?: JsonObject;
  name?: string;
  providerOptions?: unknown;
}

interface PromptMessage extends Common {
  role: "system" | "developer" | "user";
  content: Content;
}

type AssistantMessage = Common & {
  role: "assistant";
  content?: Content | null;
  tool_calls?: readonly ListedCall[];
  reasoning?: string | null;
  reasoning_content?: string | null;
  refusal?: string | null;
  finish_reason?: string | null;
};

/** A result names its call, either beside its content or in each of its blocks. */
type ToolMessage = Common & { role: "tool"; tool_name?: string } & (
    | { tool_call_id: string; content: Content }
    | { content: readonly ContentBlock[] }
  );

export type Message = PromptMessage | AssistantMessage | ToolMessage;
