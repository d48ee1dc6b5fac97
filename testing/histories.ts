// Random histories, written as Hermes would write them, beside a plain list of what the user saw.
import fc from "fast-check";
import { assistant, call, result, summaryText, user } from "./homes.js";

const word = fc.constantFrom("ok", "ok", "go on", "why?", undefined);

export const historyStep = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({
      type: fc.constant("turn"),
      prompt: word,
      answer: word,
      calls: fc.nat(2),
      oneId: fc.boolean(),
    }),
  },
  { weight: 2, arbitrary: fc.record({ type: fc.constant("undo"), turns: fc.integer({ min: 1, max: 3 }) }) },
  { weight: 1, arbitrary: fc.record({ type: fc.constant("edit") }) },
  {
    weight: 3,
    arbitrary: fc.record({
      type: fc.constant("compact"),
      mode: fc.constantFrom("in-place", "rotate", "supersede"),
      restamp: fc.constantFrom(true, true, true, false),
      head: fc.constantFrom(0, 2, 3),
      tail: fc.nat(7),
      sharesRow: fc.boolean(),
    }),
  },
);

export const historySteps = fc.array(historyStep, { minLength: 1, maxLength: 24, size: "max" });

export class History {
  sessions = [{ id: "s0", title: "History", rows: [] }];
  /** What the user saw, in order. */
  seen = [];
  #context = [];
  #time = 1_780_000_000.125;
  #serial = 0;
  /** A home is upgraded, never downgraded. Restamped copies that run on from recorded ones would be ambiguous. */
  #isModern = false;

  constructor(steps = [], decorate = (text) => text) {
    this.decorate = decorate;
    for (const step of steps) this.play(step);
  }

  /** Each message as `role: text`, with a call as its id. */
  get transcript() {
    return this.seen.map((row) => `${row.role}: ${row.tool_calls?.[0].id ?? row.content}`);
  }

  play(step) {
    this[step.type](step);
  }

  #write(row, message) {
    const stored = { ...row, active: 1, compacted: 0 };
    this.sessions.at(-1).rows.push(stored);
    this.#context.push({ row: stored, message });
  }

  #say(message) {
    this.seen.push(message);
    this.#time += 1.5;
    this.#write({ ...message, timestamp: this.#time }, message);
  }

  turn({ prompt, answer, calls, oneId }) {
    this.#say(user(this.decorate(prompt ?? `question ${++this.#serial}`)));
    for (let made = 0; made < calls; made++) {
      const id = oneId ? "call_0" : `call_${++this.#serial}`;
      this.#say(call(id));
      this.#say(result(id, this.decorate(`result ${++this.#serial}`)));
    }
    this.#say(assistant(this.decorate(answer ?? `answer ${++this.#serial}`)));
  }

  undo({ turns }) {
    const prompts = this.#context.flatMap(({ message }, at) => (message?.role === "user" ? [at] : []));
    if (prompts.length === 0) return;
    for (const { row, message } of this.#context.splice(prompts[Math.max(0, prompts.length - turns)])) {
      row.active = 0;
      this.seen = this.seen.filter((other) => other !== message);
    }
  }

  /** Hermes 0.20 marks the whole context as undone, and writes again what comes before the edited prompt. */
  edit() {
    this.undo({ turns: 1 });
    this.#isModern = true;
    for (const { row, message } of this.#context.splice(0)) {
      this.#write(row, message);
      row.active = 0;
    }
  }

  compact({ mode, restamp: wanted, head: headSize, tail: tailSize, sharesRow }) {
    const restamp = wanted && mode !== "supersede" && !this.#isModern;
    this.#isModern = !restamp;
    const old = this.#context.splice(0);
    const spoken = old.filter(({ message }) => message);
    // Restamped copies are known only by their place, so carry just the true opening and the true end.
    const head = [];
    while (head.length < headSize && spoken[0] && spoken[0].message === this.seen[head.length])
      head.push(spoken.shift());
    const tail = [];
    while (tail.length < tailSize && spoken.at(-1) && spoken.at(-1).message === this.seen.at(-1 - tail.length))
      tail.unshift(spoken.pop());

    // A call is never parted from its result.
    if (head.at(-1)?.message.tool_calls) head.pop();
    if (tail[0]?.message.role === "tool") tail.shift();

    if (mode === "rotate") {
      const parent = Object.assign(this.sessions.at(-1), { end_reason: "compression", ended_at: this.#time });
      this.sessions.push({ id: `s${this.sessions.length}`, parent_session_id: parent.id, rows: [] });
    } else {
      const isSuperseded = (entry) => mode === "supersede" && (head.includes(entry) || tail.includes(entry));
      for (const entry of old) Object.assign(entry.row, { active: 0, compacted: isSuperseded(entry) ? 0 : 1 });
    }

    this.#time += 2;
    const now = () => {
      this.#time += mode === "rotate" ? 0.001 : 1e-6;
      return this.#time;
    };
    const carry = ({ row, message }, prefix = "") => {
      const content = message.role === "tool" ? "[pruned]" : prefix + message.content;
      this.#write({ ...message, content, timestamp: restamp ? now() : row.timestamp }, message);
    };
    for (const entry of head) carry(entry);
    const summary = summaryText(`summary ${++this.#serial}`);
    if (sharesRow && tail[0] && tail[0].message.role !== "tool") carry(tail.shift(), `${summary}\n\n`);
    else this.#write({ ...assistant(summary), timestamp: now() });
    for (const entry of tail) carry(entry);
  }
}

/** A snapshot's transcript in the form of `History.transcript`. */
export async function linesOf(snapshot) {
  const lines = [];
  for await (const page of snapshot.transcript()) {
    for (const entry of page) {
      if (entry.type === "message")
        lines.push(`${entry.role}: ${entry.calls[0]?.id ?? entry.parts.map((part) => part.text).join("")}`);
    }
  }
  return lines;
}
