/** What a conversation cost, for each model that it used. */

/** The session field that lists a session's `ModelUsage`. It holds the rows of Hermes' table of the same name. */
export const USAGE_FIELD = "session_model_usage";

/** The kinds of token do not overlap, except that reasoning is part of the output. Cached tokens are no input. */
export const USAGE_AMOUNTS = [
  "api_call_count",
  "input_tokens",
  "output_tokens",
  "cache_read_tokens",
  "cache_write_tokens",
  "reasoning_tokens",
  "estimated_cost_usd",
] as const;

export type UsageAmounts = { [Name in (typeof USAGE_AMOUNTS)[number]]?: number };

export type ModelUsage = UsageAmounts & { model: string; billing_provider?: string };
