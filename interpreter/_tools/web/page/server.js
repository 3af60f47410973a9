// Actions reach the server in the order in which they were made. While it is away, they wait.
import { pause, post } from "./table/dom.js";

export const TAB = crypto.randomUUID();
let sending = Promise.resolve();
let waiting = 0;

/** @type {(action: string, details: object) => Promise<void>} */
async function send(action, details) {
  for (;;) {
    try {
      await post(`do/${action}`, details);
      return;
    } catch {
      await pause(1000);
    }
  }
}

/** @type {(action: string, details?: object) => void} */
export function act(action, details = {}) {
  waiting += 1;
  sending = sending.then(() => send(action, { ...details, tab: TAB })).then(() => void (waiting -= 1));
}

export const isSending = () => waiting > 0;
