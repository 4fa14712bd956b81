// All output passes through here, and only ever as text.
import { byId, count } from "../basics.js";

const MAX_ENTRIES = 1000;
const MAX_ENTRY_LENGTH = 100_000;
const MAX_TOTAL_LENGTH = 500_000;

export class Screen {
  #output = byId("output");
  #length = 0;
  #isFollowing = true;
  #willScroll = false;

  constructor() {
    this.#output.addEventListener("scroll", ({ target }) => {
      if (this.#willScroll) return;
      this.#isFollowing = target.scrollHeight - target.scrollTop - target.clientHeight < 40;
    });
    new ResizeObserver(() => this.#follow()).observe(this.#output);
  }

  /** The kind is command, output, note or error. */
  print(text, kind = "output") {
    const entry = document.createElement("div");
    entry.className = kind;
    entry.textContent = text.slice(0, MAX_ENTRY_LENGTH);
    this.#output.append(entry);
    this.#length += entry.textContent.length;
    while (this.#output.childElementCount > MAX_ENTRIES || this.#length > MAX_TOTAL_LENGTH) {
      this.#length -= this.#output.firstChild.textContent.length;
      this.#output.firstChild.remove();
    }
    const rest = text.length - MAX_ENTRY_LENGTH;
    if (rest > 0) this.print(`${count(rest, "more character")} not shown.`, "note");
    this.#isFollowing ||= kind === "command";
    this.#follow();
  }

  clear() {
    this.#output.replaceChildren();
    this.#length = 0;
  }

  /** Someone who has scrolled up to read is left there. */
  #follow() {
    if (!this.#isFollowing || this.#willScroll) return;
    this.#willScroll = true;
    requestAnimationFrame(() => {
      this.#output.scrollTop = this.#output.scrollHeight;
      this.#willScroll = false;
    });
  }
}
