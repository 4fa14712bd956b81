// The agents that the bundle carries, with the user's own changes and additions.
import { Refusal, byId } from "../basics.js";

const unfolded = (text) => text?.$lines?.join("\n") ?? text ?? "";

export class Roster {
  #carried = JSON.parse(byId("agents").textContent);

  constructor(store) {
    this.store = store;
  }

  artifact = (name) => this.#carried.find((each) => each.alias === name);

  async all() {
    const agents = new Map(this.#carried.map(({ alias, name, description, config }) => {
      const { instructions, members = config.workflowId && [], concurrency } = config.settings ?? config;
      const [goal, prompt] = [description, instructions].map(unfolded);
      return [alias, { name: alias, role: name, goal, model: "", prompt, members, concurrency }];
    }));
    for (const own of await this.store.all("settings", "agent/")) {
      const blank = { role: own.name, goal: "", model: "", prompt: "" };
      agents.set(own.name, { ...blank, ...agents.get(own.name), ...own });
    }
    return [...agents.values()];
  }

  /** Without `changes`, it is as it was carried. */
  change(name, changes) {
    return this.store.transact(async (stored) => {
      const key = `agent/${name}`;
      stored.put("settings", key, changes && { ...(await stored.get("settings", key)), ...changes, name });
    });
  }

  /** The orchestrator comes first. An agent that is in no team joins each. */
  async team(name) {
    const agents = await this.all();
    const teams = agents.filter((each) => each.members);
    const lead = teams.find((each) => !name || each.name === name);
    if (!lead) throw new Refusal(`Choose a team from: ${teams.map((each) => each.name).join(", ")}.`);
    const isIn = (agent) => (team) => team.members.includes(agent.name);
    return [lead, ...agents.filter((each) => !each.members && (isIn(each)(lead) || !teams.some(isIn(each))))];
  }
}
