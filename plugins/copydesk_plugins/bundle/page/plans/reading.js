// From JSON to a plan that can be run, or to all that is wrong with it, by the server's rules.
import { Refusal } from "../basics.js";
import { Graph, walk } from "./graph.js";
import { cut, fieldsOf, listOf, plain, textOf, unique } from "./loose.js";

export const MAX_TEXT_LENGTH = 20_000;
const MAX_TASKS = 100;
const MAX_DEPTH = 4;
const TASK_ID = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,59}$/u;

export class FaultyPlan extends Refusal {
  constructor(...faults) {
    const listed = unique(faults).slice(0, 20);
    super(["The plan cannot be run.", ...listed].join("\n  "));
    this.faults = listed;
  }
}

const someOf = (value) => listOf(value).slice(0, 100);
const idOf = (value) => textOf(value).replace(/\s+/g, "-");
export const topicOf = (value) => cut(idOf(value).toLowerCase(), 60);
export const topicsIn = (value) => unique(someOf(value).map(topicOf).filter(Boolean));

/** The first of the names that is an agent's name or, failing that, its role. */
export function seatNamed(seats, ...names) {
  const by = (key, name) => name && seats.find((seat) => plain(seat[key]) === name);
  return names.map(textOf).map(plain).map((name) => by("name", name) ?? by("role", name)).find(Boolean);
}

/** The first seat does the tasks that name no agent, and if it `isAdopting` those of unknown ones. */
export function readPlan(value, seats, isAdopting) {
  let fields = fieldsOf(value, Array.isArray(value) ? "tasks" : "");
  if (!("tasks" in fields)) fields = fieldsOf(fields.plan);
  const given = listOf(fields.tasks);
  if (!given.length) throw new FaultyPlan('It must be a JSON object with a list of "tasks", at least one.');
  checkSize(given);
  const tasks = given.map(readTask);
  const placed = walk(tasks);
  const ids = new Map(placed.map(({ task }) => [task.id.toLowerCase(), task.id]));
  for (const { task, above } of placed) {
    let seat = seatNamed(seats, task.agent);
    if (isAdopting || !task.agent || task.subtasks.length) seat ??= seatNamed(seats, task.role) ?? seats[0];
    task.agent = seat?.name ?? task.agent;
    task.role ||= seat?.role ?? "";
    // Nesting already says how a task stands to those around it and within it.
    const family = [...above, ...walk(task.subtasks).map((each) => each.task)].map((each) => each.id);
    task.deps = unique(task.deps.map((id) => ids.get(id.toLowerCase()) ?? id))
      .filter((id) => !family.includes(id));
  }
  const plan = {
    high_level_goal: textOf(fields.highlevelgoal ?? fields.goal),
    reasoning: cut(textOf(fields.reasoning), MAX_TEXT_LENGTH),
    roles: someOf(fields.roles).map((each) => fieldsOf(each, "title"))
      .map((role) => ({ title: cut(textOf(role.title), 200), purpose: cut(textOf(role.purpose), 2000) }))
      .filter((role) => role.title),
    tasks,
    team: readBriefing(fields.team, seats),
  };
  const faults = faultsOf(plan, placed.map((each) => each.task), seats.map((seat) => seat.name));
  if (faults.length) throw new FaultyPlan(...faults);
  return plan;
}

/** What concerns no agent of the team is left out. */
export function readBriefing(value, seats) {
  const fields = fieldsOf(value);
  const briefing = { notes: textOf(fields.notes), prompts: [], subscriptions: [] };
  for (const each of someOf(fields.prompts).map(fieldsOf)) {
    const [seat, text] = [seatNamed(seats, each.agent, each.role), textOf(each.systemprompt ?? each.prompt)];
    if (seat && text) briefing.prompts.push({ agent: seat.name, role: seat.role, system_prompt: text });
  }
  for (const each of someOf(fields.subscriptions).map(fieldsOf)) {
    const [seat, topics] = [seatNamed(seats, each.agent), topicsIn(each.topics)];
    if (seat && topics.length) briefing.subscriptions.push({ agent: seat.name, topics });
  }
  return briefing;
}

function checkSize(level) {
  for (let depth = 0, total = 0; level.length; depth++) {
    if (depth === MAX_DEPTH) throw new FaultyPlan(`Tasks may nest ${MAX_DEPTH} levels deep.`);
    total += level.length;
    if (total > MAX_TASKS) throw new FaultyPlan(`It may have ${MAX_TASKS} tasks, subtasks included.`);
    level = level.flatMap((each) => listOf(fieldsOf(each).subtasks));
  }
}

function readTask(value) {
  const fields = fieldsOf(value);
  const deps = listOf(fields.deps ?? fields.dependencies ?? fields.dependson);
  if (deps.length > MAX_TASKS) throw new FaultyPlan(`A task may have ${MAX_TASKS} deps.`);
  return {
    id: idOf(fields.id),
    description: textOf(fields.description),
    role: cut(textOf(fields.role), 200),
    agent: textOf(fields.agent),
    // One that is no text is kept as a fault: dropping it would start the task too early.
    deps: deps.filter((dep) => dep !== null && dep !== "").map((dep) => idOf(dep) || "?"),
    subtasks: listOf(fields.subtasks).map(readTask),
  };
}

function faultsOf(plan, tasks, names) {
  const faults = [];
  const add = (task, fault) => faults.push(
    `Task ${task.id ? `"${cut(task.id, 100)}"` : `number ${tasks.indexOf(task) + 1}`} ${fault}.`,
  );
  for (const task of tasks) {
    const id = task.id.toLowerCase();
    if (!TASK_ID.test(task.id)) {
      add(task, 'needs an "id" of 1 to 60 letters, digits, dots, hyphens and underscores');
    } else if (tasks.some((each) => each !== task && each.id.toLowerCase() === id)) {
      faults.push(`More than one task has the id "${id}". Give each its own.`);
    }
    for (const dep of task.deps.filter((dep) => !tasks.some((each) => each.id === dep))) {
      add(task, `depends on "${cut(dep, 100)}", which is not the id of a task`);
    }
  }
  const cycle = !faults.length && new Graph(plan).cycle();
  for (const task of tasks) {
    if (!task.description && !task.subtasks.length) add(task, 'has no "description"');
    const unknown = `names the agent "${cut(task.agent, 100)}", who is not in the team`;
    if (!names.includes(task.agent)) add(task, `${unknown}. Choose from: ${names.join(", ")}`);
  }
  const texts = [...tasks, ...plan.team.prompts].map((each) => each.description ?? each.system_prompt);
  if ([plan.high_level_goal, plan.team.notes, ...texts].some((text) => cut(text, MAX_TEXT_LENGTH) !== text)) {
    faults.push("A goal, description, note or prompt may have 20,000 characters.");
  }
  if (cycle) faults.push(`These tasks wait for each other: ${cycle.join(" → ")}. Remove one of their "deps".`);
  return faults;
}
