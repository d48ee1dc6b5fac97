// Enforces the direction of imports between packages, as docs/architecture.md draws it.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";

const SURFACE = ["core", "store", "archive", "chat"];
const MAY_USE = {
  "packages/core": [],
  "packages/store": ["core"],
  "packages/redact": [],
  "packages/render": ["core"],
  "packages/readers": ["core"],
  "packages/archive": ["core", "store", "redact", "render", "readers"],
  "packages/chat": ["core", "store", "archive"],
  "apps/cli": SURFACE,
  "apps/rpc": SURFACE,
  "apps/bot": SURFACE,
};

function faultOf(folder, file, specifier) {
  if (specifier.startsWith(".")) {
    return relative(join(root, folder), resolve(dirname(file), specifier)).startsWith("..") && "leaves its package";
  }
  if (specifier.startsWith("@turnkeep/")) {
    return !MAY_USE[folder]?.includes(specifier.slice("@turnkeep/".length)) && "goes against the direction of imports";
  }
  if (/sqlite/.test(specifier)) return folder !== "packages/store" && "is SQL outside the store";
  return folder === "packages/core" && /^(node:)?fs\b/.test(specifier) && "touches files in core";
}

const root = process.argv[2] ?? fileURLToPath(new URL("..", import.meta.url));
const faults = [];
for (const group of ["packages", "apps"]) {
  for (const name of readdirSync(join(root, group))) {
    const folder = `${group}/${name}`;
    if (!MAY_USE[folder]) faults.push(`${folder} is not in the table of scripts/check-imports.mjs`);
    const sources = readdirSync(join(root, folder, "src"), { recursive: true }).filter((file) => file.endsWith(".ts"));
    for (const file of sources.map((source) => join(root, folder, "src", source))) {
      for (const { fileName } of ts.preProcessFile(readFileSync(file, "utf8")).importedFiles) {
        const fault = faultOf(folder, file, fileName);
        if (fault) faults.push(`${relative(root, file)}: "${fileName}" ${fault}`);
      }
    }
  }
}
console.log(faults.join("\n") || "Imports go in the right direction.");
process.exitCode = faults.length > 0 ? 1 : 0;
