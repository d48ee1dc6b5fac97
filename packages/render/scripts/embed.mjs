// Turns browser/ into string constants in src/html/assets.ts. No later bundler can alter a string, or its hash.
import { createHash } from "node:crypto";
import { renameSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const pathOf = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));

function constant(name, entry) {
  const options = { bundle: true, minify: true, write: false, target: ["chrome123", "firefox120", "safari17.5"] };
  const text = buildSync({ ...options, entryPoints: [pathOf(entry)] }).outputFiles[0].text.trim();
  const hash = `sha256-${createHash("sha256").update(text).digest("base64")}`;
  return `export const ${name} = ${JSON.stringify({ text, hash })};\n`;
}

// The build and the type check may run at once, and neither must see half a file.
const target = pathOf("src/html/assets.ts");
const draft = `${target}.${process.pid}`;
const constants =
  constant("SCRIPT", "browser/main.ts") +
  constant("THEME", "browser/theme.ts") +
  constant("STYLE", "browser/style.css");
writeFileSync(draft, `// Generated from browser/ by scripts/embed.mjs.\n${constants}`);
renameSync(draft, target);
