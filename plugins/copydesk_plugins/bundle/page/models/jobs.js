// Work with the model goes on beside the terminal, one job at a time.
import { Refusal, byId } from "../basics.js";

const THOUGHT = /^\s*<(think|thinking)>.*?(<\/\1>|$)|^.*?\n<\/think>/s;

class Job extends AbortController {
  #progress = new Map();

  constructor(model) {
    super();
    this.model = model;
  }

  /** An endpoint takes the `wishes` `name`, for another of its models, and the reply's `schema`. */
  async ask(label, messages, wishes) {
    const onProgress = (news) => {
      this.#progress.set(label, `${label}: ${news}`);
      this.#show();
    };
    try {
      onProgress("waiting");
      const { text, isCutOff } = await this.model.chat(messages, this.signal, onProgress, wishes);
      return { text: text.replace(THOUGHT, "").trim(), isCutOff };
    } finally {
      this.#progress.delete(label);
      this.#show();
    }
  }

  #show() {
    byId("progress").textContent = [...this.#progress.values()].join(" · ");
  }
}

export class Jobs {
  current = null;

  constructor(models) {
    this.models = models;
  }

  requireIdle() {
    if (this.current) throw new Refusal("The model is busy. Wait, or stop it with Ctrl+C.");
  }

  requireReady() {
    this.requireIdle();
    return this.models.require();
  }

  async run({ letNextGo, note }, work) {
    const job = (this.current = new Job(this.requireReady()));
    byId("job").hidden = false;
    letNextGo();
    try {
      return await work(job);
    } catch (error) {
      if (!job.signal.aborted) throw error;
      note("Cancelled.");
    } finally {
      this.current = null;
      byId("job").hidden = true;
    }
  }

  stop() {
    this.current?.abort();
    return Boolean(this.current);
  }
}
