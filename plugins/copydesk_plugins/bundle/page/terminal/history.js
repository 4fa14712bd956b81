import { orderedId } from "../basics.js";

const MAX_HISTORY = 500;

/** Each line is a record of its own, so that tabs add to one history. */
export class CommandHistory {
  lines = [];
  #stepsBack = 0;
  #draft = "";

  constructor(store) {
    this.store = store;
  }

  async load() {
    this.lines.unshift(...(await this.store.all("history")));
  }

  /** Up finds the line at once. Gives the function that stores it. */
  add(line) {
    this.#stepsBack = 0;
    if (!line.trim() || line === this.lines.at(-1)) return () => {};
    this.lines = [...this.lines, line].slice(-MAX_HISTORY);
    return () => this.store.transact(async (stored) => {
      stored.put("history", orderedId(), line);
      for (const key of (await stored.keys("history")).slice(0, -MAX_HISTORY)) stored.delete("history", key);
    });
  }

  clear() {
    this.lines = [];
    return this.store.transact(async (stored) => {
      for (const key of await stored.keys("history")) stored.delete("history", key);
    });
  }

  /** The line some steps further back. Coming forward again ends at what was being typed. */
  walk(steps, typed) {
    if (!this.#stepsBack) this.#draft = typed;
    this.#stepsBack = Math.max(0, Math.min(this.lines.length, this.#stepsBack + steps));
    return this.#stepsBack ? this.lines.at(-this.#stepsBack) : this.#draft;
  }
}
