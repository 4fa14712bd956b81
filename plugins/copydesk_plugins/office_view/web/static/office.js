// Keeps the floor as the socket's frames describe it.
import { draw, newFigure } from "./figures.js";
import * as panel from "./panel.js";

const floor = document.getElementById("floor");
const summary = document.getElementById("office-summary");
const { root, user } = document.getElementById("office").dataset;
const SIGNED_OUT = 1008;
const employees = new Map();
let socket, chosen, pause = 500;

const idle = () => [...employees.values()].find((each) => each.kind === "idle");

function send(frame) {
  const isOpen = socket.readyState === WebSocket.OPEN;
  panel.showError(isOpen ? "" : "The server cannot be reached. Try again shortly.");
  if (isOpen) socket.send(JSON.stringify({ empId: chosen.empId, ...frame }));
}

function choose(employee) {
  chosen?.desk.setAttribute("aria-pressed", "false");
  chosen = employee;
  chosen.desk.setAttribute("aria-pressed", "true");
  panel.clear();
  panel.describe(chosen);
  if (chosen.kind === "session") send({ type: "watch" });
}

function spawn(employee) {
  const figure = newFigure();
  employee.desk = figure.firstElementChild;
  employee.desk.onclick = () => {
    choose(employee);
    document.getElementById("desk").scrollIntoView({ block: "nearest" }); // On a phone it is below the floor.
  };
  const parent = employees.get(employee.parentId);
  if (parent) parent.desk.parentElement.append(employee.desk);
  else floor.insertBefore(figure, idle()?.desk.parentElement ?? null);
  employees.set(employee.empId, employee);
  update(employee);
}

function update(frame) {
  const employee = Object.assign(employees.get(frame.empId), frame);
  draw(employee.desk, employee, { showsUser: Boolean(employee.user) && employee.user !== user });
  if (employee === chosen) panel.describe(chosen);
}

const HANDLERS = {
  spawn,
  running: update,
  method: update,
  assign(frame) {
    if (employees.get(frame.empId) === chosen && chosen.kind === "idle") panel.clear();
    update(frame);
  },
  snapshot(frame) {
    employees.clear();
    floor.replaceChildren();
    frame.employees.forEach(spawn);
    const wanted = chosen?.conversationId ?? chosen?.empId;
    choose(employees.get(wanted) ?? idle());
  },
  closed({ empId }) {
    const { desk } = employees.get(empId);
    (desk.parentElement.childElementCount > 1 ? desk : desk.parentElement).remove();
    employees.delete(empId);
  },
  chat(frame) {
    if (frame.empId !== chosen.empId) return;
    if (frame.role === "user") panel.confirmSent(frame.text);
    panel.showChat(frame);
  },
  error: ({ message }) => panel.showError(message),
};

function summarise() {
  const count = (state) => [...employees.values()].filter((each) => each.state === state).length;
  const parts = [[count("running"), "working"], [count("queued"), "in the queue"], [count("waiting"), "waiting for an answer"]];
  const words = parts.filter(([number]) => number).map((each) => each.join(" ")).join(", ") || "All quiet";
  if (summary.textContent !== words) summary.textContent = words;
  summary.className = `badge ${count("running") ? "busy" : count("waiting") ? "warning" : ""}`;
}

function connect() {
  socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${root}/ws/office`);
  socket.onmessage = ({ data }) => {
    const frame = JSON.parse(data);
    HANDLERS[frame.type]?.(frame);
    if (!employees.has(chosen.empId) && idle()) choose(idle());
    floor.classList.remove("stale");
    summarise();
    pause = 500;
  };
  socket.onclose = ({ code }) => {
    if (code === SIGNED_OUT) return location.reload();
    floor.classList.add("stale");
    Object.assign(summary, { textContent: "Connecting again…", className: "badge warning" });
    setTimeout(connectAgain, (pause = Math.min(2 * pause, 15_000)));
  };
}

// A refused handshake does not say why, and the user may have been signed out while the socket was closed.
async function connectAgain() {
  const page = await fetch(location.href, { method: "HEAD", redirect: "manual" }).catch(() => null);
  if (page?.type === "opaqueredirect") location.reload();
  else connect();
}

panel.listen(send);
connect();
