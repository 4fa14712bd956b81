// Reviewing without reloads. Every link and button here also works without it.

import { parse, send, swap, toast } from "./copydesk.js";
import { current, goTo } from "./review-keys.js";

const review = document.getElementById("review");
const all = (selector, within = review) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const boxes = () => all("[name=id]");

// The revision that the reviewer has seen. Only their own deeds raise it: any other rise is news.
let seen = Number(review.dataset.revision);

const found = () => Number(review.querySelector("[aria-current][data-found]")?.dataset.found ?? 0);
const foundAtFirst = found();

// One request at a time, so that a slow answer never replaces a newer one.
let queue = Promise.resolve();
let deeds = 0;
function inTurn(work) {
  return (queue = queue.then(work).catch((error) => toast(error.message, "bad")));
}

async function pageFrom(response, id) {
  const page = parse(await response.text());
  if (!page.getElementById(id)) throw new Error(page.querySelector("main p")?.textContent ?? "That failed. Try again.");
  return page;
}

async function fill(container, response) {
  container.replaceChildren(...(await pageFrom(response, "inline")).getElementById("inline").childNodes);
}

/** Bring the counts, notices and buttons up to date, and the diff of any change that has a new value. */
async function refresh(checks = false) {
  const address = new URL(review.dataset.state, location.href);
  for (const change of all(".review-change")) address.searchParams.append("id", change.id.slice("change-".length));
  if (checks) address.searchParams.set("check", "");
  const page = await pageFrom(await send(address), "overview");
  const { status, revision } = page.getElementById("overview").dataset;
  if (status !== byId("overview").dataset.status) return location.reload();

  const fresh = (part) => page.getElementById(part.id) ?? part;
  seen += all("[data-redo=working]").filter((head) => fresh(head).dataset.redo === "done").length;
  const newDiffs = all("[data-stamp]").filter((diff) => diff.dataset.stamp !== fresh(diff).dataset.stamp);
  await Promise.all(newDiffs.map(async (diff) => {
    await fill(diff, await send(fresh(diff).querySelector("a").getAttribute("href")));
    diff.dataset.stamp = fresh(diff).dataset.stamp;
  }));
  swap(page, all("[data-part]").filter((part) => !part.isEqualNode(fresh(part))).map((part) => part.id));
  if (byId("news")) byId("news").hidden = Number(revision) === seen;
  // A list of warnings or conflicts that was drawn before all were found is drawn again.
  const isIdle = Number(revision) === seen && !review.querySelector(".review-slot *, [name=id]:checked");
  if (checks && isIdle && !byId("overview").dataset.poll && found() > foundAtFirst) location.reload();
}

function poll() {
  const { poll: need } = byId("overview").dataset;
  if (!need || document.hidden) return setTimeout(poll, 500);
  // Errors are not shown: the next try may succeed.
  const work = () => refresh(need === "check").then(() => need === "check", () => false);
  inTurn(work).then((isUrgent) => setTimeout(poll, isUrgent ? 300 : 1500));
}

/** Whether something is typed but not saved. If so, say so there. */
function pointAtUnsaved() {
  const box = all(".review-slot textarea").find((each) => each.form.dataset.guard === "edited");
  box?.setCustomValidity("Save this first, or cancel it.");
  box?.reportValidity();
  for (const type of ["blur", "input"]) box?.addEventListener(type, () => box.setCustomValidity(""), { once: true });
  return Boolean(box);
}

function close(slot) {
  if (slot.contains(document.activeElement)) (slot.closest(".review-change") ?? byId("schedule"))?.focus();
  slot.replaceChildren();
}

async function open(link) {
  const slot = link.closest(".review-change, .review-bar").querySelector(".review-slot");
  const response = await send(link.href);
  if (pointAtUnsaved()) return;
  all(".review-slot").forEach(close);
  await fill(slot, response);
  const box = slot.querySelector("[data-caret]");
  box?.setSelectionRange(box.dataset.caret, box.dataset.caret); // At the first word that differs.
  box?.focus();
  slot.querySelector("[name=side], textarea, [type=datetime-local]")?.focus({ preventScroll: true });
  if (slot.closest(".review-change")) slot.scrollIntoView({ block: "nearest" });
}

