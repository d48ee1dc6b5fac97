/** What a home knows to be secret before any conversation is read: its keys, and the user's own words. */
import { join } from "node:path";
import { ConfigError, parseJson } from "@turnkeep/core";
import { BadPatternError, Redactor } from "@turnkeep/redact";
import { type Config, type Profile, profileAt, readConfig, readEnvFile, readTextFile } from "@turnkeep/store";

const EXTRA = "redact.extra";

interface Place {
  profile: Profile;
  config: Config;
}

async function extraOf({ profile, config }: Place): Promise<string[]> {
  const parsed = [config.get(EXTRA) ?? []].flat();
  if (parsed.length === 0) return [];
  const entries = [(await readConfig(profile, { asTyped: true })).get(EXTRA)].flat();
  if (!parsed.includes(null) && entries.every((entry) => typeof entry === "string")) return entries;
  throw config.wrong(EXTRA, "a list of words and /patterns/, each in quotes");
}

async function learnFiles(redactor: Redactor, { profile, config }: Place): Promise<void> {
  const textOf = (name: string): string => readTextFile(join(profile.dir, name)) ?? "";
  redactor.learnSettings({ ...config.values, redact: undefined, [EXTRA]: undefined });
  redactor.learnSettings(await readEnvFile(profile));
  redactor.learnSettings(parseJson(textOf("auth.json")));
  for (const name of ["config.yaml", ".env", "auth.json"]) redactor.learnSettingsText(textOf(name));
}

export async function redactorFor(profile: Profile | undefined, keep: string[]): Promise<Redactor> {
  // An agent in any profile can read the root's files too.
  const root = profile && profile.dir !== profile.home ? [profileAt(profile.home, "default")] : [];
  const places: Place[] = [];
  for (const each of profile ? [profile, ...root] : []) places.push({ profile: each, config: await readConfig(each) });
  const extra = (await Promise.all(places.map(extraOf))).flat();
  const redactor = await Redactor.create({ extra, keep }).catch((error) => {
    if (!(error instanceof BadPatternError)) throw error;
    const files = places.map(({ config }) => config.path).join(" and then ");
    throw new ConfigError(`${EXTRA} in ${files} must be usable, but ${error.message}. Correct it or remove it.`);
  });
  for (const place of places) await learnFiles(redactor, place);
  return redactor;
}
