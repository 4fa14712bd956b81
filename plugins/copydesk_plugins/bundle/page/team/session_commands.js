import { Refusal, columns, now, orderedId, shorten, spellJson } from "../basics.js";
import { Graph } from "../plans/graph.js";
import { seatNamed, topicOf } from "../plans/reading.js";

export async function drawGraph(session) {
  const { plan } = await session.record();
  if (!plan) return "There is no plan.";
  const graph = new Graph(plan);
  const statuses = graph.statuses(await session.all("tasks"));
  return columns(graph.placed.map(({ task: { id, agent, deps, description }, above }) => [
    "  ".repeat(above.length) + id,
    statuses.get(id),
    graph.needs.has(id) ? agent : "",
    shorten(description, 50) + (deps.length ? ` ← ${deps.join(", ")}` : ""),
  ]));
}

const localTime = (time) => (time ? new Date(time).toLocaleString("sv") : "");
const transcript = (turns = []) => turns.map(({ role, content }) => `[${role}]\n${content}`).join("\n\n");

function required(found, what, name) {
  if (!found) throw new Refusal(`The session has no ${what} ${name}.`);
  return found;
}

const findAgent = async (session, name) => required(seatNamed(await session.seats(), name), "agent", name);
const findTask = async (session, id) =>
  required((await session.all("tasks")).find((each) => each.taskId === id), "task", id);

export function sessionCommands({ files, sessions }) {
  async function list({ print }) {
    const rows = (await sessions.list()).map(({ sessionId, startTime, reason, goal }) => [
      sessionId.slice(0, 8), localTime(startTime), reason ?? "running", shorten(goal, 50),
    ]);
    print(columns(rows) || "There is no session yet.");
  }

  async function open({ words: [id], print }) {
    const session = sessions.choose((await sessions.find(id)).id);
    const { goal, reason, model, startTime, endTime } = await session.record();
    print(columns([
      ["Session", session.id], ["Goal", goal], ["Status", reason ?? "running"], ["Model", model],
      ["Started", localTime(startTime)], ["Ended", localTime(endTime)],
    ]));
    print(await drawGraph(session));
  }

  async function forget({ words: [id], note }) {
    const session = await sessions.find(id);
    await sessions.alone(session, () => session.forget());
    note(`Forgot ${session.shortId}.`);
  }

  async function showTask(session, { words: [id], options, print }) {
    if (!id) return print(transcript((await session.record()).planning));
    const { prompt, reply, output, error, status } = await findTask(session, id);
    if (!options.full) return print(output ?? error ?? `It is ${status}.`);
    print(transcript(reply ? [...prompt, { role: "assistant", content: reply }] : prompt));
  }

  async function artifacts(session, { words: [name], print, write }) {
    const all = await session.all("artifacts");
    if (name) return write(required(all.find((each) => each.name === name), "artifact", name).content);
    print(columns(all.map((each) => [each.name, each.taskId, each.contentType])) || "There are none.");
  }

  async function copyOut(session, { words: [folder = `/session_${session.shortId}`], note, fail }) {
    const { plan } = await session.record();
    const all = await session.all("artifacts");
    for (const { name, content } of plan ? [{ name: "plan.json", content: spellJson(plan) }, ...all] : []) {
      const path = files.resolve(`${folder}/${name}`);
      await files.update(path, (present = content) => {
        if (present !== content) throw new Refusal(`${path} exists and differs, so it stays.`);
        return content;
      }, { parents: true }).then(() => note(path), fail);
    }
  }

  async function messages(session, { words: [topic], print }) {
    const all = (await session.all("messages")).filter((each) => !topic || each.topic === topicOf(topic));
    print(all.map((each) => `${each.from} to ${each.topic}: ${each.text}`).join("\n") || "There are none.");
  }

  async function publish(session, { words: [topic, ...text], note }) {
    await session.publish("user", { topic: topicOf(topic), text: text.join(" ") });
    note("Published, for the tasks that start from now on.");
  }

  async function prompt(session, { words: [name, ...text], print, note }) {
    const agent = await findAgent(session, name);
    if (!text.length) return print(agent.prompt);
    await session.update("agents", agent.name, { prompt: text.join(" ") });
    note(`${agent.name} has that prompt for the rest of this session.`);
  }

  async function feedback(session, { words, options: { task, agent, rating }, print, note }) {
    if (!words.length && !rating) {
      const row = (each) => [each.taskId ?? "", each.agentId ?? "", `${each.rating ?? "-"}/5`, each.comment];
      return print(columns((await session.all("feedback")).map(row)) || "There is none.");
    }
    if (rating && !/^[1-5]$/.test(rating)) throw new Refusal("A rating is 1 to 5.");
    const feedbackId = orderedId();
    await session.put("feedback", feedbackId, {
      feedbackId,
      taskId: task && (await findTask(session, task)).taskId,
      agentId: agent && (await findAgent(session, agent)).name,
      rating: rating && Number(rating),
      comment: words.join(" "),
      timestamp: now(),
    });
    note("Feedback saved.");
  }

  function inSession(usage, about, act) {
    return { usage, about, run: async (call) => act(await sessions.find(), call) };
  }

  return [
    { usage: "sessions", about: "List the sessions", run: list },
    { usage: "session [ID]", about: "Show a session, and turn to it", run: open },
    inSession("graph", "Show the tasks", async (session, { print }) => print(await drawGraph(session))),
    inSession("task [--full] [ID]", "Show a task's result, or the planning", showTask),
    {
      ...inSession("artifacts [NAME]", "List the tasks' files, or read one", artifacts),
      completions: async () => (await sessions.find()).artifactNames(),
    },
    inSession("export [FOLDER]", "Copy the plan and the artifacts to a folder", copyOut),
    inSession("messages [TOPIC]", "Read the message bus", messages),
    inSession("publish TOPIC TEXT...", "Send a message to all, an agent or a topic", publish),
    inSession("prompt AGENT [TEXT...]", "Show or change a prompt, for this session", prompt),
    inSession("feedback [--task ID] [--agent NAME] [--rating N] [COMMENT...]", "Rate the work", feedback),
    { usage: "forget ID", about: "Delete a session", run: forget },
  ];
}
