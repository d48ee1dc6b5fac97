/** Days and weeks in this machine's time zone. A time is in epoch seconds, and a day is the time at which it starts. */

const two = (number: number): string => String(number).padStart(2, "0");

/** `2026-07-05` */
export function dateOf(time: number): string {
  const date = new Date(time * 1000);
  return `${String(date.getFullYear()).padStart(4, "0")}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

export function addDays(time: number, days: number): number {
  const date = new Date(time * 1000);
  date.setDate(date.getDate() + days);
  return date.setHours(0, 0, 0, 0) / 1000;
}

/** The Monday of the week that has this time. */
export const weekOf = (time: number): number => addDays(time, -((new Date(time * 1000).getDay() + 6) % 7));

function formatting(options: Intl.DateTimeFormatOptions): (time: number) => string {
  const format = new Intl.DateTimeFormat("en-GB", options);
  return (time) => (time > 0 && time < 1e12 ? format.format(time * 1000) : "");
}

export const clockOf = formatting({ timeStyle: "short" });
export const shortDateOf = formatting({ dateStyle: "medium" });
export const monthOf = formatting({ month: "short" });
const longDateOf = formatting({ dateStyle: "full" });

export function dayNameOf(time: number): string {
  const now = Date.now() / 1000;
  if (dateOf(time) === dateOf(now)) return "Today";
  return dateOf(time) === dateOf(addDays(now, -1)) ? "Yesterday" : longDateOf(time) || "No date";
}
