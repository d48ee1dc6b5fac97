/** Codex takes a plugin from a marketplace, which its own commands enter in `config.toml` with every comment kept. */
import { join } from "node:path";
import { writeTextFile } from "@turnkeep/store";
import { settingsText } from "./files.js";
import type { Host, Registration } from "./setup.js";

const PLUGIN = "turnkeep@turnkeep";

/** The marketplace, the plugin, and the trust that the user has given to its hooks. */
const OUR_TABLE =
  /^\s*\[\s*(?:marketplaces\.["']?turnkeep["']?\s*\]|(?:plugins|hooks\.state)\.["']turnkeep@turnkeep["':])/;

/** Comments stay, also those inside our tables, since only the user can have written them. */
export function withoutOurTables(toml: string): string {
  const kept: string[] = [];
  let isOurs = false;
  for (const line of toml.split(/(?<=\n)/)) {
    if (/^\s*\[/.test(line)) {
      isOurs = OUR_TABLE.test(line);
      // Codex puts an empty line ahead of each table that it adds.
      if (isOurs && kept.at(-1)?.trim() === "") kept.pop();
    }
    if (!isOurs || /^\s*(?:#|$)/.test(line)) kept.push(line);
  }
  return kept.join("");
}

export function codexHost(home: string, marketplace: string): Omit<Host, "name" | "folder"> {
  const config = join(home, "config.toml");
  const registration: Registration = {
    program: "codex",
    env: { CODEX_HOME: home },
    add: [
      ["plugin", "marketplace", "add", marketplace],
      ["plugin", "add", PLUGIN],
    ],
    remove: [
      ["plugin", "remove", PLUGIN],
      ["plugin", "marketplace", "remove", "turnkeep"],
    ],
    isInPlace: () => settingsText(config).includes(PLUGIN),
    cleanUp() {
      const before = settingsText(config);
      const after = withoutOurTables(before);
      if (after !== before) writeTextFile(config, after);
    },
  };
  const cache = join(home, "plugins", "cache");
  return {
    registration,
    leftovers: [join(cache, "turnkeep")],
    makes: [config, cache, join(home, ".tmp", "marketplaces")],
  };
}
