// A camera's zones: which one the chart of shares is about, and drawing a new one.

import { byId, rebuild, setText } from "./dom.js";

/** The limits of the cameras file. */
const MAX_CORNERS = 256;
const MIN_AREA = 1e-5;

/** `outlines` has x and y of each zone's corners by name. `draft` is the corners drawn so far, or null. */
export const zones = { outlines: {}, draft: null, onChange() {} };
let names = [];
let copied = "";

export const chosenZone = () => byId("zone").value;

/** Twice the signed area of a triangle. */
const turn = ([ax, ay], [bx, by], [cx, cy]) => (bx - ax) * (cy - ay) - (by - ay) * (cx - ax);

/** Why the cameras file would refuse these corners; empty if it would not. */
function faultOf(corners) {
  if (corners.length < 3) return "Click the zone's corners on the picture, in order around it.";
  const sides = corners.map((corner, at) => [corner, corners[(at + 1) % corners.length]]);
  const parts = ([a, b], [c, d]) => turn(a, b, c) * turn(a, b, d) < 0;
  if (sides.some((one) => sides.some((other) => parts(one, other) && parts(other, one))))
    return "Two of its sides cross. Remove the last corner, or add more.";
  const area = Math.abs(sides.reduce((sum, [a, b]) => sum + turn([0, 0], a, b), 0)) / 2;
  return area < MIN_AREA ? "The corners enclose too little." : "";
}

/** YAML reads a JSON string as that text. Plain words that it would take for something else are quoted too. */
const yamlName = (name) =>
  /^[a-z][\w-]*$/i.test(name) && !/^(null|true|false|yes|no|on|off|y|n)$/i.test(name) ? name : JSON.stringify(name);

function render() {
  const { draft } = zones;
  const name = byId("zone-name").value.trim();
  const fault = draft && (faultOf(draft) || (name ? "" : "Give the zone a name."));
  const corners = draft?.map(([x, y]) => `[${x}, ${y}]`).join(", ");
  const yaml = draft && !fault ? `    zones:\n      ${yamlName(name)}: [${corners}]\n` : "";
  if (byId("yaml").value !== yaml) byId("yaml").value = yaml;
  byId("drawing").hidden = !draft;
  byId("copy").disabled = !yaml;
  setText(byId("draw"), draft ? "Stop drawing" : "Draw a zone");
  let note = "A zone is a part of the picture, such as a gate, in which each class's share is counted.";
  if (names.some((one) => !Object.hasOwn(zones.outlines, one)))
    note += " To see the zones' outlines, give this command --cameras too.";
  if (draft)
    note =
      fault ||
      `${yaml === copied ? "Copied. " : ""}Paste this under the camera in the cameras file. If that has zones already, leave out the first line.`;
  setText(byId("zone-note"), note);
}

function edit(draft) {
  zones.draft = draft;
  render();
  zones.onChange();
}

export function addCorner(point) {
  const corner = point.map((share) => Number(share.toFixed(3)));
  const repeated = zones.draft.some((other) => String(other) === String(corner));
  if (!repeated && zones.draft.length < MAX_CORNERS) edit([...zones.draft, corner]);
}

export const removeCorner = () => edit(zones.draft.slice(0, -1));

export const stopDrawing = () => edit(null);

/** Takes a camera's outlines, and the names of the zones that its stats have. */
export function updateZones(outlines, counted) {
  zones.outlines = outlines;
  names = counted;
  const chosen = chosenZone();
  rebuild(byId("zone"), names, () => [
    new Option("the whole picture", ""),
    ...names.map((name) => new Option(`zone ${name}`, name, false, name === chosen)),
  ]);
  render();
}

byId("draw").onclick = () => {
  edit(zones.draft ? null : []);
  if (zones.draft) byId("view").focus();
};
byId("uncorner").onclick = removeCorner;
byId("zone-name").oninput = render;
byId("zone").onchange = () => zones.onChange();
byId("copy").onclick = () => {
  // A page on plain HTTP has no navigator.clipboard, unless it is on loopback.
  byId("yaml").select();
  copied = document.execCommand("copy") ? byId("yaml").value : "";
  render();
};
