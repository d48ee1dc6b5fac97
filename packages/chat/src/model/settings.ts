import { isObject } from "@turnkeep/core";
import { type Config, type Profile, readConfig, readEnvFile } from "@turnkeep/store";
import { ModelError } from "../errors.js";

export interface ModelSettings {
  name: string;
  baseUrl: string;
  apiKey: string | undefined;
  contextLength: number;
  /** The longest silence, before the answer or within it. */
  timeoutMs: number;
  retries: number;
}

/** Providers that `model.provider` may name in place of a `base_url`. */
const PROVIDERS = [
  { name: "openrouter", baseUrl: "https://openrouter.ai/api/v1", variable: "OPENROUTER_API_KEY" },
  { name: "openai", baseUrl: "https://api.openai.com/v1", variable: "OPENAI_API_KEY" },
];

export function modelNameIn(config: Config): string | undefined {
  return config.text(isObject(config.get("model")) ? "model.default" : "model");
}

/** Undefined if no model is set up. `override` replaces the configured name. */
export async function readModelSettings(profile: Profile, override?: string): Promise<ModelSettings | undefined> {
  const config = await readConfig(profile);
  if (!isObject(config.get("model"))) return undefined;
  const envFile = await readEnvFile(profile);
  const variable = (name: string): string => envFile[name] ?? process.env[name] ?? "";
  const expanded = (key: string): string | undefined =>
    config.text(key)?.replace(/\$\{(\w+)\}/g, (_, name) => variable(name));

  const name = override ?? modelNameIn(config);
  const baseUrl =
    expanded("model.base_url") || PROVIDERS.find((known) => known.name === config.text("model.provider"))?.baseUrl;
  if (!name || !baseUrl) return undefined;
  if (!/^https?:\/\//.test(baseUrl) || !URL.canParse(baseUrl))
    throw config.wrong("model.base_url", "an address that starts with http:// or https://");
  // A key in the shell's environment goes only to the provider that issued it.
  const provider = PROVIDERS.find((known) => new URL(known.baseUrl).origin === new URL(baseUrl).origin);
  return {
    name,
    baseUrl,
    apiKey: expanded("model.api_key") || (provider ? variable(provider.variable) : envFile.OPENAI_API_KEY) || undefined,
    contextLength: config.get("model.context_length") ? config.wholeNumber("model.context_length", 0) : 128_000,
    timeoutMs: Math.min(config.wholeNumber("model.timeout_seconds", 120) || 120, 86_400) * 1000,
    retries: config.wholeNumber("model.max_retries", 3),
  };
}

export async function requireModel(profile: Profile, override?: string): Promise<ModelSettings> {
  const settings = await readModelSettings(profile, override);
  if (settings) return settings;
  throw new ModelError(
    `No model is set up. In ${(await readConfig(profile)).path}, set model.default to its name and model.base_url to an ` +
      "OpenAI-compatible endpoint, such as http://localhost:11434/v1, and model.api_key if it needs one.",
  );
}
