import { orEmpty, type SessionStore } from "@turnkeep/core";
import { openStore, type Profile } from "@turnkeep/store";

/** The one place where the server chooses a profile's store. To a client, a home with no database is an empty one. */
export const storeOf = (profile: Profile): SessionStore => orEmpty(openStore(profile));
