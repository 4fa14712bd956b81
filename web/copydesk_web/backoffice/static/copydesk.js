// What every page shares. Pages work without it: it spares reloads and mistakes.

const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];

function showTimes(within) {
  for (const time of within.querySelectorAll("time[datetime]")) {
    const moment = new Date(time.dateTime);
    const seconds = (moment - Date.now()) / 1000;
    time.textContent = time.title = exact.format(moment);
    if ("relative" in time.dataset && Math.abs(seconds) < 7 * 86400) {
      const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
      time.textContent = unit ? relative.format(Math.trunc(seconds / size), unit) : "just now";
    }
  }
}

function setCookie(name, value) {
  const { pathname, protocol } = new URL("../..", import.meta.url); // This file is at static/STAMP/ in the site.
  document.cookie = `${name}=${value}; path=${pathname}; max-age=31536000; samesite=lax${protocol === "https:" ? "; secure" : ""}`;
}

export function toast(message, tone = "good") {
  const notice = Object.assign(document.createElement("p"), { className: `notice ${tone}`, textContent: message });
  document.getElementById("toasts").replaceChildren(notice);
  setTimeout(() => notice.remove(), tone === "good" ? 5000 : 12000);
}

/** `fetch`, with a POST if there is a body. It throws a sentence for the user if the server was not reached. */
export async function send(address, body, options = {}) {
  const headers = { "X-CSRFToken": document.querySelector("[name=csrf-token]").content, ...options.headers };
  const response = await fetch(address, { method: body ? "POST" : "GET", body, ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server cannot be reached. Try again shortly.");
  });
  if (response.redirected && new URL(response.url).pathname.endsWith("/sign-in")) {
    throw new Error("You are signed out. Sign in again in another tab, and try once more.");
  }
  return response;
}

export function parse(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const unused of page.querySelectorAll("noscript")) unused.remove();
  showTimes(page);
  return page;
}

/** Replace the elements that have these ids with those of another page. The focus stays where it was. */
export function swap(page, ids, focused = document.activeElement?.id) {
  for (const id of ids) {
    const [old, fresh] = [document.getElementById(id), page.getElementById(id)];
    if (old && fresh) old.replaceWith(fresh.cloneNode(true));
  }
  if (document.activeElement === document.body) document.getElementById(focused)?.focus({ preventScroll: true });
  for (const notice of page.querySelectorAll("#notices .notice")) toast(notice.textContent, notice.classList[1]);
  document.dispatchEvent(new CustomEvent("copydesk:swapped", { detail: ids }));
}

/** Send a form without leaving the page, and swap in those parts of the answer. */
export async function submitInPlace(form, ids, submitter, data = new FormData(form, submitter)) {
  const focused = document.activeElement?.id;
  const address = new URL(submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", location.href);
  const isPost = form.getAttribute("method") === "post";
  if (!isPost) address.search = new URLSearchParams(data);
  form.inert = isPost;
  try {
    const page = parse(await (await send(address, isPost ? data : undefined)).text());
    if (!page.getElementById(ids[0])) throw new Error(page.querySelector("main p")?.textContent ?? "That failed.");
    form.inert = false;
    swap(page, ids, focused);
    return true;
  } catch (error) {
    form.inert = false;
    toast(error.message, "bad");
    return false;
  }
}

async function reshape(form, action) {
  const data = new FormData(form);
  data.set("_reshape", action);
  const id = form.getAttribute("id");
  if (!(await submitInPlace(form, [id], null, data)) || !action) return;
  const list = action.split(":")[1].replace(/\.\d+$/, "");
  const adder = document.querySelector(`#${id} [value="add:${list}"]`);
  const added = action.startsWith("add:") && adder.previousElementSibling;
  (added?.querySelector?.("input:not([type=hidden]), select, textarea") ?? adder).focus();
}

let isLeaving = false;

// In the capturing phase, so that a page's own listeners never hear of what was called off.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const parts = submitter?.dataset.swap ?? form.dataset.swap;
  if (event.defaultPrevented) return;
  if (submitter?.name === "_reshape") reshape(form, submitter.value);
  else if (parts) submitInPlace(form, parts.split(" "), submitter);
  else if (form.getAttribute("method") !== "post") return;
  else if (isLeaving !== form) { // A second click must not send it twice.
    isLeaving = form;
    if (form.dataset.slow) toast(form.dataset.slow, "busy");
    return void setTimeout(() => (isLeaving = false), 2000);
  }
  event.preventDefault();
});

document.addEventListener("input", ({ target }) => {
  if (target.form && "guard" in target.form.dataset) target.form.dataset.guard = "edited";
});

document.addEventListener("change", ({ target }) => {
  if ("reshapes" in target.dataset) reshape(target.form, "");
  else if (target.matches("[data-submits] :is(select, [type=checkbox], [type=radio])")) target.form.requestSubmit();
});

addEventListener("beforeunload", (event) => {
  const unsaved = [...document.querySelectorAll("[data-guard=edited]")];
  if (unsaved.some((form) => form !== isLeaving)) event.preventDefault();
});

document.addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(target)) menu.open = false;
  const { opens, copies } = target.closest("[data-opens], [data-copies]")?.dataset ?? {};
  if (opens) document.getElementById(opens).showModal();
  if (copies) {
    const source = document.getElementById(copies);
    getSelection().selectAllChildren(source);
    await navigator.clipboard?.writeText(source.textContent).then(() => toast("Copied."), () => {});
  }
  if (target.closest("#theme-toggle")) {
    const root = document.documentElement.dataset;
    const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    setCookie("theme", (root.theme = isDark ? "light" : "dark"));
  }
});

document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (event.key === "k" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    document.getElementById("site-search")?.focus();
  }
});

const lastServed = new Map();

function isBeingUsed(part) {
  const selection = getSelection();
  const isSelected = !selection.isCollapsed && part.contains(selection.anchorNode);
  return isSelected || part.querySelector(":is(input, textarea, select):focus, .menu[open], [data-guard=edited]");
}

/** Keep the elements with `data-live` up to date, except one that the user is working in. */
async function refreshLiveParts() {
  const idle = () => [...document.querySelectorAll("[data-live]")].filter((part) => !isBeingUsed(part));
  if (!document.hidden && idle().length) {
    await send(location.href).then(async (response) => {
      const page = parse(await response.text());
      const changed = idle().map((part) => part.id).filter((id) => page.getElementById(id)?.outerHTML !== lastServed.get(id));
      for (const id of changed) lastServed.set(id, page.getElementById(id)?.outerHTML);
      const address = document.activeElement.getAttribute("href");
      swap(page, changed);
      if (address && document.activeElement === document.body) {
        document.querySelector(`main a[href="${CSS.escape(address)}"]`)?.focus({ preventScroll: true });
      }
    }).catch(() => {});
  }
  setTimeout(refreshLiveParts, 2000);
}

setCookie("zone", exact.resolvedOptions().timeZone);
showTimes(document);
setTimeout(refreshLiveParts, 1000);
