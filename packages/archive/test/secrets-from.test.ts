import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openStore, profileAt } from "@turnkeep/store";
import { afterEach, expect, it, vi } from "vitest";
import { hermesHome, tempDir, user } from "../../../testing/homes.js";
import { exportFromStore, saveFromStore } from "../src/index.js";
import { at } from "./helpers.js";

const [FIRST, SECOND] = [["plum", "orchard", "ladder"].join(""), ["quiet", "harbour", "lantern"].join("")];
const store = () => openStore(at(hermesHome([{ id: "s", rows: [user(`say ${FIRST} and ${SECOND} to Bluebird`)] }])));

function homeWith(files, home = tempDir()) {
  mkdirSync(home, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  return profileAt(home, "default");
}

async function save(secretsFrom, profile = undefined) {
  const saved = await saveFromStore(store(), { format: "md", redact: true, target: tempDir(), secretsFrom }, profile);
  return { text: readFileSync(saved.file, "utf8"), warnings: saved.warnings };
}

afterEach(() => vi.unstubAllEnvs());

it("masks the keys and the extra words of further profiles, and keeps no word for them", async () => {
  expect((await save([])).text).toContain(`${FIRST} and ${SECOND} to Bluebird`);
  const { text, warnings } = await save([
    homeWith({ ".env": `MY_API_KEY=${FIRST}\n` }),
    homeWith({ "config.yaml": `api_key: ${SECOND}\nredact:\n  extra: [Bluebird]\n  keep: [${FIRST}]\n` }),
  ]);
  expect(text).not.toMatch(new RegExp(`${FIRST}|${SECOND}|Bluebird`));
  expect(warnings).toEqual([]);
});

it("warns of a profile that is gone or unreadable, and masks what it can still read", async () => {
  const gone = profileAt(join(tempDir(), "gone"), "default");
  const broken = homeWith({
    "config.yaml": `api_key: ${SECOND}\nlist: [\n`,
    ".env": `MY_API_KEY=${FIRST}\n`,
    "auth.json": Buffer.from([0xff, 0xfe]),
  });
  const { text, warnings } = await save([gone, broken]);
  expect(text).not.toMatch(new RegExp(`${FIRST}|${SECOND}`));
  expect(warnings).toEqual([
    expect.stringContaining("gone is gone"),
    expect.stringContaining("config.yaml is not valid YAML"),
    expect.stringContaining("auth.json"),
  ]);
  const report = await exportFromStore(store(), { format: "md", redact: true, target: tempDir(), secretsFrom: [gone] });
  expect(report.warnings).toEqual([expect.stringContaining("gone is gone")]);
  expect(report.exported[0].warnings).toEqual([]);
});

it("applies turnkeep's own settings with any home, and with none", async () => {
  const own = tempDir();
  homeWith({ "config.yaml": "redact:\n  extra: [Bluebird]\n" }, join(own, ".turnkeep"));
  for (const name of ["HOME", "USERPROFILE"]) vi.stubEnv(name, own);
  for (const profile of [undefined, homeWith({})]) expect((await save([], profile)).text).not.toContain("Bluebird");
});
