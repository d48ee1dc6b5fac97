/** What the settings tell before any conversation is read: their keys, and the words to mask or to keep. */
import { join } from "node:path";
import { ConfigError, parseJson } from "@turnkeep/core/internal";
import { BadPatternError, Redactor, type RedactorOptions } from "@turnkeep/redact";
import {
  type Config,
  ownFolder,
  type Profile,
  profileAt,
  readConfig,
  readEnvFile,
  readTextFile,
} from "@turnkeep/store";

const EXTRA = "redact.extra";
const KEEP = "redact.keep";

interface Place {
  profile: Profile;
  config: Config;
}

async function wordsOf({ profile, config }: Place, key: string): Promise<string[]> {
  const parsed = [config.get(key) ?? []].flat();
  if (parsed.length === 0) return [];
  const entries = [(await readConfig(profile, { asTyped: true })).get(key)].flat();
  if (!parsed.includes(null) && entries.every((entry) => typeof entry === "string")) return entries;
  throw config.wrong(key, `a list of words${key === EXTRA ? " and /patterns/" : ""}, each in quotes`);
}

async function learnFiles(redactor: Redactor, { profile, config }: Place): Promise<void> {
  const textOf = (name: string): string => readTextFile(join(profile.dir, name)) ?? "";
  redactor.learnSettings({ ...config.values, redact: undefined, [EXTRA]: undefined, [KEEP]: undefined });
  redactor.learnSettings(await readEnvFile(profile));
  redactor.learnSettings(parseJson(textOf("auth.json")));
  for (const name of ["config.yaml", ".env", "auth.json"]) redactor.learnSettingsText(textOf(name));
}

/** The profile, its home's root, whose files an agent in any profile can read, and turnkeep's own folder. */
async function placesOf(profile: Profile | undefined): Promise<Place[]> {
  const all = [...(profile ? [profile, profileAt(profile.home, "default")] : []), profileAt(ownFolder(), "default")];
  const places: Place[] = [];
  for (const each of new Map(all.map((one) => [one.dir, one])).values())
    places.push({ profile: each, config: await readConfig(each) });
  return places;
}

export async function redactorFor(profile: Profile | undefined, options: RedactorOptions): Promise<Redactor> {
  const places = await placesOf(profile);
  const listed = async (key: string): Promise<string[]> =>
    (await Promise.all(places.map((place) => wordsOf(place, key)))).flat();
  const [extra, allow] = [await listed(EXTRA), await listed(KEEP)];
  const redactor = await Redactor.create({ ...options, extra, allow }).catch((error) => {
    if (!(error instanceof BadPatternError)) throw error;
    const files = places.flatMap(({ config }) => (config.get(EXTRA) ? [config.path] : [])).join(" and then ");
    throw new ConfigError(`${EXTRA} in ${files} must be usable, but ${error.message}. Correct it or remove it.`);
  });
  for (const place of places) await learnFiles(redactor, place);
  return redactor;
}
