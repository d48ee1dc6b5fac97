import { existsSync } from "node:fs";
import { defineConfig } from "tsup";

// Every package builds with this file, from its own folder: index.ts is its API, main.ts its program.
const present = (...files: string[]): string[] => files.filter((file) => existsSync(file));
const api = present("src/index.ts", "src/internal.ts", "src/contract.ts");

export default defineConfig({
  entry: [...api, ...present("src/main.ts")],
  dts: api.length > 0 && { entry: api },
  format: "esm",
  target: "node20",
  removeNodeProtocol: false,
  clean: true,
  silent: true,
});
