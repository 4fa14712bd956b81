// JSON as a model or a person writes it.
import { isObject, jsonOrNull } from "../basics.js";

export const plain = (name) => name.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
export const cut = (text, length) => [...text.slice(0, 2 * length)].slice(0, length).join("");
export const unique = (items) => [...new Set(items)];
export const textOf = (value) => (/string|number/.test(typeof value) ? `${value}`.trim() : "");
export const listOf = (value) => (Array.isArray(value) ? value : (value ?? "") === "" ? [] : [value]);

/** By keys in small letters without separators. A bare value goes under `bareKey`. */
export function fieldsOf(value, bareKey = "") {
  if (!isObject(value)) return { [bareKey]: value };
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [plain(key), each]));
}

const JSON_START = /\{\s*(?:["']|\/\/|\w+\s*:)|\[(?<!": ?\[)\s*\{/g;
const JSON_TOKEN = /\/\/[^\n]*|"[^"\\]*(?:\\.[^"\\]*)*"?|'[^'\\]*(?:\\.[^'\\]*)*'?|[\w.+-]+|\S/gs;
const PYTHON_WORDS = new Map([["True", "true"], ["False", "false"], ["None", "null"]]);

/** The whole values among prose and fences, with slips repaired. Never a part of a broken one. */
export function jsonIn(text) {
  const found = [];
  for (JSON_START.lastIndex = 0; ; JSON_START.lastIndex = JSON_TOKEN.lastIndex) {
    const start = JSON_START.exec(text);
    if (!start) return found.filter(Boolean);
    JSON_TOKEN.lastIndex = start.index;
    const tokens = [];
    let depth = 0;
    do {
      const [token] = JSON_TOKEN.exec(text) ?? [];
      if (!token) return [];
      depth += /^[{[]/.test(token) - /^[}\]]/.test(token);
      if (token !== "," && !token.startsWith("//")) tokens.push(token);
    } while (depth);
    found.push(jsonOrNull(tokens.map(strictToken).join("")));
  }
}

/** Commas are put back where they belong. */
function strictToken(token, at, tokens) {
  const next = tokens[at + 1] ?? "]";
  const comma = /^[{[:]/.test(token) || /^[}\]:]/.test(next) ? "" : ",";
  if (!/^["']/.test(token)) return (next === ":" ? `"${token}"` : (PYTHON_WORDS.get(token) ?? token)) + comma;
  const mend = (part, valid) => valid ?? JSON.stringify(part === "\\'" ? "'" : part).slice(1, -1);
  return `"${token.slice(1, -1).replace(/(\\["\\/bfnrt]|\\u[\da-fA-F]{4})|\\'?|["\0-\x1f]/g, mend)}"${comma}`;
}
