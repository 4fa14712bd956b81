// From a line to words, and from words to what a command's usage asks for.
import { Refusal } from "../basics.js";

// An apostrophe inside a word opens no quote, since goals and comments are prose.
const WORD_PART = /\\(.?)|(?<=\p{L})'(?=\p{L})|'([^']*)('?)|"((?:\\.|[^"])*)("?)|[^\s>]/gsu;
const TOKEN = new RegExp(`>>?|(?:${WORD_PART.source})+`, "gsu");

/** Each token has its `text`, its `start` and `end` in the line, and says whether it `isBare` of quotes. */
export function tokenize(line) {
  return [...line.matchAll(TOKEN)].map(({ 0: raw, index: start }) => {
    let isOpen = false;
    const text = raw.replace(WORD_PART, (part, escaped, single, singleEnd, double, doubleEnd) => {
      isOpen ||= singleEnd === "" || doubleEnd === "";
      return escaped ?? single ?? double?.replace(/\\(["\\])/g, "$1") ?? part;
    });
    return { text, start, end: start + raw.length, isOpen, isBare: text === raw };
  });
}

export const escapeWord = (word) => word.replace(/[\s\\'">]/g, "\\$&");

/** Takes `> FILE` or `>> FILE` out of a line's tokens. */
export function parseLine(line) {
  const tokens = tokenize(line);
  if (tokens.some((token) => token.isOpen)) throw new Refusal("A quote is not closed.");
  const isArrow = (token) => token.isBare && token.text.startsWith(">");
  const at = tokens.findIndex(isArrow);
  if (at < 0) return { tokens };
  const [arrow, file] = tokens.splice(at, 2);
  if (!at || !file || [file, ...tokens].some(isArrow)) {
    throw new Refusal("Write COMMAND > FILE, or quote the >.");
  }
  return { tokens, redirect: { file: file.text, appends: arrow.text === ">>" } };
}

const OPTION_IN_USAGE = /\[--?([a-z]+)( [^\]]+)?\](\.\.\.)?/g;

/** A usage such as `rm [-r] [--as NAME]... PATH [MORE...]` is both the help and the grammar. */
export function parseArguments({ usage, ignores = "", isLiteral }, tokens) {
  const misuse = (fault) => new Refusal(`${fault} Usage: ${usage}`);
  const known = new Map([...usage.matchAll(OPTION_IN_USAGE)].map(([, name, ...rest]) => [name, rest]));
  const [words, options, rest] = [[], {}, [...tokens]];
  while (rest.length) {
    const { text, isBare } = rest.shift();
    if (isLiteral || !isBare || !/^--?[a-z]/i.test(text)) {
      words.push(text);
      continue;
    }
    for (const name of text.startsWith("--") ? [text.slice(2)] : text.slice(1)) {
      if (ignores.split(" ").includes(`-${name}`)) continue;
      if (!known.has(name)) throw misuse(`There is no option ${text}.`);
      const [takesValue, repeats] = known.get(name);
      if (takesValue && !rest.length) throw misuse(`${text} needs a value.`);
      const value = takesValue ? rest.shift().text : true;
      options[name] = repeats ? [...(options[name] ?? []), value] : value;
    }
  }
  const places = usage.replace(OPTION_IN_USAGE, "").trim().split(/ +/).slice(1);
  if (words.length < places.filter((place) => !place.startsWith("[")).length) throw misuse("Too few words.");
  if (words.length > places.length && !places.join().includes("...")) throw misuse("Too many words.");
  return { words, options };
}
