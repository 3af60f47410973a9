// How a page talks to its server: it follows the snapshots by long polling, and posts actions. See `serving.py`.
import { notify } from "./dom.js";

const MILLISECONDS_BEFORE_RETRY = 1000;
const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
export const TAB = newId();

/** @type {(milliseconds: number) => Promise<void>} */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @type {(path: string, body: object) => Promise<Response>} */
export const post = (path, body) => fetch(path, { method: "POST", body: JSON.stringify(body) });

// Following

/** All tabs of one browser share its connections, so the server has to know which belong together. */
function browserId() {
  try {
    if (!localStorage.getItem("browser")) localStorage.setItem("browser", TAB);
    return localStorage.getItem("browser");
  } catch {
    return TAB; // the user has turned storage off
  }
}

// A tab that the server does not keep waiting sleeps, until another tab has news or it has acted itself.
const otherTabs = new BroadcastChannel("news");
let wakeUp = () => {};
otherTabs.addEventListener("message", () => wakeUp());

/**
 * Calls `show` with each new snapshot, for as long as the page is open.
 * @param {(snapshot: any) => unknown} show
 * @param {string} awayMessage For while the server cannot be reached.
 * @param {(reason: string) => void} [onRefused] If it is given, a link that no longer works ends the following.
 */
export async function follow(show, awayMessage, onRefused) {
  let knownTag = "";
  let wasAway = false;
  for (;;) {
    const woken = new Promise((resolve) => (wakeUp = () => resolve(null)));
    try {
      const answer = await fetch(`state?known=${knownTag}&browser=${browserId()}`);
      if (answer.status === 403 && onRefused) return onRefused(await answer.text());
      if (!answer.ok) throw new TypeError(`fetch gave ${answer.status}`);
      if (wasAway) notify("");
      wasAway = false;
      const secondsToSleep = Number(answer.headers.get("Retry-After"));
      if (answer.status === 200) {
        if (!secondsToSleep) otherTabs.postMessage(null);
        await show(await answer.json());
        knownTag = answer.headers.get("X-Tag") ?? "";
      }
      if (secondsToSleep) await Promise.race([woken, sleep(1000 * secondsToSleep)]);
    } catch (error) {
      const isNetworkError = error instanceof TypeError && /fetch|network|load/i.test(error.message);
      if (!isNetworkError) reportError(error);
      notify(awayMessage, true);
      wasAway = true;
      knownTag = ""; // so that the server answers as soon as it is back
      await sleep(MILLISECONDS_BEFORE_RETRY);
    }
  }
}

// Acting

/** @type {(action: string, given: object) => Promise<boolean>} It throws if the server cannot be reached. */
async function send(action, given) {
  const answer = await post(`do/${action}`, { ...given, tab: TAB });
  wakeUp();
  if (!answer.ok) notify(await answer.text(), true);
  return answer.ok;
}

/** @type {(action: string, given?: object) => Promise<boolean>} Tries once, and gives whether the server took it. */
export async function attempt(action, given = {}) {
  try {
    return await send(action, given);
  } catch {
    notify("The host cannot be reached. Try again in a moment.", true);
    return false;
  }
}

/** @type {{action: string, given: object}[]} */
const outbox = [];
export const isSending = () => outbox.length > 0;

/** @type {(action: string, given?: object) => Promise<void>} Actions arrive in order. While the server is away, they wait. */
export async function enqueue(action, given = {}) {
  outbox.push({ action, given });
  if (outbox.length > 1) return;
  while (isSending()) {
    try {
      await send(outbox[0].action, outbox[0].given);
      outbox.shift();
    } catch {
      await sleep(MILLISECONDS_BEFORE_RETRY);
    }
  }
}

// Asking

/** @type {(asked: object) => Promise<any>} For what is not in a snapshot: see `answers.py`. It gives null on failure. */
export async function ask(asked) {
  try {
    const answer = await post("ask", asked);
    return answer.ok ? await answer.json() : null;
  } catch {
    return null;
  }
}
