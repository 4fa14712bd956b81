// What the orchestrator and its agents are told.
const PLAN_FORMAT = `Answer with one JSON object:
- "reasoning": a sentence or two on how you split the work.
- "tasks": a list. Each has an "id" (t1, t2 and so on), a "description" that tells its agent what to do, \
the "agent"'s name, and "deps": the ids of the earlier tasks whose results it needs. The first task has none. \
A large task may hold "subtasks".
Only plan. Do not do the tasks.`;

/** For endpoints that can hold a model to one. Without it, a small model seldom plans. */
export function planSchema(seats) {
  const [text, list] = [{ type: "string" }, (items) => ({ type: "array", items })];
  const object = (required, optional) => (
    { type: "object", properties: { ...required, ...optional }, required: Object.keys(required) }
  );
  const agent = { ...text, enum: seats.map((seat) => seat.name) };
  const task = { id: text, description: text, agent, deps: list(text) };
  return object({ reasoning: text, tasks: list(object(task, { subtasks: list(object(task)) })) });
}

const REPLY_FORMAT = `Do only your task, and reply with the finished work itself. You have no tools.
Only if it asks for files, or other agents must be told something, reply with JSON instead: {"output", \
"artifact": {"files": [{"path", "content"}]}, "messages": [{"topic", "text"}], "subscribe": [topic]}. \
A topic is "all", an agent's name or any word.`;

const section = (title, ...lines) => (lines.some(Boolean) ? `# ${title}\n${lines.join("\n")}` : "");
const fileSections = (kind, files) => files.map(({ name, content }) => section(`${kind} ${name}`, content));

function conversation(agent, format, ...sections) {
  const system = [`You are ${agent.name} (${agent.role}). ${agent.goal}`, agent.prompt, format];
  const turn = (role, parts) => ({ role, content: parts.filter(Boolean).join("\n\n") });
  return [turn("system", system), turn("user", sections)];
}

export const planningMessages = ({ goal, inputs }, seats) => conversation(
  seats[0],
  PLAN_FORMAT,
  section("Agents", ...seats.map((seat) => `- ${seat.name} (${seat.role}): ${seat.goal}`)),
  ...fileSections("Input file", inputs),
  section("Goal", goal),
);

export function taskMessages({ goal, inputs, plan }, graph, task, { agent, results, artifacts, heard }) {
  const line = ({ task: { id, agent, description } }) => `- ${id} (${agent}): ${description}`;
  const context = conversation(
    agent,
    REPLY_FORMAT,
    section("Goal", goal),
    section(`Plan, in which your task is ${task.taskId}`, ...graph.placed.map(line)),
    section("Notes", plan.team.notes),
    ...fileSections("Input file", inputs),
    ...results.flatMap(({ taskId, output, names }) => [
      section(`Result of ${taskId}`, output),
      ...fileSections("File", artifacts.filter((each) => names.includes(each.name))),
    ]),
    section("Messages", ...heard.slice(-50).map(({ from, topic, text }) => `- ${from} to ${topic}: ${text}`)),
  );
  // A small model repeats a long message, unless its task comes in a turn of its own.
  return [...context, { role: "assistant", content: "OK." }, { role: "user", content: task.description }];
}
