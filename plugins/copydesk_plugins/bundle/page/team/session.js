// A session's records. Each has its `sessionId`, which also starts its key.
import { now, orderedId, uuid } from "../basics.js";
import { Graph } from "../plans/graph.js";
import { unique } from "../plans/loose.js";
import { topicOf } from "../plans/reading.js";
import { placeAmong } from "./file_names.js";

const PARTS = ["sessions", "agents", "tasks", "artifacts", "messages", "feedback"];
const CONTENT_TYPES = new Map(Object.entries({
  md: "text/markdown", html: "text/html", css: "text/css", js: "text/javascript", csv: "text/csv",
  json: "application/json", svg: "image/svg+xml",
}));

/** Over the store each change counts at once, and within `together` they count as one. */
export class Session {
  constructor(store, id) {
    this.store = store;
    this.id = id;
    this.shortId = id.slice(0, 8);
  }

  together = (work) => this.store.transact((stored) => work(new Session(stored, this.id)));
  record = () => this.store.get("sessions", `${this.id}/`);
  all = (table) => this.store.all(table, `${this.id}/`);
  seats = async () => (await this.all("agents")).sort((one, other) => one.seat - other.seat);
  put = (table, key, record) => this.store.put(table, `${this.id}/${key}`, { ...record, sessionId: this.id });
  publish = (from, post) => this.put("messages", orderedId(), { ...post, from, timestamp: now() });

  update(table, key, changes) {
    return this.together(async (session) => {
      session.put(table, key, { ...(await session.store.get(table, `${this.id}/${key}`)), ...changes });
    });
  }

  create(record, seats, plan) {
    return this.together(async (session) => {
      const concurrency = seats[0].concurrency ?? 3;
      session.put("sessions", "", { ...record, concurrency, startTime: now() });
      seats.forEach((agent, seat) => {
        const { name, prompt } = agent;
        session.put("agents", name, { ...agent, agentId: name, ownPrompt: prompt, seat, topics: [] });
      });
      if (plan) await session.adopt(plan);
      await session.stop("interrupted"); // Which is true if the tab closes before the run begins.
    });
  }

  stop(reason) {
    const status = { completed: reason, failed: "aborted", cancelled: "aborted" }[reason] ?? "active";
    return this.together(async (session) => {
      for (const task of await session.all("tasks")) {
        if (task.status === "running") session.put("tasks", task.taskId, { ...task, status: "pending" });
      }
      await session.update("sessions", "", { status, reason, endTime: status === "active" ? null : now() });
    });
  }

  adopt(plan) {
    return this.together(async (session) => {
      const { needs, tasks } = new Graph(plan);
      await session.#empty("tasks");
      // An edit may drop what the earlier plan told its agents.
      const { plan: earlier } = await session.record();
      for (const { name, prompt, ownPrompt } of earlier ? await session.seats() : []) {
        const wasTold = earlier.team.prompts.some((each) => each.system_prompt === prompt);
        await session.update("agents", name, { prompt: wasTold ? ownPrompt : prompt, topics: [] });
      }
      for (const [taskId, dependencies] of needs) {
        const { agent: agentId, description } = tasks.get(taskId);
        session.put("tasks", taskId, { taskId, agentId, description, dependencies, status: "pending" });
      }
      await session.update("sessions", "", { plan });
      await session.brief(plan.team);
    });
  }

  /** A task is completed together with all that it produced, so a reload repeats none of it. */
  complete({ taskId, agentId }, { output, files, messages, subscribe, prompts }) {
    return this.together(async (session) => {
      const names = [];
      for (const { path, content } of files) {
        const name = placeAmong(path, await session.artifactNames());
        const contentType = CONTENT_TYPES.get(name.split(".").pop().toLowerCase()) ?? "text/plain";
        session.put("artifacts", name, { artifactId: uuid(), taskId, name, content, contentType });
        names.push(name);
      }
      for (const post of messages) session.publish(agentId, post);
      await session.brief({ prompts, subscriptions: [{ agent: agentId, topics: subscribe }] });
      await session.update("tasks", taskId, { status: "completed", endTime: now(), output, names });
    });
  }

  async brief({ prompts, subscriptions }) {
    for (const { agent, system_prompt: prompt } of prompts) await this.update("agents", agent, { prompt });
    for (const { agent, topics } of subscriptions) {
      const known = await this.store.get("agents", `${this.id}/${agent}`);
      await this.update("agents", agent, { topics: unique([...known.topics, ...topics]) });
    }
  }

  async heardBy({ name, topics }) {
    const heard = ["all", topicOf(name), ...topics];
    return (await this.all("messages")).filter((each) => heard.includes(each.topic));
  }

  async artifactNames() {
    return (await this.store.keys("artifacts", `${this.id}/`)).map((key) => key.slice(this.id.length + 1));
  }

  forget() {
    return this.together((session) => Promise.all(PARTS.map((table) => session.#empty(table))));
  }

  async #empty(table) {
    for (const key of await this.store.keys(table, `${this.id}/`)) this.store.delete(table, key);
  }
}
