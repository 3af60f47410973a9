// Asks the host's server to do something.
import { notify, post } from "./table/dom.js";

/** @type {(action: string, details?: object) => Promise<boolean>} Gives whether it was done and stored. */
export async function act(action, details = {}) {
  try {
    const answer = await post(`do/${action}`, details);
    if (!answer.ok) notify(answer.status === 409 ? (await answer.json()).problem : await answer.text(), true);
    return answer.ok;
  } catch {
    notify("The host cannot be reached. Try again in a moment.", true);
    return false;
  }
}
