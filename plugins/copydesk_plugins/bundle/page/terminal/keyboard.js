import { byId } from "../basics.js";
import { complete } from "./completion.js";

/** `stop` ends what is running, and says whether anything was. */
export function listenToKeys(shell, stop) {
  const input = byId("command");
  const keys = new Map(Object.entries({
    ArrowUp: () => (input.value = shell.history.walk(1, input.value)),
    ArrowDown: () => (input.value = shell.history.walk(-1, input.value)),
    "Ctrl+l": () => shell.screen.clear(),
    "Ctrl+c": () => stop() || (input.value = ""),
    async Tab() {
      const line = input.value;
      const typed = line.slice(0, input.selectionStart);
      const { completed, choices } = await complete(typed, shell);
      if (input.value !== line) return;
      if (completed === typed && choices.length) shell.screen.print(choices.join("  "), "note");
      input.setRangeText(completed, 0, typed.length, "end");
    },
  }));

  byId("line").addEventListener("submit", (event) => {
    event.preventDefault();
    shell.enter(input.value);
    input.value = "";
  });

  byId("line").parentElement.addEventListener("keydown", (event) => {
    const key = (event.ctrlKey ? "Ctrl+" : "") + event.key;
    if (event.shiftKey || event.altKey || event.metaKey || event.isComposing || !keys.has(key)) return;
    if (!event.ctrlKey && event.target !== input) return;
    // Tab on an empty line moves the focus, and Ctrl+C on a selection copies it.
    if (key === "Tab" && !input.value) return;
    if (key === "Ctrl+c" && (String(getSelection()) || input.selectionStart < input.selectionEnd)) return;
    event.preventDefault();
    keys.get(key)();
  });

  byId("keys").addEventListener("click", ({ target }) => {
    input.focus();
    keys.get(target.value)?.();
  });
  byId("stop").addEventListener("click", () => {
    input.focus();
    stop();
  });
  byId("output").addEventListener("click", () => String(getSelection()) || input.focus());
}
