import { expect, it } from "vitest";
import { turnkeep } from "../../../testing/programs.js";

const help = async (...args) => (await turnkeep(undefined, args)).stdout;

it("groups the commands by what people want to do, with examples", async () => {
  expect(await help("--help")).toMatch(/Keep:\n {2}sync .*Find:\n {2}list .*Share:.*Back up:.*More:.*Examples:/s);
});

it("keeps rare filters behind a longer help, which needs no argument", async () => {
  const [short, long] = await Promise.all([help("search", "--help"), help("search", "--help-all")]);
  expect([short, long].map((text) => [text.includes("--newer-than"), text.includes("--min-cost")])).toEqual([
    [true, false],
    [true, true],
  ]);
});
