import { Refusal, count, spellJson, uuid } from "../basics.js";
import { Graph } from "../plans/graph.js";
import { askFor } from "../terminal/dialogs.js";
import { planIn } from "./planning.js";
import { carryOn } from "./running.js";
import { drawGraph } from "./session_commands.js";

const NEXT_STEPS = {
  planned: '"run" carries the plan out, and "plan --edit" changes it.',
  paused: '"resume" goes on.',
  cancelled: '"resume" goes on.',
  failed: '"retry" repeats what failed.',
};

export function runCommands({ files, jobs, roster, sessions }) {
  async function proceed(session, call, options = {}) {
    const reason = await sessions.alone(session, () => jobs.run(call, (job) => {
      job.sessionId = session.id;
      return carryOn(session, job, call, options);
    }));
    if (reason === "completed") {
      const [graph, tasks] = [new Graph((await session.record()).plan), await session.all("tasks")];
      for (const id of graph.needs.keys()) {
        if (!graph.awaiting(id).length) call.print(tasks.find((each) => each.taskId === id).output);
      }
    } else call.note(await drawGraph(session));
    const next = NEXT_STEPS[reason] ?? `It has ${count((await session.artifactNames()).length, "artifact")}.`;
    call.note(`Session ${session.shortId} ${reason}. ${next}`);
  }

  async function start(call, stopsAtPlan) {
    const { words, options } = call;
    jobs.requireReady();
    const seats = await roster.team(options.team);
    const plan = options.plan && planIn(await files.read(options.plan), seats);
    const goal = words.join(" ").trim() || plan?.high_level_goal;
    if (!goal) throw new Refusal("Say what the goal is.");
    const inputs = [];
    for (const name of options.input ?? []) inputs.push({ name, content: await files.read(name) });
    const session = sessions.choose(uuid());
    await session.create({ goal, inputs, model: jobs.models.label }, seats, plan);
    await proceed(session, call, { stopsAtPlan });
  }

  async function showPlan({ options, print, note }) {
    const session = await sessions.find();
    const { plan, goal } = await session.record();
    if (!plan) throw new Refusal('The session has no plan. "resume" asks for one again.');
    const text = spellJson({ ...plan, high_level_goal: plan.high_level_goal || goal });
    if (!options.edit) return print(text);
    await sessions.alone(session, async () => {
      if ((await session.all("tasks")).some((each) => each.startTime)) {
        throw new Refusal('It has begun. Save "plan > FILE", and edit that.');
      }
      const save = async (edited) => session.adopt(planIn(edited, await session.seats()));
      if (await askFor("editor", "Plan", text, save)) note(await drawGraph(session));
    });
  }

  async function resume(call) {
    const session = await sessions.find();
    if ((await session.record()).status === "completed") throw new Refusal("The session is completed.");
    await proceed(session, call);
  }

  async function retry(call) {
    const session = await sessions.find();
    if (!(await session.record()).plan) return proceed(session, call);
    const failed = (await session.all("tasks")).flatMap((each) => (each.error ? each.taskId : []));
    const retried = call.words.length ? call.words : failed;
    if (!failed.length || retried.some((id) => !failed.includes(id))) {
      throw new Refusal(`Only a failed task can be retried. Failed: ${failed.join(", ") || "none"}.`);
    }
    await proceed(session, call, { retried });
  }

  function pause({ note }) {
    if (!jobs.current?.sessionId) throw new Refusal("No session is running in this tab.");
    jobs.current.isPausing = true;
    note("Pausing once the running tasks end.");
  }

  async function cancel({ note }) {
    if (jobs.stop()) return;
    const session = await sessions.find();
    if ((await session.record()).status !== "active") throw new Refusal("The session has ended.");
    await sessions.alone(session, () => session.stop("cancelled"));
    note("Cancelled.");
  }

  return [
    {
      usage: "plan [--team NAME] [--input FILE]... [--edit] [GOAL...]",
      about: "Plan for a goal, or print or edit the session's plan",
      run: (call) => (call.words.length ? start(call, true) : showPlan(call)),
    },
    {
      usage: "run [--team NAME] [--input FILE]... [--plan FILE] [GOAL...]",
      about: "Plan for a goal and carry it out, or run a plan",
      run: (call) => (call.words.length || Object.keys(call.options).length ? start : resume)(call),
    },
    { usage: "pause", about: "Start no more tasks", run: pause },
    { usage: "resume", about: "Do the tasks that are left", run: resume },
    { usage: "retry [TASK...]", about: "Repeat failed tasks", run: retry },
    { usage: "cancel", about: "Stop at once", run: cancel },
  ];
}
