import { escapeWord, tokenize } from "./words.js";

/** Completes the last word of `typed` as far as its `choices` agree. */
export async function complete(typed, { commands, files }) {
  const tokens = tokenize(typed);
  const isInWord = tokens.at(-1)?.end === typed.length && !typed.endsWith(">");
  const { text, start } = isInWord ? tokens.pop() : { text: "", start: typed.length };
  const command = commands.get(tokens[0]?.text);
  const folder = text.slice(0, text.lastIndexOf("/") + 1);

  let offered;
  if (!tokens.length || tokens[0].text === "help") offered = [...commands.keys()];
  else if (text.startsWith("-")) offered = command?.usage.match(/--[a-z]+/g) ?? [];
  else if (tokens.length === 1 && command?.completions) offered = await command.completions().catch(() => []);
  else offered = (await files.list(folder || ".").catch(() => [])).map((name) => folder + name);

  const choices = offered.filter((choice) => choice.startsWith(text));
  if (!choices.length) return { completed: typed, choices };
  const shared = [...choices[0]];
  while (!choices.every((choice) => choice.startsWith(shared.join("")))) shared.pop();
  const ending = choices.length === 1 && shared.at(-1) !== "/" ? " " : "";
  return { completed: typed.slice(0, start) + escapeWord(shared.join("")) + ending, choices };
}
