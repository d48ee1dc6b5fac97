// What the soak test's conversation says, and what it must then hold. It shares no code with the product.
import { randomFrom } from "../random.mjs";

export const ROOT_ID = "soak";

/** The name comes last, so that neither a preview nor a cut text has it. */
export const textOf = (name) => `${"Größe 🐋 and more words ".repeat(60)}said${name}end`;
export const namesIn = (text) => [...text.matchAll(/said([QA]\d+)end/g)].map(([, name]) => name);
export const isSummary = (name) => name.startsWith("S");

export function stepAt(seed, number) {
  const { pick, below } = randomFrom(`${seed} step ${number}`);
  // A fixed cycle, so that even a short run has every kind of step.
  const fixed = { 5: "in-place", 7: "undo", 11: "rotate" }[number % 12];
  const type = number < 5 ? "turn" : (fixed ?? pick([...Array(12).fill("turn"), "undo", "undo", "in-place", "rotate"]));
  return { type, turns: 1 + below(3), head: pick([0, 2]), tail: below(7) };
}

/** What the user saw and what the model sees, after each number of steps. */
export function statesOf(seed, steps) {
  const states = [{ said: [], context: [], sessions: 1 }];
  for (let number = 1; number <= steps; number++) {
    let { said, context, sessions } = states.at(-1);
    const { type, turns, head, tail } = stepAt(seed, number);
    if (type === "turn") {
      said = [...said, `Q${number}`, `A${number}`];
      context = [...context, `Q${number}`, `A${number}`];
    } else if (type === "undo") {
      const prompts = context.slice(context.findLastIndex(isSummary) + 1).filter((name) => name.startsWith("Q"));
      const gone = prompts.length > 0 ? context.slice(context.indexOf(prompts.slice(-turns)[0])) : [];
      [said, context] = [said, context].map((names) => names.filter((name) => !gone.includes(name)));
    } else {
      context = [...context.slice(0, head), `S${number}`, ...(tail > 0 ? context.slice(head).slice(-tail) : [])];
      if (type === "rotate") sessions++;
    }
    states.push({ said, context, sessions });
  }
  return states;
}
