// A model in a worker: the terminal stays responsive, and stopping it always works.
import { Refusal, oneAtATime } from "../basics.js";
import { modelWorker } from "./worker.js";

export class InBrowserModel {
  #worker;
  #inTurn = oneAtATime();

  constructor(settings) {
    this.settings = settings;
  }

  chat(messages, signal, onProgress) {
    return this.#inTurn(async () => {
      signal.throwIfAborted();
      this.#worker ??= startWorker();
      const { reply, fault, isLoaded } = await new Promise((resolve) => {
        const finish = (outcome) => {
          signal.removeEventListener("abort", finish);
          resolve(outcome);
        };
        signal.addEventListener("abort", finish);
        this.#worker.onerror = ({ message }) => finish({ fault: message ?? "its worker did not start" });
        this.#worker.onmessage = ({ data }) => ("progress" in data ? onProgress(data.progress) : finish(data));
        this.#worker.postMessage({ settings: this.settings, messages });
      });
      if (reply) return reply;
      // A worker remembers an import that failed, so the next try needs a new one.
      if (!isLoaded) this.close();
      signal.throwIfAborted();
      throw new Refusal(`The model ${isLoaded ? "failed" : "did not load"}: ${fault}`);
    });
  }

  close() {
    this.#worker?.terminate();
    this.#worker = undefined;
  }
}

/** From a blob, because a page opened as a file may not start a worker from another file. */
function startWorker() {
  const source = new Blob([`(${modelWorker})()`], { type: "text/javascript" });
  return new Worker(URL.createObjectURL(source));
}
