// Drawing an employee at a desk.
const SKINS = ["#f3d2b3", "#e0ac7e", "#c68b59", "#9a6540"];
const HAIRS = ["#2e2420", "#6b4226", "#c9973f", "#9a9a96", "#a3452a"];

export const STATES = {
  idle: "Waiting for a message", queued: "In the queue", running: "Working", waiting: "Needs an answer",
  completed: "Done", failed: "Failed", cancelled: "Stopped",
};

const numberOf = (text) => [...text].reduce((sum, letter) => Math.imul(sum ^ letter.codePointAt(0), 16777619) >>> 0, 7);

export const nameOf = (employee) => employee.agent ?? "Free desk";

export function newFigure() {
  return document.getElementById("employee").content.firstElementChild.cloneNode(true);
}

export function draw(desk, employee, { showsUser }) {
  // An agent always wears the same shirt. Each piece of work has its own face.
  const looks = numberOf(employee.empId) >>> 4;
  desk.style.setProperty("--hue", (numberOf(employee.agent ?? "") >>> 8) % 360);
  desk.style.setProperty("--skin", SKINS[looks % SKINS.length]);
  desk.style.setProperty("--hair", HAIRS[(looks >>> 4) % HAIRS.length]);
  Object.assign(desk.dataset, { kind: employee.kind, state: employee.state, cut: (looks >>> 10) % 3 });

  const bubble = desk.querySelector(".office-bubble");
  const isCalling = employee.running && Boolean(employee.method);
  const idleWords = employee.kind === "idle" ? "Ask me" : "";
  bubble.classList.toggle("calling", isCalling);
  bubble.firstChild.textContent = isCalling ? employee.method : employee.state === "idle" ? idleWords : STATES[employee.state];
  bubble.lastChild.textContent = [isCalling && employee.subject, employee.detail].filter(Boolean).join(" · ");
  desk.querySelector(".office-name").textContent = nameOf(employee) + (showsUser ? ` for ${employee.user}` : "");
  desk.title = desk.querySelector(".office-title").textContent = employee.title ?? "";
}
