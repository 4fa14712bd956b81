// The panel for the chosen employee: what it is doing, and its conversation.
import { STATES, nameOf } from "./figures.js";

const part = (name) => document.getElementById(`desk-${name}`);
const root = document.getElementById("office").dataset.root;
const [talk, form] = [part("talk"), part("form")];

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

export function showError(message) {
  Object.assign(part("error"), { hidden: !message, textContent: message });
}

export function clear() {
  talk.replaceChildren();
  showError("");
}

export function describe(employee) {
  const { kind, state, runId, conversationId } = employee;
  const isAtWork = ["queued", "running", "waiting"].includes(state);
  const chats = kind === "idle" || kind === "session";
  part("name").textContent = nameOf(employee);
  part("state").textContent = chats && state === "waiting" ? `${STATES[state]}: ${employee.detail}` : STATES[state];
  part("stop").hidden = !(isAtWork && runId) || kind === "subagent";
  Object.assign(part("close"), { hidden: kind !== "session" && (chats || Boolean(runId)), textContent: runId ? "Close" : "Dismiss" });
  Object.assign(part("open"), {
    hidden: !runId,
    href: conversationId ? `${root}/copilot/${conversationId}` : `${root}/runs/${runId}`,
    textContent: state === "waiting" ? "Answer" : "Open",
  });
  if (form) {
    form.hidden = !chats || state === "waiting"; // It would refuse a message.
    form.elements.agent.hidden = kind !== "idle";
  }
  if (kind === "idle") {
    const advice = form ? "Write to give this employee work, or choose a desk to see what is going on there." : "Work that you may see appears here.";
    talk.replaceChildren(element("p", { className: "muted", textContent: advice }));
  } else if (!chats) {
    const call = [employee.method, employee.subject].filter(Boolean).join(" ");
    const facts = Object.entries({ Task: employee.title, For: employee.user, Tool: call, Status: employee.detail });
    const pairs = element("dl", { className: "pairs" });
    for (const [name, text] of facts.filter(([, text]) => text)) {
      pairs.append(element("dt", { textContent: name }), element("dd", { textContent: text, dir: "auto" }));
    }
    talk.replaceChildren(pairs);
  }
}

export function showChat({ turn, role, text, html, failure, changeSetId }) {
  const isAtEnd = talk.scrollHeight - talk.scrollTop - talk.clientHeight < 40;
  const id = `turn-${turn}-${role}`;
  const shown = role === "user"
    ? element("p", { id, className: "asked", textContent: text, dir: "auto" })
    : element("div", { id, className: "prose", innerHTML: html, dir: "auto" }); // The server has cleaned it.
  if (failure) shown.append(element("p", { className: "notice bad", textContent: failure }));
  if (changeSetId) {
    shown.append(element("a", { className: "button small", href: `${root}/change-sets/${changeSetId}`, textContent: "Review the changes" }));
  }
  const earlier = document.getElementById(id);
  if (earlier) earlier.replaceWith(shown);
  else talk.append(shown);
  if (isAtEnd) talk.scrollTop = talk.scrollHeight;
}

export function listen(send) {
  part("stop").onclick = () => send({ type: "stop" });
  part("close").onclick = () => send({ type: "close" });
  if (!form) return;
  const { prompt, agent } = form.elements;
  form.onsubmit = (event) => {
    event.preventDefault();
    send({ type: "chat_send", prompt: prompt.value, agent: agent.hidden ? "" : agent.value });
  };
  prompt.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
}

// What was typed stays until the server has taken it.
export function confirmSent(text) {
  if (form?.elements.prompt.value === text) form.elements.prompt.value = "";
}
