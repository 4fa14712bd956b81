// Dictating to the copilot, and having its replies read aloud.

import { send } from "./copydesk.js";

const MOST_RECORDING_MS = 300_000;
const MICROPHONE_FAULTS = {
  NotAllowedError: "The microphone is blocked. Allow it in the browser's settings for this site.",
  NotFoundError: "No microphone was found. Connect one, and try again.",
};

async function ask(address, body, options) {
  const response = await send(address, body, options);
  if (response.ok) return response;
  throw new Error((await response.json().catch(() => null))?.error?.message ?? "That failed. Try again.");
}

/** Returns a function that drops the recording, and says whether there was one. */
export function dictation(button, text, complain) {
  if (!button) return () => false;
  const status = document.getElementById("copilot-dictating");
  let work, recorder;

  function show(words) {
    status.textContent = words;
    button.ariaPressed = recorder?.state === "recording";
  }

  async function record(signal) {
    if (!navigator.mediaDevices) throw new Error("The browser allows the microphone only over HTTPS, or on localhost.");
    const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
    let limit;
    try {
      signal.throwIfAborted();
      const mine = (recorder = new MediaRecorder(stream));
      signal.addEventListener("abort", () => mine.stop());
      limit = setTimeout(() => mine.stop(), MOST_RECORDING_MS);
      mine.start();
      show("Listening. Press again to finish.");
      return await new Promise((resolve) => (mine.ondataavailable = ({ data }) => resolve(data)));
    } finally {
      clearTimeout(limit);
      for (const track of stream.getTracks()) track.stop();
    }
  }

  async function dictate() {
    const { signal } = (work = new AbortController());
    complain("");
    try {
      const body = new FormData();
      body.set("file", await record(signal));
      signal.throwIfAborted();
      show("Writing it down…");
      const words = body.get("file").size && (await (await ask(button.dataset.address, body, { signal })).json()).text;
      if (!words) throw new Error("No words were heard. Try again, closer to the microphone.");
      const [before, after] = [text.value.slice(0, text.selectionEnd), text.value.slice(text.selectionEnd)];
      const spaced = `${/\S$/.test(before) ? " " : ""}${words}${/^\S/.test(after) ? " " : ""}`;
      text.setRangeText(spaced, before.length, before.length, "end");
      text.dispatchEvent(new Event("input"));
      text.focus();
    } catch (error) {
      if (!signal.aborted) complain(MICROPHONE_FAULTS[error.name] ?? error.message);
    }
    work = recorder = undefined;
    show("");
  }

  button.addEventListener("click", ({ detail }) => detail > 1 || (work ? recorder?.stop() : dictate()));
  return () => {
    work?.abort();
    return Boolean(work);
  };
}

/** A reply's sentences, a few at a time, without its code and addresses. The first comes alone, to begin soon. */
function passages(turn) {
  const lines = [...turn.querySelectorAll(".prose")].flatMap((prose) => {
    const copy = prose.cloneNode(true);
    for (const code of copy.querySelectorAll("pre, code")) {
      if (code.matches("pre") || !/^[\p{L}\p{N} ]+$/u.test(code.textContent)) code.remove();
    }
    for (const cell of copy.querySelectorAll("td:not(:last-child), th:not(:last-child)")) cell.append(",");
    for (const block of copy.querySelectorAll("p, li, tr, h1, h2, h3, h4, h5, h6")) block.append("\0");
    return copy.textContent.replace(/\b(https?:\/\/|www\.)[^\s\0]*[^\s\0.,;:!?)]|(?<![^\s\0(])\/[\w/-]+/g, "").split("\0");
  });
  const found = [];
  const segmenter = new Intl.Segmenter(undefined, { granularity: "sentence" });
  for (const line of lines) {
    for (const { segment } of segmenter.segment(line.replace(/\s+/g, " ").replace(/ (?=[.,])/g, "").trim())) {
      if (!/[\p{L}\p{N}]/u.test(segment)) continue;
      for (const part of segment.trim().replace(/[^\p{P}]$/u, "$&.").match(/.{1,1000}(?= |$)|.{1,1000}/gu)) {
        if (found.length > 1 && found.at(-1).length + part.length < 250) found.push(`${found.pop()} ${part}`);
        else found.push(part);
      }
    }
  }
  return found;
}

/** Returns a function that stops the reading. Web Audio plays it, since the page's policy allows no media. */
export function readingAloud(thread, complain) {
  let turnId, work;

  function stop() {
    work?.abort();
    turnId = undefined;
    show();
  }

  function show() {
    for (const button of thread.querySelectorAll("[data-reads]")) button.ariaPressed = button.closest("article").id === turnId;
  }

  async function read(address, texts) {
    const { signal } = (work = new AbortController());
    const speaker = new AudioContext();
    signal.addEventListener("abort", () => speaker.close());
    let playing;
    try {
      if (!texts.length) throw new Error("This reply has only code or links, which are not read aloud.");
      for (const input of texts) {
        const options = { signal, headers: { "Content-Type": "application/json" } };
        const file = await ask(address, JSON.stringify({ input, response_format: "wav" }), options);
        const buffer = await speaker.decodeAudioData(await file.arrayBuffer());
        await playing;
        signal.throwIfAborted();
        const source = new AudioBufferSourceNode(speaker, { buffer });
        source.connect(speaker.destination);
        source.start();
        playing = new Promise((resolve) => (source.onended = resolve));
      }
      await playing;
    } catch (error) {
      if (!signal.aborted) complain(error.message);
    }
    if (!signal.aborted) stop();
  }

  thread.addEventListener("click", ({ target, detail }) => {
    const button = target.closest("[data-reads]");
    if (!button || detail > 1) return;
    const turn = button.closest("article");
    const wasReading = turn.id === turnId;
    stop();
    if (wasReading) return;
    turnId = turn.id;
    show();
    complain("");
    read(button.dataset.reads, passages(turn));
  });
  // A turn is drawn anew when its changes are applied, and goes when the conversation does.
  new MutationObserver(() => turnId && (document.getElementById(turnId) ? show() : stop())).observe(thread, { childList: true });
  return stop;
}
