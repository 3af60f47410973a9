// A guest's name and notes.
import { keep, takeKept } from "./kept.js";
import { byId, fill, html } from "./table/dom.js";
import { closeGuide, showGuide } from "./table/guide.js";
import { openLog } from "./table/log.js";
import { attempt } from "./table/server.js";

/** @type {(form: HTMLFormElement, action: string, then?: (wasTaken: boolean) => void) => void} */
function sendOnSubmit(form, action, then) {
  let isSending = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isSending) return; // a double click
    isSending = true;
    const wasTaken = await attempt(action, Object.fromEntries(new FormData(form)));
    isSending = false;
    if (wasTaken) form.reset();
    then?.(wasTaken);
  });
}

/** The first thing that a guest sees: what the game is, with a box for their name. */
export function askForAName() {
  const form = byId("welcome").content.firstElementChild.cloneNode(true);
  // The page's notice lies behind the dialog.
  sendOnSubmit(form, "name", (wasTaken) => (wasTaken ? closeGuide() : fill(form.querySelector("p"), byId("notice").textContent)));
  showGuide(form);
}

/** @param {Snapshot} snapshot */
export function drawNotes({ name, notes }) {
  for (const id of ["naming", "noting", "note"]) byId(id).hidden = name === undefined;
  byId("naming").elements.name.placeholder = name || "your name";
  fill(byId("notes"), notes?.map((text) => html("li", {}, text)));
}

byId("note").addEventListener("click", () => {
  openLog();
  byId("noting").elements.text.focus();
});
sendOnSubmit(byId("naming"), "name");
sendOnSubmit(byId("noting"), "note");
// A new game reloads the page, perhaps while a note on the last one is being typed.
byId("noting").elements.text.value = takeKept("note");
addEventListener("pagehide", () => keep("note", byId("noting").elements.text.value));
