import {
  type CompactionEntry,
  isOutput,
  listUnder,
  type MessageEntry,
  type ToolCall,
  type TranscriptEntry,
} from "@turnkeep/core/internal";
import { displayTime, speakerOf } from "../facts.js";
import { folded, partsOf } from "./blocks.js";
import { text } from "./escape.js";
import type { LongTexts } from "./long-texts.js";
import { prose } from "./prose.js";
import { terminal } from "./terminal.js";
import { ToolUse } from "./tools/use.js";

interface Numbered {
  message: MessageEntry;
  number: number;
}

/** A message with calls, held back until their results have come. */
interface Waiting extends Numbered {
  /** The places of the unanswered calls of each id, last first. Some providers give every call the same id. */
  open: Map<string | undefined, number[]>;
  answers: { place: number; result: Numbered }[];
}

function article({ message, number }: Numbered, body: string, kind = ""): string {
  const classes = `${kind}${message.archived ? " archived" : ""}`.trimStart();
  const mark = message.archived ? "<small>archived</small> " : "";
  const link = `<a href="#m${number}">${displayTime(message.time) ?? `#${number}`}</a>`;
  return `<article id="m${number}" data-role="${message.role}"${classes && ` class="${classes}"`}><header><h2>${text(speakerOf(message))}</h2> ${mark}${link}</header>\n${body}</article>\n`;
}

function reasoningOf({ reasoning }: MessageEntry): string {
  return reasoning ? folded("reasoning", "Reasoning", prose(reasoning)) : "";
}

function answered(call: ToolCall, result: Numbered, long: LongTexts): string {
  const use = new ToolUse(call.name, call.arguments);
  const output = reasoningOf(result.message) + use.output(result.message.parts, long);
  return use.fold(article(result, output));
}

/** Results keep their order, so parallel calls that were answered out of order trade places. */
function callsOf({ calls }: MessageEntry, answers: Waiting["answers"], long: LongTexts): string {
  const places = new Set(answers.map(({ place }) => place));
  let next = 0;
  const folds = calls.map((call, place) => {
    const answer = places.has(place) ? answers[next++] : undefined;
    if (answer) return answered(calls[answer.place] ?? call, answer.result, long);
    return new ToolUse(call.name, call.arguments).fold('<p class="note">No result here.</p>');
  });
  return folds.join("");
}

function contentOf(message: MessageEntry, long: LongTexts): string {
  if (message.role === "notice" && isOutput(message))
    return `<div class="prose">${partsOf(message.parts, (output) => `<figure>${terminal(output)}</figure>`)}</div>`;
  if (message.role !== "tool") return partsOf(message.parts, prose);
  const use = new ToolUse(message.name ?? "Result", "");
  return use.fold(use.output(message.parts, long));
}

function dividerOf({ summary }: CompactionEntry): string {
  const note = '<p class="note">The model went on from a summary of the turns above.</p>';
  const label = "<span>Compacted here</span>";
  return `<div class="divider">${folded(summary ? "summarised" : "bare", label, note + prose(summary))}</div>\n`;
}

/** Turns entries into markup, with each result inside the article of its call. It holds one message at a time. */
export class ArticleWriter {
  #count = 0;
  #waiting: Waiting | undefined;
  #isAnswering = false;

  constructor(private readonly long: LongTexts) {}

  /** Returns the markup that `entry` completes. */
  add(entry: TranscriptEntry): string {
    if (entry.type === "compaction") {
      const before = this.flush();
      this.#isAnswering = false;
      return before + dividerOf(entry);
    }
    if (entry.type !== "message") return this.flush();
    const numbered = { message: entry, number: ++this.#count };
    if (entry.role === "tool" && entry.calls.length === 0 && this.#answer(numbered)) return "";
    const before = this.flush();
    if (entry.calls.length === 0) return before + this.#write(numbered, []);

    const open: Waiting["open"] = new Map();
    for (const [place, { id }] of [...entry.calls.entries()].reverse()) {
      listUnder(open, id, place);
    }
    this.#waiting = { message: entry, number: numbered.number, open, answers: [] };
    return before;
  }

  /** Returns the message that is held back, if there is one. */
  flush(): string {
    const waiting = this.#waiting;
    this.#waiting = undefined;
    return waiting ? this.#write(waiting, waiting.answers) : "";
  }

  #answer(result: Numbered): boolean {
    const place = this.#waiting?.open.get(result.message.callId)?.pop();
    if (place !== undefined) this.#waiting?.answers.push({ place, result });
    return place !== undefined;
  }

  #write(numbered: Numbered, answers: Waiting["answers"]): string {
    const { message } = numbered;
    const isAnswer = message.role === "assistant" || message.role === "tool";
    const continues = isAnswer && this.#isAnswering;
    this.#isAnswering = isAnswer;
    const calls = message.calls.length > 0 ? callsOf(message, answers, this.long) : "";
    return article(
      numbered,
      reasoningOf(message) + contentOf(message, this.long) + calls,
      continues ? "continued" : "",
    );
  }
}
