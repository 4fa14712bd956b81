// What single fields do: previews, formatting, images, suggested paths and prompts.

import { parse, send, toast } from "./copydesk.js";

const form = document.getElementById("page-form");
const boxOf = (part) => document.getElementById(part.closest("[data-slot]").dataset.slot);
const timers = new WeakMap();
let view = "Both";

/** Fill a part with the answer to the last of a burst of requests. */
function fill(part, address, body, wait = 200) {
  clearTimeout(timers.get(part));
  const timer = setTimeout(async () => {
    const answer = await send(address, body?.()).catch(() => {});
    const html = answer?.ok && (await answer.text());
    if (answer?.ok && timers.get(part) === timer) part.innerHTML = html;
  }, wait);
  timers.set(part, timer);
}

function preview(box, wait) {
  fill(box.nextElementSibling, `${form.action}/preview`, () => new URLSearchParams({ text: box.value }), wait);
}

function press(buttons, isPressed) {
  for (const each of buttons) each.ariaPressed = isPressed(each);
}

function showView() {
  const buttons = [...form.querySelectorAll("[data-view]")];
  const shown = view === "Both" && !buttons[1]?.offsetWidth ? "Write" : view;
  press(buttons, (each) => each.dataset.view === shown);
}

export function showPreviews() {
  for (const box of form.querySelectorAll(".editor-writer .writer")) {
    box.onscroll = () => {
      const pane = box.nextElementSibling;
      pane.scrollTop = (box.scrollTop / (box.scrollHeight - box.clientHeight)) * (pane.scrollHeight - pane.clientHeight);
    };
    preview(box, 0);
  }
  showView();
}

/** As if typed, so that Ctrl-Z takes it back. */
function write(box, text, start = 0, end = box.value.length) {
  const whole = box.value.slice(0, start) + text + box.value.slice(end);
  box.focus();
  box.setSelectionRange(start, end);
  if (document.activeElement === box) document.execCommand("insertText", false, text);
  if (box.value !== whole) box.value = whole;
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

function wrap(box, [before, after]) {
  let { selectionStart: start, selectionEnd: end, value } = box;
  if (!after) start = value.slice(0, start).lastIndexOf("\n") + 1;
  const text = value.slice(start, end);
  write(box, after ? before + text + after : text.replace(/^/gm, before), start, end);
  if (after) box.setSelectionRange(start + before.length, end + before.length);
}

function pickImage(box, kind) {
  const dialog = document.getElementById("picking");
  const [filter, list] = dialog.querySelectorAll("input, form");
  // Also on coming back from the tab in which one was uploaded.
  filter.oninput = filter.onfocus = () => fill(list, `${dialog.dataset.from}?as=${kind}&q=${encodeURIComponent(filter.value)}`);
  const at = box.selectionEnd;
  const gap = /^\n./.test(`\n${box.value}`.slice(at, at + 2)) ? "\n\n" : ""; // A heading must go on starting its line.
  dialog.onclose = () => dialog.returnValue && write(box, dialog.returnValue + gap, at, at);
  dialog.returnValue = list.innerHTML = "";
  dialog.showModal();
}

async function runPrompt(button, box) {
  const field = button.closest("[data-slot]");
  field.querySelector("[data-close]")?.click();
  const panel = document.getElementById("editor-action").content.firstElementChild.cloneNode(true);
  const [title, undo, close, results] = panel.querySelectorAll("b, button, [role]");
  const [stop, data] = [new AbortController(), new URLSearchParams(new FormData(form))];
  const [asked, start] = [box.value, box.selectionStart];
  const passage = "selects" in button.dataset ? asked.slice(start, box.selectionEnd).trim() : "";
  let before;
  data.set("prompt", button.dataset.prompt);
  data.set("slot", box.id);
  data.set("selection", passage);
  title.textContent = button.textContent + (passage && ", in the selection");
  button.closest("details").open = false;
  field.querySelector(box.matches(".writer") ? "header" : ".editor-control").after(panel);
  close.focus();
  panel.onclick = ({ target }) => {
    const pressed = target.closest("button");
    if (pressed === close) return stop.abort(), panel.remove(), box.focus();
    if (!pressed) return;
    if (undo.hidden) before = box.value;
    const at = before.indexOf(passage, before === asked ? start : 0);
    if (before !== asked && passage && before.split(passage).length !== 2) return toast("That passage has changed. Select it again.", "bad");
    const after = passage ? before.slice(0, at) + pressed.value + before.slice(at + passage.length) : pressed.value;
    write(box, (undo.hidden = pressed === undo) ? before : after);
    press(results.querySelectorAll("button"), (each) => each === pressed);
  };
  try {
    const answer = await send(`${form.action}/suggest`, data, { signal: stop.signal });
    const html = await answer.text();
    if (!answer.ok) throw new Error(parse(html).querySelector("main p")?.textContent ?? "That failed.");
    results.innerHTML = html;
  } catch (error) {
    Object.assign(results, { className: "fault", textContent: error.message });
  }
  close.textContent = "Close";
}

function suggestPath(title, path) {
  const bare = title.value.toLowerCase().normalize("NFD").replace(/(?<=[a-z])[\u0300-\u036f]+|['’]/g, "").normalize();
  const slug = bare.slice(0, 60).match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-");
  if (path.value && path.value !== path.dataset.suggested) return;
  path.value = path.dataset.suggested = slug ? `${title.closest("[data-folder]").dataset.folder}/${slug}` : "";
}

for (const type of ["input", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    if (target.dataset?.suggests) fill(target.list, target.dataset.suggests + encodeURIComponent(target.value));
    else if (type === "focusin") return;
    else if (target.matches(".editor-writer .writer")) preview(target);
    else if (target.closest("[data-folder]")) suggestPath(target, target.form.path);
  });
}

form?.addEventListener("change", ({ target }) => {
  const list = document.getElementById(target.dataset.addsTo);
  if (!list || !target.value.startsWith("/")) return;
  write(list, `${list.value}\n${target.value}`.trim());
  target.value = "";
});

form?.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const { wraps, picks, prompt, view: chosen } = button?.dataset ?? {};
  if (wraps) wrap(boxOf(button), wraps.split("|"));
  if (picks) pickImage(boxOf(button), picks);
  if (prompt) runPrompt(button, boxOf(button));
  if (chosen) (view = chosen), showView();
  target.closest(".editor-preview a")?.setAttribute("target", "_blank");
});

if (form) {
  showPreviews();
  new ResizeObserver(showView).observe(form);
}
