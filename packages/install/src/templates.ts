/** The files of `integrations/`, with this installation's paths filled in. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "@turnkeep/core/internal";
import { TEMPLATES } from "@turnkeep/integrations";
import type { Program } from "./setup.js";

/** Tools leave these beside the sources in a checkout. */
const NOT_OURS = /__pycache__|\.DS_Store/;

/** Absolute paths below `folder` → texts. A file of a later template replaces one of an earlier. */
export function filesOf(templates: string[], agent: string, folder: string, program: Program): Map<string, string> {
  const hook = join(folder, "turnkeep", "hook.mjs");
  const values: Record<string, string> = {
    ...program,
    "hook-file": hook,
    hook: [program.node, hook, agent].map(shellWord).join(" "),
  };
  // A JSON string is also one of JavaScript and of Python.
  const fill = (text: string): string =>
    text.replace(/"\{\{([\w-]+)\}\}"/g, (whole, name: string) =>
      name in values ? JSON.stringify(values[name]) : whole,
    );
  const files = new Map<string, string>();
  for (const template of templates) {
    for (const name of readdirSync(join(TEMPLATES, template), { recursive: true, encoding: "utf8" }).sort()) {
      const path = join(TEMPLATES, template, name);
      if (statSync(path).isFile() && !NOT_OURS.test(name))
        files.set(join(folder, name), fill(readFileSync(path, "utf8")));
    }
  }
  return files;
}
