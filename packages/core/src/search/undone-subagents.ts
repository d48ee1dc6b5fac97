import { isSubagent } from "../conversations.js";
import { chainAround } from "../lineage.js";
import { readSnapshot } from "../snapshot.js";
import type { SessionLink, StoreReader } from "../store.js";

/** An agent leaves a subagent's rows as they are when the turn that started it is undone. A search must not find them. */
export class UndoneSubagents {
  /** The conversation at the top → the fates of its subagents. */
  readonly #fates = new Map<string, Map<string, string> | undefined>();

  async has(reader: StoreReader, root: SessionLink): Promise<boolean> {
    let chain = [root];
    // Parent links can form a cycle.
    for (const seen = new Set<string>(); chain[0] && !seen.has(chain[0].id); ) {
      const [first] = chain;
      seen.add(first.id);
      const parent = (await isSubagent(reader, first)) && (await reader.link(first.parentId ?? ""));
      if (parent) chain = await chainAround(reader, parent);
    }
    const ids = chain.map(({ id }) => id);
    const [top = root.id] = ids;
    if (top === root.id) return false;
    if (!this.#fates.has(top))
      this.#fates.set(top, (await (await readSnapshot(reader, ids, { subagents: true })).subagents?.plan())?.fates);
    return this.#fates.get(top)?.get(root.id) === "undone";
  }
}
