export { apply, copy } from "./apply.js";
export { continueInCopy } from "./fork.js";
export { type Head, RESET_FIELDS } from "./heads.js";
export { inOrder, parentsFirst } from "./order.js";
export { plan } from "./plan.js";
export { asCopy, asStoredCopies } from "./rename.js";
export { type Offer, offersOf, type Source } from "./source.js";
export type { CopyOptions, Outcome, PlanOptions, Result, Step } from "./step.js";
