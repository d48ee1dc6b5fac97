// Turns a package's browser code into string constants. No later bundler can alter a string, or its hash.
import { createHash } from "node:crypto";
import { renameSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

/** `entries` has the file for each constant. All paths start at the URL `folder`. */
export function embed(folder, file, entries) {
  const pathOf = (name) => fileURLToPath(new URL(name, folder));
  const options = { bundle: true, minify: true, write: false, target: ["chrome123", "firefox120", "safari17.5"] };
  const constants = Object.entries(entries).map(([name, entry]) => {
    const text = buildSync({ ...options, entryPoints: [pathOf(entry)] }).outputFiles[0].text.trim();
    const hash = `sha256-${createHash("sha256").update(text).digest("base64")}`;
    return `export const ${name} = ${JSON.stringify({ text, hash })};\n`;
  });
  // The build and the type check may run at once, and neither must see half a file.
  const draft = `${pathOf(file)}.${process.pid}`;
  writeFileSync(draft, `// Generated from browser/ by scripts/embed.mjs.\n${constants.join("")}`);
  renameSync(draft, pathOf(file));
}
