import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { tempDir } from "../../../testing/homes.js";
import { readConfig, resolveProfile } from "../src/index.js";

describe("profiles", () => {
  const home = tempDir();
  for (const name of ["work", "play"]) mkdirSync(join(home, "profiles", name), { recursive: true });
  writeFileSync(join(home, "active_profile"), "\ufeffplay\r\n");

  it.each([
    [{ home, profile: "work", env: { TURNKEEP_HOME: "/elsewhere" } }, "work"],
    [{ env: { HERMES_HOME: join(home, "profiles", "work") } }, "work"],
    [{ env: { HERMES_HOME: join(home, "profiles", "work") }, profile: "default" }, "default"],
    [{ env: { TURNKEEP_HOME: home, HERMES_HOME: "/elsewhere" } }, "play"],
  ])("resolves case %#", (options, name) => {
    expect(resolveProfile(options)).toEqual({
      name,
      home,
      dir: name === "default" ? home : join(home, "profiles", name),
    });
  });

  it.each([
    ["missing", /one of: default, play, work/],
    ["../work", /cannot be a profile/],
    ["tmp", /cannot be a profile/],
  ])("refuses the profile %s", (profile, message) => {
    expect(() => resolveProfile({ home, profile })).toThrow(message);
  });
});

describe("the cap in config.yaml", () => {
  async function capIn(text) {
    const home = tempDir();
    writeFileSync(join(home, "config.yaml"), text);
    return (await readConfig(resolveProfile({ home }))).exportCap;
  }

  it.each([
    ["", 20_000],
    ["# nothing\n", 20_000],
    ["sessions:\n", 20_000],
    ["sessions: {max_export_messages: 0}", 0],
    ["\ufeffsessions:\r\n  max_export_messages: '50'\r\n", 50],
    ["sessions: {max_export_messages: 1}\nsessions: {max_export_messages: 30_000}", 30_000],
  ])("reads %j", async (text, cap) => {
    expect(await capIn(text)).toBe(cap);
  });

  it.each(["-1", "2.9", "off", "true", "null", "abc", '"20,000"'])(
    "refuses %s, naming the key and the file",
    async (value) => {
      await expect(capIn(`sessions:\n  max_export_messages: ${value}`)).rejects.toThrow(
        /max_export_messages in .*config\.yaml/,
      );
    },
  );

  it("names the place of broken YAML without quoting it", async () => {
    const error = await capIn("model:\n  api_key: [hunter2\nother: 1").catch((caught) => caught);
    expect(error.message).toMatch(/config\.yaml is not valid YAML.*line \d/);
    expect(error.message).not.toContain("hunter2");
  });
});
