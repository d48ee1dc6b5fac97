import { describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { withoutOurTables } from "../src/codex.js";
import { addSetting, removeSetting } from "../src/yaml-edit.js";

const plugin = { file: "config.yaml", keys: ["plugins", "enabled"], value: "turnkeep", isItem: true };
const server = {
  file: "config.yaml",
  keys: ["mcp_servers", "turnkeep"],
  value: { command: "/a: b #c/node", args: ["x, y"] },
};

describe.each([
  ["an empty file", ""],
  ["only comments", "# one\n# two"],
  ["no last newline", "model:   'm'  # mine"],
  ["a byte order mark and CRLF", "\ufeffplugins:\r\n  enabled:\r\n    - a\r\nmodel: m\r\n"],
  [
    "a list at its key's depth",
    "plugins:\n  enabled:\n  - a # first\n  # - b\n\n# next\nmcp_servers:\n    x:\n        args: [1]\n",
  ],
  ["lists and maps in brackets", "plugins: {enabled: [a,b]} # all\nmcp_servers: {}\n"],
  ["an empty list", "plugins:\n  enabled: []\n  disabled: [b]\n"],
  ["keys with no value", "plugins:\n  enabled: # later: perhaps\nmcp_servers:\nmodel: m\n"],
  ["nulls", "plugins: null\nmcp_servers: ~\n"],
  ["a section that ends in a block of text", "plugins:\n  note: |\n    one\n\n    two\nmodel: m\n"],
  ["JSON", '{\n  "model": "m"\n}\n'],
  ["an indented document", "---\n  model: m\n"],
])("settings with %s", (_, before) => {
  it.each([plugin, server])("gain $keys and nothing else, and come back byte for byte", (setting) => {
    const { text, splice } = addSetting(before, setting);
    const found = parse(text)[setting.keys[0]][setting.keys[1]];
    expect(setting.isItem ? found : [found]).toContainEqual(setting.value);
    expect(removeSetting(text, setting, splice)).toBe(before);
  });

  it.each(["block", "flow"])("lose it again after a rewrite in %s style", (collectionStyle) => {
    for (const setting of [plugin, server]) {
      const { text, splice } = addSetting(before, setting);
      const rewritten = stringify({ first: 1, ...parse(text) }, { indentSeq: false, indent: 3, collectionStyle });
      const left = removeSetting(rewritten, setting, splice);
      expect(left).not.toContain("turnkeep");
      expect(parse(left).first).toBe(1);
    }
  });
});

it("keeps an item and a comment that the user has added beside ours", () => {
  const { text, splice } = addSetting("model: m\n", plugin);
  const edited = text.replace("turnkeep\n", "turnkeep # why\n    - mine\n");
  expect(removeSetting(edited, plugin, splice)).toBe("model: m\nplugins:\n  enabled:\n# why\n    - mine\n");
});

it.each([
  ["a: [1\nb: 2\n", "not valid YAML"],
  ["plugins:\n  enabled: all\n", "by hand"],
  ["plugins:\n  enabled: &both [a]\nother: *both\n", "by hand"],
])("refuses %j", (text, reason) => {
  expect(() => addSetting(text, plugin)).toThrow(reason);
});

it("takes only turnkeep's tables out of Codex's settings", () => {
  const [top, rest] = ['# Mine.\nmodel = "m"\n', '\n# About the next.\n[plugins."turnkeep@other"]\nenabled = true\n'];
  const ours = ["marketplaces.turnkeep", 'plugins."turnkeep@turnkeep"', 'hooks.state."turnkeep@turnkeep:stop:0"'];
  const [first, ...others] = ours.map((name) => `\n[${name}]\nkey = "value"\n`);
  expect(withoutOurTables(top + first + rest + others.join(""))).toBe(top + rest);
});
