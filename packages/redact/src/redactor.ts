import { CleanTexts } from "./clean-texts.js";
import type { Finding } from "./finding.js";
import { type Rewrite, rewriteJson } from "./json-text.js";
import { KnownSecrets, SHORTEST_KNOWN } from "./known-secrets.js";
import { findAcrossStrings } from "./rules/across-strings.js";
import { findAssignments } from "./rules/assignments.js";
import { findByContext } from "./rules/by-context.js";
import { findByShape } from "./rules/by-shape.js";
import { findInValue } from "./rules/credentials.js";
import { judgeName } from "./rules/names.js";
import { type Finder, ownFinders } from "./rules/own-rules.js";
import { findPrivateKeys } from "./rules/private-keys.js";
import { isCommon, isDistinctive, isStandIn, isUnlikeAName, looksRandom } from "./rules/values.js";
import { type Sighting, sightingAt, suspectsIn } from "./suspects.js";
import { isBareImage, MASK, searchable, withoutCodes } from "./views.js";

export interface RedactorOptions {
  /** The user's own words, and patterns as `/…/`. */
  extra?: string[];
  /** Strings that are structure, such as field names. They are never masked where they are a whole string. */
  keep?: Iterable<string>;
  /** Also masks account names, e-mail addresses and IP addresses, as the kinds `user`, `email` and `ip`. */
  personal?: boolean;
  /** Words that are never masked, whatever rule finds them. Case does not matter. */
  allow?: string[];
  /** Called for every place that `mask` masks. */
  onMask?: (found: Masked) => void;
}

export interface Masked extends Sighting {
  kind: string;
  mask: string;
}

interface Secret {
  kind: string;
  /** Given when it is first masked. */
  mask?: string;
}

type Span = { start: number; end: number; secret: Secret };

/** In this order, so that the most telling rule names the kind. */
const FINDERS: Finder[] = [findPrivateKeys, findByShape, findByContext, findAssignments];

/** JSON inside JSON is decoded this many times over, and is plain text below that. */
const MAX_LAYERS = 8;
/** A longer secret is recognised elsewhere by this much of its start and of its end. */
const LONGEST_REMEMBERED = 4096;
/** Looking a text up in a set reads all of it, and no field name is longer than this. */
const LONGEST_KEPT = 100;

/** What the rules find in such a value depends on its text alone. */
const isUnnamedText = (value: unknown, name: string | undefined): value is string =>
  typeof value === "string" && !(name && judgeName(name));

/**
 * Masks secrets in two passes. Show it everything with `learn`, then ask for it again with `mask`: that way a secret
 * is also masked where it stood bare, long before anything showed it to be one.
 */
export class Redactor {
  readonly #secrets = new Map<string, Secret>();
  readonly #known = new KnownSecrets<Secret>();
  readonly #masked: Secret[] = [];
  readonly #clean = new CleanTexts();
  #highestNumber = 0;

  private constructor(
    private readonly finders: Finder[],
    private readonly keep: ReadonlySet<string>,
    private readonly allowed: ReadonlySet<string>,
    private readonly onMask: RedactorOptions["onMask"],
  ) {}

  static async create({ extra = [], keep = [], allow = [], onMask }: RedactorOptions = {}): Promise<Redactor> {
    return new Redactor(
      [...FINDERS, ...(await ownFinders(extra))],
      new Set(keep),
      new Set(allow.map((word) => word.toLowerCase())),
      onMask,
    );
  }

