/** A client that has stopped reading is dropped, before it fills the server's memory. */
const MAX_UNREAD_MIB = 256;

/** A transport's way to its client. */
export interface Outlet {
  /** Bytes, since a stream would count a waiting string in characters. */
  write(frame: Buffer): void;
  /** The bytes that were written and are still in this process. */
  unread(): number;
  drop(reason: string): void;
}

/** What the clients of one server have yet to read. They share one limit, so more of them take no more memory. */
export class Backlog {
  readonly outlets = new Set<Outlet>();

  /** Drops those that are furthest behind, until the rest are within the limit. */
  trim(): void {
    let total = 0;
    for (const outlet of this.outlets) total += outlet.unread();
    while (total > MAX_UNREAD_MIB * 1024 * 1024) {
      const slowest = [...this.outlets].reduce((a, b) => (b.unread() > a.unread() ? b : a));
      total -= slowest.unread();
      this.outlets.delete(slowest);
      slowest.drop(`The client left more than ${MAX_UNREAD_MIB} MiB unread, and was dropped. Read while you write.`);
    }
  }
}
