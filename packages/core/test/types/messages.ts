/** message-types.test.ts compiles this file. The lines that end in "wrong" must fail, and no others. */
import type Anthropic from "@anthropic-ai/sdk";
import type { ModelMessage } from "ai";
import type { ChatCompletionMessage, ChatCompletionMessageParam } from "openai/resources/chat/completions";
import { appendMessages, loadContext, type SessionCursor, type SessionStore } from "../../src/index.js";

declare const store: SessionStore;
declare const seen: SessionCursor;
declare const anthropic: Anthropic.MessageParam[];
declare const answer: Anthropic.Message;
declare const aiSdk: ModelMessage[];
declare const openAi: (Exclude<ChatCompletionMessageParam, { role: "function" }> | ChatCompletionMessage)[];

appendMessages(store, seen, anthropic);
appendMessages(store, seen, aiSdk);
appendMessages(store, seen, openAi);
appendMessages(store, seen, [{ role: "assistant", content: answer.content }]);
appendMessages(store, seen, [{ role: "user", content: [{ type: "tool_result", tool_use_id: "c", content: "x" }] }]);
appendMessages(store, seen, [{ role: "tool", tool_call_id: "c", content: "x" }]);
anthropic.push(...(await loadContext<Anthropic.MessageParam>(store, "s")).messages);
aiSdk.push(...(await loadContext<ModelMessage>(store, "s")).messages);

appendMessages(store, seen, [{ role: "usr", contnet: "x" }]); // wrong
appendMessages(store, seen, [{ role: "usr", content: "x" }]); // wrong
appendMessages(store, seen, [{ role: "user", contnet: "x" }]); // wrong
appendMessages(store, seen, [{ role: "assistant", contnet: "x" }]); // wrong
appendMessages(store, seen, [{ role: "user", content: [{ type: "text", txet: "x" }] }]); // wrong
appendMessages(store, seen, [{ role: "tool", content: "x" }]); // wrong
