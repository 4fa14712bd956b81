// Runs lines in the order that they were entered.
import { Refusal, byId, columns, oneAtATime } from "../basics.js";
import { parseArguments, parseLine } from "./words.js";

const MAX_LINE_LENGTH = 20_000;
const KEYS_HELP = `Up and Down walk the history, Tab completes, Ctrl+C stops a run, and Ctrl+L clears.
Quotes keep words together. "> FILE" and ">> FILE" save output. "help COMMAND" shows its options.`;

const nameOf = (command) => command.usage.split(" ")[0];

export class Shell {
  commands = new Map();
  #groups = [];
  #unfinished = 0;
  #inTurn = oneAtATime();

  constructor(screen, files, history) {
    Object.assign(this, { screen, files, history });
    this.add("Terminal", [
      { usage: "help [COMMAND]", about: "List or explain commands", run: (call) => this.#help(call) },
      {
        usage: "echo [TEXT...]",
        about: "Print text",
        isLiteral: true,
        run: ({ words, print }) => print(words.join(" ")),
      },
      { usage: "clear", about: "Clear the screen", run: () => screen.clear() },
      {
        usage: "history [-c]",
        about: "List earlier commands, or with -c forget them",
        run: ({ options, print }) =>
          options.c ? history.clear() : print(columns(history.lines.map((line, at) => [`${at + 1}`, line]))),
      },
    ]);
  }

  /** A command has a `usage`, an `about` and `run`, and may have `details`, `completions` and `redact`. */
  add(title, commands) {
    this.#groups.push([title, commands]);
    for (const command of commands) this.commands.set(nameOf(command), command);
  }

  /** Lines that are entered meanwhile wait for `setUp`. */
  start(setUp) {
    return this.#inTurn(() => setUp().catch(this.#fail).finally(() => this.#showPrompt()));
  }

  enter(line) {
    const redacted = [...this.commands.values()].reduce((text, each) => each.redact?.(text) ?? text, line);
    const shown = redacted.slice(0, MAX_LINE_LENGTH);
    const remember = this.history.add(shown);
    this.#showPrompt(1);
    this.#inTurn(() => new Promise((letNextGo) => {
      this.screen.print(`${byId("prompt").textContent} ${shown}`, "command");
      const run = async () => {
        await remember();
        if (redacted !== line) throw new Refusal('That seems to hold a key. Give it with "model key" alone.');
        await this.#run(line, letNextGo);
      };
      run().catch(this.#fail).finally(() => {
        this.#showPrompt(-1);
        letNextGo();
      });
    }));
  }

  async #run(line, letNextGo) {
    if (line.length > MAX_LINE_LENGTH) throw new Refusal("The line is too long. Put long text in a file.");
    const { tokens: [name, ...rest], redirect } = parseLine(line);
    if (!name) return;
    const command = this.#find(name.text);
    const note = (text) => this.screen.print(text, "note");
    if (rest[0]?.text === "--help") return this.#help({ words: [name.text], print: note });

    const path = redirect && this.files.resolve(redirect.file);
    let written = "";
    let hasFailed = false;
    const write = (text) => {
      if (redirect) written += text;
      else if (text) this.screen.print(text.replace(/\n$/, ""));
    };
    const fail = (error) => {
      hasFailed = true;
      this.#fail(error);
    };
    const print = (text) => write(`${text}\n`);
    await command.run({ ...parseArguments(command, rest), write, print, note, fail, letNextGo });
    if (!redirect || (hasFailed && !written)) return;
    await this.files.update(path, (text = "") => (redirect.appends ? text : "") + written);
  }

  #find(name) {
    if (!this.commands.has(name)) throw new Refusal(`${name}: command not found. "help" lists the commands.`);
    return this.commands.get(name);
  }

  #help({ words: [name], print }) {
    if (name) {
      const { usage, about, details } = this.#find(name);
      return print([usage, `${about}.`, details].filter(Boolean).join("\n"));
    }
    for (const [title, commands] of this.#groups) {
      print([title, ...commands.map((each) => `  ${nameOf(each).padEnd(11)}${each.about}`), " "].join("\n"));
    }
    print(KEYS_HELP);
  }

  #showPrompt(begun = 0) {
    this.#unfinished += begun;
    byId("prompt").classList.toggle("note", this.#unfinished > 0);
    byId("prompt").textContent = `${this.files.current} $`;
  }

  #fail = (error) => {
    if (!(error instanceof Refusal)) console.error(error);
    this.screen.print(error.message, "error");
  };
}
