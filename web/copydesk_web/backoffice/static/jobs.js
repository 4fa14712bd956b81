// Bulk jobs: a live estimate, and a job's progress.

import { parse, send, swap } from "./copydesk.js";
import { follow } from "./stream.js";

const pause = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/** One `work` at a time. Calls that arrive meanwhile lead to a single further one. */
function coalesced(work) {
  let isBusy = false;
  let isDue = false;
  return async () => {
    isDue = true;
    if (isBusy) return;
    for (isBusy = true; isDue; await work()) isDue = false;
    isBusy = false;
  };
}

const estimate = coalesced(async () => {
  const place = document.querySelector("[data-estimate]");
  if (!place) return;
  const form = place.closest("form");
  place.ariaBusy = true;
  try {
    const response = await send(place.dataset.estimate, form && new URLSearchParams(new FormData(form)));
    const fresh = parse(await response.text()).getElementById("estimate");
    if (!fresh) throw new Error("The pages could not be counted.");
    place.replaceChildren(fresh);
    const isEmpty = fresh.dataset.pages === "0";
    for (const start of document.querySelectorAll("button[data-needs-pages], [data-needs-pages] button")) start.disabled = isEmpty;
  } catch (error) {
    place.textContent = error.message;
  }
  place.ariaBusy = false;
});

function showTrouble(message) {
  Object.assign(document.getElementById("trouble"), { textContent: message, hidden: !message });
}

const refresh = coalesced(async () => {
  for (let page; !page; await pause(1000)) {
    const response = await send(location.href).catch(() => null);
    if (response?.status < 500 && !response.ok) return;
    page = response?.ok && (await response.text().then(parse, () => null));
    if (!page) continue;
    const controls = () => [...document.querySelectorAll("#job-state button, #job-results :is(a, summary)")];
    const focused = controls().indexOf(document.activeElement);
    for (const { id } of document.querySelectorAll("details[id][open]")) page.getElementById(id)?.setAttribute("open", "");
    swap(page, ["job-state", "job-results"]);
    if (document.getElementById("job-state").dataset.events) controls()[focused]?.focus({ preventScroll: true });
  }
});

let typing;
document.addEventListener("input", ({ target }) => {
  if (target.form?.getAttribute("id") !== "job" || "reshapes" in target.dataset) return;
  clearTimeout(typing);
  typing = setTimeout(estimate, 300);
});
// Enter only counts. To post the form for that would leave a page that Back cannot return to.
document.addEventListener("submit", (event) => {
  if (event.target.getAttribute("id") !== "job" || event.submitter?.name) return;
  event.preventDefault();
  estimate();
});
document.addEventListener("copydesk:swapped", estimate);
estimate();

const { events, after } = document.getElementById("job-state")?.dataset ?? {};
if (events) follow(events, refresh, { after: Number(after), onTrouble: showTrouble }).catch((error) => showTrouble(error.message));
