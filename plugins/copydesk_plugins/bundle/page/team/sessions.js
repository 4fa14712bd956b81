// All sessions, and the one that commands are about.
import { Refusal } from "../basics.js";
import { takeLock } from "../storage/locks.js";
import { Session } from "./session.js";

export class Sessions {
  #chosenId;

  constructor(store) {
    this.store = store;
  }

  /** One that has no `reason` to be stopped is running, unless no tab holds its lock. */
  async list() {
    for (const { sessionId, reason } of await this.store.all("sessions")) {
      const release = !reason && (await takeLock(sessionId));
      if (!release) continue;
      const session = new Session(this.store, sessionId);
      if ((await session.record())?.reason === null) await session.stop("interrupted");
      await release();
    }
    return (await this.store.all("sessions")).sort((a, b) => a.startTime.localeCompare(b.startTime));
  }

  choose(id) {
    this.#chosenId = id;
    return new Session(this.store, id);
  }

  /** By the start of its id. Without one, the chosen or else the latest. */
  async find(start) {
    const ids = (await this.list()).map((each) => each.sessionId);
    const found = ids.filter((id) => id.startsWith(start || this.#chosenId));
    if (start && found.length !== 1) throw new Refusal(`${start} does not name one session.`);
    if (!ids.length) throw new Refusal('There is no session yet. Start one with "run GOAL".');
    return new Session(this.store, found[0] ?? ids.at(-1));
  }

  /** No two tabs work on one session. */
  async alone({ id }, work) {
    const release = await takeLock(id);
    if (!release) throw new Refusal("This session is running, here or in another tab.");
    return work().finally(release);
  }
}
