// What the orchestrator and its agents are told.
const PLAN_FORMAT = `Reply with only a JSON object:
{"high_level_goal": "...", "reasoning": "...", "roles": [{"title": "...", "purpose": "..."}], \
"tasks": [{"id": "t1", "description": "...", "agent": "its name", "deps": []}, \
{"id": "t2", "description": "...", "agent": "its name", "deps": ["t1"]}]}
"deps" are the earlier tasks whose results a task needs. A task may hold "subtasks" of the same shape.`;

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
