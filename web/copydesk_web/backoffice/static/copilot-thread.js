// Keeping the copilot's conversation up to date, without losing the reader's place in it.

import { parse } from "./copydesk.js";

const thread = document.getElementById("copilot-thread");
const sources = new WeakMap();

/** Make these the children from `start` on. One that is as it was stays, with its selection and focus. */
function patch(parent, fresh, start = 0) {
  const old = [...parent.children].slice(start);
  const wasAtEnd = thread.scrollHeight - thread.scrollTop - thread.clientHeight < 40;
  const calls = (element) => (element.matches("details") ? [element] : [...element.querySelectorAll("details")]);
  const twins = fresh.map((element, number) => (element.id ? old.find(({ id }) => id === element.id) : old[number]));
  for (const gone of old) if (!twins.includes(gone)) gone.remove();
  fresh.forEach((element, number) => {
    const twin = twins[number];
    if (sources.get(twin) === element.outerHTML) return;
    sources.set(element, element.outerHTML);
    if (!twin) return parent.insertBefore(element, parent.children[start + number] ?? null);
    calls(twin).forEach(({ open }, index) => calls(element)[index]?.toggleAttribute("open", open));
    const hadFocus = twin.contains(document.activeElement);
    twin.replaceWith(element);
    if (hadFocus) (element.querySelector(":scope > summary") ?? element).focus({ preventScroll: true });
  });
  if (wasAtEnd && thread.querySelector("article")) thread.scrollTop = thread.scrollHeight;
}

export const clear = () => thread.replaceChildren();

export const show = (fresh) => patch(thread, [...fresh.children]);

export function grow({ start, html, activity }) {
  const turn = thread.lastElementChild;
  sources.delete(turn);
  turn.querySelector(".copilot-activity").textContent = activity || "Working…";
  patch(turn.querySelector(".copilot-parts"), [...parse(html).body.children], start);
}

/** Have screen readers say what is new in the last turn, now that it is whole. */
export function announce() {
  const spoken = document.getElementById("copilot-spoken");
  const turn = thread.lastElementChild;
  const isNews = spoken.dataset.told !== turn.id;
  const parts = turn.querySelectorAll(isNews ? ".prose, [data-spoken]" : "[data-spoken]");
  spoken.textContent = [...parts].map(({ textContent }) => textContent).join(" ");
  if (!turn.querySelector(".copilot-question")) spoken.dataset.told = turn.id;
}
