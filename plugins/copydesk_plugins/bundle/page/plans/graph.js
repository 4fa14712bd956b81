// What each task waits for. Only the tasks without subtasks are ever run.
import { unique } from "./loose.js";

/** Each task before its subtasks, with the tasks that it is within. */
export const walk = (tasks, above = []) =>
  tasks.flatMap((task) => [{ task, above }, ...walk(task.subtasks, [...above, task])]);

export const leaves = (task) => (task.subtasks.length ? task.subtasks.flatMap(leaves) : [task.id]);

export class Graph {
  /** For each task that runs, those whose results it gets. */
  needs = new Map();

  constructor(plan) {
    this.placed = walk(plan.tasks);
    this.tasks = new Map(this.placed.map(({ task }) => [task.id, task]));
    for (const { task, above } of this.placed) {
      const named = [...above, task].flatMap((each) => each.deps).map((id) => this.tasks.get(id));
      if (!task.subtasks.length) this.needs.set(task.id, unique(named.flatMap(leaves)));
    }
  }

  awaiting = (id) => [...this.needs.keys()].filter((key) => this.needs.get(key).includes(id));

  cycle() {
    const seen = new Set();
    const search = (ids, path) => {
      for (const id of ids) {
        if (path.includes(id)) return [...path.slice(path.indexOf(id)), id];
        const found = !seen.has(id) && seen.add(id) && search(this.awaiting(id), [...path, id]);
        if (found) return found;
      }
    };
    return search([...this.needs].flat(2), []);
  }

  /** Of all tasks, given the records of those that run. */
  statuses(records) {
    const found = new Map();
    for (const { taskId, status } of records) if (status !== "pending") found.set(taskId, status);
    const statusOf = (id) => {
      if (found.has(id)) return found.get(id);
      const open = this.needs.get(id).map(statusOf).filter((each) => each !== "completed");
      const isBlocked = open.includes("failed") || open.includes("blocked");
      found.set(id, isBlocked ? "blocked" : open.length ? "pending" : "ready");
      return found.get(id);
    };
    return new Map([...this.tasks].map(([id, task]) => [id, together(leaves(task).map(statusOf))]));
  }
}

function together(statuses) {
  const status = ["running", "ready", "pending", "failed", "blocked"].find((each) => statuses.includes(each));
  const hasBegun = statuses.includes("completed") || statuses.includes("failed");
  return hasBegun && /ready|pending/.test(status) ? "running" : (status ?? "completed");
}
