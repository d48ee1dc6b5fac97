import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT, tempDir } from "../homes.js";

it("names SQL, SQLite's types and its codes anywhere but in the stores and readers", () => {
  const sources = {
    "driver.ts": 'import Database from "better-sqlite3";',
    "type.ts": 'import type { SqliteStore } from "@turnkeep/core/internal";',
    "code.ts": 'export const isBusy = (code: string) => code.startsWith("SQLITE_BUSY");',
    "query.ts": 'export const sql = "SELECT id FROM sessions";',
    "words.ts": '// SQLITE_BUSY is retried.\nexport const hint = "Select one from the list.";',
  };
  const root = tempDir();
  for (const folder of ["packages/store", "packages/readers", "apps/cli"]) {
    mkdirSync(join(root, folder, "src"), { recursive: true });
    for (const [name, text] of Object.entries(sources)) writeFileSync(join(root, folder, "src", name), text);
  }
  const { status, stdout } = spawnSync(process.execPath, [join(ROOT, "scripts/check-imports.mjs"), root]);
  expect(status).toBe(1);
  expect(
    String(stdout)
      .match(/^[^:\n]+/gm)
      .sort(),
  ).toEqual(["code.ts", "driver.ts", "query.ts", "type.ts"].map((name) => `apps/cli/src/${name}`));
});
