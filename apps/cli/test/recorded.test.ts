import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { copyHome, recordedHomes } from "../../../testing/homes.js";
import { turnkeep } from "../../../testing/programs.js";
import { expectedMarkers, expectTrueMarkdown, markersIn, truthOf } from "../../../testing/truth.js";

it.each(recordedHomes())("saves $name exactly, and leaves its database as it was", async ({ path }) => {
  const [home, truth] = [copyHome(path), truthOf(path)];
  const save = (format, id) => turnkeep(home, ["save", format, ...(id ? ["--session", id] : [])]);
  const saves = await Promise.all(["json", "md", "html"].map((format) => save(format, truth.session)));
  const [json, markdown, html] = saves.map(({ stdout }) => readFileSync(stdout.trim(), "utf8"));

  expectTrueMarkdown(markdown, truth);
  expect(markersIn(html.slice(html.indexOf("<main"), html.indexOf("</main>")))).toEqual(expectedMarkers(truth));
  expect(new Set(markersIn(json))).toEqual(new Set(expectedMarkers(truth)));
  for (const [id, transcript] of Object.entries(truth.branches ?? {}))
    expectTrueMarkdown(readFileSync((await save("md", id)).stdout.trim(), "utf8"), { transcript });
  expect(readFileSync(join(home, "state.db")).equals(readFileSync(join(path, "state.db")))).toBe(true);
  expect(readdirSync(home)).toContain("sessions");
});
