/** The processes that answer requests, one request each at a time, so that a slow one holds up no other. */
import type { ChildProcess } from "node:child_process";
import { startChild } from "./child.js";
import type { Job, Reply } from "./messages.js";

/** Past the most, requests wait their turn. */
const SIZE = { fewest: 2, most: 8 };
const IDLE_MS = 60_000;
/** Work that nobody waits for any more is given this long, since a new process costs about as much. */
const ABANDONED_MS = 700;

interface Worker {
  child: ChildProcess;
  /** The version of the overview that it has. */
  version?: string;
  timer?: NodeJS.Timeout;
  /** Set while it has a job. */
  onReply?(reply: Reply): void;
  onDeath?(error: Error): void;
}

export class Pool {
  readonly #all = new Set<Worker>();
  readonly #starting = new Set<Worker>();
  /** The one that worked last stands last, and is the warmest. */
  #idle: Worker[] = [];
  readonly #waiting: { resolve(worker: Worker): void; reject(error: Error): void }[] = [];

  constructor() {
    while (this.#all.size < SIZE.fewest) this.#start();
  }

  #start(): void {
    const worker: Worker = { child: startChild("turnkeep-serve-answers") };
    this.#all.add(worker);
    this.#starting.add(worker);
    worker.child.on("message", (reply: Reply) => {
      if (reply.type !== "ready") return worker.onReply?.(reply);
      this.#starting.delete(worker);
      this.#release(worker);
    });
    worker.child.on("close", (status, signal) => {
      const error = new Error(`The process that was to answer ended (${signal ?? status}). Try again.`);
      this.#retire(worker);
      worker.onDeath?.(error);
      // Starting another in place of one that could not start would never end.
      if (!this.#starting.delete(worker)) this.#keepOneSpare();
      else for (const { reject } of this.#waiting.splice(0)) reject(error);
    });
  }

  #keepOneSpare(): void {
    if (this.#idle.length + this.#starting.size <= this.#waiting.length && this.#all.size < SIZE.most) this.#start();
  }

  #retire(worker: Worker): void {
    clearTimeout(worker.timer);
    this.#all.delete(worker);
    this.#idle = this.#idle.filter((other) => other !== worker);
    worker.child.kill("SIGKILL");
  }

  #release(worker: Worker): void {
    clearTimeout(worker.timer);
    worker.onReply = worker.onDeath = undefined;
    if (!this.#all.has(worker)) return;
    const next = this.#waiting.shift();
    if (next) {
      next.resolve(worker);
      return;
    }
    this.#idle.push(worker);
    worker.timer = setTimeout(() => this.#idle.length > SIZE.fewest && this.#retire(worker), IDLE_MS);
  }

  #take(): Promise<Worker> {
    return new Promise((resolve, reject) => {
      const worker = this.#idle.pop();
      clearTimeout(worker?.timer);
      if (worker) resolve(worker);
      else this.#waiting.push({ resolve, reject });
      this.#keepOneSpare();
    });
  }

  /** A job with a `signal` changes nothing, and may be stopped. A slow reader never keeps a process waiting. */
  async answer({ overview, ...job }: Job, signal?: AbortSignal): Promise<Response> {
    const worker = await this.#take();
    if (signal?.aborted) {
      this.#release(worker);
      return new Response(null, { status: 204 });
    }
    const abandon = (): void => {
      worker.timer = setTimeout(() => this.#retire(worker), ABANDONED_MS);
    };
    signal?.addEventListener("abort", abandon);
    worker.child.send({ ...job, overview: overview?.version === worker.version ? undefined : overview });
    worker.version = overview?.version ?? worker.version;
    return new Promise((resolve, reject) => {
      let body: ReadableStreamDefaultController<Uint8Array> | undefined;
      const sendTo = (stream: typeof body): void => {
        body = stream;
      };
      worker.onDeath = (error) => {
        signal?.removeEventListener("abort", abandon);
        body?.error(error);
        reject(error);
      };
      worker.onReply = (reply) => {
        if (reply.type === "chunk") return body?.enqueue(reply.bytes);
        if (reply.type === "head") {
          const source = { start: sendTo, cancel: () => sendTo(undefined) };
          return resolve(new Response(new ReadableStream(source), reply));
        }
        body?.close();
        signal?.removeEventListener("abort", abandon);
        this.#release(worker);
      };
    });
  }
}
