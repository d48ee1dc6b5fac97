import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { FileError, StoreMissingError, UsageError } from "@turnkeep/core";
import { AGENTS } from "@turnkeep/readers";
import { openStore, type Profile, profileAt } from "@turnkeep/store";

/** The folders in which an agent keeps its logs on this machine, or `given` if the user has named some. */
export function logFolders(name: string, given: string[] = []): string[] {
  const agent = AGENTS.find((candidate) => candidate.name === name.toLowerCase().replace(/-code$/, ""));
  if (!agent)
    throw new UsageError(
      `'${name}' is not an agent that turnkeep reads. Use ${AGENTS.map((known) => known.name).join(", ")}.`,
    );
  if (given.length > 0) return given;
  const folders = agent.folders(process.env, homedir());
  if (folders.some((folder) => existsSync(folder))) return folders.filter((folder) => existsSync(folder));
  throw new FileError(`There are no ${agent.name} logs in ${folders[0]}. Name their folder.`);
}

/** Hermes can search its database and send what it finds to a model, so whole folders of logs need the user's word. */
export async function isHermesProfile(profile: Profile): Promise<boolean> {
  for (const store of [profile, profileAt(profile.home, "default")].map((place) => openStore(place))) {
    try {
      return await store.read((reader) => reader.isShared());
    } catch (error) {
      if (!(error instanceof StoreMissingError)) throw error;
    }
  }
  // Hermes may not have made its database yet.
  return /[\\/]\.?hermes$/.test(profile.home);
}