  /** Takes note of the secrets in a text or any JSON value. `name` is the key that it stands under. */
  learn(value: unknown, name?: string): void {
    let isClean = true;
    this.#walk(value, name, (text, key) => {
      for (const { 1: number } of text.includes("[REDACTED ") ? text.matchAll(MASK) : []) {
        this.#highestNumber = Math.max(this.#highestNumber, Number(number));
      }
      const plain = withoutCodes(text);
      for (const view of plain === text ? [text] : [text, plain]) {
        const findings = this.#find(view, key);
        for (const finding of findings) this.#secretOf(view.slice(finding.start, finding.end), finding, true);
        isClean &&= findings.length === 0 && view === text;
      }
      return text;
    });
    const json = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
    for (const [secret, kind] of findAcrossStrings(json)) if (isDistinctive(secret)) this.remember(secret, kind);
    if (isClean && isUnnamedText(value, name)) this.#clean.add(value);
  }

  /** Like `learn`, for a file of settings: there a long random value is a secret whatever its name. */
  learnSettings(settings: unknown): void {
    this.learn(settings);
    this.#walk(settings, undefined, (text, key) => {
      // The user has said what these are, so a plain word counts too.
      for (const { start, end, kind } of this.#find(text, key)) {
        if (kind !== "custom" && end - start >= 8 && !isCommon(text.slice(start, end)))
          this.remember(text.slice(start, end), kind);
      }
      const isRandom = key && text.length >= 20 && /^[\w+/=-]+$/.test(text) && looksRandom(text) && !isStandIn(text);
      if (isRandom && !/model|default|(?:_|^)id$|public/i.test(key)) this.remember(text, "secret");
      return text;
    });
  }

  /**
   * Learns from a file of settings as it is spelled. A parser drops keys that may still work, in comments and
   * overridden lines. Comments also have much that only looks assigned, so this takes only what is no name.
   */
  learnSettingsText(text: string): void {
    for (const finding of this.#find(text, undefined)) {
      const secret = text.slice(finding.start, finding.end);
      if (isUnlikeAName(secret)) this.#secretOf(secret, finding, true);
    }
  }

  /** Masks this text wherever it stands, unless it is so short that it would be found by chance. */
  remember(text: string, kind: string): void {
    if (text.length >= SHORTEST_KNOWN) this.#known.add(text, this.#secretOf(text, { kind }, true));
  }

  /** The same value with its secrets masked. JSON inside a string is masked by value, and still parses. */
  mask<T>(value: T, name?: string): T {
    // The rules need not search it again. Only a secret that is known from elsewhere can be in it.
    const isClean = isUnnamedText(value, name) && this.#clean.has(value);
    if (isClean && !this.#known.mayBeIn(value)) return value;
    return this.#walk(value, name, (text, key) => {
      if (isClean) return this.#maskText(text, []);
      // Colours can split a secret, as grep's do, and a transcript would join it again. Such a text loses them.
      const plain = withoutCodes(text);
      const masked = this.#maskText(plain, this.#find(plain, key));
      if (plain === text) return masked;
      const rest = masked === plain ? text : masked;
      return this.#maskText(rest, this.#find(rest, undefined));
    }) as T;
  }

  /** What looks random in a masked text, but was left. */
  suspects(maskedText: string): Sighting[] {
    return suspectsIn(maskedText);
  }

  /** How many different secrets of each kind have been masked. */
  counts(): Record<string, number> {
    const counts: Record<string, number> = {};
    for (const { kind } of this.#masked) counts[kind] = (counts[kind] ?? 0) + 1;
    return counts;
  }

  #walk(value: unknown, name: string | undefined, visit: Rewrite): unknown {
    const inLayer =
      (layer: number): Rewrite =>
      (text, key) => {
        const isKept = text.length <= LONGEST_KEPT && this.keep.has(text) && !(key && judgeName(key));
        if (text === "" || isKept || isBareImage(text)) return text;
        return (layer < MAX_LAYERS ? rewriteJson(text, inLayer(layer + 1), key) : undefined) ?? visit(text, key);
      };
    if (typeof value === "string") return inLayer(0)(value, name);
    if (typeof value !== "object" || value === null) return value;
    const json = JSON.stringify(value);
    const rewritten = rewriteJson(json, inLayer(1), name) ?? json;
    return rewritten === json ? value : JSON.parse(rewritten);
  }

  #find(text: string, key: string | undefined): Finding[] {
    const found: Finding[] = [];
    const searched = searchable(text);
    for (const finder of this.finders) finder(searched, found);
    const name = key === undefined ? undefined : judgeName(key);
    if (name) findInValue(name, searched, 0, found);
    return found;
  }

  #secretOf(text: string, { kind, aliases = [] }: Pick<Finding, "kind" | "aliases">, isLearning: boolean): Secret {
    const identity = kind === "custom" ? text.toLowerCase() : text;
    const existing =
      this.#secrets.get(identity) ?? (kind === "private-key" ? this.#secrets.get(aliases.at(-1) ?? "") : undefined);
    if (existing) return existing;
    const secret: Secret = { kind };
    // A slice would keep the whole text that it came from in memory.
    const own = (slice: string): string => Buffer.from(slice, "utf16le").toString("utf16le");
    this.#secrets.set(own(identity), secret);
    if (!isLearning || kind === "custom") return secret;
    const encoded = encodeURIComponent(text.toWellFormed());
    // Python and curl encode these too.
    const strictly = encoded.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
    const spellings = kind === "private-key" ? [] : [text, encoded, strictly, JSON.stringify(text).slice(1, -1)];
    for (const spelling of new Set([...spellings, ...aliases].filter(isDistinctive))) {
      if (!this.#secrets.has(spelling)) this.#secrets.set(own(spelling), secret);
      this.#known.add(spelling.slice(0, LONGEST_REMEMBERED), secret);
      if (spelling.length > LONGEST_REMEMBERED) this.#known.add(spelling.slice(-LONGEST_REMEMBERED), secret);
    }
    return secret;
  }

  /** The spaces keep scanners from taking `user:[mask]@host` for a URL that still has its password. */
  #maskOf(secret: Secret): string {
    if (!secret.mask) secret.mask = `[REDACTED ${secret.kind} ${this.#highestNumber + this.#masked.push(secret)}]`;
    return secret.mask;
  }

  #maskText(text: string, findings: Finding[]): string {
    const spans: Span[] = findings.map((found) => {
      return { ...found, secret: this.#secretOf(text.slice(found.start, found.end), found, false) };
    });
    this.#known.find(searchable(text), (start, end, secret, isWhole) => {
      if (isWhole || isDistinctive(text.slice(start, Math.min(end, start + 20)))) spans.push({ start, end, secret });
    });
    if (spans.length === 0) return text;
    let [masked, done] = ["", 0];
    // Where findings overlap, the first and longest gives the mask, and it covers them all.
    for (const { start, end, secret } of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (this.allowed.has(text.slice(start, end).toLowerCase())) continue;
      if (start >= done) {
        const mask = this.#maskOf(secret);
        masked += text.slice(done, start) + mask;
        this.onMask?.({ kind: secret.kind, mask, ...sightingAt(text, start, end) });
      }
      done = Math.max(done, end);
    }
    return masked + text.slice(done);
  }
}
