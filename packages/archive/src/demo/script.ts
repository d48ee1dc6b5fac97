/** The demo's conversation. It is invented, and uses Hermes' tools as Hermes would. */
import type { JsonObject, Message } from "@turnkeep/core";

export type Step = { turn: Message[] } | { undo: true } | { summary: string };

const user = (content: string): Message => ({ role: "user", content });
const assistant = (content: string, reasoning?: string): Message => ({ role: "assistant", content, reasoning });

function tool(id: string, name: string, input: JsonObject, result: JsonObject, reasoning?: string): Message[] {
  const call = { id, type: "function" as const, function: { name, arguments: JSON.stringify(input) } };
  return [
    { role: "assistant", content: "", tool_calls: [call], reasoning },
    { role: "tool", tool_call_id: id, tool_name: name, content: JSON.stringify(result) },
  ];
}

const SOURCE = `export function nextInvoiceDate(start: Date, months: number): Date {
  const next = new Date(start);
  next.setUTCMonth(start.getUTCMonth() + months);
  return next;
}`;

const OLD_LINE = "  next.setUTCMonth(start.getUTCMonth() + months);";
const NEW_LINES = [
  "  // Day 0 of the month after is the last day of the month that we want.",
  "  next.setUTCMonth(start.getUTCMonth() + months + 1, 0);",
  "  next.setUTCDate(Math.min(start.getUTCDate(), next.getUTCDate()));",
];

const DIFF = `--- a/src/schedule.ts
+++ b/src/schedule.ts
@@ -2,3 +2,5 @@
   const next = new Date(start);
-${OLD_LINE}
${NEW_LINES.map((line) => `+${line}`).join("\n")}
   return next;`;

const [RED, GREEN, PLAIN] = ["\x1b[31m", "\x1b[32m", "\x1b[0m"];
const FAILING = `${GREEN}✓${PLAIN} bills on the 15th of each month
${RED}✗${PLAIN} bills a 31 January start in February
    expected 2026-02-28, received ${RED}2026-03-03${PLAIN}

Tests  ${RED}1 failed${PLAIN} | ${GREEN}11 passed${PLAIN}`;

export const DEMO_TITLE = "Fix the missing February invoices";

export const DEMO_SCRIPT: Step[] = [
  {
    turn: [
      user("Customers who signed up on 31 January got no invoice in February and two in March. Can you find out why?"),
      ...tool(
        "call_1",
        "read_file",
        { path: "src/schedule.ts" },
        {
          content: SOURCE.split("\n")
            .map((line, at) => `${at + 1}|${line}`)
            .join("\n"),
          total_lines: 5,
        },
        "Only month-end sign-ups are hit, which smells of date overflow. I will read the scheduling code first.",
      ),
      assistant(
        "The cause is `setUTCMonth`. It keeps the day of the month, and **31 February overflows into March**:\n\n" +
          "| Start | Expected | Actual |\n|---|---|---|\n| 15 January | 15 February | 15 February |\n" +
          "| 31 January | 28 February | 3 March |\n\nAnyone who started on the 29th, 30th or 31st is affected.",
      ),
    ],
  },
  {
    turn: [
      user("Run the schedule tests. I added that case this morning."),
      ...tool("call_2", "terminal", { command: "npm test -- schedule" }, { output: FAILING, exit_code: 1 }),
      assistant("Your new case fails just as the invoices did. The other eleven pass."),
    ],
  },
  {
    turn: [
      user("Just bill everyone on the 1st from now on."),
      assistant(
        "That would move the billing day of every customer, and needs a prorated invoice for each. Shall I go ahead?",
      ),
    ],
  },
  { undo: true },
  {
    turn: [
      user("Keep each customer's day, but fall back to the last day of shorter months."),
      ...tool(
        "call_3",
        "patch",
        { path: "src/schedule.ts", old_string: OLD_LINE, new_string: NEW_LINES.join("\n") },
        { success: true, diff: DIFF },
      ),
      assistant(
        "Done. Each date is worked out from the start, so a short month does not shift the later ones:\n\n" +
          '```ts\nconst start = new Date("2026-01-31");\nnextInvoiceDate(start, 1); // 28 February\nnextInvoiceDate(start, 2); // 31 March\n```',
      ),
    ],
  },
  {
    summary:
      "`setUTCMonth` overflowed for month-end start dates. `nextInvoiceDate` now clamps to the last day of the month.",
  },
  {
    turn: [
      user("Do the tests pass now?"),
      ...tool(
        "call_4",
        "terminal",
        { command: "npm test" },
        { output: `Tests  ${GREEN}48 passed${PLAIN}`, exit_code: 0 },
      ),
      assistant("Yes, all 48 pass."),
    ],
  },
  {
    turn: [
      user("How do I find the customers who were affected?"),
      assistant(
        "This lists the late starters with no February invoice:\n\n```sql\nSELECT s.customer_id\nFROM subscriptions s\n" +
          "WHERE extract(day FROM s.started_on) > 28\n  AND s.started_on < '2026-02-01'\n  AND NOT EXISTS (\n" +
          "    SELECT 1 FROM invoices i\n    WHERE i.subscription_id = s.id\n      AND i.issued_on BETWEEN '2026-02-01' AND '2026-02-28'\n  );\n```\n\n" +
          "They paid the right amount, only on the wrong date, so no refund is due.",
        "The first March invoice is February's, three days late. The total is unchanged.",
      ),
    ],
  },
  {
    summary:
      "The month-end overflow is fixed and all 48 tests pass. A query lists the affected customers; no refunds are due.",
  },
  {
    turn: [
      user("Write a line for the changelog."),
      assistant(
        "> Fixed: subscriptions that start on the 29th to 31st are now billed on the last day of shorter months.",
      ),
    ],
  },
];
