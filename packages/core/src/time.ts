import { UsageError } from "./errors.js";

const ISO_TIME =
  /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)?\s*(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** Epoch seconds of an ISO 8601 time, to the microsecond. Without a zone it is local time. */
export function parseIsoTime(text: string): number | undefined {
  const match = ISO_TIME.exec(text.trim());
  if (!match) return undefined;
  const [, year, month, day, hour = "00", minute = "00", second = "00", fraction = "0", zone = ""] = match;
  const date = `${year}-${month}-${day}`;
  // Date.parse rolls 30 February over into March.
  if (new Date(date).getUTCDate() !== Number(day)) return undefined;
  const offset =
    zone.length > 1 ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}` : zone.toUpperCase();
  const whole = Date.parse(`${date}T${hour}:${minute}:${second}${offset}`) / 1000;
  return Number.isNaN(whole) ? undefined : whole + Number(`0.${fraction}`);
}

const UNITS: [RegExp, number][] = [
  [/^(s|secs?|seconds?)$/, 1],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(h|hrs?|hours?)$/, 3600],
  [/^(d|days?|)$/, 86_400],
  [/^(w|wks?|weeks?)$/, 604_800],
];

/** Hermes' time grammar: an age such as `90m` or `2.5d` (a bare number is days), or an ISO 8601 time. */
export function parseMoment(text: string, now: number = Date.now() / 1000): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?|\.\d+)\s*([a-z]*)$/.exec(text.trim().toLowerCase()) ?? [];
  const seconds = amount && UNITS.find(([name]) => name.test(unit))?.[1];
  const moment = seconds ? now - Number(amount) * seconds : parseIsoTime(text);
  if (moment !== undefined) return moment;
  throw new UsageError(`'${text}' is not a time. Use an age such as 30m, 5h, 2d or 1w, or a date such as 2026-07-05.`);
}

let lastDay = { day: -1, date: "" };
const twoDigits = (value: number): string => `${value < 10 ? "0" : ""}${Math.floor(value)}`;

/** `2026-07-05T12:00:00Z`, or undefined for a time that no calendar shows. */
export function isoTime(seconds: number | undefined): string | undefined {
  if (seconds === undefined || !(seconds >= 0 && seconds < 253_402_300_800)) return undefined;
  // A transcript asks for every message, and a Date is slow to format.
  const [day, second] = [Math.floor(seconds / 86_400), Math.floor(seconds % 86_400)];
  if (day !== lastDay.day) lastDay = { day, date: new Date(day * 86_400_000).toISOString().slice(0, 10) };
  return `${lastDay.date}T${twoDigits(second / 3600)}:${twoDigits((second / 60) % 60)}:${twoDigits(second % 60)}Z`;
}

/** `20260705_143000` in local time, as Hermes spells it in ids and file names. */
export function localStamp(): string {
  const date = new Date();
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "_");
}

/** The time of a session's nth message when a file has none. They differ, or a repeated prompt could pass for a copy. */
export function madeUpTime(startedAt: number, number: number): number {
  return startedAt + number / 1000;
}
