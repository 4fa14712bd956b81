// The copilot: in the panel beside a page, and on its own page.

import { parse, send, swap } from "./copydesk.js";
import { attachments } from "./copilot-files.js";
import { dictation, readingAloud } from "./copilot-speech.js";
import { announce, clear, grow, show } from "./copilot-thread.js";
import { follow } from "./stream.js";

const part = (name) => document.getElementById(`copilot-${name}`);
const [panel, fullPage, chat, composer, text, agent] = [
  document.getElementById("copilot"), ...["page", "chat", "composer", "text", "agent"].map(part),
];
const { base, user } = chat.dataset;
const { section = "", entityType = "", entityId = "", path = "", title = "" } = document.body.dataset;
const narrow = matchMedia("(width <= 56rem)");

// Each tab keeps its own conversation and drafts from page to page.
const key = `copilot:${user}`;
const kept = { isOpen: false, conversation: "", drafts: {}, ...JSON.parse(sessionStorage.getItem(key)) };
const draft = () => (kept.drafts[kept.conversation] ??= { text: "", files: [] });
const files = attachments(chat, `${base}/files`, () => draft().files, { answerOf, complain, keep });
const dropRecording = dictation(part("dictate"), text, complain);
const stopReading = readingAloud(part("thread"), complain);
let state = "idle", take = "", following, latest, opening, isSending;

function keep() {
  try {
    sessionStorage.setItem(key, JSON.stringify(kept));
  } catch {
    complain("This draft is too long to keep if you leave the page.");
  }
}

function complain(message) {
  Object.assign(part("fault"), { textContent: message, hidden: !message });
}

async function answerOf(address, body) {
  const response = await send(address, body);
  const answer = await response.text();
  if (response.ok) return answer;
  throw new Error(parse(answer).querySelector("main p")?.textContent ?? "That failed. Try again.");
}

const own = (deed = "") => [base, kept.conversation, deed].filter(Boolean).join("/");

/** Ask the server, and show the conversation that it answers with. Say whether the server took the request. */
async function load(address, body, speaks = Boolean(body)) {
  const query = new URLSearchParams({ conversation: kept.conversation, section, entityType, entityId, path, title, take });
  const mine = (latest = answerOf(`${address}?${query}`, body));
  if (body) complain("");
  try {
    const page = parse(await mine);
    if (mine === latest) display(page, speaks);
    return true;
  } catch (error) {
    if (body) await refresh(); // Another tab may have moved on.
    complain(error.message);
    return false;
  }
}

const refresh = (speaks) => load(`${base}/thread`, undefined, speaks);

function display(page, speaks) {
  const thread = page.getElementById("thread");
  const isNew = kept.conversation !== thread.dataset.conversation;
  if (isNew) {
    const unsent = draft();
    delete kept.drafts[kept.conversation];
    kept.drafts[(kept.conversation = thread.dataset.conversation)] = unsent;
  }
  ({ state } = thread.dataset);
  keep();
  show(thread);
  agent.replaceChildren(...[...page.getElementById("agents").options].map((option) => option.cloneNode(true)));
  if ([...agent.options].some(({ value }) => value === draft().agent)) agent.value = draft().agent;
  const heldFocus = document.activeElement.matches("#copilot-send, #copilot-stop");
  part("stop").hidden = state === "idle";
  part("send").hidden = state !== "idle";
  part("send").disabled = !agent.value;
  if (heldFocus) text.focus();
  if (panel) {
    part("title").textContent = thread.dataset.title;
    part("expand").href = own();
  } else if (isNew) {
    history.replaceState(null, "", own());
    answerOf(own()).then((html) => swap(parse(html), ["copilot-heading", "copilot-past"]), () => {});
  }
  following?.abort();
  if (state === "running" && !panel?.hidden) watch();
  else if (speaks) announce();
}

async function watch() {
  const { signal } = (following = new AbortController());
  try {
    await follow(own("events"), grow, { signal, onTrouble: complain });
    while (!signal.aborted && !(await refresh(true))) await new Promise((wake) => setTimeout(wake, 3000));
    complain("");
    // An agent may have applied its own changes.
    if (chat.querySelector(".copilot-turn:last-child .copilot-proposal .badge.good")) tellOfChange();
  } catch (error) {
    complain(error.message);
  }
}

function tellOfChange() {
  document.dispatchEvent(new CustomEvent("copydesk:changed"));
}

function turnTo(conversation) {
  following?.abort();
  kept.conversation = conversation;
  text.value = draft().text;
  take = "";
  files.show();
  complain("");
  clear();
  return (opening = refresh());
}

