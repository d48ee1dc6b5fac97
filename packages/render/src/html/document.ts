import { SCRIPT, STYLE, THEME } from "./assets.js";
import { escaped } from "./escape.js";

const POLICY = [
  "default-src 'none'",
  "img-src data:",
  `style-src '${STYLE.hash}'`,
  `script-src '${THEME.hash}' '${SCRIPT.hash}'`,
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

/** All that comes before `<body>`. The empty icon stops a browser from asking for one. */
export function documentHead(title: string): string {
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off"><meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width,initial-scale=1"><link rel="icon" href="data:,">
<title>${escaped(title)}</title>
<style>${STYLE.text}</style><script>${THEME.text}</script></head>\n`;
}
