import { SCRIPT, STYLE, THEME } from "./assets.js";
import { escaped } from "./escape.js";

/** Sources that a document needs besides its own style, script and inline images. */
type Allowed = { img?: string; style?: string; script?: string };

function policyOf({ img, style, script }: Allowed): string {
  const rules = [
    ["default-src 'none'"],
    ["img-src data:", img],
    [`style-src '${STYLE.hash}'`, style],
    [`script-src '${THEME.hash}' '${SCRIPT.hash}'`, script],
    ["base-uri 'none'"],
    ["form-action 'none'"],
  ];
  return rules.map((rule) => rule.filter(Boolean).join(" ")).join("; ");
}

/** All that comes before `<body>`. The empty icon stops a browser from asking for one. */
export function documentHead(title: string, allowed: Allowed = {}): string {
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policyOf(allowed)}">
<meta http-equiv="x-dns-prefetch-control" content="off"><meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width,initial-scale=1"><link rel="icon" href="data:,">
<title>${escaped(title)}</title>
<style>${STYLE.text}</style><script>${THEME.text}</script></head>\n`;
}
