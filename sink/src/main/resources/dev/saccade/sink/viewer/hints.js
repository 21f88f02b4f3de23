// A person's corrections: the form, and the list of those in force.

import { ask } from "./api.js";
import { byId, element, swatch } from "./dom.js";

let listed = "";

async function send(camera, hint, done) {
  try {
    await ask("hints", { camera }, hint);
    byId("hint-note").textContent = done;
  } catch (error) {
    byId("hint-note").textContent = `That was not sent: ${error.message}`;
  }
}

export function closeHintForm() {
  byId("hint").hidden = true;
  byId("hint-note").textContent = "";
}

/** Asks what a point of a picture is, and calls `finished` once it is answered or dropped. */
export function askAbout(camera, picture, [x, y], label, finished) {
  const { names } = picture.classes;
  const form = byId("hint");
  const close = () => {
    closeHintForm();
    finished();
  };
  byId("label").replaceChildren(...names.map((name, id) => new Option(name, id, false, id === label)));
  form.hidden = false;
  byId("label").focus();
  byId("cancel").onclick = close;
  form.onkeydown = (event) => event.key === "Escape" && close();
  form.onsubmit = (event) => {
    event.preventDefault();
    const chosen = Number(byId("label").value);
    const id = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
    close();
    send(
      camera,
      { id, frame: picture.frame, x, y, label: chosen },
      `Marked as ${names[chosen]}. It follows the object until it fades.`,
    );
  };
}

/** Rebuilds the list only when it has changed, so that a focused button stays. */
export function listHints(camera, { trace, classes }) {
  const key = JSON.stringify([camera, trace?.hints.map((hint) => hint.id)]);
  if (key === listed) return;
  listed = key;
  const row = (hint) => {
    const undo = element("button", "Undo");
    undo.onclick = () => send(camera, { id: hint.id, undo: true }, "Undone.");
    return element("li", swatch(classes.colours[hint.label]), classes.names[hint.label], undo);
  };
  byId("hints").replaceChildren(...(trace?.hints ?? []).map(row));
}
