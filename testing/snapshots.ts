// Snapshots of a few rows, for tests of what comes after loading.
import { loadSaveSnapshot, StoreError } from "../packages/core/dist/index.js";

export async function snapshotOf(rows, session = {}) {
  const broken = { read: () => Promise.reject(new StoreError("no store")) };
  const messages = rows.map((row, at) => ({ timestamp: 1_780_000_000 + at, ...row }));
  const memory = { id: "s1", model: "m", started_at: 1_780_000_000, system_prompt: null, ...session, messages };
  return { ...(await loadSaveSnapshot(broken, { id: memory.id, memory }, async (snapshot) => snapshot)), notes: {} };
}

export async function joined(chunks) {
  const all = [];
  for await (const chunk of chunks) all.push(Buffer.from(chunk));
  return Buffer.concat(all).toString();
}
