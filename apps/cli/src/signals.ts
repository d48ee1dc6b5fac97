const STATUSES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

let lastWork: (() => Promise<unknown>) | undefined;

/** Runs before a signal ends the process. A second signal does not wait for it. */
export function beforeSignalExit(work: () => Promise<unknown>): void {
  lastWork = work;
}

let isInterruptOurs = true;

/** Until then, Ctrl-C is meant for another program on the same terminal. */
export function leaveInterruptsTo(ended: Promise<unknown>): void {
  isInterruptOurs = false;
  void ended.finally(() => (isInterruptOurs = true));
}

/** Leaving through `exit` lets unfinished files be removed. */
export function exitOnSignals(): void {
  for (const [signal, status] of Object.entries(STATUSES)) {
    process.on(signal, () => {
      if (signal === "SIGINT" && !isInterruptOurs) return;
      const work = lastWork?.() ?? Promise.resolve();
      lastWork = undefined;
      void work.finally(() => process.exit(status));
    });
  }
}
