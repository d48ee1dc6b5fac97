/** How a call of a tool ended. It is taken from what the agent recorded, never from what the tool printed. */
import { type Part, textOf } from "./content.js";
import { metadataOf } from "./hermes/own-text.js";
import { asText, isObject, type JsonObject, parseJson } from "./json.js";
import type { Row } from "./rows.js";

const OUTCOMES = ["done", "failed", "partly failed", "rejected", "interrupted"] as const;

export type Outcome = (typeof OUTCOMES)[number];

/** What Hermes writes in place of the result of a tool that did not return. */
const STAND_INS: [opening: RegExp, outcome: Outcome][] = [
  [/^\[Tool execution (?:cancelled|skipped) /, "interrupted"],
  [/^Error executing tool\b/, "failed"],
];

const VERDICT = /"(?:error|exit_code|success|status)":/;
const EDGE = 400;

/** Most results are files, and need not be parsed. Only an error, or a command's verdict, may stand between two long texts. */
function mayHaveVerdict(json: string): boolean {
  if (json.startsWith('{"output"') || json.includes('"error":')) return true;
  return VERDICT.test(json.slice(0, EDGE)) || VERDICT.test(json.slice(-EDGE));
}

function outcomeOfFields({ error, exit_code, exit_code_meaning, success, status, output }: JsonObject): Outcome {
  if (status === "blocked" || asText(error)?.startsWith("BLOCKED")) return "rejected";
  if (status === "interrupted" || status === "cancelled") return "interrupted";
  if (exit_code === 130 && asText(output)?.includes("[Command interrupted")) return "interrupted";
  // Hermes says so where a status is no fault, as when grep finds nothing.
  const hasBadStatus = Boolean(exit_code) && !asText(exit_code_meaning)?.includes("not an error");
  return hasBadStatus || error || success === false || status === "error" || status === "timeout" ? "failed" : "done";
}

/** A call for several subagents or web pages has a verdict for each. It is done only if all of them are. */
function outcomeOfBatch({ results }: JsonObject): Outcome {
  const outcomes = (Array.isArray(results) ? results : []).map((one): Outcome => {
    if (!isObject(one)) return "done";
    if ("task_index" in one) return one.status === "failed" ? "failed" : outcomeOfFields(one);
    return one.url && one.error && !one.content ? "failed" : "done";
  });
  if (outcomes.includes("done") && outcomes.includes("failed")) return "partly failed";
  return outcomes.find((outcome) => outcome !== "done") ?? "done";
}

/** Hermes' tools answer with a JSON object, to which it may add a hint for the model after an empty line. */
function hermesOutcome(text: string): Outcome | undefined {
  if (!text.startsWith("{")) return STAND_INS.find(([opening]) => opening.test(text))?.[1];
  const json = text.endsWith("}") ? text : text.slice(0, text.indexOf("}\n\n") + 1 || undefined);
  if (!mayHaveVerdict(json)) return "done";
  const fields = parseJson(json);
  if (!isObject(fields)) return undefined;
  const outcome = outcomeOfFields(fields);
  return outcome === "done" ? outcomeOfBatch(fields) : outcome;
}

/** The readers of other agents' logs state the outcome on the row. It is undefined where nothing records it. */
export function outcomeOf(row: Row, result: Part[]): Outcome | undefined {
  const stated = metadataOf(row).outcome;
  return OUTCOMES.find((outcome) => outcome === stated) ?? hermesOutcome(textOf(result));
}
