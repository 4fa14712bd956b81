// A lock among tabs, which a tab loses when it is closed or reloaded.
const WAIT_FOR_OBJECTIONS_MS = 1000;

/** Gives a function that releases the lock, or null if it is taken. */
export async function takeLock(name) {
  try {
    return await new Promise((resolve, reject) => {
      const hold = (lock) => lock ? new Promise((end) => resolve(() => end() ?? released)) : resolve(null);
      const released = navigator.locks.request(name, { ifAvailable: true }, hold).catch(reject);
    });
  } catch {
    return claimAloud(name);
  }
}

/** There are no Web Locks over plain HTTP, or where storage is blocked. */
function claimAloud(name) {
  const channel = new BroadcastChannel(name);
  return new Promise((resolve) => {
    let isMine = false;
    channel.onmessage = ({ data }) => {
      if (data === "claim") channel.postMessage("taken");
      if (isMine) return;
      channel.close();
      resolve(null);
    };
    channel.postMessage("claim");
    setTimeout(() => {
      isMine = true;
      resolve(() => channel.close());
    }, WAIT_FOR_OBJECTIONS_MS);
  });
}
