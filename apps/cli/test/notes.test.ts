import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { hasChromium, openPage, seriousFindings } from "../../../testing/browser.js";
import { assistant, hermesHome, tempDir, user } from "../../../testing/homes.js";
import { turnkeep } from "../../../testing/programs.js";

const DOT = "data:image/gif;base64,R0lGODlhAQABAIAAAP///wAAACH5BAAAAAAALAAAAAABAAEAAAICRAEAOw==";
const withImage = `\0json:${JSON.stringify([{ type: "image_url", image_url: { url: DOT } }])}`;
const homeWith = (...more) =>
  hermesHome([
    { id: "a", title: "Café <b>menu</b>", cwd: "/srv/site", rows: [user(withImage), assistant("a dot")] },
    { id: "b", source: "codex", cwd: "/srv/app", rows: [user("Fix the nginx timeout"), ...more] },
  ]);

it("says what an export into a folder of notes has changed, and where the new version of an edited note is", async () => {
  const args = ["sessions", "export", tempDir(), "--format", "md"];
  const first = await turnkeep(homeWith(), args);
  expect(first.stderr).toBe("Exported 2 conversations.\nWrote 2 notes.\n");
  const second = await turnkeep(homeWith(), args);
  expect([second.stdout, second.stderr]).toEqual([first.stdout, "Exported 2 conversations.\nNo note has changed.\n"]);
  const [, note] = first.stdout.split("\n");
  appendFileSync(note, "a remark");
  const { status, stderr } = await turnkeep(homeWith(assistant("done")), [...args, "--force"]);
  expect(stderr).toContain(`${note} was edited, so it stays. The new version is ${note.replace(/md$/, "new.md")}.`);
  expect(status).toBe(0);
});

describe.runIf(hasChromium())("the index of a folder of pages", () => {
  it("filters its rows, and leads to pages that show their images and lead back", async () => {
    const folder = tempDir();
    await turnkeep(homeWith(), ["sessions", "export", folder, "--format", "html"]);
    const { page, problems } = await openPage(join(folder, "index.html"));
    const titles = () => page.locator("tbody tr:visible td > a").allTextContents();
    expect(await titles()).toEqual(["Fix the nginx timeout", "Café <b>menu</b>"]);
    expect(await seriousFindings(page)).toEqual([]);
    await page.getByRole("searchbox").fill("CODEX app");
    expect(await titles()).toEqual(["Fix the nginx timeout"]);
    await page.getByRole("searchbox").fill("cafe");
    expect(await page.getByRole("status").textContent()).toBe("1 of 2 shown");

    await page.getByRole("link", { name: "menu" }).click();
    await page.waitForFunction(() => document.querySelector("main img")?.naturalWidth === 1);
    await page.getByRole("link", { name: "All conversations" }).click();
    await page.waitForURL(/index\.html$/);
    expect(problems.filter((problem) => !problem.startsWith("file:"))).toEqual([]);
  });
});
