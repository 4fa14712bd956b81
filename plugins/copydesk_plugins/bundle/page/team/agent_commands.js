import { Refusal, columns, shorten, spellJson } from "../basics.js";
import { seatNamed } from "../plans/reading.js";

export function agentCommands({ roster }) {
  async function list({ print }) {
    print(columns((await roster.all()).map(({ name, role, goal }) => [name, role, shorten(goal, 70)])));
  }

  async function agent({ words: [given], options: { reset, artifact, ...changes }, print, note }) {
    const find = async () => seatNamed(await roster.all(), given);
    const known = await find();
    const [name, isChanged] = [known?.name ?? given, Object.keys(changes).length > 0];
    if (!known && !isChanged) throw new Refusal(`There is no agent ${name}. See "agents".`);
    if (!known && !/^[a-z\d][\w-]*$/i.test(name)) throw new Refusal("Name it with letters, digits, - and _.");
    if (artifact && !roster.artifact(name)?.kind) throw new Refusal(`${name} was not carried from a site.`);
    if (artifact) return print(spellJson(roster.artifact(name)));
    if (reset || isChanged) await roster.change(name, reset ? undefined : changes);
    const found = await find();
    if (!found) return note(`Removed ${name}.`);
    print(columns(["name", "role", "goal", "model", "prompt"].map((key) => [key, found[key]])));
  }

  return [
    { usage: "agents", about: "List the agents", run: list },
    {
      usage: "agent [--role TEXT] [--goal TEXT] [--model NAME] [--prompt TEXT] [--reset] [--artifact] NAME",
      about: "Show, change or add an agent, for new sessions",
      completions: async () => (await roster.all()).map((each) => each.name),
      run: agent,
    },
  ];
}
