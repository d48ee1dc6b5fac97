// What becomes of the characters of prompts and answers on the page.
import { describe, expect, it } from "vitest";
import { assistant } from "../../../testing/homes.js";
import { joined, snapshotOf } from "../../../testing/snapshots.js";
import { renderHtml } from "../src/index.js";

const answerOf = async (text) =>
  /<div class="prose"[^>]*>(.*)<\/div><\/article>/s
    .exec(await joined(renderHtml(await snapshotOf([assistant(text)]))))[1]
    .replace(/^<p>|<\/p>\n?$/g, "");

describe("an answer", () => {
  it.each([
    "def __init__(self, *args, **kwargs) in pkg/__main__.py, and _private_",
    "rm build/*.o lib/*.a *.tmp *.bak, then *_test.go or test_* and *spec*.ts",
    "2*3*4, 2**10 - 2**8, a * b * c and f(**a) + g(**b)",
    "**/node_modules/** and src/**/*.ts or lib/**/*.js",
    String.raw`C:\Users\me\.ssh\*.pub, \\host\_share, \d+\.\d+, \[1\] and s/\(a\)/\1/`,
    String.raw`grep a\|b`,
    "It costs $5 or $6, $5-$10, US$5 or 6$, and 5$ to 7$.",
    "$HOME/$USER, $a,$b and $(pwd)/$(date), as echo $$ and $$ say",
  ])("keeps every character of %j", async (text) => {
    expect(await answerOf(text)).toBe(text);
  });

  it("leaves as it was written a formula that cannot be typeset whole", async () => {
    const text = String.raw`$\notacommand{x}$, $x \label{m1}$ and $50% \times x$`;
    expect((await answerOf(text)).replace(/<\/?span[^>]*>/g, "")).toBe(text);
  });

  it("stands in the file once, although it can be copied as Markdown", async () => {
    const text =
      "# W1\n\n> W2\n> W3 [W4](https://example.com)\n\n1. W5 & $x$\n   ```js\n   W6\n   W7\n   ```\n\n|W8|W9|\n|-|-|";
    const page = await joined(renderHtml(await snapshotOf([assistant(text)])));
    expect(/<main.*<\/main>/s.exec(page)[0].match(/W\d/g)).toEqual(text.match(/W\d/g));
  });

  it.each([
    ["*a*, **b**, ***c*** and _d e_", "<em>a</em>, <strong>b</strong>, <strong><em>c</em></strong> and <em>d e</em>"],
    ["**a *b***", "<strong>a <em>b</em></strong>"],
    ["**use *args in __init__**", "<strong>use *args in __init__</strong>"],
    [
      "**.env**, **/save**, **src/** and **a**/**b**",
      "<strong>.env</strong>, <strong>/save</strong>, <strong>src/</strong> and <strong>a</strong>/<strong>b</strong>",
    ],
    ["**注意：**这是*重点*吗", "<strong>注意：</strong>这是<em>重点</em>吗"],
    ["**`a`**: **API**s", "<strong><code>a</code></strong>: <strong>API</strong>s"],
    [String.raw`snake\_case \*a\*`, "snake_case *a*"],
    ["*a [b* c](https://example.com)", '*a <a href="https://example.com" rel="noreferrer">b* c</a>'],
  ])("formats %j", async (text, html) => {
    expect(await answerOf(text)).toBe(html);
  });

  it.each([
    ["See https://example.org/wiki/東京。", "https://example.org/wiki/東京"],
    ["(https://example.org/wiki/Shed_(building)).", "https://example.org/wiki/Shed_(building)"],
    ["**https://example.org/?a[]=1&b=_c_d**", "https://example.org/?a[]=1&amp;b=_c_d"],
    ["见https://example.org了解", "https://example.org"],
  ])("links the whole address in %j", async (text, url) => {
    expect(await answerOf(text)).toContain(`<a href="${url}" rel="noreferrer">${url}</a>`);
  });

  it.each([
    [String.raw`So \(x^2\).`, "x^2"],
    [String.raw`$\|v\|$`, String.raw`\|v\|`],
    [String.raw`$\mathbf{x}_{i} + \mathbf{y}_{j}$`, String.raw`\mathbf{x}_{i} + \mathbf{y}_{j}`],
    ["Here:\n$$\na\n- b\n=\nc\n$$", "a\n- b\n=\nc"],
    ["- So:\n  \\[\n  a \\\\[2pt] b\n  \\]", "a \\\\[2pt] b"],
    [String.raw`$\text{<b>}$`, String.raw`\text{&lt;b&gt;}`],
  ])("typesets %j and keeps its TeX", async (text, tex) => {
    const html = await answerOf(text);
    expect(html).toContain(`<annotation encoding="application/x-tex">${tex}</annotation></semantics></math>`);
    expect(html).not.toMatch(/ style=|<b>/);
  });
});
