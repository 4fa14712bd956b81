// Either kind of model has `chat(messages, signal, onProgress)`, which gives `{text, isCutOff}`.
import { Refusal } from "../basics.js";
import { EndpointModel, isLoopback } from "./endpoint.js";
import { InBrowserModel } from "./in_browser.js";

const MODEL_KINDS = new Map([["endpoint", EndpointModel], ["browser", InBrowserModel]]);

export const MODEL_WAYS = `\
model endpoint ADDRESS NAME    an OpenAI-compatible server, such as http://localhost:11434/v1
model browser ADDRESS [NAME]   Transformers.js, WebLLM, or a module that exports chat(messages)`;
export const NO_MODEL = `No model is set, so the team cannot plan or run. Set one with:\n${MODEL_WAYS}`;

export class ModelChoice {
  settings = null;
  #model = null;

  constructor(store) {
    this.store = store;
  }

  async load() {
    this.#use((await this.store.get("settings", "model")) ?? null);
  }

  async choose(settings) {
    this.#use(settings && { ...settings, address: checkAddress(settings) });
    await this.store.put("settings", "model", this.settings);
  }

  require() {
    if (!this.#model) throw new Refusal(NO_MODEL);
    return this.#model;
  }

  get label() {
    return this.settings && `${this.settings.kind}:${this.settings.name || this.settings.address}`;
  }

  #use(settings) {
    const previous = this.#model;
    previous?.close();
    this.#model = settings && new (MODEL_KINDS.get(settings.kind))(settings);
    // A key is only ever sent to the endpoint that it was given for.
    if (previous?.key && previous.url.href === this.#model?.url?.href) this.#model.key = previous.key;
    this.settings = settings;
  }
}

function checkAddress({ kind, address }) {
  const base = /^\.{0,2}\//.test(address) ? location.href : undefined;
  const url = URL.canParse(address, base) ? new URL(address, base) : null;
  if (!/^https?:$/.test(url?.protocol)) throw new Refusal("The address must start with https:// or http://.");
  if (kind === "browser" && url.protocol === "http:" && !isLoopback(url) && url.origin !== location.origin) {
    throw new Refusal("A module is code, so it must come over https, from this site or from localhost.");
  }
  return url.href;
}
