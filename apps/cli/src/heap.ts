import { getHeapStatistics, setFlagsFromString } from "node:v8";

/** Only a great many conversations or rows make the heap this large. */
const LARGE_HEAP = 72e6;

export function keepHeapSmall(): void {
  // The rows of a small conversation then fit into the shared pool, and need no memory of their own.
  Buffer.poolSize = 64 * 1024;
  // V8 may decide from one page of rows that all of them live long, and then keep 50 MB of garbage.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // It would also let the heap grow to four times what is in use before it collects.
  setFlagsFromString("--heap-growing-percent=100");
  // Collecting sooner still costs up to a tenth of the time, which pays only for a large heap.
  const watch = setInterval(() => {
    if (getHeapStatistics().total_heap_size < LARGE_HEAP) return;
    setFlagsFromString("--heap-growing-percent=20");
    clearInterval(watch);
  }, 500).unref();
}
