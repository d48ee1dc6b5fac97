/** The index of release 0.1 has no stamp. It counts as unedited if it holds its table and nothing else. */
const ROW = String.raw`<tr><td><a href="\./[^"]*">[^<]*</a><small>[^<]*</small></td>(?:<td>[\d :UTC-]*</td>){2}<td class="right">[\d,]+</td></tr>\n`;
const BODY = new RegExp(
  String.raw`^<body class="index"><header class="masthead"><h1>Conversations</h1>\n<p>[\d,]+ conversations?, [\d,]+ messages?</p></header>\n` +
    String.raw`<main><table><thead>(?:<tr>)(?:<th[^>]*>[\w ]+</th>){4}</tr></thead><tbody>\n</tbody></table></main></body></html>\n$`,
);

export function isReleasedIndex(html: string): boolean {
  const [, body = ""] = html.replace(/<span class="mask">([^<]*)<\/span>/g, "$1").split("</head>\n");
  return html.startsWith("<!doctype html>") && BODY.test(body.replace(new RegExp(ROW, "g"), ""));
}
