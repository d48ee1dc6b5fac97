/** A secret that stands bare, because the message or the command before it asked for one. */
import { rewriteJson } from "../json-text.js";
import { FOREIGN_WORD } from "./foreign-words.js";
import { judgeName, type SecretName } from "./names.js";
import { hasLetterAndDigit, isSecretValue, isStandIn, isUnlikeAName, looksLikeCredential } from "./values.js";

type Kind = SecretName["kind"];

/** A longer text is no bare answer. */
const LONGEST_ANSWER = 4096;
const MOST_WORDS = 10;

/** The strings of a JSON text under one of these names. Undefined if it is no JSON. */
function fieldsOf(text: string, names: RegExp): string[] | undefined {
  const fields: string[] = [];
  const json = rewriteJson(text, (value, name) => {
    if (name && names.test(name)) fields.push(value);
    return value;
  });
  return json === undefined ? undefined : fields;
}

function kindNamedIn(text: string): Kind | undefined {
  const foreign = FOREIGN_WORD.exec(text);
  const names = (text.match(/(?:(?:api|access|secret|private|license) )?[\w-]+/gi) ?? []).map(judgeName);
  const kinds = names.flatMap((name) => (name && name.certainty !== "maybe" ? name.kind : []));
  if (foreign?.[1] || kinds.includes("password") || /\bPIN\b/.test(text)) return "password";
  return foreign ? "secret" : kinds.findLast((kind) => kind !== "cookie" && kind !== "authorization");
}

const MAKES_ONE =
  /\b(?:openssl rand|pwgen|op read|wg genkey|get-secret-value|--with-decryption|vault (?:kv get|read))\b/;
/** These print names, counts and digests, whatever they are asked about. */
const TELLS_ABOUT =
  /(?:^|\|)\s*(?:git (?!config|credential)|(?:ls|find|wc|stat|which|basename|\w+sum|docker (?:run|ps|build))\b)/;

function kindOfCommand(command: string): Kind | undefined {
  const last =
    command
      .trim()
      .slice(-500)
      .split(/&&|[;\n]/)
      .at(-1) ?? "";
  return TELLS_ABOUT.test(last) ? undefined : (kindNamedIn(last) ?? (MAKES_ONE.test(last) ? "secret" : undefined));
}

const REQUEST = /\b(?:what(?:'s| is| was)|enter|type|paste|provide|send|give|tell|share|need)\b|:\W{0,3}$/i;
const REPLY =
  /^(?:cancel|continue|proceed|thanks|please|nothing|unknown|forgot|forgotten|nevermind|already|default|generate|skipped|changed|updated|entered|correct|sorry|later|ready|retry|again|empty|blank|abort)$/i;

/** The secrets in `answer`. `question` is the text of the message before it, or the arguments of its tool call. */
export function secretsInAnswer(question: string, answer: string): { secret: string; kind: Kind }[] {
  if (answer.length > LONGEST_ANSWER) return [];
  const commands = fieldsOf(question, /^(?:command|cmd|code|path|file_?path)$/i);
  // Most answers are results, and their call is quicker to judge than they are.
  const ofCommand = commands?.length ? kindOfCommand(commands.join(" ")) : undefined;
  if (commands?.length && !ofCommand) return [];

  const said = (fieldsOf(answer, /^(?:output|stdout|content|text|result|value|\w*response|answer)$/) ?? [answer]).join(
    " ",
  );
  const words = said
    .replace(/^ *1[|→\t]/, "")
    .replace(/```\w*/g, "")
    .trim()
    .split(/[\s，。：]+/, MOST_WORDS + 1);
  if (words.length > (ofCommand ? 1 : MOST_WORDS)) return [];

  const asked = commands ? (fieldsOf(question, /^(?:question|prompt)$/) ?? []).join(" ") : question;
  const sentences = asked.slice(-600).split(/(?<=[.?!]\s|[\n。？])/);
  const request = sentences.filter((each) => /[?？؟请]|ください/.test(each) || REQUEST.test(each)).join(" ");
  const kind = ofCommand ?? kindNamedIn(request);
  if (!kind) return [];

  const isSecret = (word: string): boolean => {
    if (isStandIn(word) || !/^[!-~]+$/.test(word)) return false;
    if (kind !== "password") return looksLikeCredential(word) && isUnlikeAName(word);
    if (isSecretValue({ kind, certainty: "likely" }, word)) return true;
    const isAskedFor =
      words.length === 1 && (REQUEST.test(request) || /^(?:echo|printenv|cat) /.test(commands?.[0] ?? ""));
    return (
      isAskedFor &&
      !REPLY.test(word) &&
      (word.length >= 6 ? /^[\w-]+$/.test(word) || hasLetterAndDigit(word) : /^\d{4}/.test(word))
    );
  };
  const bare = words.map((word) => word.replace(/^["'`]|^\*\*|(?:["'`]|\*\*)?[.,]?$/g, ""));
  return bare.filter(isSecret).map((secret) => ({ secret, kind }));
}
