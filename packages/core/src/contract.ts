/** What every store must do, as checks that run under any test framework. */
import type { StoreCheck } from "./contract/check.js";
import { ROW_CHECKS } from "./contract/rows.js";
import { SESSION_CHECKS } from "./contract/sessions.js";
import { CONCURRENCY_CHECKS, TRANSACTION_CHECKS } from "./contract/transactions.js";

export type { StoreCheck };

/** `concurrent: false` leaves out the checks that open two transactions at once. A chat needs a store that passes them. */
export function storeContract({ concurrent = true }: { concurrent?: boolean } = {}): StoreCheck[] {
  return [...SESSION_CHECKS, ...ROW_CHECKS, ...TRANSACTION_CHECKS, ...(concurrent ? CONCURRENCY_CHECKS : [])];
}
