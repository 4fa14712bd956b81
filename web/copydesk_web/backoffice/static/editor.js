// The page editor: saving in place, and a draft in this browser of whatever is unsaved.

import { parse, send, swap, toast } from "./copydesk.js";
import { showPreviews } from "./editor-fields.js";

const byId = (id) => document.getElementById(id);
const form = byId("page-form");
const entries = (of, names) => [...new FormData(of)].filter(([name]) => names.test(name));
const typed = (of = form) => JSON.stringify(entries(of, /^(field:|added|removed)/));
const [drafts, tab] = [`draft:${form?.dataset.owner}:`, Date.now()];
let saved, isBusy, timer;

async function showLinks() {
  const part = byId("editor-links");
  const page = part && parse(await (await send(part.dataset.from)).text());
  part?.replaceChildren(page.getElementById("links-in-brief")?.content ?? "");
}

function keepDraft() {
  const isEdited = typed() !== saved;
  form.dataset.guard = isEdited ? "edited" : "";
  byId("editor-state").textContent = isEdited ? "Unsaved changes" : "All saved";
  try {
    if (!isEdited) return localStorage.removeItem(drafts + tab);
    localStorage[drafts + tab] = JSON.stringify([Date.now(), entries(form, /^(field:|added|removed|version|language|seen|keep:|written:)/)]);
  } catch {
    byId("editor-state").textContent += isEdited ? ", which this browser cannot keep" : "";
  }
}

function offerDraft() {
  const key = Object.keys(localStorage).filter((each) => each.startsWith(drafts) && each !== drafts + tab).sort().pop();
  const offer = byId("editor-draft");
  if ((offer.hidden = !key)) return;
  const [moment, fields] = JSON.parse(localStorage[key]);
  offer.querySelector("time").textContent = new Date(moment).toLocaleString();
  offer.onclick = async ({ target }) => {
    if (!target.dataset.draft) return;
    if (target.dataset.draft === "take") {
      if (typed() !== saved && !confirm("They will replace what you have just typed.")) return;
      if (!(await exchange(new URLSearchParams([...fields, ["_do", "draw"]])))) return;
    }
    localStorage.removeItem(key);
    offerDraft();
  };
}

function swapFields(page) {
  const { id, selectionStart, selectionEnd, scrollTop } = document.activeElement;
  swap(page, ["editor-top", "editor-rest"]);
  if (selectionEnd && byId(id)) Object.assign(byId(id), { selectionStart, selectionEnd, scrollTop });
  showPreviews();
}

/** Send the form, or with no data fetch the page, and draw the answer over nothing that was typed meanwhile. */
async function exchange(data) {
  const [sent, address] = [typed(), `${form.action}?language=${form.language.value}`];
  isBusy = byId("editor-trouble").inert = true;
  try {
    let answer = await send(address, data);
    let page = parse(await answer.text());
    if (answer.status === 400 && !page.forms["page-form"]) { // Signing in again makes a new token.
      const { content } = parse(await (await send(address)).text()).querySelector("[name=csrf-token]");
      for (const old of document.querySelectorAll("[name^=csrf]")) old.content = old.value = content;
      page = parse(await (answer = await send(address, data)).text());
    }
    const fresh = page.forms["page-form"];
    if (!fresh && !data) return location.reload();
    if (!fresh) throw new Error(page.querySelector("main p")?.textContent ?? "That failed.");
    swap(page, ["editor-head", "editor-side", "editor-trouble"]);
    if (answer.redirected && typed(fresh) === sent && !form.querySelector(".editor-field > .about .fault")) {
      [form.version.value, saved] = [fresh.version.value, sent];
    } else if (typed() === sent) {
      swapFields(page);
      saved = fresh.dataset.guard ? null : typed();
    }
    document.title = page.title;
    Object.assign(document.body.dataset, page.body.dataset);
    if (byId("editor-trouble").firstElementChild) byId("editor-trouble").focus(), scrollTo(0, 0);
    else byId(fresh.dataset.focus)?.focus();
    showLinks().catch(() => {});
    return true;
  } catch (error) {
    toast(error.message, "bad");
  } finally {
    isBusy = byId("editor-trouble").inert = false;
    keepDraft();
  }
}

showLinks().catch(() => {});
if (form) {
  saved = form.dataset.guard ? null : typed();
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    // Half a date would be sent as none.
    if (form.querySelector("[type=date]:invalid")?.reportValidity() === false) return;
    const data = new URLSearchParams(new FormData(form));
    data.delete("csrf_token");
    data.set("_do", event.submitter?.value || "save");
    if (!isBusy) exchange(data);
  });
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(keepDraft, 300);
  });
  addEventListener("pagehide", keepDraft);
  addEventListener("keydown", (event) => {
    const own = event.key === "Enter" && event.target.matches("#editor-rest .filters input");
    if (!own && !(event.key.toLowerCase() === "s" && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    form.requestSubmit(own ? event.target.parentNode.querySelector("button") : null);
  });
  document.addEventListener("copydesk:changed", async () => {
    if (typed() === saved) return exchange();
    const head = parse(await (await send(form.action)).text()).getElementById("editor-head");
    if (head?.dataset.version !== form.version.value) toast("This page has changed. Saving will merge your edits with that.", "warning");
  });
  keepDraft();
  offerDraft();
}
