import { expect, it } from "vitest";
import { alnum, KEYS, SPELLINGS } from "../../../testing/secrets.js";
import { Redactor } from "../src/index.js";
import { plain } from "./helpers.js";

const filler = "Some plain words. ".repeat(30);

it.each(Object.entries(SPELLINGS))("masks a known secret that is spelled with %s", async (_, spell) => {
  for (const secret of [`${alnum(9)}_${alnum(9)}7`, `${alnum(6)}?>~ü/+ &${alnum(8)}42`]) {
    const [, masked] = await plain([`PASSWORD="${secret}"`, `${filler}\nuse ${spell(secret)} now`]);
    expect(masked.slice(filler.length)).toMatch(/^\nuse \S{0,2}§\S{0,2} now$/);
  }
});

it.each(Object.entries(SPELLINGS))("masks a key that appears only with %s", async (_, spell) => {
  expect((await plain([`use ${spell(KEYS["github-token"]())} now`]))[0]).toMatch(/^use \S{0,2}§\S{0,2} now$/);
});

it("masks a secret that a line break parts in Base64", async () => {
  const secret = `${alnum(15)}1`;
  const lines = btoa(`${"x ".repeat(24)}${secret} end`).replace(/.{76}/, "$&\n");
  expect((await plain([`TOKEN=${secret}`, lines]))[1]).toMatch(/^\w{30,40}§$/);
});

it("reads an escaped name, and gives each spelling the same mask", async () => {
  const [redactor, secret] = [await Redactor.create(), `${alnum(8)}_1${alnum(8)}`];
  const text = `DB\\_PASSWORD=${secret.replace("_", "\\_")} ${secret} ${btoa(secret)}`;
  redactor.learn(text);
  expect(redactor.mask(text)).toBe(`DB\\_PASSWORD=${Array(3).fill("[REDACTED password 1]").join(" ")}`);
});

it("masks a key that a long terminal code parts", async () => {
  const key = KEYS["github-token"]();
  expect(await plain([`${key.slice(0, 9)}\x1b]0;${"t".repeat(3000)}\x07${key.slice(9)}`])).toEqual(["§"]);
});

it.each([
  ["a bell", (key) => `${key.slice(0, 9)}\x07${key.slice(9)}`],
  ["a colour in eight bits", (key) => `${key.slice(0, 9)}\x9b31m${key.slice(9)}`],
  ["UTF-16", (key) => [...key].join("\0")],
])("masks a key that is split by %s", async (_, spell) => {
  expect(await plain([`use ${spell(KEYS["npm-token"]())} now`])).toEqual(["use § now"]);
});
