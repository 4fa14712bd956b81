/** Something that the user can put right. Its message is shown as it is. */
export class Refusal extends Error {}

export const byId = (id) => document.getElementById(id);
export const now = () => new Date().toISOString();
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const spellJson = (value) => JSON.stringify(value, null, 2);
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

export function shorten(text, length) {
  const line = text.trim().replace(/\s+/g, " ");
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

/** Rows as lines, with their cells in columns. */
export function columns(rows) {
  const widths = rows[0]?.map((_, index) => Math.max(...rows.map((row) => row[index].length)));
  return rows.map((row) => row.map((cell, at) => cell.padEnd(widths[at])).join("  ").trimEnd()).join("\n");
}

/** A page served over plain HTTP has no crypto.randomUUID. */
export function uuid() {
  const digit = () => crypto.getRandomValues(new Uint8Array(1))[0] % 16;
  const fill = (place) => (place === "x" ? digit() : 8 + (digit() % 4)).toString(16);
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, fill);
}

let lastTick = 0;

/** Sorts by time, and clashes with no other tab's. */
export function orderedId() {
  lastTick = Math.max(lastTick + 1, Date.now());
  return `${lastTick}-${uuid().slice(0, 8)}`;
}

/** Gives a function that runs its jobs one after another. */
export function oneAtATime() {
  let last = Promise.resolve();
  return (job) => {
    const result = last.then(job);
    last = result.catch(() => {});
    return result;
  };
}

export function jsonOrNull(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
