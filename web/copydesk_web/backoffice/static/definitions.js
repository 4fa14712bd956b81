// The forms of definitions: an alias from the name, a connection's models, and trying an agent.

import { parse, send, toast } from "./copydesk.js";
import { follow } from "./stream.js";

const byId = (id) => document.getElementById(id);

function aliasFor(name) {
  const words = name.normalize("NFKD").replace(/[^\0-\x7f]/g, "").toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return words.join("-").slice(0, 100);
}

let lastName = byId("field-name")?.value ?? "";

/** Until the alias is one of the user's own. */
function suggestAlias(name) {
  const alias = byId("field-alias");
  if (!alias.value || alias.value === aliasFor(lastName)) alias.value = aliasFor(name);
  lastName = name;
}

async function suggestModels() {
  const [list, connection] = [byId("offered-models"), byId("field-connectionId")?.value];
  if (!list) return;
  byId("field-model-modelId").setAttribute("list", list.id);
  list.replaceChildren();
  if (!connection) return;
  // Suggestions are a help. Without them the name can still be typed.
  const answer = await send(list.dataset.address.replace("KEY", connection)).then((each) => each.json(), () => {}).catch(() => {});
  if (byId("field-connectionId").value === connection) {
    list.replaceChildren(...(answer?.models ?? []).map((name) => new Option(name)));
  }
}

// The form is drawn again whenever its shape changes, and these must outlast that.
const opened = new Set();
let shown, rehearsal;

function stop() {
  if (rehearsal) send(rehearsal.stop, new FormData(), { keepalive: true }).catch((error) => toast(error.message, "bad"));
}

function showRehearsal() {
  if (shown) byId("rehearsal").replaceWith(shown);
  byId("stop-trying").hidden = !rehearsal;
}

async function followRehearsal(pane) {
  stop();
  const own = (rehearsal = { ...pane.dataset });
  delete pane.dataset.events;
  shown = pane;
  showRehearsal();
  const draw = ({ html }) => {
    const open = [...pane.querySelectorAll("details")].map((call) => call.open);
    pane.replaceChildren(...parse(html).body.childNodes);
    pane.querySelectorAll("details").forEach((call, number) => (call.open = open[number]));
  };
  const onTrouble = (trouble) => trouble && toast(trouble, "warning");
  await follow(own.events, draw, { onTrouble }).catch((error) => toast(error.message, "bad"));
  if (rehearsal === own) rehearsal = undefined;
  if (document.activeElement.id === "stop-trying") byId("try").focus();
  byId("stop-trying").hidden = !rehearsal;
}

document.addEventListener("copydesk:swapped", ({ detail: ids }) => {
  if (!ids.includes("form")) return;
  for (const id of opened) byId(id)?.setAttribute("open", "");
  const pane = byId("rehearsal");
  if (pane?.dataset.events) followRehearsal(pane);
  else if (pane) showRehearsal();
  byId("form").querySelector("[aria-invalid]")?.focus();
  byId("form").dataset.guard = isEdited ? "edited" : "";
});

let isEdited = byId("form").dataset.guard === "edited";

// Capturing, so that what is typed for a rehearsal does not count as an unsaved change.
document.addEventListener("input", (event) => {
  if (event.target.closest("#trial")) return event.stopPropagation();
  isEdited ||= event.target.form === byId("form");
  if (event.target.matches(".def-new #field-name")) suggestAlias(event.target.value);
  if (event.target.id === "field-connectionId") suggestModels();
}, true);

document.addEventListener("toggle", ({ target }) => {
  if (target.matches(".fold")) opened[target.open ? "add" : "delete"](target.id);
}, true);

document.addEventListener("click", ({ target }) => {
  if (target.closest("#stop-trying")) stop();
  isEdited ||= Boolean(target.closest("[name=_reshape]"));
});

// Enter would otherwise save the agent.
document.addEventListener("keydown", (event) => {
  const isChord = event.ctrlKey || event.metaKey;
  if (event.key === "Enter" && event.target.matches(isChord ? "#trial :is(input, textarea)" : "#trial input")) {
    event.preventDefault();
    byId("try").click();
  }
});

addEventListener("pagehide", stop);
if (byId("form").matches(".def-new")) suggestAlias(lastName);
suggestModels();