async function ask() {
  if (!agent.value) await opening; // Enter may come before the agents do.
  if (isSending || !agent.value) return;
  if (state !== "idle") return complain(`${state === "waiting" ? "Answer the agent first" : "Wait for the reply"}, or press Stop.`);
  isSending = true;
  const isWhole = await files.uploaded();
  const [sent, body] = [draft(), new FormData(composer)];
  const [words, uploads] = [text.value, [...sent.files]];
  for (const { id } of uploads) body.append("upload", id);
  if (isWhole && (words.trim() || uploads.length) && (await load(own("ask"), body))) {
    if (sent.text.startsWith(words)) sent.text = sent.text.slice(words.length);
    sent.files = sent.files.filter((file) => !uploads.includes(file));
    text.value = draft().text;
    files.show();
    keep();
    part("thread").scrollTop = part("thread").scrollHeight;
  }
  isSending = false;
}

function write(words) {
  draft().text = words;
  keep();
}

function setOpen(isOpen, takesFocus = true) {
  panel.hidden = !(kept.isOpen = isOpen);
  keep();
  part("toggle").ariaExpanded = isOpen;
  cover();
  if (takesFocus) (isOpen ? text : part("toggle")).focus();
  if (isOpen) return turnTo(kept.conversation);
  following?.abort();
  dropRecording();
  stopReading();
}

/** On a phone the panel hides the page, which must then be out of the keyboard's reach too. */
function cover() {
  for (const covered of document.querySelectorAll(".skip, .topbar, #main")) covered.inert = !panel.hidden && narrow.matches;
}

chat.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { target: form, submitter } = event;
  if (form === composer) return ask();
  if (form.ariaBusy) return;
  form.ariaBusy = true;
  const isTaken = await load(form.getAttribute("action"), new FormData(form, submitter));
  form.ariaBusy = null;
  if (isTaken && submitter?.name === "deed" && submitter.value !== "reject") tellOfChange();
});

chat.addEventListener("click", (event) => {
  const { target } = event;
  const pressed = target.closest("button");
  if (pressed && event.detail > 1) return event.preventDefault(); // A double click on Apply would land on Undo.
  const { idea, conversation, take: more } = pressed?.dataset ?? {};
  if (pressed === part("stop")) load(own("stop"), new FormData());
  if (pressed && pressed === part("dictate")) stopReading(); // Or the microphone would hear it.
  if (conversation) turnTo(conversation).then(() => text.focus());
  if (more) {
    take = more;
    refresh();
  }
  if (idea !== undefined) {
    write((text.value = pressed.textContent.replace("…", " ")));
    text.focus();
    if (!text.value.endsWith(" ")) ask();
  }
  if (panel && narrow.matches && target.closest("a:not([target])")) setOpen(false, false);
});

chat.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && dropRecording()) event.stopPropagation(); // The panel stays open.
});
text.addEventListener("input", () => write(text.value));
text.addEventListener("keydown", (event) => {
  // Safari ends a composition before the Enter that confirms it, and marks that key with 229.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  ask();
});
agent.addEventListener("change", () => {
  draft().agent = agent.value;
  keep();
});

// The page may come back from the browser's cache, or a decision may have been made in another tab.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted || !panel) return;
  Object.assign(kept, JSON.parse(sessionStorage.getItem(key)));
  setOpen(kept.isOpen, false);
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !panel?.hidden && state !== "running" && !isSending) refresh();
});

if (panel) {
  const open = title || path || document.querySelector("#sidebar [aria-current]")?.textContent;
  part("aware").hidden = !open;
  part("aware").lastElementChild.textContent = open;
  Object.assign(part("toggle"), { role: "button", ariaExpanded: false, ariaKeyShortcuts: "Control+J", title: "Ctrl+J" });
  part("toggle").addEventListener("click", (event) => {
    event.preventDefault();
    setOpen(panel.hidden);
  });
  part("close").addEventListener("click", () => setOpen(false));
  part("new").addEventListener("click", () => turnTo("").then(() => text.focus()));
  narrow.addEventListener("change", cover);
  document.addEventListener("keydown", (event) => {
    const isInside = panel.contains(event.target);
    if (event.key === "j" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      if (panel.hidden || isInside) setOpen(panel.hidden);
      else text.focus();
    } else if (event.key === "Escape" && isInside && !event.isComposing) setOpen(false);
  });
  if (kept.isOpen) setOpen(true, false);
} else {
  turnTo(fullPage.dataset.conversation);
  if (!narrow.matches) text.focus();
}
