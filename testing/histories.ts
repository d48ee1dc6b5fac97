// Random histories, written as Hermes would write them, beside a plain list of what the user saw.
import fc from "fast-check";
import { assistant, call, result, SUMMARY_END, summaryText, user } from "./homes.js";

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
  { weight: 2, arbitrary: fc.record({ type: fc.constant("interrupt"), prompt: word }) },
  { weight: 1, arbitrary: fc.record({ type: fc.constant("resume") }) },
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

/** Where a parent has undone rows on both sides of a summary, nothing tells whether that was before its branch. */
const shortStep = historyStep.map((step) => ({ ...step, stopsAtSummary: true }));

/** The same, with branches. The conversation goes on in each, and its parent may go on too. */
export const branchingSteps = fc.array(
  fc.oneof(
    { weight: 8, arbitrary: shortStep },
    {
      weight: 1,
      arbitrary: fc.record({
        type: fc.constant("branch"),
        keepsCalls: fc.boolean(),
        later: fc.array(shortStep, { maxLength: 3 }),
      }),
    },
  ),
  { minLength: 1, maxLength: 24, size: "max" },
);

export class History {
  /** The rotation chain of the conversation that is being played. */
  sessions = [{ id: "s0", title: "History", rows: [] }];
  /** The sessions of the conversations that it was branched from. */
  parents = [];
  /** What the user saw, in order. */
  seen = [];
  #context = [];
  #time = 1_780_000_000.125;
  #serial = 0;
  /** A home is upgraded, never downgraded. Restamped copies that run on from recorded ones would be ambiguous. */
  #isModern = false;
  #isRestamped = false;
  #isResumed = false;
  /** A call or result that a branch did not copy → the message before it, with which it is undone. */
  #owners = new Map();

  constructor(steps = [], decorate = (text) => text) {
    this.decorate = decorate;
    for (const step of steps) this.play(step);
  }

  /** Each message as `role: text`, with a call as its id. */
  get transcript() {
    return this.seen.map((row) => `${row.role}: ${row.tool_calls?.[0].id ?? row.content}`);
  }

  play(step) {
    const recent = this.#context.slice(this.#context.findLastIndex(({ row }) => row.content.includes(SUMMARY_END)) + 1);
    const prompts = recent.filter(({ row }) => row.role === "user").length;
    if (step.stopsAtSummary && prompts < ({ undo: step.turns, edit: 1 }[step.type] ?? 0)) return;
    this[step.type](step);
  }

