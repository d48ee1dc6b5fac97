import { join } from "node:path";
import type { Profile } from "./home.js";
import { readTextFile } from "./text-file.js";

/** The variables in a profile's `.env`. */
export async function readEnvFile(profile: Profile): Promise<Record<string, string>> {
  const text = readTextFile(join(profile.dir, ".env"));
  return text === undefined ? {} : (await import("dotenv")).default.parse(text);
}
