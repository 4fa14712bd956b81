// The review's keyboard shortcuts. Most press the control that has the key in its `data-key`.

const changes = [...document.querySelectorAll(".review-change")];
const choice = document.getElementById("use-keys");
const STORED = "copydesk.shortcuts";
const PAGER = { n: "[rel=next]", p: "[rel=prev]" };

export const current = () => document.querySelector(".review-change.current");

function mark(change) {
  current()?.classList.remove("current");
  change.classList.add("current");
  document.querySelector(".review-jumps .current")?.classList.remove("current");
  const first = change.closest("section").querySelector(".review-change");
  const entry = document.querySelector(`.review-jumps [href="#${first.id}"]`).parentElement;
  entry.classList.add("current");
  entry.parentElement.scrollTop = entry.offsetTop - entry.parentElement.clientHeight / 2;
}

export function goTo(change) {
  if (!change) return;
  change.focus({ preventScroll: true });
  mark(change);
  const { top, bottom } = change.getBoundingClientRect();
  if (top < 110 || bottom > innerHeight - 90) change.scrollIntoView({ block: "start" });
}

function step(by) {
  const firstInView = () => changes.find((change) => change.getBoundingClientRect().bottom > 110);
  goTo(current() ? changes[changes.indexOf(current()) + by] : firstInView());
}

document.addEventListener("focusin", ({ target }) => {
  const change = target.closest(".review-change");
  if (change) mark(change);
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isElsewhere = target.closest("input:not([type=checkbox]), textarea, select, dialog, #copilot, .review-slot");
  if (!choice.checked || isElsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "j" || key === "k") return step(key === "j" ? 1 : -1);
  const selector = PAGER[key] ?? `[data-key="${CSS.escape(key)}"]`;
  const control = current()?.querySelector(selector) ?? document.querySelector(`${selector}:not(.review-change *)`);
  if (!control?.checkVisibility()) return;
  event.preventDefault();
  if (key === "/") control.focus();
  else control.click();
  if (key === "a" || key === "d") step(1);
});

choice.checked = localStorage.getItem(STORED) !== "off";
choice.addEventListener("change", () => localStorage.setItem(STORED, choice.checked ? "on" : "off"));
goTo(changes.find((change) => `#${change.id}` === location.hash));
