import { describe, expect, it } from "vitest";
import { zstdOf } from "../../../testing/agent-homes.js";
import { storyOf } from "../../../testing/agent-logs.js";
import { readAll, textInput } from "../../../testing/reading.js";
import { bytesInput } from "../src/index.js";

const packed = (bytes) =>
  bytesInput("log.zst", async function* () {
    yield bytes;
  });
async function unpack(bytes) {
  let text = "";
  for await (const piece of packed(bytes).text()) text += piece;
  return text;
}

/** What `zstd` made of "the tide is high, " said 300 times. */
const REAL = Buffer.from("28b52ffd0458d5000090746865207469646520697320686967682c20010006aafa1906e8325fd3", "hex");

describe("a file packed with zstd", () => {
  it("gives its text, also from several frames", async () => {
    expect(await unpack(REAL)).toBe("the tide is high, ".repeat(300));
    expect(await unpack(Buffer.concat([REAL, zstdOf("ebb"), REAL]))).toMatch(/^[a-z, ]{5400}ebb[a-z, ]{5400}$/);
  });

  it("reads like the plain log", async () => {
    const text = storyOf("codex").lines.join("");
    expect(await readAll(packed(zstdOf(text)))).toEqual(await readAll(textInput(text)));
  });

  it("is refused wherever it is cut", async () => {
    for (let length = 4; length < REAL.length; length++)
      await expect(unpack(REAL.subarray(0, length))).rejects.toThrow(/cut or damaged zstd file/);
  });

  it.each([
    ["a window of 64 MB", "28b52ffd0080010000"],
    ["one segment of 64 MB", "28b52ffda000000004010000"],
  ])("is refused with %s, which could be misread", async (_, hex) => {
    await expect(unpack(Buffer.from(hex, "hex"))).rejects.toThrow(/limit of 32 MB.*zstd -d/);
  });
});
