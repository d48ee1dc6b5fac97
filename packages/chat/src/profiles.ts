import { openStore, type Profile } from "@turnkeep/store";
import { type LiveSessionOptions, type Opening, LiveSession as SessionOnStore } from "./live-session.js";

/** A live session in the profile's own database, unless the options give another store. */
export class LiveSession extends SessionOnStore {
  constructor(profile: Profile, options: LiveSessionOptions = {}, opening?: Opening) {
    super(profile, { ...options, store: options.store ?? openStore(profile) }, opening);
  }
}
