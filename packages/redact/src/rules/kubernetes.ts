/** All data of a Kubernetes Secret is secret, whatever its names. That of a ConfigMap beside it is not. */
import type { Finding } from "../finding.js";
import { fromBase64 } from "../spellings.js";
import { isStandIn, SAMPLE } from "./values.js";

const LINE = /^(?: {0,8}\d{1,6}[|→\t])?([+-]? *(?:- +)?)(?:([\w.-]+):(?: +|$))?(.*)$/dgm;

/** The data comes before the kind as often as after it. */
interface Mapping {
  indent: number;
  key?: string;
  isSecret?: boolean;
  data: Finding[];
}

const decodedOf = (value: string): string[] => (/^[\w+/]+=*$/.test(value) ? [fromBase64(value)?.trim() ?? ""] : []);

export function findInManifests(text: string, found: Finding[]): void {
  if (!text.includes("Secret") || !/kind: ["']?Secret\b/.test(text)) return;
  const open: Mapping[] = [];
  const closeFrom = (indent: number): void => {
    while ((open.at(-1)?.indent ?? -1) >= indent) {
      const mapping = open.pop();
      for (const finding of mapping?.isSecret ? mapping.data : []) found.push(finding);
    }
  };
  for (const line of text.matchAll(LINE)) {
    const [, lead = "", key, rest = ""] = line;
    if ((!key && rest.trim() === "") || rest.startsWith("#")) continue;
    const indent = /^-{3}|^`{3}/.test(lead + rest) ? 0 : lead.length;
    closeFrom(key && !/ - |^- \S*$/.test(lead) ? indent + 1 : indent);
    if (key && open.at(-1)?.indent !== indent) open.push({ indent, data: [] });
    const value = /^(["'])(.*)\1/.exec(rest)?.[2] ?? rest.split(" #")[0]?.trimEnd() ?? "";
    const mapping = open.at(-1);
    if (key && mapping) Object.assign(mapping, { key }, key === "kind" && { isSecret: value === "Secret" });
    const owner = open.slice(-4).find((each) => each.indent < indent && /^(?:data|stringData)$/.test(each.key ?? ""));
    if (!owner || /^[|>][-+]?$/.test(value) || isStandIn(value.slice(0, SAMPLE))) continue;
    const start = (line.indices?.[3]?.[0] ?? 0) + rest.indexOf(value);
    owner.data.push({ start, end: start + value.length, kind: "secret", aliases: decodedOf(value) });
  }
  closeFrom(0);
}

const JSON_PART =
  /"kind\\*": ?\\*"(\w+)|"(?:data|stringData)\\*": ?\{([^{}]*)\}(?=[\s\\n,]{0,80}"kind\\*": ?\\*"(\w+)|)/g;

/** The same for JSON as it is spelled. The kind follows the data directly, or else came before it. */
export function* secretsInJsonManifests(json: string): Generator<string> {
  // A search is quickest when it starts with a rare character.
  if (!json.includes("Secret") || !json.includes('"Secret')) return;
  let kind: string | undefined;
  for (const [, named, data = "", following] of json.matchAll(JSON_PART)) {
    kind = named ?? kind;
    if ((following ?? kind) !== "Secret") continue;
    for (const [, value = ""] of data.matchAll(/": ?\\{0,7}"([^"\\]+)/g)) yield* [value, ...decodedOf(value)];
  }
}
