// Keeps a session's page current, and tells whoever is not looking when the team needs them.

// The address of the backoffice's modules changes with them.
const base = document.querySelector("script[src$='/copydesk.js']").src;
const [{ parse, send, swap, toast }, { follow }] = await Promise.all([import(base), import(new URL("stream.js", base))]);

const MILLISECONDS_BETWEEN_READS = 300;
const WISH = "teams.notices";
const NEWS = {
  ApprovalRequested: ({ text }) => text,
  WorkflowWaiting: ({ text }) => text,
  WorkflowFailed: ({ error }) => error,
  WorkflowCompleted: () => "The team has finished.",
};

const parts = (page) => [...page.querySelectorAll("[data-follows]")];
// Every response signs the CSRF token anew, and counts more events, which is no change to show.
const markupOf = (part) => part.outerHTML.replaceAll(/(name="csrf_token" value|data-after)="[^"]*"/g, "");
const shown = new Map(parts(document).map((part) => [part.id, markupOf(part)]));

function isInUse(part) {
  const selection = getSelection();
  const isSelected = !selection.isCollapsed && part.contains(selection.anchorNode);
  return isSelected || part.querySelector(":is(select, textarea):focus, [data-guard=edited], :active");
}

/** Return whether all is up to date. What was unfolded or scrolled stays so. */
function show(page) {
  const changed = parts(page).filter((part) => markupOf(part) !== shown.get(part.id));
  const free = changed.filter((part) => !isInUse(document.getElementById(part.id)));
  const places = [...document.querySelectorAll("details[id], .scrolls[id], .team-output")].map(
    ({ id, open, scrollLeft, scrollTop }) => ({ id, open, scrollLeft, scrollTop }),
  );
  for (const part of free) shown.set(part.id, markupOf(part));
  swap(page, free.map((part) => part.id));
  for (const { id, ...place } of places) Object.assign(document.getElementById(id) ?? {}, place);
  return free.length === changed.length;
}

let isStale = false;
let unshown = null;

async function keepCurrent() {
  if (isStale) {
    isStale = false;
    const html = await send(location.href).then((response) => response.ok && response.text()).catch(() => null);
    if (html) unshown = parse(html);
    else isStale = html === null;
  }
  if (unshown && show(unshown)) unshown = null;
  setTimeout(keepCurrent, MILLISECONDS_BETWEEN_READS);
}

function announce(event) {
  if (!NEWS[event.type] || localStorage.getItem(WISH) !== "on" || window.Notification?.permission !== "granted") return;
  const body = NEWS[event.type](event);
  try {
    // A question is both requested and waited for. The tag makes that one notice.
    new Notification(document.querySelector("h1").textContent, { body, tag: location.pathname + body }).onclick = () => focus();
  } catch {
    // On Android, only a service worker may.
  }
}

document.addEventListener("click", async ({ target }) => {
  if (target.id !== "team-notices") return;
  const wants = localStorage.getItem(WISH) !== "on";
  const isBlocked = wants && (await window.Notification?.requestPermission()) !== "granted";
  localStorage.setItem(WISH, wants && !isBlocked ? "on" : "off");
  if (isBlocked) toast("Your browser blocks notices from this site. Allow them in its settings.", "warning");
  else toast(wants ? "You will be notified while a session's page is open." : "Notices are off.");
});

const { events, after, status } = document.getElementById("team-status").dataset;
if (!["completed", "failed", "cancelled"].includes(status)) {
  keepCurrent();
  const onTrouble = (trouble) => toast(trouble ?? "Connected again.", trouble ? "warning" : "good");
  const onEvent = (event) => {
    isStale = true;
    announce(event);
  };
  await follow(events, onEvent, { after: Number(after), onTrouble }).catch((error) => toast(error.message, "bad"));
  isStale = true;
}
