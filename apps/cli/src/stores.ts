/** The one place where the CLI chooses the store that a command works on. */
import { type Destination, destinationAt, type NamedStore } from "@turnkeep/archive";
import type { SessionStore } from "@turnkeep/core";
import { openStore, type Profile, type StoreOptions } from "@turnkeep/store";
import type { Command } from "commander";
import { profileOf, profilesOf } from "./options.js";

export const storeOf = (command: Command): SessionStore => openStore(profileOf(command));

/** The store of the profile that `--profile` names, else those of all the home's profiles. */
export function storesOf(command: Command): NamedStore[] {
  return profilesOf(command).map((profile) => ({ name: profile.name, store: openStore(profile), place: profile.dir }));
}

/** Where an import or a restore writes. */
export function destinationOf(profile: Profile, options: StoreOptions): Promise<Destination> {
  return destinationAt(profile, openStore(profile, options));
}
