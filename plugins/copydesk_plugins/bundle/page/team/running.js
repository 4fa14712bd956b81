import { Refusal, now, shorten } from "../basics.js";
import { Graph } from "../plans/graph.js";
import { makePlan } from "./planning.js";
import { taskMessages } from "./prompts.js";
import { readReply } from "./replies.js";

/** Does what is left of a session, whose lock the caller holds. Gives the `reason` that it stopped for. */
export async function carryOn(session, job, call, { stopsAtPlan, retried = [] }) {
  let reason = "failed";
  await session.update("sessions", "", { status: "active", reason: null, endTime: null });
  try {
    if (!(await session.record()).plan) await session.adopt(await makePlan(session, job, call.note));
    reason = stopsAtPlan ? "planned" : await runTasks(session, job, call, retried);
  } catch (error) {
    if (job.signal.aborted) reason = "cancelled";
    else call.fail(error);
  }
  await session.stop(reason);
  return reason;
}

async function runTasks(session, job, call, retried) {
  const record = await session.record();
  const graph = new Graph(record.plan);
  for (const id of retried) await session.update("tasks", id, { status: "pending", error: null });

  const running = new Map();
  for (;;) {
    // Copied before the read: a task that ends meanwhile may have made others ready.
    const busy = new Map(running);
    const tasks = await session.all("tasks");
    const statuses = graph.statuses(tasks);
    for (const id of graph.needs.keys()) {
      if (busy.size >= record.concurrency || job.isPausing || job.signal.aborted) break;
      if (statuses.get(id) !== "ready" || busy.has(id)) continue;
      const work = runTask(session, job, call, { record, graph, tasks, id });
      running.set(id, work.finally(() => running.delete(id)));
      busy.set(id, running.get(id));
    }
    if (!busy.size) {
      job.signal.throwIfAborted();
      const left = [...statuses.values()];
      return left.includes("ready") ? "paused" : left.includes("failed") ? "failed" : "completed";
    }
    await Promise.race(busy.values());
  }
}

async function runTask(session, job, { note, fail }, { record, graph, tasks, id }) {
  const task = tasks.find((each) => each.taskId === id);
  try {
    const seats = await session.seats();
    const agent = seats.find((each) => each.name === task.agentId);
    const prompt = taskMessages(record, graph, task, {
      agent,
      results: tasks.filter((each) => task.dependencies.includes(each.taskId)),
      artifacts: await session.all("artifacts"),
      heard: await session.heardBy(agent),
    });
    const begun = { status: "running", startTime: now(), endTime: null, prompt, reply: null };
    await session.update("tasks", id, begun);
    note(`${id} started (${agent.name})`);
    const { text, isCutOff } = await job.ask(id, prompt, { name: agent.model });
    await session.update("tasks", id, { reply: text });
    if (isCutOff) throw new Refusal('The reply was cut off. Allow more tokens: see "help model".');
    const reply = readReply(text, seats);
    await session.complete(task, reply);
    const changes = reply.prompts.map((each) => `It changed the prompt of ${each.agent}.`);
    note([`${id} completed: ${shorten(reply.output, 80)}`, ...reply.notes, ...changes].join("\n  "));
  } catch (error) {
    if (job.signal.aborted) return;
    await session.update("tasks", id, { status: "failed", error: error.message, endTime: now() });
    fail(new Refusal(`${id} failed: ${error.message}`));
  }
}