  /** An entry of the context is a row and the messages in it: none for a summary, and several for joined prompts. */
  #write(row, messages = []) {
    const stored = { ...row, active: 1, compacted: 0 };
    this.sessions.at(-1).rows.push(stored);
    this.#context.push({ row: stored, messages });
  }

  #say(message) {
    this.seen.push(message);
    this.#time += 1.5;
    this.#write({ ...message, timestamp: this.#time }, [message]);
  }

  /** Empties the context, and returns it as Hermes holds it in memory: with unanswered prompts joined to the next. */
  #takeJoined() {
    const joined = [];
    for (const { row, messages } of this.#context.splice(0)) {
      const last = joined.at(-1);
      if (last?.messages.length && last.row.role === "user" && row.role === "user") {
        last.row = { ...last.row, content: `${last.row.content}\n\n${row.content}` };
        last.messages = [...last.messages, ...messages];
        last.stored.push(row);
      } else joined.push({ row, messages, stored: [row] });
    }
    return joined;
  }

  interrupt({ prompt }) {
    this.#say(user(this.decorate(prompt ?? `question ${++this.#serial}`)));
  }

  turn({ prompt, answer, calls, oneId }) {
    this.interrupt({ prompt });
    for (let made = 0; made < calls; made++) {
      const id = oneId ? "call_0" : `call_${++this.#serial}`;
      this.#say(call(id));
      this.#say(result(id, this.decorate(`result ${++this.#serial}`)));
    }
    this.#say(assistant(this.decorate(answer ?? `answer ${++this.#serial}`)));
  }

  resume() {
    this.#isResumed = true;
  }

  undo({ turns }) {
    const prompts = this.#context.flatMap(({ messages }, at) => (messages[0]?.role === "user" ? [at] : []));
    if (prompts.length === 0) return;
    for (const { row, messages } of this.#context.splice(prompts[Math.max(0, prompts.length - turns)])) {
      row.active = 0;
      this.#takeBack(messages);
    }
  }

  #takeBack(messages) {
    this.seen = this.seen.filter((seen) => !messages.includes(seen) && !messages.includes(this.#owners.get(seen)));
  }

  /** Hermes 0.20 marks the whole context as undone, and writes again what comes before the edited prompt. */
  edit() {
    this.#isModern = true;
    const old = this.#takeJoined();
    const edited = old.findLastIndex(({ messages }) => messages[0]?.role === "user");
    for (const [at, { row, messages, stored }] of old.entries()) {
      if (edited < 0 || at < edited) this.#write(row, messages);
      else this.#takeBack(messages);
      for (const row of stored) row.active = 0;
    }
  }

  compact({ mode, restamp: wanted, head: headSize, tail: tailSize, sharesRow }) {
    const restamp = wanted && mode !== "supersede" && !this.#isModern;
    this.#isModern = !restamp;
    this.#isRestamped ||= restamp;
    const old = this.#takeJoined();
    const spoken = old.filter(({ messages }) => messages.length > 0);
    // Restamped copies are known only by their place, so carry just the true opening and the true end.
    const count = (entries) => entries.flatMap(({ messages }) => messages).length;
    const standsAt = (entry, from) => entry?.messages.every((message, at) => message === this.seen[from + at]);
    const head = [];
    while (head.length < headSize && standsAt(spoken[0], count(head))) head.push(spoken.shift());
    const tail = [];
    while (tail.length < tailSize && standsAt(spoken.at(-1), this.seen.length - count([...spoken.slice(-1), ...tail])))
      tail.unshift(spoken.pop());

    // A call is never parted from its result.
    if (head.at(-1)?.row.tool_calls) head.pop();
    if (tail[0]?.row.role === "tool") tail.shift();

    if (mode === "rotate") {
      const parent = Object.assign(this.sessions.at(-1), { end_reason: "compression", ended_at: this.#time });
      // After a resume Hermes no longer knows that it has stored the context, and appends it again.
      if (this.#isResumed && !restamp && old.length > 1) parent.rows.push(...old.map(({ row }) => ({ ...row })));
      const { model_config } = parent;
      this.sessions.push({ id: `${parent.id}+`, parent_session_id: parent.id, model_config, rows: [] });
    } else {
      for (const entry of old) {
        const isSuperseded = mode === "supersede" && (head.includes(entry) || tail.includes(entry));
        for (const row of entry.stored) Object.assign(row, { active: 0, compacted: isSuperseded ? 0 : 1 });
      }
    }

    this.#time += 2;
    const now = () => {
      this.#time += mode === "rotate" ? 0.001 : 1e-6;
      return this.#time;
    };
    const carry = ({ row, messages }, prefix = "") => {
      const content = row.role === "tool" ? "[pruned]" : prefix + messages.map((part) => part.content).join("\n\n");
      this.#write({ ...row, content, timestamp: restamp ? now() : row.timestamp }, messages);
    };
    for (const entry of head) carry(entry);
    const summary = summaryText(`summary ${++this.#serial}`);
    if (sharesRow && tail[0] && tail[0].row.role !== head.at(-1)?.row.role) carry(tail.shift(), `${summary}\n\n`);
    else this.#write({ ...assistant(summary), timestamp: now() });
    for (const entry of tail) carry(entry);
  }

  /** Hermes copies the context into a new session. Its terminal interface leaves out calls and results. */
  branch({ keepsCalls, later }) {
    const isCopied = ({ row }) => keepsCalls || (row.role !== "tool" && row.content);
    const copied = this.#context.filter(isCopied).map(({ row, messages }) => ({
      row: keepsCalls ? { ...row } : { ...row, tool_calls: undefined },
      messages: keepsCalls || !row.tool_calls ? messages : [],
    }));
    // Nothing tells how far a copy went that has no tail.
    if (copied.at(-1)?.messages.at(-1) !== this.seen.at(-1) || this.seen.length === 0) return;
    // A restamped context is matched by its texts alone, and those of this model repeat too often for that.
    if (this.#isRestamped) return;
    const [seen, parent_session_id] = [[...this.seen], this.sessions.at(-1).id];
    this.#isModern = true;
    this.#time += 10;
    const started_at = this.#time;
    this.#time += 10;
    for (const step of later) this.play(step);
    this.parents.push(...this.sessions);
    const model_config = JSON.stringify({ _branched_from: parent_session_id });
    this.sessions = [{ id: `b${this.parents.length}`, parent_session_id, model_config, started_at, rows: [] }];
    [this.seen, this.#context] = [seen, []];
    const held = new Set(copied.flatMap(({ messages }) => messages));
    let owner = null;
    for (const message of seen) {
      if (held.has(message) || !(message.tool_calls || message.tool_call_id)) owner = message;
      else this.#owners.set(message, owner);
    }
    for (const { row, messages } of copied) this.#write(row, messages);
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
