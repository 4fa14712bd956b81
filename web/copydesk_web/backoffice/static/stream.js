// Following an event stream to its end, through dropped connections.

import { send } from "./copydesk.js";

// A browser opens six connections to a site, for all its tabs together. Tabs beyond these poll.
const PLACES = ["stream-1", "stream-2", "stream-3"];

const pause = (seconds) => new Promise((wake) => setTimeout(wake, seconds * 1000));

/**
 * Call `onEvent` with each event after the one numbered `after`, once and in order, until the end or the signal.
 * `onTrouble` gets a sentence while the server is out of reach, and null once it is back.
 * It throws if the stream is gone or forbidden.
 */
export async function follow(address, onEvent, { after = 0, signal, onTrouble } = {}) {
  let failures = 0;

  async function listen(isPoll) {
    const headers = { "Last-Event-ID": after, ...(isPoll && { Prefer: "wait=0" }) };
    const response = await send(address, undefined, { headers, signal });
    if (response.status >= 500) throw new Error("The server is busy. Trying again…");
    if (!response.ok) return "refused";
    if (failures) onTrouble?.(null);
    failures = 0;
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
      const blocks = (rest + chunk.value).split("\n\n");
      rest = blocks.pop();
      for (const block of blocks) {
        if (block.startsWith("event: end")) return "ended";
        const [, id, data] = block.match(/^id: (\d+)\ndata: (.*)/) ?? [];
        if (!id) continue;
        after = Number(id);
        onEvent(JSON.parse(data), after);
      }
    }
    return isPoll ? "polled" : "open";
  }

  async function listenOrPoll() {
    for (const place of navigator.locks && !document.hidden && !failures ? PLACES : []) {
      const outcome = await navigator.locks.request(place, { ifAvailable: true }, (lock) => lock && listen(false));
      if (outcome) return outcome;
    }
    return listen(true);
  }

  while (!signal?.aborted) {
    const outcome = await listenOrPoll().catch(() => {
      if (!signal?.aborted && failures++) onTrouble?.("The connection dropped. Trying again…");
    });
    if (outcome === "ended") return;
    if (outcome === "refused") throw new Error("This can no longer be followed. Reload the page.");
    if (outcome !== "open") await pause(Math.min(0.3 * 2 ** failures, 5) + 2 * document.hidden);
  }
}
