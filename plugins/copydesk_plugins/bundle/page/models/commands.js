import { Refusal, jsonOrNull } from "../basics.js";
import { askFor } from "../terminal/dialogs.js";
import { MODEL_WAYS, NO_MODEL } from "./choice.js";

const MODEL_HELP = `${MODEL_WAYS}
model key                      asks for an endpoint's key, which is never stored
model test                     sends one short message
model off
Settings may follow the name, as in max_tokens=4000 or dtype=q4.`;

// What follows "key" or "token=", a password in an address, and the shape of most providers' keys.
const KEY_IN_LINE =
  /(?<=\skey\s+|-key\s+|(key|token|secret)=)\S.*|(?<=\/\/)[^/\s]+(?=@)|\bsk-\S{8,}|(?<= )[\w-]*[a-z\d]{24}\S*/gi;

function parseSetting(word) {
  const [, name, value] = word.match(/^(\w+)=(.*)$/s) ?? [];
  if (!name) throw new Refusal(`Expected a setting such as max_tokens=4000.\n${MODEL_HELP}`);
  return [name, jsonOrNull(value) ?? value];
}

export function modelCommand(models, jobs) {
  function describe() {
    if (!models.settings) return NO_MODEL;
    const { kind, address, name, options } = models.settings;
    const settings = Object.entries(options).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
    return [kind, address, name, ...settings, models.require().key && "(with a key)"].filter(Boolean).join(" ");
  }

  async function choose({ words: [kind, address, ...rest], note }) {
    const name = rest[0]?.includes("=") ? "" : (rest.shift() ?? "");
    if (kind !== "off" && (!address || (kind === "endpoint" && !name))) throw new Refusal(MODEL_HELP);
    jobs.requireIdle();
    const options = Object.fromEntries(rest.map(parseSetting));
    await models.choose(kind === "off" ? null : { kind, address, name, options });
    note(kind === "off" ? "No model is set." : `Model set: ${describe()}\nTry it with "model test".`);
  }

  async function key({ note }) {
    const model = models.require();
    if (!model.url) throw new Refusal("Only an endpoint takes a key.");
    const isGiven = await askFor("secret", `Key for ${model.url.origin}`, "", (text) => {
      if (!/^[!-~]*$/.test(text.trim())) throw new Refusal("A key has no spaces or unusual characters.");
      model.key = text.trim();
    });
    if (isGiven) note(model.key ? "The key is kept until the page closes or reloads." : "No key is set.");
  }

  const test = (call) => jobs.run(call, async (job) => {
    call.print((await job.ask("test", [{ role: "user", content: "Say hello in five words." }])).text);
  });

  const actions = new Map(Object.entries({ endpoint: choose, browser: choose, off: choose, key, test }));
  return {
    usage: "model [ACTION...]",
    about: "Show or set the model",
    details: MODEL_HELP,
    completions: async () => [...actions.keys()],
    redact(line) {
      const known = models.settings && models.require().key;
      const masked = known?.length >= 8 ? line.replaceAll(known, "***") : line;
      return /^\s*model\s/.test(line) ? ` ${masked}`.replace(KEY_IN_LINE, "***").slice(1) : masked;
    },
    run(call) {
      if (!call.words.length) return call.print(describe());
      if (!actions.has(call.words[0])) throw new Refusal(MODEL_HELP);
      return actions.get(call.words[0])(call);
    },
  };
}
