// The view of one camera.

import { nextPicture, sleep, valueAt } from "./api.js";
import { drawCharts, STAGES } from "./charts.js";
import { byId, element, problemOf, setBadge, stateOf, swatch } from "./dom.js";
import { askAbout, closeHintForm, listHints } from "./hints.js";
import { paint } from "./paint.js";

const NOTES = {
  looks: "The outline is what the network saw of this frame; the rest was carried.",
  regions: "The superpixels that Active MAP samples and scores.",
  confidence: "The redder, the less sure.",
  age: "The more orange, the longer since the network looked.",
};
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** The ring moves this seldom, so that a person can follow it. */
const QUESTION_MS = 1500;

const view = byId("view");
const look = { opacity: 0.45, hidden: new Set(), layers: new Set(["looks"]), question: null, cursor: null };
let camera = null;
let picture = null;
let paused = false;
let pointer = null;
let questionAt = 0;
let legendOf = "";

function draw() {
  if (!picture) return;
  paint(view, picture, 1280, look);
  byId("frame").textContent = `Frame ${picture.frame}`;
  byId("answer").disabled = !look.question;
  byId("layer-note").textContent = picture.trace
    ? (NOTES[[...look.layers].at(-1)] ?? "")
    : "This frame has no trace. A separate processor needs --trace.";
  showPointed();
}

function showPointed() {
  const point = look.cursor ?? pointer;
  byId("pointed").hidden = !point || !picture;
  if (!point || !picture) return;
  const id = valueAt(picture.mask, point);
  const sure = picture.confidence ? ` · ${Math.round(valueAt(picture.confidence, point) / 2.55)}%` : "";
  byId("pointed").replaceChildren(
    swatch(picture.classes.colours[id] ?? "#000"),
    (picture.classes.names[id] ?? "unknown") + sure,
  );
}

function showLegend({ model, names, colours }) {
  if (model === legendOf) return;
  legendOf = model;
  look.hidden.clear();
  const chip = (name, id) => {
    const button = element("button", swatch(colours[id]), name);
    button.setAttribute("aria-pressed", true);
    button.onclick = () => {
      if (!look.hidden.delete(id)) look.hidden.add(id);
      button.setAttribute("aria-pressed", !look.hidden.has(id));
      draw();
    };
    return button;
  };
  byId("legend").replaceChildren(...names.map(chip));
}

function pause(value) {
  paused = value;
  byId("pause").setAttribute("aria-pressed", paused);
}

/** The picture holds still while a person answers, so that the hint is about the frame that they saw. */
function correct(point) {
  if (!picture) return;
  const resume = !paused || !byId("hint").hidden;
  pause(true);
  look.cursor = point;
  draw();
  askAbout(camera, picture, point, valueAt(picture.mask, point), () => {
    look.cursor = null;
    pause(!resume);
    view.focus({ preventScroll: true });
    draw();
  });
}

const clamp = (share) => Math.max(0, Math.min(1, share));
const pointOf = (event) => [clamp(event.offsetX / view.clientWidth), clamp(event.offsetY / view.clientHeight)];

function point(at) {
  pointer = at;
  showPointed();
}

view.onpointermove = (event) => point(pointOf(event));
view.onpointerleave = () => point(null);
view.onclick = (event) => correct(pointOf(event));
view.onkeydown = (event) => {
  const from = look.cursor ?? look.question ?? [0.5, 0.5];
  if (event.key in ARROWS)
    look.cursor = from.map((share, axis) => clamp(share + ARROWS[event.key][axis] * (event.shiftKey ? 0.1 : 0.02)));
  else if (event.key === "Enter") correct(from);
  else if (event.key === " ") pause(!paused);
  else if (event.key === "Escape") look.cursor = null;
  else return;
  event.preventDefault();
  draw();
};
byId("pause").onclick = () => pause(!paused);
byId("answer").onclick = () => correct(look.question);
byId("opacity").oninput = (event) => {
  look.opacity = event.target.value / 100;
  draw();
};
byId("layers").onclick = (event) => {
  const { layer } = event.target.dataset;
  if (!layer) return;
  if (!look.layers.delete(layer)) look.layers.add(layer);
  // Two heat maps cannot be read at once.
  look.layers.delete({ confidence: "age", age: "confidence" }[layer]);
  for (const button of byId("layers").children)
    button.setAttribute("aria-pressed", look.layers.has(button.dataset.layer));
  draw();
};
byId("stage-key").append(...Object.entries(STAGES).map(([stage, colour]) => element("span", swatch(colour), stage)));

/** Shows a camera, or none. */
export function choose(id) {
  if (id === camera) return;
  camera = id;
  picture = null;
  Object.assign(look, { question: null, cursor: null });
  pause(false);
  closeHintForm();
  view.getContext("2d").reset();
}

export function updateDetail(status, timings, link) {
  setBadge(byId("state"), stateOf(status, link));
  byId("problem").textContent = problemOf(status);
  byId("total").textContent = status.last
    ? `${status.last.total_ms.toFixed(1)} ms · ${status.rate.toFixed(0)} fps`
    : "";
  byId("latency").textContent = status.last ? `${status.last.latency_ms.toFixed(0)} ms` : "";
  byId("observed").textContent = status.last ? `${(100 * status.last.observed).toFixed(0)}%` : "";
  byId("missed").textContent = `${status.skipped}, ${status.rejected}`;
  byId("reason").textContent = status.reason ? `Last rejected: ${status.reason}` : "";
  drawCharts(timings);
}

/** Asks for the next picture only when the last is drawn, so a slow browser just sees fewer. */
export async function playDetail() {
  for (;;) {
    const asked = camera;
    const idle = asked === null || paused || document.hidden;
    const next = idle ? null : await nextPicture(asked, picture, true).catch(() => null);
    if (!next || asked !== camera || paused) {
      await sleep(150);
      continue;
    }
    picture?.image.close();
    picture = next;
    if (!look.question || performance.now() - questionAt > QUESTION_MS) {
      look.question = picture.trace?.question;
      questionAt = performance.now();
    }
    showLegend(picture.classes);
    listHints(camera, picture);
    draw();
    await new Promise(requestAnimationFrame);
  }
}
