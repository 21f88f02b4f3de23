// The view of one camera: its picture, and what the pointer and the keys do there.

import { valueAt } from "./api.js";
import { drawCharts, drawShares } from "./charts.js";
import { askAbout, askedPoint, dotsOn, startCorrections, updateCorrections } from "./corrections.js";
import { byId, setBadge, setText, swatch } from "./dom.js";
import { look, showLayers } from "./layers.js";
import { paint } from "./paint.js";
import { player, start, step, togglePause, updateTimeline } from "./player.js";
import { classColour, className, problemOf, stateOf } from "./words.js";
import { addCorner, chosenZone, removeCorner, stopDrawing, updateZones, zones } from "./zones.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NO_CLASSES = { model: "", names: [], colours: [] };

/** The ring moves this seldom, so that a person can follow it. It stays only where the doubt does, out of 255. */
const QUESTION_MS = 1500;
const DOUBT = 0.7 * 255;

const view = byId("view");
let status = null;
let detail = null;
let link = "connecting";
let stored = false;

/** Those of the camera's last picture. They outlast it, as when the camera starts a new run. */
let classes = NO_CLASSES;
let question = { point: null, at: 0, picture: null };

/** Where the mouse is, and where the arrow keys have put the cursor. Whichever moved last is the only one. */
let pointer = null;
let cursor = null;

const canCorrect = () =>
  !stored && link === "connected" && status?.condition !== "finished" && player.picture?.classes.names.length > 0;

function chooseQuestion(picture) {
  if (picture === question.picture) return;
  const { point, at } = question;
  const stays =
    point && performance.now() - at < QUESTION_MS && picture.confidence && valueAt(picture.confidence, point) < DOUBT;
  question = stays ? { point, at, picture } : { point: picture.trace?.question, at: performance.now(), picture };
}

function showPointed() {
  const { picture } = player;
  const point = askedPoint() ?? cursor ?? pointer;
  byId("pointed").hidden = !point || !picture;
  if (!point || !picture) return;
  const id = valueAt(picture.mask, point);
  const sure = picture.confidence ? ` · ${Math.round(valueAt(picture.confidence, point) / 2.55)}% sure` : "";
  byId("pointed").replaceChildren(swatch(classColour(picture.classes, id)), className(picture.classes, id) + sure);
}

function showStatus() {
  const { picture, paused, held, problem } = player;
  const still = (paused || held) && link === "connected";
  setBadge(byId("state"), still ? ["Paused", "warn"] : stored ? ["Playing", "good"] : stateOf(status, link));
  const absent = picture || link === "connected" ? "" : "No picture of this camera reached the page";
  setText(byId("problem"), (still ? "" : problemOf(status, link)) || absent);
  const alone = picture && !picture.image ? " · no picture was kept, only the mask" : "";
  setText(byId("frame"), problem || (picture ? `Frame ${picture.frame}${alone}` : ""));
  const ring = canCorrect() && question.point;
  byId("correcting").hidden = stored;
  byId("stored").hidden = !stored;
  byId("answer").disabled = !ring;
  let note = ring ? "The yellow ring is where the model is in doubt, and an answer would change most." : "";
  if (!ring && picture?.trace) note = "Nothing is in enough doubt to ask about.";
  else if (!ring && picture)
    note = "A ring would suggest where to click, but a separate processor needs --trace for that.";
  if (status.condition === "finished") note = "This camera has finished, so it can no longer be corrected.";
  setText(byId("question"), note);
}

function draw() {
  if (!status) return;
  const { picture } = player;
  if (picture) {
    classes = picture.classes;
    chooseQuestion(picture);
    showLayers(picture);
    paint(view, picture, 1280, {
      ...look,
      outlines: zones.outlines,
      chosenZone: chosenZone(),
      draft: zones.draft,
      dots: dotsOn(picture),
      question: canCorrect() ? question.point : null,
      cursor: askedPoint() ?? cursor,
    });
  } else view.getContext("2d").reset();
  drawShares(detail?.timeline, classes, picture?.position);
  showStatus();
  showPointed();
}

function activate(point) {
  if (zones.draft && !player.held) addCorner(point);
  else if (canCorrect()) askAbout(point);
}

const clamp = (share) => Math.max(0, Math.min(1, share));
const pointOf = (event) => [clamp(event.offsetX / view.clientWidth), clamp(event.offsetY / view.clientHeight)];

view.onpointermove = (event) => {
  const hadCursor = cursor !== null;
  [pointer, cursor] = [pointOf(event), null];
  (hadCursor ? draw : showPointed)();
};
view.onpointerleave = () => {
  pointer = null;
  showPointed();
};
view.onclick = (event) => activate(pointOf(event));
view.onkeydown = (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const from = cursor ?? pointer ?? question.point ?? [0.5, 0.5];
  if (Object.hasOwn(ARROWS, event.key))
    cursor = from.map((share, axis) => clamp(share + ARROWS[event.key][axis] * (event.shiftKey ? 0.1 : 0.02)));
  else if (event.key === "Enter") activate(from);
  else if (event.key === " ") togglePause();
  else if (event.key === "," || event.key === ".") step(event.key === "," ? -1 : 1);
  else if (event.key === "Backspace" && zones.draft) removeCorner();
  else if (event.key === "Escape") cursor = null;
  else return;
  event.preventDefault();
  draw();
};
byId("answer").onclick = () => {
  view.scrollIntoView({ block: "nearest" });
  askAbout(question.point);
};
player.onChange = look.onChange = zones.onChange = draw;

/** Turns to a camera, or to none; or to its new run. Nothing of the one before stays. */
export function choose(next, host) {
  const before = status;
  status = next;
  if (next?.id === before?.id && next?.epoch === before?.epoch) return;
  stored = host === "view";
  detail = pointer = cursor = null;
  question = { point: null, at: 0, picture: null };
  if (next?.id !== before?.id) {
    classes = NO_CLASSES;
    startCorrections(next?.id ?? null);
    updateZones({}, []);
    stopDrawing();
    for (const id of ["legend", "layer-note"]) {
      byId(id).replaceChildren();
      delete byId(id).dataset.key;
    }
  }
  start(next?.id ?? null, stored);
}

/** What the server needs to know to describe the chosen camera. */
export const detailQuery = () => ({ zone: chosenZone(), position: player.picture?.position ?? 0 });

/** `fresh` is null if the server's last answer was not about this camera. */
export function updateDetail(camera, fresh, currentLink) {
  [status, detail, link] = [camera, fresh ?? detail, currentLink];
  updateTimeline(detail?.timeline, link);
  updateZones(detail?.zones ?? {}, detail?.timeline.zones ?? []);
  updateCorrections(detail, classes, !stored && link === "connected");
  drawCharts(status, detail?.timings ?? [], link);
  draw();
}
