// Pulling a model on a connection's page. The download lasts as long as the request, so aborting that stops it.

import { send } from "./copydesk.js";

const byId = (id) => document.getElementById(id);
const size = (bytes) => (bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`);
let running;

function say(message, tone) {
  const state = byId("pull-state");
  state.className = tone ? `notice ${tone}` : "muted";
  if (state.textContent !== message) state.textContent = message; // A screen reader reads each change.
}

function showProgress({ message, done, total }) {
  say(`${message}…`);
  if (total) byId("pull-bar").value = done / total;
  else byId("pull-bar").removeAttribute("value");
  byId("pull-amount").textContent = total ? `${size(done)} of ${size(total)}` : "";
}

function setRunning(controller) {
  const hadFocus = document.activeElement.closest("#pull-card");
  running = controller;
  byId("pull-model").readOnly = byId("pull").hidden = Boolean(running);
  byId("stop-pull").hidden = byId("pull-progress").hidden = !running;
  if (hadFocus) byId(running ? "stop-pull" : "pull-model").focus();
}

/** Return the words of the last event, or throw them. */
async function pull(address, model, signal) {
  const headers = { "Content-Type": "application/json" };
  const response = await send(address, JSON.stringify({ model }), { headers, signal });
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    throw new Error(problem.detail ?? "The server did not start the pull. Try again shortly.");
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read().catch(() => ({ done: true }))).done; ) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks.filter((each) => each.startsWith("data: "))) {
      const report = JSON.parse(block.slice("data: ".length));
      if (report.type === "error") throw new Error(report.message);
      if (report.type === "done") return report.message;
      showProgress(report);
    }
  }
  throw new Error("The connection dropped. Pull it again to go on.");
}

byId("pulling").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (running) return;
  setRunning(new AbortController());
  showProgress({ message: "Starting" });
  try {
    say(await pull(byId("pulling").action, byId("pull-model").value.trim(), running.signal), "good");
    byId("probing").requestSubmit(); // The list then offers a profile on the new model.
  } catch (error) {
    if (running.signal.aborted) say("Stopped. Pull it again to go on.");
    else say(error.message, "bad");
  }
  setRunning(undefined);
});

document.addEventListener("click", ({ target }) => target.closest("#stop-pull") && running?.abort());
// A model's name is no unsaved change to the connection.
addEventListener("input", (event) => event.target.id === "pull-model" && event.stopPropagation(), true);
addEventListener("beforeunload", (event) => running && event.preventDefault());
