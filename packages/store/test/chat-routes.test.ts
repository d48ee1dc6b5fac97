import { renameSync, rmSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { tempDir } from "../../../testing/homes.js";
import { ChatRoutes, resolveProfile } from "../src/index.js";

const open = () => new ChatRoutes(resolveProfile({ home: tempDir() }));

it("renames what was written before, however soon after, and no route that only starts alike", async () => {
  const routes = open();
  await Promise.all([routes.move("g:5:a", "s1", true), routes.move("g:55:a", "s2", true), routes.rename("g:5", "g:9")]);
  expect(await Promise.all(["g:5:a", "g:9:a", "g:55:a"].map((route) => routes.read(route)))).toEqual([
    { current: undefined, own: [] },
    { current: "s1", own: ["s1"] },
    { current: "s2", own: ["s2"] },
  ]);
});

it("makes up for a rename that failed", async () => {
  const routes = open();
  await routes.move("g:5:a", "s1", true);
  renameSync(routes.path, `${routes.path}.away`);
  writeFileSync(routes.path, "no database ".repeat(50));
  await expect(routes.rename("g:5", "g:9")).rejects.toThrow();
  rmSync(routes.path);
  renameSync(`${routes.path}.away`, routes.path);
  expect((await routes.read("g:9:a")).current).toBe("s1");
});
