import { Redactor } from "../src/index.js";

/** The texts of a conversation, with § for each mask. Each text is taken as the answer to the one before. */
export async function plain(texts, options = {}) {
  const redactor = await Redactor.create(options);
  for (const [at, text] of texts.entries()) {
    redactor.learn(text);
    redactor.learnAnswer(texts[at - 1] ?? "", text);
  }
  return texts.map((text) => redactor.mask(text).replace(/\[REDACTED [\w-]+ \d+\]/g, "§"));
}