async function expand(link) {
  const diff = link.closest(".review-diff");
  const response = await send(link.href);
  if (!link.isConnected) return;
  if (link === document.activeElement) diff.closest(".review-change").focus({ preventScroll: true });
  await fill(diff, response);
}

async function act(form, submitter, data) {
  const slot = form.closest(".review-slot");
  if (data.has("revision")) data.set("revision", seen);
  const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const response = await send(address, data, { headers: { "X-In-Place": "1" } });
  if (response.status !== 204) {
    await (slot ? fill(slot, response) : pageFrom(response, "inline"));
    return slot.querySelector("textarea, [type=datetime-local]").focus();
  }
  if (slot) close(slot);
  if (form === byId("selection")) select(false);
  if (response.headers.has("X-New-Revision")) seen += 1;
  await refresh();
}

function select(checked) {
  for (const box of [...boxes(), ...all("[name=all]:checked")]) box.checked = checked;
  showSelection();
}

function showSelection() {
  const number = boxes().filter((box) => box.checked).length;
  const everything = review.querySelector("[name=all]:checked");
  byId("selected").textContent = `${everything?.value ?? number} selected`;
  Object.assign(byId("select-shown"), { checked: number === boxes().length, indeterminate: number % boxes().length > 0 });
}

review.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.getAttribute("method") !== "post") return;
  if (form === byId("decision")) {
    form.elements.revision.value = seen;
    if (pointAtUnsaved()) return event.preventDefault();
    if (!deeds) return;
    event.preventDefault();
    return toast("Your last step is still being saved. Try again in a moment.", "warning");
  }
  event.preventDefault();
  if ("sending" in form.dataset) return;
  if (form.closest(".review-slot")) form.dataset.sending = "";
  const data = new FormData(form, submitter);
  deeds += 1;
  inTurn(() => act(form, submitter, data)).finally(() => {
    deeds -= 1;
    delete form.dataset.sending;
  });
});

let lastTicked;
review.addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches("[name=id]")) {
    const ends = [boxes().indexOf(target), boxes().indexOf(event.shiftKey && lastTicked ? lastTicked : target)];
    for (const box of boxes().slice(Math.min(...ends), Math.max(...ends))) box.checked = target.checked;
    if (event.shiftKey && lastTicked) lastTicked.checked = target.checked;
    for (const box of all("[name=all]")) box.checked = false;
    lastTicked = target;
    return showSelection();
  }
  if (target.id === "select-shown" || target.name === "all") return select(target.checked);
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const link = target.closest("a");
  if (target.matches("[aria-pressed=true]") && !deeds) event.preventDefault();
  else if (link?.matches("[data-inline]")) inTurn(() => open(link));
  else if (link?.matches(".review-more")) expand(link).catch((error) => toast(error.message, "bad"));
  else if (link?.matches(".review-slot .actions a")) close(link.closest(".review-slot"));
  else if (link?.matches(".review-jumps a")) goTo(byId(link.hash.slice(1)));
  else if (link?.id !== "show-keys") {
    if (link?.dataset.key === "v" && current()) link.hash = current().id;
    return;
  }
  if (link) event.preventDefault();
});

review.addEventListener("keydown", (event) => {
  const slot = event.target.closest(".review-slot");
  if (!slot || event.isComposing) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) slot.querySelector(".primary").click();
  const mayClose = () => !slot.querySelector("[data-guard=edited] textarea") || confirm("Discard what you typed?");
  if (event.key === "Escape" && mayClose()) close(slot);
});

const nearby = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    nearby.unobserve(target);
    expand(target).catch(() => {}); // Its link stays.
  }
}, { rootMargin: "800px" });
all("[data-lazy]").forEach((link) => nearby.observe(link));

for (const part of all(".review-all, #show-keys")) part.hidden = false;
if (byId("select-shown")) showSelection();
poll();
