import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, it } from "vitest";

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));

it("compiles the SDKs' messages without a cast, and no misspelt one", { timeout: 120_000 }, () => {
  const file = pathOf("types/messages.ts");
  const { config } = ts.readConfigFile(pathOf("../../../tsconfig.base.json"), ts.sys.readFile);
  const program = ts.createProgram([file], ts.convertCompilerOptionsFromJson(config.compilerOptions, ".").options);
  const source = program.getSourceFile(file);
  const lines = readFileSync(file, "utf8").split(/\r?\n/);
  const errors = program.getSemanticDiagnostics(source);
  const failing = errors.map(({ start }) => lines[source.getLineAndCharacterOfPosition(start).line]);
  const told = errors.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n")).join("\n");
  expect([...new Set(failing)], told).toEqual(lines.filter((line) => line.endsWith("// wrong")));
});
