// An OpenAI-compatible server, called straight from the page.
import { Refusal, count, jsonOrNull, shorten } from "../basics.js";

const MAX_REPLY_LENGTH = 2_000_000;
const MAX_SILENCE_MINUTES = 10;
const MAX_RETRY_SECONDS = 60;
const RETRIES = 2;

export const isLoopback = (url) => /^(localhost|127\.0\.0\.1)$/.test(url.hostname);

export class EndpointModel {
  /** Lives only here, and so ends with the tab or the endpoint. */
  key = "";

  constructor({ address, name, options }) {
    this.url = new URL(address);
    this.url.pathname = this.url.pathname.replace(/(\/chat\/completions)?\/*$/, "/chat/completions");
    this.request = { stream: true, ...options, model: name };
  }

  async chat(messages, signal, onProgress, { name, schema } = {}) {
    const silence = new AbortController();
    let timer;
    const keepWaiting = () => {
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), MAX_SILENCE_MINUTES * 60_000);
    };
    try {
      keepWaiting();
      const request = { ...this.request, model: name || this.request.model, messages };
      if (schema) request.response_format = { type: "json_schema", json_schema: { name: "reply", schema } };
      const response = await this.#send(request, AbortSignal.any([signal, silence.signal]));
      return await readCompletion(linesOf(response, keepWaiting), onProgress);
    } catch (error) {
      signal.throwIfAborted();
      if (silence.signal.aborted) throw new Refusal(`No answer for ${MAX_SILENCE_MINUTES} minutes.`);
      const reason = error instanceof Refusal ? error.message : `The reply broke off (${error.message}).`;
      // Some servers quote the key that they refuse.
      throw new Refusal(shorten(this.key ? reason.replaceAll(this.key, "***") : reason, 600));
    } finally {
      clearTimeout(timer);
      silence.abort();
    }
  }

  close() {}

  async #send(request, signal) {
    const headers = { "Content-Type": "application/json" };
    if (this.key) headers.Authorization = `Bearer ${this.key}`;
    const body = JSON.stringify(request);
    for (let attempt = 0; ; attempt++) {
      const response = await fetch(this.url, { method: "POST", headers, body, signal, credentials: "omit" })
        .catch(() => Promise.reject(new Refusal(this.#whyUnreachable())));
      if (response.ok) return response;
      // Not every server takes a schema.
      const { response_format: format, ...rest } = request;
      if (format && [400, 422].includes(response.status)) return this.#send(rest, signal);
      const said = await response.text();
      const seconds = Number(response.headers.get("Retry-After")) || 2 ** attempt;
      if (![429, 502, 503].includes(response.status) || attempt === RETRIES || seconds > MAX_RETRY_SECONDS) {
        throw new Refusal(this.#whyRefused(response.status, faultIn(jsonOrNull(said)) ?? said));
      }
      await new Promise((resolve) => {
        setTimeout(resolve, seconds * 1000);
        signal.addEventListener("abort", resolve);
      });
    }
  }

  /** Browsers do not tell a page why a request failed. */
  #whyUnreachable() {
    const start = `Cannot reach ${this.url.origin}.`;
    if (location.protocol === "https:" && this.url.protocol === "http:" && !isLoopback(this.url)) {
      return `${start} An https page may not call plain http (mixed content). Use an https address.`;
    }
    const origin = location.protocol === "file:" ? "null, as this page is a file" : location.origin;
    return `${start} Check that it is running, and that it allows (CORS) the origin ${origin}.`;
  }

  #whyRefused(status, said) {
    let advice = "";
    if (status === 404) advice = " Check the model's name, and the address, which often ends in /v1.";
    if (status === 401 || status === 403) {
      advice = ` It ${this.key ? "refused the key" : "wants a key"}. Give one with "model key".`;
    }
    return `The endpoint answered ${status}.${advice}${said.trim() && ` It said: ${said}`}`;
  }
}

function faultIn(body) {
  const fault = body?.error?.message ?? body?.error;
  return fault ? (typeof fault === "string" ? fault : JSON.stringify(fault)) : null;
}

async function* linesOf(response, onData) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read; !(read = await reader.read()).done; ) {
    onData();
    const lines = (unfinished + read.value).split(/[\r\n]/);
    unfinished = lines.pop();
    if (unfinished.length > MAX_REPLY_LENGTH) throw new Refusal("The reply is too long.");
    yield* lines;
  }
  yield unfinished;
}

/** Reads a stream of events, or the one object of a server that does not stream. */
async function readCompletion(lines, onProgress) {
  let [text, refusal, other, finish, isStream] = ["", "", "", null, false];
  const take = (chunk) => {
    if (faultIn(chunk)) throw new Refusal(`The endpoint reported: ${faultIn(chunk)}`);
    const choice = chunk?.choices?.[0];
    const { content, refusal: declined } = choice?.delta ?? choice?.message ?? {};
    text += Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "");
    refusal += declined ?? "";
    finish = choice?.finish_reason || finish;
    onProgress(count(text.length, "character"));
  };
  for await (const line of lines) {
    const data = line.startsWith("data:") ? line.slice(5).trim() : null;
    if (data === "[DONE]") {
      finish ??= "unknown";
      break;
    }
    if (data) take(JSON.parse(data));
    else if (!isStream) other += line;
    isStream ||= Boolean(data);
    if (text.length + other.length > MAX_REPLY_LENGTH) throw new Refusal("The reply is too long.");
  }
  if (!isStream && !finish) {
    take(jsonOrNull(other));
    if (!text && !finish) throw new Refusal(`That is not a chat endpoint. It answered: ${other}`);
  } else if (!finish) throw new Refusal("The reply broke off before its end.");
  if (refusal || finish === "content_filter") throw new Refusal(`The model declined. ${refusal}`);
  return { text, isCutOff: finish === "length" };
}
