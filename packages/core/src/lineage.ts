/** Which stored sessions make up a conversation, and which conversation a user means. */
import { AmbiguousSessionError, UnknownSessionError } from "./errors.js";
import { modelConfigOf } from "./rows.js";
import type { SessionLink, StoreReader } from "./store.js";

export const ROTATED = "compression";

/** The keys of `model_config` by which a child says that it is a conversation of its own. */
const OFFSHOOT_KEYS = ["_branched_from", "_delegate_from", "_reset_from"] as const;

export function offshootKeyOf(link: SessionLink): (typeof OFFSHOOT_KEYS)[number] | undefined {
  const config = modelConfigOf({ model_config: link.modelConfig });
  // A continuation inherits its parent's config, so the key counts only when it names the parent.
  return OFFSHOOT_KEYS.find((key) => link.parentId !== undefined && config[key] === link.parentId);
}

/** Whether a child is a conversation of its own, whatever became of its parent. */
export function isOffshoot(link: SessionLink): boolean {
  return link.source === "tool" || offshootKeyOf(link) !== undefined;
}

export function lastActiveOf(link: SessionLink): number {
  return link.lastMessageAt ?? link.startedAt;
}

/** The child that a rotated session went on in. */
export function continuationOf(parent: SessionLink, children: SessionLink[]): SessionLink | undefined {
  if (parent.endReason !== ROTATED) return undefined;
  const candidates = children.filter((child) => !isOffshoot(child));
  return candidates.sort(
    (a, b) =>
      Number(b.endReason === ROTATED) - Number(a.endReason === ROTATED) ||
      Number(b.isOpen) - Number(a.isOpen) ||
      lastActiveOf(b) - lastActiveOf(a) ||
      (a.id < b.id ? 1 : -1),
  )[0];
}

async function nextOf(reader: StoreReader, link: SessionLink): Promise<SessionLink | undefined> {
  return link.endReason === ROTATED ? continuationOf(link, await reader.children(link.id)) : undefined;
}

/** The ids of the conversation that a stored session belongs to, oldest first. Empty if there is no such session. */
export async function chainOf(reader: StoreReader, id: string): Promise<string[]> {
  const start = await reader.link(id);
  if (!start) return [];
  // Parent links can form a cycle, so each walk stops at a session that it has seen.
  const chain = [id];
  for (let link = await nextOf(reader, start); link && !chain.includes(link.id); link = await nextOf(reader, link)) {
    chain.push(link.id);
  }
  for (let link = start; link.parentId !== undefined && !chain.includes(link.parentId); ) {
    const parent = await reader.link(link.parentId);
    if (!parent || (await nextOf(reader, parent))?.id !== link.id) break;
    chain.unshift(parent.id);
    link = parent;
  }
  return chain;
}

/** The tip of the conversation that an id, a title or a unique prefix of an id names. */
export async function findConversation(reader: StoreReader, reference: string): Promise<string | undefined> {
  let ids = (await reader.link(reference)) ? [reference] : await reader.idsTitled(reference);
  if (ids.length === 0 && reference !== "") ids = await reader.idsStartingWith(reference);
  const tips = new Set<string>();
  for (const id of ids) {
    tips.add((await chainOf(reader, id)).at(-1) ?? id);
    if (tips.size > 8) break;
  }
  if (tips.size > 1) throw new AmbiguousSessionError(reference, [...tips]);
  return [...tips][0];
}

/** The title under which to go on: as in Hermes, `X` means the newest `X #n`, if there is one. */
export async function newestTitle(reader: StoreReader, title: string): Promise<string> {
  let newest = title;
  for (let number = 2; (await reader.idsTitled(`${title} #${number}`)).length > 0; number++)
    newest = `${title} #${number}`;
  return newest;
}

export async function resolveConversation(reader: StoreReader, reference: string): Promise<string> {
  const tip = await findConversation(reader, reference);
  if (tip !== undefined) return tip;
  throw new UnknownSessionError(
    `No conversation has the id, id prefix or title '${reference}'. \`turnkeep sessions list\` shows what there is.`,
  );
}
